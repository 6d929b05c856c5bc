#include "method/split_half.h"

#include <math.h>

#include "base/random.h"
#include "math/blas.h"
#include "math/components.h"
#include "method/decoding.h"
#include "table/stats.h"

static void add_row(ds_half *h, const double *row, uint32_t group, size_t axes)
{
    double *mean = h->means + group * axes;
    double before = h->sizes[group];
    if (before > 0) {
        double scale = sqrt(before / (before + 1));
        for (size_t k = 0; k < axes; k++)
            h->contrasts[h->count * axes + k] = scale * (row[k] - mean[k]);
        h->group_of[h->count++] = group;
    }

    for (size_t k = 0; k < axes; k++)
        mean[k] += (row[k] - mean[k]) / (before + 1);
    h->sizes[group]++;
}

bool ds_split_rows(const ds_responses *r, ds_half *halves, ds_arena *arena, ds_error *err)
{
    uint32_t *order = ds_new(arena, uint32_t, r->rows, err);
    if (!order)
        return false;
    for (ds_half *h = halves; h < halves + DS_HALVES; h++) {
        *h = (ds_half){.contrasts = ds_new(arena, double, (r->rows / DS_HALVES * r->axes), err),
                       .group_of = ds_new(arena, uint32_t, r->rows / DS_HALVES, err),
                       .means = ds_new(arena, double, (r->groups * r->axes), err),
                       .sizes = ds_new(arena, double, r->groups, err)};
        if (!h->contrasts || !h->group_of || !h->means || !h->sizes)
            return false;
    }

    for (size_t i = 0; i < r->rows; i++)
        order[i] = (uint32_t)i;
    ds_random random = ds_random_start(0, 0);
    ds_random_shuffle(&random, order, r->rows);

    for (size_t i = 0; i < r->rows; i++) {
        uint32_t group = r->group_of[order[i]];
        size_t seen = (size_t)(halves[0].sizes[group] + halves[1].sizes[group]);
        add_row(&halves[(seen + group) % DS_HALVES], r->x + order[i] * r->axes, group, r->axes);
    }
    return true;
}

double ds_block_squares(const double *x, size_t rows, size_t stride, size_t first, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < rows; i++)
        for (size_t k = first; k < first + count; k++)
            sum += x[i * stride + k] * x[i * stride + k];
    return sum;
}

/* From falling eigenvalues. */
static void make_bands(ds_half_view *v, const double *values, double mean)
{
    const ds_responses *r = v->responses;
    double least = DS_DECODING_SHRINKAGE * mean;
    ds_band *last = v->bands;
    for (size_t k = 0; k < r->axes; k++) {
        bool has_halved = 2 * (values[k] + least) < values[last->first] + least;
        if (has_halved && last + 1 < v->bands + DS_MOST_BANDS) {
            last++;
            last->first = k;
        }
        last->count++;
        last->width++;
    }

    last->width += r->units - r->axes;
    v->band_count = (size_t)(last - v->bands) + 1;
}

static void test_axes(const ds_half_view *v, const double *values, double mean, ds_moments *excess)
{
    size_t axes = v->responses->axes;
    for (size_t i = 0; i < v->held.count; i++) {
        const double *contrast = v->held.contrasts + i * axes;
        double along = 0;
        for (size_t k = 0; k < axes; k++)
            along += values[k] * contrast[k] * contrast[k];
        ds_moments_add(excess, along / ds_block_squares(contrast, 1, axes, 0, axes) / mean - 1);
    }
}

/* Rows of `vectors` are the eigenvectors of a half's Wc, the longest first. */
static bool find_axes(const ds_half *h, size_t axes, double *vectors, double *values, ds_error *err)
{
    /* Of −Wc, since eigenvalues come rising. */
    ds_dgemm(DS_AT_B, axes, axes, h->count, -1 / (double)h->count, h->contrasts, axes, h->contrasts, axes, 0,
             vectors, axes);
    if (!ds_symmetric_eigen(axes, vectors, values, err))
        return false;

    for (size_t k = 0; k < axes; k++)
        values[k] = fmax(-values[k], 0);
    return true;
}

bool ds_view_half(ds_half_view *v, const ds_half *fitted, const ds_half *held, ds_moments *excess,
                  ds_arena *arena, ds_error *err)
{
    const ds_responses *r = v->responses;
    size_t axes = r->axes;
    double *vectors = ds_new(arena, double, (axes * axes), err);
    double *values = ds_new(arena, double, axes, err);
    if (!vectors || !values || !find_axes(fitted, axes, vectors, values, err))
        return false;

    v->held = *held;
    v->held.contrasts = ds_new(arena, double, (held->count * axes), err);
    v->held.means = ds_new(arena, double, (r->groups * axes), err);
    if (!v->held.contrasts || !v->held.means)
        return false;
    ds_dgemm(DS_A_BT, held->count, axes, axes, 1, held->contrasts, axes, vectors, axes, 0, v->held.contrasts,
             axes);
    ds_dgemm(DS_A_BT, r->groups, axes, axes, 1, held->means, axes, vectors, axes, 0, v->held.means, axes);

    double mean = ds_mean(values, axes) * (double)axes / (double)r->units;
    make_bands(v, values, mean);
    test_axes(v, values, mean, excess);
    return true;
}
