/* `export report`: brings the analyses up to date, and writes the page. */
#include "cli/front/export.h"

#include "base/file.h"
#include "export/report.h"

/* With the options of its newest result or, if those no longer apply, with its defaults. */
static bool bring_up_to_date(ds_call *call, const ds_analysis *analysis, ds_analysis_status *unstored,
                             ds_error *err)
{
    ds_analysis_status *stored, status;
    size_t count = 0;
    ds_error unmet;
    if (!ds_analysis_results(call->study, analysis, &stored, &count, &call->arena, err))
        return false;
    ds_request request = count && !stored->lack ? stored->request : (ds_request){.analysis = analysis};
    if (!ds_request_check(&request, &unmet))
        return true;
    if (!ds_request_status(call->study, &request, &status, &call->arena, err))
        return false;
    if (status.lack || status.state == DS_READY)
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
    const char *folder = call->operands[0];
    char page[PATH_MAX];
    if (!*folder)
        return ds_fail_usage(err, "export report needs a folder's name");
    if (!ds_call_study(call, DS_READ, err) || !ds_study_need_images(call->study, err) ||
        !ds_path_join(page, folder, "index.html", err))
        return false;
    if (!call->study->model_count)
        return ds_fail(err, "%s has no models; add them with `dimscope import features`", call->store_path);
    bool stale = false, computes = !ds_call_has(call, "stored");
    for (size_t i = 0; i < call->study->model_count; i++)
        stale |= call->study->models[i].state != DS_READY;
    if (stale)
        ds_warn(call->progress,
                "some results are missing or stale; `dimscope compute` brings them up to date");
    ds_analysis_status *unstored = ds_new(&call->arena, ds_analysis_status, ds_analysis_count, err);
    bool ok = unstored && ds_make_directories(folder, err);
    for (size_t i = 0; ok && computes && i < ds_analysis_count; i++)
        ok = bring_up_to_date(call, ds_analyses[i], &unstored[i], err);
    ok = ok && ds_report_write(call->study, unstored, folder, call->progress, err);
    if (ok)
        ds_call_wrote(call, page);
    return ok;
}

const ds_command ds_command_export_report = {
    .operands = "DIR",
    .least = 1,
    .most = 1,
    .details = "Runs each analysis that the store allows and has no current result of, and writes "
               "DIR/index.html: a methods paragraph with the parameters that were used, and every figure and "
               "table. The page has no scripts, and shows only files within DIR.",
    .options = (const ds_option[]){{"stored", NULL, "run no analysis; show the results that are stored", 0},
                                   DS_OPTION_RANK,
                                   {0}},
    .run = run,
};
