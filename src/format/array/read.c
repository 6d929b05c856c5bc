#include <string.h>

#include "base/text.h"
#include "format/array/state.h"

enum { BLOCK_BYTES = 16 << 20 };

static bool open_file(struct ds_array_state *state, const ds_part_of_array *part, ds_error *err)
{
    ds_container_close(state->container);
    ds_source *source = ds_tree_source(state->tree, part->file, err);
    state->container = source ? ds_container_open(source, err) : NULL;
    state->member =
        state->container ? ds_container_choose(state->container, state->options.variable, 0, err) : NULL;
    return state->member;
}

bool ds_array_enter(ds_array *array, const ds_part_of_array *part, ds_error *err)
{
    struct ds_array_state *state = array->state;
    if (state->current == part)
        return true;
    state->current = NULL;
    state->member = part->member;
    if (state->tree && !open_file(state, part, err))
        return false;
    ds_view *view = &state->view;
    bool ok = ds_view_plan(state->container, state->member, &state->options, state->one_row, view, err);
    if (ok && array->columns && (view->columns != array->columns || view->type != array->type))
        ok = ds_fail(err, "has %s columns of %s, but the first part of %s has %s of %s",
                     ds_count_text(view->columns).text, ds_dtype_name(view->type), array->name,
                     ds_count_text(array->columns).text, ds_dtype_name(array->type));
    if (ok && part->rows && view->rows != part->rows)
        ok = ds_fail(err, "has %zu rows, but its name says %zu", view->rows, part->rows);
    if (!ok)
        return ds_fail(err, "%s%s%s %s", state->container->name, *state->member->name ? ":" : "",
                       state->member->name, err->message);
    state->current = part;
    return true;
}

static const ds_part_of_array *part_of(const struct ds_array_state *state, size_t row)
{
    size_t low = 0, high = state->part_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(state->parts[middle].first <= row ? &low : &high) = middle;
    }
    return &state->parts[low];
}

static size_t row_bytes(const ds_array *array)
{
    return array->columns * ds_dtype_size(array->type);
}

static bool read_parts(ds_array *array, size_t first, size_t count, char *out, ds_error *err)
{
    struct ds_array_state *state = array->state;
    for (size_t row = first, end = first + count; row < end;) {
        const ds_part_of_array *part = part_of(state, row);
        size_t rows = DS_MIN(end, part->first + part->rows) - row;
        ds_source *source = ds_array_enter(array, part, err)
                                ? ds_container_bytes(state->container, state->member, err)
                                : NULL;
        if (!source || !ds_view_read(&state->view, source, state->member->offset, row - part->first, rows,
                                     out + (row - first) * row_bytes(array), err))
            return false;
        row += rows;
    }
    return true;
}

static bool read_block(ds_array *array, size_t first, ds_error *err)
{
    struct ds_array_state *state = array->state;
    if (!state->block) {
        state->block_rows = DS_MIN(DS_MAX(BLOCK_BYTES / row_bytes(array), 1), array->rows);
        if (!(state->block = ds_arena_alloc(&state->arena, state->block_rows, row_bytes(array), err)))
            return false;
    }
    first -= first % state->block_rows;
    size_t count = DS_MIN(state->block_rows, array->rows - first);
    bool ok = read_parts(array, first, count, state->block, err);
    state->block_first = first;
    state->block_end = first + (ok ? count : 0);
    return ok;
}

static bool copy_rows(ds_array *array, ds_error *err)
{
    struct ds_array_state *state = array->state;
    ds_source *copy = ds_source_temporary(array->name, err);
    bool ok = copy;
    if (state->container)
        ds_container_release(state->container);
    for (size_t first = 0; ok && first < array->rows; first = state->block_end)
        ok = read_block(array, first, err) &&
             ds_source_append(copy, state->block, (state->block_end - first) * row_bytes(array), err);
    if (ok)
        state->copy = copy;
    else
        ds_source_close(copy);
    return ok;
}

bool ds_array_read(ds_array *array, size_t first, size_t count, void *out, ds_error *err)
{
    struct ds_array_state *state = array->state;
    if (first > array->rows || count > array->rows - first)
        return ds_fail(err, "%s has no row %zu", array->name, first + count - 1);
    if (!state->sequential)
        return read_parts(array, first, count, out, err);
    if (!state->copy && first < state->block_first && !copy_rows(array, err))
        return false;
    if (state->copy)
        return ds_source_read(state->copy, first * row_bytes(array), out, count * row_bytes(array), err);
    for (size_t row = first, end = first + count; row < end;) {
        if (row >= state->block_end && !read_block(array, row, err))
            return false;
        size_t rows = DS_MIN(end, state->block_end) - row;
        memcpy((char *)out + (row - first) * row_bytes(array),
               state->block + (row - state->block_first) * row_bytes(array), rows * row_bytes(array));
        row += rows;
    }
    return true;
}

bool ds_array_verify(ds_array *array, ds_error *err)
{
    ds_arena scratch = {0};
    void *row = ds_arena_alloc(&scratch, 1, row_bytes(array), err);
    bool ok = row && ds_array_read(array, array->rows - 1, 1, row, err);
    ds_arena_free(&scratch);
    return ok;
}

double *ds_array_load(ds_array *array, ds_arena *arena, ds_error *err)
{
    ds_arena scratch = {0};
    size_t step = DS_MIN(DS_MAX(BLOCK_BYTES / row_bytes(array), 1), array->rows);
    double *values = ds_new(arena, double, array->rows * array->columns, err);
    void *elements = values ? ds_arena_alloc(&scratch, step, row_bytes(array), err) : NULL;
    bool ok = elements;
    for (size_t first = 0; ok && first < array->rows; first += step) {
        size_t count = DS_MIN(step, array->rows - first);
        if ((ok = ds_array_read(array, first, count, elements, err)))
            ds_dtype_to_double(array->type, elements, count * array->columns,
                               values + first * array->columns);
    }
    ds_arena_free(&scratch);
    return ok ? values : NULL;
}
