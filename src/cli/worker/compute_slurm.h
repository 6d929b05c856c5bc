/* `compute --slurm`: the command submits, and its job, a worker on the same words, watches. */
#ifndef DIMSCOPE_CLI_WORKER_COMPUTE_SLURM_H
#define DIMSCOPE_CLI_WORKER_COMPUTE_SLURM_H

#include "cli/call.h"
#include "compute/compute.h"

/* Of the plan's work, submits what no Slurm job has yet; with --dry-run, prints the script. */
bool ds_submit_plan(ds_call *call, const ds_compute_plan *plan, ds_error *err);
/* Takes the job's results in, and matches. */
bool ds_watch_job(ds_call *call, const ds_compute_request *request, ds_error *err);

#endif
