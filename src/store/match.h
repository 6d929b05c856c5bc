/* The results of the third stage. In a pair, `first` is the model whose name sorts first (strcmp). */
#ifndef DIMSCOPE_STORE_MATCH_H
#define DIMSCOPE_STORE_MATCH_H

#include "method/presence.h"
#include "method/score.h"
#include "store/record.h"

enum { DS_MATCH_METHOD = 1 };

typedef struct {
    const char *null; /* "shuffle" or "moments" */
    size_t permutations;
    uint64_t seed;
} ds_match_recipe;

typedef struct {
    uint64_t fit; /* w.hash of the fit that was matched */
    size_t width;
    int32_t *partner; /* per column, the other side's column, or -1 */
    double *cos2;
    ds_holdings held; /* how the other side holds each column; all NULL in a record of the first release */
} ds_pair_side;

typedef struct {
    DS_KEYED_BY(first, second, rank);
    uint32_t method;
    ds_pair_side side[2];
    double likeness; /* the columns' mean r² with their partners, on the side where that is lower */
} ds_pair_record;

typedef struct {
    DS_KEYED_BY(first, second, rank);
    uint64_t inputs; /* a hash of both names and fits, the recipe and the method */
    size_t width[2];
    double *threshold[2]; /* per column of each side, with the other as the source */
} ds_null_record;

/* What the match decided about a model's say in the others' scores, and from what. */
typedef struct {
    uint64_t twin_of; /* the model whose network it joins, or 0 */
    bool doubted;     /* its rows look out of order */
    size_t like_count;
    uint64_t *likes; /* the models with lower ids that it could be a copy of, rising */
    size_t distance_count;
    float *distances; /* of its features, as in method/likeness.h */
} ds_vote_record;

/* What lets scores take in a new model without reading the old ones' pairs again. */
typedef struct {
    uint64_t basis;    /* a hash of the model's name, fit and features, the recipe and more */
    uint64_t identity; /* ds_model.identity, or 0 if it did not vote */
    uint64_t peers;    /* ds_model.peers */
    uint64_t last_lot; /* a new peer with a higher lot is no source of the null */
    ds_tally *tallies; /* width + 1 */
} ds_running_sums;

typedef struct {
    DS_KEYED_BY(model, rank);
    ds_provenance made; /* inputs: ds_study_match_inputs */
    ds_match_recipe recipe;
    uint64_t fit; /* w.hash of the fit that these are for */
    size_t width;
    double *universality, *raw_universality, *threshold; /* NaN for a column with no partner in any peer */
    uint64_t ceiling_inputs;                             /* lets an unchanged ceiling be carried over */
    double *ceiling;                                     /* NaN without other seeds */

    /* In a record of the first release, this is false and the rest is 0 and NULL. */
    bool has_intervals;
    double *low, *high, *seed_variance; /* width + 1: the last is for the model's mean */
    double *recurrence;
    uint64_t seed_inputs; /* lets an unchanged seed variance and recurrence be carried over */
    ds_vote_record vote;
    ds_running_sums sums;
} ds_scores_record;

extern const ds_record_type ds_pair_type, ds_null_type, ds_scores_type;

/* U, the mean universality of the dimensions that have one. NaN for NULL. */
double ds_scores_mean(const ds_scores_record *scores);

#endif
