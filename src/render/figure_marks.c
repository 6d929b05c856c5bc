/* The marks of a figure. */
#include "render/figure_marks.h"
#include "render/line.h"

#include <math.h>

#include "base/random.h"
#include "render/palette.h"

enum { MOST_MARKED_ON_LINES = 40 /* points to a series */ };
static const ds_paint DARK = {0x222222, 1};
/* Thicknesses, in rules. */
static const double SERIES_LINE = 2, MEDIAN_LINE = 2.2, TREND_LINE = 1.8;

ds_xy ds_figure_place(const ds_figure_frame *frame, double x, double y)
{
    return (ds_xy){frame->area.left + fmin(fmax(x, 0), 1) * frame->area.width,
                   frame->area.top + (1 - fmin(fmax(y, 0), 1)) * frame->area.height};
}

static ds_xy place_of(const ds_figure_frame *frame, double x, double y)
{
    return ds_figure_place(frame, ds_axis_fraction(&frame->plot->x, x), ds_axis_fraction(&frame->plot->y, y));
}

static ds_region box_of(const ds_figure_frame *frame, ds_extent extent)
{
    ds_xy a = place_of(frame, extent.x0, extent.y0), b = place_of(frame, extent.x1, extent.y1);
    return (ds_region){fmin(a.x, b.x), fmin(a.y, b.y), fabs(b.x - a.x), fabs(b.y - a.y)};
}

static void draw_segment(const ds_figure_frame *frame, ds_xy from, ds_xy to, double rules, ds_paint paint)
{
    ds_canvas_line(frame->canvas, (ds_xy[]){from, to}, 2, rules * frame->rule, paint);
}

/* Series differ in shape as well as in colour. Each shape has the area of the disc. */
static void draw_symbol(const ds_figure_frame *frame, size_t style, ds_xy centre, double radius,
                        ds_paint paint)
{
    static const struct {
        int sides;
        double degrees;
    } shapes[DS_DISTINCT_SERIES + 1] = {{0, 0},   {3, -90}, {4, 45},  {4, 0}, {3, 90},
                                        {5, -90}, {3, 0},   {3, 180}, {0, 0}};

    int sides = shapes[style].sides;
    if (!sides) {
        ds_canvas_circle(frame->canvas, centre, radius, 0, paint);
        return;
    }

    ds_xy corners[DS_MAX_CORNERS];
    double turn = 2 * M_PI / sides;
    radius *= sqrt(turn / sin(turn));
    for (int i = 0; i < sides; i++) {
        double angle = shapes[style].degrees * M_PI / 180 + i * turn;
        corners[i] = (ds_xy){centre.x + radius * cos(angle), centre.y + radius * sin(angle)};
    }
    ds_canvas_polygon(frame->canvas, corners, (size_t)sides, paint);
}

/* Histograms may overlap, and boxes have points on them. */
static ds_paint fill_of(const ds_plot *plot, uint32_t rgb)
{
    const double under_points = 0.35, overlapping = 0.65;
    if (plot->kind == DS_CHART_BOXES)
        return (ds_paint){rgb, under_points};

    bool has_bins = plot->kind == DS_CHART_HISTOGRAM && !plot->sideways && !plot->x.categories;
    return (ds_paint){rgb, has_bins && plot->series_count > 1 ? overlapping : 1};
}

void ds_figure_swatch(const ds_figure_frame *frame, size_t series, ds_xy centre)
{
    const ds_plot *plot = frame->plot;
    ds_paint paint = {ds_series_color(plot, series), 1};
    double half_line = 0.6 * frame->em, radius = 0.27 * frame->em, side = 0.8 * frame->em;

    if (plot->kind == DS_CHART_LINES || ds_plot_outlines(plot, series)) {
        ds_xy left = {centre.x - half_line, centre.y}, right = {centre.x + half_line, centre.y};
        draw_segment(frame, left, right, SERIES_LINE, paint);
    }

    if (ds_plot_has_points(plot)) {
        draw_symbol(frame, ds_series_style(plot, series), centre, radius, paint);
    } else if (!ds_plot_outlines(plot, series)) {
        ds_region square = {centre.x - side / 2, centre.y - side / 2, side, side};
        ds_canvas_box(frame->canvas, square, fill_of(plot, paint.rgb));
    }
}

