/* Bars, boxes and tiles in cells. */
#include "render/cell_marks.h"

#include <math.h>
#include <stdlib.h>

#include "base/order.h"
#include "render/palette.h"

/* A chart's cells as lanes that run along the axis of values, from its low end, upright or sideways. */
typedef struct {
    ds_cells *cells;
    const ds_chart_frame *frame;
    bool sideways, ascii;
    int length;
} lanes;

static lanes lanes_of(ds_cells *cells, const ds_chart_frame *frame)
{
    bool sideways = frame->plot->sideways;
    return (lanes){cells, frame, sideways, cells->style.charset == DS_CHARSET_ASCII,
                   sideways ? frame->area.width : frame->area.height};
}

static double along(const lanes *on, double value)
{
    return on->sideways ? ds_frame_x(on->frame, value) : on->length - ds_frame_y(on->frame, value);
}

/* `lane` is a row or column of all the cells. */
static ds_glyph *glyph_at(const lanes *on, int lane, int step)
{
    ds_cell_area area = on->frame->area;
    int x = on->sideways ? area.x + step : lane, y = on->sideways ? lane : area.y + area.height - 1 - step;
    return &on->cells->glyphs[y * on->cells->width + x];
}

static void lanes_under(const lanes *on, const ds_mark *mark, int *first, int *count)
{
    ds_cell_area area = ds_frame_mark_area(on->frame, (size_t)(mark - on->frame->plot->marks));
    *first = on->sideways ? area.y : area.x;
    *count = on->sideways ? area.height : area.width;
}

ds_glyph ds_series_glyph(const ds_cells *cells, const ds_plot *plot, size_t series)
{
    bool ascii = cells->style.charset == DS_CHARSET_ASCII;
    size_t style = ds_series_style(plot, series);
    ds_glyph glyph = {0, ds_ink_nearest(ds_series_color(plot, series), cells->style.colors), DS_NO_INK, 0};
    /* The first colour of print is dark on a dark terminal. */
    if (!style && cells->style.colors >= DS_COLORS_256)
        glyph.fore = ds_ink_nearest(0x1F87D7, cells->style.colors);
    if (ds_plot_has_points(plot))
        glyph.code = (ascii ? U"ox^=v%&$-" : U"●▲■◆▼○△□·")[style];
    else if (ds_plot_outlines(plot, series))
        glyph.code = ascii ? '-' : U'─';
    else if (ascii)
        glyph.code = U"#=%+*&x$:"[style];
    else
        glyph.code = cells->style.colors == DS_COLORS_NONE ? U"█░▓▒#=%+:"[style] : U'█';
    return glyph;
}

ds_glyph ds_scale_glyph(const ds_cells *cells, double fraction)
{
    bool ascii = cells->style.charset == DS_CHARSET_ASCII;
    if (cells->style.colors < DS_COLORS_256)
        return (ds_glyph){(ascii ? U".:+*#" : U"·░▒▓█")[ds_cell_at(5 * fraction, 5)], DS_NO_INK, DS_NO_INK,
                          0};
    /* The least value looks empty, so that a map of yes and no does not rest on colour. */
    return (ds_glyph){(ascii ? U".#" : U"░█")[fraction > 0],
                      ds_ink_nearest(ds_scale_color(fraction), cells->style.colors), DS_NO_INK, 0};
}

void ds_cells_interval(ds_cells *cells, const ds_chart_frame *frame, const ds_mark *mark, ds_ink ink)
{
    if (isnan(mark->low) || isnan(mark->high))
        return;
    lanes on = lanes_of(cells, frame);
    int first, count;
    lanes_under(&on, mark, &first, &count);
    int low = ds_cell_at(along(&on, mark->low), on.length),
        high = ds_cell_at(along(&on, mark->high), on.length);
    const uint32_t *codes = on.ascii ? (on.sideways ? U"|-|" : U"-|-") : on.sideways ? U"├─┤" : U"┴│┬";
    for (int step = low; step <= high && low < high; step++) {
        ds_glyph *glyph = glyph_at(&on, first + count / 2, step);
        *glyph = (ds_glyph){codes[step == low    ? 0
                                  : step == high ? 2
                                                 : 1],
                            ink, glyph->code == U'█' ? glyph->fore : DS_NO_INK, 0};
    }
}

