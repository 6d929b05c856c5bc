/* With the centred predictors turned onto their principal axes (U = XV, of squared lengths λ), least squares
 * has coefficients b and residuals e. At penalty α the residuals are e + U·(b·α/(λ+α)), and leaving row i out
 * divides its residual by 1 − hᵢ, where hᵢ = 1/n + Σ uᵢⱼ²/(λⱼ+α). That sum of e and a correction keeps its
 * relative precision even where the fit is nearly perfect, so the search over α, which is most of the work,
 * can run in float32. Rows pass in tiles that stay in the cache. */
#include "dimscope/math/ridge.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "dimscope/base/memory.h"
#include "dimscope/math/blas.h"
#include "dimscope/math/lanes.h"

enum { TILE = 128, LANES = 16 };

typedef struct {
    const ds_ridge *ridge;
    size_t p, t;  /* predictors and targets */
    size_t lanes; /* targets, rounded up so that the inner loop vectorises */
    size_t train_count;
    size_t *rows;            /* those to train on, then those held out */
    double *x_mean, *y_mean; /* of the training rows */
    size_t axis_count;       /* those of non-zero length */
    double *axes, *lengths;  /* a row of p per axis, with any scaling folded in; λ */
    double *b;               /* axes × t */
    double *alphas, *errors; /* per penalty: α; a row of `lanes` */
    float *corrections;      /* per penalty: axes × lanes */
    double *x, *y, *u;       /* a tile */
    double *leverage;        /* of a tile: rows × penalties, without the 1/n */
    double *inverses;        /* axes × penalties: 1/(λ+α) */
    float *u32, *e32, *shift32;
} fold_fit;

static bool allocate(fold_fit *f, ds_arena *arena, ds_error *err)
{
    size_t p = f->p, t = f->t, k = f->ridge->penalties.count;
    return (f->rows = ds_new(arena, size_t, f->ridge->rows, err)) &&
           (f->x_mean = ds_new(arena, double, p, err)) && (f->y_mean = ds_new(arena, double, t, err)) &&
           (f->axes = ds_new(arena, double, (p * p), err)) && (f->lengths = ds_new(arena, double, p, err)) &&
           (f->b = ds_new(arena, double, (p * t), err)) && (f->alphas = ds_new(arena, double, k, err)) &&
           (f->errors = ds_new(arena, double, k * f->lanes, err)) &&
           (f->corrections = ds_new(arena, float, (k * p * f->lanes), err)) &&
           (f->x = ds_new(arena, double, (TILE * p), err)) &&
           (f->y = ds_new(arena, double, (TILE * t), err)) &&
           (f->u = ds_new(arena, double, (TILE * p), err)) &&
           (f->leverage = ds_new(arena, double, (TILE * k), err)) &&
           (f->inverses = ds_new(arena, double, (p * k), err)) &&
           (f->u32 = ds_new(arena, float, (TILE * p), err)) &&
           (f->e32 = ds_new(arena, float, TILE * f->lanes, err)) &&
           (f->shift32 = ds_new(arena, float, TILE * f->lanes, err));
}

/* About the first row, so that a constant column centres to exactly 0. */
static void training_means(const fold_fit *f, const double *matrix, size_t stride, size_t width,
                           double *means)
{
    const double *origin = matrix + f->rows[0] * stride;
    for (size_t i = 0; i < f->train_count; i++)
        for (size_t j = 0; j < width; j++)
            means[j] += matrix[f->rows[i] * stride + j] - origin[j];
    for (size_t j = 0; j < width; j++)
        means[j] = origin[j] + means[j] / (double)f->train_count;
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
        for (size_t j = 0; j < p; j++)
            f->x[i * p + j] = x[j] - f->x_mean[j];
        for (size_t s = 0; s < t; s++)
            f->y[i * t + s] = y[s] - f->y_mean[s];
    }
    return count;
}

