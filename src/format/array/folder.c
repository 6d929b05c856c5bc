/* One array in many files: shards, or a file for each image. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/order.h"
#include "base/text.h"
#include "format/array/state.h"
#include "table/query.h"

enum { PREFIX_LIMIT = 8 };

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
    for (size_t i = 0; i < DS_COUNT(text); i++)
        if (ds_text_ends(path, text[i]) && strcmp(ds_path_name(path), DS_THINGSVISION_LIST) != 0)
            return DS_MAYBE_TEXT_ARRAY;
    return DS_NOT_ARRAY;
}

/* PREFIX_FIRST-END.EXTENSION. Returns the length of the prefix, or DS_NONE. */
static size_t parse_shard(const char *path, ds_part_of_array *part)
{
    const char *name = ds_path_name(path), *mark = strrchr(name, '_');
    if (!mark || !isdigit((unsigned char)mark[1]))
        return DS_NONE;
    char *rest = NULL;
    part->first = strtoull(mark + 1, &rest, 10);
    if (*rest != '-' || !isdigit((unsigned char)rest[1]))
        return DS_NONE;
    size_t end = strtoull(rest + 1, &rest, 10);
    part->rows = end - part->first;
    return *rest == '.' && end > part->first && end <= DS_ARRAY_ROW_LIMIT ? (size_t)(mark - name) : DS_NONE;
}

bool ds_array_files_are_shards(const ds_tree *tree, const size_t *files, size_t count)
{
    const char *first = count ? ds_path_name(ds_tree_path(tree, files[0])) : "";
    bool likely = ds_text_starts(first, "features_");
    for (size_t i = 0; i < count; i++) {
        ds_part_of_array part;
        const char *name = ds_path_name(ds_tree_path(tree, files[i]));
        size_t prefix = parse_shard(name, &part);
        if (prefix == DS_NONE || strncmp(name, first, prefix + 1) != 0)
            return false;
        likely |= part.first == 0;
    }
    return likely;
}

static int compare_shards(const void *a, const void *b)
{
    size_t x = ((const ds_part_of_array *)a)->first, y = ((const ds_part_of_array *)b)->first;
    return DS_COMPARE(x, y);
}

static bool list_shards(ds_array *array, ds_error *err)
{
    struct ds_array_state *state = array->state;
    state->options.rows = 0;
    for (size_t i = 0; i < state->part_count; i++)
        parse_shard(ds_tree_path(state->tree, state->parts[i].file), &state->parts[i]);
    qsort(state->parts, state->part_count, sizeof *state->parts, compare_shards);
    for (size_t i = 0, next = 0; i < state->part_count; next += state->parts[i++].rows) {
        const char *name = ds_tree_path(state->tree, state->parts[i].file);
        if (state->parts[i].first > next)
            return ds_fail(err, "%s has a gap: the shard of rows %zu-%zu, before %s, is missing", array->name,
                           next, state->parts[i].first, name);
        if (state->parts[i].first < next)
            return ds_fail(err, "%s: the shards %s and %s overlap; are they from two runs?", array->name,
                           ds_tree_path(state->tree, state->parts[i - 1].file), name);
    }
    /* The last one may be named as if its batch were full. */
    ds_part_of_array *last = &state->parts[state->part_count - 1];
    size_t named = last->rows;
    last->rows = 0;
    bool ok = ds_array_enter(array, last, err);
    last->rows = DS_MIN(named, state->view.rows);
    state->current = NULL;
    return ok;
}

