/* The shape of the matrices in a file, and the lists that go with them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/small.h"
#include "base/text.h"
#include "format/array/squares_state.h"
#include "format/array/state.h"

/* 0 unless it is the number of pairs of some items. */
static size_t size_with_pairs(size_t pairs)
{
    size_t size = (size_t)lround(0.5 + sqrt(0.25 + 2 * (double)pairs));
    return size >= DS_LEAST_SQUARE && ds_pairs_of(size) == pairs ? size : 0;
}

static bool is_table(const ds_array *array)
{
    return array->state->container->margins != NULL;
}

static size_t count_missing(const double *values, size_t count)
{
    size_t missing = 0;
    for (size_t i = 0; i < count; i++)
        missing += isnan(values[i]) != 0;
    return missing;
}

/* In text, a triangle with a blank diagonal has a row and a column with nothing in them, which get lost.
 * Returns its true size, or 0 if the array is no such triangle. */
static size_t size_of_cut_triangle(const ds_array *array, const double *values, size_t expected)
{
    size_t rows = array->rows;
    size_t columns = array->columns;
    if (!is_table(array) || DS_MIN(rows, columns) < 2)
        return 0;

    bool is_lower = isnan(values[columns - 1]);
    bool is_upper = isnan(values[(rows - 1) * columns]);
    if (is_lower == is_upper)
        return 0;
    if (count_missing(values, rows * columns) < ds_pairs_of(DS_MIN(rows, columns)))
        return 0;

    if (rows + 1 == columns || columns + 1 == rows)
        return DS_MAX(rows, columns);

    bool has_names = array->row_lists.count || array->column_names;
    return rows == columns && rows + 1 == expected && values[0] != 0 && !has_names ? expected : 0;
}

static bool restore_triangle(struct ds_squares_state *state, size_t size, ds_error *err)
{
    const ds_array *array = state->array;
    double *square = ds_new(&state->arena, double, size *size, err);
    if (!square)
        return false;
    for (size_t i = 0; i < size * size; i++)
        square[i] = NAN;

    bool is_lower = isnan(state->values[array->columns - 1]);
    size_t top = is_lower ? size - array->rows : 0;
    size_t left = is_lower ? 0 : size - array->columns;
    for (size_t row = 0; row < array->rows; row++)
        memcpy(square + (top + row) * size + left, state->values + row * array->columns,
               array->columns * sizeof *square);

    state->values = square;
    return true;
}

/* Whether the rows, or else the columns, count the pairs of that many items. */
static bool take_as_condensed(ds_squares *squares, size_t size)
{
    struct ds_squares_state *state = squares->state;
    const ds_array *array = state->array;
    if (size < DS_LEAST_SQUARE)
        return false;

    if (array->columns == ds_pairs_of(size)) {
        squares->count = array->rows;
        state->matrix_stride = array->columns;
        state->pair_stride = 1;
    } else if (array->rows == ds_pairs_of(size)) {
        squares->count = array->columns;
        state->matrix_stride = 1;
        state->pair_stride = array->columns;
    } else {
        return false;
    }

    squares->size = size;
    state->condensed = true;
    return true;
}

/* The pairs of other items than were expected, which is believed only if the file lists those. */
static bool try_listed_items(ds_squares *squares, ds_error *err)
{
    ds_array *array = squares->state->array;
    size_t size = size_with_pairs(DS_MAX(array->rows, array->columns));
    ds_array_lists lists;
    if (!ds_array_find_lists(array, size, &lists, err))
        return false;

    if (lists.count)
        take_as_condensed(squares, size);
    return true;
}

static bool fail_shape(const ds_array *array, size_t expected, ds_error *err)
{
    ds_buffer shape = {0};
    ds_shape_text(&shape, &array->state->view.layout);
    ds_error_set(
        err, DS_FAILURE,
        "%s is %s, but a matrix of pairs is square, or else the %zu pairs of %zu images, alone or in a "
        "stack",
        array->name, ds_buffer_string(&shape), ds_pairs_of(expected), expected);
    ds_buffer_free(&shape);
    return false;
}

/* The size stays 0 if the shape alone does not tell. */
static bool find_shape(ds_squares *squares, size_t expected, ds_error *err)
{
    const ds_array *array = squares->array;
    const ds_layout *layout = &array->state->view.layout;
    size_t long_axes = ds_layout_long_axes(layout) + array->state->part_per_row;
    if (long_axes > 2) {
        size_t size = (size_t)lround(sqrt((double)array->columns));
        if (long_axes > 3 || size * size != array->columns || ds_layout_axes_of(layout, size) < 2)
            return fail_shape(array, expected, err);
        squares->size = size;
        squares->count = array->rows;
        return true;
    }

    if (array->rows == array->columns) {
        squares->size = array->rows;
        return true;
    }
    return take_as_condensed(squares, expected) || try_listed_items(squares, err);
}

