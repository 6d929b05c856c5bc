/* An estimated mean is partly noise, so turning it plants that noise in the rows as a signal. Here no row is
 * turned. Half of each group's rows give the axes of Wc. The other half gives, on those axes, the d′ of a
 * decoder that whitens them: once for the means as they lie, and once with B's eigenvalues laid on the
 * leading axes. Both need only sums of squares, from which the noise's share can be taken out. Then the
 * halves change places. */
#include "method/separation.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "math/blas.h"
#include "math/components.h"
#include "math/inference.h"
#include "method/decoding.h"
#include "table/stats.h"

enum { HALVES = 2, MOST_PARTS = 10, LEAST_CONTRASTS = 4, MOST_BANDS = 64 };

/* The t at which the leading axes hold more of the other half's variance than any would. It is high because
 * the two halves' tests are of the same products. */
static const double LEAST_T_OF_AXES = 4.5;

typedef struct {
    size_t count;
    double *contrasts;  /* count × axes: Helmert's, which vary as rows do about their true mean */
    uint32_t *group_of; /* per contrast */
    double *means, *sizes;
} half;

/* Neighbouring axes whose variances are within a factor of 2, and are taken as equal. */
typedef struct {
    size_t first, count;
    size_t width; /* the last band also stands for the units beyond the axes */
} band;

/* One half, on the other's axes. */
typedef struct {
    const ds_responses *responses;
    half held;
    size_t band_count;
    band bands[MOST_BANDS];
} view;

/* The groups of a view, less one part of the jackknife. */
typedef struct {
    size_t groups, count;
    double *z, *contrasts; /* B = ZᵀZ */
    double noise_in_z;     /* the multiple of Wc that noise adds to B */
    double variances[MOST_BANDS], weights[MOST_BANDS], signals[MOST_BANDS];
} sample;

/* The mean and variance of the decoder's output along the true means: d′ = signal / √noise. */
typedef struct {
    double signal, noise;
} output;

typedef struct {
    output intact, lesioned;
} arms;

static void add_row(half *h, const double *row, uint32_t group, size_t axes)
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

/* At random, since rows may come in an order that means something. */
static bool split_rows(const ds_responses *r, half *halves, ds_arena *arena, ds_error *err)
{
    uint32_t *order = ds_new(arena, uint32_t, r->rows, err);
    if (!order)
        return false;
    for (half *h = halves; h < halves + HALVES; h++) {
        *h = (half){.contrasts = ds_new(arena, double, (r->rows / HALVES * r->axes), err),
                    .group_of = ds_new(arena, uint32_t, r->rows / HALVES, err),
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
        add_row(&halves[(seen + group) % HALVES], r->x + order[i] * r->axes, group, r->axes);
    }
    return true;
}

static double sum_squares(const double *x, size_t rows, size_t stride, size_t first, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < rows; i++)
        for (size_t k = first; k < first + count; k++)
            sum += x[i * stride + k] * x[i * stride + k];
    return sum;
}

/* From falling eigenvalues. */
static void make_bands(view *v, const double *values, double mean)
{
    const ds_responses *r = v->responses;
    double least = DS_DECODING_SHRINKAGE * mean;
    band *last = v->bands;
    for (size_t k = 0; k < r->axes; k++) {
        bool has_halved = 2 * (values[k] + least) < values[last->first] + least;
        if (has_halved && last + 1 < v->bands + MOST_BANDS) {
            last++;
            last->first = k;
        }
        last->count++;
        last->width++;
    }

    last->width += r->units - r->axes;
    v->band_count = (size_t)(last - v->bands) + 1;
}

/* For each held contrast, how far the other half's variance in its direction is above the mean. */
static void test_axes(const view *v, const double *values, double mean, ds_moments *excess)
{
    size_t axes = v->responses->axes;
    for (size_t i = 0; i < v->held.count; i++) {
        const double *contrast = v->held.contrasts + i * axes;
        double along = 0;
        for (size_t k = 0; k < axes; k++)
            along += values[k] * contrast[k] * contrast[k];
        ds_moments_add(excess, along / sum_squares(contrast, 1, axes, 0, axes) / mean - 1);
    }
}