/* The place of a value along a mark's middle. */
static ds_xy along(const ds_figure_frame *frame, const ds_mark *mark, double value)
{
    return frame->plot->sideways ? place_of(frame, value, mark->y) : place_of(frame, mark->x, value);
}

static void draw_crossbar(const ds_figure_frame *frame, const ds_mark *mark, double value, double half,
                          double rules, ds_paint paint)
{
    const ds_axis *axis = frame->plot->sideways ? &frame->plot->x : &frame->plot->y;
    ds_xy at = along(frame, mark, value), reach = frame->plot->sideways ? (ds_xy){0, half} : (ds_xy){half, 0};

    if (value >= axis->from && value <= axis->to)
        draw_segment(frame, (ds_xy){at.x - reach.x, at.y - reach.y}, (ds_xy){at.x + reach.x, at.y + reach.y},
                     rules, paint);
}

/* From `from` to a cap at `to`. */
static void draw_whisker(const ds_figure_frame *frame, const ds_mark *mark, double from, double to,
                         double cap, ds_paint paint)
{
    if (isnan(to))
        return;
    draw_segment(frame, along(frame, mark, from), along(frame, mark, to), 1, paint);
    draw_crossbar(frame, mark, to, cap, 1, paint);
}

static void draw_interval(const ds_figure_frame *frame, const ds_mark *mark, double cap, ds_paint paint)
{
    double middle = frame->plot->sideways ? mark->x : mark->y;
    draw_whisker(frame, mark, middle, mark->low, cap, paint);
    draw_whisker(frame, mark, middle, mark->high, cap, paint);
}

static double breadth_of(const ds_figure_frame *frame, const ds_mark *mark)
{
    ds_region box = box_of(frame, mark->extent);
    return frame->plot->sideways ? box.height : box.width;
}

/* Many points are small and faint, so that their density shows: 40 times as many get half the weight. */
static double weight_among(size_t count, double of_one, double least, double most)
{
    return fmax(least, fmin(most, of_one * pow((double)count, -0.19)));
}

static double point_radius(const ds_figure_frame *frame, size_t count)
{
    const double of_one = 0.62, least = 0.1, most = 0.28; /* ems */
    return frame->em * weight_among(count, of_one, least, most);
}

static double point_opacity(size_t count)
{
    const double of_one = 2.1, least = 0.3, most = 0.9;
    return weight_among(count, of_one, least, most);
}

static void draw_box(const ds_figure_frame *frame, const ds_mark *mark)
{
    bool sideways = frame->plot->sideways;
    ds_region box = box_of(frame, mark->extent);
    double right = box.left + box.width, bottom = box.top + box.height, half = breadth_of(frame, mark) / 2;
    ds_xy outline[] = {
        {box.left, box.top}, {right, box.top}, {right, bottom}, {box.left, bottom}, {box.left, box.top}};

    ds_canvas_line(frame->canvas, outline, DS_COUNT(outline), frame->rule, DARK);
    draw_whisker(frame, mark, sideways ? mark->extent.x0 : mark->extent.y0, mark->low, half / 3, DARK);
    draw_whisker(frame, mark, sideways ? mark->extent.x1 : mark->extent.y1, mark->high, half / 3, DARK);
    draw_crossbar(frame, mark, mark->value, half, MEDIAN_LINE, DARK);
}

static bool adjoins(const ds_mark *left, const ds_mark *right)
{
    double width = left->extent.x1 - left->extent.x0;
    return left->series == right->series && fabs(right->extent.x0 - left->extent.x1) < width / 100;
}

/* A bin's part of its histogram's outline: up from the bin before, across, and down if none follows. */
static void draw_step(const ds_figure_frame *frame, const ds_mark *mark)
{
    const ds_plot *plot = frame->plot;
    ds_extent bin = mark->extent;
    bool follows = mark > plot->marks && adjoins(mark - 1, mark);
    bool is_followed = mark + 1 < plot->marks + plot->mark_count && adjoins(mark, mark + 1);

    ds_xy line[] = {
        place_of(frame, bin.x0, follows ? mark[-1].extent.y1 : bin.y0),
        place_of(frame, bin.x0, bin.y1),
        place_of(frame, bin.x1, bin.y1),
        place_of(frame, bin.x1, bin.y0),
    };
    ds_canvas_line(frame->canvas, line, DS_COUNT(line) - is_followed, SERIES_LINE * frame->rule,
                   (ds_paint){ds_mark_color(plot, mark), 1});
}

