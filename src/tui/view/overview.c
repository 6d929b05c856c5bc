/* The first screen: what the models share, and what is out of date. */
#include "tui/app.h"

enum { MOST, PREVIEW, LEAST, HISTOGRAM, SCATTER };

static void describe_state(const ui_app *app, ds_buffer *out)
{
    const ds_study *study = app->study;
    if (!study->model_count) {
        ds_buffer_text(out, UI_LINE_WARNING
                       "There are no models yet: `dimscope import features FILE...` adds them.");
        return;
    }
    size_t counts[DS_READY + 1] = {0};
    const char *names[DS_READY + 1] = {0};
    bool computable = false;
    for (const ds_model *model = study->models; model < study->models + study->model_count; model++) {
        if (!counts[model->state]++)
            names[model->state] = model->name;
        computable |=
            (model->state == DS_MISSING || model->state == DS_STALE) && (model->features || model->fit);
    }
    for (ds_state state = DS_MISSING; state < DS_READY; state++) {
        if (!counts[state])
            continue;
        ds_buffer_format(out, "%s%s: %s", out->size ? " · " : UI_LINE_WARNING, ds_state_name(state),
                         names[state]);
        if (counts[state] > 1)
            ds_buffer_format(out, " and %zu more", counts[state] - 1);
    }
    if (computable)
        ds_buffer_format(out, " · %s computes them", ui_key(app, UI_RECOMPUTE).text);
    else if (counts[DS_MISSING])
        ds_buffer_format(out, " · no features, and no embedding of rank %zu", study->rank);
    else if (study->model_count == 1 && !out->size)
        ds_buffer_text(out, "Universality needs a second model: `dimscope import features FILE` adds one.");
}

static bool load(ui_app *app, ui_view *view, ds_error *err)
{
    ds_address all = {NULL, DS_NONE};
    ui_content most = ui_dims_content(app, NULL, &view->arena, err);
    most.columns = "model,dim,universality,name,name_source";
    most.name = "most universal";
    ui_content least = most;
    least.name = "least universal";
    least.sort = "universality";
    if (!ui_pane_show(&view->panes[MOST], most, err) || !ui_pane_show(&view->panes[LEAST], least, err) ||
        !ui_show_figure(app, &view->panes[HISTOGRAM], "universality", all, false, &view->arena, err) ||
        !ui_show_figure(app, &view->panes[SCATTER], "eta2", all, false, &view->arena, err))
        return false;
    ds_buffer text = {0};
    describe_state(app, &text);
    return ui_show_heading(view, &text, err);
}

static bool follow(ui_app *app, ui_view *view, ds_error *err)
{
    bool ok = ui_follow_row(app, view, err);
    view->panes[PREVIEW].content.passive = true;
    return ok;
}

static void layout(ui_view *view, ds_cell_area area)
{
    enum { CHART_COLUMNS = 34, LIST_COLUMNS = 56 };
    bool roomy = ui_is_roomy(area);
    ui_share(view->panes + HISTOGRAM, 2, ui_take_top(&area, roomy ? area.height / 2 : area.height * 5 / 8),
             CHART_COLUMNS);
    if (roomy) {
        ds_cell_area lists = ui_take_left(&area, DS_MIN(area.width / 2, 2 * LIST_COLUMNS));
        view->panes[MOST].area = ui_take_top(&lists, lists.height / 2);
        view->panes[LEAST].area = lists;
        view->panes[PREVIEW].area = area;
    } else {
        view->panes[MOST].area = area.width > 2 * LIST_COLUMNS ? ui_take_left(&area, area.width / 2) : area;
        view->panes[LEAST].area = area;
    }
}

const ui_view_type ui_overview_view = {
    .tab = UI_OVERVIEW,
    .hints = (const ui_hint[]){{UI_OPEN, "open"}, {UI_NEXT_PANE, "pane"}, {UI_MATCHES, "matches"}, {0}},
    .load = load,
    .follow = follow,
    .layout = layout,
};
