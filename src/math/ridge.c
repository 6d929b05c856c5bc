/* Each fold's least squares, on the principal axes of its training rows, which penalty.c then shrinks. Rows
 * pass in tiles that stay in the cache. */
#include "math/ridge.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "math/blas.h"
#include "math/lanes.h"
#include "math/penalty.h"

enum { TILE = DS_PENALTY_TILE, LANES = 16 };

typedef struct {
    const ds_ridge *ridge;
    size_t p, t; /* predictors and targets */
    size_t train_count;
    size_t *rows;            /* those to train on, then those held out */
    double *x_mean, *y_mean; /* of the training rows */
    size_t axis_count;       /* those of non-zero length */
    double *axes, *lengths;  /* a row of p per axis, with any scaling folded in; their squared lengths */
    double *b;               /* axes × t */
    double *x, *y, *u;       /* a tile */
} fold_fit;

static bool allocate(fold_fit *f, ds_arena *arena, ds_error *err)
{
    size_t p = f->p, t = f->t;
    return (f->rows = ds_new(arena, size_t, f->ridge->rows, err)) &&
           (f->x_mean = ds_new(arena, double, p, err)) && (f->y_mean = ds_new(arena, double, t, err)) &&
           (f->axes = ds_new(arena, double, (p * p), err)) && (f->lengths = ds_new(arena, double, p, err)) &&
           (f->b = ds_new(arena, double, (p * t), err)) && (f->x = ds_new(arena, double, (TILE * p), err)) &&
           (f->y = ds_new(arena, double, (TILE * t), err)) && (f->u = ds_new(arena, double, (TILE * p), err));
}

DS_VECTORISED static void subtract_ridge_row(double *restrict out, const double *restrict a,
                                             const double *restrict b, size_t count)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (size_t l = 0; l < LANES; l++)
            out[i + l] = a[i + l] - b[i + l];
    for (; i < count; i++)
        out[i] = a[i] - b[i];
}

/* Summed about the first row, so that a constant column centres to exactly 0. The means of y start as that
 * row too, and least_squares moves them on its way through the rows. */
static void start_means(fold_fit *f)
{
    const ds_ridge *ridge = f->ridge;
    const double *origin = ridge->x + f->rows[0] * ridge->x_stride;
    for (size_t i = 0; i < f->train_count; i++)
        for (size_t j = 0; j < f->p; j++)
            f->x_mean[j] += ridge->x[f->rows[i] * ridge->x_stride + j] - origin[j];
    for (size_t j = 0; j < f->p; j++)
        f->x_mean[j] = origin[j] + f->x_mean[j] / (double)f->train_count;
    memcpy(f->y_mean, ridge->y + f->rows[0] * ridge->y_stride, f->t * sizeof *f->y_mean);
}

static void split_rows(fold_fit *f, size_t fold)
{
    size_t back = f->ridge->rows;
    for (size_t i = 0; i < f->ridge->rows; i++)
        f->rows[f->ridge->fold_of[i] == fold ? --back : f->train_count++] = i;
}

/* Centres the rows from `first` up to `end`, or a tile of them, into f->x and f->y, and returns how many. */
static size_t load_tile(fold_fit *f, size_t first, size_t end)
{
    size_t count = DS_MIN((size_t)TILE, end - first), p = f->p, t = f->t;
    for (size_t i = 0; i < count; i++) {
        const double *x = f->ridge->x + f->rows[first + i] * f->ridge->x_stride;
        const double *y = f->ridge->y + f->rows[first + i] * f->ridge->y_stride;
        subtract_ridge_row(f->x + i * p, x, f->x_mean, p);
        subtract_ridge_row(f->y + i * t, y, f->y_mean, t);
    }
    return count;
}

static bool least_squares(fold_fit *f, ds_arena *arena, ds_error *err)
{
    size_t p = f->p, t = f->t;
    double *xty = ds_new(arena, double, (p * t), err), *scale = ds_new(arena, double, p, err),
           *gram = f->axes;
    double *y_sums = ds_new(arena, double, t, err), ones[TILE];
    if (!xty || !scale || !y_sums)
        return false;
    for (size_t i = 0; i < TILE; i++)
        ones[i] = 1;
    for (size_t first = 0; first < f->train_count; first += TILE) {
        size_t count = load_tile(f, first, f->train_count);
        ds_dgemm(DS_AT_B, p, p, count, 1, f->x, p, f->x, p, 1, gram, p);
        ds_dgemm(DS_AT_B, p, t, count, 1, f->x, p, f->y, t, 1, xty, t);
        ds_dgemm(DS_A_B, 1, t, count, 1, ones, TILE, f->y, t, 1, y_sums, t);
    }
    for (size_t s = 0; s < t; s++)
        f->y_mean[s] += y_sums[s] / (double)f->train_count;
    for (size_t j = 0; j < p; j++) {
        double squares = gram[j * p + j];
        scale[j] = f->ridge->standardise && squares > 0 ? sqrt((double)f->train_count / squares) : 1;
    }
    for (size_t i = 0; i < p * p; i++)
        gram[i] *= scale[i / p] * scale[i % p];
    if (!ds_symmetric_eigen(p, gram, f->lengths, err))
        return false;

    double noise = f->lengths[p - 1] * (double)p * DBL_EPSILON;
    for (size_t a = 0; a < p; a++) {
        if (!(f->lengths[a] > noise))
            continue;
        for (size_t j = 0; j < p; j++)
            f->axes[f->axis_count * p + j] = gram[a * p + j] * scale[j];
        f->lengths[f->axis_count++] = f->lengths[a];
    }
    if (f->axis_count)
        ds_dgemm(DS_A_B, f->axis_count, t, p, 1, f->axes, p, xty, t, 0, f->b, t);
    for (size_t i = 0; i < f->axis_count * t; i++)
        f->b[i] /= f->lengths[i / t];
    return true;
}

