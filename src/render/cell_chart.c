/* The layout of a chart in cells: note, legend, axes and ticks around the marks. */
#include "render/cell_marks.h"
#include "render/line.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "render/palette.h"

enum {
    LEAST_WIDTH = 8,
    LEAST_HEIGHT = 2,
    ROOMY_HEIGHT = 8, /* below this, the name of x and the legend are left out */
    LEGEND_ROWS = 2,
    SCALE_WIDTH = 10,
    X_AXIS_ROWS = 2, /* its rule and its labels */
    GAP = 2,         /* between texts on one row */
    MOST_Y_TICKS = 8,
    MOST_GROUPED = 16, /* bars of one category that each get rows of their own */
};

/* What may be written along an axis: its ticks, or its categories in range. */
typedef struct {
    const ds_axis *axis;
    ds_ticks ticks;
    size_t first, end;
} labels;

static const ds_glyph PLAIN = {0, DS_NO_INK, DS_NO_INK, 0}, FAINT = {0, DS_NO_INK, DS_NO_INK, DS_GLYPH_DIM};

static labels labels_of(const ds_axis *axis, int most_ticks)
{
    labels along = {.axis = axis};
    if (axis->categories) {
        along.first = ds_axis_categories_shown(axis, &along.end);
    } else {
        ds_axis_ticks(axis, (size_t)most_ticks, &along.ticks);
        along.end = along.ticks.count;
    }
    return along;
}

static const char *label_text(const labels *along, size_t i)
{
    return along->axis->categories ? along->axis->categories[i] : along->ticks.labels[i].text;
}

static double label_value(const labels *along, size_t i)
{
    return along->axis->categories ? (double)i : along->ticks.at[i];
}

static int widest_label(const ds_cells *cells, const labels *along)
{
    int widest = 0;
    for (size_t i = along->first; i < along->end; i++) {
        int width = ds_cells_text_width(cells, label_text(along, i));
        widest = DS_MAX(widest, width);
    }
    return widest;
}

static void put_rule(ds_cells *cells, int x, int y, uint32_t code, char in_ascii)
{
    ds_glyph glyph = FAINT;
    glyph.code = cells->style.charset == DS_CHARSET_ASCII ? (uint32_t)in_ascii : code;
    ds_cells_put(cells, x, y, glyph);
}

/* Each of these three draws from row y down, and returns how many rows it took. */

static int draw_heading(ds_cells *cells, const ds_plot *plot, int y)
{
    int used = ds_cells_text(cells, 0, y, cells->width, plot->y.label, FAINT);
    int beside = cells->width - used - GAP;

    int note = ds_cells_text_width(cells, plot->note);
    bool wraps = note && note > beside && cells->height >= ROOMY_HEIGHT;
    int room = DS_MIN(note, wraps ? cells->width : beside);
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
    enum { SWATCH = 2 };
    int x = 0, row = 0;
    for (size_t i = 0; i < plot->series_count; i++) {
        int width = DS_MIN(ds_cells_text_width(cells, plot->series[i]), cells->width - SWATCH);
        bool fits = x + SWATCH + width <= cells->width;
        if (!fits && row + 1 == LEGEND_ROWS) {
            ds_cells_text(cells, DS_MIN(x, cells->width - 1), y + row, 1, "…", FAINT);
            break;
        }
        if (!fits) {
            row++;
            x = 0;
        }

        ds_cells_put(cells, x, y + row, ds_series_glyph(cells, plot, i));
        x += SWATCH;
        x += ds_cells_text(cells, x, y + row, width, plot->series[i], PLAIN) + GAP;
    }
    return row + 1;
}

