/* What a match has to do, and the parts that do it. */
#ifndef DIMSCOPE_COMPUTE_MATCH_PLAN_H
#define DIMSCOPE_COMPUTE_MATCH_PLAN_H

#include "compute/match/match.h"
#include "method/null.h"
#include "method/score.h"

/* What two embeddings need. Presence goes with a pair. */
enum { DS_DUE_PAIR = 1, DS_DUE_NULL = 2, DS_DUE_PRESENCE = 4 };

typedef enum {
    DS_SUMS_HOLD,
    DS_SUMS_GROW, /* by the newcomers' votes */
    DS_SUMS_ANEW,
} ds_summing;

/* A model that takes part. */
typedef struct {
    ds_model *model;
    bool again;
    uint64_t basis;   /* as in ds_running_sums */
    bool is_settled;  /* scored on that basis before, so its pairs with other such models are stored */
    bool is_newcomer; /* it votes, but not as it did then */
    size_t network;   /* an index of plan->networks */
    ds_vote_record vote;

    ds_summing summing;
    ds_peer sources[DS_NULL_SOURCES]; /* if it is summed anew, or the plan checks all */
    size_t source_count;

    uint64_t ceiling_inputs;
    double *ceiling; /* NULL while it is due, or if there is one seed */
    bool ceiling_due;
} ds_matched_model;

typedef struct {
    ds_matched_model **members; /* by name */
    size_t count;
    bool has_newcomer;
} ds_matched_network;

typedef struct {
    ds_arena arena;
    ds_study study; /* a copy of its models alone, whose votes the match changes */
    const ds_match_request *request;
    ds_null_options null;
    size_t rows, widest, most_seeds;

    bool checks_all; /* looks for every pair and null in the store, even between settled members */
    bool found_gap;  /* one that was taken to be there was not */

    size_t count; /* in order of names, so that the lower of two is a pair's first */
    ds_matched_model *members;
    size_t network_count;
    ds_matched_network *networks;
    size_t newcomer_count, growing_count;
    size_t *newcomers; /* members */
    size_t *growing;   /* the networks that have one */

    uint8_t *due;          /* for each two members; see ds_match_due */
    size_t *meetings_left; /* per member, the others with which anything is due */
    size_t pairs_due, nulls_due, seed_pairs_due, seed_nulls_due, scores_due;
} ds_match_plan;

typedef struct {
    bool with_unfitted; /* flagged models that have no fit yet take part */
    bool checks_all;
} ds_match_plan_options;

/* Free the arena afterwards, in any case. */
bool ds_match_plan_make(ds_match_plan *plan, const ds_study *study, const ds_match_request *request,
                        ds_match_plan_options options, ds_error *err);
/* Once the pairs are stored and the members' votes have changed: plans the sums, and their nulls, again. */
bool ds_match_plan_revise(ds_match_plan *plan, ds_error *err);
/* Its first half: sorts the members into networks, and sets `summing` and the sources. */
void ds_match_plan_sums(ds_match_plan *plan);

/* For two different members, in any order. */
uint8_t *ds_match_due(const ds_match_plan *plan, size_t a, size_t b);
ds_key ds_match_key(const ds_match_plan *plan, size_t first, size_t second);
uint64_t ds_match_recipe_hash(const ds_match_plan *plan);
uint64_t ds_match_null_inputs(const ds_match_plan *plan, size_t first, size_t second);
/* Members in any order. Each sets NULL unless the store has the record for the present fits. */
bool ds_match_find_pair(const ds_match_plan *plan, size_t a, size_t b, ds_arena *arena, ds_pair_record **pair,
                        ds_error *err);
bool ds_match_find_null(const ds_match_plan *plan, size_t a, size_t b, ds_arena *arena, ds_null_record **null,
                        ds_error *err);
/* For one that should be there by now: notes the gap, and fails. */
bool ds_match_fail_for_gap(ds_match_plan *plan, ds_error *err);
/* For a transaction that writes results: fails if the member has been removed or refitted since the plan. */
bool ds_match_check_member(const ds_match_plan *plan, const ds_matched_model *member, ds_error *err);
bool ds_match_check_members(const ds_match_plan *plan, ds_error *err);

#endif
