/* The statistics that charts need. None needs BLAS or GSL. NaN is a missing value, going in and coming out.
 */
#ifndef DIMSCOPE_TABLE_STATS_H
#define DIMSCOPE_TABLE_STATS_H

#include "dimscope/base/memory.h"

/* Of the values that are not missing. */
double ds_mean(const double *values, size_t count);
/* With n - 1 in the denominator. */
double ds_deviation(const double *values, size_t count);

/* Sorts in place, missing values last, and returns how many are not missing. */
size_t ds_sort_numbers(double *values, size_t count);
/* For p in 0..1, interpolating linearly, as NumPy does by default. */
double ds_quantile(const double *sorted, size_t count, double p);

/* Ranks from 1; ties share their mean rank, and a missing value has none. `ranks` may be `values`. */
bool ds_ranks(const double *values, size_t count, double *ranks, ds_error *err);

typedef struct {
    size_t count;            /* of the pairs in which neither value is missing; the others are left out */
    double r;                /* NaN if either side is constant */
    double slope, intercept; /* of the least-squares line of y on x */
} ds_correlation;

ds_correlation ds_pearson(const double *x, const double *y, size_t count);
/* Pearson's, of the ranks. Fails only for want of memory. */
bool ds_spearman(const double *x, const double *y, size_t count, ds_correlation *result, ds_error *err);

/* The least of 1, 2 or 5 times a power of ten that is not below `least`, which is positive. */
double ds_round_step(double least);

#endif
