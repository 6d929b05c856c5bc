/* The tables and charts of one analysis, or the wait for them. */
#include <string.h>

#include "tui/submit.h"
#include "tui/view/form.h"

enum { PREVIEW = UI_HEADING - 1, ABOUT = PREVIEW - 1 };

/* The request's texts are in view->kept: its `where`, and then each name and value. */
typedef struct {
    ds_request request;
    ds_setting settings[UI_MAX_FIELDS];
    const ds_result *result;
    uint64_t shown; /* the hash of the last one */
    pid_t starting;
    uint64_t last_job; /* the newest at the time */
    char failure[sizeof((ui_outcome *)0)->text];
} result_state;

static bool is_atlas(const ui_view *view)
{
    return view->type == &ui_result_view && ((result_state *)view->own)->request.analysis->has_concepts;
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
    return *view->failure.message ? NULL : ((result_state *)view->own)->result;
}

static bool keep_request(ui_view *view, const ds_request *request, ds_error *err)
{
    result_state *state = view->own;
    size_t count = DS_MIN(request->setting_count, UI_MAX_FIELDS);
    ds_buffer_format(&view->kept, "%s%c", request->where ? request->where : "", 0);
    for (size_t i = 0; i < count; i++)
        ds_buffer_format(&view->kept, "%s%c%s%c", request->settings[i].name, 0, request->settings[i].value,
                         0);
    if (!ds_buffer_check(&view->kept, err))
        return false;
    const char *text = view->kept.data;
    state->request = (ds_request){request->analysis, text, count, state->settings};
    for (size_t i = 0; i < count; i++) {
        state->settings[i].name = text += strlen(text) + 1;
        state->settings[i].value = text += strlen(text) + 1;
    }
    return true;
}

static bool start(ui_app *app, result_state *state, ds_error *err)
{
    state->last_job = app->job_count ? app->jobs[app->job_count - 1].id : 0;
    state->starting = ui_submit_analysis(app, &state->request, err);
    return state->starting != 0;
}

bool ui_open_result(ui_app *app, const ds_request *request, bool again, ds_error *err)
{
    ds_analysis_status status;
    ui_view *view = ui_view_new(&ui_result_view, UI_NOTHING, err);
    bool ok = view && ds_request_status(app->study, request, &status, &app->scratch, err) &&
              keep_request(view, request, err);
    if (ok && !status.lack && (again || !status.result))
        ok = start(app, view->own, err);
    if (!ok) {
        ui_view_release(view);
        return false;
    }
    /* Other options replace the result that they were chosen from. */
    const ui_view *top = ui_top(app);
    if (top->type == &ui_result_view && ((result_state *)top->own)->request.analysis == request->analysis &&
        again)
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
    if (!ui_show_text(&view->panes[ABOUT], (ui_content){.name = "about"}, &text, &view->arena, err))
        return false;
    ui_pane_title(&view->panes[ABOUT], "%s: %s", analysis->name, analysis->summary);
    return true;
}

/* An atlas is large, so the last result is kept through every change to the study. */
static const ds_result *read_result(ui_app *app, const ui_view *view, const ds_result_record *record,
                                    ds_error *err)
{
    if (app->result_hash == record->content.hash)
        return &app->result;
    for (size_t i = 0; i < app->depth; i++)
        for (ui_view *other = app->views[i]; other; other = other->origin)
            if (other != view && other->type == &ui_result_view)
                ui_view_empty(other);
    ds_arena_free(&app->result_arena);
    bool ok = ds_result_read(app->store, record, &app->result, &app->result_arena, err);
    app->result_hash = ok ? record->content.hash : 0;
    return ok ? &app->result : NULL;
}

const char *const *ui_result_words(ui_view *view, const char *option, const char *value, ds_error *err)
{
    const char **request = ds_request_words(&((result_state *)view->own)->request, &view->arena, err);
    size_t count = 0;
    while (request && request[count + 1])
        count++;
    const char **words = request ? ds_new(&view->arena, const char *, count + 3, err) : NULL;
    if (words) {
        memcpy(words, request + 1, count * sizeof *words);
        words[count] = option;
        words[count + 1] = value;
    }
    return words;
}

static bool show_charts(ui_view *view, const ds_result *result, ui_pane **pane, ds_error *err)
{
    for (size_t i = 0; i < result->chart_count && *pane < view->panes + ABOUT - 1; i++) {
        const ds_result_chart *chart = &result->charts[i];
        ui_content content = {
            .type = &ui_chart_pane, .table = chart->table, .name = chart->name, .chart = chart->chart};
        for (size_t t = 0; t < result->table_count; t++)
            if (result->tables[t].table == chart->table)
                content.source = ui_result_words(view, "--table", result->tables[t].name, err);
        if (!(content.figure = ui_result_words(view, "--chart", chart->name, err)) ||
            !ui_pane_show(*pane, content, err))
            return false;
        ui_pane_title((*pane)++, "%s", chart->chart.title ? chart->chart.title : chart->name);
    }
    return true;
}

