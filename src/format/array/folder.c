/* Arrays in a folder, and one array that is a file for each image. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "format/array/state.h"
#include "table/query.h"

ds_array_likelihood ds_array_file_likelihood(const char *path)
{
    static const char *const binary[] = {
#define EXTENSIONS(...) __VA_ARGS__,
#include "format/file_types.def"
    };
    static const char *const text[] = {".csv", ".tsv", ".txt"};

    for (size_t i = 0; i < DS_COUNT(binary); i++)
        if (ds_text_ends(path, binary[i]))
            return DS_BINARY_ARRAY;

    if (!strcmp(ds_path_name(path), DS_THINGSVISION_LIST))
        return DS_NOT_ARRAY;
    for (size_t i = 0; i < DS_COUNT(text); i++)
        if (ds_text_ends(path, text[i]))
            return DS_MAYBE_TEXT_ARRAY;
    return DS_NOT_ARRAY;
}

static void collect_files(ds_array_files *files, ds_array_likelihood kind, bool nested)
{
    for (size_t i = 0; i < ds_tree_count(files->tree); i++) {
        const char *path = ds_tree_path(files->tree, i);
        if (ds_array_file_likelihood(path) == kind && (nested || !strchr(path, '/')))
            files->indexes[files->count++] = i;
    }
}

/* thingsvision may write the images' classes beside its shards. */
static void drop_classes(ds_array_files *files)
{
    bool has_shards = false;
    for (size_t i = 0; i < files->count; i++)
        if (ds_text_starts(ds_tree_path(files->tree, files->indexes[i]), "features_0-"))
            has_shards = true;
    if (!has_shards)
        return;

    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++) {
        const char *path = ds_tree_path(files->tree, files->indexes[i]);
        if (!ds_text_starts(path, "targets.") && !ds_text_starts(path, "labels."))
            files->indexes[kept++] = files->indexes[i];
    }
    files->count = kept;
}

static int compare_paths(const void *a, const void *b, void *tree)
{
    return ds_compare_naturally(ds_tree_path(tree, *(const size_t *)a),
                                ds_tree_path(tree, *(const size_t *)b));
}

bool ds_array_files_find(ds_tree *tree, bool nested, ds_arena *arena, ds_array_files *files, ds_error *err)
{
    *files = (ds_array_files){.tree = tree, .indexes = ds_new(arena, size_t, ds_tree_count(tree), err)};
    if (!files->indexes)
        return false;

    collect_files(files, DS_BINARY_ARRAY, nested);
    if (!files->count)
        collect_files(files, DS_MAYBE_TEXT_ARRAY, nested);
    if (!nested)
        drop_classes(files);

    qsort_r(files->indexes, files->count, sizeof *files->indexes, compare_paths, tree);
    return true;
}

bool ds_array_files_names(const ds_array_files *files, ds_arena *arena, ds_array_lists *lists, ds_error *err)
{
    const char **stems = ds_new(arena, const char *, files->count, err);
    if (!stems)
        return false;

    for (size_t i = 0; i < files->count; i++) {
        const char *path = ds_tree_path(files->tree, files->indexes[i]);
        stems[i] = ds_arena_copy(arena, path, (size_t)(strrchr(path, '.') - path), err);
        if (!stems[i])
            return false;
    }

    ds_names names = {.items = stems, .count = files->count, .origin = ds_tree_name(files->tree)};
    return ds_array_part_names(&names, arena, lists, err);
}

static bool list_file_per_row(ds_array *array, ds_error *err)
{
    struct ds_array_state *state = array->state;
    ds_array_files files;
    if (!ds_array_files_find(state->tree, true, &state->arena, &files, err))
        return false;
    if (!files.count)
        return ds_fail(err, "%s holds no array files", array->name);

    state->parts = ds_new(&state->arena, ds_array_part, files.count, err);
    if (!state->parts)
        return false;
    for (size_t i = 0; i < files.count; i++)
        state->parts[i] = (ds_array_part){.file = files.indexes[i], .first = i, .rows = 1};
    state->part_count = files.count;
    state->part_per_row = true;

    return ds_array_files_names(&files, &state->arena, &array->row_lists, err);
}

bool ds_array_list_folder(ds_array *array, const char *path, ds_error *err)
{
    struct ds_array_state *state = array->state;
    state->tree = ds_tree_open(path, err);
    ds_array_files files;
    if (!state->tree || !ds_array_files_find(state->tree, false, &state->arena, &files, err))
        return false;
    bool are_shards = ds_array_files_are_shards(&files, &state->options);

    /* No one file has all the rows. */
    state->options.rows = 0;
    if (are_shards)
        return ds_array_list_shards(array, &files, err);
    return list_file_per_row(array, err);
}
