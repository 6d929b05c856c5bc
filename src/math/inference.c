#include "math/inference.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* What a 95% interval leaves out at each end. */
static const double TAIL = 0.025;

void ds_moments_add(ds_moments *moments, double value)
{
    if (isnan(value))
        return;

    /* Welford's update, which leaves exactly 0 for equal values. */
    double step = value - moments->mean;
    moments->count++;
    moments->mean += step / (double)moments->count;
    moments->squares += step * (value - moments->mean);
}

ds_moments ds_moments_of(const double *values, size_t count)
{
    ds_moments moments = {0};
    for (size_t i = 0; i < count; i++)
        ds_moments_add(&moments, values[i]);
    return moments;
}

double ds_moments_mean(ds_moments moments)
{
    return moments.count ? moments.mean : NAN;
}

static double variance(ds_moments moments)
{
    return moments.count > 1 ? moments.squares / (double)(moments.count - 1) : NAN;
}

double ds_moments_deviation(ds_moments moments)
{
    return sqrt(variance(moments));
}

double ds_moments_margin(ds_moments moments)
{
    if (moments.count < 2)
        return NAN;
    double n = (double)moments.count;
    return gsl_cdf_tdist_Qinv(TAIL, n - 1) * sqrt(variance(moments) / n);
}

static double ratio(double numerator, double denominator)
{
    return denominator > 0 ? numerator / denominator : NAN;
}

/* By way of F = t²: GSL's own t distribution is only an approximation above 30 degrees of freedom. */
static double t_p(double t, double df)
{
    return isfinite(t) ? gsl_cdf_fdist_Q(t * t, 1, df) : NAN;
}

double ds_hedges_g(ds_moments a, ds_moments b)
{
    double n = (double)(a.count + b.count);
    double pooled_deviation = sqrt(ratio(a.squares + b.squares, n - 2));
    double small_sample_correction = 1 - 3 / (4 * n - 9);
    return small_sample_correction * ratio(a.mean - b.mean, pooled_deviation);
}

ds_test ds_welch_test(ds_moments a, ds_moments b)
{
    double na = (double)a.count, nb = (double)b.count;
    double va = variance(a) / na, vb = variance(b) / nb;
    double t = ratio(a.mean - b.mean, sqrt(va + vb));
    double df = ratio((va + vb) * (va + vb), va * va / (na - 1) + vb * vb / (nb - 1));
    return (ds_test){.statistic = t, .p = t_p(t, df), .effect = ds_hedges_g(a, b), .df = df, .df2 = NAN};
}

ds_test ds_paired_test(ds_moments differences)
{
    double n = (double)differences.count;
    double effect = ratio(differences.mean, ds_moments_deviation(differences));
    double t = effect * sqrt(n);
    double df = n > 1 ? n - 1 : NAN;
    return (ds_test){.statistic = t, .p = t_p(t, df), .effect = effect, .df = df, .df2 = NAN};
}

typedef struct {
    double between, within, df, df2;
} partition;

static partition split_variance(const ds_moments *groups, size_t count)
{
    /* About the first group's mean, so that equal means leave exactly 0 between them. */
    double n = 0, sum = 0;
    for (size_t g = 0; g < count; g++) {
        n += (double)groups[g].count;
        sum += (double)groups[g].count * (groups[g].mean - groups[0].mean);
    }

    partition sums = {.df = (double)count - 1, .df2 = n - (double)count};
    for (size_t g = 0; g < count; g++) {
        double offset = groups[g].mean - groups[0].mean - sum / n;
        sums.between += (double)groups[g].count * offset * offset;
        sums.within += groups[g].squares;
    }
    return sums;
}

double ds_omega_squared(const ds_moments *groups, size_t count)
{
    partition sums = split_variance(groups, count);
    double error = ratio(sums.within, sums.df2);
    return ratio(sums.between - sums.df * error, sums.between + sums.within + error);
}

ds_test ds_anova_test(const ds_moments *groups, size_t count)
{
    partition sums = split_variance(groups, count);
    double f = ratio(ratio(sums.between, sums.df), ratio(sums.within, sums.df2));
    return (ds_test){.statistic = f,
                     .p = isfinite(f) ? gsl_cdf_fdist_Q(f, sums.df, sums.df2) : NAN,
                     .effect = ds_omega_squared(groups, count),
                     .df = sums.df,
                     .df2 = sums.df2};
}

double ds_correlation_p(double r, size_t count)
{
    if (count < 3 || isnan(r))
        return NAN;
    if (fabs(r) >= 1)
        return 0;

    double df = (double)count - 2;
    return t_p(r * sqrt(df / ((1 - r) * (1 + r))), df);
}

ds_interval ds_wilson_interval(size_t successes, size_t trials)
{
    if (!trials)
        return (ds_interval){NAN, NAN};

    double z = gsl_cdf_ugaussian_Qinv(TAIL);
    double n = (double)trials, k = (double)successes;
    double centre = (k + z * z / 2) / (n + z * z);
    double half = z * sqrt(k * (n - k) / n + z * z / 4) / (n + z * z);
    return (ds_interval){successes ? centre - half : 0, successes < trials ? centre + half : 1};
}