static bool show_tables(ui_view *view, const ds_result *result, ui_pane **pane, ds_error *err)
{
    for (size_t i = 0; i < result->table_count && *pane < view->panes + ABOUT; i++) {
        const ds_result_table *table = &result->tables[i];
        const char *hidden = ((const result_state *)view->own)->request.analysis->hidden_tables;
        if (hidden && ds_choice_position(hidden, table->name) != DS_NONE)
            continue;
        ui_content content = {.type = &ui_list_pane, .table = table->table, .name = table->name};
        for (size_t c = 0; c < result->chart_count; c++)
            if (strcmp(result->charts[c].name, table->name) == 0)
                content.name = ds_arena_format(&view->arena, err, "%s table", table->name);
        if (!(content.source = ui_result_words(view, "--table", table->name, err)) ||
            !ui_pane_show(*pane, content, err))
            return false;
        ui_pane_title((*pane)++, "%s", table->title);
    }
    return true;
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

static bool load(ui_app *app, ui_view *view, ds_error *err)
{
    result_state *state = view->own;
    ds_analysis_status status;
    bool waited = view->shows_jobs;
    state->result = NULL;
    if (!ds_request_status(app->study, &state->request, &status, &view->arena, err) ||
        !show_about(app, view, &status, err))
        return false;
    view->shows_jobs = !status.result;
    if (!status.result)
        return true;
    if (state->shown && state->shown != status.result->content.hash)
        forget_choices(app, view);
    state->shown = status.result->content.hash;
    if (waited)
        view->focus = view->lead = 0;
    ui_pane *pane = view->panes;
    bool tables_first = state->request.analysis->tables_first;
    if (!(state->result = read_result(app, view, status.result, err)) ||
        !(tables_first ? show_tables : show_charts)(view, state->result, &pane, err) ||
        !(tables_first ? show_charts : show_tables)(view, state->result, &pane, err))
        return false;
    while (status.state != DS_READY && pane > view->panes)
        (--pane)->content.stale_from = status.result->made.time;
    ds_buffer text = {0};
    if (*state->failure)
        describe_wait(app, state, &text);
    ui_describe_standing(app, &status, &text);
    return ui_show_heading(view, &text, err);
}

static bool follow(ui_app *app, ui_view *view, ds_error *err)
{
    const ui_pane *lead = &view->panes[view->lead];
    ui_pane *preview = &view->panes[PREVIEW];
    ui_subject subject = ui_pane_subject(app, lead);
    bool ok = true;
    if (is_atlas(view) && subject.cluster != DS_NONE && ui_is_concept_list(lead->content.table))
        ok = ui_show_concept(preview, ui_result_of(view), subject.cluster, true, &view->preview, err);
    else if (subject.dim != DS_NONE || subject.image != DS_NONE)
        ok = ui_show_preview(app, preview, subject, &view->preview, err);
    preview->content.passive = true;
    return ok;
}

/* A large window shows a chart beside a table. A small one has room for pictures under a table only. */
static void layout(ui_view *view, ds_cell_area area)
{
    ui_pane *preview = &view->panes[PREVIEW];
    ds_cell_area charts = area;
    bool has_chart = false, roomy = ui_is_roomy(area);
    for (size_t i = 0; i < ABOUT; i++)
        has_chart |= view->panes[i].content.plot != NULL;
    if (roomy && has_chart)
        charts = ui_take_left(&area, area.width / 2);
    if (preview->content.type && (roomy || view->panes[view->focus].content.type == &ui_list_pane)) {
        preview->area = area;
        area = ui_take_top(&preview->area, roomy ? area.height / 2 : area.height - 7);
    }
    for (size_t i = 0; i <= ABOUT; i++)
        view->panes[i].area = roomy && view->panes[i].content.plot ? charts : area;
}

static bool regroup(ui_app *app, const result_state *state, const char *column, ds_error *err)
{
    ds_setting settings[UI_MAX_FIELDS + 1] = {{"by", column}};
    ds_request request = {state->request.analysis, state->request.where, *column != 0, settings};
    for (size_t i = 0; i < state->request.setting_count; i++)
        if (strcmp(state->settings[i].name, "by") != 0)
            settings[request.setting_count++] = state->settings[i];
    return ui_open_result(app, &request, true, err);
}

static ui_reply act(ui_app *app, ui_view *view, ui_action action, const char *argument, ds_error *err)
{
    const result_state *state = view->own;
    if (action == UI_COLOR && is_atlas(view))
        return regroup(app, state, argument, err);
    return action == UI_RECOMPUTE ? ui_open_analysis_form(app, &state->request, err) : UI_PASSED;
}

const ui_view_type ui_result_view = {
    .own_size = sizeof(result_state),
    .hints =
        (const ui_hint[]){
            {UI_OPEN, "open"}, {UI_NEXT_PANE, "pane"}, {UI_RECOMPUTE, "options"}, {UI_EXPORT, "export"}, {0}},
    .load = load,
    .follow = follow,
    .layout = layout,
    .act = act,
    .finished = finished,
};
