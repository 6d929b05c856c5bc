#include "method/pair.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "math/blas.h"
#include "math/lanes.h"

/* A product is summed in runs of this many rows. Short runs keep float32's digits, and stay in the cache
 * between being gathered and being multiplied. */
enum { RUN = 256, LANES = 8, FLOAT_LANES = 16, BAND = 64 };
enum { FLOATS_IN_LINE = 16, ROWS_AHEAD = 16 };

/* Here and below, a loop over whole vectors is followed by one over the rest: -O2 vectorises only the first.
 */
DS_VECTORISED static void scale_band(float *restrict w, size_t rows, size_t width, size_t count)
{
    double scale[BAND] = {0};
    size_t whole = count / LANES * LANES;

    for (size_t row = 0; row < rows; row++) {
        const float *values = w + row * width;
        for (size_t k = 0; k < whole; k++)
            scale[k] += (double)values[k] * values[k];
        for (size_t k = whole; k < count; k++)
            scale[k] += (double)values[k] * values[k];
    }

    for (size_t k = 0; k < count; k++)
        scale[k] = scale[k] > 0 ? 1 / sqrt(scale[k]) : 0;

    for (size_t row = 0; row < rows; row++) {
        float *values = w + row * width;
        for (size_t k = 0; k < whole; k++)
            values[k] = (float)(values[k] * scale[k]);
        for (size_t k = whole; k < count; k++)
            values[k] = (float)(values[k] * scale[k]);
    }
}

ds_unit_columns ds_make_unit_columns(float *w, size_t rows, size_t width)
{
    for (size_t first = 0; first < width; first += BAND)
        scale_band(w + first, rows, width, DS_MIN((size_t)BAND, width - first));

    return (ds_unit_columns){rows, width, w};
}

DS_VECTORISED static void sum_band(const float *restrict w, size_t rows, size_t width, size_t count,
                                   double *restrict sums)
{
    double sum[BAND] = {0};
    size_t whole = count / LANES * LANES;

    for (size_t row = 0; row < rows; row++) {
        for (size_t k = 0; k < whole; k++)
            sum[k] += w[row * width + k];
        for (size_t k = whole; k < count; k++)
            sum[k] += w[row * width + k];
    }

    memcpy(sums, sum, count * sizeof *sums);
}

void ds_unit_column_sums(const ds_unit_columns *columns, double *sums)
{
    for (size_t first = 0; first < columns->width; first += BAND) {
        size_t count = DS_MIN((size_t)BAND, columns->width - first);
        sum_band(columns->values + first, columns->rows, columns->width, count, sums + first);
    }
}

bool ds_matcher_start(ds_matcher *matcher, size_t most, ds_arena *arena, ds_error *err)
{
    *matcher = (ds_matcher){.assigner = ds_assigner_new(most, arena, err)};
    if (!matcher->assigner)
        return false;

    for (size_t side = 0; side < 2; side++) {
        matcher->partner[side] = ds_few(arena, int32_t, most);
        matcher->cos2[side] = ds_few(arena, double, most);
    }

    matcher->cosines = ds_new(arena, float, (most * most), err);
    matcher->squares = ds_new(arena, double, (most * most), err);
    matcher->gathered = ds_new(arena, float, (RUN * most), err);
    return matcher->cosines && matcher->squares && matcher->gathered;
}

uint64_t ds_matcher_bytes(size_t most)
{
    uint64_t for_each_pair = sizeof(int64_t) + sizeof(double) + sizeof(float);
    return most * (most * for_each_pair + RUN * sizeof(float));
}

/* Inlined by force: GCC drops a call to a function that only prefetches. */
DS_IN_LANES void prefetch_row(const float *row, size_t width)
{
    for (size_t k = 0; k < width; k += FLOATS_IN_LINE)
        __builtin_prefetch(row + k);
    __builtin_prefetch(row + width - 1);
}

