/* A kind of job: how its request is planned and run. Worker only.
 * To add one, define a ds_job_form and a ds_job_kind in a file of jobs/kinds/, and list it in jobs/kinds.def.
 * If the explorer is to ask for it too, the form goes into a file of its own, which must not need BLAS. */
#ifndef DIMSCOPE_JOBS_KIND_H
#define DIMSCOPE_JOBS_KIND_H

#include "dimscope/base/pool.h"
#include "jobs/request.h"
#include "study/study.h"

/* When work is worth a record, and a place in the queue. */
typedef enum {
    DS_QUEUE_ALWAYS,
    DS_QUEUE_IF_DETACHED, /* it is quick, or leaves the store alone */
    DS_QUEUE_NEVER,       /* there is nothing to compute */
} ds_job_queueing;

/* What a request comes to, on the store as it is. */
typedef struct {
    ds_job_queueing queueing;
    const char *summary; /* NULL, or a line that is said before the work starts */
    const char *preview; /* what a dry run prints, with line ends; NULL for the summary */
    double seconds;      /* the estimate, or 0 */

    /* What to show as running. */
    size_t model_count;
    uint64_t *models;
    const char *analysis; /* may be NULL */

    /* Work that was handed to Slurm. Such a job is always detached, and is watched instead of run. */
    const char *array;
    size_t task_count;
    uint64_t *tasks;

    void *work; /* the kind's own */
} ds_job_plan;

/* One request, being carried out. */
typedef struct {
    ds_job_request request;
    ds_job_mode mode;
    ds_store *store; /* NULL for work that needs none, and while a watcher has let go of it */
    ds_arena *arena;
    const ds_progress *progress;

    ds_pool *pool;
    uint64_t memory; /* the request's, or most of what the machine has free */
    ds_study *study; /* from ds_job_load_study */

    const ds_job_record *record; /* NULL until it is in the queue */
    void *outcome;               /* what `run` leaves for its caller to present, in the arena */
    struct ds_journal *journal;  /* private */
} ds_job;

typedef struct {
    const ds_job_form *form;
    /* Refuses a bad request, and changes nothing. It is called again only when the job's turn comes in
     * another process, or after the store has changed. */
    bool (*plan)(ds_job *job, ds_job_plan *plan, ds_error *err);
    /* NULL, or what must be done between a good plan and the job's record. It may change the plan. */
    bool (*accept)(ds_job *job, ds_job_plan *plan, ds_error *err);
    bool (*run)(ds_job *job, const ds_job_plan *plan, ds_error *err);
    /* For a kind whose plans may have Slurm tasks. */
    bool (*watch)(ds_job *job, ds_error *err);
} ds_job_kind;

#define KIND(name) extern const ds_job_kind ds_##name##_kind;
#include "jobs/kinds.def"
#undef KIND

const ds_job_kind *ds_job_kind_of(const ds_job_request *request);

/* A fresh snapshot at the job's rank, which frees its previous one. */
ds_study *ds_job_load_study(ds_job *job, ds_error *err);

/* For a watcher, which holds the store only while it has something to write. */
void ds_job_let_go(ds_job *job);
/* Waits while another host has the store. Cancelled if the job has meanwhile ended, or got another watcher.
 */
bool ds_job_take_hold(ds_job *job, ds_error *err);
/* A watcher stays out of the queue until it has work for this host. Returns with the store held. */
bool ds_job_wait_until_alone(ds_job *job, ds_error *err);

#endif
