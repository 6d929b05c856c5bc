/* The life of a job: planned, recorded, queued and run. Worker only. */
#ifndef DIMSCOPE_JOBS_ENGINE_H
#define DIMSCOPE_JOBS_ENGINE_H

#include "jobs/kind.h"

/* Whoever hands a job to the engine. */
typedef struct {
    ds_store *store; /* open; NULL only for work that needs none */
    ds_arena *arena;
    const ds_progress *progress;
    /* NULL, or told when the work itself starts, with its estimate and the progress's context. */
    void (*on_start)(void *context, double seconds);
} ds_job_caller;

typedef struct {
    const char *preview; /* of a dry run */
    void *outcome;       /* the kind's own, if the job ran here; in the caller's arena */
    ds_study *study;     /* NULL, or what the outcome points into; the caller frees it */
} ds_job_answer;

/* Plans the request, and then runs it when its turn comes, or leaves it to a detached worker. */
bool ds_job_submit(const ds_job_request *request, ds_job_mode mode, ds_job_caller caller,
                   ds_job_answer *answer, ds_error *err);

/* In a detached worker: runs the job that it was started for. It opens the store itself. */
bool ds_job_work(const char *store_path, uint64_t id, ds_job_caller caller, ds_error *err);

/* Starts a new watcher for a Slurm job, unless it has one, and keeps the request in its record. */
bool ds_job_restart(ds_store *store, const ds_job_record *record, const ds_job_request *request,
                    ds_error *err);

/* Returns when its worker has gone, and any Slurm array with it. */
bool ds_job_cancel(ds_store *store, const ds_job_record *record, const ds_progress *progress, ds_error *err);

/* As ds_job_request_decode, for any kind. */
bool ds_job_request_read(ds_job_request *request, const void *bytes, size_t size, ds_arena *arena,
                         ds_error *err);

#endif
