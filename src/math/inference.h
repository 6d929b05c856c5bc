/* Tests of significance and effect sizes. All p values are two-sided. What the data cannot give, for want of
 * observations or of variance, is NaN. */
#ifndef DIMSCOPE_MATH_INFERENCE_H
#define DIMSCOPE_MATH_INFERENCE_H

#include <stddef.h>

/* A p below this is significant. */
#define DS_ALPHA 0.05

/* What the tests need to know of a sample. */
typedef struct {
    size_t count;
    double mean;
    double squares; /* the sum of squared deviations from the mean */
} ds_moments;

/* Start with {0}. A NaN is skipped. */
void ds_moments_add(ds_moments *moments, double value);
ds_moments ds_moments_of(const double *values, size_t count);
/* NaN for an empty sample. */
double ds_moments_mean(ds_moments moments);
/* The sample's standard deviation, with n − 1. */
double ds_moments_deviation(ds_moments moments);
/* Half the width of the mean's 95% interval, from Student's t. */
double ds_moments_margin(ds_moments moments);

typedef struct {
    double statistic, p, effect;
    double df, df2; /* df2 is the denominator's, for F only */
} ds_test;

/* Welch's t of a − b; the effect is Hedges' g. */
ds_test ds_welch_test(ds_moments a, ds_moments b);
/* Student's t of paired differences against 0; the effect is their mean over their deviation. */
ds_test ds_paired_test(ds_moments differences);
/* One-way ANOVA's F; the effect is ω², which may be negative. */
ds_test ds_anova_test(const ds_moments *groups, size_t count);
/* The effects alone, which are cheap enough to resample. */
double ds_hedges_g(ds_moments a, ds_moments b);
double ds_omega_squared(const ds_moments *groups, size_t count);

/* Of Pearson's r, or in the usual approximation Spearman's ρ, over `count` pairs. */
double ds_correlation_p(double r, size_t count);

typedef struct {
    double low, high;
} ds_interval;

/* Wilson's 95% interval of a share. */
ds_interval ds_wilson_interval(size_t successes, size_t trials);

#endif
