#include "extract/naming.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/small.h"
#include "base/text.h"

const char *ds_locate_network(const char *network, ds_arena *arena)
{
    char path[PATH_MAX];
    bool is_folder = strcmp(network, DS_PIXELS_NETWORK) != 0 && ds_is_directory(network);
    if (is_folder && realpath(network, path))
        return ds_copy_text(arena, path);

    char *name = ds_copy_text(arena, network);
    size_t length = strlen(name);
    if (length > 1 && name[length - 1] == '/')
        name[length - 1] = '\0';
    return name;
}

/* Cuts the :KEY off a copy of the address, and returns it, or NULL. */
static const char *cut_key(char *address)
{
    if (ds_is_regular_file(address))
        return NULL;
    return ds_text_cut(address, ":");
}

const char *ds_locate_checkpoint(const char *address, const char **file, ds_arena *arena)
{
    char *given = ds_copy_text(arena, address);
    const char *key = cut_key(given);
    if (!ds_is_regular_file(given))
        return NULL;

    /* Only the folder is resolved: a link's own name, such as best.pt, says more than its target's. */
    const char *name = ds_path_name(given);
    const char *folder = ds_format(arena, "%.*s.", (int)(name - given), given);
    char resolved[PATH_MAX];
    if (!realpath(folder, resolved))
        return NULL;

    *file = ds_format(arena, "%s/%s", resolved, name);
    return key ? ds_format(arena, "%s:%s", *file, key) : *file;
}

const char *ds_checkpoint_name(const char *address, ds_arena *arena)
{
    char *folder = ds_copy_text(arena, address);
    const char *key = cut_key(folder);
    char *stem = ds_text_cut(folder, "/");
    if (ds_text_ends(stem, ".pth.tar"))
        ds_text_cut(stem, ".");
    ds_text_cut(stem, ".");

    bool says_nothing = !strcmp(stem, "model") || !strcmp(stem, "pytorch_model");
    const char *name = says_nothing ? ds_path_name(folder) : stem;
    return key ? ds_format(arena, "%s.%s", name, key) : name;
}

static const char *base_name(const ds_extract_request *request, const ds_pass *pass)
{
    return request->name ? request->name : ds_path_name(pass->network);
}

/* An untrained twin is a network of its own: tests across models must not average it with the trained one. */
static const char *finish_name(const ds_extract_request *request, const char *start, ds_arena *arena)
{
    char *name = ds_format(arena, "%s%s", start, request->untrained ? ".untrained" : "");
    if (request->seed)
        name = ds_format(arena, "%s%zu", name, request->seed);

    ds_text_to_name(name);
    return name;
}

const char *ds_model_name_for(const ds_extract_request *request, const ds_pass *pass, const char *layer,
                              ds_arena *arena)
{
    const char *name = base_name(request, pass);
    if (pass->weights)
        name = ds_format(arena, "%s.%s", name, ds_checkpoint_name(pass->weights, arena));
    if (strcmp(layer, DS_DEFAULT_LAYER) != 0)
        name = ds_format(arena, "%s.%s", name, layer);
    return finish_name(request, name, arena);
}

const char *ds_network_name_for(const ds_extract_request *request, const ds_pass *pass, ds_arena *arena)
{
    const char *name = base_name(request, pass);

    /* The published weights are no step of the user's training. */
    if (pass->weights && !request->name)
        name = ds_format(arena, "%s.checkpoints", name);
    return finish_name(request, name, arena);
}

static void add_option(ds_buffer *words, const char *option, const char *value)
{
    if (!value)
        return;

    ds_buffer_format(words, " %s ", option);
    ds_text_shell_word(words, value);
}

const char *ds_recipe_for(const ds_extract_request *request, const ds_pass *pass, const char *layer,
                          ds_arena *arena, ds_error *err)
{
    bool is_network = !ds_pass_is_pixels(pass);
    ds_buffer words = {0};
    ds_text_shell_word(&words, pass->network);
    add_option(&words, "--weights", pass->weights);
    add_option(&words, "--text", request->text);

    if (strcmp(layer, DS_DEFAULT_LAYER) != 0)
        add_option(&words, "--layer", layer);
    if (is_network)
        add_option(&words, "--pool", request->pooling);
    if (request->size)
        ds_buffer_format(&words, " --size %zu", request->size);
    if (request->half && is_network)
        ds_buffer_text(&words, " --half");
    if (request->untrained)
        ds_buffer_format(&words, " --untrained --seed %zu", request->seed);

    const char *recipe = ds_buffer_check(&words, err) ? ds_copy_text(arena, words.data) : NULL;
    ds_buffer_free(&words);
    return recipe;
}

bool ds_names_checkpoint(const char *word)
{
    ds_arena arena = {0};
    const char *file = NULL;
    bool found = ds_locate_checkpoint(word, &file, &arena) != NULL;
    ds_arena_free(&arena);
    return found;
}
