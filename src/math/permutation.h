/* Tests that shuffle, and so assume nothing of a distribution. Their draws are fixed: the same data always
 * give the same p. */
#ifndef DIMSCOPE_MATH_PERMUTATION_H
#define DIMSCOPE_MATH_PERMUTATION_H

#include "dimscope/base/memory.h"
#include "math/inference.h"

typedef struct {
    double r; /* NaN if either side is constant, and then so is the rest */
    double p; /* two-sided */
    /* 95%, for ranks. It leaves out 0 just when p < 0.05, and is NaN if no order could give such a p. */
    ds_interval interval;
} ds_permuted_correlation;

/* Pearson's r against every order of y for up to 8 pairs, and against 19,999 orders for more. For Spearman's
 * ρ, pass ranks. No value may be NaN. */
bool ds_permute_correlation(const double *x, const double *y, size_t count, ds_permuted_correlation *result,
                            ds_error *err);

/* The same for several pairs of variables at once, against the strongest of all in each order (Westfall and
 * Young's max T). Each p and interval then holds for whichever is picked. x and y are sets × count, and a
 * point that a set lacks is NaN in both. */
bool ds_permute_correlations(const double *x, const double *y, size_t sets, size_t count,
                             ds_permuted_correlation *results, ds_error *err);

#endif
