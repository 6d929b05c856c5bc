#include "render/line.h"

#include <math.h>

ds_extent ds_line_between(const ds_plot *plot, const ds_mark *from, const ds_mark *to)
{
    return (ds_extent){ds_axis_fraction(&plot->x, from->x), ds_axis_fraction(&plot->x, to->x),
                       ds_axis_fraction(&plot->y, from->y), ds_axis_fraction(&plot->y, to->y)};
}

ds_extent ds_line_diagonal(const ds_plot *plot)
{
    return (ds_extent){0, 1, ds_axis_fraction(&plot->y, plot->x.from),
                       ds_axis_fraction(&plot->y, plot->x.to)};
}

ds_extent ds_line_trend(const ds_plot *plot)
{
    return (ds_extent){0, 1, plot->intercept, plot->intercept + plot->slope};
}

ds_extent ds_line_level(const ds_plot *plot, double value)
{
    double at = ds_axis_fraction(plot->sideways ? &plot->x : &plot->y, value);
    return plot->sideways ? (ds_extent){at, at, 0, 1} : (ds_extent){0, 1, at, at};
}

/* Liang and Barsky's method. */
bool ds_line_clip(ds_extent *line)
{
    const double starts[] = {line->x0, line->y0}, spans[] = {line->x1 - line->x0, line->y1 - line->y0};
    double first = 0, last = 1;
    for (size_t i = 0; i < DS_COUNT(starts); i++) {
        if (spans[i] == 0 && (starts[i] < 0 || starts[i] > 1))
            return false;
        if (spans[i] != 0) {
            first = fmax(first, fmin(-starts[i] / spans[i], (1 - starts[i]) / spans[i]));
            last = fmin(last, fmax(-starts[i] / spans[i], (1 - starts[i]) / spans[i]));
        }
    }
    *line = (ds_extent){starts[0] + first * spans[0], starts[0] + last * spans[0],
                        starts[1] + first * spans[1], starts[1] + last * spans[1]};
    return first <= last;
}
