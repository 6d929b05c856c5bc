/* Lindsey and Issa's measures of how responses vary within and between groups of rows. Wc is the covariance
 * of the rows about their group's mean, and B that of the means, each weighted by its group's size. */
#ifndef DIMSCOPE_METHOD_FACTORIZATION_H
#define DIMSCOPE_METHOD_FACTORIZATION_H

#include <stdint.h>

#include "base/random.h"
#include "dimscope/base/memory.h"

/* Responses on all their principal axes, which loses nothing and leaves no more columns than rows. */
typedef struct {
    size_t rows, axes;
    size_t units; /* the columns that they had */
    double *x, *variances;
    size_t groups; /* none is empty */
    const uint32_t *group_of;
} ds_responses;

/* `values` is rows × units, and is overwritten. */
bool ds_responses_make(ds_responses *responses, double *values, size_t rows, size_t units,
                       const uint32_t *group_of, size_t groups, ds_arena *arena, ds_error *err);
/* The same responses, with the groups' labels permuted among the rows. The labels are in `arena`. */
bool ds_responses_shuffle(const ds_responses *responses, ds_random *random, ds_responses *shuffled,
                          ds_arena *arena, ds_error *err);
/* Drops all but the `count` leading axes. */
void ds_responses_truncate(ds_responses *responses, size_t count);
/* Packs the first `count` of each row's `columns` values, in place. */
void ds_keep_columns(double *x, size_t rows, size_t columns, size_t count);
/* The most that is held at once, with `values`, while they are made, measured or decoded. */
double ds_responses_bytes(size_t rows, size_t units);
/* The rows, and the groups, that decoding takes at a time. */
enum { DS_RESPONSES_BLOCK = 256 };

enum {
    DS_FACTORIZATION,
    DS_INVARIANCE,
    DS_SUBSPACE_INVARIANCE,
    DS_COVARIANCE_FACTORIZATION,
    DS_DIMENSIONALITY,
    DS_SUBSPACE_SIZE,
    DS_TOTAL_VARIANCE,
    DS_METRIC_COUNT,
};

/* The subspace is the fewest leading axes of B that hold `share` of its trace. Undefined metrics are NaN. */
bool ds_factorization(const ds_responses *responses, double share, double *metrics, ds_error *err);
/* Their means over permutations of the groups' labels; `each` gets the factorization in every one. */
bool ds_factorization_shuffled(const ds_responses *responses, double share, size_t shuffles, uint64_t seed,
                               double *metrics, double *each, ds_error *err);
/* Turns the group means so that B's axes lie on Wc's, and keeps each row's offset from its mean. The turn is
 * fitted to these rows, so decoding them afterwards is biased; see method/separation.h. */
bool ds_lesion(const ds_responses *responses, ds_responses *lesioned, ds_arena *arena, ds_error *err);

enum { DS_DECODING_FOLDS = 5 };
/* The kth row of each group goes into fold k mod DS_DECODING_FOLDS. In `arena`. */
uint32_t *ds_group_folds(const uint32_t *group_of, size_t rows, size_t groups, ds_arena *arena,
                         ds_error *err);
/* Fills `means` (groups × axes) and `sizes`, over the rows outside `fold`; over all if `fold_of` is NULL. */
void ds_group_means(const ds_responses *responses, const uint32_t *fold_of, uint32_t fold, double *means,
                    double *sizes);

#endif
