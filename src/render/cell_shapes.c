/* Bars, boxes and tiles in cells. */
#include "render/cell_marks.h"

#include <math.h>
#include <stdlib.h>

#include "base/order.h"
#include "render/palette.h"

/* A block character fills a cell in eighths. */
enum { EIGHTHS = 8 };

/* A chart's cells as lanes that run along the axis of values, from its low end, upright or sideways. */
typedef struct {
    ds_cells *cells;
    const ds_chart_frame *frame;
    bool sideways, ascii;
    int length;
} lanes;

/* The lanes that a mark covers. */
typedef struct {
    int first, middle, end;
} breadth;

static lanes lanes_of(ds_cells *cells, const ds_chart_frame *frame)
{
    bool sideways = frame->plot->sideways;
    return (lanes){cells, frame, sideways, cells->style.charset == DS_CHARSET_ASCII,
                   sideways ? frame->area.width : frame->area.height};
}

static double along(const lanes *on, double value)
{
    if (on->sideways)
        return ds_frame_x(on->frame, value);
    return on->length - ds_frame_y(on->frame, value);
}

static int step_of(const lanes *on, double value)
{
    return ds_cell_at(along(on, value), on->length);
}

/* These three are on the axis of values. */
static double value_of(const lanes *on, const ds_mark *mark)
{
    return on->sideways ? mark->x : mark->y;
}

static double low_end(const lanes *on, const ds_mark *mark)
{
    return on->sideways ? mark->extent.x0 : mark->extent.y0;
}

static double high_end(const lanes *on, const ds_mark *mark)
{
    return on->sideways ? mark->extent.x1 : mark->extent.y1;
}

/* `lane` is a row or column of all the cells. */
static ds_glyph *glyph_at(const lanes *on, int lane, int step)
{
    ds_cell_area area = on->frame->area;
    int width = on->cells->width;
    if (on->sideways)
        return &on->cells->glyphs[lane * width + area.x + step];
    return &on->cells->glyphs[(area.y + area.height - 1 - step) * width + lane];
}

static breadth lanes_under(const lanes *on, const ds_mark *mark)
{
    ds_cell_area area = ds_frame_mark_area(on->frame, (size_t)(mark - on->frame->plot->marks));
    if (on->sideways)
        return (breadth){area.y, area.y + area.height / 2, area.y + area.height};
    return (breadth){area.x, area.x + area.width / 2, area.x + area.width};
}

static uint32_t series_code(ds_cell_style style, const ds_plot *plot, size_t series)
{
    bool ascii = style.charset == DS_CHARSET_ASCII;
    size_t kind = ds_series_style(plot, series);

    if (ds_plot_has_points(plot))
        return (ascii ? U"ox^=v%&$-" : U"●▲■◆▼○△□·")[kind];
    if (ds_plot_outlines(plot, series))
        return ascii ? '-' : U'─';
    if (ascii)
        return U"#=%+*&x$:"[kind];
    if (style.colors == DS_COLORS_NONE)
        return U"█░▓▒#=%+:"[kind];
    return U'█';
}

ds_glyph ds_series_glyph(const ds_cells *cells, const ds_plot *plot, size_t series)
{
    enum { LIGHTER_BLUE = 0x1F87D7 };
    ds_cell_style style = cells->style;

    /* The first colour of print is dark on a dark terminal. */
    uint32_t rgb = ds_series_color(plot, series);
    if (ds_series_style(plot, series) == 0 && style.colors >= DS_COLORS_256)
        rgb = LIGHTER_BLUE;

    return (ds_glyph){series_code(style, plot, series), ds_ink_nearest(rgb, style.colors), DS_NO_INK, 0};
}

ds_glyph ds_scale_glyph(const ds_cells *cells, double fraction)
{
    enum { SHADES = 5 };
    bool ascii = cells->style.charset == DS_CHARSET_ASCII;
    if (cells->style.colors < DS_COLORS_256) {
        const uint32_t *shades = ascii ? U".:+*#" : U"·░▒▓█";
        return (ds_glyph){shades[ds_cell_at(SHADES * fraction, SHADES)], DS_NO_INK, DS_NO_INK, 0};
    }

    /* The least value looks empty, so that a map of yes and no does not rest on colour. */
    const uint32_t *empty_or_full = ascii ? U".#" : U"░█";
    ds_ink ink = ds_ink_nearest(ds_scale_color(fraction), cells->style.colors);
    return (ds_glyph){empty_or_full[fraction > 0], ink, DS_NO_INK, 0};
}

/* What is drawn over a full block keeps the block's colour behind it. */
static ds_ink backdrop(const ds_glyph *under)
{
    return under->code == U'█' ? under->fore : DS_NO_INK;
}

