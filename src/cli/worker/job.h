/* What the worker does around every command, and what its commands on Slurm jobs need. */
#ifndef DIMSCOPE_CLI_WORKER_JOB_H
#define DIMSCOPE_CLI_WORKER_JOB_H

#include "cli/call.h"

/* If this worker was started to run a job, takes over its record. */
bool ds_job_adopt(ds_call *call, ds_error *err);
/* Records the command's outcome, if it became a job. */
void ds_job_end(ds_call *call, bool ok, const ds_error *err);

#endif