/* Bars look even only if each has as many cells as the next. That is worth some of the room. */
static int even_size(int size, double slots, int most_each)
{
    bool is_whole = fabs(slots - round(slots)) <= 1e-3;
    if (!is_whole || slots < 1 || slots > size)
        return size;

    int count = (int)lround(slots);
    int each = size / count;
    if (each > most_each)
        return most_each * count;

    bool keeps_two_thirds = 3 * each * count >= 2 * size;
    return keeps_two_thirds || each == 1 ? each * count : size;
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

static int label_row(const ds_chart_frame *frame, const labels *along, size_t i)
{
    return frame->area.y + ds_cell_at(ds_frame_y(frame, label_value(along, i)), frame->area.height);
}

/* Up against the axis, and followed by a count of the `others` that share its row. */
static void draw_y_label(ds_cells *cells, int axis_x, int y, const char *text, size_t others)
{
    ds_short_text more = {""};
    if (others)
        snprintf(more.text, sizeof more.text, " +%zu", others);
    int suffix = DS_MIN((int)strlen(more.text), axis_x);

    int end = axis_x - suffix;
    int width = DS_MIN(ds_cells_text_width(cells, text), end);
    ds_cells_text(cells, end - width, y, width, text, PLAIN);
    ds_cells_text(cells, end, y, suffix, more.text, FAINT);
    put_rule(cells, axis_x, y, U'┤', '+');
}

static void draw_y_axis(ds_cells *cells, const ds_chart_frame *frame, const labels *along)
{
    ds_cell_area area = frame->area;
    for (int y = area.y; y < area.y + area.height; y++)
        put_rule(cells, area.x - 1, y, U'│', '|');

    /* The first label of a row is written. A heat map shows the mean of them all, and so counts them. */
    bool counts_others = frame->plot->kind == DS_CHART_HEAT_MAP && along->axis->categories;
    size_t first = along->first;
    while (first < along->end) {
        int y = label_row(frame, along, first);
        size_t next = first + 1;
        while (next < along->end && label_row(frame, along, next) == y)
            next++;

        draw_y_label(cells, area.x - 1, y, label_text(along, first), counts_others ? next - first - 1 : 0);
        first = next;
    }
}

/* As many ticks as leave a gap between their labels. */
static labels choose_x_labels(const ds_cells *cells, const ds_chart_frame *frame)
{
    enum { USUAL_LABEL = 4, BETWEEN = 3 };
    const ds_axis *axis = &frame->plot->x;
    labels along = labels_of(axis, frame->area.width / (USUAL_LABEL + BETWEEN));
    if (axis->categories)
        return along;

    int widest = widest_label(cells, &along);
    if (widest <= USUAL_LABEL)
        return along;
    return labels_of(axis, frame->area.width / (widest + BETWEEN));
}

/* A name is cut to its slot, unless too little of it would be left: then only some are written. */
static int room_for_x_label(const ds_chart_frame *frame)
{
    enum { SHORTEST_CUT = 4 };
    const ds_axis *axis = &frame->plot->x;
    int slot = (int)(frame->area.width / fmax(axis->to - axis->from, 1)) - 1;
    return axis->categories && slot >= SHORTEST_CUT ? slot : frame->area.width / 2;
}

static void draw_x_axis(ds_cells *cells, const ds_chart_frame *frame)
{
    ds_cell_area area = frame->area;
    int y = area.y + area.height;
    put_rule(cells, area.x - 1, y, U'└', '+');
    for (int x = area.x; x < area.x + area.width; x++)
        put_rule(cells, x, y, U'─', '-');

    labels along = choose_x_labels(cells, frame);
    int room = room_for_x_label(frame);
    int free_from = 0;
    for (size_t i = along.first; i < along.end; i++) {
        const char *text = label_text(&along, i);
        int x = area.x + ds_cell_at(ds_frame_x(frame, label_value(&along, i)), area.width);
        int width = DS_MIN(ds_cells_text_width(cells, text), room);
        int left = DS_MAX(DS_MIN(x - width / 2, cells->width - width), 0);
        if (left < free_from)
            continue;

        put_rule(cells, x, y, U'┬', '+');
        free_from = left + ds_cells_text(cells, left, y + 1, width, text, PLAIN) + 1;
    }
}

/* As many shades as fit into `room`. Returns the cells taken, with a gap after them. */
static int draw_density_key(ds_cells *cells, int y, int room, const ds_density_key *key)
{
    int x = 0;
    for (size_t level = 0; key->least[0] && level < DS_DENSITY_LEVELS; level++) {
        ds_short_text least;
        int length = snprintf(least.text, sizeof least.text, "%zu+", key->least[level]);
        int next = x + length + 2; /* with the shade before it, and a space after */
        if (next + GAP > room)
            break;

        ds_glyph shade = FAINT;
        shade.code = ds_density_code(cells, level);
        ds_cells_put(cells, x, y, shade);
        ds_cells_text(cells, x + 1, y, length, least.text, FAINT);
        x = next;
    }
    return x ? x + GAP : 0;
}

/* The name of x, and before it the key to the shades if both fit. */
static void draw_footing(ds_cells *cells, const ds_chart_frame *frame, const ds_density_key *key)
{
    ds_cell_area area = frame->area;
    const char *name = frame->plot->x.label;
    int y = area.y + area.height + X_AXIS_ROWS;
    int right = area.x + area.width;
    int width = DS_MIN(ds_cells_text_width(cells, name), right);

    int after_key = draw_density_key(cells, y, right - width, key);
    int centred = DS_MIN(area.x + (area.width - width) / 2, right - width);
    ds_cells_text(cells, DS_MAX(centred, after_key), y, width, name, FAINT);
}

static void put_rule_if_blank(ds_cells *cells, int x, int y, uint32_t code, char in_ascii)
{
    if (cells->glyphs[y * cells->width + x].code == ' ')
        put_rule(cells, x, y, code, in_ascii);
}

/* In the cells that the marks have left empty. */
static void draw_level(ds_cells *cells, const ds_chart_frame *frame)
{
    ds_cell_area area = frame->area;
    ds_extent line = ds_line_level(frame->plot, frame->plot->level.at);
    if (!ds_line_clip(&line))
        return;

    if (frame->plot->sideways) {
        int x = area.x + ds_cell_at(line.x0 * area.width, area.width);
        for (int y = area.y; y < area.y + area.height; y++)
            put_rule_if_blank(cells, x, y, U'╎', ':');
    } else {
        int y = area.y + ds_cell_at((1 - line.y0) * area.height, area.height);
        for (int x = area.x; x < area.x + area.width; x++)
            put_rule_if_blank(cells, x, y, U'╌', '-');
    }
}

/* Returns how many rows it took. */
static int draw_color_key(ds_cells *cells, const ds_plot *plot)
{
    if (plot->scaled)
        return draw_scale(cells, plot, 0);
    if (ds_plot_has_legend(plot))
        return draw_legend(cells, plot, 0);
    return 0;
}

/* Also sets the frame's area, which starts at row `top` and has at most `height` rows. */
static void draw_axes(ds_cells *cells, ds_chart_frame *frame, int top, int height)
{
    const ds_plot *plot = frame->plot;
    if (plot->y.categories) {
        int most_rows_each = 2 * (int)DS_MIN(plot->series_count, MOST_GROUPED) + 1;
        height = even_size(height, plot->y.to - plot->y.from, most_rows_each);
    }

    labels y_labels = labels_of(&plot->y, DS_MIN((height + 1) / 2, MOST_Y_TICKS));
    int widest = widest_label(cells, &y_labels);
    int left = DS_MIN(widest, cells->width / 3) + 1;
    int width = even_size(cells->width - left, slots_across(plot), cells->width);
    frame->area = (ds_cell_area){left, top, width, height};

    draw_y_axis(cells, frame, &y_labels);
    draw_x_axis(cells, frame);
}

static bool draw_marks(ds_cells *cells, const ds_chart_frame *frame, ds_density_key *key, ds_error *err)
{
    if (ds_plot_has_points(frame->plot))
        return ds_cells_points(cells, frame, key, err);
    return ds_cells_shapes(cells, frame, err);
}

bool ds_cells_chart(ds_cells *cells, const ds_plot *plot, ds_chart_frame *frame, ds_error *err)
{
    *frame = (ds_chart_frame){.plot = plot};
    if (cells->width < LEAST_WIDTH || cells->height < 1 + LEAST_HEIGHT + X_AXIS_ROWS)
        return true;
    if (!plot->mark_count) {
        ds_cells_text(cells, 1, cells->height / 2, cells->width, "nothing to show", FAINT);
        return true;
    }

    bool roomy = cells->height >= ROOMY_HEIGHT;
    int top = roomy ? draw_color_key(cells, plot) : 0;
    top += draw_heading(cells, plot, top);
    int bottom = roomy ? X_AXIS_ROWS + 1 : X_AXIS_ROWS;
    draw_axes(cells, frame, top, cells->height - top - bottom);

    ds_density_key key = {0};
    if (!draw_marks(cells, frame, &key, err))
        return false;
    if (plot->level.drawn)
        draw_level(cells, frame);
    if (roomy)
        draw_footing(cells, frame, &key);
    return true;
}