static bool shrink(fold_fit *f, ds_arena *arena, ds_error *err)
{
    size_t q = f->axis_count, t = f->t;
    ds_least_squares fit = {f->train_count, q, t, f->lengths, f->b};
    ds_penalty_search *search = ds_penalty_search_new(&fit, f->ridge->penalties, arena, err);
    if (!search)
        return false;
    for (size_t first = 0; first < f->train_count; first += TILE) {
        size_t count = load_tile(f, first, f->train_count);
        ds_dgemm(DS_A_BT, count, q, f->p, 1, f->x, f->p, f->axes, f->p, 0, f->u, q);
        ds_dgemm(DS_A_B, count, t, q, -1, f->u, q, f->b, t, 1, f->y, t);
        ds_penalty_search_add(search, count, f->u, f->y);
    }
    const double *alphas = ds_penalty_search_end(search, arena, err);
    for (size_t a = 0; alphas && a < q; a++)
        for (size_t s = 0; s < t; s++)
            f->b[a * t + s] *= f->lengths[a] / (f->lengths[a] + alphas[s]);
    return alphas != NULL;
}

static void predict_held_out(fold_fit *f, double *predictions)
{
    size_t q = f->axis_count, t = f->t;
    for (size_t first = f->train_count; first < f->ridge->rows; first += TILE) {
        size_t count = load_tile(f, first, f->ridge->rows);
        if (q) {
            ds_dgemm(DS_A_BT, count, q, f->p, 1, f->x, f->p, f->axes, f->p, 0, f->u, q);
            ds_dgemm(DS_A_B, count, t, q, 1, f->u, q, f->b, t, 0, f->y, t);
        }
        for (size_t i = 0; i < count; i++)
            for (size_t s = 0; s < t; s++)
                predictions[f->rows[first + i] * t + s] = f->y_mean[s] + (q ? f->y[i * t + s] : 0);
    }
}

static bool fit_fold(fold_fit *f, size_t fold, double *predictions, ds_arena *arena, ds_error *err)
{
    if (!allocate(f, arena, err))
        return false;
    split_rows(f, fold);
    if (f->train_count < 2)
        return ds_fail(err, "a fold leaves only %zu of %zu rows to train on", f->train_count, f->ridge->rows);
    start_means(f);
    if (!least_squares(f, arena, err) || (f->axis_count && !shrink(f, arena, err)))
        return false;
    predict_held_out(f, predictions);
    return true;
}

typedef struct {
    bool ok;
    ds_error err;
} outcome;

typedef struct {
    const ds_ridge *ridge;
    double *predictions;
    outcome *outcomes; /* per fold */
} folds;

static void fold_task(void *context, size_t fold, size_t thread)
{
    (void)thread;
    const folds *all = context;
    size_t t = all->ridge->targets;
    fold_fit fit = {.ridge = all->ridge, .p = all->ridge->predictors, .t = t};
    ds_arena arena = {0};
    all->outcomes[fold].ok = fit_fold(&fit, fold, all->predictions, &arena, &all->outcomes[fold].err);
    ds_arena_free(&arena);
}

bool ds_ridge_predict(const ds_ridge *ridge, double *predictions, ds_pool *pool, ds_error *err)
{
    if (!ridge->predictors || !ridge->targets || !ridge->penalties.count)
        return ds_fail(err, "a regression needs a predictor, a target and a penalty");
    ds_arena arena = {0};
    folds all = {ridge, predictions, ds_new(&arena, outcome, ridge->fold_count, err)};
    bool ok = all.outcomes != NULL;
    if (ok)
        ds_pool_run(pool, ridge->fold_count, fold_task, &all);
    for (size_t fold = 0; ok && fold < ridge->fold_count; fold++) {
        ok = all.outcomes[fold].ok;
        if (!ok)
            *err = all.outcomes[fold].err;
    }
    ds_arena_free(&arena);
    return ok;
}

void ds_deal_folds(uint32_t *fold_of, size_t count, size_t fold_count, ds_random *random)
{
    for (size_t i = 0; i < count; i++)
        fold_of[i] = (uint32_t)(i % fold_count);
    ds_random_shuffle(random, fold_of, count);
}
