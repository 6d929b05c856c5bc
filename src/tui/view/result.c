/* The view of one analysis: its request, the job that computes it, and then its result. */
#include <string.h>

#include "base/small.h"
#include "tui/submit.h"
#include "tui/view/form.h"
#include "tui/view/result_panes.h"

/* The request's texts are in view->kept: its `where`, and then each name and value. */
typedef struct {
    ds_request request;
    ds_setting settings[UI_MAX_FIELDS];
    const ds_result *result;
    const ds_result_record *record; /* that it came from */
    uint64_t shown;                 /* the hash of the last one */
    pid_t starting;
    uint64_t last_job; /* the newest at the time */
    char failure[sizeof((ui_outcome *)0)->text];
} result_state;

/* NULL for a view of another type. */
static const ds_analysis *analysis_of(const ui_view *view)
{
    if (view->type != &ui_result_view)
        return NULL;

    const result_state *state = view->own;
    return state->request.analysis;
}

static bool is_atlas(const ui_view *view)
{
    const ds_analysis *analysis = analysis_of(view);
    return analysis && analysis->has_concepts;
}

ui_view *ui_result_holder(ui_view *view)
{
    while (view && view->type != &ui_result_view)
        view = view->origin;
    return view;
}

ui_view *ui_atlas_holder(ui_view *view)
{
    view = ui_result_holder(view);
    return view && is_atlas(view) ? view : NULL;
}

const ds_result *ui_result_of(const ui_view *view)
{
    const result_state *state = view->own;
    return *view->failure.message ? NULL : state->result;
}

const ds_table *ui_result_rows_around(const ui_app *app, const ui_view *view, const char *name, double value,
                                      ds_arena *arena, ds_error *err)
{
    const result_state *state = view->own;
    const ds_result_table *table = ds_result_find_table(state->result, name, err);
    if (!table)
        return NULL;
    return ds_result_read_around(app->store, state->record, table, value, arena, err);
}

static void keep_text(ds_buffer *kept, const char *text)
{
    ds_buffer_add(kept, text, strlen(text) + 1);
}

static const char *next_text(const char **kept)
{
    const char *text = *kept;
    *kept += strlen(text) + 1;
    return text;
}

static bool keep_request(ui_view *view, const ds_request *request, ds_error *err)
{
    size_t count = DS_MIN(request->setting_count, UI_MAX_FIELDS);
    keep_text(&view->kept, request->where ? request->where : "");
    for (size_t i = 0; i < count; i++) {
        keep_text(&view->kept, request->settings[i].name);
        keep_text(&view->kept, request->settings[i].value);
    }
    if (!ds_buffer_check(&view->kept, err))
        return false;

    /* Only now has the buffer stopped moving. */
    result_state *state = view->own;
    const char *kept = view->kept.data;
    state->request = (ds_request){request->analysis, next_text(&kept), count, state->settings};
    for (size_t i = 0; i < count; i++) {
        state->settings[i].name = next_text(&kept);
        state->settings[i].value = next_text(&kept);
    }
    return true;
}

static bool start(ui_app *app, result_state *state, ds_error *err)
{
    state->last_job = app->job_count ? app->jobs[app->job_count - 1].id : 0;
    state->starting = ui_submit_analysis(app, &state->request, err);
    return state->starting != 0;
}

static bool prepare(ui_app *app, ui_view *view, const ds_request *request, bool again, ds_error *err)
{
    ds_analysis_status status;
    if (!ds_request_status(app->study, request, &status, &app->scratch, err))
        return false;
    if (!keep_request(view, request, err))
        return false;

    if (status.lack || (status.result && !again))
        return true;
    return start(app, view->own, err);
}

bool ui_open_result(ui_app *app, const ds_request *request, bool again, ds_error *err)
{
    ui_view *view = ui_view_new(&ui_result_view, UI_NOTHING, err);
    if (!view)
        return false;
    if (!prepare(app, view, request, again, err)) {
        ui_view_release(view);
        return false;
    }

    /* Other options replace the result that they were chosen from. */
    if (again && analysis_of(ui_top(app)) == request->analysis)
        ui_pop(app);
    return ui_push(app, view);
}