static bool least_squares(fold_fit *f, ds_arena *arena, ds_error *err)
{
    size_t p = f->p, t = f->t;
    double *xty = ds_new(arena, double, (p * t), err), *scale = ds_new(arena, double, p, err),
           *gram = f->axes;
    if (!xty || !scale)
        return false;
    for (size_t first = 0; first < f->train_count; first += TILE) {
        size_t count = load_tile(f, first, f->train_count);
        ds_dgemm(DS_AT_B, p, p, count, 1, f->x, p, f->x, p, 1, gram, p);
        ds_dgemm(DS_AT_B, p, t, count, 1, f->x, p, f->y, t, 1, xty, t);
    }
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

/* `units` takes each target to a size that float32 can square; the best penalty does not depend on it. */
static void prepare_search(fold_fit *f, const double *units)
{
    ds_penalties range = f->ridge->penalties;
    for (size_t k = 0; k < range.count; k++) {
        double alpha =
            range.least * pow(range.most / range.least, k ? (double)k / (double)(range.count - 1) : 0);
        f->alphas[k] = alpha;
        for (size_t a = 0; a < f->axis_count; a++) {
            double inverse = 1 / (f->lengths[a] + alpha), shrink = alpha * inverse * sqrt(f->lengths[a]);
            f->inverses[a * range.count + k] = inverse;
            float *row = f->corrections + (k * f->axis_count + a) * f->lanes;
            for (size_t s = 0; s < f->t; s++)
                row[s] = (float)(f->b[a * f->t + s] * shrink * units[s]);
        }
    }
}

DS_VECTORISED static void add_ridge_errors(const fold_fit *f, size_t count, const float *weights,
                                           double *errors)
{
    for (size_t s = 0; s < f->lanes; s += LANES) {
        float sums[LANES] = {0};
        for (size_t i = 0; i < count; i++) {
            const float *e = f->e32 + i * f->lanes + s, *shift = f->shift32 + i * f->lanes + s;
            for (size_t l = 0; l < LANES; l++) {
                float residual = (e[l] + shift[l]) * weights[i];
                sums[l] += residual * residual;
            }
        }
        for (size_t l = 0; l < LANES; l++)
            errors[s + l] += sums[l];
    }
}

static void search_tile(fold_fit *f, size_t count, const double *units)
{
    size_t q = f->axis_count, t = f->t, penalties = f->ridge->penalties.count;
    ds_dgemm(DS_A_BT, count, q, f->p, 1, f->x, f->p, f->axes, f->p, 0, f->u, q);
    ds_dgemm(DS_A_B, count, t, q, -1, f->u, q, f->b, t, 1, f->y, t);
    for (size_t i = 0; i < count; i++)
        for (size_t s = 0; s < t; s++)
            f->e32[i * f->lanes + s] = (float)(f->y[i * t + s] * units[s]);
    for (size_t a = 0; a < q; a++) {
        double unit = 1 / sqrt(f->lengths[a]);
        for (size_t i = a; i < count * q; i += q) {
            f->u32[i] = (float)(f->u[i] * unit);
            f->u[i] *= f->u[i];
        }
    }
    ds_dgemm(DS_A_B, count, penalties, q, 1, f->u, q, f->inverses, penalties, 0, f->leverage, penalties);

    for (size_t k = 0; k < penalties; k++) {
        float weights[TILE];
        for (size_t i = 0; i < count; i++) {
            double rest = 1 - 1 / (double)f->train_count - f->leverage[i * penalties + k];
            weights[i] = (float)(1 / DS_MAX(rest, DBL_EPSILON));
        }
        ds_sgemm(DS_A_B, count, f->lanes, q, 1, f->u32, q, f->corrections + k * q * f->lanes, f->lanes, 0,
                 f->shift32, f->lanes);
        add_ridge_errors(f, count, weights, f->errors + k * f->lanes);
    }
}

/* Shrinks each target's coefficients by its best penalty. */
static bool choose_penalties(fold_fit *f, ds_arena *arena, ds_error *err)
{
    double *units = ds_new(arena, double, f->t, err);
    if (!units)
        return false;
    for (size_t i = 0; i < f->axis_count * f->t; i++)
        units[i % f->t] += f->b[i] * f->b[i] * f->lengths[i / f->t];
    for (size_t s = 0; s < f->t; s++)
        units[s] = units[s] > 0 ? 1 / sqrt(units[s]) : 1;
    prepare_search(f, units);
    for (size_t first = 0; first < f->train_count; first += TILE)
        search_tile(f, load_tile(f, first, f->train_count), units);

    for (size_t s = 0; s < f->t; s++) {
        size_t best = 0;
        for (size_t k = 1; k < f->ridge->penalties.count; k++)
            if (f->errors[k * f->lanes + s] < f->errors[best * f->lanes + s])
                best = k;
        for (size_t a = 0; a < f->axis_count; a++)
            f->b[a * f->t + s] *= f->lengths[a] / (f->lengths[a] + f->alphas[best]);
    }
    return true;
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
    training_means(f, f->ridge->x, f->ridge->x_stride, f->p, f->x_mean);
    training_means(f, f->ridge->y, f->ridge->y_stride, f->t, f->y_mean);
    if (!least_squares(f, arena, err) || (f->axis_count && !choose_penalties(f, arena, err)))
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
    fit.lanes = (t + LANES - 1) / LANES * LANES;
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
