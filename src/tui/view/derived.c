/* Views of another view's table: a plot of it, some of its rows, and the choice of its columns. */
#include <string.h>

#include "tui/app.h"

typedef struct {
    char x[256], y[256];
} plot_axes;

/* η² says nothing if all images are of one category, or each has its own. */
static plot_axes usual_axes(const ds_images_record *images)
{
    size_t categories = images->categories.class_count;
    if (categories > 1 && categories < images->count)
        return (plot_axes){"universality", "eta2"};
    return (plot_axes){"universality", "sparsity"};
}

static bool find_plotted(ui_app *app, ui_view *view, ui_content *content, ds_error *err)
{
    if (view->origin)
        return ui_view_inherit(app, view, content, err);

    *content = ui_dims_content(app, NULL, &view->arena, err);
    return content->table != NULL;
}

static bool load_plot(ui_app *app, ui_view *view, ds_error *err)
{
    ui_content content;
    if (!find_plotted(app, view, &content, err))
        return false;

    plot_axes *axes = view->own;
    if (!*axes->x)
        *axes = usual_axes(app->study->images);

    const char *table_name = content.name ? content.name : "rows";
    content.type = &ui_chart_pane;
    content.name = "plot";
    content.empty = "No row has these values.";
    content.chart = ds_chart_for_columns(content.table, axes->x, axes->y);
    if (!ui_pane_show(view->panes, content, err))
        return false;

    if (*axes->y)
        ui_pane_title(view->panes, "%s: %s against %s", table_name, axes->y, axes->x);
    else
        ui_pane_title(view->panes, "%s: %s", table_name, axes->x);
    return true;
}

static void lay_out_plot(ui_view *view, ds_cell_area area)
{
    bool beside = ui_is_roomy(area) && view->panes[1].content.type;
    view->panes[0].area = beside ? ui_take_left(&area, area.width * 2 / 3) : area;
    view->panes[1].area = area;
}

/* Without a y, the plot is a histogram. */
static bool set_axis(plot_axes *axes, ui_action axis, const ds_table *table, const char *typed, ds_error *err)
{
    if (axis == UI_Y_AXIS && (!*typed || strcmp(typed, "none") == 0)) {
        *axes->y = 0;
        return true;
    }

    size_t column;
    if (!ds_table_require(table, typed, &column, err))
        return false;
    snprintf(axis == UI_X_AXIS ? axes->x : axes->y, sizeof axes->x, "%s", table->columns[column].name);
    return true;
}

static ui_reply choose_axis(ui_app *app, ui_view *view, ui_action action, const char *argument, ds_error *err)
{
    if (action != UI_X_AXIS && action != UI_Y_AXIS)
        return UI_PASSED;

    const ds_table *table = view->panes[0].content.table;
    plot_axes *axes = view->own;
    plot_axes chosen = *axes;
    if (!set_axis(&chosen, action, table, argument, err))
        return UI_FAILED;

    /* A pair that cannot be drawn leaves the plot as it is. */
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
    const char *x = column ? column->name : chart->x.columns;
    const char *y = chart->y.columns ? chart->y.columns : "";
    if (!x)
        return ds_fail(err, "put the cursor in a table or a chart first");

    ui_view *view = ui_view_new(&ui_plot_view, ui_top(app)->subject, err);
    if (!view)
        return false;

    /* Of several series, the first. */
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
    if (view->panes[0].content.type == &ui_gallery_pane)
        return true;
    return ui_follow_row(app, view, err);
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
    if (!ui_view_inherit(app, view, &of, err))
        return false;
    ds_table *table = ds_table_new(&view->arena, columns, DS_COUNT(columns), err);
    if (!table)
        return false;

    const ui_content *list = &view->origin->panes[view->origin_pane].content;
    for (size_t i = 0; i < of.table->column_count; i++) {
        ds_table_add_row(table);
        ds_table_put_text(table, is_shown(list, i) ? "[x]" : "[ ]");
        ds_table_put_text(table, of.table->columns[i].name);
        ds_table_put_text(table, of.table->columns[i].help);
    }
    if (!ds_table_check(table, err))
        return false;

    ui_content content = {.type = &ui_list_pane, .table = table, .name = "columns"};
    return ui_pane_show(view->panes, content, err);
}

/* The columns that the list shows, less or plus one, each after a comma. */
static void name_columns(ds_buffer *names, const ui_content *list, size_t toggled)
{
    for (size_t i = 0; i < list->shown.count; i++) {
        if (list->shown.columns[i] != toggled)
            ds_buffer_format(names, ",%s", list->table->columns[list->shown.columns[i]].name);
    }
    if (!is_shown(list, toggled))
        ds_buffer_format(names, ",%s", list->table->columns[toggled].name);
}

static bool set_columns(ui_pane *pane, const ds_buffer *names, ds_error *err)
{
    if (!names->size)
        return ds_fail(err, "one column must stay");
    if (names->size > sizeof pane->place.columns)
        return ds_fail(err, "these are too many to choose among; `:columns A,B` names a few");

    ui_place before = pane->place;
    snprintf(pane->place.columns, sizeof pane->place.columns, "%s", names->data + 1);
    return ui_pane_change(pane, &before, err);
}

static ui_reply toggle_column(ui_app *app, ui_view *view, ui_action action, const char *argument,
                              ds_error *err)
{
    (void)app, (void)argument;
    size_t toggled = ui_pane_row(view->panes);
    if ((action != UI_MARK && action != UI_OPEN) || toggled == DS_NONE)
        return UI_PASSED;

    ui_pane *pane = &view->origin->panes[view->origin_pane];
    ds_buffer names = {0};
    name_columns(&names, &pane->content, toggled);
    bool ok = set_columns(pane, &names, err);
    ds_buffer_free(&names);

    ui_view_unload(view);
    return ok;
}

const ui_view_type ui_columns_view = {
    .hints = (const ui_hint[]){{UI_MARK, "show or hide"}, {0}},
    .own_hints_only = true,
    .load = load_columns,
    .act = toggle_column,
};
