/* The models, two of them side by side, and what a refit made of one. */
#include <math.h>

#include "study/tables.h"
#include "tui/app.h"

static bool load_models(ui_app *app, ui_view *view, ds_error *err)
{
    static const char *const source[] = {"models", NULL};
    ui_content content = {.type = &ui_list_pane,
                          .table = ds_models_table(app->study, &view->arena, err),
                          .name = "models",
                          .empty = "There are no models yet: `dimscope import features FILE...` adds them.",
                          .columns = UI_MODEL_COLUMNS,
                          .sort = "-universality",
                          .source = source};
    return ui_pane_show(view->panes, content, err);
}

static bool follow_model(ui_app *app, ui_view *view, ds_error *err)
{
    static const char *const figures[] = {"universality", "eta2", "bandwidths", "distances"};
    ds_address address = ui_address(app->study, ui_pane_subject(app, view->panes));
    if (!address.model)
        return true;

    ui_pane *previews = view->panes + 1;
    for (size_t i = 0; i < DS_COUNT(figures); i++) {
        if (!ui_show_figure(app, &previews[i], figures[i], address, true, &view->preview, err))
            return false;

        /* The first stays even if it is empty, to say why. */
        if (i > 0 && !ui_pane_count(&previews[i]))
            ui_pane_clear(&previews[i]);
    }

    ui_pane_title(previews, "%s", address.model->name);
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
    if (!ui_view_address(app, view, false, &first, err))
        return false;
    const ds_model *other = ds_study_find_id(app->study, view->subject.other);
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

    ui_subject own = ui_subject_of_row(app->study, pairs, row);
    if (!ui_show_preview(app, &view->panes[1], own, &view->preview, err))
        return false;

    ui_subject other = ui_other_of_row(app->study, pairs, row);
    if (other.dim == DS_NONE)
        return true;
    return ui_show_preview(app, &view->panes[2], other, &view->preview, err);
}

const ui_view_type ui_compare_view = {
    .hints = (const ui_hint[]){{UI_OPEN, "open"}, {UI_MATCHES, "matches"}, {UI_EXPORT, "export"}, {0}},
    .load = load_compare,
    .follow = follow_pair,
};

static void add_value(ds_buffer *out, int digits, double value)
{
    if (isnan(value))
        ds_buffer_text(out, "none");
    else
        ds_buffer_format(out, "%.*f", digits, value);
}

static void add_change(ds_buffer *out, const char *name, int digits, double before, double after)
{
    ds_buffer_format(out, "%s%s ", out->size ? " · " : "", name);
    add_value(out, digits, before);
    ds_buffer_text(out, " to ");
    add_value(out, digits, after);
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
