/* Fits on a Slurm cluster. Tasks never open the store: each reads a frozen file and writes a checksummed
 * result beside it, in the exchange folder, and those files alone say how far the work is. */
#ifndef DIMSCOPE_JOBS_SLURM_SLURM_H
#define DIMSCOPE_JOBS_SLURM_SLURM_H

#include <limits.h>

#include "jobs/kind.h"
#include "jobs/kinds/compute.h"

/* The absolute exchange folder, which need not exist: `slurm` in the store, or where that is a link to. */
bool ds_exchange_find(const ds_store *store, char folder[PATH_MAX], ds_error *err);
/* Where it would be under `parent`. */
bool ds_exchange_under(const ds_store *store, const char *parent, char folder[PATH_MAX], ds_error *err);
/* Makes it exist: under `parent` from now on, unless that is NULL. */
bool ds_exchange_make(const ds_store *store, const char *parent, char folder[PATH_MAX], ds_error *err);

/* Equal for equal work, and the name of its files. */
uint64_t ds_task_id(const ds_model_work *work);
bool ds_task_freeze(ds_store *store, const ds_model_work *work, size_t rank, const char *folder,
                    ds_error *err);
/* On a node. Does nothing if the task is finished or withdrawn, and resumes from its checkpoint. */
bool ds_task_run(const char *folder, uint64_t task, ds_pool *pool, const ds_progress *progress,
                 ds_error *err);
/* Whether its result has yet to be taken in. */
bool ds_task_is_open(const char *folder, uint64_t task);
bool ds_task_has_result(const char *folder, uint64_t task);
/* Removes its input, and keeps its checkpoint. Unless NULL, `why` gets its model and any cause of failure. */
void ds_task_withdraw(const char *folder, uint64_t task, ds_buffer *why);

/* Publishes every result that has arrived, unless its model has changed since. Safe to repeat. */
bool ds_slurm_take_in(ds_store *store, const ds_progress *progress, ds_error *err);

typedef struct {
    const char *program; /* dimscope, as the nodes see it */
    const char *folder;
    size_t option_count; /* of sbatch, one line each; they override ours */
    const char *const *options;
} ds_slurm_setup;

/* Appends the batch script for the plan's work. */
bool ds_slurm_script(const ds_compute_plan *plan, const ds_slurm_setup *setup, ds_buffer *script,
                     ds_error *err);

/* An array is named as `sbatch --parsable` names it: "ID" or "ID;CLUSTER". */
const char *ds_slurm_submit(const char *script, const ds_slurm_setup *setup, ds_arena *arena, ds_error *err);
bool ds_slurm_cancel(const char *array, ds_error *err);

typedef struct {
    size_t running, waiting;
    char mishap[32]; /* the state of a task that ended badly, such as TIMEOUT, or "" */
} ds_slurm_status;
bool ds_slurm_ask(const char *array, ds_slurm_status *status, ds_error *err);

/* The stages' work, less what an earlier job has submitted: as a script in plan->preview, or frozen and
 * submitted, with the array and its tasks in the plan. */
bool ds_slurm_preview(const ds_job *job, const ds_slurm_request *slurm, const ds_compute_plan *stages,
                      ds_job_plan *plan, ds_error *err);
bool ds_slurm_hand_over(const ds_job *job, const ds_slurm_request *slurm, const ds_compute_plan *stages,
                        ds_job_plan *plan, ds_error *err);

/* Takes a job's results in as they arrive, until all have or Slurm has ended its array. If some never came,
 * *shortfall says which and why; otherwise it is NULL. It lets go of the job's store. */
bool ds_slurm_watch(ds_job *job, const char **shortfall, ds_error *err);

#endif
