/* Reading rows from an array's parts. */
#include <string.h>

#include "base/text.h"
#include "format/array/state.h"

enum { BLOCK_BYTES = 16 << 20 };

static bool open_file(struct ds_array_state *state, const ds_array_part *part, ds_error *err)
{
    ds_container_close(state->container);
    state->container = NULL;

    ds_source *source = ds_tree_source(state->tree, part->file, err);
    if (!source)
        return false;
    state->container = ds_container_open(source, &state->options, err);
    if (!state->container)
        return false;

    state->member = ds_container_choose(state->container, err);
    return state->member != NULL;
}

/* Its message starts with a verb. */
static bool plan_part(const ds_array *array, const ds_array_part *part, ds_error *err)
{
    struct ds_array_state *state = array->state;
    ds_view *view = &state->view;
    if (!ds_view_plan(state->container, state->member, state->part_per_row, view, err))
        return false;

    if (array->columns && (view->columns != array->columns || view->type != array->type))
        return ds_fail(err, "has %s columns of %s, but the first part of %s has %s of %s",
                       ds_count_text(view->columns).text, ds_dtype_name(view->type), array->name,
                       ds_count_text(array->columns).text, ds_dtype_name(array->type));
    if (array->columns && view->repeats != array->repeats)
        return ds_fail(err, "has %zu repeats, but the first part of %s has %zu", view->repeats, array->name,
                       array->repeats);
    if (part->rows && view->rows != part->rows)
        return ds_fail(err, "has %zu rows, but its name says %zu", view->rows, part->rows);
    return true;
}

bool ds_array_enter(ds_array *array, const ds_array_part *part, ds_error *err)
{
    struct ds_array_state *state = array->state;
    if (state->current == part)
        return true;

    state->current = NULL;
    state->member = part->member;
    if (state->tree && !open_file(state, part, err))
        return false;

    if (!plan_part(array, part, err)) {
        const char *path = ds_member_path(state->container, state->member, &state->arena);
        ds_error_set(err, err->kind, "%s %s", path, err->message);
        return false;
    }
    state->current = part;
    return true;
}

static const ds_array_part *part_of(const struct ds_array_state *state, size_t row)
{
    size_t low = 0;
    size_t high = state->part_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (state->parts[middle].first <= row)
            low = middle;
        else
            high = middle;
    }
    return &state->parts[low];
}

static size_t row_bytes(const ds_array *array)
{
    return array->columns * ds_dtype_size(array->type);
}

static size_t rows_in_a_block(const ds_array *array)
{
    return DS_MIN(DS_MAX(BLOCK_BYTES / row_bytes(array), 1), array->rows);
}

static bool read_parts(ds_array *array, size_t first, size_t count, char *out, ds_error *err)
{
    struct ds_array_state *state = array->state;
    size_t end = first + count;
    for (size_t row = first; row < end;) {
        const ds_array_part *part = part_of(state, row);
        if (!ds_array_enter(array, part, err))
            return false;
        ds_source *source = ds_container_bytes(state->container, state->member, err);
        if (!source)
            return false;

        size_t rows = DS_MIN(end, part->first + part->rows) - row;
        if (!ds_view_read(&state->view, source, state->member->offset, row - part->first, rows, out, err))
            return false;
        out += rows * row_bytes(array);
        row += rows;
    }
    return true;
}

static bool read_block_around(ds_array *array, size_t row, ds_error *err)
{
    struct ds_array_state *state = array->state;
    if (!state->block) {
        state->block_rows = rows_in_a_block(array);
        state->block = ds_arena_alloc(&state->arena, state->block_rows, row_bytes(array), err);
        if (!state->block)
            return false;
    }

    size_t first = row - row % state->block_rows;
    size_t count = DS_MIN(state->block_rows, array->rows - first);
    state->block_first = first;
    state->block_end = first;
    if (!read_parts(array, first, count, state->block, err))
        return false;

    state->block_end = first + count;
    return true;
}

static bool append_all_rows(ds_array *array, ds_source *copy, ds_error *err)
{
    struct ds_array_state *state = array->state;
    if (state->container)
        ds_container_release(state->container);

    for (size_t first = 0; first < array->rows; first = state->block_end) {
        if (!read_block_around(array, first, err))
            return false;
        if (!ds_source_append(copy, state->block, (state->block_end - first) * row_bytes(array), err))
            return false;
    }
    return true;
}

static bool make_copy(ds_array *array, ds_error *err)
{
    ds_source *copy = ds_source_temporary(array->name, err);
    if (!copy || !append_all_rows(array, copy, err)) {
        ds_source_close(copy);
        return false;
    }
    array->state->copy = copy;
    return true;
}

static bool read_from_blocks(ds_array *array, size_t first, size_t count, char *out, ds_error *err)
{
    struct ds_array_state *state = array->state;
    size_t end = first + count;
    for (size_t row = first; row < end;) {
        if (row >= state->block_end && !read_block_around(array, row, err))
            return false;

        size_t rows = DS_MIN(end, state->block_end) - row;
        memcpy(out, state->block + (row - state->block_first) * row_bytes(array), rows * row_bytes(array));
        out += rows * row_bytes(array);
        row += rows;
    }
    return true;
}

bool ds_array_read(ds_array *array, size_t first, size_t count, void *out, ds_error *err)
{
    struct ds_array_state *state = array->state;
    if (first > array->rows || count > array->rows - first)
        return ds_fail(err, "%s has no row %zu", array->name, first + count - 1);
    if (!state->sequential)
        return read_parts(array, first, count, out, err);

    bool goes_back = first < state->block_first;
    if (goes_back && !state->copy && !make_copy(array, err))
        return false;
    if (state->copy)
        return ds_source_read(state->copy, first * row_bytes(array), out, count * row_bytes(array), err);
    return read_from_blocks(array, first, count, out, err);
}

bool ds_array_read_doubles(ds_array *array, size_t first, size_t count, double *out, ds_error *err)
{
    ds_arena scratch = {0};
    size_t step = DS_MIN(rows_in_a_block(array), count);
    void *elements = ds_arena_alloc(&scratch, step, row_bytes(array), err);

    bool ok = elements != NULL;
    for (size_t done = 0; ok && done < count; done += step) {
        size_t rows = DS_MIN(step, count - done);
        ok = ds_array_read(array, first + done, rows, elements, err);
        if (ok)
            ds_dtype_to_double(array->type, elements, rows * array->columns, out + done * array->columns);
    }

    ds_arena_free(&scratch);
    return ok;
}

double *ds_array_load(ds_array *array, ds_arena *arena, ds_error *err)
{
    double *values = ds_new(arena, double, array->rows * array->columns, err);
    if (!values || !ds_array_read_doubles(array, 0, array->rows, values, err))
        return NULL;
    return values;
}

bool ds_array_verify(ds_array *array, ds_error *err)
{
    ds_arena scratch = {0};
    void *row = ds_arena_alloc(&scratch, 1, row_bytes(array), err);
    bool ok = row && ds_array_read(array, array->rows - 1, 1, row, err);
    ds_arena_free(&scratch);
    return ok;
}
