/* Each fold's least squares, on the principal axes of its training rows, which penalty.c then shrinks. Rows
 * pass in tiles that stay in the cache. */
#include "math/ridge.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/small.h"
#include "math/blas.h"
#include "math/jackknife.h"
#include "math/lanes.h"
#include "math/penalty.h"

enum { TILE = DS_PENALTY_TILE, LANES = 16, LEAST_TRAINING_ROWS = 2 };

typedef struct {
    const ds_ridge *ridge;
    ds_arena *arena;
    ds_error *err;
    size_t p, t; /* predictors and targets */
    size_t train_count;
    size_t *rows;            /* those to train on, then those held out */
    double *x_mean, *y_mean; /* of the training rows */
    size_t axis_count;       /* those of non-zero length */
    double *axes, *lengths;  /* a row of p per axis, with any scaling folded in; their squared lengths */
    double *b;               /* axes × t */
    const double *alphas;    /* per target */
    double *x, *y, *u;       /* a tile: its predictors, its targets, and its places on the axes */
} fold_fit;

static double *new_matrix(const fold_fit *f, size_t rows, size_t columns)
{
    return ds_new(f->arena, double, (rows * columns), f->err);
}

static bool allocate(fold_fit *f)
{
    f->rows = ds_new(f->arena, size_t, f->ridge->rows, f->err);
    f->x_mean = new_matrix(f, 1, f->p);
    f->y_mean = new_matrix(f, 1, f->t);
    if (!f->rows || !f->x_mean || !f->y_mean)
        return false;

    f->axes = new_matrix(f, f->p, f->p);
    f->lengths = new_matrix(f, 1, f->p);
    f->b = new_matrix(f, f->p, f->t);
    if (!f->axes || !f->lengths || !f->b)
        return false;

    f->x = new_matrix(f, TILE, f->p);
    f->y = new_matrix(f, TILE, f->t);
    f->u = new_matrix(f, TILE, f->p);
    return f->x && f->y && f->u;
}

static void split_rows(fold_fit *f, size_t fold)
{
    size_t back = f->ridge->rows;
    for (size_t i = 0; i < f->ridge->rows; i++) {
        if (f->ridge->fold_of[i] == fold)
            f->rows[--back] = i;
        else
            f->rows[f->train_count++] = i;
    }
}

static const double *predictors_at(const fold_fit *f, size_t place)
{
    return f->ridge->x + f->rows[place] * f->ridge->x_stride;
}

static const double *targets_at(const fold_fit *f, size_t place)
{
    return f->ridge->y + f->rows[place] * f->ridge->y_stride;
}

/* Summed about the first row, so that a constant column centres to exactly 0. The means of y start as that
 * row too, and sum_products moves them on its way through the rows. */
