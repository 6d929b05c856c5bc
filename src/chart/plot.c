/* Making a plot: the ranges of its axes, its trend and its orientation. */
#include "chart/plot_build.h"

#include <math.h>
#include <string.h>

#include "table/stats.h"

/* Names of categories that need more characters than this, side by side, go down the y axis instead. */
enum { UPRIGHT_CHARACTERS = 48, MOST_SIDEWAYS = 40 };
static const double MARGIN = 0.05, WIDEST = 1e120;

typedef struct {
    double least, most;
} span;

void ds_chart_axis_ends(const ds_chart_axis *axis, double *from, double *to)
{
    bool automatic = axis->from == axis->to;
    *from = automatic ? NAN : axis->from;
    *to = automatic ? NAN : axis->to;
}

static bool check_range(const ds_chart_axis *axis, const char *letter, ds_error *err)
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
    if (fabs(value) <= WIDEST && (!axis->log || value > 0)) {
        value = axis->log ? log10(value) : value;
        values->least = fmin(values->least, value);
        values->most = fmax(values->most, value);
    }
}

static void measure(const ds_plot *plot, const ds_mark *marks, size_t count, span *x, span *y, span *shades)
{
    for (const ds_mark *mark = marks; count--; mark++) {
        double heights[] = {mark->extent.y0, mark->extent.y1, mark->low, mark->high};
        for (size_t i = 0; i < DS_COUNT(heights); i++)
            include(y, &plot->y, heights[i]);
        include(x, &plot->x, mark->extent.x0);
        include(x, &plot->x, mark->extent.x1);
        include(shades, &plot->scale, mark->value);
    }
}

/* `margin` is a share of the span, added at each end but one that bars stand on. */
static void set_range(ds_axis *axis, const ds_chart_axis *wanted, span values, double margin, bool has_bars)
{
    double from, to;
    ds_chart_axis_ends(wanted, &from, &to);
    span given = {axis->log ? log10(from) : from, axis->log ? log10(to) : to};
    if (axis->categories) {
        values = (span){-0.5, (double)DS_MAX(axis->category_count, 1) - 0.5};
        margin = 0;
    } else if (values.least > values.most) {
        values = (span){0, 1};
    } else if (has_bars && axis->log) {
        values.least -= log10(2);
    }
    double least = isnan(from) ? fmin(values.least, given.most) : given.least;
    double most = isnan(to) ? fmax(values.most, least) : given.most;
    double size = fmax(fabs(least), fabs(most));
    if (most - least > fmax(1e-11 * size, 1 / WIDEST)) {
        double room = margin * (most - least);
        least -= isnan(from) && !(has_bars && least == 0) ? room : 0;
        most += isnan(to) && !(has_bars && most == 0) ? room : 0;
    } else {
        double room = size > 1 / WIDEST && !axis->log ? size / 10 : 1;
        least -= isnan(from) && !has_bars ? room : 0;
        most += room;
    }
    axis->from = !axis->log ? least : isnan(from) ? pow(10, least) : from;
    axis->to = axis->log ? pow(10, most) : most;
}

static size_t keep_within(ds_mark *marks, size_t count, ds_extent extent)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (ds_mark_touches(&marks[i], extent))
            marks[kept++] = marks[i];
    }
    return kept;
}

static void set_ranges(ds_plot *plot, const ds_chart *chart)
{
    ds_extent wanted;
    ds_chart_axis_ends(&chart->x, &wanted.x0, &wanted.x1);
    ds_chart_axis_ends(&chart->y, &wanted.y0, &wanted.y1);
    if (plot->kind != DS_CHART_LINES) {
        plot->mark_count = keep_within(plot->marks, plot->mark_count, wanted);
        plot->dot_count = keep_within(plot->dots, plot->dot_count, wanted);
    }
    span x = {INFINITY, -INFINITY}, y = x, shades = x;
    measure(plot, plot->marks, plot->mark_count, &x, &y, &shades);
    measure(plot, plot->dots, plot->dot_count, &x, &y, &shades);
    if (chart->level.drawn && !plot->y.categories && plot->kind != DS_CHART_HISTOGRAM) {
        plot->level = chart->level;
        include(&y, &plot->y, plot->level.at - plot->level.spread);
        include(&y, &plot->y, plot->level.at + plot->level.spread);
    }
    plot->diagonal = chart->diagonal && plot->kind == DS_CHART_SCATTER && !plot->x.categories &&
                     !plot->y.categories && plot->x.log == plot->y.log;
    if (plot->diagonal)
        x = y = (span){fmin(x.least, y.least), fmax(x.most, y.most)};
    bool is_histogram = plot->kind == DS_CHART_HISTOGRAM;
    set_range(&plot->x, &chart->x, x, is_histogram ? 0 : MARGIN, false);
    set_range(&plot->y, &chart->y, y, MARGIN, ds_plot_has_bars(plot));
    set_range(&plot->scale, &(ds_chart_axis){0}, shades, 0, false);
}

