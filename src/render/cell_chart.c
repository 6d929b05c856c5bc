/* The layout of a chart in cells: note, legend, axes and ticks around the marks. */
#include "render/cell_marks.h"
#include "render/line.h"

#include <math.h>
#include <stdio.h>

#include "render/palette.h"

enum {
    LEAST_WIDTH = 8,
    LEAST_HEIGHT = 2,
    ROOMY_HEIGHT = 8, /* below this, the name of x and the legend are left out */
    LEGEND_ROWS = 2,
    SCALE_WIDTH = 10,
};

static const ds_glyph PLAIN = {0, DS_NO_INK, DS_NO_INK, 0}, FAINT = {0, DS_NO_INK, DS_NO_INK, DS_GLYPH_DIM};

static void put_rule(ds_cells *cells, int x, int y, uint32_t code, char in_ascii)
{
    ds_glyph glyph = FAINT;
    glyph.code = cells->style.charset == DS_CHARSET_ASCII ? (uint32_t)in_ascii : code;
    ds_cells_put(cells, x, y, glyph);
}

/* Each of these three draws from row y down, and returns how many rows it took. */

static int draw_heading(ds_cells *cells, const ds_plot *plot, int y)
{
    int note = ds_cells_text_width(cells, plot->note);
    int used = ds_cells_text(cells, 0, y, cells->width, plot->y.label, FAINT);
    bool wraps = note && used + 2 + note > cells->width && cells->height >= ROOMY_HEIGHT;
    int room = DS_MIN(note, wraps ? cells->width : cells->width - used - 2);
    ds_cells_text(cells, cells->width - room, y + wraps, room, plot->note, PLAIN);
    return 1 + wraps;
}

static int draw_scale(ds_cells *cells, const ds_plot *plot, int y)
{
    ds_short_text from, to;
    snprintf(from.text, sizeof from.text, " %.3g ", plot->scale.from);
    snprintf(to.text, sizeof to.text, " %.3g", plot->scale.to);
    int x = ds_cells_text(cells, 0, y, cells->width / 2, plot->scale.label, FAINT);
    x += ds_cells_text(cells, x, y, cells->width, from.text, PLAIN);
    for (int i = 0; i < SCALE_WIDTH; i++)
        ds_cells_put(cells, x++, y, ds_scale_glyph(cells, i / (SCALE_WIDTH - 1.0)));
    ds_cells_text(cells, x, y, cells->width, to.text, PLAIN);
    return 1;
}

static int draw_legend(ds_cells *cells, const ds_plot *plot, int y)
{
    int x = 0, row = 0;
    for (size_t i = 0; i < plot->series_count; i++) {
        int width = DS_MIN(ds_cells_text_width(cells, plot->series[i]), cells->width - 2);
        if (x + 2 + width > cells->width && row + 1 == LEGEND_ROWS) {
            ds_cells_text(cells, DS_MIN(x, cells->width - 1), y + row, 1, "…", FAINT);
            break;
        }
        if (x + 2 + width > cells->width) {
            row++;
            x = 0;
        }
        ds_cells_put(cells, x, y + row, ds_series_glyph(cells, plot, i));
        x += 4 + ds_cells_text(cells, x + 2, y + row, width, plot->series[i], PLAIN);
    }
    return row + 1;
}

/* Bars look even only if each has as many cells as the next. That is worth some of the room. */
static int even_size(int size, double slots, int most_each)
{
    if (!(slots >= 1 && slots <= size) || fabs(slots - round(slots)) > 1e-3)
        return size;
    int count = (int)lround(slots), each = size / count;
    return each > most_each                            ? most_each * count
           : 3 * each * count >= 2 * size || each == 1 ? each * count
                                                       : size;
}

static double slots_across(const ds_plot *plot)
{
    if (plot->x.categories)
        return plot->x.to - plot->x.from;
    if (plot->kind != DS_CHART_HISTOGRAM || plot->sideways || !plot->mark_count)
        return 0;
    ds_extent bin = plot->marks[0].extent;
    return 1 / (ds_axis_fraction(&plot->x, bin.x1) - ds_axis_fraction(&plot->x, bin.x0));
}

