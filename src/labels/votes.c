#include "labels/votes.h"

#include <math.h>

#include "base/random.h"

enum { MOST_FOR_EXACT = 100, SAMPLED_SPLITS = 2000 };

size_t ds_votes_total(const ds_votes *votes)
{
    size_t total = 0;
    for (size_t i = 0; i < DS_CLASS_COUNT; i++)
        total += votes->of[i];
    return total;
}

double ds_votes_chance(const ds_votes *votes, size_t class)
{
    size_t tied = 0;
    for (size_t i = 0; i < DS_CLASS_COUNT; i++) {
        if (votes->of[i] > votes->of[class])
            return 0;
        tied += votes->of[i] == votes->of[class];
    }
    return 1 / (double)tied;
}

static double halves_agree(const ds_votes *votes, const ds_votes *half)
{
    ds_votes rest;
    for (size_t i = 0; i < DS_CLASS_COUNT; i++)
        rest.of[i] = votes->of[i] - half->of[i];
    double chance = 0;
    for (size_t i = 0; i < DS_CLASS_COUNT; i++)
        chance += ds_votes_chance(half, i) * ds_votes_chance(&rest, i);
    return chance;
}

static double binomial(size_t n, size_t k)
{
    double ways = 1;
    for (size_t i = 0; i < k; i++)
        ways *= (double)(n - i) / (double)(i + 1);
    return ways;
}

/* Sums over the ways to put `left` more votes, of this class and later ones, into the half. */
static double agreeing_splits(const ds_votes *votes, ds_votes *half, size_t class, size_t left)
{
    if (class == DS_CLASS_COUNT)
        return left ? 0 : halves_agree(votes, half);
    double sum = 0;
    for (size_t k = class + 1 == DS_CLASS_COUNT ? left : 0; k <= DS_MIN(left, votes->of[class]); k++) {
        half->of[class] = k;
        sum += binomial(votes->of[class], k) * agreeing_splits(votes, half, class + 1, left - k);
    }
    return sum;
}

static ds_votes random_half(const ds_votes *votes, size_t total, ds_random *random)
{
    ds_votes half = {0};
    for (size_t drawn = 0; drawn < total / 2; drawn++) {
        size_t pick = ds_random_below(random, (uint32_t)(total - drawn)), i = 0;
        for (; i + 1 < DS_CLASS_COUNT && pick >= votes->of[i] - half.of[i]; i++)
            pick -= votes->of[i] - half.of[i];
        half.of[i]++;
    }
    return half;
}

double ds_votes_split_half(const ds_votes *votes)
{
    size_t total = ds_votes_total(votes);
    ds_votes half = {0};
    if (total <= MOST_FOR_EXACT)
        return fmin(agreeing_splits(votes, &half, 0, total / 2) / binomial(total, total / 2), 1);
    ds_random random = ds_random_start(0, total);
    double sum = 0;
    for (size_t i = 0; i < SAMPLED_SPLITS; i++) {
        half = random_half(votes, total, &random);
        sum += halves_agree(votes, &half);
    }
    return sum / SAMPLED_SPLITS;
}
