/* For a command that ends as `analyze` does. */
#ifndef DIMSCOPE_CLI_WORKER_ANALYZE_H
#define DIMSCOPE_CLI_WORKER_ANALYZE_H

#include "cli/call.h"

/* Submits the analysis and, if it ran here, prints its table and findings. The store must be open. */
bool ds_call_present_analysis(ds_call *call, const ds_job_request *request, ds_error *err);

#endif
