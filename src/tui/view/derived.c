/* Views of another view's table: a plot of it, some of its rows, and the choice of its columns. */
#include <string.h>

#include "tui/app.h"

typedef struct {
    char x[256], y[256];
} plot_axes;

static bool load_plot(ui_app *app, ui_view *view, ds_error *err)
{
    plot_axes *axes = view->own;
    ui_content content;
    if (view->origin && !ui_view_inherit(app, view, &content, err))
        return false;
    if (!view->origin && !(content = ui_dims_content(app, NULL, &view->arena, err)).table)
        return false;
    size_t categories = app->study->images->categories.class_count;
    if (!*axes->x)
        *axes = categories > 1 && categories < app->study->images->count
                    ? (plot_axes){"universality", "eta2"}
                    : (plot_axes){"universality", "sparsity"};
    const char *of = content.name ? content.name : "rows";
    content.type = &ui_chart_pane;
    content.name = "plot";
    content.empty = "No row has these values.";
    content.chart = ds_chart_for_columns(content.table, axes->x, axes->y);
    if (!ui_pane_show(view->panes, content, err))
        return false;
    ui_pane_title(view->panes, "%s: %s%s%s", of, axes->y, *axes->y ? " against " : "", axes->x);
    return true;
}

static void lay_out_plot(ui_view *view, ds_cell_area area)
{
    bool beside = ui_is_roomy(area) && view->panes[1].content.type;
    view->panes[0].area = beside ? ui_take_left(&area, area.width * 2 / 3) : area;
    view->panes[1].area = area;
}

static ui_reply choose_axis(ui_app *app, ui_view *view, ui_action action, const char *argument, ds_error *err)
{
    if (action != UI_X_AXIS && action != UI_Y_AXIS)
        return UI_PASSED;
    const ds_table *table = view->panes[0].content.table;
    size_t column = DS_NONE;
    bool none = action == UI_Y_AXIS && (!*argument || strcmp(argument, "none") == 0);
    if (!none && !ds_table_require(table, argument, &column, err))
        return UI_FAILED;
    plot_axes *axes = view->own, chosen = *axes;
    snprintf(action == UI_X_AXIS ? chosen.x : chosen.y, sizeof chosen.x, "%s",
             none ? "" : table->columns[column].name);
    ds_chart trial = ds_chart_for_columns(table, chosen.x, chosen.y);
    if (!ds_plot_new(&trial, table, &app->scratch, err))
        return UI_FAILED;
    *axes = chosen;
    ui_place *place = &view->panes[0].place;
    place->zoom = 0;
    place->selecting = false;
    *place->log = 0;
    ui_view_unload(view);
    return UI_DONE;
}

const ui_view_type ui_plot_view = {
    .tab = UI_PLOT,
    .own_size = sizeof(plot_axes),
    .hints =
        (const ui_hint[]){{UI_OPEN, "open"}, {UI_X_AXIS, "x"}, {UI_Y_AXIS, "y"}, {UI_EXPORT, "export"}, {0}},
    .load = load_plot,
    .follow = ui_follow_row,
    .layout = lay_out_plot,
    .act = choose_axis,
};

bool ui_open_plot_of(ui_app *app, ds_error *err)
{
    const ui_pane *pane = ui_focused(app);
    const ds_column *column = ui_list_column(pane);
    const ds_chart *chart = &pane->content.chart;
    const char *x = column ? column->name : chart->x.columns, *y = chart->y.columns ? chart->y.columns : "";
    if (!x)
        return ds_fail(err, "put the cursor in a table or a chart first");
    ui_view *view = ui_view_new(&ui_plot_view, ui_top(app)->subject, err);
    if (!view)
        return false;
    plot_axes *axes = view->own;
    snprintf(axes->x, sizeof axes->x, "%.*s", (int)strcspn(x, ","), x);
    snprintf(axes->y, sizeof axes->y, "%.*s", (int)strcspn(y, ","), y);
    ui_view_derive(view, ui_top(app));
    memcpy(view->panes[0].place.filter, pane->place.filter, sizeof pane->place.filter);
    return ui_push(app, view);
}

