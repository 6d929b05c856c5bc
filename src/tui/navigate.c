/* The stack of views, and where each thing on screen leads. */
#include <string.h>

#include "tui/app.h"

enum { KEPT_LOADED = 4 }; /* covered views, for a quick way back */

static const struct {
    const ui_view_type *type;
    enum { ABOUT_STUDY, ABOUT_MODEL, ABOUT_DIMENSION } about;
} opened_by[UI_ACTION_COUNT] = {
#define TAB(symbol, type, title) [UI_##symbol] = {&(type), ABOUT_STUDY},
#define VIEW(symbol, type, about) [UI_##symbol] = {&(type), ABOUT_##about},
#include "tui/actions.def"
};

static ui_view *take_out(ui_app *app, size_t index)
{
    ui_view *view = app->views[index];

    app->depth--;
    memmove(app->views + index, app->views + index + 1, (app->depth - index) * sizeof *app->views);
    return view;
}

bool ui_push(ui_app *app, ui_view *view)
{
    if (!view)
        return false;

    /* A derived view points into its origin's panes, which may change while it is covered. */
    if (app->depth && ui_top(app)->origin)
        ui_view_empty(ui_top(app));
    if (app->depth > KEPT_LOADED)
        ui_view_empty(app->views[app->depth - KEPT_LOADED - 1]);

    if (app->depth == UI_MAX_VIEWS)
        ui_view_release(take_out(app, 0));
    app->views[app->depth++] = view;
    return true;
}

bool ui_open(ui_app *app, const ui_view_type *type, ui_subject subject, ds_error *err)
{
    return ui_push(app, ui_view_new(type, subject, err));
}

void ui_pop(ui_app *app)
{
    if (app->depth > 1)
        ui_view_release(app->views[--app->depth]);
}

/* A numbered view that is on the way back comes to the top, as it was left. */
bool ui_open_tab(ui_app *app, ui_action tab, ds_error *err)
{
    const ui_view_type *type = opened_by[tab].type;
    for (size_t i = 0; i < app->depth; i++) {
        const ui_view *view = app->views[i];
        if (view->type != type || view->subject.model || view->origin)
            continue;

        if (i + 1 == app->depth)
            return true;
        return ui_push(app, take_out(app, i));
    }
    return ui_open(app, type, UI_NOTHING, err);
}

static bool open_concept(ui_app *app, size_t cluster, ds_error *err)
{
    ui_view *view = ui_view_new(&ui_concept_view, UI_NOTHING, err);
    if (view) {
        view->subject.cluster = cluster;
        view->origin = ui_atlas_holder(ui_top(app));
        view->origin->references++;
    }
    return ui_push(app, view);
}

bool ui_open_subject(ui_app *app, ui_subject subject, ds_error *err)
{
    ui_subject only = UI_NOTHING;
    if (subject.image != DS_NONE) {
        only.image = subject.image;
        return ui_open(app, &ui_responses_view, only, err);
    }

    if (subject.cluster != DS_NONE && subject.dim == DS_NONE && ui_atlas_holder(ui_top(app)))
        return open_concept(app, subject.cluster, err);

    if (subject.model) {
        only.model = subject.model;
        only.dim = subject.dim;
        return ui_open(app, subject.dim == DS_NONE ? &ui_dimensions_view : &ui_dimension_view, only, err);
    }

    if (subject.category == DS_NONE)
        return ds_fail(err, "this row leads nowhere: it is not about one model, dimension or image");
    return ui_open(app, &ui_responses_view, subject, err);
}

static bool open_rows(ui_app *app, ds_selection rows, ds_error *err)
{
    const ui_pane *pane = ui_focused(app);
    ui_view *view = ui_view_new(&ui_rows_view, ui_top(app)->subject, err);
    if (!view)
        return false;

    ui_view_derive(view, ui_top(app));
    ds_buffer_clear(&view->only);
    for (size_t i = 0; i < rows.count; i++)
        ui_keys_add(&view->only, ui_row_key(&pane->content, rows.rows[i]));
    ui_keys_sort(&view->only);

    ds_buffer text = {0};
    pane->content.type->describe(app, pane, &text);
    snprintf(view->words, sizeof view->words, "%s", ds_buffer_string(&text));
    ds_buffer_free(&text);
    return ui_push(app, view);
}

static bool open_cursor(ui_app *app, ds_error *err)
{
    const ui_pane *pane = ui_focused(app);
    size_t row = ui_pane_row(pane);
    ds_selection rows = {&row, row != DS_NONE};
    if (pane->content.plot && !ui_chart_rows(pane, &rows, &app->scratch, err))
        return false;
    if (!rows.count || pane->content.bare)
        return true;

    ui_subject subject = ui_pane_subject_at(app, pane, rows.rows[0]);
    bool leads = subject.model || subject.image != DS_NONE || subject.cluster != DS_NONE;
    if (rows.count == 1 && (!leads || ui_is_cluster_list(pane->content.table))) {
        ui_reply reply = ui_open_behind(app, pane->content.table, rows.rows[0], err);
        if (reply != UI_PASSED)
            return reply;
    }

    if (rows.count > 1 || (pane->content.plot && !leads))
        return open_rows(app, rows, err);

    /* A table of concepts names a representative too. */
    if (subject.cluster != DS_NONE && ui_is_concept_list(pane->content.table) && ui_atlas_holder(ui_top(app)))
        subject.dim = DS_NONE;
    return ui_open_subject(app, subject, err);
}

