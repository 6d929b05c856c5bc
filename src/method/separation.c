/* An estimated mean is partly noise, so turning it plants that noise in the rows as a signal. Here no row is
 * turned. Half of each group's rows give the axes of Wc. The other half gives, on those axes, the d′ of a
 * decoder that whitens them: once for the means as they lie, and once with B's eigenvalues laid on the
 * leading axes. Both need only sums of squares, from which the noise's share can be taken out. Then the
 * halves change places. */
#include "method/separation.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

#include "math/blas.h"
#include "math/components.h"
#include "math/inference.h"
#include "method/decoding.h"
#include "method/split_half.h"

enum { MOST_PARTS = 10, LEAST_CONTRASTS = 4 };

/* The t at which the leading axes hold more of the other half's variance than any would. It is high because
 * the two halves' tests are of the same products. */
static const double LEAST_T_OF_AXES = 4.5;

/* The groups of a view, less one part of the jackknife. */
typedef struct {
    size_t groups, count;
    double *z, *contrasts; /* B = ZᵀZ */
    double noise_in_z;     /* the multiple of Wc that noise adds to B */
    double variances[DS_MOST_BANDS], weights[DS_MOST_BANDS], signals[DS_MOST_BANDS];
} sample;

/* The mean and variance of the decoder's output along the true means: d′ = signal / √noise. */
typedef struct {
    double signal, noise;
} output;

typedef struct {
    output intact, lesioned;
} arms;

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

static void take_means(const ds_half_view *v, size_t without, sample *s, double *centre)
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

static void weigh_bands(const ds_half_view *v, sample *s)
{
    size_t axes = v->responses->axes;
    double total = ds_block_squares(s->contrasts, s->count, axes, 0, axes) / (double)s->count;
    double sphere = DS_DECODING_SHRINKAGE * total / (double)v->responses->units;

    for (size_t b = 0; b < v->band_count; b++) {
        ds_band at = v->bands[b];
        double within = ds_block_squares(s->contrasts, s->count, axes, at.first, at.count) / (double)s->count;
        s->variances[b] = within / (double)at.width;
        s->weights[b] = 1 / ((1 - DS_DECODING_SHRINKAGE) * s->variances[b] + sphere);
        s->signals[b] = ds_block_squares(s->z, s->groups, axes, at.first, at.count) - s->noise_in_z * within;
    }
}

static bool take_sample(const ds_half_view *v, size_t without, sample *s, ds_arena *arena, ds_error *err)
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
static bool denoise_band(const sample *s, size_t axes, ds_band at, double signal, double *clean,
                         size_t *columns, ds_arena *arena, ds_error *err)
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
        values[k] = ds_block_squares(scores, s->groups, count, k, 1);

    double level = noise_level(values, count, signal);
    for (size_t k = 0; k < count && values[k] > fmax(level, 0); k++) {
        double scale = sqrt(1 - level / values[k]);
        for (size_t g = 0; g < s->groups; g++)
            clean[g * axes + *columns] = scale * scores[g * count + k];
        ++*columns;
    }
    return true;
}

static bool measure_lesioned(const ds_half_view *v, const sample *s, output *lesioned, ds_arena *arena,
                             ds_error *err)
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
        if (k == v->bands[b].first + v->bands[b].count)
            b++;

        double eigenvalue = ds_block_squares(scores, s->groups, count, k, 1);
        lesioned->signal += eigenvalue * s->weights[b];
        lesioned->noise += eigenvalue * s->weights[b] * s->weights[b] * s->variances[b];
    }
    return true;
}

static void whiten(const ds_half_view *v, const sample *s, double *x, size_t rows)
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
        return ds_block_squares(room, a_rows, b_rows, 0, b_rows);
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
static void measure_intact(const ds_half_view *v, sample *s, output *intact, double *room)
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
        of_pairs -= pow(ds_block_squares(s->contrasts + i * axes, 1, axes, 0, axes), 2);
    intact->noise += along_means - s->noise_in_z * of_pairs / (count * (count - 1));
}

static bool add_arms(const ds_half_view *v, size_t without, arms *sums, ds_arena *arena, ds_error *err)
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
    if (!ok)
        return false;

    double *room = ds_new(arena, double, (2 * axes * axes), err);
    if (!room)
        return false;

    measure_intact(v, &s, &sums->intact, room);
    return true;
}

static bool add_view(ds_half_view *v, const ds_half *fitted, const ds_half *held, arms *sums,
                     ds_moments *excess, ds_error *err)
{
    ds_arena arena = {0};
    bool ok = ds_view_half(v, fitted, held, excess, &arena, err);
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
    ds_half halves[DS_HALVES];
    if (!ds_split_rows(r, halves, arena, err))
        return false;

    size_t needed = DS_MAX(DS_MIN(r->groups - 1, r->units), (size_t)LEAST_CONTRASTS);
    *separation = (ds_separation){DS_LESION_TOO_FEW_ROWS, NAN, NAN};
    if (halves[0].count < needed || halves[1].count < needed)
        return true;

    arms sums[MOST_PARTS + 1] = {0};
    ds_moments excess = {0};
    for (size_t h = 0; h < DS_HALVES; h++)
        if (!add_view(&(ds_half_view){.responses = r}, &halves[h], &halves[1 - h], sums, &excess, err))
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
