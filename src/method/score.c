#include "method/score.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/order.h"
#include "dimscope/base/memory.h"

double ds_adjusted_score(double cos2, double threshold)
{
    /* Constant columns match perfectly under any shuffle, and the quotient would be rounding noise. */
    const double least_room = 1e-5;
    if (isnan(cos2) || isnan(threshold))
        return NAN;
    return 1 - threshold < least_room ? 0 : fmin(fmax((cos2 - threshold) / (1 - threshold), 0), 1);
}

uint64_t ds_pair_seed(uint64_t seed, const char *name, const char *other)
{
    bool in_order = strcmp(name, other) <= 0;
    return ds_hash_text(ds_hash_text(ds_hash_number(0, seed), in_order ? name : other),
                        in_order ? other : name);
}

static int by_network(const void *left, const void *right)
{
    const ds_peer *a = left, *b = right;
    return a->network != b->network ? DS_COMPARE(a->network, b->network) : DS_COMPARE(a->lot, b->lot);
}

static int by_turn(const void *left, const void *right)
{
    const ds_peer *a = left, *b = right;
    return a->turn != b->turn ? DS_COMPARE(a->turn, b->turn) : DS_COMPARE(a->lot, b->lot);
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
        sources[i].source_weight = 1 / (double)(networks * siblings);
    }
}

void ds_weigh_peers(ds_peer *peers, size_t count)
{
    qsort(peers, count, sizeof *peers, by_network);
    size_t networks = 0;
    for (size_t i = 0; i < count; i++) {
        peers[i].turn = i > 0 && peers[i - 1].network == peers[i].network ? peers[i - 1].turn + 1 : 0;
        networks += peers[i].turn == 0;
    }
    size_t siblings = 0;
    for (size_t i = count; i-- > 0;) {
        if (i + 1 == count || peers[i + 1].turn == 0)
            siblings = peers[i].turn + 1;
        peers[i].weight = 1 / (double)(networks * siblings);
        peers[i].source_weight = 0;
    }
    qsort(peers, count, sizeof *peers, by_turn);
    weigh_sources(peers, DS_MIN(count, (size_t)DS_NULL_SOURCES));
}
