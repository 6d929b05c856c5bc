/* Runs `scenes`, `extract`, `import scenes` and `analyze factorization`, each of which skips what is done. */
#include <string.h>
#include <unistd.h>

#include "cli/arrays.h"
#include "extract/extract.h"
#include "scenes/scenes.h"

enum { DEFAULT_BLOCKS = 4, OWN_WORDS = 24 };

typedef struct {
    ds_call *call;
    const char *folder, *table, *features;
    const char **words;
    size_t count;
} chain;

static void add(chain *c, const char *word)
{
    c->words[c->count++] = word;
}

static void add_pair(chain *c, const char *first, const char *second)
{
    add(c, first);
    add(c, second);
}

/* Adds those of `options` that the user gave, and runs the words. Both lists end with NULL. */
static bool run_with(chain *c, const char *const *options, ds_error *err)
{
    for (; *options; options++) {
        const char *value = ds_call_text(c->call, *options + strlen("--"));
        if (value)
            add(c, *options);
        if (value && *value)
            add(c, value);
    }
    add(c, NULL);
    c->count = 0;
    return ds_run_command(c->call->store_path, c->words, err);
}
#define RUN_WITH(c, err, ...) run_with(c, (const char *const[]){__VA_ARGS__, NULL}, err)

/* A numbered module that is inside no other: blocks.7, or layer2.0. */
static bool is_block(const char *layer)
{
    for (const char *part = layer;; part += strcspn(part, ".") + 1) {
        size_t length = strcspn(part, ".");
        if (length && strspn(part, "0123456789") == length)
            return !part[length];
        if (!part[length])
            return false;
    }
}

/* The last block is left out: the default output follows it closely. */
static bool choose_layers(ds_call *call, const char *network, const char **layers, ds_error *err)
{
    ds_extract_request request = {
        .network_count = 1,
        .networks = &network,
        .program = ds_arena_format(&call->arena, err, "%s/extract", ds_part_path(DS_DATA_DIRECTORY)),
        .device = ds_call_text(call, "device"),
        .batch = 1,
    };
    const ds_table *all =
        request.program ? ds_extract_layers(&request, &call->arena, call->progress, err) : NULL;
    const char **blocks = all ? ds_new(&call->arena, const char *, all->row_count, err) : NULL;
    size_t count = 0;
    for (size_t row = 0; blocks && row < all->row_count; row++)
        if (is_block(ds_table_text(all, row, 0)))
            blocks[count++] = ds_table_text(all, row, 0);
    size_t taken = DS_MIN(count - (count > 0), (size_t)DEFAULT_BLOCKS);
    for (size_t i = 0; i < taken; i++)
        layers[i] = blocks[(i + 1) * count / (taken + 1) - 1];
    layers[taken] = DS_DEFAULT_LAYER;
    return blocks != NULL;
}

static bool extract(chain *c, const char *network, ds_error *err)
{
    ds_call *call = c->call;
    const char **layers = ds_new(&call->arena, const char *, call->given_count + DEFAULT_BLOCKS + 2, err);
    bool learns = strcmp(network, DS_PIXELS_NETWORK) != 0, ok = layers != NULL;
    for (size_t i = 0; ok && learns && ds_call_nth(call, "layer", i); i++)
        layers[i] = ds_call_nth(call, "layer", i);
    ok = ok && (!learns || *layers || choose_layers(call, network, layers, err));
    for (int twin = 0; ok && twin <= (learns && ds_call_has(call, "twins")); twin++) {
        add_pair(c, "extract", network);
        add_pair(c, "--images", c->folder);
        add_pair(c, "--output", c->features);
        for (const char **layer = layers; *layer; layer++)
            add_pair(c, "--layer", *layer);
        if (twin)
            add(c, "--untrained");
        ok = RUN_WITH(c, err, "--name", "--pool", "--size", "--device", "--half", "--batch", "--threads",
                      "--replace");
    }
    return ok;
}

static bool render(chain *c, ds_error *err)
{
    if (!access(c->table, F_OK)) {
        if (ds_call_has(c->call, "objects"))
            ds_note(c->call->progress, "%s: rendered already", c->folder);
        return true;
    }
    if (!ds_call_has(c->call, "objects") || !ds_call_has(c->call, "backgrounds"))
        return ds_fail_usage(
            err, "there is no %s; give --objects DIR and --backgrounds DIR to render the scenes", c->table);
    add(c, "scenes");
    add_pair(c, "--output", c->folder);
    return RUN_WITH(c, err, "--objects", "--backgrounds", "--threads");
}

static bool run(ds_call *call, ds_error *err)
{
    chain c = {.call = call, .folder = ds_call_has(call, "scenes") ? ds_call_text(call, "scenes") : "scenes"};
    if (!*c.folder || (call->operand_count > 1 && ds_call_has(call, "name")))
        return ds_fail_usage(err, *c.folder ? "--name is for one network" : "--scenes needs a folder's name");
    c.table = ds_arena_format(&call->arena, err, "%s/" DS_SCENES_TABLE, c.folder);
    c.features = ds_call_has(call, "output") ? ds_call_text(call, "output")
                                             : ds_arena_format(&call->arena, err, "%s/features", c.folder);
    c.words = ds_new(&call->arena, const char *, 2 * call->given_count + OWN_WORDS, err);
    bool ok = c.table && c.features && c.words && render(&c, err);
    for (size_t i = 0; ok && i < call->operand_count; i++)
        ok = extract(&c, call->operands[i], err);
    if (!ok)
        return false;
    add_pair(&c, "import", "scenes");
    add_pair(&c, c.table, c.features);
    if (!RUN_WITH(&c, err, "--replace"))
        return false;
    add_pair(&c, "analyze", "factorization");
    return RUN_WITH(&c, err, "--threads", "--memory", "--format");
}

const ds_command ds_command_factorize = {
    .operands = "NETWORK...",
    .least = 1,
    .most = DS_NONE,
    .details =
        "Runs `scenes` unless the folder has them already, then `extract` for each network, `import scenes` "
        "and `analyze factorization`. Each step skips what is done, so the same command resumes.\n\n"
        "Without --layer it takes four evenly spaced blocks of each network, and its default output.\n\n"
        "  dimscope factorize timm/resnet18.a1_in1k --twins --objects cutouts --backgrounds photos",
    .options =
        (const ds_option[]){
            {"scenes", "DIR", "the folder that has, or is to have, scenes.csv (default: scenes)", 0},
            {"objects", "DIR", "PNG cut-outs with alpha, to render the scenes from", 0},
            {"backgrounds", "DIR", "photographs, likewise", 0},
            {"output", "DIR", "where to keep the features (default: `features` in the scenes' folder)", 'o'},
            {"twins", NULL, "also run each network with random weights", 0},
            {"layer", "LAYER", "take this layer; repeat it for several", 0},
            DS_OPTION_POOL,
            {"size", "PIXELS", "as for extract", 0},
            {"name", "NAME", "as for extract", 0},
            {"device", "DEVICE", "as for extract", 0},
            {"half", NULL, "as for extract", 0},
            {"batch", "N", "as for extract", 0},
            {"replace", NULL, "extract again, and replace any other scenes in the store", 0},
            DS_OPTION_THREADS,
            DS_OPTION_MEMORY,
            DS_OPTION_FORMAT,
            {0},
        },
    .run = run,
};