/* Rows of `vectors` are the eigenvectors of a half's Wc, the longest first. */
static bool find_axes(const half *h, size_t axes, double *vectors, double *values, ds_error *err)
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

static bool make_view(view *v, const half *fitted, const half *held, ds_moments *excess, ds_arena *arena,
                      ds_error *err)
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

static size_t count_parts(const ds_responses *r)
{
    return r->groups < DS_LESION_LEAST_GROUPS ? 0 : DS_MIN(r->groups, (size_t)MOST_PARTS);
}

/* No group is in the part whose number is that of the parts. */
static bool is_in_part(const ds_responses *r, size_t group, size_t part)
{
    size_t parts = count_parts(r);
    return part < parts && group * parts / r->groups == part;
}

static void take_means(const view *v, size_t without, sample *s, double *centre)
{
    const ds_responses *r = v->responses;
    size_t axes = r->axes;
    double rows = 0;
    for (size_t group = 0; group < r->groups; group++) {
        if (is_in_part(r, group, without))
            continue;
        rows += v->held.sizes[group];
        for (size_t k = 0; k < axes; k++)
            centre[k] += v->held.sizes[group] * v->held.means[group * axes + k];
    }

    for (size_t group = 0; group < r->groups; group++) {
        if (is_in_part(r, group, without) || v->held.sizes[group] == 0)
            continue;
        double weight = sqrt(v->held.sizes[group] / rows);
        for (size_t k = 0; k < axes; k++)
            s->z[s->groups * axes + k] = weight * (v->held.means[group * axes + k] - centre[k] / rows);
        s->groups++;
    }
    s->noise_in_z = ((double)s->groups - 1) / rows;
}

static void weigh_bands(const view *v, sample *s)
{
    size_t axes = v->responses->axes;
    double total = sum_squares(s->contrasts, s->count, axes, 0, axes) / (double)s->count;
    double sphere = DS_DECODING_SHRINKAGE * total / (double)v->responses->units;

    for (size_t b = 0; b < v->band_count; b++) {
        band at = v->bands[b];
        double within = sum_squares(s->contrasts, s->count, axes, at.first, at.count) / (double)s->count;
        s->variances[b] = within / (double)at.width;
        s->weights[b] = 1 / ((1 - DS_DECODING_SHRINKAGE) * s->variances[b] + sphere);
        s->signals[b] = sum_squares(s->z, s->groups, axes, at.first, at.count) - s->noise_in_z * within;
    }
}

static bool take_sample(const view *v, size_t without, sample *s, ds_arena *arena, ds_error *err)
{
    const ds_responses *r = v->responses;
    double *centre = ds_new(arena, double, r->axes, err);
    *s = (sample){.z = ds_new(arena, double, (r->groups * r->axes), err),
                  .contrasts = ds_new(arena, double, (v->held.count * r->axes), err)};
    if (!centre || !s->z || !s->contrasts)
        return false;

    take_means(v, without, s, centre);
    for (size_t i = 0; i < v->held.count; i++) {
        if (is_in_part(r, v->held.group_of[i], without))
            continue;
        memcpy(s->contrasts + s->count * r->axes, v->held.contrasts + i * r->axes, r->axes * sizeof(double));
        s->count++;
    }

    weigh_bands(v, s);
    return true;
}

/* What to take from each of the falling eigenvalues so that those still above 0 add up to `trace`. */
static double noise_level(const double *values, size_t count, double trace)
{
    double sum = 0;
    double level = 0;
    for (size_t k = 0; k < count && (k == 0 || values[k] > level); k++) {
        sum += values[k];
        level = (sum - trace) / (double)(k + 1);
    }
    return level;
}

