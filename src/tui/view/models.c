/* The models, two of them side by side, and what a refit made of one. */
#include <math.h>

#include "study/tables.h"
#include "tui/app.h"

static bool load_models(ui_app *app, ui_view *view, ds_error *err)
{
    static const char *const source[] = {"models", NULL};
    return ui_pane_show(
        view->panes,
        (ui_content){.type = &ui_list_pane,
                     .table = ds_models_table(app->study, &view->arena, err),
                     .name = "models",
                     .empty = "There are no models yet: `dimscope import features FILE...` adds them.",
                     .columns = UI_MODEL_COLUMNS,
                     .sort = "-universality",
                     .source = source},
        err);
}

static bool follow_model(ui_app *app, ui_view *view, ds_error *err)
{
    static const char *const figures[] = {"universality", "eta2", "bandwidths", "distances"};
    ds_address model = ui_address(app->study, ui_pane_subject(app, view->panes));
    for (size_t i = 0; model.model && i < DS_COUNT(figures); i++)
        if (!ui_show_figure(app, &view->panes[1 + i], figures[i], model, true, &view->preview, err))
            return false;
    for (size_t i = 2; i <= DS_COUNT(figures); i++)
        if (!ui_pane_count(&view->panes[i]))
            ui_pane_clear(&view->panes[i]);
    if (model.model)
        ui_pane_title(&view->panes[1], "%s", model.model->name);
    return true;
}

const ui_view_type ui_models_view = {
    .tab = UI_MODELS,
    .hints =
        (const ui_hint[]){
            {UI_OPEN, "open"}, {UI_RECOMPUTE, "recompute"}, {UI_COMPARE, "compare"}, {UI_CARD, "card"}, {0}},
    .load = load_models,
    .follow = follow_model,
};

static bool load_compare(ui_app *app, ui_view *view, ds_error *err)
{
    ds_address first;
    const ds_model *other = ds_study_find_id(app->study, view->subject.other);
    if (!ui_view_address(app, view, false, &first, err))
        return false;
    if (!other)
        return ds_fail(err, "The other model has been removed.");
    ui_content content = {.type = &ui_list_pane,
                          .table = ds_pairs_table(app->study, first.model, other, &view->arena, err),
                          .name = "pairs",
                          .source =
                              ui_words(&view->arena, err, "pairs", first.model->name, other->name, NULL),
                          .empty = "These two have not been matched at this rank.",
                          .columns = "dim,other_dim,cos2,name,other_name,adjusted",
                          .sort = "-cos2"};
    if (!ui_pane_show(view->panes, content, err))
        return false;
    ui_pane_title(view->panes, "%s and %s, pair by pair", first.model->name, other->name);
    return true;
}

static bool follow_pair(ui_app *app, ui_view *view, ds_error *err)
{
    const ui_content *pairs = &view->panes[0].content;
    size_t row = ui_pane_row(view->panes);
    if (row == DS_NONE)
        return true;
    ui_subject other = ui_other_of_row(app->study, pairs, row);
    return ui_show_preview(app, &view->panes[1], ui_subject_of_row(app->study, pairs, row), &view->preview,
                           err) &&
           (other.dim == DS_NONE || ui_show_preview(app, &view->panes[2], other, &view->preview, err));
}

const ui_view_type ui_compare_view = {
    .hints = (const ui_hint[]){{UI_OPEN, "open"}, {UI_MATCHES, "matches"}, {UI_EXPORT, "export"}, {0}},
    .load = load_compare,
    .follow = follow_pair,
};

static void add_change(ds_buffer *out, const char *name, int digits, double before, double after)
{
    ds_buffer_format(out, "%s%s", out->size ? " · " : "", name);
    const double values[] = {before, after};
    for (size_t i = 0; i < DS_COUNT(values); i++) {
        ds_buffer_text(out, i ? " to " : " ");
        if (isnan(values[i]))
            ds_buffer_text(out, "none");
        else
            ds_buffer_format(out, "%.*f", digits, values[i]);
    }
}

static bool load_changes(ui_app *app, ui_view *view, ds_error *err)
{
    ds_address address;
    if (!ui_view_address(app, view, false, &address, err))
        return false;
    const ds_model *model = address.model;
    if (!model->fit || !model->fit->previous.hash)
        return ds_fail(err, "%s has not been refitted at this rank, so nothing has changed.", model->name);
    ui_content content = {.type = &ui_list_pane,
                          .table = ds_changes_table(app->study, model, &view->arena, err),
                          .name = "changes",
                          .source = ui_words_about("changes", address, &view->arena, err),
                          .columns = "-model,*"};
    if (!ui_pane_show(view->panes, content, err))
        return false;
    ui_pane_title(view->panes, "what became of each dimension of %s", model->name);
    const ds_lineage *before = &model->fit->previous;
    ds_buffer text = {0};
    add_change(&text, "α", 2, before->alpha, model->fit->alpha);
    add_change(&text, "stability", 3, before->stability, model->fit->stability);
    add_change(&text, "U", 3, before->universality, ds_scores_mean(model->scores));
    add_change(&text, "explained variance", 3, before->explained_variance, model->fit->explained_variance);
    return ui_show_heading(view, &text, err);
}

const ui_view_type ui_changes_view = {
    .hints = (const ui_hint[]){{UI_OPEN, "open"}, {UI_ACCEPT, "keep label"}, {UI_EXPORT, "export"}, {0}},
    .load = load_changes,
    .follow = ui_follow_row,
};