/* Covers the part of a cell from `from` to `to`, of 0..1, in front of what it holds. */
static void fill_cell(const lanes *on, ds_glyph *cell, ds_glyph fill, double from, double to)
{
    int eighths = (int)lround(8 * (to - from));
    bool is_blank = cell->code == ' ';
    if (eighths < 8 && from == 0 && fill.code == U'█' && (is_blank || fill.fore != DS_NO_INK)) {
        fill.code = (on->sideways ? U"▏▏▎▍▌▋▊▉" : U"▁▁▂▃▄▅▆▇")[eighths];
        fill.back = cell->code == U'█' ? cell->fore : DS_NO_INK;
    } else if (eighths < 4 && !is_blank) {
        return;
    } else if (eighths < 4 && on->ascii) {
        fill.code = on->sideways ? '|' : from == 0 ? '_' : '"';
    } else if (eighths < 4) {
        fill.code = (on->sideways ? U"▏▕" : U"▁▔")[from > 0];
    }
    *cell = fill;
}

static void draw_bar(const lanes *on, const ds_mark *mark)
{
    double from = along(on, on->sideways ? mark->extent.x0 : mark->extent.y0);
    double to = along(on, on->sideways ? mark->extent.x1 : mark->extent.y1);
    ds_glyph fill = ds_series_glyph(on->cells, on->frame->plot, mark->series);
    int first, count;
    lanes_under(on, mark, &first, &count);
    /* A bar that rises starts at the foot of its first cell, which a bar beneath it then draws over. */
    from = mark->value >= 0 ? floor(from + 1e-6) : from;
    for (int step = ds_cell_at(from, on->length); step < on->length && step < to - 1e-6; step++) {
        for (int lane = first; lane < first + count && mark->value != 0; lane++)
            fill_cell(on, glyph_at(on, lane, step), fill, fmax(from - step, 0), fmin(to - step, 1));
    }
}

enum { NO_STEP = -1 };

/* The step in which the series' bar ends in that lane. */
static int top_step(const lanes *on, size_t series, int lane)
{
    const ds_plot *plot = on->frame->plot;

    for (const ds_mark *mark = plot->marks; mark < plot->marks + plot->mark_count; mark++) {
        if (mark->series != series || mark->value == 0)
            continue;

        int first, count;
        lanes_under(on, mark, &first, &count);
        if (lane >= first && lane < first + count)
            return ds_cell_at(along(on, mark->extent.y1), on->length);
    }
    return NO_STEP;
}

/* The piece at `step` of a line that comes from the left at `from`, and leaves to the right at `to`. */
static uint32_t line_piece(int step, int from, int to, bool ascii)
{
    if (from == to)
        return ascii ? '-' : U'─';
    if (step != from && step != to)
        return ascii ? '|' : U'│';
    if (ascii)
        return '+';
    if (step == from)
        return to > from ? U'┘' : U'┐';
    return to > from ? U'┌' : U'└';
}

static void draw_outline(const lanes *on, size_t series)
{
    ds_cell_area area = on->frame->area;
    ds_ink ink = ds_series_glyph(on->cells, on->frame->plot, series).fore;
    int from = NO_STEP;

    for (int lane = area.x; lane < area.x + area.width; lane++) {
        int to = top_step(on, series, lane);

        for (int step = DS_MAX(DS_MIN(from, to), 0); step <= DS_MAX(from, to); step++) {
            ds_glyph *glyph = glyph_at(on, lane, step);
            bool is_on_bar = glyph->code >= U'▄' && glyph->code <= U'█';
            *glyph = (ds_glyph){line_piece(step, from, to, on->ascii), ink,
                                is_on_bar ? glyph->fore : DS_NO_INK, 0};
        }
        from = to;
    }
}

typedef struct {
    double reach;
    const ds_mark *mark;
} ranked_bar;

static int by_reach(const void *first, const void *second)
{
    const ranked_bar *a = first, *b = second;
    if (a->reach != b->reach)
        return a->reach > b->reach ? -1 : 1;
    return DS_COMPARE(a->mark, b->mark);
}

