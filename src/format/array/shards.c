/* One array in several files, each with some of its rows. Their names either give the rows, as in
 * features_0-96.npy, or count the files, as in img_emb_0.npy and train-00000-of-00004.parquet. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "format/array/state.h"

static const char *name_at(const ds_array_files *files, size_t i)
{
    return ds_path_name(ds_tree_path(files->tree, files->indexes[i]));
}

typedef struct {
    size_t prefix_length;
    size_t first, end;
} row_span;

/* PREFIX_FIRST-END.EXTENSION. */
static bool parse_span(const char *name, row_span *span)
{
    const char *mark = strrchr(name, '_');
    if (!mark || !isdigit((unsigned char)mark[1]))
        return false;
    span->prefix_length = (size_t)(mark + 1 - name);

    char *rest = NULL;
    span->first = strtoull(mark + 1, &rest, 10);
    if (*rest != '-' || !isdigit((unsigned char)rest[1]))
        return false;

    span->end = strtoull(rest + 1, &rest, 10);
    return *rest == '.' && span->end > span->first && span->end <= DS_ARRAY_ROW_LIMIT;
}

static bool names_give_rows(const ds_array_files *files)
{
    row_span span = {0};
    for (size_t i = files->count; i--;) {
        if (!parse_span(name_at(files, i), &span))
            return false;
        if (strncmp(name_at(files, i), name_at(files, 0), span.prefix_length) != 0)
            return false;
    }
    return span.first == 0 || ds_text_starts(name_at(files, 0), "features_");
}

/* Where the number starts in which all the names differ, or DS_NONE if they differ otherwise. */
static size_t place_of_counter(const ds_array_files *files)
{
    if (files->count < 2)
        return DS_NONE;

    const char *first = name_at(files, 0);
    size_t place = 0;
    while (first[place] && first[place] == name_at(files, 1)[place])
        place++;
    while (place && isdigit((unsigned char)first[place - 1]))
        place--;

    const char *suffix = first + place + strspn(first + place, "0123456789");
    for (size_t i = 0; i < files->count; i++) {
        const char *name = name_at(files, i);
        if (strncmp(name, first, place) != 0)
            return DS_NONE;
        size_t digits = strspn(name + place, "0123456789");
        if (!digits || strcmp(name + place + digits, suffix) != 0)
            return DS_NONE;
    }
    return place;
}

/* Numbered files could also be models, such as layers, or each be one image's. */
static bool is_shard(const ds_layout *layout, const ds_array_options *options)
{
    size_t long_axes = ds_layout_long_axes(layout);
    if (long_axes < 2 || layout->shape[0] < 2 || options->transpose || options->axes)
        return false;
    /* Pooling says that an image has more than a row. */
    if (options->pooling && long_axes == 2)
        return false;
    return !options->rows || layout->shape[0] < options->rows;
}

static bool first_is_shard(const ds_array_files *files, const ds_array_options *options)
{
    ds_error ignored;
    ds_source *source = ds_tree_source(files->tree, files->indexes[0], &ignored);
    if (!source)
        return false;
    ds_container *container = ds_container_open(source, options, &ignored);
    if (!container)
        return false;

    const ds_array_member *member = ds_container_choose(container, &ignored);
    bool found = member && is_shard(&member->layout, options);
    if (found && container->either_way && ds_layout_axes_of(&member->layout, options->rows))
        found = false;
    ds_container_close(container);
    return found;
}

bool ds_array_files_are_shards(const ds_array_files *files, const ds_array_options *options)
{
    if (!files->count)
        return false;
    if (names_give_rows(files))
        return true;
    return place_of_counter(files) != DS_NONE && first_is_shard(files, options);
}

