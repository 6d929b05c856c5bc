/* The test is by shuffling, since sparse loadings and small classes meet by chance far more often than a
 * normal distribution allows. Shuffles are spared where Bennett's inequality (1962), summed over the
 * candidates, leaves no doubt of their outcome. It is for independent draws, whose tails are the heavier. */
#include "meaning/chance.h"

#include <math.h>

#include "base/random.h"

/* p ≤ 0.02: of 99 shuffles, one may do as well. */
enum { ROUNDS = 3, MOST_AS_GOOD = 1 };

static const double BEYOND_DOUBT = 0.002;
/* A shuffle that gives the same products in another order may fall short by this. */
static const double ROUNDING = 1e-5;

/* That a sum of `rows` products, none above `largest`, reaches `strength`. Its variance is 1 / (rows - 1). */
static double tail_bound(size_t rows, double largest, double strength)
{
    if (largest <= 0)
        return 0;

    double variance = 1 / (double)(rows - 1), u = largest * strength / variance;
    return exp(-variance / (largest * largest) * ((1 + u) * log1p(u) - u));
}

static double largest_product(ds_extremes a, ds_extremes b)
{
    return DS_MAX(a.most * b.most, a.least * b.least);
}

static double chance_bound(const ds_candidates *candidates, ds_extremes loadings, double strength)
{
    /* No value of a candidate exceeds its length, and that alone settles most dimensions of a large study. */
    double largest = largest_product(loadings, (ds_extremes){-1, 1});
    double roughly = 2 * (double)candidates->count * tail_bound(candidates->rows, largest, strength);
    if (roughly <= BEYOND_DOUBT)
        return roughly;

    ds_extremes reversed = {-loadings.most, -loadings.least};
    double sum = 0;
    for (size_t i = 0; i < candidates->count && sum <= BEYOND_DOUBT; i++) {
        const ds_candidate *candidate = &candidates->list[i];

        sum += tail_bound(candidates->rows, largest_product(loadings, candidate->extremes), strength);
        if (candidate->has_low_end)
            sum += tail_bound(candidates->rows, largest_product(reversed, candidate->extremes), strength);
    }
    return sum;
}

static bool any_reaches(const ds_candidates *candidates, const float *r, double strength)
{
    double needed = strength - ROUNDING;

    for (size_t i = 0; i < candidates->count; i++) {
        if (r[i] >= needed || (-r[i] >= needed && candidates->list[i].has_low_end))
            return true;
    }
    return false;
}

static float *shuffle(const ds_loadings *loadings, size_t rows, ds_random *random, ds_arena *arena,
                      ds_error *err)
{
    uint32_t *order = ds_new(arena, uint32_t, rows, err);
    float *shuffled = ds_new(arena, float, (rows * DS_SHUFFLES_AT_ONCE), err);
    if (!order || !shuffled)
        return NULL;

    for (size_t row = 0; row < rows; row++)
        order[row] = (uint32_t)row;

    for (size_t k = 0; k < DS_SHUFFLES_AT_ONCE; k++) {
        ds_random_shuffle(random, order, rows);
        for (size_t row = 0; row < rows; row++)
            shuffled[row * DS_SHUFFLES_AT_ONCE + k] = loadings->values[order[row] * loadings->stride];
    }
    return shuffled;
}

static bool count_as_good(const ds_candidates *candidates, const ds_loadings *loadings, double strength,
                          ds_random *random, size_t *count, ds_arena *scratch, ds_error *err)
{
    const float *shuffled = shuffle(loadings, candidates->rows, random, scratch, err);
    if (!shuffled)
        return false;

    ds_correlations found;
    if (!ds_candidates_correlate(candidates, shuffled, DS_SHUFFLES_AT_ONCE, scratch, &found, err))
        return false;

    for (size_t k = 0; k < DS_SHUFFLES_AT_ONCE; k++)
        *count += any_reaches(candidates, found.r + k * candidates->count, strength);
    return true;
}

bool ds_beats_chance(const ds_candidates *candidates, const ds_loadings *loadings, double strength,
                     bool *beats, ds_error *err)
{
    *beats = chance_bound(candidates, loadings->extremes, strength) <= BEYOND_DOUBT;
    if (*beats)
        return true;

    ds_random random = ds_random_start(loadings->seed, 0);
    size_t as_good = 0;
    for (size_t round = 0; round < ROUNDS && as_good <= MOST_AS_GOOD; round++) {
        ds_arena scratch = {0};
        bool ok = count_as_good(candidates, loadings, strength, &random, &as_good, &scratch, err);
        ds_arena_free(&scratch);
        if (!ok)
            return false;
    }

    *beats = as_good <= MOST_AS_GOOD;
    return true;
}
