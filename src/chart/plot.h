/* A chart worked out on a table: axes, series and marks in the data's units. The terminal, PNG and SVG all
 * draw from this, and each mark leads back to its rows. */
#ifndef DIMSCOPE_CHART_PLOT_H
#define DIMSCOPE_CHART_PLOT_H

#include "base/text.h"
#include "chart/chart.h"
#include "table/query.h"

typedef struct {
    const char *name, *label; /* the column's name, and what to write on the axis */
    double from, to;          /* from < to */
    bool log, whole;          /* whole: ticks fall on integers */
    bool reversed;            /* categories run down the y axis */
    size_t category_count;
    const char **categories; /* NULL for an axis of numbers; category i stands at i */
} ds_axis;

typedef struct {
    double x0, x1, y0, y1;
} ds_extent;

typedef struct {
    double x, y; /* a point, the end of a bar, a box's median or a tile's centre */
    ds_extent
        extent; /* a bar, a box from quartile to quartile, or a tile; of a point, no more than x and y */
    double low, high; /* the interval or the whiskers, along the axis of values; NaN if there is none */
    double value;     /* a bar's own length, a median, or a place on the colour scale; else NaN */
    size_t series;
    bool chosen;
    const char *name;  /* "" unless the chart has `names` */
    ds_selection rows; /* of the table */
} ds_mark;

/* Beyond this many series, colours would repeat: a scatter or histogram then pools the rarest. */
enum { DS_DISTINCT_SERIES = 8 };

typedef struct {
    const ds_table *table;
    ds_chart_kind kind;
    const char *title, *note; /* never NULL; the note includes the trend's rho and n */
    ds_axis x, y;
    bool sideways; /* bars or boxes run along x, as their names are long: x and y are the chart's y and x */

    size_t series_count; /* at least 1; a single one needs no legend */
    const char **series;
    size_t rest; /* the series of the rows whose colour is missing or rare, or DS_NONE */
    bool scaled; /* colour comes from a mark's value, on `scale` */
    ds_axis scale;

    size_t mark_count; /* by series and then along the chart's x; only lines keep those out of range */
    ds_mark *marks;
    size_t dot_count; /* the rows behind the boxes, a mark for each */
    ds_mark *dots;
    bool tinted; /* a dot's series is then not its box's, but is shared by the dots of one name */

    ds_chart_level level;

    bool has_trend, diagonal;
    double slope, intercept; /* between the fractions of the two axes, so straight on log axes too */
} ds_plot;

/* Lives in `arena`, and points into the table. A column that is unknown or of the wrong type fails with
 * DS_USAGE. With no rows to show there are no marks, which is no failure. */
ds_plot *ds_plot_new(const ds_chart *chart, const ds_table *table, ds_arena *arena, ds_error *err);

/* Whether its marks are points, as in a scatter or lines, or else bars, as in a histogram. */
bool ds_plot_has_points(const ds_plot *plot);
bool ds_plot_has_bars(const ds_plot *plot);
/* Of two histograms that overlap, the second is drawn as a line, so that they do not read as stacked. */
bool ds_plot_outlines(const ds_plot *plot, size_t series);

bool ds_mark_touches(const ds_mark *mark, ds_extent extent);
bool ds_plot_shows(const ds_plot *plot, const ds_mark *mark);
/* The rows of every mark that the region touches: rising, and each once. */
bool ds_plot_rows_in(const ds_plot *plot, ds_extent region, ds_selection *rows, ds_arena *arena,
                     ds_error *err);
/* Sets the ranges of the chart that the plot was made from. Make the plot again afterwards. */
void ds_chart_zoom(ds_chart *chart, const ds_plot *plot, ds_extent region);
/* Appends a line that is safe for a terminal, such as "universality 0.2 to 0.25, count 31". */
void ds_mark_describe(ds_buffer *out, const ds_plot *plot, const ds_mark *mark);
/* What is drawn, a row for each mark: the CSV that goes with a figure. */
ds_table *ds_plot_points(const ds_plot *plot, ds_arena *arena, ds_error *err);

/* Between a value and its place on the axis, from 0 at the left or bottom to 1. */
double ds_axis_fraction(const ds_axis *axis, double value);
double ds_axis_value(const ds_axis *axis, double fraction);

/* The categories in range are those from the one returned up to *end, which is not among them. */
size_t ds_axis_categories_shown(const ds_axis *axis, size_t *end);

enum { DS_MAX_TICKS = 24 };

typedef struct {
    size_t count;
    double at[DS_MAX_TICKS];
    ds_short_text labels[DS_MAX_TICKS];
} ds_ticks;

/* Round values on an axis of numbers: at most `most`, unless that would leave fewer than two. */
void ds_axis_ticks(const ds_axis *axis, size_t most, ds_ticks *ticks);

#endif
