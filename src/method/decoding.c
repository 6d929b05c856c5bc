/* Linear discriminant analysis with equal priors, and the covariance shrunk towards a sphere. Rows and groups
 * are taken a block at a time, so nothing is as large as rows × groups. */
#include "method/decoding.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

#include "math/blas.h"

static const double SHRINKAGE = DS_DECODING_SHRINKAGE;

/* Each of two rows helps to name the other, so hits vary up to twice as much as independent ones. */
static const double ROWS_PER_TRIAL = 2;

enum { BLOCK = DS_RESPONSES_BLOCK };

typedef struct {
    const ds_responses *responses;
    const uint32_t *fold_of;
    double *means, *weights; /* groups × axes */
    double *sizes, *offsets; /* per group */
    double *named;           /* per group, the rows that were taken for it */
    double *covariance;      /* axes × axes */
    double *block;           /* BLOCK × axes */
    double *scores;          /* BLOCK × BLOCK */
} discriminant;

uint32_t *ds_group_folds(const uint32_t *group_of, size_t rows, size_t groups, ds_arena *arena, ds_error *err)
{
    uint32_t *seen = ds_new(arena, uint32_t, groups, err);
    uint32_t *fold_of = ds_new(arena, uint32_t, rows, err);
    if (!seen || !fold_of)
        return NULL;

    for (size_t i = 0; i < rows; i++) {
        fold_of[i] = seen[group_of[i]] % DS_DECODING_FOLDS;
        seen[group_of[i]]++;
    }
    return fold_of;
}

/* Copies the next rows that are in the fold, or outside it, into the block, and lists their groups. */
static size_t take_block(const discriminant *d, uint32_t fold, bool inside, size_t *next, uint32_t *groups)
{
    const ds_responses *r = d->responses;
    size_t count = 0;
    for (; *next < r->rows && count < BLOCK; ++*next) {
        if ((d->fold_of[*next] == fold) != inside)
            continue;

        memcpy(d->block + count * r->axes, r->x + *next * r->axes, r->axes * sizeof *d->block);
        groups[count++] = r->group_of[*next];
    }
    return count;
}

static void fill_covariance(const discriminant *d, uint32_t fold)
{
    const ds_responses *r = d->responses;
    size_t axes = r->axes;
    memset(d->covariance, 0, axes * axes * sizeof *d->covariance);

    for (size_t next = 0; next < r->rows;) {
        uint32_t groups[BLOCK];
        size_t count = take_block(d, fold, false, &next, groups);
        for (size_t i = 0; i < count; i++)
            for (size_t k = 0; k < axes; k++)
                d->block[i * axes + k] -= d->means[groups[i] * axes + k];

        if (count)
            ds_dgemm(DS_AT_B, axes, axes, count, 1 - SHRINKAGE, d->block, axes, d->block, axes, 1,
                     d->covariance, axes);
    }

    double trace = 0;
    for (size_t k = 0; k < axes; k++)
        trace += d->covariance[k * axes + k] / (1 - SHRINKAGE);

    /* With no variance within groups, this is the nearest mean. */
    double sphere = trace > 0 ? SHRINKAGE * trace / (double)r->units : 1;
    for (size_t k = 0; k < axes; k++)
        d->covariance[k * axes + k] += sphere;
}

static bool train(const discriminant *d, uint32_t fold, ds_error *err)
{
    size_t axes = d->responses->axes;
    size_t groups = d->responses->groups;
    ds_group_means(d->responses, d->fold_of, fold, d->means, d->sizes);
    fill_covariance(d, fold);

    memcpy(d->weights, d->means, groups * axes * sizeof *d->weights);
    if (!ds_solve_positive(axes, d->covariance, groups, d->weights))
        return ds_fail(err, "the responses are too large or too small to decode; rescale them");

    for (size_t group = 0; group < groups; group++) {
        d->offsets[group] = d->sizes[group] > 0 ? 0 : -INFINITY;
        for (size_t k = 0; k < axes; k++)
            d->offsets[group] -= d->weights[group * axes + k] * d->means[group * axes + k] / 2;
    }
    return true;
}

/* The first of the groups with the highest score, for each row of the block. */
static void classify_block(const discriminant *d, size_t count, size_t *named)
{
    const ds_responses *r = d->responses;
    double best[BLOCK];
    for (size_t i = 0; i < count; i++) {
        best[i] = -INFINITY;
        named[i] = 0;
    }

    for (size_t first = 0; first < r->groups; first += BLOCK) {
        size_t width = DS_MIN((size_t)BLOCK, r->groups - first);
        ds_dgemm(DS_A_BT, count, width, r->axes, 1, d->block, r->axes, d->weights + first * r->axes, r->axes,
                 0, d->scores, width);

        for (size_t i = 0; i < count; i++) {
            for (size_t j = 0; j < width; j++) {
                double score = d->scores[i * width + j] + d->offsets[first + j];
                if (score > best[i]) {
                    best[i] = score;
                    named[i] = first + j;
                }
            }
        }
    }
}

static size_t count_correct(const discriminant *d, uint32_t fold)
{
    size_t correct = 0;
    for (size_t next = 0; next < d->responses->rows;) {
        uint32_t groups[BLOCK];
        size_t named[BLOCK];
        size_t count = take_block(d, fold, true, &next, groups);
        if (count)
            classify_block(d, count, named);

        for (size_t i = 0; i < count; i++) {
            correct += named[i] == groups[i];
            d->named[named[i]]++;
        }
    }
    return correct;
}