/* Appends the columns of a band of Z, on their principal axes, without the noise's share. */
static bool denoise_band(const sample *s, size_t axes, band at, double signal, double *clean, size_t *columns,
                         ds_arena *arena, ds_error *err)
{
    size_t count = DS_MIN(s->groups, at.count);
    double *z = ds_new(arena, double, (s->groups * at.count), err);
    double *scores = ds_new(arena, double, (s->groups * count), err);
    double *values = ds_new(arena, double, count, err);
    if (!z || !scores || !values)
        return false;

    for (size_t g = 0; g < s->groups; g++)
        memcpy(z + g * at.count, s->z + g * axes + at.first, at.count * sizeof *z);
    if (!ds_principal_components(z, s->groups, at.count, count, count, scores, err))
        return false;
    for (size_t k = 0; k < count; k++)
        values[k] = sum_squares(scores, s->groups, count, k, 1);

    double level = noise_level(values, count, signal);
    for (size_t k = 0; k < count && values[k] > fmax(level, 0); k++) {
        double scale = sqrt(1 - level / values[k]);
        for (size_t g = 0; g < s->groups; g++)
            clean[g * axes + *columns] = scale * scores[g * count + k];
        ++*columns;
    }
    return true;
}

static bool measure_lesioned(const view *v, const sample *s, output *lesioned, ds_arena *arena, ds_error *err)
{
    size_t axes = v->responses->axes;
    size_t columns = 0;
    double *clean = ds_new(arena, double, (s->groups * axes), err);
    if (!clean)
        return false;
    for (size_t b = 0; b < v->band_count; b++) {
        if (s->signals[b] <= 0)
            continue;
        ds_arena scratch = {0};
        bool ok = denoise_band(s, axes, v->bands[b], s->signals[b], clean, &columns, &scratch, err);
        ds_arena_free(&scratch);
        if (!ok)
            return false;
    }
    if (!columns)
        return true;

    size_t count = DS_MIN(s->groups, columns);
    double *scores = ds_new(arena, double, (s->groups * count), err);
    ds_keep_columns(clean, s->groups, axes, columns);
    if (!scores || !ds_principal_components(clean, s->groups, columns, count, count, scores, err))
        return false;

    for (size_t k = 0, b = 0; k < count; k++) {
        b += k == v->bands[b].first + v->bands[b].count;
        double eigenvalue = sum_squares(scores, s->groups, count, k, 1);
        lesioned->signal += eigenvalue * s->weights[b];
        lesioned->noise += eigenvalue * s->weights[b] * s->weights[b] * s->variances[b];
    }
    return true;
}

static void whiten(const view *v, const sample *s, double *x, size_t rows)
{
    for (size_t b = 0; b < v->band_count; b++) {
        double scale = sqrt(s->weights[b]);
        for (size_t i = 0; i < rows; i++)
            for (size_t k = 0; k < v->bands[b].count; k++)
                x[i * v->responses->axes + v->bands[b].first + k] *= scale;
    }
}

/* ‖ABᵀ‖², which is also ⟨AᵀA, BᵀB⟩. `room` holds two squares of the axes. */
static double overlap(const double *a, size_t a_rows, const double *b, size_t b_rows, size_t axes,
                      double *room)
{
    if (a_rows * b_rows <= axes * axes) {
        ds_dgemm(DS_A_BT, a_rows, b_rows, axes, 1, a, axes, b, axes, 0, room, b_rows);
        return sum_squares(room, a_rows, b_rows, 0, b_rows);
    }

    double *of_b = room + axes * axes;
    ds_dgemm(DS_AT_B, axes, axes, a_rows, 1, a, axes, a, axes, 0, room, axes);
    ds_dgemm(DS_AT_B, axes, axes, b_rows, 1, b, axes, b, axes, 0, of_b, axes);
    double sum = 0;
    for (size_t i = 0; i < axes * axes; i++)
        sum += room[i] * of_b[i];
    return sum;
}

