/* Brown and Forsythe's F (1974), with Mehrotra's degrees of freedom for its numerator (1997). For two groups
 * it is the square of Welch's t. */
#include "math/effects.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#include "math/noncentral.h"

typedef struct {
    double size;
    double between; /* the sum of squares of the means */
    double error;   /* what chance makes of that sum */
    double pooled;  /* the variance within groups */
    double df, df2;
} partition;

static double variance_of(ds_moments group)
{
    return group.squares / (double)(group.count - 1);
}

static double numerator_df(const ds_moments *groups, size_t count, const partition *sums)
{
    double mean_variance = 0, squares = 0;
    for (size_t g = 0; g < count; g++) {
        double share = (double)groups[g].count / sums->size;
        double variance = variance_of(groups[g]);

        mean_variance += share * variance;
        squares += (1 - 2 * share) * variance * variance;
    }
    return sums->error * sums->error / (squares + mean_variance * mean_variance);
}

/* Satterthwaite's. A small group whose values lie close by luck would borrow the freedom of the large ones,
 * and give false alarms, so it is never more than equal variances would give. */
static double denominator_df(const ds_moments *groups, size_t count, const partition *sums)
{
    double observed = 0, if_equal = 0;
    for (size_t g = 0; g < count; g++) {
        double size = (double)groups[g].count;
        double weight = 1 - size / sums->size;

        observed += pow(weight * variance_of(groups[g]) / sums->error, 2) / (size - 1);
        if_equal += pow(weight / (double)(count - 1), 2) / (size - 1);
    }
    return 1 / fmax(observed, if_equal);
}

static partition split_variance(const ds_moments *groups, size_t count)
{
    partition sums = {0};
    double total = 0;
    for (size_t g = 0; g < count; g++) {
        sums.size += (double)groups[g].count;
        total += (double)groups[g].count * groups[g].mean;
    }

    for (size_t g = 0; g < count; g++) {
        double size = (double)groups[g].count;

        sums.between += size * pow(groups[g].mean - total / sums.size, 2);
        sums.error += (1 - size / sums.size) * variance_of(groups[g]);
        sums.pooled += groups[g].squares / (sums.size - (double)count);
    }

    sums.df = numerator_df(groups, count, &sums);
    sums.df2 = denominator_df(groups, count, &sums);
    return sums;
}

static ds_effect compare_two(ds_moments a, ds_moments b, const partition *sums, double p)
{
    double standard_error = sqrt(variance_of(a) / (double)a.count + variance_of(b) / (double)b.count);
    double t = (a.mean - b.mean) / standard_error;

    ds_interval delta = ds_noncentral_t_interval(t, sums->df2);
    double g_per_delta = standard_error / sqrt(sums->pooled);

    return (ds_effect){
        .test = {.statistic = t, .p = p, .effect = ds_hedges_g(a, b), .df = sums->df2, .df2 = NAN},
        .interval = {delta.low * g_per_delta, delta.high * g_per_delta},
    };
}

/* From a noncentrality of F to the share of the variance that lies between groups. */
static double omega_squared(const partition *sums, double lambda)
{
    double between = lambda * sums->error / sums->df;
    return between / (between + sums->size * sums->pooled);
}

ds_effect ds_compare_means(const ds_moments *groups, size_t count)
{
    partition sums = split_variance(groups, count);
    if (!(sums.error > 0))
        return (ds_effect){{NAN, NAN, NAN, NAN, NAN}, {NAN, NAN}};

    double f = sums.between / sums.error;
    double p = gsl_cdf_fdist_Q(f, sums.df, sums.df2);
    if (count == 2)
        return compare_two(groups[0], groups[1], &sums, p);

    double effect = omega_squared(&sums, fmax(f - 1, 0) * sums.df);
    ds_interval lambda = ds_noncentral_f_interval(f, sums.df, sums.df2);
    return (ds_effect){
        .test = {.statistic = f, .p = p, .effect = effect, .df = sums.df, .df2 = sums.df2},
        .interval = {omega_squared(&sums, lambda.low), omega_squared(&sums, lambda.high)},
    };
}
