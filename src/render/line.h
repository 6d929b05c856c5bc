/* The straight lines of a plot, from (x0, y0) to (x1, y1) in fractions of its axes. */
#ifndef DIMSCOPE_RENDER_LINE_H
#define DIMSCOPE_RENDER_LINE_H

#include "chart/plot.h"

ds_extent ds_line_between(const ds_plot *plot, const ds_mark *from, const ds_mark *to);
ds_extent ds_line_diagonal(const ds_plot *plot);
ds_extent ds_line_trend(const ds_plot *plot);
/* Across the plot at that value of the chart's y, upright or sideways. */
ds_extent ds_line_level(const ds_plot *plot, double value);
/* Shortens it to the part within the axes. False if there is none. */
bool ds_line_clip(ds_extent *line);

#endif
