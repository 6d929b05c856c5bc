#include "method/rsa.h"

#include <math.h>
#include <string.h>

#include "math/blas.h"
#include "math/inference.h"
#include "table/stats.h"

/* Beyond MOST_UNITS, several images or runs are left out together. */
enum { MOST_UNITS = 500, MOST_CELLS = 499 };

static size_t count_pairs(size_t items)
{
    return items * (items - 1) / 2;
}

ds_rsa ds_rsa_plan(size_t images, const ds_runs *runs)
{
    size_t units = DS_MIN(runs ? runs->count : images, (size_t)MOST_UNITS);
    ds_sampling sampling = {
        .units = units, .cells = DS_MIN(count_pairs(units), (size_t)MOST_CELLS), .order = 2};
    if (units >= DS_LEAST_UNITS)
        sampling.df = (double)units - 1;
    return (ds_rsa){images, count_pairs(images), runs, sampling};
}

static void standardise(double *row, size_t columns)
{
    ds_moments moments = ds_moments_of(row, columns);
    for (size_t k = 0; k < columns; k++)
        row[k] = (row[k] - moments.mean) / sqrt(moments.squares);
}

double *ds_rsa_dissimilarities(const ds_rsa *rsa, double *x, size_t columns, bool correlates, ds_arena *arena,
                               ds_error *err)
{
    size_t n = rsa->images;
    double *square = ds_new(arena, double, (n * n), err);
    if (!square)
        return NULL;

    for (size_t i = 0; correlates && i < n; i++)
        standardise(x + i * columns, columns);
    ds_dgemm(DS_A_BT, n, n, columns, -1, x, columns, x, columns, 0, square, n);

    for (size_t i = 1; i < n; i++)
        memmove(square + count_pairs(i), square + i * n, i * sizeof *square);
    return square;
}

void ds_rsa_drop_pairs_within(const ds_rsa *rsa, const ds_runs *runs, double *values)
{
    for (size_t i = 1; i < rsa->images; i++)
        for (size_t j = 0; j < i; j++)
            if (runs->of_row[i] == runs->of_row[j])
                values[count_pairs(i) + j] = NAN;
}

/* Leaves out of `values` the pairs that `other` lacks, and says whether that changed anything. */
static bool share_gaps(double *values, const double *other, size_t count)
{
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        if (isnan(other[i]) && !isnan(values[i])) {
            values[i] = NAN;
            changed = true;
        }
    }
    return changed;
}

static size_t unit_of(const ds_rsa *rsa, size_t image)
{
    size_t item = rsa->runs ? rsa->runs->of_row[image] : image;
    return item % rsa->sampling.units;
}

/* `parts` has the sums of each unit, and then of each cell, which holds all pairs of the same two units. */
static ds_products sum_pairs(const ds_rsa *rsa, const double *x, const double *y, ds_products *parts)
{
    ds_products all = {0};
    ds_products *cells = parts + rsa->sampling.units;
    double middle = (double)rsa->pairs / 2;

    for (size_t i = 1, pair = 0; i < rsa->images; i++) {
        size_t first = unit_of(rsa, i);
        for (size_t j = 0; j < i; j++, pair++) {
            if (isnan(x[pair]))
                continue;
            size_t second = unit_of(rsa, j);
            size_t cell = (count_pairs(DS_MAX(first, second)) + DS_MIN(first, second)) % rsa->sampling.cells;
            double a = x[pair] - middle, b = y[pair] - middle;

            ds_products_add(&all, a, b);
            ds_products_add(&cells[cell], a, b);
            ds_products_add(&parts[first], a, b);
            if (second != first)
                ds_products_add(&parts[second], a, b);
        }
    }
    return all;
}

static bool score_in(const ds_rsa *rsa, double *values, const double *ranks, double *score, ds_arena *arena,
                     ds_error *err)
{
    double *shared = ds_arena_copy(arena, ranks, rsa->pairs * sizeof *ranks, err);
    ds_products *parts = ds_new(arena, ds_products, rsa->sampling.units + rsa->sampling.cells, err);
    if (!shared || !parts)
        return false;

    /* A constant row has no correlations, and the other side's ranks must then be taken again. */
    share_gaps(values, shared, rsa->pairs);
    if (share_gaps(shared, values, rsa->pairs) && !ds_ranks(shared, rsa->pairs, shared, err))
        return false;
    if (!ds_ranks(values, rsa->pairs, values, err))
        return false;

    ds_products all = sum_pairs(rsa, values, shared, parts);
    ds_score_correlation(&rsa->sampling, all, parts, score);
    return true;
}

bool ds_rsa_score(const ds_rsa *rsa, double *values, const double *ranks, double *score, ds_error *err)
{
    ds_arena arena = {0};
    bool ok = score_in(rsa, values, ranks, score, &arena, err);
    ds_arena_free(&arena);
    return ok;
}

double ds_rsa_bytes(const ds_rsa *rsa)
{
    /* Two for the square, one for the copy of the ranks, and four for sorting. */
    enum { NUMBERS_PER_PAIR = 7 };
    return (double)rsa->pairs * NUMBERS_PER_PAIR * sizeof(double);
}
