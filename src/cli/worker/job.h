/* The two ends of a worker's life as a job. ds_call_become_job lies between them. */
#ifndef DIMSCOPE_CLI_WORKER_JOB_H
#define DIMSCOPE_CLI_WORKER_JOB_H

#include "dimscope/cli/call.h"

/* In a detached worker, takes over the record that its parent made. */
bool ds_job_adopt(ds_call *call, ds_error *err);
/* Records the outcome, if the call is a job. */
void ds_job_end(ds_call *call, bool ok, const ds_error *err);

#endif
