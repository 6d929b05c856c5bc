/* A chart whose cursor steps from mark to mark. */
#include <math.h>
#include <string.h>

#include "study/names.h"
#include "study/tables.h"
#include "tui/app.h"

ds_chart ui_chart_shown(const ui_pane *pane)
{
    const ui_place *place = &pane->place;
    ds_chart chart = pane->content.chart;
    if (*place->filter)
        chart.where = pane->content.where;
    if (*place->color)
        chart.color = place->color;
    if (*place->log) {
        bool sideways = pane->content.plot && pane->content.plot->sideways;
        ds_chart_axis *axes[] = {sideways ? &chart.y : &chart.x, sideways ? &chart.x : &chart.y};
        for (int i = 0; i < 2; i++) {
            axes[i]->log = strchr(place->log, 'x' + i);
            if (axes[i]->log && axes[i]->from <= 0 && axes[i]->from != axes[i]->to)
                axes[i]->from = NAN;
        }
    }
    if (place->zoom > 0) {
        const ds_extent *range = &place->ranges[place->zoom - 1];
        chart.x.from = range->x0, chart.x.to = range->x1;
        chart.y.from = range->y0, chart.y.to = range->y1;
    }
    return chart;
}

/* The cursor starts on the tallest bar or the highest point, or on the one that the chart rings. */
static size_t most_notable(const ds_plot *plot)
{
    size_t best = 0;
    for (size_t i = 0; i < plot->mark_count && !plot->marks[best].chosen; i++)
        if (plot->marks[i].chosen || (!plot->y.categories && plot->marks[i].y > plot->marks[best].y))
            best = i;
    return best;
}

bool ui_chart_arrange(ui_pane *pane, ds_error *err)
{
    const char *own = pane->content.chart.where, *typed = pane->place.filter;
    pane->content.where =
        own && *own ? ds_arena_format(&pane->arena, err, "(%s) and (%s)", own, typed) : typed;
    if (!pane->content.where)
        return false;
    ds_chart chart = ui_chart_shown(pane);
    pane->content.plot = ds_plot_new(&chart, pane->content.table, &pane->arena, err);
    pane->content.frame = (ds_chart_frame){0};
    pane->content.page = 1;
    if (!pane->content.plot)
        return false;
    if (!pane->place.placed)
        pane->place.cursor = most_notable(pane->content.plot);
    pane->place.selecting &= pane->place.anchor < pane->content.plot->mark_count;
    return true;
}

static bool is_drawn(const ui_pane *pane)
{
    return pane->content.frame.area.width > 0 && ui_pane_count(pane) > 0;
}

static ds_cell_area cursor_area(const ui_pane *pane)
{
    ds_cell_area a = ds_frame_mark_area(&pane->content.frame, pane->place.cursor);
    if (!pane->place.selecting)
        return a;
    ds_cell_area b = ds_frame_mark_area(&pane->content.frame, pane->place.anchor);
    int x = DS_MIN(a.x, b.x), y = DS_MIN(a.y, b.y);
    return (ds_cell_area){x, y, DS_MAX(a.x + a.width, b.x + b.width) - x,
                          DS_MAX(a.y + a.height, b.y + b.height) - y};
}

bool ui_chart_rows(const ui_pane *pane, ds_selection *rows, ds_arena *arena, ds_error *err)
{
    const ds_chart_frame *frame = &pane->content.frame;
    *rows = (ds_selection){0};
    if (!is_drawn(pane))
        return true;
    return pane->place.selecting
               ? ds_plot_rows_in(frame->plot, ds_frame_region(frame, cursor_area(pane)), rows, arena, err)
               : ds_frame_rows(frame, pane->place.cursor, rows, arena, err);
}

/* Reverse video alone would not do: it makes a full block vanish, and one shade look like another. */
static ds_glyph under_cursor(const ui_pane *pane, uint32_t code)
{
    const ds_plot *plot = pane->content.plot;
    bool is_shade = code == U'█' || (code >= U'░' && code <= U'▓');
    if (ds_plot_has_points(plot) && !pane->place.selecting)
        return (ds_glyph){'+', DS_NO_INK, DS_NO_INK, DS_GLYPH_REVERSE | DS_GLYPH_BOLD};
    if (!is_shade)
        return (ds_glyph){code, DS_NO_INK, DS_NO_INK, DS_GLYPH_REVERSE};
    if (code == U'█')
        return (ds_glyph){U'▒', DS_NO_INK, DS_NO_INK, DS_GLYPH_BOLD};
    return (ds_glyph){plot->kind == DS_CHART_HEAT_MAP ? '+' : ' ', DS_NO_INK, DS_NO_INK, DS_GLYPH_REVERSE};
}

static bool draw(ui_app *app, ui_pane *pane, ds_cell_area area, bool focused, ds_error *err)
{
    ds_cells *cells = ds_cells_new(area.width, area.height, app->screen->style, &app->scratch, err);
    if (!cells || !ds_cells_chart(cells, pane->content.plot, &pane->content.frame, err))
        return false;
    ds_cell_area cursor = focused && is_drawn(pane) ? cursor_area(pane) : (ds_cell_area){0};
    for (int y = 0; y < area.height; y++) {
        for (int x = 0; x < area.width; x++) {
            ds_glyph glyph = cells->glyphs[y * area.width + x];
            if (ui_area_has(cursor, x, y))
                glyph = under_cursor(pane, glyph.code);
            ds_cells_put(app->screen, area.x + x, area.y + y, glyph);
        }
    }
    return true;
}