static bool finished(ui_app *app, ui_view *view, const ui_outcome *outcome)
{
    result_state *state = view->own;
    if (outcome->pid != state->starting)
        return false;

    state->starting = 0;
    snprintf(state->failure, sizeof state->failure, "%s", outcome->ok ? "" : outcome->text);
    ui_refresh(app);
    ui_unload_all(app);
    return true;
}

/* The job that this view started, or NULL. */
static const ds_job_record *own_job(const ui_app *app, const result_state *state)
{
    for (const ds_job_record *job = app->jobs; job < app->jobs + app->job_count; job++) {
        if (job->id > state->last_job && strcmp(job->analysis, state->request.analysis->name) == 0)
            return job;
    }
    return NULL;
}

static void describe_wait(const ui_app *app, const result_state *state, ds_buffer *out)
{
    const ds_job_record *job = own_job(app, state);
    if (*state->failure)
        ds_buffer_format(out, UI_LINE_WARNING "%s\n", state->failure);
    else if (job)
        ds_buffer_format(out, UI_LINE_ACCENT "Job %zu: %s, %.0f%%  %s\n", (size_t)job->id,
                         ds_job_state_name(job->state), 100 * job->fraction, job->activity);
    else if (state->starting)
        ds_buffer_text(out, UI_LINE_ACCENT "Computing...\n");
}

static bool show_about(ui_app *app, ui_view *view, const ds_analysis_status *status, ds_error *err)
{
    const result_state *state = view->own;
    const ds_analysis *analysis = state->request.analysis;
    const char **words = ds_request_words(&state->request, &view->arena, err);
    if (!words)
        return false;

    ds_buffer text = {0};
    ui_describe_standing(app, status, &text);
    if (!status->result && !status->lack)
        describe_wait(app, state, &text);

    ds_buffer_format(&text, "\n%s\n\n  dimscope", analysis->details);
    for (; *words; words++) {
        ds_buffer_text(&text, " ");
        ds_text_shell_word(&text, *words);
    }

    if (!ui_show_text(&view->panes[UI_RESULT_ABOUT], (ui_content){.name = "about"}, &text, &view->arena, err))
        return false;
    ui_pane_title(&view->panes[UI_RESULT_ABOUT], "%s: %s", analysis->name, analysis->summary);
    return true;
}

static void empty_other_results(ui_app *app, const ui_view *view)
{
    for (size_t i = 0; i < app->depth; i++) {
        for (ui_view *other = app->views[i]; other; other = other->origin) {
            if (other != view && other->type == &ui_result_view)
                ui_view_empty(other);
        }
    }
}

/* An atlas is large, so the last result is kept through every change to the study. */
static const ds_result *read_result(ui_app *app, const ui_view *view, const ds_result_record *record,
                                    ds_error *err)
{
    if (app->result_hash == record->content.hash)
        return &app->result;

    /* They point into the arena. */
    empty_other_results(app, view);
    ds_arena_free(&app->result_arena);
    app->result_hash = 0;

    const result_state *state = view->own;
    const char *hidden = state->request.analysis->hidden_tables;
    if (!ds_result_read_sparing(app->store, record, hidden, &app->result, &app->result_arena, err))
        return NULL;
    app->result_hash = record->content.hash;
    return &app->result;
}

const char *const *ui_result_words(ui_view *view, const char *option, const char *value, ds_error *err)
{
    const result_state *state = view->own;
    const char **command = ds_request_words(&state->request, &view->arena, err);
    if (!command)
        return NULL;

    const char **words = NULL;
    size_t count = 0;
    for (const char **word = command + 1; *word; word++) /* less "analyze" */
        ds_append(&view->arena, words, count, *word);
    ds_append(&view->arena, words, count, option);
    ds_append(&view->arena, words, count, value);
    ds_append(&view->arena, words, count, NULL);
    return words;
}

