/* Linear discriminant analysis with equal priors, and the covariance shrunk towards a sphere. */
#include <math.h>
#include <string.h>

#include "math/blas.h"
#include "method/factorization.h"

#define SHRINKAGE 0.1

uint32_t *ds_group_folds(const uint32_t *group_of, size_t rows, size_t groups, ds_arena *arena, ds_error *err)
{
    uint32_t *seen = ds_new(arena, uint32_t, groups, err);
    uint32_t *fold_of = seen ? ds_new(arena, uint32_t, rows, err) : NULL;
    for (size_t i = 0; fold_of && i < rows; i++)
        fold_of[i] = seen[group_of[i]]++ % DS_DECODING_FOLDS;
    return fold_of;
}

typedef struct {
    const ds_responses *r;
    const uint32_t *fold_of;
    double *means, *sizes, *rows, *covariance, *weights, *offsets;
} discriminant;

static void fill_covariance(const discriminant *d, uint32_t fold)
{
    const ds_responses *r = d->r;
    size_t axes = r->axes, count = 0;
    for (size_t i = 0; i < r->rows; i++) {
        for (size_t k = 0; d->fold_of[i] != fold && k < axes; k++)
            d->rows[count * axes + k] = r->x[i * axes + k] - d->means[r->group_of[i] * axes + k];
        count += d->fold_of[i] != fold;
    }
    ds_dgemm(DS_AT_B, axes, axes, count, 1 - SHRINKAGE, d->rows, axes, d->rows, axes, 0, d->covariance, axes);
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
    size_t axes = d->r->axes, groups = d->r->groups;
    ds_group_means(d->r, d->fold_of, fold, d->means, d->sizes);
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

static bool count_correct(const discriminant *d, uint32_t fold, size_t *correct, ds_error *err)
{
    const ds_responses *r = d->r;
    size_t count = 0;
    for (size_t i = 0; i < r->rows; i++) {
        for (size_t k = 0; d->fold_of[i] == fold && k < r->axes; k++)
            d->rows[count * r->axes + k] = r->x[i * r->axes + k];
        count += d->fold_of[i] == fold;
    }
    ds_arena arena = {0};
    double *scores = ds_new(&arena, double, (count * r->groups), err);
    if (!scores)
        return false;
    ds_dgemm(DS_A_BT, count, r->groups, r->axes, 1, d->rows, r->axes, d->weights, r->axes, 0, scores,
             r->groups);
    for (size_t i = 0; i < r->rows; i++) {
        if (d->fold_of[i] != fold)
            continue;
        size_t best = 0;
        for (size_t group = 1; group < r->groups; group++)
            if (scores[group] + d->offsets[group] > scores[best] + d->offsets[best])
                best = group;
        *correct += best == r->group_of[i];
        scores += r->groups;
    }
    ds_arena_free(&arena);
    return true;
}

bool ds_decode(const ds_responses *responses, double *accuracy, ds_error *err)
{
    ds_arena arena = {0};
    size_t axes = responses->axes, groups = responses->groups, correct = 0;
    discriminant d = {responses,
                      ds_group_folds(responses->group_of, responses->rows, groups, &arena, err),
                      .means = ds_new(&arena, double, (groups * axes), err),
                      .sizes = ds_new(&arena, double, groups, err),
                      .rows = ds_new(&arena, double, (responses->rows * axes), err),
                      .covariance = ds_new(&arena, double, (axes * axes), err),
                      .weights = ds_new(&arena, double, (groups * axes), err),
                      .offsets = ds_new(&arena, double, groups, err)};
    bool ok = d.fold_of && d.means && d.sizes && d.rows && d.covariance && d.weights && d.offsets;
    uint32_t last = 0;
    for (size_t i = 0; ok && i < responses->rows; i++)
        last = DS_MAX(last, d.fold_of[i]);
    for (uint32_t fold = 0; ok && last && fold <= last; fold++)
        ok = train(&d, fold, err) && count_correct(&d, fold, &correct, err);
    *accuracy = last ? (double)correct / (double)responses->rows : NAN;
    ds_arena_free(&arena);
    return ok;
}
