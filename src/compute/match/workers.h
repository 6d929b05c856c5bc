/* The threads of a match, and its steps. */
#ifndef DIMSCOPE_COMPUTE_MATCH_WORKERS_H
#define DIMSCOPE_COMPUTE_MATCH_WORKERS_H

#include <stdatomic.h>

#include "compute/match/plan.h"

/* The other seeds are matched with this many of a model's sources, to see how far they move its scores. */
enum { DS_SEED_PEERS = 5 };

/* Room for one embedding. */
typedef struct {
    float *values;
    ds_unit_columns columns;
    ds_span span;
} ds_match_slot;

/* Two embeddings to match, and their results. */
typedef struct {
    const ds_match_slot *sides[2];
    unsigned due;
    uint64_t seed;
    ds_pair_side matched[2];
    double likeness;
    double *threshold[2];
} ds_match_task;

/* The threads, with their workspaces, and room for the embeddings that are held at one time. */
typedef struct {
    ds_arena arena;
    const ds_match_plan *plan;
    ds_pool *pool;
    struct ds_match_thread *threads;
    size_t slot_count;
    ds_match_slot *slots;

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
/* Call ds_match_workers_free afterwards, in any case. */
bool ds_match_workers_start(ds_match_workers *workers, const ds_match_plan *plan, ds_pool *pool,
                            const ds_progress *progress, ds_error *err);
void ds_match_workers_free(ds_match_workers *workers);

/* Reads one seed of a fit into a slot. It is ready once it has been prepared for what will be `due`. */
bool ds_match_workers_load(ds_match_workers *workers, size_t slot, const ds_fit_record *fit, size_t seed,
                           ds_error *err);
void ds_match_workers_prepare(ds_match_workers *workers, size_t first_slot, size_t count, unsigned due);
/* Both, for the seeds of a member in the first slots. */
bool ds_match_workers_load_seeds(ds_match_workers *workers, const ds_matched_model *member, ds_error *err);

ds_match_task ds_match_task_of(const ds_match_workers *workers, size_t first_slot, size_t second_slot,
                               unsigned due, uint64_t seed);
/* The results last until the next run. */
bool ds_match_workers_run(ds_match_workers *workers, ds_match_task *tasks, size_t count, ds_error *err);

/* The steps, in order. The second may make more nulls due. */
bool ds_match_pairs(ds_match_plan *plan, ds_match_workers *workers, ds_error *err);
bool ds_match_decide_votes(ds_match_plan *plan, ds_error *err);
bool ds_match_ceiling(ds_match_plan *plan, ds_matched_model *member, ds_match_workers *workers,
                      ds_error *err);
bool ds_match_score(ds_match_plan *plan, ds_match_workers *workers, ds_error *err);

/* Parts of those. `by_age` lists the members by id. */
bool ds_match_find_twins(ds_match_plan *plan, ds_matched_model *const *by_age, ds_error *err);
/* Sets the recurrence and the seed variance of scores that have their thresholds. */
bool ds_match_seeds(const ds_matched_model *member, ds_match_workers *workers, ds_scores_record *scores,
                    ds_error *err);
/* Tells the user of twins and doubts that are new. */
void ds_match_report_votes(const ds_match_plan *plan, const ds_progress *progress);
/* `records` is per member, with a width of 0 for those that have not changed. */
bool ds_match_compare_with_published(const ds_match_plan *plan, const ds_scores_record *records,
                                     const ds_progress *progress, ds_error *err);

#endif