/* The longest first, so that none hides another. */
static bool draw_bars(const lanes *on, ds_error *err)
{
    const ds_plot *plot = on->frame->plot;
    ds_arena arena = {0};
    ranked_bar *bars = ds_new(&arena, ranked_bar, plot->mark_count, err);
    if (!bars)
        return false;

    for (size_t i = 0; i < plot->mark_count; i++)
        bars[i] = (ranked_bar){fabs(on->sideways ? plot->marks[i].x : plot->marks[i].y), &plot->marks[i]};
    qsort(bars, plot->mark_count, sizeof *bars, by_reach);

    for (size_t i = 0; i < plot->mark_count; i++) {
        if (!ds_plot_outlines(plot, bars[i].mark->series))
            draw_bar(on, bars[i].mark);
    }
    for (size_t series = 0; series < plot->series_count; series++) {
        if (ds_plot_outlines(plot, series))
            draw_outline(on, series);
    }

    for (size_t i = 0; i < plot->mark_count; i++)
        ds_cells_interval(on->cells, on->frame, &plot->marks[i], DS_NO_INK);
    ds_arena_free(&arena);
    return true;
}

/* `dots` are the box's own, of which those beyond the whiskers are shown. */
static void draw_box(const lanes *on, const ds_mark *box, const ds_mark *dots, size_t dot_count)
{
    ds_glyph pen = ds_series_glyph(on->cells, on->frame->plot, box->series);
    ds_cells_interval(on->cells, on->frame, box, pen.fore);
    int first, count;
    lanes_under(on, box, &first, &count);
    pen.code = on->ascii ? 'o' : U'•';
    for (size_t i = 0; i < dot_count; i++) {
        double value = on->sideways ? dots[i].x : dots[i].y;
        if (value < box->low || value > box->high)
            *glyph_at(on, first + count / 2, ds_cell_at(along(on, value), on->length)) = pen;
    }
    int from = ds_cell_at(along(on, on->sideways ? box->extent.x0 : box->extent.y0), on->length);
    int to = ds_cell_at(along(on, on->sideways ? box->extent.x1 : box->extent.y1), on->length);
    int median = ds_cell_at(along(on, box->value), on->length);
    for (int step = from; step <= to; step++) {
        pen.code = (on->ascii ? U":#" : U"▒█")[step == median];
        for (int lane = first; lane < first + count; lane++)
            *glyph_at(on, lane, step) = pen;
    }
}

static void draw_boxes(const lanes *on)
{
    const ds_plot *plot = on->frame->plot;
    /* Boxes and dots are in one order, that of the list of rows into which both point. */
    const ds_mark *dot = plot->dots, *end = plot->dots + plot->dot_count;
    for (const ds_mark *box = plot->marks; box < plot->marks + plot->mark_count; box++) {
        while (dot < end && dot->rows.rows < box->rows.rows)
            dot++;
        const ds_mark *first = dot;
        while (dot < end && dot->rows.rows < box->rows.rows + box->rows.count)
            dot++;
        draw_box(on, box, first, (size_t)(dot - first));
    }
}

/* A cell that several tiles share shows their mean. */
static bool draw_tiles(ds_cells *cells, const ds_chart_frame *frame, ds_error *err)
{
    const ds_plot *plot = frame->plot;
    int size = cells->width * cells->height;
    ds_arena arena = {0};
    double *sums = ds_new(&arena, double, 2 * size, err);
    if (!sums)
        return false;
    double *counts = sums + size;
    for (size_t i = 0; i < plot->mark_count; i++) {
        ds_cell_area area = ds_frame_mark_area(frame, i);
        for (int j = 0; j < area.width * area.height; j++) {
            int at = (area.y + j / area.width) * cells->width + area.x + j % area.width;
            sums[at] += plot->marks[i].value;
            counts[at]++;
        }
    }
    for (int i = 0; i < size; i++) {
        if (counts[i] > 0)
            cells->glyphs[i] = ds_scale_glyph(cells, ds_axis_fraction(&plot->scale, sums[i] / counts[i]));
    }
    ds_arena_free(&arena);
    return true;
}

bool ds_cells_shapes(ds_cells *cells, const ds_chart_frame *frame, ds_error *err)
{
    lanes on = lanes_of(cells, frame);
    if (frame->plot->kind == DS_CHART_HEAT_MAP)
        return draw_tiles(cells, frame, err);
    if (frame->plot->kind != DS_CHART_BOXES)
        return draw_bars(&on, err);
    draw_boxes(&on);
    return true;
}
