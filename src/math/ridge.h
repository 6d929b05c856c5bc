/* Cross-validated ridge regression. The intercept is not penalised, and each target's penalty is chosen in
 * each training set by exact leave-one-out, as scikit-learn's RidgeCV(alpha_per_target=True) does. */
#ifndef DIMSCOPE_MATH_RIDGE_H
#define DIMSCOPE_MATH_RIDGE_H

#include <stddef.h>
#include <stdint.h>

#include "base/random.h"
#include "dimscope/base/pool.h"

/* In equal steps of the logarithm. */
typedef struct {
    double least, most;
    size_t count;
} ds_penalties;

typedef struct {
    size_t rows, predictors, targets;
    const double *x; /* row by row, `x_stride` apart, so that it may be some columns of a wider matrix */
    size_t x_stride;
    const double *y; /* likewise */
    size_t y_stride;
    size_t fold_count;
    const uint32_t *fold_of; /* per row; each fold must leave at least two rows to train on */
    ds_penalties penalties;
    bool standardise; /* scale each predictor to unit variance in each training set */
} ds_ridge;

/* Fills `predictions` (rows × targets): each row from the fit that left its fold out. Folds run side by side
 * on `pool`, which may be NULL. Time is in proportion to rows × predictors × targets × penalties × folds. */
bool ds_ridge_predict(const ds_ridge *ridge, double *predictions, ds_pool *pool, ds_error *err);

/* The same, and fills `influence` (folds × rows), which starts as 0: how a fold's held-out correlations,
 * summed over the targets, would change if that row were left out of its training set. It is a first-order
 * estimate. */
bool ds_ridge_predict_with_influence(const ds_ridge *ridge, double *predictions, double *influence,
                                     ds_pool *pool, ds_error *err);

/* What either takes besides its arguments. Only the sizes of `ridge` are read. */
double ds_ridge_bytes(const ds_ridge *ridge, size_t threads);

/* Deals items at random into folds whose sizes differ by at most one. */
void ds_deal_folds(uint32_t *fold_of, size_t count, size_t fold_count, ds_random *random);

#endif
