#include "method/score.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/order.h"
#include "dimscope/base/memory.h"

/* Each half of an exact sum counts in steps this much finer, which leaves room for 2^22 terms up to 1. */
static const double STEPS = 0x1p40;

double ds_adjusted_score(double cos2, double threshold)
{
    const double least_room = 1e-5;

    if (isnan(cos2) || isnan(threshold))
        return NAN;

    /* Constant columns match perfectly under any shuffle, and the quotient would be rounding noise. */
    if (1 - threshold < least_room)
        return 0;

    double adjusted = (cos2 - threshold) / (1 - threshold);
    return fmin(fmax(adjusted, 0), 1);
}

uint64_t ds_pair_seed(uint64_t seed, const char *name, const char *other)
{
    uint64_t hash = ds_hash_number(0, seed);

    if (strcmp(name, other) <= 0)
        return ds_hash_text(ds_hash_text(hash, name), other);
    return ds_hash_text(ds_hash_text(hash, other), name);
}

static int by_network(const void *left, const void *right)
{
    const ds_peer *a = left, *b = right;

    if (a->network != b->network)
        return DS_COMPARE(a->network, b->network);
    return DS_COMPARE(a->lot, b->lot);
}

static int by_turn(const void *left, const void *right)
{
    const ds_peer *a = left, *b = right;

    if (a->turn != b->turn)
        return DS_COMPARE(a->turn, b->turn);
    return DS_COMPARE(a->lot, b->lot);
}

static void weigh_sources(ds_peer *sources, size_t count)
{
    size_t networks = 0;
    for (size_t i = 0; i < count; i++)
        networks += sources[i].turn == 0;

    for (size_t i = 0; i < count; i++) {
        size_t siblings = 0;
        for (size_t j = 0; j < count; j++)
            siblings += sources[j].network == sources[i].network;

        sources[i].weight = 1 / (double)(networks * siblings);
    }
}

size_t ds_choose_sources(ds_peer *peers, size_t count)
{
    qsort(peers, count, sizeof *peers, by_network);
    for (size_t i = 0; i < count; i++) {
        peers[i].turn = 0;
        if (i > 0 && peers[i - 1].network == peers[i].network)
            peers[i].turn = peers[i - 1].turn + 1;
    }

    size_t sources = DS_MIN(count, (size_t)DS_NULL_SOURCES);
    qsort(peers, count, sizeof *peers, by_turn);
    weigh_sources(peers, sources);
    return sources;
}

void ds_add_source(double *thresholds, const ds_peer *source, const double *against_source, size_t width)
{
    for (size_t k = 0; k < width; k++)
        thresholds[k] += source->weight * against_source[k];
}

static double mean_of(double sum, size_t count)
{
    return count ? sum / (double)count : NAN;
}

ds_network_vote ds_vote_of_network(const ds_peer_match *models, size_t count, size_t column, double threshold)
{
    ds_network_vote sum = {0};
    size_t partners = 0, measured = 0;

    for (const ds_peer_match *model = models; model < models + count; model++) {
        if (model->partner[column] >= 0) {
            sum.adjusted += ds_adjusted_score(model->cos2[column], threshold);
            sum.raw += model->cos2[column];
            partners++;
        }

        if (model->presence && !isnan(model->presence[column])) {
            sum.presence += model->presence[column];
            measured++;
        }
    }

    return (ds_network_vote){
        .adjusted = mean_of(sum.adjusted, partners),
        .raw = mean_of(sum.raw, partners),
        .presence = mean_of(sum.presence, measured),
    };
}

static void add_term(ds_exact_sum *sum, double term, ds_ballot ballot)
{
    if (isnan(term))
        return;

    int64_t coarse = (int64_t)(term * STEPS);
    int64_t fine = (int64_t)((term * STEPS - (double)coarse) * STEPS);

    sum->count += ballot;
    sum->coarse += ballot * coarse;
    sum->fine += ballot * fine;
}

double ds_exact_mean(ds_exact_sum sum)
{
    double total = ((double)sum.coarse + (double)sum.fine / STEPS) / STEPS;
    return mean_of(total, (size_t)sum.count);
}

static void add_score(ds_tally *tally, double adjusted, ds_ballot ballot)
{
    add_term(&tally->adjusted, adjusted, ballot);
    add_term(&tally->squared, adjusted * adjusted, ballot);
}

void ds_tally_network(ds_tally *tallies, const double *thresholds, size_t width, const ds_peer_match *models,
                      size_t count, ds_ballot ballot)
{
    double sum = 0;
    size_t scored = 0;

    for (size_t k = 0; k < width; k++) {
        ds_network_vote vote = ds_vote_of_network(models, count, k, thresholds[k]);

        add_score(&tallies[k], vote.adjusted, ballot);
        add_term(&tallies[k].raw, vote.raw, ballot);
        add_term(&tallies[k].presence, vote.presence, ballot);

        if (!isnan(vote.adjusted)) {
            sum += vote.adjusted;
            scored++;
        }
    }

    add_score(&tallies[width], mean_of(sum, scored), ballot);
}

double ds_tally_scatter(const ds_tally *tally)
{
    double mean = ds_exact_mean(tally->adjusted);
    double variance = ds_exact_mean(tally->squared) - mean * mean;

    return fmax(variance, 0) * (double)tally->adjusted.count;
}