static int y_label_width(const ds_cells *cells, const ds_axis *axis, const ds_ticks *ticks)
{
    int widest = 0;
    size_t end;
    for (size_t i = ds_axis_categories_shown(axis, &end); axis->categories && i < end; i++)
        widest = DS_MAX(widest, ds_cells_text_width(cells, axis->categories[i]));
    for (size_t i = 0; i < ticks->count; i++)
        widest = DS_MAX(widest, ds_cells_text_width(cells, ticks->labels[i].text));
    return DS_MIN(widest, cells->width / 3);
}

static void draw_y_axis(ds_cells *cells, const ds_chart_frame *frame, const ds_ticks *ticks)
{
    const ds_axis *axis = &frame->plot->y;
    ds_cell_area area = frame->area;
    for (int y = 0; y < area.height; y++)
        put_rule(cells, area.x - 1, area.y + y, U'│', '|');
    size_t end = ticks->count, first = axis->categories ? ds_axis_categories_shown(axis, &end) : 0;
    for (int previous = -1; first < end; first++) {
        int y =
            ds_cell_at(ds_frame_y(frame, axis->categories ? (double)first : ticks->at[first]), area.height);
        const char *text = axis->categories ? axis->categories[first] : ticks->labels[first].text;
        if (y == previous)
            continue;
        size_t others = 0;
        while (frame->plot->kind == DS_CHART_HEAT_MAP && axis->categories && first + others + 1 < end &&
               ds_cell_at(ds_frame_y(frame, (double)(first + others + 1)), area.height) == y)
            others++;
        ds_short_text more = {""};
        int suffix = others ? DS_MIN(snprintf(more.text, sizeof more.text, " +%zu", others), area.x - 1) : 0;
        int width = DS_MIN(ds_cells_text_width(cells, text), area.x - 1 - suffix);
        ds_cells_text(cells, area.x - 1 - suffix - width, area.y + y, width, text, PLAIN);
        ds_cells_text(cells, area.x - 1 - suffix, area.y + y, suffix, more.text, FAINT);
        put_rule(cells, area.x - 1, area.y + y, U'┤', '+');
        previous = y;
    }
}

/* As many ticks as leave a gap between their labels. */
static void choose_x_ticks(const ds_cells *cells, const ds_chart_frame *frame, ds_ticks *ticks)
{
    ds_axis_ticks(&frame->plot->x, (size_t)frame->area.width / 7, ticks);
    int widest = 0;
    for (size_t i = 0; i < ticks->count; i++)
        widest = DS_MAX(widest, ds_cells_text_width(cells, ticks->labels[i].text));
    if (widest > 4)
        ds_axis_ticks(&frame->plot->x, (size_t)(frame->area.width / (widest + 3)), ticks);
}

static void draw_x_axis(ds_cells *cells, const ds_chart_frame *frame)
{
    const ds_axis *axis = &frame->plot->x;
    ds_cell_area area = frame->area;
    int y = area.y + area.height, free_from = 0;
    put_rule(cells, area.x - 1, y, U'└', '+');
    for (int x = 0; x < area.width; x++)
        put_rule(cells, area.x + x, y, U'─', '-');
    ds_ticks ticks = {0};
    if (!axis->categories)
        choose_x_ticks(cells, frame, &ticks);
    size_t end = ticks.count, first = axis->categories ? ds_axis_categories_shown(axis, &end) : 0;
    /* A name is cut to its slot, unless too little of it would be left: then only some are written. */
    int slot = (int)(area.width / fmax(axis->to - axis->from, 1)) - 1;
    int room = axis->categories && slot >= 4 ? slot : area.width / 2;
    for (; first < end; first++) {
        double place = ds_frame_x(frame, axis->categories ? (double)first : ticks.at[first]);
        const char *text = axis->categories ? axis->categories[first] : ticks.labels[first].text;
        int x = area.x + ds_cell_at(place, area.width),
            width = DS_MIN(ds_cells_text_width(cells, text), room);
        int left = DS_MAX(DS_MIN(x - width / 2, cells->width - width), 0);
        if (left < free_from)
            continue;
        put_rule(cells, x, y, U'┬', '+');
        free_from = left + ds_cells_text(cells, left, y + 1, width, text, PLAIN) + 1;
    }
}

