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

static void advance_order(uint32_t *order, size_t count, ds_random *random)
{
    if (count > MOST_ENUMERATED)
        ds_random_shuffle(random, order, count);
    else
        next_order(order, count);
}

/* |r| in each order, of which the first is the data's own. */
static void list_strengths(const double *x, const double *y, size_t count, uint32_t *order, double *strengths)
{
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)i;
    strengths[0] = strength(x, y, order, count);

    ds_random random = ds_random_start(0, 0);
    for (size_t i = 1, orders = count_orders(count); i < orders; i++) {
        advance_order(order, count, &random);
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

/* One of several correlations. */
typedef struct {
    size_t points;
    double weight; /* gives r the same spread under permutation, however many points it has */
    double *x;     /* of its points only */
    double *y;     /* with NaN for the others */
} member;

static void make_member(const double *x, const double *y, size_t count, member *m)
{
    standardise(x, count, m->x);
    standardise(y, count, m->y);
    for (size_t i = 0; i < count; i++)
        if (!isnan(m->y[i]))
            m->x[m->points++] = m->x[i];
    m->weight = sqrt(((double)m->points - 1) / ((double)count - 1));
}

/* Its own points are taken in the order that they have among all. */
static double member_strength(const member *m, const uint32_t *order, size_t count)
{
    double sum = 0;
    for (size_t i = 0, point = 0; point < m->points && i < count; i++)
        if (!isnan(m->y[order[i]]))
            sum += m->x[point++] * m->y[order[i]];
    return m->weight * fabs(sum);
}

static void list_greatest(const member *members, size_t sets, size_t count, uint32_t *order, double *greatest)
{
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)i;

    ds_random random = ds_random_start(0, 0);
    for (size_t i = 0, orders = count_orders(count); i < orders; i++) {
        if (i > 0)
            advance_order(order, count, &random);
        for (size_t set = 0; set < sets; set++)
            greatest[i] = fmax(greatest[i], member_strength(&members[set], order, count));
    }
}

static bool permute_members(const double *x, const double *y, size_t sets, size_t count,
                            ds_permuted_correlation *results, ds_arena *arena, ds_error *err)
{
    size_t orders = count_orders(count);
    member *members = ds_new(arena, member, sets, err);
    double *units = ds_new(arena, double, (2 * sets * count), err);
    uint32_t *order = ds_new(arena, uint32_t, count, err);
    double *greatest = ds_new(arena, double, orders, err);
    if (!members || !units || !order || !greatest)
        return false;

    for (size_t set = 0; set < sets; set++) {
        size_t first = set * count;
        results[set] = (ds_permuted_correlation){ds_pearson(x + first, y + first, count).r, NAN, {NAN, NAN}};
        members[set] = (member){.x = units + 2 * first, .y = units + 2 * first + count};
        if (!isnan(results[set].r))
            make_member(x + first, y + first, count, &members[set]);
    }

    list_greatest(members, sets, count, order, greatest);
    double critical = critical_strength(greatest, orders);
    for (size_t set = 0; set < sets; set++) {
        const member *m = &members[set];
        if (!m->points)
            continue;
        results[set].p = share_as_strong(greatest, orders, m->weight * fabs(results[set].r));
        results[set].interval = rank_interval(results[set].r, critical / m->weight, m->points);
    }
    return true;
}

bool ds_permute_correlations(const double *x, const double *y, size_t sets, size_t count,
                             ds_permuted_correlation *results, ds_error *err)
{
    ds_arena scratch = {0};
    bool ok = permute_members(x, y, sets, count, results, &scratch, err);
    ds_arena_free(&scratch);
    return ok;
}
