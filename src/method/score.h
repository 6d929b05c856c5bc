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

/* Another model, as a possible source of one model's null. */
typedef struct {
    size_t model;   /* the caller's index */
    size_t network; /* equal for the models of one network */
    uint64_t lot;   /* ds_pair_seed */
    size_t turn;    /* how many of its network have lower lots */
    double weight;  /* as a source */
} ds_peer;

/* Moves the sources to the front, sets their last two fields, and returns how many they are: the ten with the
 * lowest lots, taking one from each network before a second from any. The weights sum to 1, and each network
 * among them has the same share. */
size_t ds_choose_sources(ds_peer *peers, size_t count);
/* A model's thresholds start at 0, and get those against each source in that order. */
void ds_add_source(double *thresholds, const ds_peer *source, const double *against_source, size_t width);

/* How a model's columns fare in one other model. Each array has an entry for each column. */
typedef struct {
    const int32_t *partner; /* -1 for none, which is no score */
    const double *cos2;
    const float *presence; /* NULL if it was not measured */
} ds_peer_match;

/* A column's means over the models of one network; NaN where none of them gives a value. */
typedef struct {
    double adjusted, raw, presence;
} ds_network_vote;

ds_network_vote ds_vote_of_network(const ds_peer_match *models, size_t count, size_t column,
                                   double threshold);

/* A sum in fixed point, to 2^-80. It does not depend on the order of its terms, and a term can be taken out
 * again, so a score that is brought up to date has the same bits as one from scratch. */
typedef struct {
    int64_t count, coarse, fine;
} ds_exact_sum;

/* NaN without terms. */
double ds_exact_mean(ds_exact_sum sum);

/* The votes of the networks so far. It is stored as it stands. */
typedef struct {
    ds_exact_sum adjusted, squared, raw, presence;
} ds_tally;

typedef enum { DS_WITHDRAW = -1, DS_CAST = 1 } ds_ballot;

/* `tallies` has one for each column, and then one of the mean adjusted score over the columns. */
void ds_tally_network(ds_tally *tallies, const double *thresholds, size_t width, const ds_peer_match *models,
                      size_t count, ds_ballot ballot);
/* The sum of the adjusted scores' squared deviations from their mean. */
double ds_tally_scatter(const ds_tally *tally);

#endif
