/* The steps from a chart to a plot: rows become samples, samples become marks, and marks decide the axes. */
#ifndef DIMSCOPE_CHART_PLOT_BUILD_H
#define DIMSCOPE_CHART_PLOT_BUILD_H

#include "chart/plot.h"

/* One value of one row. On an axis of categories, x or y is the category's number. */
typedef struct {
    double x, y, shade;
    size_t series, row;
} ds_sample;

typedef struct {
    const ds_chart *chart;
    ds_plot *plot;
    ds_arena *arena;                         /* the plot's */
    ds_arena scratch;                        /* the samples' */
    size_t low, high, weight, chosen, names; /* columns, or DS_NONE */
    ds_sample *samples;
    size_t sample_count;
    size_t unplaced; /* values that have no place on their axis, as 0 on a log axis */
} ds_plot_build;

/* Finds the columns, names the axes and series, and fills the samples. */
bool ds_plot_take_samples(ds_plot_build *build, ds_error *err);
/* Changes the samples. */
bool ds_plot_make_marks(ds_plot_build *build, ds_error *err);

/* The ends of an axis that the chart sets; NaN where it is automatic. */
void ds_chart_axis_ends(const ds_chart_axis *axis, double *from, double *to);
/* With x and y exchanged. */
ds_extent ds_extent_turned(ds_extent extent);
ds_mark ds_mark_turned(ds_mark mark);

#endif