static uint32_t interval_piece(const lanes *on, int step, int low, int high)
{
    const uint32_t *pieces = on->sideways ? U"├─┤" : U"┴│┬";
    if (on->ascii)
        pieces = on->sideways ? U"|-|" : U"-|-";

    if (step == low)
        return pieces[0];
    return step < high ? pieces[1] : pieces[2];
}

void ds_cells_interval(ds_cells *cells, const ds_chart_frame *frame, const ds_mark *mark, ds_ink ink)
{
    if (isnan(mark->low) || isnan(mark->high))
        return;

    lanes on = lanes_of(cells, frame);
    int low = step_of(&on, mark->low);
    int high = step_of(&on, mark->high);
    if (low >= high)
        return;

    int lane = lanes_under(&on, mark).middle;
    for (int step = low; step <= high; step++) {
        ds_glyph *glyph = glyph_at(&on, lane, step);
        *glyph = (ds_glyph){interval_piece(&on, step, low, high), ink, backdrop(glyph), 0};
    }
}

/* A thin line along the low or the high edge of a cell. */
static uint32_t sliver(const lanes *on, bool is_high)
{
    if (on->ascii)
        return (on->sideways ? U"||" : U"_\"")[is_high];
    return (on->sideways ? U"▏▕" : U"▁▔")[is_high];
}

/* Covers the part of a cell from `from` to `to`, of 0..1, in front of what it holds. */
static void fill_cell(const lanes *on, ds_glyph *cell, ds_glyph fill, double from, double to)
{
    int eighths = (int)lround(EIGHTHS * (to - from));
    bool is_blank = cell->code == ' ';

    /* Partial blocks grow from the low edge only, and need a colour to show against another bar. */
    bool has_partial_block = from == 0 && fill.code == U'█' && (is_blank || fill.fore != DS_NO_INK);
    if (eighths < EIGHTHS && has_partial_block) {
        fill.code = (on->sideways ? U"▏▏▎▍▌▋▊▉" : U"▁▁▂▃▄▅▆▇")[eighths];
        fill.back = backdrop(cell);
    } else if (eighths < EIGHTHS / 2) {
        if (!is_blank)
            return;
        fill.code = sliver(on, from > 0);
    }
    *cell = fill;
}

static void draw_bar(const lanes *on, const ds_mark *mark)
{
    if (mark->value == 0)
        return;

    /* A bar that rises starts at the foot of its first cell, which a bar beneath it then draws over. */
    double from = along(on, low_end(on, mark));
    double to = along(on, high_end(on, mark));
    if (mark->value > 0)
        from = floor(from + DS_CELL_SLACK);

    ds_glyph fill = ds_series_glyph(on->cells, on->frame->plot, mark->series);
    breadth under = lanes_under(on, mark);
    for (int step = ds_cell_at(from, on->length); step < on->length && step < to - DS_CELL_SLACK; step++) {
        for (int lane = under.first; lane < under.end; lane++)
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

        breadth under = lanes_under(on, mark);
        if (lane >= under.first && lane < under.end)
            return step_of(on, mark->extent.y1);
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
        bars[i] = (ranked_bar){fabs(value_of(on, &plot->marks[i])), &plot->marks[i]};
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
    breadth under = lanes_under(on, box);
    ds_cells_interval(on->cells, on->frame, box, pen.fore);

    pen.code = on->ascii ? 'o' : U'•';
    for (size_t i = 0; i < dot_count; i++) {
        double value = value_of(on, &dots[i]);
        if (value < box->low || value > box->high)
            *glyph_at(on, under.middle, step_of(on, value)) = pen;
    }

    const uint32_t *body_or_median = on->ascii ? U":#" : U"▒█";
    int median = step_of(on, box->value);
    int last = step_of(on, high_end(on, box));
    for (int step = step_of(on, low_end(on, box)); step <= last; step++) {
        pen.code = body_or_median[step == median];
        for (int lane = under.first; lane < under.end; lane++)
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

typedef struct {
    double sum;
    size_t count;
} tile_mean;

/* A cell that several tiles share shows their mean. */
static bool draw_tiles(ds_cells *cells, const ds_chart_frame *frame, ds_error *err)
{
    const ds_plot *plot = frame->plot;
    int size = cells->width * cells->height;
    ds_arena arena = {0};
    tile_mean *means = ds_new(&arena, tile_mean, size, err);
    if (!means)
        return false;

    for (size_t i = 0; i < plot->mark_count; i++) {
        ds_cell_area area = ds_frame_mark_area(frame, i);
        for (int y = area.y; y < area.y + area.height; y++) {
            for (int x = area.x; x < area.x + area.width; x++) {
                means[y * cells->width + x].sum += plot->marks[i].value;
                means[y * cells->width + x].count++;
            }
        }
    }

    for (int i = 0; i < size; i++) {
        if (!means[i].count)
            continue;
        double mean = means[i].sum / (double)means[i].count;
        cells->glyphs[i] = ds_scale_glyph(cells, ds_axis_fraction(&plot->scale, mean));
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
