#include "tui/submit.h"

#include "jobs/kinds/analysis.h"

pid_t ui_submit(ui_app *app, const ds_job_request *request, ds_job_mode mode, const char *done, ds_error *err)
{
    static const char *const FLAGS[] = {
        [DS_RUN_HERE] = NULL,
        [DS_RUN_DETACHED] = "--background",
        [DS_RUN_DRY] = "--dry-run",
    };
    if (!ui_need_writable(app, err))
        return 0;

    const char *argv[] = {
        app->options.program, "--store", app->options.store_path, "jobs", "submit", FLAGS[mode], NULL,
    };
    ds_buffer input = {0};
    pid_t pid = 0;

    if (ds_job_request_encode(request, &input, err))
        pid = ui_child_feed(&app->children, argv, &input, done, err);
    ds_buffer_free(&input);
    return pid;
}

pid_t ui_submit_analysis(ui_app *app, const ds_request *analysis, ds_error *err)
{
    ds_job_request request;
    if (!ds_analysis_job_at_rank(&request, analysis, app->study->rank, &app->scratch, err))
        return 0;

    ds_job_mode mode = analysis->analysis->is_long ? DS_RUN_DETACHED : DS_RUN_HERE;
    return ui_submit(app, &request, mode, NULL, err);
}
