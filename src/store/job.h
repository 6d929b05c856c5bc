/* Jobs: workers with a record that every explorer on the store sees. */
#ifndef DIMSCOPE_STORE_JOB_H
#define DIMSCOPE_STORE_JOB_H

#include "store/record.h"

/* The numbers are stored. */
typedef enum {
    DS_JOB_QUEUED,
    DS_JOB_RUNNING,
    DS_JOB_DONE,
    DS_JOB_FAILED,
    DS_JOB_CANCELLED,
    DS_JOB_INTERRUPTED, /* its worker vanished */
} ds_job_state;

typedef struct {
    DS_KEYED_BY(id);
    uint32_t state;
    size_t word_count; /* the command as `jobs` shows it */
    const char **words;
    const char *directory; /* where it was started */
    const char *host;
    uint64_t pid;       /* 0 until its worker has started */
    bool queued_behind; /* an earlier job was active when it was added */
    uint64_t rank;
    size_t model_count; /* ids of the models that it works on */
    uint64_t *models;
    uint64_t created, started, ended; /* seconds since 1970, or 0 */
    double fraction, seconds_left;    /* the latter NaN if unknown */
    const char *activity;             /* what it is doing or, once it has ended, why it failed */
    const char *log;                  /* lines */
    const char *array;                /* Slurm's name for its job array, or "" for a local job */
    size_t task_count;
    uint64_t *tasks;
    const char *kind;     /* the name of its ds_job_form */
    const char *analysis; /* the one whose result it makes, or "" */
    size_t request_size;  /* 0 in a job of release 0.1, which kept only the words */
    uint8_t *request;     /* see jobs/request.h */
} ds_job_record;

extern const ds_record_type ds_job_type;

const char *ds_job_state_name(ds_job_state state);
bool ds_job_is_active(const ds_job_record *job);
bool ds_job_is_on_slurm(const ds_job_record *job);
/* A Slurm job goes on without its worker, and wants a new one. */
bool ds_job_lacks_watcher(const ds_job_record *job);
/* Active, or in want of a watcher: its work has not ended. */
bool ds_job_goes_on(const ds_job_record *job);

/* Oldest first, in `arena`. A job whose worker has vanished comes back as interrupted. */
bool ds_jobs_list(ds_store *store, ds_arena *arena, ds_job_record **jobs, size_t *count, ds_error *err);

/* The same for one job or, with an id of 0, the newest. Fails if there is none. */
ds_job_record *ds_job_require(ds_store *store, uint64_t id, ds_arena *arena, ds_error *err);

/* Gives the job its id, puts it, and forgets the oldest ended ones. The job counts as alive for as long as
 * any process holds the descriptor *life. */
bool ds_job_add(ds_store *store, ds_job_record *job, int *life, ds_error *err);
/* The same descriptor for a job that is there; *life is -1 if another process holds one. */
bool ds_job_claim(ds_store *store, const ds_job_record *job, int *life, ds_error *err);
/* Records its end. `why` is shown as its activity. */
bool ds_job_put_ended(ds_store *store, ds_job_record *job, ds_job_state state, const char *why,
                      ds_error *err);

/* Puts a Slurm job into the queue, but only if that is empty. */
bool ds_job_take_turn(const ds_job_record *job, int life);
/* Whether the workers of all earlier jobs in the queue have gone. */
bool ds_job_is_first(ds_store *store, uint64_t id);

#endif
