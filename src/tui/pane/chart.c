/* A chart whose cursor steps from mark to mark. */
#include <math.h>
#include <string.h>

#include "base/small.h"
#include "study/names.h"
#include "study/tables.h"
#include "tui/app.h"

static void set_log(ds_chart_axis *axis, bool log)
{
    axis->log = log;

    /* A logarithmic axis cannot start at 0, so that end becomes automatic. */
    bool is_fixed = axis->from != axis->to;
    if (log && is_fixed && axis->from <= 0)
        axis->from = NAN;
}

ds_chart ui_chart_shown(const ui_pane *pane)
{
    const ui_place *place = &pane->place;
    ds_chart chart = pane->content.chart;
    if (*place->filter)
        chart.where = pane->content.where;
    if (*place->color)
        chart.color = place->color;

    /* The user names the axes as they are on the screen. */
    if (*place->log) {
        bool sideways = pane->content.plot && pane->content.plot->sideways;
        set_log(sideways ? &chart.y : &chart.x, strchr(place->log, 'x'));
        set_log(sideways ? &chart.x : &chart.y, strchr(place->log, 'y'));
    }

    if (place->zoom > 0) {
        const ds_extent *range = &place->ranges[place->zoom - 1];
        chart.x.from = range->x0;
        chart.x.to = range->x1;
        chart.y.from = range->y0;
        chart.y.to = range->y1;
    }
    return chart;
}

/* The cursor starts on the tallest bar or the highest point, or on the one that the chart rings. */
static size_t most_notable(const ds_plot *plot)
{
    size_t highest = 0;
    for (size_t i = 0; i < plot->mark_count; i++) {
        if (plot->marks[i].chosen)
            return i;
        if (!plot->y.categories && plot->marks[i].y > plot->marks[highest].y)
            highest = i;
    }
    return highest;
}

bool ui_chart_arrange(ui_pane *pane, ds_error *err)
{
    ui_content *content = &pane->content;
    ui_place *place = &pane->place;

    const char *own_filter = content->chart.where;
    content->where = place->filter;
    if (own_filter && *own_filter)
        content->where = ds_format(&pane->arena, "(%s) and (%s)", own_filter, place->filter);

    ds_chart chart = ui_chart_shown(pane);
    content->plot = ds_plot_new(&chart, content->table, &pane->arena, err);
    if (!content->plot)
        return false;
    content->frame = (ds_chart_frame){0};
    content->page = 1;

    if (!place->placed)
        place->cursor = most_notable(content->plot);
    if (place->anchor >= content->plot->mark_count)
        place->selecting = false;
    return true;
}

static bool is_drawn(const ui_pane *pane)
{
    return pane->content.frame.area.width > 0 && ui_pane_count(pane) > 0;
}

static ds_cell_area enclose(ds_cell_area a, ds_cell_area b)
{
    int left = DS_MIN(a.x, b.x);
    int top = DS_MIN(a.y, b.y);
    int right = DS_MAX(a.x + a.width, b.x + b.width);
    int bottom = DS_MAX(a.y + a.height, b.y + b.height);
    return (ds_cell_area){left, top, right - left, bottom - top};
}

static ds_cell_area cursor_area(const ui_pane *pane)
{
    const ds_chart_frame *frame = &pane->content.frame;
    ds_cell_area cursor = ds_frame_mark_area(frame, pane->place.cursor);
    if (!pane->place.selecting)
        return cursor;
    return enclose(cursor, ds_frame_mark_area(frame, pane->place.anchor));
}

static ds_extent selected_region(const ui_pane *pane)
{
    return ds_frame_region(&pane->content.frame, cursor_area(pane));
}