static void fill_shape(const ds_figure_frame *frame, const ds_mark *mark)
{
    const ds_plot *plot = frame->plot;
    ds_region box = box_of(frame, mark->extent);

    /* A hairline parts bins that are wide enough to spare it. */
    if (plot->kind == DS_CHART_HISTOGRAM && !plot->sideways && box.width > 6 * frame->rule) {
        box.left += frame->rule / 3;
        box.width -= 2 * frame->rule / 3;
    }

    uint32_t rgb = plot->tinted ? DS_WHITE : ds_mark_color(plot, mark);
    if (box.width > 0 && box.height > 0)
        ds_canvas_box(frame->canvas, box, fill_of(plot, rgb));
}

/* The rows behind the boxes, a little smaller than the points of a scatter. */
static void draw_dots(const ds_figure_frame *frame)
{
    const ds_plot *plot = frame->plot;
    for (size_t i = 0; i < plot->dot_count; i++) {
        const ds_mark *dot = &plot->dots[i];
        double radius = 0.75 * point_radius(frame, plot->dot_count);
        ds_paint paint = {ds_mark_color(plot, dot), point_opacity(plot->dot_count)};
        ds_canvas_circle(frame->canvas, place_of(frame, dot->x, dot->y), radius, 0, paint);
    }
}

static void draw_shapes(const ds_figure_frame *frame)
{
    const ds_plot *plot = frame->plot;
    const ds_mark *end = plot->marks + plot->mark_count;

    for (const ds_mark *mark = plot->marks; mark < end; mark++) {
        if (ds_plot_outlines(plot, mark->series))
            draw_step(frame, mark);
        else
            fill_shape(frame, mark);
    }

    draw_dots(frame);

    double widest_cap = frame->em / 4;
    for (const ds_mark *mark = plot->marks; mark < end; mark++) {
        if (plot->kind == DS_CHART_BOXES)
            draw_box(frame, mark);
        else
            draw_interval(frame, mark, fmin(widest_cap, breadth_of(frame, mark) / 4), DARK);
    }
}

static void draw_guide(const ds_figure_frame *frame, ds_extent line, double rules, ds_paint paint)
{
    if (ds_line_clip(&line))
        draw_segment(frame, ds_figure_place(frame, line.x0, line.y0),
                     ds_figure_place(frame, line.x1, line.y1), rules, paint);
}

static void draw_level_band(const ds_figure_frame *frame)
{
    const ds_plot *plot = frame->plot;
    ds_extent low = ds_line_level(plot, plot->level.at - plot->level.spread);
    ds_extent high = ds_line_level(plot, plot->level.at + plot->level.spread);

    ds_xy a = ds_figure_place(frame, low.x0, low.y0), b = ds_figure_place(frame, high.x1, high.y1);
    if (b.x > a.x && a.y > b.y)
        ds_canvas_box(frame->canvas, (ds_region){a.x, b.y, b.x - a.x, a.y - b.y}, (ds_paint){DS_GREY, 0.25});
}

static void draw_level_line(const ds_figure_frame *frame)
{
    const ds_paint paint = {DS_DARK_GREY, 1};
    const double inked = 0.6; /* of a dash and its gap, which together take about an em */
    const ds_plot *plot = frame->plot;
    ds_extent line = ds_line_level(plot, plot->level.at);

    double length = plot->sideways ? frame->area.height : frame->area.width;
    size_t dashes = (size_t)ceil(length / frame->em);
    for (size_t i = 0; i < dashes; i++) {
        double from = (double)i / (double)dashes;
        double to = from + inked / (double)dashes;
        if (plot->sideways)
            draw_guide(frame, (ds_extent){line.x0, line.x1, from, to}, 1, paint);
        else
            draw_guide(frame, (ds_extent){from, to, line.y0, line.y1}, 1, paint);
    }
}

/* Lines too many to tell apart are thin and faint. */
static void draw_series_line(const ds_figure_frame *frame, size_t series, const ds_xy *points, size_t count)
{
    const double faint = 0.4;
    const ds_plot *plot = frame->plot;
    uint32_t rgb = ds_series_color(plot, series);

    if (plot->series_count > 1 && !ds_plot_has_legend(plot))
        ds_canvas_line(frame->canvas, points, count, frame->rule, (ds_paint){rgb, faint});
    else
        ds_canvas_line(frame->canvas, points, count, SERIES_LINE * frame->rule, (ds_paint){rgb, 1});
}

