/* The front program cannot compute, so it hands a request to a worker and waits. */
#ifndef DIMSCOPE_CLI_DELEGATE_H
#define DIMSCOPE_CLI_DELEGATE_H

#include "analysis/analysis.h"
#include "cli/call.h"

/* It fails as ds_run_command does. */
bool ds_delegate_job(ds_call *call, const ds_job_request *request, ds_error *err);
/* Has the analysis computed and stored, at the rank of the call's study. It fails as ds_run_command does. */
bool ds_delegate_analysis(ds_call *call, const ds_request *analysis, ds_error *err);
/* The same for a store that cannot keep the result, which is returned instead. */
ds_result_record *ds_delegate_unstored_analysis(ds_call *call, const ds_request *analysis, ds_error *err);

#endif
