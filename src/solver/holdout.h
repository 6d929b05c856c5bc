/* Which rank predicts pairs that the fit has not seen: cross-validation over the pairs of a model's kernel.
 */
#ifndef DIMSCOPE_SOLVER_HOLDOUT_H
#define DIMSCOPE_SOLVER_HOLDOUT_H

#include "dimscope/base/memory.h"
#include "dimscope/method/kernel.h"
#include "solver/source.h"

/* Each pair is hidden in one fold, unless the others would fall apart without it. The diagonal never is. */
enum { DS_HOLDOUT_FOLDS = 5 };

/* Fits stop about this far from their minimum, so smaller differences of errors mean nothing. */
#define DS_HOLDOUT_RESOLUTION 1e-4

typedef struct {
    ds_source_kind kind;
    double alpha;        /* of the RBF kernel; not for similarities */
    size_t most_images;  /* of features: more are sampled down to this. A matrix is used whole */
    const size_t *ranks; /* rising */
    size_t rank_count;
    uint64_t seed;
} ds_holdout_request;

/* Errors are shares of the variance of the pairs: 1 is no better than their mean. */
typedef struct {
    size_t rank;
    double error;          /* mean squared, on hidden pairs */
    double standard_error; /* of that, from the folds */
    double gap_error;      /* the standard error of its difference from the best rank's, on the same folds */
    double stability;      /* among the folds' fits, each from another start */
} ds_holdout_rank;

typedef struct {
    size_t images, pairs;   /* that were used */
    ds_holdout_rank *ranks; /* as in the request */
    size_t best;            /* an index: the lowest rank of those with the least error */
    bool still_falling;     /* the best is the largest of several, so a larger one may be better */
} ds_holdout;

/* The result is in `arena`, and has the same bits at any number of threads. */
bool ds_holdout_run(ds_holdout *result, const ds_feature_source *source, const ds_holdout_request *request,
                    ds_pool *pool, const ds_progress *progress, ds_arena *arena, ds_error *err);

/* What that takes at most, for a source of this shape, with pairs as in ds_workload. Needs no BLAS. */
uint64_t ds_holdout_bytes(size_t rows, size_t columns, uint64_t observed_pairs,
                          const ds_holdout_request *request);

#endif