static bool load_rows(ui_app *app, ui_view *view, ds_error *err)
{
    ui_content content;
    if (!ui_view_inherit(app, view, &content, err))
        return false;
    bool of_images = ds_table_find(content.table, "row") != DS_NONE;
    content.type = of_images ? &ui_gallery_pane : &ui_list_pane;
    content.name = "selection";
    content.empty = "These rows have gone.";
    if (!ui_pane_show(view->panes, content, err))
        return false;
    ui_pane_title(view->panes, "%s", view->words);
    return true;
}

static bool follow_rows(ui_app *app, ui_view *view, ds_error *err)
{
    return view->panes[0].content.type == &ui_gallery_pane || ui_follow_row(app, view, err);
}

const ui_view_type ui_rows_view = {
    .hints = (const ui_hint[]){{UI_OPEN, "open"}, {UI_EXPORT, "export"}, {0}},
    .load = load_rows,
    .follow = follow_rows,
};

static bool is_shown(const ui_content *content, size_t column)
{
    for (size_t i = 0; i < content->shown.count; i++)
        if (content->shown.columns[i] == column)
            return true;
    return false;
}

static bool load_columns(ui_app *app, ui_view *view, ds_error *err)
{
    static const ds_column columns[] = {
        {"shown", "Space shows or hides it", DS_COLUMN_TEXT, 0},
        {"column", "its name in filters", DS_COLUMN_TEXT, 0},
        {"meaning", "what it holds", DS_COLUMN_TEXT, 0},
    };
    ui_content of;
    ds_table *table = ds_table_new(&view->arena, columns, DS_COUNT(columns), err);
    if (!table || !ui_view_inherit(app, view, &of, err))
        return false;
    for (size_t i = 0; i < of.table->column_count; i++) {
        ds_table_add_row(table);
        ds_table_put_text(table,
                          is_shown(&view->origin->panes[view->origin_pane].content, i) ? "[x]" : "[ ]");
        ds_table_put_text(table, of.table->columns[i].name);
        ds_table_put_text(table, of.table->columns[i].help);
    }
    return ds_table_check(table, err) &&
           ui_pane_show(view->panes, (ui_content){.type = &ui_list_pane, .table = table, .name = "columns"},
                        err);
}

static ui_reply toggle_column(ui_app *app, ui_view *view, ui_action action, const char *argument,
                              ds_error *err)
{
    (void)app, (void)argument;
    size_t toggled = ui_pane_row(view->panes);
    if ((action != UI_MARK && action != UI_OPEN) || toggled == DS_NONE)
        return UI_PASSED;
    ui_pane *pane = &view->origin->panes[view->origin_pane];
    const ui_content *content = &pane->content;
    ds_buffer names = {0};
    for (size_t i = 0; i < content->shown.count; i++)
        if (content->shown.columns[i] != toggled)
            ds_buffer_format(&names, ",%s", content->table->columns[content->shown.columns[i]].name);
    if (!is_shown(content, toggled))
        ds_buffer_format(&names, ",%s", content->table->columns[toggled].name);
    ui_place before = pane->place;
    bool ok = names.size > 0 && names.size <= sizeof before.columns;
    if (ok)
        memcpy(pane->place.columns, names.data + 1, names.size);
    else
        ds_error_set(err, DS_FAILURE,
                     names.size ? "these are too many to choose among; `:columns A,B` names a few"
                                : "one column must stay");
    ds_buffer_free(&names);
    ok = ok && ui_pane_change(pane, &before, err);
    ui_view_unload(view);
    return ok;
}

const ui_view_type ui_columns_view = {
    .hints = (const ui_hint[]){{UI_MARK, "show or hide"}, {0}},
    .own_hints_only = true,
    .load = load_columns,
    .act = toggle_column,
};
