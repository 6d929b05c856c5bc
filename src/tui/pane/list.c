/* A table with a row cursor and a column cursor. */
#include <string.h>

#include "tui/app.h"

static bool is_blank(const ds_table *table, size_t column)
{
    for (size_t row = 0; row < table->row_count; row++)
        if (!ds_table_is_missing(table, row, column) || ds_table_text(table, row, column) == ds_unclear)
            return false;
    return table->row_count > 0;
}

/* The defaults leave out columns with nothing in them. */
static bool choose_columns(ui_pane *pane, ds_error *err)
{
    ui_content *content = &pane->content;
    const ds_table *table = content->table;
    if (*pane->place.columns)
        return ds_choose_columns(&content->shown, table, pane->place.columns, &pane->arena, err);
    size_t *columns = ds_new(&pane->arena, size_t, table->column_count, err), count = 0;
    bool *taken = columns ? ds_new(&pane->arena, bool, table->column_count, err) : NULL;
    char *names = taken ? ds_arena_text(&pane->arena, content->columns ? content->columns : "*", err) : NULL;
    if (!names)
        return false;
    for (char *name; (name = strsep(&names, ","));) {
        bool hidden = *name == '-';
        for (size_t column = 0; column < table->column_count; column++) {
            if (taken[column] || (*name != '*' && strcmp(table->columns[column].name, name + hidden) != 0))
                continue;
            taken[column] = true;
            if (!hidden && !is_blank(table, column))
                columns[count++] = column;
        }
    }
    content->shown = (ds_column_choice){columns, count};
    return true;
}

static void point_at_sort_column(ui_pane *pane, const char *sort)
{
    char name[256];
    size_t column;
    ds_error unused;
    sort += *sort == '-';
    snprintf(name, sizeof name, "%.*s", (int)strcspn(sort, ","), sort);
    if (!*name || !ds_table_require(pane->content.table, name, &column, &unused))
        return;
    for (size_t i = 0; i < pane->content.shown.count; i++)
        if (pane->content.shown.columns[i] == column)
            pane->place.column = i;
}

bool ui_list_arrange(ui_pane *pane, ds_error *err)
{
    ui_content *content = &pane->content;
    ui_place *place = &pane->place;
    const char *sort = *place->sort ? place->sort : content->sort;
    size_t count = content->table->column_count;
    if (!ds_select(&content->rows, content->table, place->filter, sort, &pane->arena, err) ||
        !choose_columns(pane, err) || !(content->widths = ds_new(&pane->arena, int, count, err)) ||
        !(content->largest = ds_new(&pane->arena, double, count, err)))
        return false;
    if (!place->placed && sort)
        point_at_sort_column(pane, sort);
    place->column = DS_MIN(place->column, DS_MAX(content->shown.count, 1) - 1);
    return true;
}

const ds_column *ui_list_column(const ui_pane *pane)
{
    const ui_content *content = &pane->content;
    return content->type == &ui_list_pane && content->shown.count
               ? &content->table->columns[content->shown.columns[pane->place.column]]
               : NULL;
}

/* A new order is shown from its top, since that is what it was asked for. */
static bool sort_by(ui_pane *pane, const char *sign, const char *keys, ds_error *err)
{
    ui_place before = pane->place;
    snprintf(pane->place.sort, sizeof pane->place.sort, "%s%s", sign, keys);
    pane->place.placed = false;
    pane->place.cursor = pane->place.top = 0;
    return ui_pane_change(pane, &before, err);
}

static void mark_all(ui_pane *pane)
{
    ds_buffer_clear(&pane->marks);
    for (size_t i = 0; i < pane->content.rows.count; i++)
        ui_keys_add(&pane->marks, pane->content.keys[pane->content.rows.rows[i]]);
    ui_keys_sort(&pane->marks);
}

static ui_reply act(ui_app *app, ui_pane *pane, ui_action action, const char *argument, ds_error *err)
{
    (void)app;
    ui_place *place = &pane->place, before = *place;
    const ds_column *column = ui_list_column(pane);
    switch (action) {
    case UI_LEFT:
        place->column -= place->column > 0;
        return UI_DONE;
    case UI_RIGHT:
        place->column += place->column + 1 < pane->content.shown.count;
        return UI_DONE;
    case UI_SORT_UP:
    case UI_SORT_DOWN:
        return !column || sort_by(pane, action == UI_SORT_DOWN ? "-" : "", column->name, err);
    case UI_SORT:
        return sort_by(pane, "", argument, err);
    case UI_FILTER:
        snprintf(place->filter, sizeof place->filter, "%s", argument);
        place->cursor = place->top = 0;
        return ui_pane_change(pane, &before, err);
    case UI_COLUMNS:
        if (!argument)
            return UI_PASSED;
        snprintf(place->columns, sizeof place->columns, "%s", argument);
        return ui_pane_change(pane, &before, err);
    case UI_MARK:
        if (place->placed)
            ui_keys_toggle(&pane->marks, place->key);
        return ui_pane_move(pane, UI_DOWN, 1);
    case UI_MARK_ALL:
        mark_all(pane);
        return UI_DONE;
    case UI_UNMARK:
        ds_buffer_clear(&pane->marks);
        return UI_DONE;
    default:
        return ui_pane_move(pane, action, 1) ? UI_DONE : UI_PASSED;
    }
}

static void describe(const ui_app *app, const ui_pane *pane, ds_buffer *out)
{
    (void)app;
    const ds_column *column = ui_list_column(pane);
    size_t row = ui_pane_row(pane);
    if (!column)
        return;
    const char *text =
        row == DS_NONE ? "" : ds_table_text(pane->content.table, row, column - pane->content.table->columns);
    /* Text may have been cut to fit its column. */
    if (*text || *column->help)
        ds_buffer_format(out, "%s: %s", column->name, *text ? text : column->help);
}

static void click(ui_pane *pane, int x, int y)
{
    (void)x;
    if (y > pane->body.y)
        ui_pane_move_to(pane, pane->place.top + (size_t)(y - pane->body.y - 1));
}

const ui_pane_type ui_list_pane = {ui_list_draw, act, describe, click};