/* The model that the user means, and the one that they named. */
static bool find_pair(const ui_app *app, const char *name, const ds_model *pair[2], ds_error *err)
{
    ds_address first;
    if (!ui_need_address(app, false, &first, err))
        return false;

    pair[0] = first.model;
    pair[1] = ds_study_model(app->study, name, err);
    if (pair[1] == pair[0])
        return ds_fail_usage(err, "name another model than %s", name);
    return pair[1] != NULL;
}

static bool open_pairs(ui_app *app, const char *name, ds_error *err)
{
    const ds_model *pair[2];
    if (!find_pair(app, name, pair, err))
        return false;

    ui_subject subject = ui_subject_at((ds_address){pair[0], DS_NONE});
    subject.other = pair[1]->record->id;
    return ui_open(app, &ui_compare_view, subject, err);
}

static bool open_contrast(ui_app *app, const char *name, ds_error *err)
{
    const ds_model *pair[2];
    if (!find_pair(app, name, pair, err))
        return false;

    ds_setting settings[] = {{"model", pair[0]->name}, {"against", pair[1]->name}};
    ds_request request = {&ds_analysis_contrast, NULL, DS_COUNT(settings), settings};
    ds_analysis_status status;
    if (!ds_request_status(app->study, &request, &status, &app->scratch, err))
        return false;

    /* A store that cannot take a new result still has the pairs. */
    if (!status.result && ds_store_is_read_only(app->store))
        return open_pairs(app, name, err);
    return ui_open_analysis(app, &request, err);
}

static bool open_card(ui_app *app, ds_error *err)
{
    ds_address address;
    if (!ui_need_address(app, false, &address, err))
        return false;

    ds_setting model = {"model", address.model->name};
    return ui_open_analysis(app, &(ds_request){&ds_analysis_card, NULL, 1, &model}, err);
}

static bool open_analysis(ui_app *app, const char *name, ds_error *err)
{
    ds_request request = {.analysis = ds_analysis_find(name, err)};
    if (!request.analysis)
        return false;
    return ui_open_analysis(app, &request, err);
}

static bool open_address(ui_app *app, const char *text, ds_error *err)
{
    ds_address address;
    if (!ds_address_parse(app->study, text, &address, err))
        return false;
    return ui_open_subject(app, ui_subject_at(address), err);
}

/* The number of a dimension or a concept means nothing at another rank. Models stay marked. */
static void forget_numbers(ui_app *app)
{
    for (size_t i = app->depth; i-- > 0;) {
        ui_view *view = app->views[i];
        if (view->type != &ui_models_view)
            ui_view_unmark(view);

        if (view->subject.dim == DS_NONE && view->subject.cluster == DS_NONE && !view->only.size)
            continue;
        if (app->depth == 1 && !ui_open(app, &ui_overview_view, UI_NOTHING, &(ds_error){0}))
            return;
        ui_view_release(take_out(app, i));
    }
}

static bool change_rank(ui_app *app, const char *text, ds_error *err)
{
    const ds_study *study = app->study;
    uint64_t rank = 0;
    ds_parse_count(text, &rank);

    for (size_t i = 0; i < study->rank_count; i++) {
        if (study->ranks[i] != rank)
            continue;
        if (rank == study->rank)
            return true;

        if (!ui_reload(app, rank, err))
            return false;
        forget_numbers(app);
        return true;
    }

    return ds_fail_usage(err, "nothing is fitted at rank \"%s\"; %s fits another", text,
                         ui_key(app, UI_RECOMPUTE).text);
}

static bool open_listed(ui_app *app, ui_action action, ds_error *err)
{
    const ui_view_type *type = opened_by[action].type;
    if (type->tab == action)
        return ui_open_tab(app, action, err);
    if (opened_by[action].about == ABOUT_STUDY)
        return ui_open(app, type, UI_NOTHING, err);

    bool need_dim = opened_by[action].about == ABOUT_DIMENSION;
    ds_address address;
    if (!ui_need_address(app, need_dim, &address, err))
        return false;

    address.dim = need_dim ? address.dim : DS_NONE;
    return ui_open(app, type, ui_subject_at(address), err);
}

ui_reply ui_navigate(ui_app *app, ui_action action, const char *argument, ds_error *err)
{
    if (opened_by[action].type)
        return open_listed(app, action, err);

    switch (action) {
    case UI_OPEN:
        if (!argument || !*argument)
            return open_cursor(app, err);
        return open_address(app, argument, err);
    case UI_COMPARE:
        return open_contrast(app, argument, err);
    case UI_PAIRS:
        return open_pairs(app, argument, err);
    case UI_CARD:
        return open_card(app, err);
    case UI_ATLAS:
        return open_analysis(app, "atlas", err);
    case UI_ANALYZE:
        return open_analysis(app, argument, err);
    case UI_RANK:
        return change_rank(app, argument, err);
    case UI_PLOT_TABLE:
        return ui_open_plot_of(app, err);
    case UI_RECOMPUTE:
        return ui_open_recompute(app, err);
    case UI_RATE:
        return ui_open_rating(app, err);
    default:
        return UI_PASSED;
    }
}
