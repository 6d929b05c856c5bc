/* The list of analyses, and the form of each one's options. */
#include <string.h>

#include "tui/view/form.h"

void ui_describe_standing(const ui_app *app, const ds_analysis_status *status, ds_buffer *out)
{
    const ds_result_record *result = status->result;

    if (status->lack && status->remedy)
        ds_buffer_format(out, UI_LINE_WARNING "It needs %s: dimscope %s\n", status->lack, status->remedy);
    else if (status->lack)
        ds_buffer_format(out, UI_LINE_WARNING "It needs %s.\n", status->lack);
    else if (status->state == DS_STALE)
        ds_buffer_format(out,
                         UI_LINE_WARNING
                         "Stale: %s runs it again. Until then a refitted model's rows lead to that model.\n",
                         ui_key(app, UI_RECOMPUTE).text);
    else if (status->state == DS_RUNNING && result)
        ds_buffer_text(out, UI_LINE_WARNING "Stale: a job is replacing it.\n");

    if (!result)
        return;
    for (size_t i = 0; i < result->note_count; i++)
        ds_buffer_format(out, "%s%s", result->notes[i], i + 1 < result->note_count ? " " : "\n");
}

typedef struct {
    const ds_analysis_status *statuses; /* one for each row */
} list_state;

static const ds_analysis_status *current(const ui_view *view)
{
    const list_state *state = view->own;
    size_t row = ui_pane_row(view->panes);
    return row == DS_NONE ? NULL : &state->statuses[row];
}

static bool load(ui_app *app, ui_view *view, ds_error *err)
{
    list_state *state = view->own;
    state->statuses = ds_analyses_status(app->study, &view->arena, err);
    if (!state->statuses)
        return false;

    ui_content content = {.type = &ui_list_pane,
                          .table = ds_analyses_table(state->statuses, &view->arena, err),
                          .name = "analyses",
                          .wide = "summary",
                          .columns = "analysis,main,state,summary,question,needs"};
    return ui_pane_show(view->panes, content, err);
}

static bool follow(ui_app *app, ui_view *view, ds_error *err)
{
    const ds_analysis_status *status = current(view);
    if (!status)
        return true;

    const ds_analysis *analysis = status->request.analysis;
    ds_buffer text = {0};
    ui_describe_standing(app, status, &text);
    if (text.size)
        ds_buffer_text(&text, "\n");
    ds_buffer_format(&text, UI_LINE_ACCENT "%s\n%s", ds_question_text(analysis->question), analysis->details);

    if (!ui_show_text(&view->panes[1], (ui_content){.is_preview = true}, &text, &view->preview, err))
        return false;
    ui_pane_title(&view->panes[1], "%s: %s", analysis->name, analysis->summary);
    return true;
}

static ui_reply act(ui_app *app, ui_view *view, ui_action action, const char *argument, ds_error *err)
{
    const ds_analysis_status *status = current(view);
    if (!status)
        return UI_PASSED;

    if (action == UI_OPEN && !argument)
        return ui_open_analysis(app, &status->request, err);
    if (action == UI_RECOMPUTE)
        return ui_open_analysis_form(app, &status->request, err);
    return UI_PASSED;
}

const ui_view_type ui_analyses_view = {
    .tab = UI_ANALYSES,
    .own_size = sizeof(list_state),
    .hints = (const ui_hint[]){{UI_OPEN, "open"}, {UI_RECOMPUTE, "options"}, {0}},
    .load = load,
    .follow = follow,
    .act = act,
};

static bool submit(ui_app *app, ui_view *view, ds_error *err)
{
    const ui_form *form = view->own;
    ds_setting settings[UI_MAX_FIELDS];
    size_t count = 0;
    for (const ds_option *option = form->analysis->options; option && option->name; option++) {
        const char *value = ui_form_value(form, option->name);
        bool is_flag = !option->value;
        if (is_flag && strcmp(value, "yes") == 0)
            settings[count++] = (ds_setting){option->name, ""};
        else if (!is_flag && *value)
            settings[count++] = (ds_setting){option->name, value};
    }

    ds_request request = {form->analysis, ui_form_value(form, "where"), count, settings};
    if (!ds_request_check(&request, err))
        return false;
    return ui_open_result(app, &request, true, err);
}

static void add_option(ui_form *form, const ds_option *option, const ds_request *request)
{
    const char *value = ds_request_text(request, option->name);
    if (!option->value) {
        ui_form_add(form, option->name, "no|yes", value ? "yes" : "no", option->help);
        return;
    }

    /* A default is shown faintly, and need not be deleted before typing. */
    const char *choices = strchr(option->value, '|') ? option->value : NULL;
    if (option->is_action || (!choices && value == option->fallback))
        value = NULL;

    ui_field *field = ui_form_add(form, option->name, choices, value, option->help);
    if (option->fallback)
        snprintf(field->usual, sizeof field->usual, "%s", option->fallback);
    else if (option->required)
        snprintf(field->usual, sizeof field->usual, "(required)");
}

bool ui_open_analysis_form(ui_app *app, const ds_request *request, ds_error *err)
{
    if (!ui_need_writable(app, err))
        return false;
    ui_view *view = ui_form_new(err);
    if (!view)
        return false;

    const ds_analysis *analysis = request->analysis;
    ui_form *form = view->own;
    form->analysis = analysis;
    form->submit = submit;
    snprintf(form->title, sizeof form->title, "%s: %s", analysis->name, analysis->summary);

    /* The last field is kept for `where`. */
    for (const ds_option *option = analysis->options; option && option->name; option++) {
        if (form->count + 1 < UI_MAX_FIELDS)
            add_option(form, option, request);
    }

    ui_field *where = ui_form_add(form, "where", NULL, request->where,
                                  "only these models, such as: model_class = Transformer");
    snprintf(where->usual, sizeof where->usual, "all models");
    return ui_push(app, view);
}

bool ui_open_analysis(ui_app *app, const ds_request *request, ds_error *err)
{
    if (ds_request_check(request, err))
        return ui_open_result(app, request, false, err);
    return ui_open_analysis_form(app, request, err);
}