static bool load_values(ds_squares *squares, size_t expected, ds_error *err)
{
    struct ds_squares_state *state = squares->state;
    ds_array *array = state->array;
    if (!find_shape(squares, expected, err))
        return false;
    if (squares->size > DS_SQUARE_LIMIT)
        return ds_fail(err, "%s is past the limit of %s images in a matrix of pairs", array->name,
                       ds_count_text(DS_SQUARE_LIMIT).text);
    if (!squares->size && !is_table(array))
        return fail_shape(array, expected, err);

    state->values = ds_array_load(array, &state->arena, err);
    if (!state->values)
        return false;

    size_t true_size = state->condensed ? 0 : size_of_cut_triangle(array, state->values, expected);
    if (true_size) {
        squares->size = true_size;
        return restore_triangle(state, true_size, err);
    }
    return squares->size || fail_shape(array, expected, err);
}

static int compare_named(const void *a, const void *b, void *names)
{
    const char *const *items = ((const ds_names *)names)->items;
    return strcmp(items[*(const size_t *)a], items[*(const size_t *)b]);
}

static size_t *sorted_places(const ds_names *names, ds_arena *arena, ds_error *err)
{
    size_t *places = ds_new(arena, size_t, names->count, err);
    if (!places)
        return NULL;

    for (size_t i = 0; i < names->count; i++)
        places[i] = i;
    qsort_r(places, names->count, sizeof *places, compare_named, (void *)names);
    return places;
}

/* If the columns have the rows' names, puts them in the rows' order. */
static bool align_columns(ds_squares *squares, const ds_names *rows, const ds_names *columns, bool *aligned,
                          ds_error *err)
{
    struct ds_squares_state *state = squares->state;
    size_t size = squares->size;
    const size_t *row_at = sorted_places(rows, &state->arena, err);
    const size_t *column_at = sorted_places(columns, &state->arena, err);
    double *before = ds_new(&state->arena, double, size, err);
    if (!row_at || !column_at || !before)
        return false;

    for (size_t i = 0; i < size; i++) {
        const char *name = rows->items[row_at[i]];
        bool is_repeated = i && !strcmp(name, rows->items[row_at[i - 1]]);
        if (is_repeated || strcmp(name, columns->items[column_at[i]]) != 0)
            return true;
    }

    for (double *row = state->values; row < state->values + size * size; row += size) {
        memcpy(before, row, size * sizeof *row);
        for (size_t i = 0; i < size; i++)
            row[row_at[i]] = before[column_at[i]];
    }
    *aligned = true;
    return true;
}

static bool find_table_lists(ds_squares *squares, ds_error *err)
{
    const ds_array *array = squares->array;
    const ds_names *header = array->column_names;
    ds_arena *arena = &squares->state->arena;
    if (squares->state->condensed) {
        if (array->rows == squares->count)
            squares->matrix_lists = array->row_lists;
        else if (header)
            ds_append(arena, squares->matrix_lists.items, squares->matrix_lists.count,
                      ds_array_list_of_names("the header", header));
        return true;
    }

    bool has_header = header && header->count == squares->size;
    bool aligned = false;
    for (size_t i = 0; array->rows == squares->size && i < array->row_lists.count; i++) {
        const ds_array_list *list = &array->row_lists.items[i];
        ds_append(arena, squares->item_lists.items, squares->item_lists.count, *list);
        if (has_header && !aligned && !align_columns(squares, &list->names, header, &aligned, err))
            return false;
    }

    if (has_header && !aligned)
        ds_append(arena, squares->item_lists.items, squares->item_lists.count,
                  ds_array_list_of_names("the header", header));
    return true;
}

static bool find_lists(ds_squares *squares, ds_error *err)
{
    ds_array *array = squares->state->array;
    if (is_table(array))
        return find_table_lists(squares, err);

    bool has_row_per_item = !squares->state->condensed && squares->count == 1;
    if (has_row_per_item) {
        squares->item_lists = array->row_lists;
        return true;
    }
    if (array->state->part_per_row) {
        squares->matrix_lists = array->row_lists;
        return true;
    }

    if (!ds_array_find_lists(array, squares->size, &squares->item_lists, err))
        return false;
    return squares->count == squares->size ||
           ds_array_find_lists(array, squares->count, &squares->matrix_lists, err);
}

ds_squares *ds_squares_open(const char *path, size_t expected, ds_error *err)
{
    ds_array *array =
        ds_array_open(path, &(ds_array_options){.rows = expected, .purpose = DS_FOR_SQUARES}, err);
    if (!array)
        return NULL;

    ds_arena arena = {0};
    struct ds_squares_state *state = ds_one(&arena, struct ds_squares_state);
    *state = (struct ds_squares_state){.arena = arena, .array = array};
    ds_squares *squares = ds_one(&state->arena, ds_squares);
    *squares = (ds_squares){.array = array, .count = 1, .state = state};

    if (!load_values(squares, expected, err) || !find_lists(squares, err)) {
        ds_squares_close(squares);
        return NULL;
    }
    return squares;
}

void ds_squares_close(ds_squares *squares)
{
    if (!squares)
        return;

    ds_array_close(squares->state->array);
    ds_arena_free(&squares->state->arena);
}
