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

/* What lies behind ρ: the ranks of both sides, NaN where a pair is left out. */
typedef struct {
    const double *x, *y;
    double middle; /* taken from both, to keep the sums small */
} ranked_pairs;

static ds_products sum_pairs(const ds_rsa *rsa, ranked_pairs ranks)
{
    ds_products all = {0};
    for (size_t pair = 0; pair < rsa->pairs; pair++)
        if (!isnan(ranks.x[pair]))
            ds_products_add(&all, ranks.x[pair] - ranks.middle, ranks.y[pair] - ranks.middle);
    return all;
}

/* Without a pair, each x above its own is one rank lower, and each equal one half a rank. This is what that
 * does to ρ, to first order, by the whole part of the pair's rank. */
static double *effects_of_reranking(const ds_rsa *rsa, ranked_pairs ranks, ds_products all, ds_arena *arena,
                                    ds_error *err)
{
    double *effects = ds_new(arena, double, rsa->pairs + 1, err);
    if (!effects)
        return NULL;

    ds_slope slope = ds_products_slope(all);
    for (size_t pair = 0; pair < rsa->pairs; pair++) {
        if (isnan(ranks.x[pair]))
            continue;
        double x = ranks.x[pair] - ranks.middle, y = ranks.y[pair] - ranks.middle;
        effects[(size_t)ranks.x[pair]] += slope.base + slope.per_x * x + slope.per_y * y;
    }

    double above = 0;
    for (size_t rank = rsa->pairs; rank > 0; rank--) {
        double tied = effects[rank];
        effects[rank] = -above - tied / 2;
        above += tied;
    }
    return effects;
}

/* A unit, or a cell, which holds all pairs of the same two units. */
typedef struct {
    ds_products sums;
    double reranking;
} part;

static void add_pair(part *to, double x, double y, double reranking)
{
    ds_products_add(&to->sums, x, y);
    to->reranking += reranking;
}

static void fill_parts(const ds_rsa *rsa, ranked_pairs ranks, const double *of_x, const double *of_y,
                       part *units)
{
    part *cells = units + rsa->sampling.units;

    for (size_t i = 1, pair = 0; i < rsa->images; i++) {
        size_t first = unit_of(rsa, i);
        for (size_t j = 0; j < i; j++, pair++) {
            if (isnan(ranks.x[pair]))
                continue;
            size_t second = unit_of(rsa, j);
            size_t cell = (count_pairs(DS_MAX(first, second)) + DS_MIN(first, second)) % rsa->sampling.cells;
            double x = ranks.x[pair] - ranks.middle, y = ranks.y[pair] - ranks.middle;
            double reranking = of_x[(size_t)ranks.x[pair]] + of_y[(size_t)ranks.y[pair]];

            add_pair(&cells[cell], x, y, reranking);
            add_pair(&units[first], x, y, reranking);
            if (second != first)
                add_pair(&units[second], x, y, reranking);
        }
    }
}

static void leave_each_out(ds_products all, const part *parts, size_t count, double *deviations)
{
    double rho = ds_products_r(all);
    for (size_t i = 0; i < count; i++) {
        double without = ds_products_r(ds_products_with(all, -1, parts[i].sums)) + parts[i].reranking;
        deviations[i] = ds_jackknife_deviation(without, rho, count);
    }
}

static bool score_ranks(const ds_rsa *rsa, ranked_pairs ranks, double *score, ds_arena *arena, ds_error *err)
{
    ds_products all = sum_pairs(rsa, ranks);
    ranked_pairs swapped = {ranks.y, ranks.x, ranks.middle};
    ds_products all_swapped = {all.n, all.y, all.x, all.yy, all.xx, all.xy};

    size_t units = rsa->sampling.units, cells = rsa->sampling.cells;
    const double *of_x = effects_of_reranking(rsa, ranks, all, arena, err);
    const double *of_y = effects_of_reranking(rsa, swapped, all_swapped, arena, err);
    part *parts = ds_new(arena, part, units + cells, err);
    if (!of_x || !of_y || !parts)
        return false;
    fill_parts(rsa, ranks, of_x, of_y, parts);

    score[0] = ds_products_r(all);
    leave_each_out(all, parts, units, score + 1);
    leave_each_out(all, parts + units, cells, score + 1 + units);
    return true;
}

static bool score_in(const ds_rsa *rsa, double *values, const double *ranks, double *score, ds_arena *arena,
                     ds_error *err)
{
    double *shared = ds_arena_copy(arena, ranks, rsa->pairs * sizeof *ranks, err);
    if (!shared)
        return false;

    /* A constant row has no correlations, and the other side's ranks must then be taken again. */
    share_gaps(values, shared, rsa->pairs);
    if (share_gaps(shared, values, rsa->pairs) && !ds_ranks(shared, rsa->pairs, shared, err))
        return false;
    if (!ds_ranks(values, rsa->pairs, values, err))
        return false;

    ranked_pairs ranked = {values, shared, (double)rsa->pairs / 2};
    return score_ranks(rsa, ranked, score, arena, err);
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
