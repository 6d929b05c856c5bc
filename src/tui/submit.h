/* The explorer never writes the store, so a child hands its jobs to the engine. */
#ifndef DIMSCOPE_TUI_SUBMIT_H
#define DIMSCOPE_TUI_SUBMIT_H

#include "analysis/analysis.h"
#include "jobs/request.h"
#include "tui/app.h"

/* `done` is as for ui_start. Returns the child's process id, or 0. */
pid_t ui_submit(ui_app *app, const ds_job_request *request, ds_job_mode mode, const char *done,
                ds_error *err);
/* At the rank on screen, and in the background if it is long. The outcome is left to a view. */
pid_t ui_submit_analysis(ui_app *app, const ds_request *analysis, ds_error *err);

#endif