bool ds_array_stem_names(const ds_names *stems, ds_arena *arena, ds_row_names **names, size_t *count,
                         ds_error *err)
{
    const char *first = stems->items[0];
    size_t shared = strlen(first);
    for (size_t i = 1; i < stems->count; i++)
        while (strncmp(stems->items[i], first, shared) != 0)
            shared--;
    *count = 0;
    if (!(*names = ds_new(arena, ds_row_names, PREFIX_LIMIT, err)))
        return false;
    for (size_t prefix = 0; prefix <= shared && *count < PREFIX_LIMIT; prefix++) {
        if (prefix && first[prefix - 1] != '_')
            continue;
        const char **items = ds_new(arena, const char *, stems->count, err);
        if (!items)
            return false;
        for (size_t i = 0; i < stems->count; i++)
            items[i] = stems->items[i] + prefix;
        /* "arr_" leaves a position, which could fit images that are named by numbers. */
        if (prefix != strlen("arr_") || !ds_text_starts(first, "arr_"))
            (*names)[(*count)++] = (ds_row_names){{items, stems->count, stems->origin}, DS_NAMES_GIVEN};
    }
    return true;
}

bool ds_array_files_names(const ds_tree *tree, const size_t *files, size_t count, ds_arena *arena,
                          ds_row_names **names, size_t *names_count, ds_error *err)
{
    const char **stems = ds_new(arena, const char *, count, err);
    for (size_t i = 0; stems && i < count; i++) {
        const char *path = ds_tree_path(tree, files[i]);
        if (!(stems[i] = ds_arena_copy(arena, path, (size_t)(strrchr(path, '.') - path), err)))
            return false;
    }
    return stems &&
           ds_array_stem_names(&(ds_names){stems, count, ds_tree_name(tree)}, arena, names, names_count, err);
}

static bool holds_classes(const char *path)
{
    return ds_text_starts(path, "targets.") || ds_text_starts(path, "labels.");
}

/* The images' classes may lie beside the shards. Returns how many files are left. */
static size_t drop_classes(const ds_tree *tree, size_t *files, size_t count)
{
    bool has_shards = false;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        has_shards |= ds_text_starts(ds_tree_path(tree, files[i]), "features_0-");
    for (size_t i = 0; i < count; i++)
        if (!has_shards || !holds_classes(ds_tree_path(tree, files[i])))
            files[kept++] = files[i];
    return kept;
}

size_t *ds_array_files(const ds_tree *tree, bool nested, ds_arena *arena, size_t *count, ds_error *err)
{
    size_t *files = ds_new(arena, size_t, ds_tree_count(tree), err);
    *count = 0;
    for (ds_array_likelihood kind = DS_BINARY_ARRAY; files && !*count && kind != DS_NOT_ARRAY; kind--)
        for (size_t i = 0; i < ds_tree_count(tree); i++)
            if (ds_array_file_likelihood(ds_tree_path(tree, i)) == kind &&
                (nested || !strchr(ds_tree_path(tree, i), '/')))
                files[(*count)++] = i;
    if (files && !nested)
        *count = drop_classes(tree, files, *count);
    return files;
}

static int compare_files(const void *a, const void *b, void *tree)
{
    return ds_compare_naturally(ds_tree_path(tree, *(const size_t *)a),
                                ds_tree_path(tree, *(const size_t *)b));
}

bool ds_array_list_folder(ds_array *array, const char *path, ds_error *err)
{
    struct ds_array_state *state = array->state;
    size_t count = 0, *files = NULL;
    if (!(state->tree = ds_tree_open(path, err)) ||
        !(files = ds_array_files(state->tree, false, &state->arena, &count, err)))
        return false;
    state->one_row = !ds_array_files_are_shards(state->tree, files, count);
    if (state->one_row && !(files = ds_array_files(state->tree, true, &state->arena, &count, err)))
        return false;
    if (!count)
        return ds_fail(err, "%s holds no array files", path);
    qsort_r(files, count, sizeof *files, compare_files, state->tree);
    if (!(state->parts = ds_new(&state->arena, ds_part_of_array, count, err)))
        return false;
    for (; state->part_count < count; state->part_count++)
        state->parts[state->part_count] =
            (ds_part_of_array){.file = files[state->part_count], .first = state->part_count, .rows = 1};
    if (!state->one_row)
        return list_shards(array, err);
    ds_row_names *names = NULL;
    bool ok =
        ds_array_files_names(state->tree, files, count, &state->arena, &names, &array->row_names_count, err);
    array->row_names = names;
    return ok;
}