/* Gives each part but the last, which may be named as if its batch were full, the rows that its name says. */
static bool check_spans(ds_array *array, const ds_array_files *files, ds_error *err)
{
    size_t next = 0;
    for (size_t i = 0; i < files->count; i++) {
        row_span span = {0};
        parse_span(name_at(files, i), &span);
        if (span.first > next)
            return ds_fail(err, "%s has a gap: the shard of rows %zu-%zu, before %s, is missing", array->name,
                           next, span.first, name_at(files, i));
        if (span.first < next)
            return ds_fail(err, "%s: the shards %s and %s overlap; are they from two runs?", array->name,
                           name_at(files, i - 1), name_at(files, i));

        if (i + 1 < files->count)
            array->state->parts[i].rows = span.end - span.first;
        next = span.end;
    }
    return true;
}

static bool check_counters(const ds_array *array, const ds_array_files *files, ds_error *err)
{
    size_t place = place_of_counter(files);
    size_t base = DS_MIN(strtoull(name_at(files, 0) + place, NULL, 10), 1);
    for (size_t i = 0; i < files->count; i++)
        if (strtoull(name_at(files, i) + place, NULL, 10) != base + i)
            return ds_fail(err, "%s has a gap: the shard numbered %zu, before %s, is missing", array->name,
                           base + i, name_at(files, i));
    return true;
}

static const ds_array_list *list_titled(const ds_array_lists *lists, const ds_array_list *like)
{
    for (size_t i = 0; i < lists->count; i++)
        if (!strcmp(lists->items[i].title, like->title) && !lists->items[i].owner == !like->owner)
            return &lists->items[i];
    return NULL;
}

/* Makes the first shard's list one for all rows. If a shard lacks it, it counts as unreadable. */
static bool join_lists(ds_array *array, const ds_array_lists *of_parts, ds_array_list *list, ds_error *err)
{
    struct ds_array_state *state = array->state;
    const ds_array_part *last = &state->parts[state->part_count - 1];
    size_t rows = last->first + last->rows;
    const char **items = ds_new(&state->arena, const char *, rows, err);
    if (!items)
        return false;

    for (size_t i = 0; i < state->part_count; i++) {
        const ds_array_list *own = list_titled(&of_parts[i], list);
        if (!own || own->kind == DS_LIST_UNREADABLE) {
            list->kind = DS_LIST_UNREADABLE;
            list->names.count = 0;
            return true;
        }
        memcpy(items + state->parts[i].first, own->names.items, own->names.count * sizeof *items);
    }

    list->names.items = items;
    list->names.count = rows;
    return true;
}

static bool measure_parts(ds_array *array, ds_error *err)
{
    struct ds_array_state *state = array->state;
    ds_array_lists *lists = ds_new(&state->arena, ds_array_lists, state->part_count, err);
    if (!lists)
        return false;

    size_t rows = 0;
    for (size_t i = 0; i < state->part_count; i++) {
        ds_array_part *part = &state->parts[i];
        if (!ds_array_enter(array, part, err) || !ds_array_find_row_lists(array, &lists[i], err))
            return false;
        part->first = rows;
        part->rows = state->view.rows;
        rows += part->rows;
        if (rows > DS_ARRAY_ROW_LIMIT)
            return ds_fail(err, "%s is past the limit of %s rows", array->name,
                           ds_count_text(DS_ARRAY_ROW_LIMIT).text);
    }

    ds_array_list *joined = ds_new(&state->arena, ds_array_list, lists->count, err);
    if (!joined)
        return false;
    array->row_lists = (ds_array_lists){joined, lists->count};
    for (size_t i = 0; i < lists->count; i++) {
        joined[i] = lists->items[i];
        if (!join_lists(array, lists, &joined[i], err))
            return false;
    }
    return true;
}

bool ds_array_list_shards(ds_array *array, const ds_array_files *files, ds_error *err)
{
    struct ds_array_state *state = array->state;
    state->parts = ds_new(&state->arena, ds_array_part, files->count, err);
    if (!state->parts)
        return false;
    for (size_t i = 0; i < files->count; i++)
        state->parts[i].file = files->indexes[i];
    state->part_count = files->count;

    bool complete =
        names_give_rows(files) ? check_spans(array, files, err) : check_counters(array, files, err);
    return complete && measure_parts(array, err);
}