static void start_means(fold_fit *f)
{
    const double *origin = predictors_at(f, 0);
    for (size_t i = 0; i < f->train_count; i++) {
        const double *x = predictors_at(f, i);
        for (size_t j = 0; j < f->p; j++)
            f->x_mean[j] += x[j] - origin[j];
    }
    for (size_t j = 0; j < f->p; j++)
        f->x_mean[j] = origin[j] + f->x_mean[j] / (double)f->train_count;

    memcpy(f->y_mean, targets_at(f, 0), f->t * sizeof *f->y_mean);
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

/* Centres the rows from `first` up to `end`, or a tile of them, into f->x and f->y, and returns how many. */
static size_t load_tile(fold_fit *f, size_t first, size_t end)
{
    size_t count = DS_MIN((size_t)TILE, end - first);
    for (size_t i = 0; i < count; i++) {
        subtract_ridge_row(f->x + i * f->p, predictors_at(f, first + i), f->x_mean, f->p);
        subtract_ridge_row(f->y + i * f->t, targets_at(f, first + i), f->y_mean, f->t);
    }
    return count;
}

/* The same, with f->u too. */
static size_t load_tile_on_axes(fold_fit *f, size_t first, size_t end)
{
    size_t count = load_tile(f, first, end);
    ds_dgemm(DS_A_BT, count, f->axis_count, f->p, 1, f->x, f->p, f->axes, f->p, 0, f->u, f->axis_count);
    return count;
}

/* XᵀX goes into f->axes. */
static void sum_products(fold_fit *f, double *xty, double *y_sums)
{
    size_t p = f->p, t = f->t;
    double ones[TILE];
    for (size_t i = 0; i < TILE; i++)
        ones[i] = 1;

    for (size_t first = 0; first < f->train_count; first += TILE) {
        size_t count = load_tile(f, first, f->train_count);
        ds_dgemm(DS_AT_B, p, p, count, 1, f->x, p, f->x, p, 1, f->axes, p);
        ds_dgemm(DS_AT_B, p, t, count, 1, f->x, p, f->y, t, 1, xty, t);
        ds_dgemm(DS_A_B, 1, t, count, 1, ones, TILE, f->y, t, 1, y_sums, t);
    }

    for (size_t s = 0; s < t; s++)
        f->y_mean[s] += y_sums[s] / (double)f->train_count;
}

/* From XᵀX, in its place. */
static bool find_axes(fold_fit *f)
{
    size_t p = f->p;
    double *gram = f->axes;
    double *scale = new_matrix(f, 1, p);
    if (!scale)
        return false;

    for (size_t j = 0; j < p; j++) {
        double squares = gram[j * p + j];
        scale[j] = 1;
        if (f->ridge->standardise && squares > 0)
            scale[j] = sqrt((double)f->train_count / squares);
    }
    for (size_t i = 0; i < p * p; i++)
        gram[i] *= scale[i / p] * scale[i % p];
    if (!ds_symmetric_eigen(p, gram, f->lengths, f->err))
        return false;

    double rounding = f->lengths[p - 1] * (double)p * DBL_EPSILON;
    for (size_t a = 0; a < p; a++) {
        if (!(f->lengths[a] > rounding))
            continue;
        for (size_t j = 0; j < p; j++)
            f->axes[f->axis_count * p + j] = gram[a * p + j] * scale[j];
        f->lengths[f->axis_count++] = f->lengths[a];
    }
    return true;
}

static bool least_squares(fold_fit *f)
{
    size_t p = f->p, t = f->t;
    double *xty = new_matrix(f, p, t);
    double *y_sums = new_matrix(f, 1, t);
    if (!xty || !y_sums)
        return false;

    start_means(f);
    sum_products(f, xty, y_sums);
    if (!find_axes(f))
        return false;

    if (f->axis_count)
        ds_dgemm(DS_A_B, f->axis_count, t, p, 1, f->axes, p, xty, t, 0, f->b, t);
    for (size_t i = 0; i < f->axis_count * t; i++)
        f->b[i] /= f->lengths[i / t];
    return true;
}

static bool shrink(fold_fit *f)
{
    size_t q = f->axis_count, t = f->t;
    ds_least_squares fit = {f->train_count, q, t, f->lengths, f->b};
    ds_penalty_search *search = ds_penalty_search_new(&fit, f->ridge->penalties, f->arena, f->err);
    if (!search)
        return false;

    for (size_t first = 0; first < f->train_count; first += TILE) {
        size_t count = load_tile_on_axes(f, first, f->train_count);
        ds_dgemm(DS_A_B, count, t, q, -1, f->u, q, f->b, t, 1, f->y, t);
        ds_penalty_search_add(search, count, f->u, f->y);
    }
    f->alphas = ds_penalty_search_end(search, f->arena, f->err);
    if (!f->alphas)
        return false;

    for (size_t a = 0; a < q; a++)
        for (size_t s = 0; s < t; s++)
            f->b[a * t + s] *= f->lengths[a] / (f->lengths[a] + f->alphas[s]);
    return true;
}

static void predict_the_mean(const fold_fit *f, double *predictions)
{
    for (size_t i = f->train_count; i < f->ridge->rows; i++)
        memcpy(predictions + f->rows[i] * f->t, f->y_mean, f->t * sizeof *predictions);
}

static void predict_held_out(fold_fit *f, double *predictions)
{
    size_t q = f->axis_count, t = f->t;
    for (size_t first = f->train_count; first < f->ridge->rows; first += TILE) {
        size_t count = load_tile_on_axes(f, first, f->ridge->rows);
        ds_dgemm(DS_A_B, count, t, q, 1, f->u, q, f->b, t, 0, f->y, t);

        for (size_t i = 0; i < count; i++)
            for (size_t s = 0; s < t; s++)
                predictions[f->rows[first + i] * t + s] = f->y_mean[s] + f->y[i * t + s];
    }
}

/* The gradient of each target's held-out correlation with respect to its coefficients: axes × t. */
static double *correlation_gradient(fold_fit *f, const double *predictions)
{
    size_t q = f->axis_count, t = f->t;
    double *gradient = new_matrix(f, q, t);
    ds_products *sums = ds_new(f->arena, ds_products, t, f->err);
    ds_slope *slopes = ds_new(f->arena, ds_slope, t, f->err);
    if (!gradient || !sums || !slopes)
        return NULL;

    for (size_t i = f->train_count; i < f->ridge->rows; i++) {
        const double *predicted = predictions + f->rows[i] * t, *y = targets_at(f, i);
        for (size_t s = 0; s < t; s++)
            ds_products_add(&sums[s], predicted[s] - f->y_mean[s], y[s] - f->y_mean[s]);
    }
    for (size_t s = 0; s < t; s++)
        slopes[s] = ds_products_slope(sums[s]);

    for (size_t first = f->train_count; first < f->ridge->rows; first += TILE) {
        size_t count = load_tile_on_axes(f, first, f->ridge->rows);
        for (size_t i = 0; i < count; i++) {
            const double *predicted = predictions + f->rows[first + i] * t;
            double *y = f->y + i * t;
            for (size_t s = 0; s < t; s++)
                y[s] =
                    slopes[s].base + slopes[s].per_x * (predicted[s] - f->y_mean[s]) + slopes[s].per_y * y[s];
        }
        ds_dgemm(DS_AT_B, q, t, count, 1, f->u, q, f->y, t, 1, gradient, t);
    }
    return gradient;
}

/* Leaving out a row with the residual e moves the coefficients by −u·e / ((λ + α)(1 − h)). Its leverage h is
 * taken to be the mean one, as in generalised cross-validation, so that the divisor is the same for all rows.
 */
static void divide_by_stiffness(const fold_fit *f, double *gradient)
{
    for (size_t s = 0; s < f->t; s++) {
        double free_rows = (double)f->train_count - 1;
        for (size_t a = 0; a < f->axis_count; a++)
            free_rows -= f->lengths[a] / (f->lengths[a] + f->alphas[s]);
        double rest = fmax(free_rows / (double)f->train_count, sqrt(DBL_EPSILON));

        for (size_t a = 0; a < f->axis_count; a++)
            gradient[a * f->t + s] /= (f->lengths[a] + f->alphas[s]) * rest;
    }
}

/* With G from the two functions above, a row's influence is −u·G·(y − bᵀu). */
static bool find_influence(fold_fit *f, const double *predictions, double *influence)
{
    size_t q = f->axis_count, t = f->t;
    double *gradient = correlation_gradient(f, predictions);
    double *fitted = new_matrix(f, q, q);
    double *pull = new_matrix(f, TILE, q);
    if (!gradient || !fitted || !pull)
        return false;

    divide_by_stiffness(f, gradient);
    ds_dgemm(DS_A_BT, q, q, t, 1, f->b, t, gradient, t, 0, fitted, q);

    for (size_t first = 0; first < f->train_count; first += TILE) {
        size_t count = load_tile_on_axes(f, first, f->train_count);
        ds_dgemm(DS_A_BT, count, q, t, 1, f->y, t, gradient, t, 0, pull, q);
        ds_dgemm(DS_A_B, count, q, q, -1, f->u, q, fitted, q, 1, pull, q);

        for (size_t i = 0; i < count; i++)
            for (size_t a = 0; a < q; a++)
                influence[f->rows[first + i]] -= f->u[i * q + a] * pull[i * q + a];
    }
    return true;
}

typedef struct {
    bool ok;
    ds_error err;
} outcome;

typedef struct {
    const ds_ridge *ridge;
    double *predictions, *influence;
    outcome *outcomes; /* per fold */
} folds;

static bool fit_fold(const folds *all, size_t fold, ds_arena *arena, ds_error *err)
{
    const ds_ridge *ridge = all->ridge;
    fold_fit f = {.ridge = ridge, .arena = arena, .err = err, .p = ridge->predictors, .t = ridge->targets};
    if (!allocate(&f))
        return false;

    split_rows(&f, fold);
    if (f.train_count < LEAST_TRAINING_ROWS)
        return ds_fail(err, "a fold leaves only %zu of %zu rows to train on", f.train_count, ridge->rows);

    if (!least_squares(&f))
        return false;
    if (!f.axis_count) {
        predict_the_mean(&f, all->predictions);
        return true;
    }

    if (!shrink(&f))
        return false;
    predict_held_out(&f, all->predictions);

    if (!all->influence)
        return true;
    return find_influence(&f, all->predictions, all->influence + fold * ridge->rows);
}

static void fold_task(void *context, size_t fold, size_t thread)
{
    (void)thread;
    const folds *all = context;
    ds_arena arena = {0};
    all->outcomes[fold].ok = fit_fold(all, fold, &arena, &all->outcomes[fold].err);
    ds_arena_free(&arena);
}

bool ds_ridge_predict_with_influence(const ds_ridge *ridge, double *predictions, double *influence,
                                     ds_pool *pool, ds_error *err)
{
    if (!ridge->predictors || !ridge->targets || !ridge->penalties.count)
        return ds_fail(err, "a regression needs a predictor, a target and a penalty");

    ds_arena arena = {0};
    folds all = {ridge, predictions, influence, ds_few(&arena, outcome, ridge->fold_count)};
    ds_pool_run(pool, ridge->fold_count, fold_task, &all);

    bool ok = true;
    for (size_t fold = 0; ok && fold < ridge->fold_count; fold++) {
        ok = all.outcomes[fold].ok;
        if (!ok)
            *err = all.outcomes[fold].err;
    }
    ds_arena_free(&arena);
    return ok;
}

bool ds_ridge_predict(const ds_ridge *ridge, double *predictions, ds_pool *pool, ds_error *err)
{
    return ds_ridge_predict_with_influence(ridge, predictions, NULL, pool, err);
}

/* A fold keeps its rows and its candidate penalties' coefficients in float32, and a few small matrices. */
double ds_ridge_bytes(const ds_ridge *ridge, size_t threads)
{
    double rows = (double)ridge->rows, width = (double)ridge->predictors, targets = (double)ridge->targets;
    double penalties = (double)ridge->penalties.count;

    double in_floats = rows * (targets + width + penalties) + penalties * width * targets;
    double in_doubles = 2 * rows + 4 * width * (targets + width);
    double per_fold = in_floats * sizeof(float) + in_doubles * sizeof(double);
    return (double)DS_MIN(ridge->fold_count, threads) * per_fold;
}

void ds_deal_folds(uint32_t *fold_of, size_t count, size_t fold_count, ds_random *random)
{
    for (size_t i = 0; i < count; i++)
        fold_of[i] = (uint32_t)(i % fold_count);
    ds_random_shuffle(random, fold_of, count);
}
