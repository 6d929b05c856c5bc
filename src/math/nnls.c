/* Lawson and Hanson's active set on the normal equations (Bro and De Jong 1997), with a Cholesky factor that
 * grows by a row for each unknown that is set free. */
#include "math/nnls.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "math/dot.h"

/* A column is a combination of the free ones if less than this share of its squared length is new. */
static const double DEPENDENT = 1e-12;
/* A gain below this share of what is explained is rounding. */
static const double NEGLIGIBLE = 1e-24;
/* Only guards against a cycle caused by rounding. */
enum { MOST_ROUNDS_PER_UNKNOWN = 5 };

struct ds_nnls {
    size_t count, free_count;
    const double *gram, *products;
    size_t *free;   /* the unknowns that may be positive */
    double *factor; /* of their Gram matrix: lower triangular, with `count` between rows */
    double *trial;  /* their unconstrained solution */
    double *slope;  /* Aᵀ(b − Ax) */
};

ds_nnls *ds_nnls_new(size_t most_unknowns, ds_arena *arena, ds_error *err)
{
    ds_nnls *nnls = ds_one(arena, ds_nnls);

    nnls->free = ds_few(arena, size_t, most_unknowns);
    nnls->trial = ds_few(arena, double, most_unknowns);
    nnls->slope = ds_few(arena, double, most_unknowns);
    nnls->factor = ds_new(arena, double, (most_unknowns * most_unknowns), err);
    return nnls->factor ? nnls : NULL;
}

static bool set_free(ds_nnls *nnls, size_t unknown)
{
    size_t n = nnls->count, k = nnls->free_count;
    const double *column = nnls->gram + unknown * n;
    double *row = nnls->factor + k * n;

    for (size_t j = 0; j < k; j++)
        row[j] = (column[nnls->free[j]] - ds_dot(row, nnls->factor + j * n, j)) / nnls->factor[j * n + j];

    double rest = column[unknown] - ds_dot(row, row, k);
    if (!(rest > DEPENDENT * column[unknown]))
        return false;

    row[k] = sqrt(rest);
    nnls->free[nnls->free_count++] = unknown;
    return true;
}

static void solve_free(ds_nnls *nnls)
{
    size_t n = nnls->count, k = nnls->free_count;
    double *z = nnls->trial;

    for (size_t i = 0; i < k; i++)
        z[i] = (nnls->products[nnls->free[i]] - ds_dot(nnls->factor + i * n, z, i)) / nnls->factor[i * n + i];

    for (size_t i = k; i-- > 0;) {
        z[i] /= nnls->factor[i * n + i];
        for (size_t j = 0; j < i; j++)
            z[j] -= nnls->factor[i * n + j] * z[i];
    }
}

static void find_slopes(ds_nnls *nnls, const double *x)
{
    size_t n = nnls->count;

    memcpy(nnls->slope, nnls->products, n * sizeof *nnls->slope);
    for (size_t j = 0; j < nnls->free_count; j++) {
        size_t unknown = nnls->free[j];
        for (size_t i = 0; i < n; i++)
            nnls->slope[i] -= nnls->gram[unknown * n + i] * x[unknown];
    }
}

/* The fixed unknown that would gain most on its own, if that is more than `least`; else DS_NONE. */
static size_t steepest(const ds_nnls *nnls, const double *x, double least)
{
    size_t n = nnls->count, best = DS_NONE;

    for (size_t i = 0; i < n; i++) {
        double slope = nnls->slope[i], length = nnls->gram[i * n + i];
        bool can_rise = x[i] == 0 && slope > 0 && length > 0;

        if (can_rise && slope * slope > least * length) {
            least = slope * slope / length;
            best = i;
        }
    }
    return best;
}

/* Frees the unknown along which the error falls fastest, and solves. False if the error cannot fall. */
static bool free_steepest(ds_nnls *nnls, const double *x, double negligible)
{
    find_slopes(nnls, x);

    for (;;) {
        size_t best = steepest(nnls, x, negligible);
        if (best == DS_NONE)
            return false;

        if (set_free(nnls, best)) {
            solve_free(nnls);
            if (nnls->trial[nnls->free_count - 1] > 0)
                return true;
            nnls->free_count--;
        }
        nnls->slope[best] = 0;
    }
}

/* The factor holds up to the first unknown that is no longer positive, and is built again from there. */
static void fix_zeros(ds_nnls *nnls, double *x)
{
    size_t before = nnls->free_count;

    nnls->free_count = 0;
    while (x[nnls->free[nnls->free_count]] > 0)
        nnls->free_count++;

    for (size_t i = nnls->free_count; i < before; i++) {
        size_t unknown = nnls->free[i];
        if (x[unknown] <= 0 || !set_free(nnls, unknown))
            x[unknown] = 0;
    }
}

/* Moves x towards the trial as far as it stays feasible. True if it arrives; otherwise fixes what hit 0. */
static bool advance(ds_nnls *nnls, double *x)
{
    size_t blocking = DS_NONE;
    double step = INFINITY;
    for (size_t i = 0; i < nnls->free_count; i++) {
        double from = x[nnls->free[i]], to = nnls->trial[i];
        if (to <= 0 && from / (from - to) < step) {
            step = from / (from - to);
            blocking = i;
        }
    }

    if (blocking == DS_NONE) {
        for (size_t i = 0; i < nnls->free_count; i++)
            x[nnls->free[i]] = nnls->trial[i];
        return true;
    }

    for (size_t i = 0; i < nnls->free_count; i++)
        x[nnls->free[i]] += step * (nnls->trial[i] - x[nnls->free[i]]);
    x[nnls->free[blocking]] = 0;

    fix_zeros(nnls, x);
    return false;
}

double ds_nnls_solve(ds_nnls *nnls, size_t count, const double *gram, const double *products, double *x)
{
    nnls->count = count;
    nnls->free_count = 0;
    nnls->gram = gram;
    nnls->products = products;
    memset(x, 0, count * sizeof *x);

    double explained = 0;
    for (size_t round = 0; round < MOST_ROUNDS_PER_UNKNOWN * count; round++) {
        if (!free_steepest(nnls, x, NEGLIGIBLE * explained))
            break;

        while (!advance(nnls, x))
            solve_free(nnls);
        explained = ds_dot(x, products, count);
    }
    return explained;
}
