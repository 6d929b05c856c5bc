/* What a match has to do, and the parts that do it. */
#ifndef DIMSCOPE_COMPUTE_MATCH_PLAN_H
#define DIMSCOPE_COMPUTE_MATCH_PLAN_H

#include <stdatomic.h>

#include "compute/match/match.h"
#include "method/null.h"
#include "method/score.h"

enum { DS_DUE_PAIR = 1, DS_DUE_NULL = 2 };

/* A model that takes part. */
typedef struct {
    const ds_model *model;
    size_t network; /* the first member of its network */
    bool again;
    size_t seeds; /* those of its ceiling, the kept one included */
    uint64_t ceiling_inputs;
    double *ceiling; /* NULL while it is due, or if there is one seed */
    bool ceiling_due, scores_due;
} ds_matched_model;

typedef struct {
    ds_arena arena;
    const ds_study *study;
    const ds_match_request *request;
    ds_null_options null;
    size_t count; /* in order of names, so that the lower of two is a pair's first */
    ds_matched_model *members;
    uint8_t *due;   /* count × count, symmetric */
    ds_peer *peers; /* room for one member's */
    size_t rows, widest;
    size_t pairs_due, nulls_due, seed_pairs_due, most_seeds;
} ds_match_plan;

/* With `unfitted`, flagged models that have no fit yet take part. Free the arena afterwards, in any case. */
bool ds_match_plan_make(ds_match_plan *plan, const ds_study *study, const ds_match_request *request,
                        bool unfitted, ds_error *err);
/* Fills plan->peers, weighed, and returns how many there are. */
size_t ds_match_peers(const ds_match_plan *plan, size_t member);
ds_key ds_match_key(const ds_match_plan *plan, size_t first, size_t second);
uint64_t ds_match_null_inputs(const ds_match_plan *plan, size_t first, size_t second);
/* For a transaction that writes results: fails if a member has left the store since the plan was made. */
bool ds_match_check_members(const ds_match_plan *plan, ds_error *err);

/* Two embeddings to match, and where the results go. */
typedef struct {
    const ds_unit_columns *sides[2];
    unsigned due;
    uint64_t seed;
    ds_pair_side matched[2];
    double *threshold[2];
} ds_match_task;

/* The threads, with their workspaces, and room for the embeddings that are held at one time. */
typedef struct {
    ds_arena arena;
    const ds_match_plan *plan;
    ds_pool *pool;
    struct ds_match_hand *hands;
    size_t slot_count;
    float **slots;
    ds_unit_columns *held; /* per slot */

    ds_match_task *tasks;
    const ds_progress *progress;
    const char *activity;
    double pair_cost, null_cost, whole_cost;
    atomic_size_t pairs_done, nulls_done;
    atomic_bool stopped;
    ds_error stop; /* why */
} ds_match_workers;

/* How many embeddings are held at once, and the bytes of the whole match with them. */
size_t ds_match_slots(const ds_match_plan *plan, size_t threads, uint64_t *bytes);
/* Free the arena afterwards, in any case. */
bool ds_match_workers_start(ds_match_workers *workers, const ds_match_plan *plan, ds_pool *pool,
                            const ds_progress *progress, ds_error *err);
/* Reads one seed of a fit into a slot. It is ready once ds_match_workers_scale has been over it. */
bool ds_match_workers_load(ds_match_workers *workers, size_t slot, const ds_fit_record *fit, size_t seed,
                           ds_error *err);
void ds_match_workers_scale(ds_match_workers *workers, size_t first_slot, size_t count);
/* For the embeddings in two slots, with room for its results in `arena`. */
bool ds_match_task_start(ds_match_task *task, const ds_match_workers *workers, size_t first_slot,
                         size_t second_slot, unsigned due, uint64_t seed, ds_arena *arena, ds_error *err);
bool ds_match_workers_run(ds_match_workers *workers, ds_match_task *tasks, size_t count, ds_error *err);

/* The three steps, in order. */
bool ds_match_pairs(ds_match_plan *plan, ds_match_workers *workers, ds_error *err);
bool ds_match_ceiling(ds_match_plan *plan, ds_matched_model *member, ds_match_workers *workers,
                      ds_error *err);
bool ds_match_score(ds_match_plan *plan, const ds_progress *progress, ds_error *err);

#endif
