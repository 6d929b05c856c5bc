/* The ranges of a plot's axes: what the chart sets, and otherwise what holds the marks. */
#include "chart/plot_build.h"

#include <math.h>

/* The share of its span that an axis gets beyond the marks. */
static const double MARGIN = 0.05;
static const double WIDEST = 1e120;
/* Values that differ by less than this share of their size count as one. */
static const double FINEST_SPREAD = 1e-11;

/* In log10 units on a log axis. */
typedef struct {
    double least, most;
} span;

typedef struct {
    span x, y, shades;
} spans;

static const span EMPTY = {INFINITY, -INFINITY};

void ds_chart_axis_ends(const ds_chart_axis *axis, double *from, double *to)
{
    bool automatic = axis->from == axis->to;
    *from = automatic ? NAN : axis->from;
    *to = automatic ? NAN : axis->to;
}

bool ds_chart_axis_check(const ds_chart_axis *axis, const char *letter, ds_error *err)
{
    double from, to;
    ds_chart_axis_ends(axis, &from, &to);

    if (from > to || fabs(from) > WIDEST || fabs(to) > WIDEST)
        return ds_fail_usage(err, "the range of %s must rise, and stay within %g", letter, WIDEST);
    if (axis->log && (from <= 0 || to <= 0))
        return ds_fail_usage(err, "%s has a log axis, so its range must lie above 0", letter);
    return true;
}

static void include(span *values, const ds_axis *axis, double value)
{
    if (isnan(value) || fabs(value) > WIDEST)
        return;
    if (axis->log && value <= 0)
        return;

    if (axis->log)
        value = log10(value);
    values->least = fmin(values->least, value);
    values->most = fmax(values->most, value);
}

static void include_marks(spans *found, const ds_plot *plot, const ds_mark *marks, size_t count)
{
    for (const ds_mark *mark = marks; count > 0; mark++, count--) {
        include(&found->x, &plot->x, mark->extent.x0);
        include(&found->x, &plot->x, mark->extent.x1);

        include(&found->y, &plot->y, mark->extent.y0);
        include(&found->y, &plot->y, mark->extent.y1);
        include(&found->y, &plot->y, mark->low);
        include(&found->y, &plot->y, mark->high);

        include(&found->shades, &plot->scale, mark->value);
    }
}

static span span_to_show(const ds_axis *axis, span values, bool has_bars)
{
    if (axis->categories)
        return (span){-0.5, (double)DS_MAX(axis->category_count, 1) - 0.5};
    if (values.least > values.most)
        return (span){0, 1};

    /* So that the shortest bar has a length. */
    if (has_bars && axis->log)
        values.least -= log10(2);
    return values;
}

/* Adds the margin at each end that is not `given`, but for one that bars stand on. */
static span with_room(const ds_axis *axis, span range, span given, double margin, bool has_bars)
{
    double size = fmax(fabs(range.least), fabs(range.most));
    bool is_one_value = !(range.most - range.least > fmax(FINEST_SPREAD * size, 1 / WIDEST));

    if (is_one_value) {
        double room = size > 1 / WIDEST && !axis->log ? size / 10 : 1;
        if (isnan(given.least) && !has_bars)
            range.least -= room;
        range.most += room;
        return range;
    }

    double room = margin * (range.most - range.least);
    if (isnan(given.least) && !(has_bars && range.least == 0))
        range.least -= room;
    if (isnan(given.most) && !(has_bars && range.most == 0))
        range.most += room;
    return range;
}

static void set_range(ds_axis *axis, const ds_chart_axis *wanted, span values, double margin, bool has_bars)
{
    double from, to;
    ds_chart_axis_ends(wanted, &from, &to);
    span given = {from, to};
    if (axis->log)
        given = (span){log10(from), log10(to)};

    values = span_to_show(axis, values, has_bars);
    span range = given;
    if (isnan(from))
        range.least = fmin(values.least, given.most);
    if (isnan(to))
        range.most = fmax(values.most, range.least);
    range = with_room(axis, range, given, axis->categories ? 0 : margin, has_bars);

    axis->from = range.least;
    axis->to = range.most;
    if (axis->log) {
        axis->from = isnan(from) ? pow(10, range.least) : from;
        axis->to = pow(10, range.most);
    }
}

static size_t keep_within(ds_mark *marks, size_t count, ds_extent extent)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (ds_mark_touches(&marks[i], extent))
            marks[kept++] = marks[i];
    return kept;
}

static void drop_marks_out_of_range(ds_plot *plot, const ds_chart *chart)
{
    ds_extent wanted;
    ds_chart_axis_ends(&chart->x, &wanted.x0, &wanted.x1);
    ds_chart_axis_ends(&chart->y, &wanted.y0, &wanted.y1);

    plot->mark_count = keep_within(plot->marks, plot->mark_count, wanted);
    plot->dot_count = keep_within(plot->dots, plot->dot_count, wanted);
}

static bool can_have_diagonal(const ds_plot *plot)
{
    if (plot->kind != DS_CHART_SCATTER || plot->x.categories || plot->y.categories)
        return false;
    return plot->x.log == plot->y.log;
}

void ds_plot_set_ranges(ds_plot *plot, const ds_chart *chart)
{
    bool is_histogram = plot->kind == DS_CHART_HISTOGRAM;

    /* A line runs on towards its points that are out of range. */
    if (plot->kind != DS_CHART_LINES)
        drop_marks_out_of_range(plot, chart);

    spans found = {EMPTY, EMPTY, EMPTY};
    include_marks(&found, plot, plot->marks, plot->mark_count);
    include_marks(&found, plot, plot->dots, plot->dot_count);

    if (chart->level.drawn && !plot->y.categories && !is_histogram) {
        plot->level = chart->level;
        include(&found.y, &plot->y, plot->level.at - plot->level.spread);
        include(&found.y, &plot->y, plot->level.at + plot->level.spread);
    }

    plot->diagonal = chart->diagonal && can_have_diagonal(plot);
    if (plot->diagonal) {
        found.x = (span){fmin(found.x.least, found.y.least), fmax(found.x.most, found.y.most)};
        found.y = found.x;
    }

    set_range(&plot->x, &chart->x, found.x, is_histogram ? 0 : MARGIN, false);
    set_range(&plot->y, &chart->y, found.y, MARGIN, ds_plot_has_bars(plot));
    set_range(&plot->scale, &(ds_chart_axis){0}, found.shades, 0, false);
}
