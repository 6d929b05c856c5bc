/* The first screen: what the models share, and what is out of date. */
#include "study/heat.h"
#include "tui/app.h"

enum { MOST, PREVIEW, LEAST, HISTOGRAM, SCATTER };
enum { CHART_COLUMNS = 34, LIST_COLUMNS = 56 };

static bool is_computable(const ds_model *model)
{
    bool is_due = model->state == DS_MISSING || model->state == DS_STALE;
    return is_due && (model->input || model->fit);
}

/* As "stale: alexnet and 2 more". Returns how many models are in that state. */
static size_t name_models_in(const ds_study *study, ds_state state, ds_buffer *out)
{
    size_t count = 0;
    for (const ds_model *model = study->models; model < study->models + study->model_count; model++) {
        if (model->state != state)
            continue;
        if (!count)
            ds_buffer_format(out, "%s%s: %s", out->size ? " · " : UI_LINE_WARNING, ds_state_name(state),
                             model->name);
        count++;
    }

    if (count > 1)
        ds_buffer_format(out, " and %zu more", count - 1);
    return count;
}

static void describe_state(const ui_app *app, ds_buffer *out)
{
    const ds_study *study = app->study;
    if (!study->model_count) {
        ds_buffer_text(out, UI_LINE_WARNING
                       "There are no models yet: `dimscope import features FILE...` adds them.");
        return;
    }

    size_t counts[DS_READY] = {0};
    for (ds_state state = DS_MISSING; state < DS_READY; state++)
        counts[state] = name_models_in(study, state, out);

    bool computable = false;
    for (size_t i = 0; i < study->model_count; i++)
        computable |= is_computable(&study->models[i]);

    if (computable)
        ds_buffer_format(out, " · %s computes them", ui_key(app, UI_RECOMPUTE).text);
    else if (counts[DS_MISSING])
        ds_buffer_format(out, " · no features, and no embedding of rank %zu", study->rank);
    else if (study->model_count == 1 && !out->size)
        ds_buffer_text(out, "Universality needs a second model: `dimscope import features FILE` adds one.");
}

static const ds_model *model_with_heat(const ds_study *study)
{
    for (size_t i = 0; i < study->model_count; i++) {
        if (ds_model_has_heat(study, &study->models[i]))
            return &study->models[i];
    }
    return NULL;
}

static void welcome(const ui_app *app, ds_buffer *out)
{
    ds_buffer_text(out, "Each row below is a dimension: something that one model sees in the pictures. "
                        "The more of the other models have it too, the higher its universality, u.\n");

    ds_buffer_format(out, UI_LINE_ACCENT "Try: %s pictures · %s in other models · %s find a word",
                     ui_key(app, UI_OPEN).text, ui_key(app, UI_MATCHES).text, ui_key(app, UI_FIND).text);

    const ds_model *heated = model_with_heat(app->study);
    if (heated)
        ds_buffer_format(out, " · %s heat (%s)", ui_key(app, UI_HEAT).text, heated->name);
}

static bool load(ui_app *app, ui_view *view, ds_error *err)
{
    ui_content dims = ui_dims_content(app, NULL, &view->arena, err);
    dims.columns = "model,dim,universality,name,name_source";
    dims.name = "most universal";
    if (!ui_pane_show(&view->panes[MOST], dims, err))
        return false;

    dims.name = "least universal";
    dims.sort = "universality";
    if (!ui_pane_show(&view->panes[LEAST], dims, err))
        return false;

    ds_address all = {NULL, DS_NONE};
    if (!ui_show_figure(app, &view->panes[SCATTER], "eta2", all, false, &view->arena, err))
        return false;

    /* A newcomer learns more from pictures, which take the histogram's place. */
    bool has_histogram = !app->options.welcomes || !ui_has_pictures(app);
    if (has_histogram &&
        !ui_show_figure(app, &view->panes[HISTOGRAM], "universality", all, false, &view->arena, err))
        return false;

    ds_buffer heading = {0};
    describe_state(app, &heading);
    if (app->options.welcomes && !heading.size)
        welcome(app, &heading);
    return ui_show_heading(view, &heading, err);
}

static bool follow(ui_app *app, ui_view *view, ds_error *err)
{
    bool ok = ui_follow_row(app, view, err);
    view->panes[PREVIEW].content.passive = true;
    return ok;
}

static void lay_out_pictures_first(ui_view *view, ds_cell_area area)
{
    ds_cell_area top = ui_take_top(&area, area.height * 5 / 8);

    view->panes[PREVIEW].area = ui_take_left(&top, top.width - DS_MAX(top.width / 3, CHART_COLUMNS));
    view->panes[SCATTER].area = top;
    view->panes[MOST].area = area.width > 2 * LIST_COLUMNS ? ui_take_left(&area, area.width / 2) : area;
    view->panes[LEAST].area = area;
}

static void layout(ui_view *view, ds_cell_area area)
{
    if (!view->panes[HISTOGRAM].content.type) {
        lay_out_pictures_first(view, area);
        return;
    }

    bool roomy = ui_is_roomy(area);

    /* In a small window the charts need more than half of the lines to be legible. */
    int chart_lines = roomy ? area.height / 2 : area.height * 5 / 8;
    ui_share(view->panes + HISTOGRAM, 2, ui_take_top(&area, chart_lines), CHART_COLUMNS);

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