/* Of all samples, in or out of range, so that zooming changes no statistic. */
static bool fit_trend(ds_plot_build *build, ds_buffer *note, ds_error *err)
{
    ds_plot *plot = build->plot;
    size_t count = build->sample_count;
    double *x = ds_new(&build->scratch, double, 2 * count, err);
    if (!x)
        return false;
    double *y = x + count;
    for (size_t i = 0; i < count; i++) {
        x[i] = build->samples[i].x;
        y[i] = build->samples[i].y;
    }
    ds_correlation ranked;
    if (!ds_spearman(x, y, count, &ranked, err))
        return false;
    if (count < 3 || isnan(ranked.r))
        return true;
    for (size_t i = 0; i < count; i++) {
        x[i] = ds_axis_fraction(&plot->x, x[i]);
        y[i] = ds_axis_fraction(&plot->y, y[i]);
    }
    ds_correlation line = ds_pearson(x, y, count);
    plot->slope = line.slope;
    plot->intercept = line.intercept;
    plot->has_trend = isfinite(line.slope) && isfinite(line.intercept);
    ds_buffer_format(note, "%sρ = %.2f, n = %s", note->size ? "; " : "", ranked.r, ds_count_text(count).text);
    return true;
}

static bool write_note(ds_plot_build *build, ds_error *err)
{
    ds_plot *plot = build->plot;
    ds_buffer note = {0};
    ds_buffer_text(&note, build->chart->note ? build->chart->note : "");
    bool wants_trend =
        build->chart->trend && plot->kind == DS_CHART_SCATTER && !plot->x.categories && !plot->y.categories;
    bool ok = !wants_trend || fit_trend(build, &note, err);
    if (build->unplaced)
        ds_buffer_format(&note, "%s%s off the scale", note.size ? "; " : "",
                         ds_count_text(build->unplaced).text);
    ok = ok && ds_buffer_check(&note, err);
    plot->note = ok ? ds_arena_text(build->arena, ds_buffer_string(&note), err) : NULL;
    ds_buffer_free(&note);
    return plot->note;
}

ds_extent ds_extent_turned(ds_extent extent)
{
    return (ds_extent){extent.y0, extent.y1, extent.x0, extent.x1};
}

ds_mark ds_mark_turned(ds_mark mark)
{
    double x = mark.x;
    mark.x = mark.y;
    mark.y = x;
    mark.extent = ds_extent_turned(mark.extent);
    return mark;
}

static void orient(ds_plot *plot)
{
    size_t longest = 0, count = plot->x.category_count;
    for (size_t i = 0; i < count; i++)
        longest = DS_MAX(longest, strlen(plot->x.categories[i]));
    bool has_bars = ds_plot_has_bars(plot) || plot->kind == DS_CHART_BOXES;
    plot->sideways =
        has_bars && count <= MOST_SIDEWAYS && longest > 4 && count * (longest + 1) > UPRIGHT_CHARACTERS;
    if (plot->sideways) {
        ds_axis x = plot->x;
        plot->x = plot->y;
        plot->y = x;
        for (size_t i = 0; i < plot->mark_count; i++)
            plot->marks[i] = ds_mark_turned(plot->marks[i]);
        for (size_t i = 0; i < plot->dot_count; i++)
            plot->dots[i] = ds_mark_turned(plot->dots[i]);
    }
    plot->y.reversed = plot->y.categories;
}

ds_plot *ds_plot_new(const ds_chart *chart, const ds_table *table, ds_arena *arena, ds_error *err)
{
    ds_plot *plot = ds_new(arena, ds_plot, 1, err);
    if (!plot || !check_range(&chart->x, "x", err) || !check_range(&chart->y, "y", err))
        return NULL;
    *plot = (ds_plot){.table = table, .kind = chart->kind, .title = chart->title ? chart->title : ""};
    ds_plot_build build = {.chart = chart, .plot = plot, .arena = arena};
    bool ok = ds_plot_take_samples(&build, err) && ds_plot_make_marks(&build, err);
    if (ok) {
        set_ranges(plot, chart);
        ok = write_note(&build, err);
        orient(plot);
    }
    ds_arena_free(&build.scratch);
    return ok ? plot : NULL;
}