/* Among many images, each shuffled row is a miss of the cache, so rows are asked for ahead of their turn. */
static const float *gather(ds_matcher *matcher, const ds_unit_columns *columns, const uint32_t *order,
                           size_t first, size_t count)
{
    size_t width = columns->width;

    for (size_t i = 0; i < count; i++) {
        size_t ahead = DS_MIN(first + i + ROWS_AHEAD, columns->rows - 1);
        prefetch_row(columns->values + order[ahead] * width, width);
        memcpy(matcher->gathered + i * width, columns->values + order[first + i] * width,
               width * sizeof(float));
    }
    return matcher->gathered;
}

void ds_matcher_compare(ds_matcher *matcher, const ds_unit_columns *a, const ds_unit_columns *b,
                        const uint32_t *order)
{
    matcher->width[0] = a->width;
    matcher->width[1] = b->width;

    for (size_t first = 0; first < a->rows; first += RUN) {
        size_t count = DS_MIN((size_t)RUN, a->rows - first);
        const float *of_a = a->values + first * a->width;
        const float *of_b = b->values + first * b->width;
        if (order)
            of_b = gather(matcher, b, order, first, count);

        float kept = first > 0;
        ds_sgemm(DS_AT_B, a->width, b->width, count, 1, of_a, a->width, of_b, b->width, kept,
                 matcher->cosines, b->width);
    }
}

DS_VECTORISED static void square_cosines(double *restrict squares, const float *restrict cosines,
                                         size_t count)
{
    size_t whole = count / FLOAT_LANES * FLOAT_LANES;

    for (size_t i = 0; i < whole; i++)
        squares[i] = (double)cosines[i] * cosines[i];
    for (size_t i = whole; i < count; i++)
        squares[i] = (double)cosines[i] * cosines[i];
}

void ds_matcher_assign(ds_matcher *matcher, bool again)
{
    size_t rows = matcher->width[0], columns = matcher->width[1];
    int32_t *of_row = matcher->partner[0], *of_column = matcher->partner[1];

    square_cosines(matcher->squares, matcher->cosines, rows * columns);
    if (again)
        ds_assign_again(matcher->assigner, rows, columns, matcher->squares, of_row, of_column);
    else
        ds_assign(matcher->assigner, rows, columns, matcher->squares, of_row, of_column);

    memset(matcher->cos2[0], 0, rows * sizeof(double));
    memset(matcher->cos2[1], 0, columns * sizeof(double));
    for (size_t k = 0; k < rows; k++) {
        if (of_row[k] < 0)
            continue;

        size_t partner = (size_t)of_row[k];
        double cos2 = DS_MIN(matcher->squares[k * columns + partner], 1);
        matcher->cos2[0][k] = cos2;
        matcher->cos2[1][partner] = cos2;
    }
}

void ds_matcher_copy_side(const ds_matcher *matcher, size_t side, int32_t *partner, double *cos2)
{
    memcpy(partner, matcher->partner[side], matcher->width[side] * sizeof *partner);
    memcpy(cos2, matcher->cos2[side], matcher->width[side] * sizeof *cos2);
}

bool ds_match_embeddings(size_t rows, const float *a, size_t a_width, const float *b, size_t b_width,
                         int32_t *partner, double *cos2, ds_error *err)
{
    ds_arena arena = {0};
    ds_matcher matcher;
    float *a_copy = ds_arena_copy(&arena, a, rows * a_width * sizeof *a, err);
    float *b_copy = ds_arena_copy(&arena, b, rows * b_width * sizeof *b, err);
    if (!a_copy || !b_copy || !ds_matcher_start(&matcher, DS_MAX(a_width, b_width), &arena, err)) {
        ds_arena_free(&arena);
        return false;
    }

    ds_unit_columns first = ds_make_unit_columns(a_copy, rows, a_width);
    ds_unit_columns second = ds_make_unit_columns(b_copy, rows, b_width);
    ds_matcher_compare(&matcher, &first, &second, NULL);
    ds_matcher_assign(&matcher, false);
    ds_matcher_copy_side(&matcher, 0, partner, cos2);

    ds_arena_free(&arena);
    return true;
}
