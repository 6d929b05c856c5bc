/* The list of analyses, and the form of each one's options. */
#include <string.h>

#include "tui/view/form.h"

void ui_describe_standing(const ui_app *app, const ds_analysis_status *status, ds_buffer *out)
{
    if (status->lack)
        ds_buffer_format(out, UI_LINE_WARNING "It needs %s%s%s\n", status->lack,
                         status->remedy ? ": dimscope " : ".", status->remedy ? status->remedy : "");
    else if (status->state == DS_STALE)
        ds_buffer_format(out,
                         UI_LINE_WARNING
                         "Stale: %s runs it again. Until then a refitted model's rows lead to that model.\n",
                         ui_key(app, UI_RECOMPUTE).text);
    else if (status->state == DS_RUNNING && status->result)
        ds_buffer_text(out, UI_LINE_WARNING "Stale: a job is replacing it.\n");
    for (size_t i = 0; status->result && i < status->result->note_count; i++)
        ds_buffer_format(out, "%s%s", status->result->notes[i],
                         i + 1 < status->result->note_count ? " " : "\n");
}

static const ds_analysis_status *current(const ui_view *view)
{
    const ds_analysis_status *statuses = *(const ds_analysis_status **)view->own;
    size_t row = ui_pane_row(view->panes);
    return row == DS_NONE ? NULL : &statuses[row];
}

static bool load(ui_app *app, ui_view *view, ds_error *err)
{
    const ds_analysis_status **statuses = view->own;
    return (*statuses = ds_analyses_status(app->study, &view->arena, err)) &&
           ui_pane_show(view->panes,
                        (ui_content){.type = &ui_list_pane,
                                     .table = ds_analyses_table(*statuses, &view->arena, err),
                                     .name = "analyses",
                                     .wide = "summary",
                                     .columns = "analysis,main,state,summary,question,needs"},
                        err);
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
    if (status && action == UI_OPEN && !argument)
        return ui_open_analysis(app, &status->request, err);
    return status && action == UI_RECOMPUTE ? ui_open_analysis_form(app, &status->request, err) : UI_PASSED;
}

const ui_view_type ui_analyses_view = {
    .tab = UI_ANALYSES,
    .own_size = sizeof(const ds_analysis_status *),
    .hints = (const ui_hint[]){{UI_OPEN, "open"}, {UI_RECOMPUTE, "options"}, {0}},
    .load = load,
    .follow = follow,
    .act = act,
};

static bool submit(ui_app *app, ui_view *view, ds_error *err)
{
    const ui_form *form = view->own;
    ds_setting settings[UI_MAX_FIELDS];
    ds_request request = {form->analysis, ui_form_value(form, "where"), 0, settings};
    for (const ds_option *option = form->analysis->options; option && option->name; option++) {
        const char *value = ui_form_value(form, option->name);
        if (option->value ? *value : strcmp(value, "yes") == 0)
            settings[request.setting_count++] = (ds_setting){option->name, option->value ? value : ""};
    }
    return ds_request_check(&request, err) && ui_open_result(app, &request, true, err);
}

bool ui_open_analysis_form(ui_app *app, const ds_request *request, ds_error *err)
{
    ui_view *view = ui_need_writable(app, err) ? ui_form_new(err) : NULL;
    if (!view)
        return false;
    ui_form *form = view->own;
    form->analysis = request->analysis;
    form->submit = submit;
    snprintf(form->title, sizeof form->title, "%s: %s", form->analysis->name, form->analysis->summary);
    for (const ds_option *option = form->analysis->options;
         option && option->name && form->count + 1 < UI_MAX_FIELDS; option++) {
        const char *choices = !option->value ? "no|yes" : strchr(option->value, '|') ? option->value : NULL;
        const char *value = ds_request_text(request, option->name);
        if (!option->value)
            value = value ? "yes" : "no";
        else if (option->is_action || (!choices && value == option->fallback))
            value = NULL;
        ui_field *field = ui_form_add(form, option->name, choices, value, option->help);
        snprintf(field->usual, sizeof field->usual, "%s",
                 option->fallback   ? option->fallback
                 : option->required ? "(required)"
                                    : "");
    }
    ui_field *where = ui_form_add(form, "where", NULL, request->where,
                                  "only these models, such as: model_class = Transformer");
    snprintf(where->usual, sizeof where->usual, "all models");
    return ui_push(app, view);
}

bool ui_open_analysis(ui_app *app, const ds_request *request, ds_error *err)
{
    return ds_request_check(request, err) ? ui_open_result(app, request, false, err)
                                          : ui_open_analysis_form(app, request, err);
}
