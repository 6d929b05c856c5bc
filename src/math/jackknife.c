#include "math/jackknife.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#define TAIL 0.025
/* A spread below this share of the sum of squares is rounding. */
#define LEAST_SPREAD 1e-12
/* Two copies of a model differ by rounding, and that must not be significant. */
#define LEAST_ERROR 1e-9

size_t ds_score_length(const ds_sampling *sampling)
{
    return 1 + sampling->units + sampling->cells;
}

static double sum_squares(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i] * values[i];
    return sum;
}

double ds_score_variance(const ds_sampling *sampling, const double *score)
{
    double of_units = sum_squares(score + 1, sampling->units);
    if (!sampling->cells)
        return of_units;

    /* The observations' own noise is there even if the units add nothing to it. */
    double of_cells = sum_squares(score + 1 + sampling->units, sampling->cells);
    return fmax(of_cells, of_units - (double)(sampling->order - 1) * of_cells);
}

void ds_score_add(const ds_sampling *sampling, double *sum, double weight, const double *score)
{
    size_t length = ds_score_length(sampling);
    for (size_t i = 0; i < length; i++)
        sum[i] += weight * score[i];
}

double ds_jackknife_deviation(double without, double value, size_t count)
{
    if (isnan(without) || isnan(value))
        return 0;
    return (without - value) * sqrt(1 - 1 / (double)count);
}

static ds_verdict judge_unbounded(ds_claim claim)
{
    double candidates = fmax(1, (double)claim.chosen_from);
    double error = fmax(sqrt(claim.variance), LEAST_ERROR);
    double distance = fabs(claim.value - claim.chance);

    double margin = error * gsl_cdf_tdist_Qinv(TAIL / candidates, claim.df);
    double p = 2 * candidates * gsl_cdf_tdist_Q(distance / error, claim.df);
    return (ds_verdict){claim.value - margin, claim.value + margin, fmin(p, 1)};
}

ds_verdict ds_judge_claim(ds_claim claim)
{
    if (!(claim.df > 0) || !isfinite(claim.value) || !isfinite(claim.variance))
        return (ds_verdict){NAN, NAN, NAN};
    if (claim.least == claim.most)
        return judge_unbounded(claim);

    double middle = (claim.least + claim.most) / 2;
    double reach = (claim.most - claim.least) / 2;
    double r = (claim.value - middle) / reach;
    if (fabs(r) >= 1)
        return (ds_verdict){claim.value, claim.value, 0};

    ds_claim z = claim;
    z.value = atanh(r);
    z.chance = atanh((claim.chance - middle) / reach);
    z.variance = claim.variance / pow(reach * (1 - r * r), 2);

    ds_verdict verdict = judge_unbounded(z);
    verdict.low = middle + reach * tanh(verdict.low);
    verdict.high = middle + reach * tanh(verdict.high);
    return verdict;
}

ds_products ds_products_with(ds_products sums, double weight, ds_products part)
{
    sums.n += weight * part.n;
    sums.x += weight * part.x;
    sums.y += weight * part.y;
    sums.xx += weight * part.xx;
    sums.yy += weight * part.yy;
    sums.xy += weight * part.xy;
    return sums;
}

/* The sum of squared deviations from the mean, or NaN if there are none. */
static double spread(double n, double sum, double squares)
{
    if (n < 2)
        return NAN;
    double deviations = squares - sum * sum / n;
    return deviations > LEAST_SPREAD * fabs(squares) ? deviations : NAN;
}

double ds_products_r(ds_products sums)
{
    double scale = sqrt(spread(sums.n, sums.x, sums.xx) * spread(sums.n, sums.y, sums.yy));
    if (!(scale > 0))
        return NAN;

    double r = (sums.xy - sums.x * sums.y / sums.n) / scale;
    return fmax(-1, fmin(1, r));
}

ds_slope ds_products_slope(ds_products sums)
{
    double r = ds_products_r(sums);
    if (isnan(r))
        return (ds_slope){0};

    double of_x = spread(sums.n, sums.x, sums.xx);
    double of_y = spread(sums.n, sums.y, sums.yy);
    ds_slope slope = {.per_x = -r / of_x, .per_y = 1 / sqrt(of_x * of_y)};
    slope.base = -(slope.per_x * sums.x + slope.per_y * sums.y) / sums.n;
    return slope;
}
