/* Has the worker compute a result that an export needs. */
#include "cli/front/export.h"

#include "cli/delegate.h"

static bool analyze_unstored(ds_call *call, ds_analysis_status *status, ds_error *err)
{
    const ds_result_record *result = ds_delegate_unstored_analysis(call, &status->request, err);
    if (!result)
        return false;
    if (result->made.inputs != status->inputs)
        return ds_fail(err, "%s changed during %s; run this again", call->store_path,
                       status->request.analysis->name);

    status->result = result;
    status->state = DS_READY;
    return true;
}

bool ds_call_analyze(ds_call *call, ds_analysis_status *status, ds_error *err)
{
    if (ds_store_is_read_only(call->store))
        return analyze_unstored(call, status, err);

    ds_request request = status->request;
    if (!ds_delegate_analysis(call, &request, err))
        return false;
    if (!ds_call_study(call, DS_READ, err))
        return false;
    return ds_request_status(call->study, &request, status, &call->arena, err);
}
