#include "import/arrays/inputs.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/small.h"
#include "base/text.h"
#include "import/metadata.h"

enum { MODEL_LIMIT = 10000, NAME_LIMIT = 200 };

/* thingsvision gives every model's file this name, so its folders name the model. */
#define COMMON_NAME "features"

typedef struct {
    const ds_array_import *import;
    const ds_pairer *pairer;
    ds_arena *arena;
    const char *variable; /* of the operand at hand */
    ds_input *inputs;
    size_t count;
} search;

static bool is_only_dots(const char *name)
{
    return !name[strspn(name, ".")];
}

bool ds_check_name(const char *name, ds_error *err)
{
    if (ds_text_is_name(name) && !is_only_dots(name) && *name != '-' && strlen(name) <= NAME_LIMIT)
        return true;

    return ds_fail_usage(err,
                         "'%.300s' cannot be a name: use up to %d letters, digits and . _ + -, and no - in "
                         "front (see --name)",
                         name, NAME_LIMIT);
}

const char *ds_name_of_path(const char *path, ds_arena *arena)
{
    char *trimmed = ds_copy_text(arena, path);
    for (size_t length = strlen(path); length > 1 && trimmed[length - 1] == '/'; length--)
        trimmed[length - 1] = '\0';

    char absolute[PATH_MAX];
    const char *last = ds_path_name(trimmed);
    if (is_only_dots(last) && realpath(trimmed, absolute))
        last = ds_path_name(absolute);

    char *name = ds_copy_text(arena, last);
    if (!ds_is_directory(path) && ds_array_file_likelihood(name) != DS_NOT_ARRAY)
        ds_text_cut(name, ".");
    ds_text_to_name(name);
    return name;
}

const char *ds_input_source(const char *path, const char *variable, ds_arena *arena, ds_error *err)
{
    char absolute[PATH_MAX];
    if (realpath(path, absolute))
        path = absolute;

    if (variable)
        return ds_arena_format(arena, err, "%s:%s", path, variable);
    return ds_arena_text(arena, path, err);
}

static bool add_input(search *found, const char *path, const char *name, bool optional, ds_error *err)
{
    if (found->count == MODEL_LIMIT)
        return ds_fail(err,
                       "%s is past the limit of %s models in an import; if each file is one image's, its "
                       "name must fit that image",
                       path, ds_count_text(MODEL_LIMIT).text);

    ds_input input = {ds_copy_text(found->arena, path), found->variable, name, optional};
    ds_append(found->arena, found->inputs, found->count, input);
    return true;
}

static bool is_file_per_image(const search *found, ds_tree *tree, ds_arena *scratch, bool *is, ds_error *err)
{
    ds_array_files files;
    if (!ds_array_files_find(tree, true, scratch, &files, err))
        return false;
    if (files.count < 2)
        return true;

    ds_array_lists spellings;
    const ds_names *best = NULL;
    if (!ds_array_files_names(&files, scratch, &spellings, err))
        return false;
    if (!ds_best_spelling(found->pairer, &spellings, &best, err))
        return false;

    /* Folders of several models name each image several times. */
    ds_join join;
    ds_error ignored;
    *is = best && ds_names_join(found->pairer->index, best, scratch, &join, &ignored);
    return true;
}

static bool is_one_model(const search *found, const ds_array_files *files, ds_arena *scratch, bool *is,
                         ds_error *err)
{
    *is = false;
    if (!is_file_per_image(found, files->tree, scratch, is, err))
        return false;
    if (*is)
        return true;

    ds_names beside;
    if (!ds_read_list_beside(found->pairer, ds_tree_name(files->tree), scratch, &beside, err))
        return false;
    ds_array_options options =
        ds_import_array_options(found->import, ds_expected_rows(found->pairer, &beside));
    options.variable = found->variable;

    *is = ds_array_files_are_shards(files, &options);
    return true;
}

static bool search_folder(search *found, const char *path, const char *trail, ds_error *err);

/* `trail` is NULL, or the folders from the operand down, as a name. */
static bool add_item(search *found, const char *folder, const char *item, const char *trail, ds_error *err)
{
    char path[PATH_MAX];
    if (!ds_path_join(path, folder, item, err))
        return false;

    const char *own_name = ds_name_of_path(path, found->arena);
    const char *name = trail ? ds_format(found->arena, "%s.%s", trail, own_name) : own_name;
    if (ds_is_directory(path))
        return search_folder(found, path, name, err);

    bool is_row_list = found->import->rows && ds_is_same_file(found->import->rows, path);
    if (is_row_list || !strcmp(item, DS_EXTRACT_TABLE))
        return true;

    if (!strcmp(own_name, COMMON_NAME))
        name = trail ? trail : ds_name_of_path(folder, found->arena);
    return add_input(found, path, name, ds_array_file_likelihood(item) == DS_MAYBE_TEXT_ARRAY, err);
}

