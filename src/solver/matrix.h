/* Models that are given as a matrix of pairs, and not as features.
 *
 * Such a matrix is read as a ds_feature_source with a row and a column for each item. NaN is an unobserved
 * entry, also on the diagonal. A pair's value is the mean of its two entries, or the one that is observed. An
 * observed distance of an item from itself counts as 0. Similarities may be negative, and need not be
 * positive semidefinite. */
#ifndef DIMSCOPE_SOLVER_MATRIX_H
#define DIMSCOPE_SOLVER_MATRIX_H

#include "dimscope/method/fit.h"
#include "solver/source.h"

typedef struct {
    double largest;          /* magnitude */
    uint64_t observed_pairs; /* for ds_workload: 0 if no entry is NaN, and otherwise about their number */
} ds_matrix_survey;

/* Fails, with the cause, unless the matrix can be fitted: its observed pairs must connect all items. Reads it
 * once, in little memory. `names` has one for each item, or is NULL. Needs no BLAS. */
bool ds_matrix_check(ds_matrix_survey *survey, const ds_feature_source *matrix, ds_source_kind kind,
                     const char *const *names, ds_error *err);

/* For ds_distances_summarise and ds_fit_run, like ds_distances_new. Keeps 2 bytes for each entry. */
ds_distances *ds_distances_given(const ds_feature_source *matrix, ds_pool *pool, const ds_progress *progress,
                                 ds_error *err);

/* Factorizes similarities as they are. `fit` is from ds_fit_start, and ends with one point on its curve,
 * whose α is NaN. The options' bandwidths are not used. */
bool ds_fit_similarities(ds_fit *fit, const ds_feature_source *matrix, const ds_fit_options *options,
                         ds_pool *pool, const ds_progress *progress, ds_error *err);

#endif
