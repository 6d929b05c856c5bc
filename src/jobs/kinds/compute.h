/* The request of `compute`. */
#ifndef DIMSCOPE_JOBS_KINDS_COMPUTE_H
#define DIMSCOPE_JOBS_KINDS_COMPUTE_H

#include "compute/compute.h"
#include "jobs/request.h"

#define DS_STAGE_CHOICES "kernel|symnmf|match"
/* What sbatch reads differently in a script and on its command line. */
#define DS_SBATCH_SPECIALS " \"'#\\"

typedef struct {
    bool wanted;
    const char *work_dir; /* NULL for the folder that was last used */
    size_t option_count;  /* for sbatch */
    const char **options;
} ds_slurm_request;

typedef struct {
    ds_compute_request compute; /* threads, memory and rate are the worker's to fill in */
    const char *recording;      /* NULL, or one or a family to fit as models */
    bool pools;                 /* their mean, and not each */
    ds_slurm_request slurm;

    /* The ids that the named models had when the job was queued, so that it survives a rename. */
    size_t id_count;
    uint64_t *ids;
} ds_compute_job;

extern const ds_job_form ds_compute_form;

/* For whatever is missing or stale, of every model. */
ds_job_request ds_compute_job_new(ds_arena *arena);
/* Takes in what a user typed for one of the options of `compute`. Those that are not the job's own, such as
 * --threads, are passed over. */
bool ds_compute_job_set(ds_compute_job *job, const char *option, const char *text, ds_arena *arena,
                        ds_error *err);
/* Fails with DS_USAGE if its options contradict each other. */
bool ds_compute_job_check(const ds_compute_job *job, ds_error *err);

#endif
