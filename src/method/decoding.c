/* Linear discriminant analysis with equal priors, and the covariance shrunk towards a sphere. Rows and groups
 * are taken a block at a time, so nothing is as large as rows × groups. */
#include "method/decoding.h"

#include <math.h>
#include <string.h>

#include "math/blas.h"

static const double SHRINKAGE = 0.1;

enum { BLOCK = DS_RESPONSES_BLOCK };

typedef struct {
    const ds_responses *responses;
    const uint32_t *fold_of;
    double *means, *weights; /* groups × axes */
    double *sizes, *offsets; /* per group */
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

        for (size_t i = 0; i < count; i++)
            correct += named[i] == groups[i];
    }
    return correct;
}

static bool cross_validate(const ds_responses *r, double *accuracy, ds_arena *arena, ds_error *err)
{
    discriminant d = {
        .responses = r,
        .fold_of = ds_group_folds(r->group_of, r->rows, r->groups, arena, err),
        .means = ds_new(arena, double, (r->groups * r->axes), err),
        .weights = ds_new(arena, double, (r->groups * r->axes), err),
        .sizes = ds_new(arena, double, r->groups, err),
        .offsets = ds_new(arena, double, r->groups, err),
        .covariance = ds_new(arena, double, (r->axes * r->axes), err),
        .block = ds_new(arena, double, (BLOCK * r->axes), err),
        .scores = ds_new(arena, double, (BLOCK * DS_MIN((size_t)BLOCK, r->groups)), err),
    };
    if (!d.fold_of || !d.means || !d.weights || !d.sizes || !d.offsets || !d.covariance || !d.block ||
        !d.scores)
        return false;

    uint32_t last_fold = 0;
    for (size_t i = 0; i < r->rows; i++)
        last_fold = DS_MAX(last_fold, d.fold_of[i]);
    *accuracy = NAN;
    if (last_fold == 0)
        return true;

    size_t correct = 0;
    for (uint32_t fold = 0; fold <= last_fold; fold++) {
        if (!train(&d, fold, err))
            return false;
        correct += count_correct(&d, fold);
    }
    *accuracy = (double)correct / (double)r->rows;
    return true;
}

bool ds_decode(const ds_responses *responses, double *accuracy, ds_error *err)
{
    ds_arena arena = {0};
    bool ok = cross_validate(responses, accuracy, &arena, err);
    ds_arena_free(&arena);
    return ok;
}
