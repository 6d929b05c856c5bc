#include "method/pair.h"

#include <math.h>
#include <string.h>

#include "math/blas.h"
#include "math/lanes.h"

/* A product is summed in runs of this many rows. Short runs keep float32's digits, and stay in the cache
 * between being gathered and being multiplied. */
enum { RUN = 256, LANES = 8, BAND = 64 };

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
                                   float *restrict sums)
{
    double sum[BAND] = {0};
    size_t whole = count / LANES * LANES;
    for (size_t row = 0; row < rows; row++) {
        for (size_t k = 0; k < whole; k++)
            sum[k] += w[row * width + k];
        for (size_t k = whole; k < count; k++)
            sum[k] += w[row * width + k];
    }
    for (size_t k = 0; k < count; k++)
        sums[k] = (float)sum[k];
}

void ds_unit_column_sums(const ds_unit_columns *columns, float *sums)
{
    for (size_t first = 0; first < columns->width; first += BAND)
        sum_band(columns->values + first, columns->rows, columns->width,
                 DS_MIN((size_t)BAND, columns->width - first), sums + first);
}

bool ds_matcher_start(ds_matcher *matcher, size_t most, ds_arena *arena, ds_error *err)
{
    *matcher = (ds_matcher){.assigner = ds_assigner_new(most, arena, err)};
    int32_t *partners = matcher->assigner ? ds_new(arena, int32_t, 2 * most, err) : NULL;
    double *doubles = partners ? ds_new(arena, double, (most + 2) * most, err) : NULL;
    float *floats = doubles ? ds_new(arena, float, (RUN + most) * most, err) : NULL;
    if (!floats)
        return false;
    for (size_t side = 0; side < 2; side++) {
        matcher->partner[side] = partners + side * most;
        matcher->cos2[side] = doubles + (most + side) * most;
    }
    matcher->squares = doubles;
    matcher->gathered = floats;
    matcher->cosines = floats + RUN * most;
    return true;
}

uint64_t ds_matcher_bytes(size_t most)
{
    return (uint64_t)most * (most * (sizeof(int64_t) + sizeof(double) + sizeof(float)) + RUN * sizeof(float));
}

void ds_matcher_compare(ds_matcher *matcher, const ds_unit_columns *a, const ds_unit_columns *b,
                        const uint32_t *order)
{
    matcher->width[0] = a->width;
    matcher->width[1] = b->width;
    for (size_t first = 0; first < a->rows; first += RUN) {
        size_t count = DS_MIN((size_t)RUN, a->rows - first);
        for (size_t i = 0; order && i < count; i++)
            memcpy(matcher->gathered + i * b->width, b->values + order[first + i] * b->width,
                   b->width * sizeof(float));
        ds_sgemm(DS_AT_B, a->width, b->width, count, 1, a->values + first * a->width, a->width,
                 order ? matcher->gathered : b->values + first * b->width, b->width, first ? 1 : 0,
                 matcher->cosines, b->width);
    }
}

DS_VECTORISED static void square_cosines(double *restrict squares, const float *restrict cosines,
                                         size_t count)
{
    size_t whole = count / 16 * 16;
    for (size_t i = 0; i < whole; i++)
        squares[i] = (double)cosines[i] * cosines[i];
    for (size_t i = whole; i < count; i++)
        squares[i] = (double)cosines[i] * cosines[i];
}

void ds_matcher_assign(ds_matcher *matcher, bool again)
{
    size_t rows = matcher->width[0], columns = matcher->width[1];
    square_cosines(matcher->squares, matcher->cosines, rows * columns);
    (again ? ds_assign_again : ds_assign)(matcher->assigner, rows, columns, matcher->squares,
                                          matcher->partner[0], matcher->partner[1]);
    memset(matcher->cos2[0], 0, rows * sizeof(double));
    memset(matcher->cos2[1], 0, columns * sizeof(double));
    for (size_t k = 0; k < rows; k++) {
        int32_t partner = matcher->partner[0][k];
        if (partner >= 0)
            matcher->cos2[0][k] = matcher->cos2[1][partner] =
                DS_MIN(matcher->squares[k * columns + (size_t)partner], 1);
    }
}

bool ds_match_embeddings(size_t rows, const float *a, size_t a_width, const float *b, size_t b_width,
                         int32_t *partner, double *cos2, ds_error *err)
{
    ds_arena arena = {0};
    ds_matcher matcher;
    float *a_copy = ds_arena_copy(&arena, a, rows * a_width * sizeof *a, err);
    float *b_copy = a_copy ? ds_arena_copy(&arena, b, rows * b_width * sizeof *b, err) : NULL;
    bool ok = b_copy && ds_matcher_start(&matcher, DS_MAX(a_width, b_width), &arena, err);
    if (ok) {
        ds_unit_columns first = ds_make_unit_columns(a_copy, rows, a_width);
        ds_unit_columns second = ds_make_unit_columns(b_copy, rows, b_width);
        ds_matcher_compare(&matcher, &first, &second, NULL);
        ds_matcher_assign(&matcher, false);
        memcpy(partner, matcher.partner[0], a_width * sizeof *partner);
        memcpy(cos2, matcher.cos2[0], a_width * sizeof *cos2);
    }
    ds_arena_free(&arena);
    return ok;
}
