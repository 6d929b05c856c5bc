/* Works out which models a request still lacks, and makes them network by network. */
#include "extract/run.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "extract/python.h"
#include "import/arrays/inputs.h"

typedef struct {
    ds_arena arena;
    ds_feed feed;
    ds_target target;
    size_t pass_count, name_count;
    ds_pass *passes;
    const char **names; /* of all models, made already or not */
} plan;

static bool is_pixels(const char *network)
{
    return !strcmp(network, DS_PIXELS_NETWORK);
}

/* A folder is spelled in full, since a relative path may mean another one next time. */
static const char *locate(const char *network, ds_arena *arena, ds_error *err)
{
    char path[PATH_MAX];
    if (!is_pixels(network) && ds_is_directory(network) && realpath(network, path))
        return ds_arena_text(arena, path, err);
    size_t length = strlen(network);
    return length > 1 && network[length - 1] == '/' ? ds_arena_copy(arena, network, length - 1, err)
                                                    : network;
}

static const char *write_recipe(const ds_extract_request *request, const char *network, const char *layer,
                                ds_arena *arena, ds_error *err)
{
    ds_buffer words = {0};
    ds_text_shell_word(&words, network);
    if (strcmp(layer, DS_DEFAULT_LAYER) != 0) {
        ds_buffer_text(&words, " --layer ");
        ds_text_shell_word(&words, layer);
    }
    if (request->pooling && !is_pixels(network))
        ds_buffer_format(&words, " --pool %s", request->pooling);
    if (request->size)
        ds_buffer_format(&words, " --size %zu", request->size);
    if (request->half && !is_pixels(network))
        ds_buffer_text(&words, " --half");
    if (request->untrained)
        ds_buffer_format(&words, " --untrained --seed %zu", request->seed);
    const char *recipe = ds_buffer_check(&words, err) ? ds_arena_text(arena, words.data, err) : NULL;
    ds_buffer_free(&words);
    return recipe;
}

/* An untrained twin is a network of its own: tests across models must not average it with the trained one. */
static const char *write_name(const ds_extract_request *request, const char *network, const char *layer,
                              ds_arena *arena, ds_error *err)
{
    bool inner = strcmp(layer, DS_DEFAULT_LAYER) != 0;
    char seed[32] = "";
    if (request->seed)
        snprintf(seed, sizeof seed, "%zu", request->seed);
    char *name =
        ds_arena_format(arena, err, "%s%s%s%s%s", request->name ? request->name : ds_path_name(network),
                        inner ? "." : "", inner ? layer : "", request->untrained ? ".untrained" : "", seed);
    if (name)
        ds_text_to_name(name);
    return name && ds_check_name(name, err) ? name : NULL;
}

static bool claim_name(plan *p, const char *name, ds_error *err)
{
    for (size_t i = 0; i < p->name_count; i++)
        if (!strcmp(p->names[i], name))
            return ds_fail_usage(err, "two of the models would be called %s; extract one apart, with --name",
                                 name);
    p->names[p->name_count++] = name;
    return true;
}

static bool plan_product(plan *p, ds_pass *pass, const char *layer, const ds_progress *progress,
                         ds_error *err)
{
    const ds_extract_request *request = p->target.request;
    if (is_pixels(pass->network) && (request->untrained || strcmp(layer, DS_DEFAULT_LAYER) != 0))
        return ds_fail_usage(err, "pixels has no layers and no weights; extract it apart");
    ds_product *product = &pass->products[pass->count];
    *product = (ds_product){.layer = layer};
    const char *family = write_name(request, pass->network, DS_DEFAULT_LAYER, &p->arena, err);
    bool made = false;
    if (!family || !(product->name = write_name(request, pass->network, layer, &p->arena, err)) ||
        !(product->recipe = write_recipe(request, pass->network, layer, &p->arena, err)) ||
        !ds_model_set_metadata(&product->described, "network", family, &p->arena, err) ||
        !claim_name(p, product->name, err) || !ds_target_has(&p->target, product, &made, err))
        return false;
    if (made)
        ds_note(progress, "%s: extracted already", product->name);
    pass->count += !made;
    return true;
}

static bool make_plan(plan *p, ds_store *store, const ds_extract_request *request,
                      const ds_progress *progress, ds_error *err)
{
    char interpreter[PATH_MAX];
    p->target = (ds_target){request, store, &p->feed, &p->arena};
    if ((request->name && !ds_check_name(request->name, err)) ||
        !ds_feed_open(&p->feed, store, request, err) || !ds_target_check(&p->target, err) ||
        !(p->passes = ds_new(&p->arena, ds_pass, request->network_count, err)) ||
        !(p->names = ds_new(&p->arena, const char *, request->network_count * request->layer_count, err)))
        return false;
    for (size_t i = 0; i < request->network_count; i++) {
        ds_pass *pass = &p->passes[p->pass_count];
        if (!(pass->network = locate(request->networks[i], &p->arena, err)) ||
            !(pass->products = ds_new(&p->arena, ds_product, request->layer_count, err)))
            return false;
        for (size_t layer = 0; layer < request->layer_count; layer++)
            if (!plan_product(p, pass, request->layers[layer], progress, err))
                return false;
        if (pass->count && !is_pixels(pass->network) && !ds_python_find(interpreter, err))
            return false;
        p->pass_count += pass->count > 0;
    }
    return true;
}

static void free_plan(plan *p)
{
    ds_feed_close(&p->feed);
    ds_arena_free(&p->arena);
}

bool ds_extract_check(ds_store *store, const ds_extract_request *request, ds_error *err)
{
    plan p = {0};
    bool ok = make_plan(&p, store, request, NULL, err);
    free_plan(&p);
    return ok;
}

static bool make_models(plan *p, const ds_pass *pass, ds_pool *pool, const ds_progress *progress,
                        ds_error *err)
{
    ds_pass_runner *run = is_pixels(pass->network) ? ds_run_pixels : ds_run_network;
    ds_progress end = ds_progress_part(progress, 1, 1);
    bool ok = run(pass, &p->target, &p->feed, pool, progress, err);
    for (ds_product *product = pass->products; product < pass->products + pass->count; product++) {
        if ((ok = ok && ds_target_keep(&p->target, product, &end, err)))
            ds_note(progress, "%s: %s features of %s pictures", product->name,
                    ds_count_text(product->columns).text, ds_count_text(p->feed.count).text);
        if (product->rows)
            fclose(product->rows);
    }
    if (!ok && err->kind != DS_CANCELLED)
        ds_error_locate(err, "%s", pass->network);
    return ok;
}

bool ds_extract(ds_store *store, const ds_extract_request *request, ds_pool *pool,
                const ds_progress *progress, ds_error *err)
{
    plan p = {0};
    bool ok = make_plan(&p, store, request, progress, err);
    for (size_t i = 0; ok && i < p.pass_count; i++) {
        ds_progress part = ds_progress_part(progress, (double)i / (double)p.pass_count,
                                            (double)(i + 1) / (double)p.pass_count);
        part.subject = ds_path_name(p.passes[i].network);
        ok = make_models(&p, &p.passes[i], pool, &part, err);
    }
    free_plan(&p);
    return ok;
}
