#include "render/palette.h"

#include <math.h>

bool ds_plot_has_legend(const ds_plot *plot)
{
    return plot->series_count > 1 && !plot->scaled &&
           (plot->kind != DS_CHART_LINES ||
            plot->series_count <= DS_DISTINCT_SERIES + (plot->rest != DS_NONE));
}

size_t ds_series_style(const ds_plot *plot, size_t series)
{
    if (!ds_plot_has_legend(plot) && !plot->tinted)
        return 0;
    return series == plot->rest ? DS_DISTINCT_SERIES : series % DS_DISTINCT_SERIES;
}

uint32_t ds_series_color(const ds_plot *plot, size_t series)
{
    /* Six of Okabe and Ito's, whose black and yellow vanish on some grounds, and two of Paul Tol's. */
    static const uint32_t colors[DS_DISTINCT_SERIES + 1] = {0x0072B2, 0xE69F00, 0x009E73, 0xCC79A7, 0x56B4E9,
                                                            0xD55E00, 0x882255, 0x999933, DS_GREY};
    return colors[ds_series_style(plot, series)];
}

uint32_t ds_scale_color(double fraction)
{
    /* Viridis (van der Walt and Smith), in nine steps. */
    static const uint32_t stops[] = {0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C,
                                     0x28AE80, 0x5EC962, 0xADDC30, 0xFDE725};
    if (isnan(fraction))
        return DS_GREY;
    size_t last = DS_COUNT(stops) - 1;
    double place = fmin(fmax(fraction, 0), 1) * (double)last;
    size_t below = DS_MIN((size_t)place, last - 1);
    uint32_t color = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double from = stops[below] >> shift & 0xFF, to = stops[below + 1] >> shift & 0xFF;
        color |= (uint32_t)lround(from + (to - from) * (place - (double)below)) << shift;
    }
    return color;
}

uint32_t ds_mark_color(const ds_plot *plot, const ds_mark *mark)
{
    return plot->scaled ? ds_scale_color(ds_axis_fraction(&plot->scale, mark->value))
                        : ds_series_color(plot, mark->series);
}
