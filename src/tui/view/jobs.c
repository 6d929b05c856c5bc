/* The queue, and the log of the job under the cursor. */
#include "base/small.h"
#include "study/tables.h"
#include "tui/app.h"

static const ds_job_record *current_job(const ui_app *app, const ui_view *view)
{
    size_t row = ui_pane_row(view->panes);
    return row < app->job_count ? &app->jobs[row] : NULL;
}

static bool load(ui_app *app, ui_view *view, ds_error *err)
{
    view->shows_jobs = true;

    /* A cursor on the first line stays there, and so on the newest job. */
    ui_place *place = &view->panes[0].place;
    if (!place->cursor)
        place->placed = false;

    ui_content content = {.type = &ui_list_pane,
                          .table = ds_jobs_table(app->jobs, app->job_count, &view->arena, err),
                          .name = "jobs",
                          .wide = "command",
                          .sort = "-id"};
    content.empty =
        ds_format(&view->arena, "No jobs yet. On a model, %s starts one.", ui_key(app, UI_RECOMPUTE).text);
    return ui_pane_show(view->panes, content, err);
}

static bool follow(ui_app *app, ui_view *view, ds_error *err)
{
    const ds_job_record *job = current_job(app, view);
    if (!job)
        return true;

    ds_buffer text = {0};
    ds_buffer_text(&text, job->log);
    if (ds_job_is_active(job) || job->state == DS_JOB_INTERRUPTED)
        ds_buffer_format(&text, UI_LINE_ACCENT "%s", job->activity);

    ui_content content = {.name = "log", .from_end = true, .is_preview = true};
    if (!ui_show_text(&view->panes[1], content, &text, &view->preview, err))
        return false;

    ui_pane_title(&view->panes[1], "log of job %zu", (size_t)job->id);
    return true;
}

/* The model of a job that has just one; otherwise the view that lists what it works on. */
static bool open_job(ui_app *app, const ds_job_record *job, ds_error *err)
{
    const ds_model *model = job->model_count == 1 ? ds_study_find_id(app->study, job->models[0]) : NULL;
    if (model)
        return ui_open_subject(app, ui_subject_at((ds_address){model, DS_NONE}), err);

    if (*job->analysis)
        return ui_open_tab(app, UI_ANALYSES, err);
    return ui_open_tab(app, UI_MODELS, err);
}

static bool start_command(ui_app *app, const char *verb, const ds_job_record *job, const char *done,
                          ds_error *err)
{
    if (!ui_need_writable(app, err))
        return false;

    ui_command command = {0};
    ui_word(&command, "jobs");
    ui_word(&command, "%s", verb);
    ui_word(&command, "%zu", (size_t)job->id);
    return ui_start(app, &command, done, err) != 0;
}

static bool cancel(ui_app *app, const ds_job_record *job, ds_error *err)
{
    if (!job)
        return ds_fail(err, "there is no job to cancel");

    return start_command(app, "cancel", job, "", err);
}

static bool retry(ui_app *app, ui_view *view, const ds_job_record *job, ds_error *err)
{
    if (!job)
        return ui_open_recompute(app, err);
    if (!start_command(app, "retry", job, "queued again", err))
        return false;

    ui_pane_move_to(view->panes, 0);
    return true;
}

static ui_reply act(ui_app *app, ui_view *view, ui_action action, const char *argument, ds_error *err)
{
    const ds_job_record *job = current_job(app, view);

    if (action == UI_OPEN && job && !argument)
        return open_job(app, job, err);
    if (action == UI_CANCEL)
        return cancel(app, job, err);
    if (action == UI_RETRY)
        return retry(app, view, job, err);
    return UI_PASSED;
}

const ui_view_type ui_jobs_view = {
    .tab = UI_JOBS,
    .scope = UI_SCOPE_JOBS,
    .hints =
        (const ui_hint[]){
            {UI_OPEN, "model"}, {UI_CANCEL, "cancel"}, {UI_RETRY, "retry"}, {UI_NEXT_PANE, "log"}, {0}},
    .load = load,
    .follow = follow,
    .act = act,
};