bool ui_chart_rows(const ui_pane *pane, ds_selection *rows, ds_arena *arena, ds_error *err)
{
    *rows = (ds_selection){0};
    if (!is_drawn(pane))
        return true;

    const ds_chart_frame *frame = &pane->content.frame;
    if (pane->place.selecting)
        return ds_plot_rows_in(frame->plot, selected_region(pane), rows, arena, err);
    return ds_frame_rows(frame, pane->place.cursor, rows, arena, err);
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

/* Bars keep their whole length. */
static ds_extent region_around(const ds_plot *plot, const ds_mark *mark)
{
    ds_extent region = {plot->x.from, plot->x.to, plot->y.from, plot->y.to};
    bool has_bars = plot->kind == DS_CHART_HISTOGRAM || plot->kind == DS_CHART_BARS;
    if (!has_bars || !plot->sideways)
        halve(&plot->x, mark->x, &region.x0, &region.x1);
    if (!has_bars || plot->sideways)
        halve(&plot->y, mark->y, &region.y0, &region.y1);
    return region;
}

static bool zoom_in(ui_pane *pane, ds_error *err)
{
    ui_place *place = &pane->place;
    if (!is_drawn(pane) || place->zoom == UI_ZOOM_MAX)
        return true;

    const ds_plot *plot = pane->content.plot;
    ds_extent region =
        place->selecting ? selected_region(pane) : region_around(plot, &plot->marks[place->cursor]);
    ds_chart chart = ui_chart_shown(pane);
    ds_chart_zoom(&chart, plot, region);

    ui_place before = *place;
    place->ranges[place->zoom++] = (ds_extent){chart.x.from, chart.x.to, chart.y.from, chart.y.to};
    place->selecting = false;
    return ui_pane_change(pane, &before, err);
}

/* Nothing typed brings back the chart's own colours. */
static bool choose_color(ui_pane *pane, const char *typed, ds_error *err)
{
    if (!*typed) {
        *pane->place.color = 0;
        return true;
    }

    const ds_table *table = pane->content.table;
    size_t column;
    if (!ds_table_require(table, typed, &column, err))
        return false;
    snprintf(pane->place.color, sizeof pane->place.color, "%s", table->columns[column].name);
    return true;
}

static bool choose_log_axes(ui_place *place, const char *typed, ds_error *err)
{
    ds_short_text axes = ui_lower_case(typed);
    if (ds_choice_position(UI_LOG_AXES, axes.text) == DS_NONE)
        return ds_fail_usage(err, "log takes x, y, xy or none");

    snprintf(place->log, sizeof place->log, "%s", axes.text);
    place->zoom = 0;
    return true;
}

static ui_reply restyle(ui_pane *pane, ui_action action, const char *argument, ds_error *err)
{
    ui_place *place = &pane->place;
    ui_place before = *place;

    switch (action) {
    case UI_ZOOM_OUT:
        place->zoom = DS_MAX(place->zoom - 1, 0);
        break;
    case UI_ZOOM_RESET:
        place->zoom = 0;
        break;
    case UI_FILTER:
        snprintf(place->filter, sizeof place->filter, "%s", argument);
        break;
    case UI_COLOR:
        if (!choose_color(pane, argument, err))
            return UI_FAILED;
        break;
    case UI_LOG:
        if (!choose_log_axes(place, argument, err))
            return UI_FAILED;
        break;
    default:
        return UI_PASSED;
    }

    place->selecting = false;
    return ui_pane_change(pane, &before, err);
}

static ui_reply act(ui_app *app, ui_pane *pane, ui_action action, const char *argument, ds_error *err)
{
    (void)app;
    ui_place *place = &pane->place;

    int dx = (action == UI_RIGHT) - (action == UI_LEFT);
    int dy = (action == UI_DOWN) - (action == UI_UP);
    if (dx || dy) {
        if (is_drawn(pane))
            ui_pane_move_to(pane, ds_frame_step(&pane->content.frame, place->cursor, dx, dy));
        return UI_DONE;
    }
    if (ui_pane_move(pane, action, 1))
        return UI_DONE;

    if (action == UI_MARK) {
        place->selecting = !place->selecting && is_drawn(pane);
        place->anchor = place->cursor;
        return UI_DONE;
    }
    if (action == UI_UNMARK || (action == UI_ESCAPE && place->selecting)) {
        place->selecting = false;
        return UI_DONE;
    }

    if (action == UI_ZOOM_IN)
        return zoom_in(pane, err);
    return restyle(pane, action, argument, err);
}

static void describe_region(const ui_pane *pane, size_t row_count, ds_buffer *out)
{
    const ds_plot *plot = pane->content.plot;
    ds_extent region = selected_region(pane);

    ds_buffer_format(out, "%s in the region", ds_count_text(row_count).text);
    if (!plot->x.categories)
        ds_buffer_format(out, ", %s %.3g to %.3g", plot->x.label, region.x0, region.x1);
    if (!plot->y.categories && plot->kind != DS_CHART_HISTOGRAM)
        ds_buffer_format(out, ", %s %.3g to %.3g", plot->y.label, region.y0, region.y1);
}

static void name_row(const ui_app *app, const ui_pane *pane, size_t row, ds_arena *arena, ds_buffer *out)
{
    ds_address of = ui_address(app->study, ui_subject_of_row(app->study, &pane->content, row));
    if (of.model && !strstr(ds_buffer_string(out), of.model->name))
        ds_buffer_format(out, " · %s", of.model->name);
    if (of.dim != DS_NONE)
        ds_buffer_format(out, " · %s", ds_dim_title(app->study, of, arena));
}

/* `row_count` includes the rows of other points in the same cell. */
static void describe_mark(const ui_app *app, const ui_pane *pane, size_t row_count, ds_arena *arena,
                          ds_buffer *out)
{
    const ds_mark *mark = &pane->content.plot->marks[pane->place.cursor];
    ds_mark_describe(out, pane->content.plot, mark);
    if (mark->rows.count == 1)
        name_row(app, pane, mark->rows.rows[0], arena, out);
    if (row_count > mark->rows.count)
        ds_buffer_format(out, " (and %zu more)", row_count - mark->rows.count);
}

static void describe(const ui_app *app, const ui_pane *pane, ds_buffer *out)
{
    if (!is_drawn(pane))
        return;

    ds_arena arena = {0};
    ds_selection rows;
    ds_error unused;
    if (ui_chart_rows(pane, &rows, &arena, &unused)) {
        if (pane->place.selecting)
            describe_region(pane, rows.count, out);
        else
            describe_mark(app, pane, rows.count, &arena, out);
    }
    ds_arena_free(&arena);
}

static void click(ui_pane *pane, int x, int y)
{
    if (is_drawn(pane))
        ui_pane_move_to(pane, ds_frame_nearest(&pane->content.frame, x - pane->body.x, y - pane->body.y));
}

const ui_pane_type ui_chart_pane = {draw, act, describe, click};
