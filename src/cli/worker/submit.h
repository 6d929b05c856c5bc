/* From a command to a job. */
#ifndef DIMSCOPE_CLI_WORKER_SUBMIT_H
#define DIMSCOPE_CLI_WORKER_SUBMIT_H

#include "cli/call.h"
#include "cli/request.h"
#include "jobs/engine.h"

/* What the command's `read_job` makes, with --rank, --threads, --memory and the words to show. */
bool ds_call_read_job(ds_call *call, ds_job_request *request, ds_error *err);
/* That of a stored job, even if release 0.1 stored it. */
bool ds_call_stored_job(ds_call *call, const ds_job_record *record, ds_job_request *request, ds_error *err);

/* As --dry-run and --background say. */
ds_job_mode ds_call_job_mode(const ds_call *call);
ds_job_caller ds_call_as_caller(ds_call *call);

/* Hands the request to the engine, with the store that the call has opened, and prints a dry run's answer.
 * Unless it is NULL, *outcome gets what the job left, or NULL if that was not run here. */
bool ds_call_submit(ds_call *call, const ds_job_request *request, ds_job_mode mode, void **outcome,
                    ds_error *err);

#endif
