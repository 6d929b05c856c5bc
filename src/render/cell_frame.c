/* Between cells and marks: where a mark is, and which mark a cursor means. */
#include "render/cell_marks.h"

#include <math.h>

double ds_frame_x(const ds_chart_frame *frame, double value)
{
    int width = frame->area.width;
    return fmin(fmax(ds_axis_fraction(&frame->plot->x, value) * width, -1), width + 1);
}

double ds_frame_y(const ds_chart_frame *frame, double value)
{
    int height = frame->area.height;
    return fmin(fmax((1 - ds_axis_fraction(&frame->plot->y, value)) * height, -1), height + 1);
}

int ds_cell_at(double place, int size)
{
    return (int)fmax(fmin(floor(place + 1e-6), size - 1), 0);
}

/* The cells whose middles lie between two places or, if none does, the one in the middle. With `touched`,
 * every cell that is reached. */
static void cover(double from, double to, int size, bool touched, int *first, int *count)
{
    double least = fmin(from, to), most = fmax(from, to);
    double start = touched ? floor(least + 1e-6) : ceil(least - 0.5 - 1e-6);
    double end = touched ? ceil(most - 1e-6) : ceil(most - 0.5 - 1e-6);
    *first = ds_cell_at(end > start ? start : (least + most) / 2, size);
    *count = end > start ? ds_cell_at(end - 1, size) - *first + 1 : 1;
}

ds_cell_area ds_frame_mark_area(const ds_chart_frame *frame, size_t mark)
{
    const ds_plot *plot = frame->plot;
    if (!frame->area.width || mark >= plot->mark_count)
        return (ds_cell_area){0};
    ds_extent extent = plot->marks[mark].extent;
    bool is_bar = ds_plot_has_bars(plot);
    ds_cell_area area;
    cover(ds_frame_x(frame, extent.x0), ds_frame_x(frame, extent.x1), frame->area.width,
          is_bar && plot->sideways, &area.x, &area.width);
    cover(ds_frame_y(frame, extent.y0), ds_frame_y(frame, extent.y1), frame->area.height,
          is_bar && !plot->sideways, &area.y, &area.height);
    area.x += frame->area.x;
    area.y += frame->area.y;
    return area;
}

static int distance_to_span(int place, int first, int count)
{
    return DS_MAX(0, DS_MAX(first - place, place - (first + count - 1)));
}

size_t ds_frame_nearest(const ds_chart_frame *frame, int x, int y)
{
    size_t best = DS_NONE;
    double least = INFINITY;
    for (size_t i = 0; frame->area.width && i < frame->plot->mark_count; i++) {
        ds_cell_area area = ds_frame_mark_area(frame, i);
        double across = distance_to_span(x, area.x, area.width),
               down = distance_to_span(y, area.y, area.height);
        /* Of two bars under a cell, the smaller is in front. */
        double distance = hypot(across, 2 * down) + 1e-6 * area.width * area.height;
        if (distance < least && ds_plot_shows(frame->plot, &frame->plot->marks[i])) {
            least = distance;
            best = i;
        }
    }
    return best;
}

/* Points in one cell are one stop for the cursor. Other marks are each a stop, however thin. */
static void stop_of(const ds_chart_frame *frame, size_t mark, double *x, double *y)
{
    *x = ds_frame_x(frame, frame->plot->marks[mark].x);
    *y = ds_frame_y(frame, frame->plot->marks[mark].y);
    if (ds_plot_has_points(frame->plot)) {
        *x = ds_cell_at(*x, frame->area.width);
        *y = ds_cell_at(*y, frame->area.height);
    }
}

size_t ds_frame_step(const ds_chart_frame *frame, size_t mark, int dx, int dy)
{
    const ds_plot *plot = frame->plot;
    if (!frame->area.width || mark >= plot->mark_count)
        return mark;
    bool is_field = plot->kind == DS_CHART_SCATTER || plot->kind == DS_CHART_HEAT_MAP;
    bool along_series = !is_field && (plot->sideways ? dy : dx);
    double from_x, from_y, least = INFINITY;
    stop_of(frame, mark, &from_x, &from_y);
    size_t best = mark;
    for (size_t i = 0; i < plot->mark_count; i++) {
        double x, y;
        stop_of(frame, i, &x, &y);
        double ahead = dx ? (x - from_x) * dx : 2 * (y - from_y) * dy;
        double aside = dx ? 2 * fabs(y - from_y) : fabs(x - from_x);
        bool same_series = plot->marks[i].series == plot->marks[mark].series;
        /* Bars are walked in order whatever their lengths, and a line is followed to its end. */
        double cost = is_field        ? ahead + 2 * aside
                      : !along_series ? ahead + 1e3 * aside
                                      : ahead + !same_series * (plot->kind == DS_CHART_LINES ? 1e4 : 1e-6);
        if (ahead > 1e-9 && cost < least && ds_plot_shows(plot, &plot->marks[i])) {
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
    if (!rows->count || !ds_plot_has_points(plot) || !frame->area.width) {
        rows->rows = ds_arena_copy(arena, rows->rows, rows->count * sizeof *rows->rows, err);
        return rows->rows;
    }
    return ds_plot_rows_in(plot, ds_frame_region(frame, ds_frame_mark_area(frame, mark)), rows, arena, err);
}

/* The edges are those of ds_cell_at, so that a point is in the region of just the cell that shows it. */
static double edge(int cell, int size)
{
    return (cell <= 0 ? -1e-6 : cell >= size ? size + 1e-6 : cell - 1e-6) / DS_MAX(size, 1);
}

ds_extent ds_frame_region(const ds_chart_frame *frame, ds_cell_area area)
{
    const ds_plot *plot = frame->plot;
    int left = area.x - frame->area.x, top = area.y - frame->area.y;
    double upper = ds_axis_value(&plot->y, 1 - edge(top, frame->area.height));
    double lower = ds_axis_value(&plot->y, 1 - edge(top + area.height, frame->area.height));
    return (ds_extent){ds_axis_value(&plot->x, edge(left, frame->area.width)),
                       ds_axis_value(&plot->x, edge(left + area.width, frame->area.width)),
                       fmin(lower, upper), fmax(lower, upper)};
}
