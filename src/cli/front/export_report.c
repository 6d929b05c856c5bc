/* `export report`: brings the analyses up to date, and writes the page. */
#include "cli/front/export.h"

#include "base/small.h"
#include "export/report.h"

static bool bring_up_to_date(ds_call *call, const ds_request *request, ds_analysis_status *unstored,
                             ds_error *err)
{
    const ds_analysis *analysis = request->analysis;
    ds_error needs_option;
    if (!ds_request_check(request, &needs_option))
        return true;

    ds_analysis_status status;
    if (!ds_request_status(call->study, request, &status, &call->arena, err))
        return false;
    if (status.lack || status.state == DS_READY)
        return true;
    if (analysis->only_on_request && !status.result)
        return true;

    ds_note(call->progress, "analyze %s", analysis->name);
    if (ds_call_analyze(call, &status, err)) {
        if (status.result && status.result->unstored)
            *unstored = status;
        return true;
    }

    /* An analysis that refuses has said why. Anything else, such as a signal, ends the report. */
    if (*err->message || !ds_progress_report(call->progress, 0, err, "analyses"))
        return false;
    ds_warn(call->progress, "the report goes on without a new result of %s", analysis->name);
    return true;
}

static bool run(ds_call *call, ds_error *err)
{
    const char *target = call->operands[0];
    if (!*target)
        return ds_fail_usage(err, "export report needs FILE.html, or a folder's name");
    if (!ds_call_study(call, DS_READ, err))
        return false;
    if (!ds_report_prepare(ds_call_export(call), target, err))
        return false;

    const ds_request *requests = ds_report_requests(call->study, &call->arena, err);
    if (!requests)
        return false;

    ds_analysis_status *unstored = ds_few(&call->arena, ds_analysis_status, ds_analysis_count);
    bool computes = !ds_call_has(call, "stored");
    for (size_t i = 0; computes && i < ds_analysis_count; i++) {
        if (!bring_up_to_date(call, &requests[i], &unstored[i], err))
            return false;
    }
    return ds_report_write(ds_call_export(call), unstored, target, err);
}

const ds_command ds_command_export_report = {
    .operands = "FILE.html|DIR",
    .least = 1,
    .most = 1,
    .details = "Runs each analysis that the store allows and has no current result of (holdout only if it "
               "has been run), and writes "
               "the findings, the dimensions, every figure and table, and a methods paragraph with the "
               "parameters that were used.\n\n"
               "FILE.html is one page that holds all of it and fetches nothing. Its dimensions can be "
               "searched, sorted and opened. "
               "DIR/index.html has no scripts, and shows the figures and tables as files within DIR.",
    .options = (const ds_option[]){{"stored", NULL, "run no analysis; show the results that are stored", 0},
                                   DS_OPTION_RANK,
                                   DS_OPTION_THREADS,
                                   DS_OPTION_MEMORY,
                                   {0}},
    .run = run,
};
