/* The names beside the points of a figure. */
#include "render/figure_marks.h"

#include "render/line.h"
#include "render/palette.h"

/* What a name must keep clear of: each point with its interval and its line onward, and three guides. */
typedef struct {
    const ds_figure_frame *frame;
    ds_region boxes[2 * DS_MOST_NAMED];
    ds_extent lines[2 * DS_MOST_NAMED + 3];
    size_t box_count, line_count;
} obstacles;

static ds_xy place_of(const ds_figure_frame *frame, const ds_mark *mark)
{
    const ds_plot *plot = frame->plot;
    return ds_figure_place(frame, ds_axis_fraction(&plot->x, mark->x), ds_axis_fraction(&plot->y, mark->y));
}

static void add_line(obstacles *taken, ds_extent line)
{
    if (!ds_line_clip(&line))
        return;

    ds_xy from = ds_figure_place(taken->frame, line.x0, line.y0);
    ds_xy to = ds_figure_place(taken->frame, line.x1, line.y1);
    taken->lines[taken->line_count++] = (ds_extent){from.x, to.x, from.y, to.y};
}

static void add_marks(obstacles *taken, double radius)
{
    const ds_plot *plot = taken->frame->plot;

    for (const ds_mark *mark = plot->marks; mark < plot->marks + plot->mark_count; mark++) {
        ds_xy at = place_of(taken->frame, mark);
        taken->boxes[taken->box_count++] = (ds_region){at.x - radius, at.y - radius, 2 * radius, 2 * radius};

        if (plot->kind == DS_CHART_LINES && mark > plot->marks && mark[-1].series == mark->series)
            add_line(taken, ds_line_between(plot, mark - 1, mark));
    }
}

static void add_intervals(obstacles *taken)
{
    const ds_plot *plot = taken->frame->plot;

    for (const ds_mark *mark = plot->marks; mark < plot->marks + plot->mark_count; mark++) {
        ds_mark low = {.x = mark->x, .y = mark->low}, high = {.x = mark->x, .y = mark->high};
        if (mark->low < mark->high)
            add_line(taken, ds_line_between(plot, &low, &high));
    }
}

static void add_guides(obstacles *taken)
{
    const ds_plot *plot = taken->frame->plot;

    if (plot->has_trend)
        add_line(taken, ds_line_trend(plot));
    if (plot->diagonal)
        add_line(taken, ds_line_diagonal(plot));
    if (plot->level.drawn)
        add_line(taken, ds_line_level(plot, plot->level.at));
}

static bool contains(ds_region area, ds_region box)
{
    return box.left >= area.left && box.left + box.width <= area.left + area.width && box.top >= area.top &&
           box.top + box.height <= area.top + area.height;
}

static bool overlap(ds_region a, ds_region b)
{
    return a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height &&
           b.top < a.top + a.height;
}

static bool crosses(ds_extent line, ds_region box, double margin)
{
    double left = box.left - margin, width = box.width + 2 * margin;
    double top = box.top - margin, height = box.height + 2 * margin;

    ds_extent within = {(line.x0 - left) / width, (line.x1 - left) / width, (line.y0 - top) / height,
                        (line.y1 - top) / height};
    return ds_line_clip(&within);
}

/* Of the boxes, and of the first `lines` lines. */
static bool is_clear(const obstacles *taken, size_t lines, ds_region box)
{
    if (!contains(taken->frame->area, box))
        return false;

    for (size_t i = 0; i < taken->box_count; i++)
        if (overlap(box, taken->boxes[i]))
            return false;

    for (size_t i = 0; i < lines; i++)
        if (crosses(taken->lines[i], box, taken->frame->rule))
            return false;
    return true;
}

/* In the first place that is clear: right of its point, left, above, below, or at a corner. */
static bool draw_name(obstacles *taken, size_t lines, const ds_mark *mark, double gap)
{
    const ds_figure_frame *frame = taken->frame;
    double size = 0.75 * frame->em;
    double width = ds_font_width(frame->canvas->font, mark->name, size);

    ds_xy at = place_of(frame, mark);
    double right = at.x + gap, left = at.x - gap;
    double level = at.y - size / 2, above = at.y - gap - size, below = at.y + gap;
    const struct {
        double x, top;
        ds_anchor anchor;
    } places[] = {
        {right, level, DS_ANCHOR_START}, {left, level, DS_ANCHOR_END},    {at.x, above, DS_ANCHOR_MIDDLE},
        {at.x, below, DS_ANCHOR_MIDDLE}, {right, below, DS_ANCHOR_START}, {left, above, DS_ANCHOR_END},
        {right, above, DS_ANCHOR_START}, {left, below, DS_ANCHOR_END},
    };

    for (size_t i = 0; i < DS_COUNT(places); i++) {
        ds_region box = {places[i].x - width * places[i].anchor / 2, places[i].top, width, size};
        if (!is_clear(taken, lines, box))
            continue;

        ds_text_style style = {.size = size, .anchor = places[i].anchor, .rgb = DS_DARK_GREY};
        ds_canvas_text(frame->canvas, (ds_xy){places[i].x, box.top + 0.8 * size}, mark->name, style);
        taken->boxes[taken->box_count++] = box;
        return true;
    }
    return false;
}

void ds_figure_names(const ds_figure_frame *frame, double radius)
{
    const ds_plot *plot = frame->plot;
    obstacles taken = {.frame = frame};
    add_marks(&taken, radius);
    add_guides(&taken);

    size_t without_intervals = taken.line_count;
    add_intervals(&taken);

    double gap = radius + 0.2 * frame->em;
    for (const ds_mark *mark = plot->marks; mark < plot->marks + plot->mark_count; mark++) {
        if (!*mark->name || !ds_plot_shows(plot, mark))
            continue;

        /* An interval is thin, so a name across one is better than no name. */
        if (!draw_name(&taken, taken.line_count, mark, gap))
            draw_name(&taken, without_intervals, mark, gap);
    }
}
