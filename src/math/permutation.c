#include "math/permutation.h"

#include <math.h>

#include "base/random.h"
#include "table/stats.h"

enum { MOST_ENUMERATED = 8, DRAWN_ORDERS = 20000 };

/* Correlations that differ by less are the same sum, rounded differently. */
static const double TIE = 1e-10;

/* Centres and scales the values, so that a dot product is their correlation. */
static void standardise(const double *values, size_t count, double *out)
{
    ds_moments moments = ds_moments_of(values, count);
    for (size_t i = 0; i < count; i++)
        out[i] = (values[i] - moments.mean) / sqrt(moments.squares);
}

static double strength(const double *x, const double *y, const uint32_t *order, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += x[i] * y[order[i]];
    return fabs(sum);
}

static void swap(uint32_t *a, uint32_t *b)
{
    uint32_t kept = *a;
    *a = *b;
    *b = kept;
}

/* Steps to the next order in a dictionary of them. There must be one. */
static void next_order(uint32_t *order, size_t count)
{
    size_t pivot = count - 2;
    while (order[pivot] > order[pivot + 1])
        pivot--;

    size_t larger = count - 1;
    while (order[larger] < order[pivot])
        larger--;
    swap(&order[pivot], &order[larger]);

    for (size_t left = pivot + 1, right = count - 1; left < right; left++, right--)
        swap(&order[left], &order[right]);
}

static size_t count_orders(size_t count)
{
    if (count > MOST_ENUMERATED)
        return DRAWN_ORDERS;

    size_t orders = 1;
    for (size_t factor = 2; factor <= count; factor++)
        orders *= factor;
    return orders;
}

/* |r| in each order, of which the first is the data's own. */
static void list_strengths(const double *x, const double *y, size_t count, uint32_t *order, double *strengths)
{
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)i;
    strengths[0] = strength(x, y, order, count);

    ds_random random = ds_random_start(0, 0);
    for (size_t i = 1, orders = count_orders(count); i < orders; i++) {
        if (count > MOST_ENUMERATED)
            ds_random_shuffle(&random, order, count);
        else
            next_order(order, count);
        strengths[i] = strength(x, y, order, count);
    }
}

static double share_as_strong(const double *strengths, size_t count, double level)
{
    size_t as_strong = 0;
    for (size_t i = 0; i < count; i++)
        as_strong += strengths[i] >= level - TIE;
    return (double)as_strong / (double)count;
}

/* The largest |r| whose p is not below 0.05. */
static double critical_strength(const double *strengths, size_t count)
{
    double accepted = 0;
    double rejected = 1 + 2 * TIE;
    while (rejected - accepted > TIE) {
        double middle = (accepted + rejected) / 2;
        if (share_as_strong(strengths, count, middle) < DS_ALPHA)
            rejected = middle;
        else
            accepted = middle;
    }
    return rejected;
}

/* The ρ whose Fisher z is `reach` from `z`, where reach grows by √(1 + ρ²/2) (Bonett and Wright 2000). */
static double interval_end(double z, double reach)
{
    enum { STEPS = 60 };

    double rho = 0;
    for (int step = 0; step < STEPS; step++)
        rho = tanh(z + reach * sqrt(1 + rho * rho / 2));
    return rho;
}

/* Inverts a test on Fisher's z that, at ρ = 0, is the permutation test. */
static ds_interval rank_interval(double r, double critical, size_t count)
{
    if (critical >= 1)
        return (ds_interval){NAN, NAN};

    /* A perfect order has no z. It stands for all that is nearer to it than to one swap of neighbours. */
    double n = (double)count;
    double nearly_perfect = fmax(1 - 6 / (n * n * n - n), (1 + critical) / 2);
    double z = atanh(fmin(fabs(r), nearly_perfect));

    double inner = interval_end(z, -atanh(critical));
    double outer = fmax(interval_end(z, atanh(critical)), fabs(r));
    if (r < 0)
        return (ds_interval){-outer, -inner};
    return (ds_interval){inner, outer};
}

bool ds_permute_correlation(const double *x, const double *y, size_t count, ds_permuted_correlation *result,
                            ds_error *err)
{
    *result = (ds_permuted_correlation){ds_pearson(x, y, count).r, NAN, {NAN, NAN}};
    if (isnan(result->r))
        return true;

    ds_arena scratch = {0};
    size_t orders = count_orders(count);
    double *unit_x = ds_new(&scratch, double, count, err);
    double *unit_y = ds_new(&scratch, double, count, err);
    uint32_t *order = ds_new(&scratch, uint32_t, count, err);
    double *strengths = ds_new(&scratch, double, orders, err);

    bool ok = unit_x && unit_y && order && strengths;
    if (ok) {
        standardise(x, count, unit_x);
        standardise(y, count, unit_y);
        list_strengths(unit_x, unit_y, count, order, strengths);

        result->p = share_as_strong(strengths, orders, strengths[0]);
        result->interval = rank_interval(result->r, critical_strength(strengths, orders), count);
    }

    ds_arena_free(&scratch);
    return ok;
}