/* Another run may give the same numbers to other dimensions. */
static void forget_choices(ui_app *app, const ui_view *view)
{
    for (size_t i = 0; i < app->depth; i++) {
        ui_view *other = app->views[i];
        if (ui_result_holder(other) != view)
            continue;

        ui_view_unmark(other);
        if (other->only.size)
            ui_view_select_nothing(other);
    }
}

static bool show_result(ui_app *app, ui_view *view, const ds_analysis_status *status, ds_error *err)
{
    result_state *state = view->own;
    state->record = status->result;
    state->result = read_result(app, view, status->result, err);
    if (!state->result)
        return false;

    uint64_t stale_from = status->state == DS_READY ? 0 : status->result->made.time;
    if (!ui_fill_result_panes(view, state->request.analysis, state->result, stale_from, err))
        return false;

    ds_buffer heading = {0};
    if (*state->failure)
        describe_wait(app, state, &heading);
    ui_describe_standing(app, status, &heading);
    return ui_show_heading(view, &heading, err);
}

static bool load(ui_app *app, ui_view *view, ds_error *err)
{
    result_state *state = view->own;
    state->result = NULL;

    ds_analysis_status status;
    if (!ds_request_status(app->study, &state->request, &status, &view->arena, err))
        return false;
    if (!show_about(app, view, &status, err))
        return false;

    bool was_waiting = view->shows_jobs;
    view->shows_jobs = !status.result;
    if (!status.result)
        return true;

    if (state->shown && state->shown != status.result->content.hash)
        forget_choices(app, view);
    state->shown = status.result->content.hash;

    /* The focus was on "about", for want of any other pane. */
    if (was_waiting) {
        view->focus = 0;
        view->lead = 0;
    }
    return show_result(app, view, &status, err);
}

static bool follow(ui_app *app, ui_view *view, ds_error *err)
{
    const ui_pane *lead = &view->panes[view->lead];
    ui_pane *preview = &view->panes[UI_RESULT_PREVIEW];
    ui_subject subject = ui_pane_subject(app, lead);

    bool ok = true;
    if (is_atlas(view) && subject.cluster != DS_NONE && ui_is_concept_list(lead->content.table))
        ok = ui_show_concept(app, preview, view, subject.cluster, true, &view->preview, err);
    else if (subject.dim != DS_NONE || subject.image != DS_NONE)
        ok = ui_show_preview(app, preview, subject, &view->preview, err);

    preview->content.passive = true;
    return ok;
}

/* Runs the atlas again with another --by, or for "" with its default. */
static bool regroup(ui_app *app, const result_state *state, const char *column, ds_error *err)
{
    ds_setting settings[UI_MAX_FIELDS + 1];
    size_t count = 0;
    if (*column)
        settings[count++] = (ds_setting){"by", column};
    for (size_t i = 0; i < state->request.setting_count; i++) {
        if (strcmp(state->settings[i].name, "by") != 0)
            settings[count++] = state->settings[i];
    }

    ds_request request = {state->request.analysis, state->request.where, count, settings};
    return ui_open_result(app, &request, true, err);
}

static ui_reply act(ui_app *app, ui_view *view, ui_action action, const char *argument, ds_error *err)
{
    const result_state *state = view->own;
    if (action == UI_COLOR && is_atlas(view))
        return regroup(app, state, argument, err);
    if (action == UI_RECOMPUTE)
        return ui_open_analysis_form(app, &state->request, err);
    return UI_PASSED;
}

const ui_view_type ui_result_view = {
    .own_size = sizeof(result_state),
    .hints =
        (const ui_hint[]){
            {UI_OPEN, "open"}, {UI_NEXT_PANE, "pane"}, {UI_RECOMPUTE, "options"}, {UI_EXPORT, "export"}, {0}},
    .load = load,
    .follow = follow,
    .layout = ui_lay_out_result,
    .act = act,
    .finished = finished,
};
