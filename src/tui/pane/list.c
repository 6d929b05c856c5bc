/* A table with a row cursor and a column cursor. */
#include <string.h>

#include "base/small.h"
#include "tui/app.h"

static bool is_blank(const ds_table *table, size_t column)
{
    for (size_t row = 0; row < table->row_count; row++)
        if (!ds_table_is_missing(table, row, column) || ds_table_text(table, row, column) == ds_unclear)
            return false;
    return table->row_count > 0;
}

/* As the view's `columns` name them, less those with nothing in them. */
static ds_column_choice usual_columns(const ui_content *content, ds_arena *arena)
{
    const ds_table *table = content->table;
    ds_column_choice shown = {ds_few(arena, size_t, table->column_count), 0};
    bool *decided = ds_few(arena, bool, table->column_count);

    char *names = ds_copy_text(arena, content->columns ? content->columns : "*");
    while (names) {
        const char *name = strsep(&names, ",");
        bool is_rest = *name == '*';
        bool hides = *name == '-';
        if (hides)
            name++;

        for (size_t column = 0; column < table->column_count; column++) {
            bool is_meant = is_rest || strcmp(table->columns[column].name, name) == 0;
            if (!is_meant || decided[column])
                continue;

            decided[column] = true;
            if (!hides && !is_blank(table, column))
                shown.columns[shown.count++] = column;
        }
    }
    return shown;
}

static bool choose_columns(ui_pane *pane, ds_error *err)
{
    ui_content *content = &pane->content;
    if (*pane->place.columns)
        return ds_choose_columns(&content->shown, content->table, pane->place.columns, &pane->arena, err);

    content->shown = usual_columns(content, &pane->arena);
    return true;
}

static void point_at_sort_column(ui_pane *pane, const char *sort)
{
    if (*sort == '-')
        sort++;
    char first_key[sizeof pane->place.sort];
    snprintf(first_key, sizeof first_key, "%.*s", (int)strcspn(sort, ","), sort);

    size_t column;
    ds_error unused;
    if (!*first_key || !ds_table_require(pane->content.table, first_key, &column, &unused))
        return;

    for (size_t i = 0; i < pane->content.shown.count; i++) {
        if (pane->content.shown.columns[i] == column)
            pane->place.column = i;
    }
}

bool ui_list_arrange(ui_pane *pane, ds_error *err)
{
    ui_content *content = &pane->content;
    ui_place *place = &pane->place;

    const char *sort = *place->sort ? place->sort : content->sort;
    if (!ds_select(&content->rows, content->table, place->filter, sort, &pane->arena, err))
        return false;
    if (!choose_columns(pane, err))
        return false;
    content->widths = ds_few(&pane->arena, int, content->table->column_count);
    content->largest = ds_few(&pane->arena, double, content->table->column_count);

    if (!place->placed && sort)
        point_at_sort_column(pane, sort);
    place->column = DS_MIN(place->column, DS_MAX(content->shown.count, 1) - 1);
    return true;
}

const ds_column *ui_list_column(const ui_pane *pane)
{
    const ui_content *content = &pane->content;
    if (content->type != &ui_list_pane || !content->shown.count)
        return NULL;
    return &content->table->columns[content->shown.columns[pane->place.column]];
}

/* A new order is shown from its top, since that is what it was asked for. */
static bool sort_by(ui_pane *pane, const char *sign, const char *keys, ds_error *err)
{
    ui_place before = pane->place;
    snprintf(pane->place.sort, sizeof pane->place.sort, "%s%s", sign, keys);
    pane->place.placed = false;
    pane->place.cursor = 0;
    pane->place.top = 0;
    return ui_pane_change(pane, &before, err);
}

static void mark_all(ui_pane *pane)
{
    ds_buffer_clear(&pane->marks);
    for (size_t i = 0; i < pane->content.rows.count; i++)
        ui_keys_add(&pane->marks, ui_row_key(&pane->content, pane->content.rows.rows[i]));
    ui_keys_sort(&pane->marks);
}

static ui_reply act(ui_app *app, ui_pane *pane, ui_action action, const char *argument, ds_error *err)
{
    (void)app;
    ui_place *place = &pane->place;
    ui_place before = *place;
    const ds_column *column = ui_list_column(pane);

    switch (action) {
    case UI_LEFT:
        if (place->column > 0)
            place->column--;
        return UI_DONE;
    case UI_RIGHT:
        if (place->column + 1 < pane->content.shown.count)
            place->column++;
        return UI_DONE;
    case UI_SORT_UP:
    case UI_SORT_DOWN:
        if (!column)
            return UI_DONE;
        return sort_by(pane, action == UI_SORT_DOWN ? "-" : "", column->name, err);
    case UI_SORT:
        return sort_by(pane, "", argument, err);
    case UI_FILTER:
        snprintf(place->filter, sizeof place->filter, "%s", argument);
        place->cursor = 0;
        place->top = 0;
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

/* A text in full, as it may have been cut to fit its column; otherwise what the column holds. */
static void describe(const ui_app *app, const ui_pane *pane, ds_buffer *out)
{
    (void)app;
    const ds_column *column = ui_list_column(pane);
    if (!column)
        return;

    const ds_table *table = pane->content.table;
    size_t row = ui_pane_row(pane);
    const char *text = row == DS_NONE ? "" : ds_table_text(table, row, column - table->columns);
    if (!*text)
        text = column->help;
    if (*text)
        ds_buffer_format(out, "%s: %s", column->name, text);
}

static void click(ui_pane *pane, int x, int y)
{
    (void)x;
    if (y > pane->body.y)
        ui_pane_move_to(pane, pane->place.top + (size_t)(y - pane->body.y - 1));
}

const ui_pane_type ui_list_pane = {ui_list_draw, act, describe, click};
