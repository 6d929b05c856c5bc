/* Between cells and marks: where a mark is, and which mark a cursor means. */
#include "render/cell_marks.h"

#include <math.h>

/* A cell is about twice as high as it is wide. */
enum { CELL_ASPECT = 2 };

typedef struct {
    int first, count;
} span;

typedef struct {
    double x, y;
} stop;

/* For every point of every frame, where calls of fmin and fmax would take most of the time. NaN is `least`.
 */
static double clamp(double value, double least, double most)
{
    double raised = value > least ? value : least;
    return raised < most ? raised : most;
}

double ds_frame_x(const ds_chart_frame *frame, double value)
{
    int width = frame->area.width;
    return clamp(ds_axis_fraction(&frame->plot->x, value) * width, -1, width + 1);
}

double ds_frame_y(const ds_chart_frame *frame, double value)
{
    int height = frame->area.height;
    return clamp((1 - ds_axis_fraction(&frame->plot->y, value)) * height, -1, height + 1);
}

int ds_cell_at(double place, int size)
{
    int last = DS_MAX(size - 1, 0);
    if (isnan(place))
        return last;
    return (int)clamp(place + DS_CELL_SLACK, 0, last);
}

/* The cells whose middles lie between two places or, if none does, the one in the middle. With `touched`,
 * every cell that is reached. */
static span cover(double from, double to, int size, bool touched)
{
    double least = fmin(from, to), most = fmax(from, to);
    double start = touched ? floor(least + DS_CELL_SLACK) : ceil(least - 0.5 - DS_CELL_SLACK);
    double end = touched ? ceil(most - DS_CELL_SLACK) : ceil(most - 0.5 - DS_CELL_SLACK);
    if (end <= start)
        return (span){ds_cell_at((least + most) / 2, size), 1};

    int first = ds_cell_at(start, size);
    return (span){first, ds_cell_at(end - 1, size) - first + 1};
}

ds_cell_area ds_frame_mark_area(const ds_chart_frame *frame, size_t mark)
{
    const ds_plot *plot = frame->plot;
    ds_cell_area area = frame->area;
    if (!area.width || mark >= plot->mark_count)
        return (ds_cell_area){0};

    /* Along its length, a bar is drawn in every cell that it reaches. */
    ds_extent extent = plot->marks[mark].extent;
    bool is_bar = ds_plot_has_bars(plot);
    span across = cover(ds_frame_x(frame, extent.x0), ds_frame_x(frame, extent.x1), area.width,
                        is_bar && plot->sideways);
    span down = cover(ds_frame_y(frame, extent.y0), ds_frame_y(frame, extent.y1), area.height,
                      is_bar && !plot->sideways);
    return (ds_cell_area){area.x + across.first, area.y + down.first, across.count, down.count};
}

static int distance_to_span(int place, int first, int count)
{
    return DS_MAX(0, DS_MAX(first - place, place - (first + count - 1)));
}

size_t ds_frame_nearest(const ds_chart_frame *frame, int x, int y)
{
    if (!frame->area.width)
        return DS_NONE;

    size_t best = DS_NONE;
    double least = INFINITY;
    for (size_t i = 0; i < frame->plot->mark_count; i++) {
        ds_cell_area area = ds_frame_mark_area(frame, i);
        double across = distance_to_span(x, area.x, area.width);
        double down = distance_to_span(y, area.y, area.height);

        /* Of two bars under a cell, the smaller is in front. */
        double distance = hypot(across, CELL_ASPECT * down) + DS_CELL_SLACK * area.width * area.height;
        if (distance < least && ds_plot_shows(frame->plot, &frame->plot->marks[i])) {
            least = distance;
            best = i;
        }
    }
    return best;
}

/* Points in one cell are one stop for the cursor. Other marks are each a stop, however thin. */
static stop stop_of(const ds_chart_frame *frame, size_t mark)
{
    double x = ds_frame_x(frame, frame->plot->marks[mark].x);
    double y = ds_frame_y(frame, frame->plot->marks[mark].y);
    if (ds_plot_has_points(frame->plot))
        return (stop){ds_cell_at(x, frame->area.width), ds_cell_at(y, frame->area.height)};
    return (stop){x, y};
}

/* What a mark costs beyond its distance ahead, for lying `aside` of the way or in another series. */
static double detour(const ds_plot *plot, bool is_level_step, double aside, bool same_series)
{
    const double nearly_forbidden = 1e3, last_resort = 1e4;
    if (plot->kind == DS_CHART_SCATTER || plot->kind == DS_CHART_HEAT_MAP)
        return 2 * aside;

    bool along_series = is_level_step != plot->sideways;
    if (!along_series)
        return nearly_forbidden * aside;

    /* Bars are walked in order whatever their lengths, and a line is followed to its end. */
    if (same_series)
        return 0;
    return plot->kind == DS_CHART_LINES ? last_resort : DS_CELL_SLACK;
}

size_t ds_frame_step(const ds_chart_frame *frame, size_t mark, int dx, int dy)
{
    const double least_step = 1e-9;
    const ds_plot *plot = frame->plot;
    if (!frame->area.width || mark >= plot->mark_count)
        return mark;

    stop from = stop_of(frame, mark);
    size_t best = mark;
    double least = INFINITY;
    for (size_t i = 0; i < plot->mark_count; i++) {
        stop to = stop_of(frame, i);
        double across = to.x - from.x;
        double down = CELL_ASPECT * (to.y - from.y);
        double ahead = dx ? across * dx : down * dy;
        double aside = fabs(dx ? down : across);

        bool same_series = plot->marks[i].series == plot->marks[mark].series;
        double cost = ahead + detour(plot, dx != 0, aside, same_series);
        if (ahead > least_step && cost < least && ds_plot_shows(plot, &plot->marks[i])) {
            least = cost;
            best = i;
        }
    }
    return best;
}

bool ds_frame_rows(const ds_chart_frame *frame, size_t mark, ds_selection *rows, ds_arena *arena,
                   ds_error *err)
{
    const ds_plot *plot = frame->plot;
    *rows = mark < plot->mark_count ? plot->marks[mark].rows : (ds_selection){0};

    if (rows->count && ds_plot_has_points(plot) && frame->area.width) {
        ds_extent cell = ds_frame_region(frame, ds_frame_mark_area(frame, mark));
        return ds_plot_rows_in(plot, cell, rows, arena, err);
    }
    return true;
}

/* The edges are those of ds_cell_at, so that a point is in the region of just the cell that shows it. */
static double edge(int cell, int size)
{
    double place = DS_MAX(cell, 0) - DS_CELL_SLACK;
    if (cell > 0 && cell >= size)
        place = size + DS_CELL_SLACK;
    return place / DS_MAX(size, 1);
}

ds_extent ds_frame_region(const ds_chart_frame *frame, ds_cell_area area)
{
    const ds_plot *plot = frame->plot;
    int left = area.x - frame->area.x;
    double x0 = ds_axis_value(&plot->x, edge(left, frame->area.width));
    double x1 = ds_axis_value(&plot->x, edge(left + area.width, frame->area.width));

    /* Numbers rise up the screen, but categories run down it. */
    int top = area.y - frame->area.y;
    double upper = ds_axis_value(&plot->y, 1 - edge(top, frame->area.height));
    double lower = ds_axis_value(&plot->y, 1 - edge(top + area.height, frame->area.height));
    return (ds_extent){x0, x1, fmin(lower, upper), fmax(lower, upper)};
}
