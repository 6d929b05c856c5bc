/* Making a plot: its steps, its trend and its orientation. */
#include "chart/plot_build.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "table/stats.h"

/* Names of categories that need more characters than this, side by side, go down the y axis instead,
 * unless they are too many for that, or are each short enough to thin out. */
enum { UPRIGHT_CHARACTERS = 48, MOST_SIDEWAYS = 40, SHORT_NAME = 4 };
enum { FEWEST_FOR_TREND = 3 };

static void add_to_note(ds_plot_build *build, const char *remark)
{
    ds_plot *plot = build->plot;
    const char *separator = *plot->note ? "; " : "";
    plot->note = ds_format(build->arena, "%s%s%s", plot->note, separator, remark);
}

static bool wants_trend(const ds_plot_build *build)
{
    const ds_plot *plot = build->plot;
    if (plot->kind != DS_CHART_SCATTER || plot->x.categories || plot->y.categories)
        return false;
    return build->chart->trend;
}

/* Of all samples, in or out of range, so that zooming changes no statistic. */
static bool fit_trend(ds_plot_build *build, ds_error *err)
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
    if (count < FEWEST_FOR_TREND || isnan(ranked.r))
        return true;
    add_to_note(build, ds_format(&build->scratch, "ρ = %.2f, n = %s", ranked.r, ds_count_text(count).text));

    for (size_t i = 0; i < count; i++) {
        x[i] = ds_axis_fraction(&plot->x, x[i]);
        y[i] = ds_axis_fraction(&plot->y, y[i]);
    }
    ds_correlation line = ds_pearson(x, y, count);
    plot->slope = line.slope;
    plot->intercept = line.intercept;
    plot->has_trend = isfinite(line.slope) && isfinite(line.intercept);
    return true;
}

ds_extent ds_extent_turned(ds_extent extent)
{
    return (ds_extent){extent.y0, extent.y1, extent.x0, extent.x1};
}

ds_mark ds_mark_turned(ds_mark mark)
{
    ds_mark turned = mark;
    turned.x = mark.y;
    turned.y = mark.x;
    turned.extent = ds_extent_turned(mark.extent);
    return turned;
}

static bool reads_better_sideways(const ds_plot *plot)
{
    size_t count = plot->x.category_count;
    bool can_turn = ds_plot_has_bars(plot) || plot->kind == DS_CHART_BOXES;
    if (!can_turn || count > MOST_SIDEWAYS)
        return false;

    size_t longest = 0;
    for (size_t i = 0; i < count; i++)
        longest = DS_MAX(longest, strlen(plot->x.categories[i]));
    return longest > SHORT_NAME && count * (longest + 1) > UPRIGHT_CHARACTERS;
}

static void turn_sideways(ds_plot *plot)
{
    ds_axis x = plot->x;
    plot->x = plot->y;
    plot->y = x;
    plot->sideways = true;

    for (size_t i = 0; i < plot->mark_count; i++)
        plot->marks[i] = ds_mark_turned(plot->marks[i]);
    for (size_t i = 0; i < plot->dot_count; i++)
        plot->dots[i] = ds_mark_turned(plot->dots[i]);
}

static bool work_out(ds_plot_build *build, ds_error *err)
{
    ds_plot *plot = build->plot;
    if (!ds_plot_take_samples(build, err))
        return false;
    if (!ds_plot_make_marks(build, err))
        return false;
    ds_plot_set_ranges(plot, build->chart);

    if (wants_trend(build) && !fit_trend(build, err))
        return false;
    if (build->unplaced)
        add_to_note(build,
                    ds_format(&build->scratch, "%s off the scale", ds_count_text(build->unplaced).text));

    if (reads_better_sideways(plot))
        turn_sideways(plot);
    plot->y.reversed = plot->y.categories != NULL;
    return true;
}

ds_plot *ds_plot_new(const ds_chart *chart, const ds_table *table, ds_arena *arena, ds_error *err)
{
    if (!ds_chart_axis_check(&chart->x, "x", err) || !ds_chart_axis_check(&chart->y, "y", err))
        return NULL;

    ds_plot *plot = ds_one(arena, ds_plot);
    plot->table = table;
    plot->kind = chart->kind;
    plot->title = chart->title ? chart->title : "";
    plot->note = ds_copy_text(arena, chart->note ? chart->note : "");

    ds_plot_build build = {.chart = chart, .plot = plot, .arena = arena};
    bool ok = work_out(&build, err);
    ds_arena_free(&build.scratch);
    return ok ? plot : NULL;
}