static double chance_of(const discriminant *d)
{
    const ds_responses *r = d->responses;
    double agreeing = 0;
    for (size_t i = 0; i < r->rows; i++)
        agreeing += d->named[r->group_of[i]];
    return agreeing / ((double)r->rows * (double)r->rows);
}

static bool cross_validate(const ds_responses *r, ds_decoded *decoded, ds_arena *arena, ds_error *err)
{
    discriminant d = {
        .responses = r,
        .fold_of = ds_group_folds(r->group_of, r->rows, r->groups, arena, err),
        .means = ds_new(arena, double, (r->groups * r->axes), err),
        .weights = ds_new(arena, double, (r->groups * r->axes), err),
        .sizes = ds_new(arena, double, r->groups, err),
        .offsets = ds_new(arena, double, r->groups, err),
        .named = ds_new(arena, double, r->groups, err),
        .covariance = ds_new(arena, double, (r->axes * r->axes), err),
        .block = ds_new(arena, double, (BLOCK * r->axes), err),
        .scores = ds_new(arena, double, (BLOCK * DS_MIN((size_t)BLOCK, r->groups)), err),
    };
    if (!d.fold_of || !d.means || !d.weights || !d.sizes || !d.offsets || !d.named || !d.covariance ||
        !d.block || !d.scores)
        return false;

    uint32_t last_fold = 0;
    for (size_t i = 0; i < r->rows; i++)
        last_fold = DS_MAX(last_fold, d.fold_of[i]);
    *decoded = (ds_decoded){NAN, NAN};
    if (last_fold == 0)
        return true;

    size_t correct = 0;
    for (uint32_t fold = 0; fold <= last_fold; fold++) {
        if (!train(&d, fold, err))
            return false;
        correct += count_correct(&d, fold);
    }
    *decoded = (ds_decoded){(double)correct / (double)r->rows, chance_of(&d)};
    return true;
}

bool ds_decode(const ds_responses *responses, ds_decoded *decoded, ds_error *err)
{
    ds_arena arena = {0};
    bool ok = cross_validate(responses, decoded, &arena, err);
    ds_arena_free(&arena);
    return ok;
}

double ds_decoded_p(ds_decoded decoded, size_t rows)
{
    if (isnan(decoded.accuracy))
        return NAN;
    if (decoded.accuracy == 0)
        return 1;

    /* The binomial's upper tail, for counts that need not be whole. */
    double trials = (double)rows / ROWS_PER_TRIAL;
    double hits = decoded.accuracy * trials;
    return gsl_cdf_beta_P(decoded.chance, hits, trials - hits + 1);
}

ds_interval ds_decoded_interval(ds_decoded decoded, size_t rows, size_t chosen_from)
{
    /* Wilson's. */
    double z = gsl_cdf_ugaussian_Qinv(DS_ALPHA / 2 / (double)chosen_from);
    double pull = z * z * ROWS_PER_TRIAL / (double)rows;
    double share = decoded.accuracy;
    double middle = (share + pull / 2) / (1 + pull);
    double reach = sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull);
    return (ds_interval){DS_MAX(middle - reach, 0.0), DS_MIN(middle + reach, 1.0)};
}

/* Replaces a group's mean by the step from it to own·mean + lent·spare. With own + lent = factor, that scales
 * the true mean, and with own²/size + lent² = 1/size, its noise stays that of a mean of `size` rows. */
static void find_change(double *mean, const double *spare, double size, double factor, size_t axes)
{
    double own = (size * factor + sqrt(1 + size * (1 - factor * factor))) / (1 + size);
    for (size_t k = 0; k < axes; k++)
        mean[k] = (own - 1) * mean[k] + (factor - own) * spare[k];
}

bool ds_weaken_groups(const ds_responses *responses, double factor, ds_responses *weakened, ds_arena *arena,
                      ds_error *err)
{
    size_t axes = responses->axes;
    size_t groups = responses->groups;
    double *x = ds_new(arena, double, (responses->rows * axes), err);
    double *changes = ds_new(arena, double, (groups * axes), err);
    double *sizes = ds_new(arena, double, groups, err);
    size_t *last_row = ds_new(arena, size_t, groups, err);
    uint32_t *group_of = ds_new(arena, uint32_t, responses->rows, err);
    if (!x || !changes || !sizes || !last_row || !group_of)
        return false;

    for (size_t i = 0; i < responses->rows; i++)
        last_row[responses->group_of[i]] = i;
    *weakened = (ds_responses){0, axes, responses->units, x, NULL, groups, group_of};
    for (size_t i = 0; i < responses->rows; i++) {
        uint32_t group = responses->group_of[i];
        bool is_spare = i == last_row[group] && sizes[group] > 0;
        if (is_spare)
            continue;
        memcpy(x + weakened->rows * axes, responses->x + i * axes, axes * sizeof *x);
        group_of[weakened->rows++] = group;
        sizes[group]++;
    }

    ds_group_means(weakened, NULL, 0, changes, sizes);
    for (size_t group = 0; group < groups; group++)
        find_change(changes + group * axes, responses->x + last_row[group] * axes, sizes[group], factor,
                    axes);
    for (size_t i = 0; i < weakened->rows; i++)
        for (size_t k = 0; k < axes; k++)
            x[i * axes + k] += changes[group_of[i] * axes + k];
    return true;
}
