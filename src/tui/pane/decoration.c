#include "tui/pane/decoration.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "study/scores.h"

/* Each with the blank before it. */
enum { BAR_WIDTH = 8, SPREAD_WIDTH = 13, INTERVAL_WIDTH = 10 };
/* In a narrower list of dimensions, intervals would push the names off the screen. */
enum { WIDE_PANE = 100 };

static bool has_column(const ds_table *table, const char *name)
{
    return ds_table_find(table, name) != DS_NONE;
}

static bool is_among(const ds_table *table, size_t column, const char *names)
{
    return ds_choice_position(names, table->columns[column].name) != DS_NONE;
}

static bool has_bar(const ds_table *table, size_t column)
{
    return table->columns[column].type == DS_COLUMN_NUMBER &&
           is_among(table, column, "universality|loading|cos2|presence|progress|z");
}

/* A model's universality is drawn as the histogram of its dimensions'. */
static bool has_spread(const ds_table *table, size_t column)
{
    return is_among(table, column, "universality") && has_column(table, "model") &&
           !has_column(table, "dim") && !has_column(table, "concept");
}

static bool has_interval(const ui_pane *pane, size_t column)
{
    const ds_table *table = pane->content.table;
    if (!is_among(table, column, "universality"))
        return false;
    if (!has_spread(table, column) && pane->area.width < WIDE_PANE)
        return false;

    size_t low = ds_table_find(table, "universality_low");
    for (size_t row = 0; low != DS_NONE && row < table->row_count; row++)
        if (!ds_table_is_missing(table, row, low))
            return true;
    return false;
}

ui_decoration ui_decoration_of(const ui_pane *pane, size_t column)
{
    const ds_table *table = pane->content.table;
    ui_decoration decoration = {.column = column, .has_interval = has_interval(pane, column)};

    if (is_among(table, column, "dim"))
        decoration.mark = UI_MARKS_DIM;
    else if (is_among(table, column, "other_dim"))
        decoration.mark = UI_MARKS_OTHER_DIM;

    if (has_spread(table, column)) {
        decoration.bar = UI_SPREAD;
        decoration.width = SPREAD_WIDTH;
    } else if (has_bar(table, column)) {
        decoration.bar =
            is_among(table, column, "progress|cos2|presence") ? UI_BAR_OF_ONE : UI_BAR_OF_LARGEST;
        decoration.width = BAR_WIDTH;
    }

    if (decoration.has_interval)
        decoration.width += INTERVAL_WIDTH;
    return decoration;
}

static ds_address address_in(const ui_app *app, const ui_pane *pane, size_t row)
{
    return ui_address(app->study, ui_dim_of_row(app->study, &pane->content, row));
}

static void draw_mark(ui_app *app, ds_address dim, ds_cell_area room, ui_role role)
{
    if (dim.dim != DS_NONE && ds_dim_is_fleeting(dim))
        ui_put(app, room.x, room.y, room.width, "?", role == UI_PLAIN ? UI_WARNING : role);
}

static void draw_interval(ui_app *app, const ds_table *table, size_t row, ds_cell_area room, ui_role role)
{
    double low = ds_get_number(table, row, "universality_low");
    double high = ds_get_number(table, row, "universality_high");
    if (isnan(low))
        return;

    ds_short_text interval;
    snprintf(interval.text, sizeof interval.text, " %.2f-%.2f", low, high);
    ui_put(app, room.x, room.y, room.width, interval.text, role);
}

static void draw_spread(ui_app *app, const ds_model *model, ds_cell_area room)
{
    if (!model || !model->scores)
        return;

    ds_buffer line = {0};
    ds_sparkline(&line, model->scores->universality, model->scores->width, 0, app->most_universal,
                 SPREAD_WIDTH - 1, app->screen->style.charset);
    ui_put(app, room.x, room.y, room.width, ds_buffer_string(&line), UI_BAR);
    ds_buffer_free(&line);
}

static void draw_bar(ui_app *app, double fraction, ds_cell_area room)
{
    int eighths = fraction > 0 ? (int)lround(fmin(fraction, 1) * (BAR_WIDTH - 1) * 8) : 0;

    ds_glyph pen = ui_pen(app, UI_BAR);
    for (int i = 0; i < room.width && eighths > 0; i++, eighths -= 8) {
        pen.code = ui_symbol(app, U'█' + 8 - (uint32_t)DS_MIN(eighths, 8), eighths >= 4 ? '#' : ' ');
        ds_cells_put(app->screen, room.x + i, room.y, pen);
    }
}

static void skip(ds_cell_area *room, int cells)
{
    room->x += cells;
    room->width -= cells;
}

void ui_draw_decoration(ui_app *app, const ui_pane *pane, size_t row, const ui_decoration *decoration,
                        ds_cell_area room, ui_role role)
{
    const ui_content *content = &pane->content;
    if (decoration->mark == UI_MARKS_DIM)
        draw_mark(app, address_in(app, pane, row), room, role);
    if (decoration->mark == UI_MARKS_OTHER_DIM)
        draw_mark(app, ui_address(app->study, ui_other_of_row(app->study, content, row)), room, role);

    int end = room.x + decoration->width;
    if (decoration->has_interval) {
        draw_interval(app, content->table, row, room, role);
        skip(&room, INTERVAL_WIDTH);
    }

    if (decoration->bar == UI_NO_BAR)
        return;
    skip(&room, 1);

    /* In reverse video a bar would show its complement. */
    if (role == UI_CURSOR)
        ui_fill(app, room.x, room.y, DS_MIN(room.width, end - room.x), ' ', UI_PLAIN);

    double value = ds_table_number(content->table, row, decoration->column);
    if (decoration->bar == UI_SPREAD)
        draw_spread(app, address_in(app, pane, row).model, room);
    else if (decoration->bar == UI_BAR_OF_ONE)
        draw_bar(app, value, room);
    else
        draw_bar(app, value / content->largest[decoration->column], room);
}
