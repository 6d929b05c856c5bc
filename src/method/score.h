/* From matches and their nulls to universality. Needs no BLAS. */
#ifndef DIMSCOPE_METHOD_SCORE_H
#define DIMSCOPE_METHOD_SCORE_H

#include <stddef.h>
#include <stdint.h>

enum { DS_NULL_SOURCES = 10 };

/* clip((cos² - threshold)/(1 - threshold), 0, 1), and NaN if either is. */
double ds_adjusted_score(double cos2, double threshold);

/* Seeds the shuffles of two models, and is their lot in the choice of sources. The names may be swapped. */
uint64_t ds_pair_seed(uint64_t seed, const char *name, const char *other);

/* Another model, as it counts in one model's score. */
typedef struct {
    size_t model;   /* the caller's index */
    size_t network; /* equal for the models of one network */
    uint64_t lot;   /* ds_pair_seed */
    size_t turn;    /* how many of its network have lower lots */
    double weight;
    double source_weight; /* 0 if it is no source of the null */
} ds_peer;

/* Sets the last three fields, and reorders the peers by the others. The sources are the ten with the lowest
 * lots, taking one from each network before a second from any. Each kind of weight sums to 1, and is the
 * same for each network that has it. */
void ds_weigh_peers(ds_peer *peers, size_t count);

#endif