/* Whitens the sample. */
static void measure_intact(const view *v, sample *s, output *intact, double *room)
{
    size_t axes = v->responses->axes;
    for (size_t b = 0; b < v->band_count; b++)
        intact->signal += s->signals[b] * s->weights[b];

    whiten(v, s, s->z, s->groups);
    whiten(v, s, s->contrasts, s->count);
    double count = (double)s->count;
    double along_means = overlap(s->z, s->groups, s->contrasts, s->count, axes, room) / count;

    /* Part of that lies along the means' own noise, as it would along other contrasts. */
    double of_pairs = overlap(s->contrasts, s->count, s->contrasts, s->count, axes, room);
    for (size_t i = 0; i < s->count; i++)
        of_pairs -= pow(sum_squares(s->contrasts + i * axes, 1, axes, 0, axes), 2);
    intact->noise += along_means - s->noise_in_z * of_pairs / (count * (count - 1));
}

static bool add_arms(const view *v, size_t without, arms *sums, ds_arena *arena, ds_error *err)
{
    size_t axes = v->responses->axes;
    sample s;
    if (!take_sample(v, without, &s, arena, err))
        return false;
    if (s.count < 2 || s.groups < 2) {
        sums->intact.signal = NAN;
        return true;
    }

    ds_arena scratch = {0};
    bool ok = measure_lesioned(v, &s, &sums->lesioned, &scratch, err);
    ds_arena_free(&scratch);
    double *room = ok ? ds_new(arena, double, (2 * axes * axes), err) : NULL;
    if (!room)
        return false;

    measure_intact(v, &s, &sums->intact, room);
    return true;
}

static bool add_view(view *v, const half *fitted, const half *held, arms *sums, ds_moments *excess,
                     ds_error *err)
{
    ds_arena arena = {0};
    bool ok = make_view(v, fitted, held, excess, &arena, err);
    for (size_t part = 0; ok && part <= count_parts(v->responses); part++) {
        ds_arena scratch = {0};
        ok = add_arms(v, part, &sums[part], &scratch, err);
        ds_arena_free(&scratch);
    }
    ds_arena_free(&arena);
    return ok;
}

static double share_left(arms sums)
{
    if (!(sums.intact.signal > 0 && sums.intact.noise > 0))
        return NAN;
    double before = sums.intact.signal / sqrt(sums.intact.noise);
    return sums.lesioned.signal / sqrt(sums.lesioned.noise) / before;
}

static double jackknife_p(const arms *sums, size_t parts)
{
    ds_moments without = {0};
    for (size_t part = 0; part < parts; part++)
        ds_moments_add(&without, log(share_left(sums[part])));
    if (!parts || without.count < parts)
        return NAN;

    double df = (double)parts - 1;
    double error = sqrt(without.squares * df / (double)parts);
    return error > 0 ? gsl_cdf_tdist_P(log(share_left(sums[parts])) / error, df) : NAN;
}

static bool measure(const ds_responses *r, ds_separation *separation, ds_arena *arena, ds_error *err)
{
    half halves[HALVES];
    if (!split_rows(r, halves, arena, err))
        return false;

    size_t needed = DS_MAX(DS_MIN(r->groups - 1, r->units), (size_t)LEAST_CONTRASTS);
    *separation = (ds_separation){DS_LESION_TOO_FEW_ROWS, NAN, NAN};
    if (halves[0].count < needed || halves[1].count < needed)
        return true;

    arms sums[MOST_PARTS + 1] = {0};
    ds_moments excess = {0};
    for (size_t h = 0; h < HALVES; h++)
        if (!add_view(&(view){.responses = r}, &halves[h], &halves[1 - h], sums, &excess, err))
            return false;

    size_t parts = count_parts(r);
    double left = share_left(sums[parts]);
    if (!(ds_paired_test(excess).statistic > LEAST_T_OF_AXES))
        separation->state = DS_LESION_NO_AXES;
    else if (isnan(left))
        separation->state = DS_LESION_NO_SIGNAL;
    else /* No turn parts the groups less than the lesion does, so more than 1 is an error of the estimate. */
        *separation = (ds_separation){DS_LESION_MEASURED, fmin(left, 1), jackknife_p(sums, parts)};
    return true;
}

bool ds_lesion_separation(const ds_responses *responses, ds_separation *separation, ds_error *err)
{
    ds_arena arena = {0};
    bool ok = measure(responses, separation, &arena, err);
    ds_arena_free(&arena);
    return ok;
}
