/* Both distributions are Poisson mixtures of incomplete beta functions (for t: Lenth 1989). */
#include "math/noncentral.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_gamma.h>
#include <math.h>

enum { HALVINGS = 40, MOST_DOUBLINGS = 60 };
/* In standard deviations, how far from their mean the Poisson weights still count. */
static const double REACH = 9;

typedef struct {
    double statistic, df, df2;
} observation;

/* The chance of a statistic up to the observed one. It falls as the noncentrality grows. */
typedef double distribution(observation seen, double noncentrality);

/* The sum over j = first, first + 1, ... of Poisson(j; mean) I_x(a + j, b). Its terms are smooth in j, so
 * with a large mean a few stand for all. */
static double mixture(double mean, double first, double x, double a, double b)
{
    if (mean == 0)
        return first == 0 ? gsl_cdf_beta_P(x, a, b) : 0;

    double deviation = sqrt(mean);
    double skipped = fmax(floor(mean - REACH * deviation), 0);
    double stride = skipped > 0 ? floor(deviation / 4) : 1;
    size_t terms = (size_t)(2 * REACH * (deviation + 1) / stride);

    double sum = 0;
    for (size_t term = 0; term < terms; term++) {
        double j = first + skipped + stride * (double)term;
        double weight = exp(j * log(mean) - mean - gsl_sf_lngamma(j + 1));
        sum += stride * weight * gsl_cdf_beta_P(x, a + j, b);
    }
    return sum;
}

/* For t ≥ 0. */
static double noncentral_t(observation seen, double delta)
{
    double square = seen.statistic * seen.statistic;
    double x = square / (square + seen.df);

    double even = mixture(delta * delta / 2, 0, x, 0.5, seen.df / 2);
    double odd = mixture(delta * delta / 2, 0.5, x, 0.5, seen.df / 2);
    return gsl_cdf_ugaussian_Q(delta) + (even + copysign(odd, delta)) / 2;
}

static double noncentral_f(observation seen, double lambda)
{
    double scaled = seen.statistic * seen.df;
    return mixture(lambda / 2, 0, scaled / (scaled + seen.df2), seen.df / 2, seen.df2 / 2);
}

/* The noncentrality, from `least` up, at which the chance has fallen to `level`. */
static double solve(distribution *chance, observation seen, double level, double least)
{
    if (chance(seen, least) <= level)
        return least;

    double below = least;
    double above = 1;
    for (int i = 0; i < MOST_DOUBLINGS && chance(seen, above) > level; i++) {
        below = above;
        above *= 2;
    }

    for (int i = 0; i < HALVINGS; i++) {
        double middle = (below + above) / 2;
        if (chance(seen, middle) > level)
            below = middle;
        else
            above = middle;
    }
    return (below + above) / 2;
}

ds_interval ds_noncentral_t_interval(double t, double df)
{
    /* At t = 0 the lower end is -1.96, and it rises with t. */
    const double below_any_end = -2;

    if (!isfinite(t))
        return (ds_interval){NAN, NAN};

    observation seen = {fabs(t), df, NAN};
    double inner = solve(noncentral_t, seen, 1 - DS_ALPHA / 2, below_any_end);
    double outer = solve(noncentral_t, seen, DS_ALPHA / 2, below_any_end);
    if (t < 0)
        return (ds_interval){-outer, -inner};
    return (ds_interval){inner, outer};
}

ds_interval ds_noncentral_f_interval(double f, double df, double df2)
{
    if (!isfinite(f))
        return (ds_interval){NAN, NAN};

    observation seen = {f, df, df2};
    return (ds_interval){solve(noncentral_f, seen, 1 - DS_ALPHA / 2, 0),
                         solve(noncentral_f, seen, DS_ALPHA / 2, 0)};
}
