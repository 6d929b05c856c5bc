/* A model's dimensions, cut in halves by universality and by the variance of their loadings. A dimension
 * without a score is in no half, and neither is the middle one of an odd number. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_DIM_SETS_H
#define DIMSCOPE_ANALYSIS_COMMON_DIM_SETS_H

#include "analysis/common/contest.h"

/* How many of the sets are scored: the paper has no halves by variance. */
size_t ds_run_dim_set_count(const ds_run *run);
/* Per model, a hash of `inputs`, its fit and its halves. */
uint64_t *ds_run_dim_set_inputs(ds_run *run, uint64_t inputs);

typedef struct ds_dim_sets ds_dim_sets;

/* Some rows of W, in `arena`. */
ds_dim_sets *ds_load_dim_sets(const ds_study *study, const ds_model *model, const uint32_t *rows,
                              size_t count, ds_arena *arena, ds_error *err);
/* What that allocates for the widest of the run's models. */
double ds_dim_sets_bytes(const ds_run *run, size_t count);
/* Those rows, with only the *width columns of one set; there may be none. It holds until the next call. */
const double *ds_take_dim_set(ds_dim_sets *sets, ds_dim_set set, size_t *width);

#endif
