/* Spearman's ρ between two sets of dissimilarities over the same pairs of images. Pairs are in the order (1,
 * 0), (2, 0), (2, 1), and so on, and NaN is a pair that is left out. */
#ifndef DIMSCOPE_METHOD_RSA_H
#define DIMSCOPE_METHOD_RSA_H

#include "math/jackknife.h"
#include "method/runs.h"

typedef struct {
    size_t images, pairs;
    const ds_runs *runs; /* NULL, or runs that are resampled in place of images */
    ds_sampling sampling;
} ds_rsa;

ds_rsa ds_rsa_plan(size_t images, const ds_runs *runs);

/* Negated dot products of the rows of x or, if `correlates`, negated correlations, for which x is
 * standardised in place. Only their ranks matter. In `arena`. */
double *ds_rsa_dissimilarities(const ds_rsa *rsa, double *x, size_t columns, bool correlates, ds_arena *arena,
                               ds_error *err);
void ds_rsa_drop_pairs_within(const ds_rsa *rsa, const ds_runs *runs, double *values);

/* `score` gets ρ with its deviations. `values` is overwritten. */
bool ds_rsa_score(const ds_rsa *rsa, double *values, const double *ranks, double *score, ds_error *err);
/* What one set of dissimilarities and its score allocate. */
double ds_rsa_bytes(const ds_rsa *rsa);

#endif
