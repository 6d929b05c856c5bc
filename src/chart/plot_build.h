/* The steps from a chart to a plot: rows become samples, samples become marks, and marks decide the axes. */
#ifndef DIMSCOPE_CHART_PLOT_BUILD_H
#define DIMSCOPE_CHART_PLOT_BUILD_H

#include <math.h>

#include "chart/plot.h"

/* One value of one row. On an axis of categories, x or y is the category's number. */
typedef struct {
    double x, y, shade;
    size_t series, row;
} ds_sample;

typedef struct {
    const ds_chart *chart;
    ds_plot *plot;
    ds_arena *arena;                                /* the plot's */
    ds_arena scratch;                               /* the samples' */
    ds_selection rows;                              /* those that the chart's `where` admits */
    size_t color, low, high, weight, chosen, names; /* columns, or DS_NONE */
    ds_sample *samples;
    size_t sample_count;
    size_t counted;  /* the column of a plain histogram, which needs no samples; otherwise DS_NONE */
    size_t unplaced; /* values that have no place on their axis, as 0 on a log axis */
} ds_plot_build;

/* Squares and spans of anything up to this are finite. */
#define DS_PLOT_LARGEST 1e100

static inline bool ds_plot_fits_axis(const ds_axis *axis, double value)
{
    if (axis->log && value < 1 / DS_PLOT_LARGEST)
        return false;
    return fabs(value) <= DS_PLOT_LARGEST;
}

/* plot_groups.c: the distinct values of a column among the rows. */
typedef struct {
    size_t count;
    const char **names;
    size_t *sizes;
    double *of_row; /* NaN for a missing cell */
    bool has_rest;  /* the last group takes the rows that have none */
} ds_plot_groups;

/* Texts in the order in which they first occur, and numbers in rising order. */
bool ds_plot_group_rows(ds_plot_build *build, size_t column, ds_plot_groups *groups, ds_error *err);
/* By the colour column, so that every row has a group. */
bool ds_plot_group_colors(ds_plot_build *build, ds_plot_groups *groups, ds_error *err);

/* plot_samples.c */
/* Finds the columns, names the axes and series, and fills the samples. */
bool ds_plot_take_samples(ds_plot_build *build, ds_error *err);
/* By series, x, y and row. */
void ds_plot_sort_samples(ds_plot_build *build);

/* plot_bins.c: bin i starts at origin + i × width, in log10 units on a log axis. */
typedef struct {
    double origin, width;
    size_t count;
} ds_plot_bins;

/* Keeps the samples within the chart's range, and replaces each x with the number of its bin. */
ds_plot_bins ds_plot_bin_samples(ds_plot_build *build);
/* The same for the rows of a plain histogram: keeps those in range, and orders them bin by bin. Returns how
 * many each bin has. */
const size_t *ds_plot_bin_rows(ds_plot_build *build, ds_plot_bins *bins, ds_error *err);
/* Moves a mark whose x is the number of a bin to that bin's place. */
void ds_plot_place_bin(const ds_axis *axis, ds_plot_bins bins, ds_mark *mark);

/* plot_marks.c: changes the samples. */
bool ds_plot_make_marks(ds_plot_build *build, ds_error *err);

/* plot_ranges.c */
/* The ends of an axis that the chart sets; NaN where it is automatic. */
void ds_chart_axis_ends(const ds_chart_axis *axis, double *from, double *to);
bool ds_chart_axis_check(const ds_chart_axis *axis, const char *letter, ds_error *err);
/* Also drops the marks that are out of range. */
void ds_plot_set_ranges(ds_plot *plot, const ds_chart *chart);

/* plot.c: with x and y exchanged. */
ds_extent ds_extent_turned(ds_extent extent);
ds_mark ds_mark_turned(ds_mark mark);

#endif