/* Half of the axis, around a value. */
static void halve(const ds_axis *axis, double centre, double *from, double *to)
{
    double start = fmin(fmax(ds_axis_fraction(axis, centre) - 0.25, 0), 0.5);
    *from = ds_axis_value(axis, start);
    *to = ds_axis_value(axis, start + 0.5);
}

static bool zoom_in(ui_pane *pane, ds_error *err)
{
    ui_place *place = &pane->place, before = *place;
    const ds_plot *plot = pane->content.plot;
    if (!is_drawn(pane) || place->zoom == UI_ZOOM_MAX)
        return true;
    ds_extent region = {plot->x.from, plot->x.to, plot->y.from, plot->y.to};
    bool is_tall = plot->kind == DS_CHART_HISTOGRAM || plot->kind == DS_CHART_BARS;
    if (place->selecting) {
        region = ds_frame_region(&pane->content.frame, cursor_area(pane));
    } else {
        if (!is_tall || !plot->sideways)
            halve(&plot->x, plot->marks[place->cursor].x, &region.x0, &region.x1);
        if (!is_tall || plot->sideways)
            halve(&plot->y, plot->marks[place->cursor].y, &region.y0, &region.y1);
    }
    ds_chart chart = ui_chart_shown(pane);
    ds_chart_zoom(&chart, plot, region);
    place->ranges[place->zoom++] = (ds_extent){chart.x.from, chart.x.to, chart.y.from, chart.y.to};
    place->selecting = false;
    return ui_pane_change(pane, &before, err);
}

static ui_reply restyle(ui_pane *pane, ui_action action, const char *argument, ds_error *err)
{
    ui_place *place = &pane->place, before = *place;
    switch (action) {
    case UI_ZOOM_OUT:
        place->zoom -= place->zoom > 0;
        break;
    case UI_ZOOM_RESET:
        place->zoom = 0;
        break;
    case UI_FILTER:
        snprintf(place->filter, sizeof place->filter, "%s", argument);
        break;
    case UI_COLOR: {
        size_t column = DS_NONE;
        if (*argument && !ds_table_require(pane->content.table, argument, &column, err))
            return UI_FAILED;
        snprintf(place->color, sizeof place->color, "%s",
                 *argument ? pane->content.table->columns[column].name : "");
        break;
    }
    case UI_LOG:
        if (ds_choice_position(UI_LOG_AXES, ui_lower_case(argument).text) == DS_NONE)
            return ds_fail_usage(err, "log takes x, y, xy or none");
        snprintf(place->log, sizeof place->log, "%s", argument);
        place->zoom = 0;
        break;
    default:
        return ui_pane_move(pane, action, 1) ? UI_DONE : UI_PASSED;
    }
    place->selecting = false;
    return ui_pane_change(pane, &before, err);
}

static ui_reply act(ui_app *app, ui_pane *pane, ui_action action, const char *argument, ds_error *err)
{
    (void)app;
    ui_place *place = &pane->place;
    int dx = (action == UI_RIGHT) - (action == UI_LEFT), dy = (action == UI_DOWN) - (action == UI_UP);
    if (dx || dy) {
        if (is_drawn(pane))
            ui_pane_move_to(pane, ds_frame_step(&pane->content.frame, place->cursor, dx, dy));
        return UI_DONE;
    }
    if (action == UI_MARK || action == UI_UNMARK || (action == UI_ESCAPE && place->selecting)) {
        place->selecting = action == UI_MARK && !place->selecting && is_drawn(pane);
        place->anchor = place->cursor;
        return UI_DONE;
    }
    return action == UI_ZOOM_IN ? zoom_in(pane, err) : restyle(pane, action, argument, err);
}

static void describe(const ui_app *app, const ui_pane *pane, ds_buffer *out)
{
    ds_arena arena = {0};
    ds_selection rows;
    ds_error unused;
    if (!is_drawn(pane) || !ui_chart_rows(pane, &rows, &arena, &unused)) {
        ds_arena_free(&arena);
        return;
    }
    if (pane->place.selecting) {
        ds_extent region = ds_frame_region(&pane->content.frame, cursor_area(pane));
        const ds_axis *x = &pane->content.plot->x, *y = &pane->content.plot->y;
        ds_buffer_format(out, "%s in the region", ds_count_text(rows.count).text);
        if (!x->categories)
            ds_buffer_format(out, ", %s %.3g to %.3g", x->label, region.x0, region.x1);
        if (!y->categories && pane->content.plot->kind != DS_CHART_HISTOGRAM)
            ds_buffer_format(out, ", %s %.3g to %.3g", y->label, region.y0, region.y1);
    } else {
        const ds_mark *mark = &pane->content.plot->marks[pane->place.cursor];
        ds_mark_describe(out, pane->content.plot, mark);
        ds_address of = {NULL, DS_NONE};
        if (mark->rows.count == 1)
            of = ui_address(app->study, ui_subject_of_row(app->study, &pane->content, mark->rows.rows[0]));
        const char *name = of.dim != DS_NONE ? ds_dim_title(app->study, of, &arena) : NULL;
        if (of.model && !strstr(ds_buffer_string(out), of.model->name))
            ds_buffer_format(out, " · %s", of.model->name);
        if (name)
            ds_buffer_format(out, " · %s", name);
        if (rows.count > mark->rows.count)
            ds_buffer_format(out, " (and %zu more)", rows.count - mark->rows.count);
    }
    ds_arena_free(&arena);
}

static void click(ui_pane *pane, int x, int y)
{
    if (is_drawn(pane))
        ui_pane_move_to(pane, ds_frame_nearest(&pane->content.frame, x - pane->body.x, y - pane->body.y));
}

const ui_pane_type ui_chart_pane = {draw, act, describe, click};