/* Each array file at the top of the tree and, with `descend`, each folder there that has any. */
static bool add_items(search *found, const ds_tree *tree, const char *trail, bool descend, ds_error *err)
{
    const char *previous = "";
    for (size_t i = 0; i < ds_tree_count(tree); i++) {
        const char *path = ds_tree_path(tree, i);
        size_t length = strcspn(path, "/");
        bool is_in_folder = path[length] == '/';
        if (ds_array_file_likelihood(path) == DS_NOT_ARRAY || (is_in_folder && !descend))
            continue;
        if (!strncmp(path, previous, length + 1))
            continue;

        previous = path;
        const char *item = ds_arena_copy(found->arena, path, length, err);
        if (!item || !add_item(found, ds_tree_name(tree), item, trail, err))
            return false;
    }
    return true;
}

static bool search_tree(search *found, ds_tree *tree, const char *trail, ds_arena *scratch, ds_error *err)
{
    ds_array_files files;
    bool is_whole = false;
    if (!ds_array_files_find(tree, false, scratch, &files, err))
        return false;
    if (!is_one_model(found, &files, scratch, &is_whole, err))
        return false;

    if (is_whole) {
        const char *name = trail ? trail : ds_name_of_path(ds_tree_name(tree), found->arena);
        return add_input(found, ds_tree_name(tree), name, false, err);
    }

    bool has_binary_arrays =
        files.count && ds_array_file_likelihood(ds_tree_path(tree, files.indexes[0])) == DS_BINARY_ARRAY;
    return add_items(found, tree, trail, !has_binary_arrays, err);
}

static bool search_folder(search *found, const char *path, const char *trail, ds_error *err)
{
    ds_tree *tree = ds_tree_open(path, err);
    if (!tree)
        return false;

    ds_arena scratch = {0};
    bool ok = search_tree(found, tree, trail, &scratch, err);
    ds_arena_free(&scratch);
    ds_tree_close(tree);
    return ok;
}

static bool search_operand(search *found, const char *operand, ds_error *err)
{
    ds_array_path parts = ds_array_split(operand, found->arena);
    found->variable = parts.variable;
    if (!ds_is_directory(parts.file))
        return add_input(found, parts.file, ds_name_of_path(parts.file, found->arena), false, err);

    size_t before = found->count;
    if (!search_folder(found, parts.file, NULL, err))
        return false;
    if (found->count == before)
        return ds_fail(err,
                       "%s holds no array files (.npy, .npz, .mat, .h5, .safetensors, .csv and the like)",
                       parts.file);

    if (found->count == before + 1)
        found->inputs[before].optional = false;
    return true;
}

static const ds_input *namesake_of(const search *found, const ds_input *input)
{
    for (const ds_input *other = found->inputs; other < found->inputs + found->count; other++)
        if (other != input && !strcmp(other->name, input->name))
            return other;
    return NULL;
}

/* Files of one name are told apart by their variables, or else by their folders. */
static const char *distinct_name(const search *found, const ds_input *input)
{
    const ds_input *other = namesake_of(found, input);
    if (!other || other->optional || input->optional)
        return input->name;

    if (input->variable && !strcmp(input->path, other->path)) {
        char *name = ds_format(found->arena, "%s.%s", input->name, input->variable);
        ds_text_to_name(name);
        return name;
    }

    const char *folder = ds_name_of_path(ds_folder_of(input->path, found->arena), found->arena);
    if (!strcmp(input->name, COMMON_NAME))
        return folder;
    return ds_format(found->arena, "%s.%s", folder, input->name);
}

static void settle_names(search *found)
{
    const char **names = ds_few(found->arena, const char *, found->count);
    for (size_t i = 0; i < found->count; i++)
        names[i] = found->import->name ? found->import->name : distinct_name(found, &found->inputs[i]);

    for (size_t i = 0; i < found->count; i++)
        found->inputs[i].name = names[i];
}

ds_input *ds_find_inputs(const ds_array_import *import, const ds_pairer *pairer, ds_arena *arena,
                         size_t *count, ds_error *err)
{
    if (import->name && !ds_check_name(import->name, err))
        return NULL;

    search found = {.import = import, .pairer = pairer, .arena = arena};
    for (size_t i = 0; i < import->path_count; i++)
        if (!search_operand(&found, import->paths[i], err))
            return NULL;

    settle_names(&found);
    *count = found.count;
    return found.inputs;
}