/* A series is one line, but for where it leaves the area. */
static bool draw_lines(const ds_figure_frame *frame, ds_arena *arena, ds_error *err)
{
    const ds_plot *plot = frame->plot;
    ds_xy *points = ds_new(arena, ds_xy, plot->mark_count + 1, err);
    if (!points)
        return false;

    size_t count = 0;
    for (size_t i = 1; i < plot->mark_count; i++) {
        const ds_mark *from = &plot->marks[i - 1], *to = from + 1;
        ds_extent line = ds_line_between(plot, from, to);
        if (from->series != to->series || !ds_line_clip(&line))
            continue;

        if (!count)
            points[count++] = ds_figure_place(frame, line.x0, line.y0);
        points[count++] = ds_figure_place(frame, line.x1, line.y1);

        bool goes_on = i + 1 < plot->mark_count && to[1].series == to->series && ds_plot_shows(plot, to);
        if (!goes_on) {
            draw_series_line(frame, to->series, points, count);
            count = 0;
        }
    }
    return true;
}

/* Lines with many points, or of many series, show only the chosen ones. */
static bool hides_points(const ds_plot *plot)
{
    if (plot->kind != DS_CHART_LINES)
        return false;
    return plot->mark_count > MOST_MARKED_ON_LINES * plot->series_count ||
           plot->series_count > DS_DISTINCT_SERIES + 1;
}

static void draw_point(const ds_figure_frame *frame, const ds_mark *mark)
{
    const double size_on_line = 0.85, ring_gap = 0.28;
    const ds_plot *plot = frame->plot;
    double radius = point_radius(frame, plot->mark_count);
    ds_paint paint = {ds_mark_color(plot, mark), point_opacity(plot->mark_count)};
    if (plot->kind == DS_CHART_LINES) {
        radius *= size_on_line;
        paint.opacity = 1;
    }

    ds_xy at = place_of(frame, mark->x, mark->y);
    draw_interval(frame, mark, radius, paint);
    if (mark->chosen || !hides_points(plot))
        draw_symbol(frame, ds_series_style(plot, mark->series), at, radius, paint);
    if (mark->chosen && !hides_points(plot))
        ds_canvas_circle(frame->canvas, at, radius + ring_gap * frame->em, frame->rule, DARK);
}

static bool draw_points(const ds_figure_frame *frame, ds_arena *arena, ds_error *err)
{
    const ds_plot *plot = frame->plot;
    size_t count = plot->mark_count;
    uint32_t *order = ds_new(arena, uint32_t, count, err);
    if (!order)
        return false;
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)i;

    /* In their own order, the last series would bury the others. */
    ds_random random = ds_random_start(0, 0);
    if (plot->kind == DS_CHART_SCATTER && count > DS_MOST_NAMED)
        ds_random_shuffle(&random, order, count);

    for (size_t i = 0; i < count; i++) {
        if (ds_plot_shows(plot, &plot->marks[order[i]]))
            draw_point(frame, &plot->marks[order[i]]);
    }
    return true;
}

bool ds_figure_marks(const ds_figure_frame *frame, ds_arena *arena, ds_error *err)
{
    const ds_plot *plot = frame->plot;
    if (plot->level.drawn)
        draw_level_band(frame);

    /* Bars would hide the level's line, and it would hide points. */
    if (!ds_plot_has_points(plot)) {
        draw_shapes(frame);
        if (plot->level.drawn)
            draw_level_line(frame);
        return true;
    }

    if (plot->level.drawn)
        draw_level_line(frame);
    if (plot->diagonal)
        draw_guide(frame, ds_line_diagonal(plot), 1, (ds_paint){DS_GREY, 1});
    if (plot->kind == DS_CHART_LINES && !draw_lines(frame, arena, err))
        return false;
    if (!draw_points(frame, arena, err))
        return false;

    if (plot->has_trend)
        draw_guide(frame, ds_line_trend(plot), TREND_LINE, DARK);
    if (plot->mark_count <= DS_MOST_NAMED)
        ds_figure_names(frame, point_radius(frame, plot->mark_count));
    return true;
}
