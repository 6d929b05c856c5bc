/* One matrix of a file as a whole, symmetric square. */
#include <math.h>

#include "format/array/squares_state.h"

#define ASYMMETRY 1e-3 /* of the largest value: float16's rounding */

enum { CORNER = 64 };

static double *expand(const ds_squares *squares, size_t index, ds_arena *arena, ds_error *err)
{
    const struct ds_squares_state *state = squares->state;
    size_t size = squares->size;
    double *square = ds_new(arena, double, size *size, err);
    if (!square)
        return NULL;

    size_t at = index * state->matrix_stride;
    for (size_t i = 0; i < size; i++) {
        square[i * size + i] = NAN;
        for (size_t j = i + 1; j < size; j++) {
            square[i * size + j] = state->values[at];
            square[j * size + i] = state->values[at];
            at += state->pair_stride;
        }
    }
    return square;
}

typedef struct {
    bool has_upper, has_lower; /* a triangle that is all 0 or NaN is not filled in */
    size_t filled;             /* pairs that either triangle has */
    double least, largest, gap;
    size_t gap_row, gap_column;
} triangles;

static triangles compare_triangles(const double *values, size_t size, size_t stride)
{
    triangles found = {.least = INFINITY};
    for (size_t i = 0; i < size; i++) {
        for (size_t j = i + 1; j < size; j++) {
            double upper = values[i * stride + j];
            double lower = values[j * stride + i];
            found.has_upper |= fabs(upper) > 0;
            found.has_lower |= fabs(lower) > 0;
            found.filled += fabs(upper) > 0 || fabs(lower) > 0;
            found.least = fmin(found.least, fabs(upper));
            found.largest = fmax(found.largest, fabs(upper));
            if (fabs(upper - lower) > found.gap) {
                found.gap = fabs(upper - lower);
                found.gap_row = i;
                found.gap_column = j;
            }
        }
    }
    return found;
}

static bool disagree(triangles found)
{
    return found.has_upper && found.has_lower && found.gap > ASYMMETRY * found.largest;
}

static double value_of_pair(triangles found, double upper, double lower)
{
    if (found.has_upper != found.has_lower)
        return found.has_upper ? upper : lower;
    if (isnan(upper) || isnan(lower))
        return isnan(upper) ? lower : upper;
    return upper / 2 + lower / 2;
}

bool ds_squares_load(ds_squares *squares, size_t index, ds_arena *arena, ds_square *square, ds_error *err)
{
    if (squares->state->condensed) {
        *square = (ds_square){.values = expand(squares, index, arena, err), .form = DS_CONDENSED};
        return square->values != NULL;
    }

    size_t size = squares->size;
    double *values = squares->state->values + index * size * size;
    triangles found = compare_triangles(values, size, size);
    if (disagree(found))
        return ds_fail(err,
                       "%s is not symmetric: at row %zu, column %zu (counted from 0) its triangles differ by "
                       "%g; are rows and columns in the same order?",
                       squares->array->name, found.gap_row, found.gap_column, found.gap);

    for (size_t i = 0; i < size; i++) {
        for (size_t j = i + 1; j < size; j++) {
            values[i * size + j] = value_of_pair(found, values[i * size + j], values[j * size + i]);
            values[j * size + i] = values[i * size + j];
        }
    }
    *square = (ds_square){values, found.has_upper == found.has_lower ? DS_WHOLE_SQUARE : DS_ONE_TRIANGLE};
    return true;
}

bool ds_array_is_symmetric(ds_array *array, bool *symmetric, ds_error *err)
{
    *symmetric = false;
    if (array->rows != array->columns || array->rows < DS_LEAST_SQUARE)
        return true;

    ds_arena scratch = {0};
    size_t size = DS_MIN(array->rows, CORNER);
    double *rows = ds_new(&scratch, double, size * array->columns, err);
    bool ok = rows && ds_array_read_doubles(array, 0, size, rows, err);
    if (ok) {
        triangles found = compare_triangles(rows, size, array->columns);
        /* Features far from 0 are all alike beside their size, so here the gap is held against their range.
         */
        found.largest -= found.least;
        *symmetric = 2 * found.filled > ds_pairs_of(size) && !disagree(found);
    }

    ds_arena_free(&scratch);
    return ok;
}