/* The name of x, and before it the key to the shades if both fit. */
static void draw_footing(ds_cells *cells, const ds_chart_frame *frame, const ds_density_key *key)
{
    ds_cell_area area = frame->area;
    int y = area.y + area.height + 2, right = area.x + area.width;
    int width = DS_MIN(ds_cells_text_width(cells, frame->plot->x.label), right);
    int left = DS_MAX(0, DS_MIN(area.x + (area.width - width) / 2, right - width)), x = 0;
    for (size_t level = 0; key->least[0] && level < DS_DENSITY_LEVELS; level++) {
        ds_short_text least;
        int length = snprintf(least.text, sizeof least.text, "%zu+", key->least[level]);
        if (x + length + 4 > right - width)
            break;
        ds_cells_put(cells, x, y,
                     (ds_glyph){ds_density_code(cells, level), DS_NO_INK, DS_NO_INK, DS_GLYPH_DIM});
        x += 2 + ds_cells_text(cells, x + 1, y, length, least.text, FAINT);
        left = DS_MAX(left, x + 2);
    }
    ds_cells_text(cells, left, y, width, frame->plot->x.label, FAINT);
}

/* In the cells that the marks have left empty. */
static void draw_level(ds_cells *cells, const ds_chart_frame *frame)
{
    const ds_plot *plot = frame->plot;
    ds_cell_area area = frame->area;
    ds_extent line = ds_line_level(plot, plot->level.at);
    if (!ds_line_clip(&line))
        return;
    for (int step = 0; step < (plot->sideways ? area.height : area.width); step++) {
        int x = area.x + (plot->sideways ? ds_cell_at(line.x0 * area.width, area.width) : step);
        int y = area.y + (plot->sideways ? step : ds_cell_at((1 - line.y0) * area.height, area.height));
        if (cells->glyphs[y * cells->width + x].code == ' ')
            put_rule(cells, x, y, plot->sideways ? U'╎' : U'╌', plot->sideways ? ':' : '-');
    }
}

bool ds_cells_chart(ds_cells *cells, const ds_plot *plot, ds_chart_frame *frame, ds_error *err)
{
    *frame = (ds_chart_frame){.plot = plot};
    if (cells->width < LEAST_WIDTH || cells->height < LEAST_HEIGHT + 3)
        return true;
    if (!plot->mark_count) {
        ds_cells_text(cells, 1, cells->height / 2, cells->width, "nothing to show", FAINT);
        return true;
    }
    bool roomy = cells->height >= ROOMY_HEIGHT;
    int top = 0;
    if (roomy && (plot->scaled || ds_plot_has_legend(plot)))
        top = plot->scaled ? draw_scale(cells, plot, 0) : draw_legend(cells, plot, 0);
    top += draw_heading(cells, plot, top);
    int height = cells->height - top - 2 - roomy;

    ds_ticks ticks = {0};
    if (plot->y.categories)
        height = even_size(height, plot->y.to - plot->y.from, (int)DS_MIN(plot->series_count, 16) * 2 + 1);
    else
        ds_axis_ticks(&plot->y, (size_t)DS_MIN((height + 1) / 2, 8), &ticks);
    int left = y_label_width(cells, &plot->y, &ticks) + 1;
    frame->area =
        (ds_cell_area){left, top, even_size(cells->width - left, slots_across(plot), cells->width), height};
    draw_y_axis(cells, frame, &ticks);
    draw_x_axis(cells, frame);
    ds_density_key key = {0};
    if (!(ds_plot_has_points(plot) ? ds_cells_points(cells, frame, &key, err)
                                   : ds_cells_shapes(cells, frame, err)))
        return false;
    if (plot->level.drawn)
        draw_level(cells, frame);
    if (roomy)
        draw_footing(cells, frame, &key);
    return true;
}
