#include "export/figure.h"

#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/small.h"
#include "export/figures.h"
#include "export/files.h"

bool ds_choose_builtin_figure(const ds_export *export, const char *name, const char *operand,
                              ds_chosen_figure *figure, ds_error *err)
{
    ds_address of = {NULL, DS_NONE};
    if (operand && !ds_address_parse(export->study, operand, &of, err))
        return false;

    bool is_of_rbf_kernel = !strcmp(name, "bandwidths") || !strcmp(name, "distances");
    if (is_of_rbf_kernel && of.model && ds_model_is_of_similarities(of.model))
        return ds_fail(err, "%s is a matrix of similarities, which has no %s", of.model->name, name);

    ds_figure made;
    if (!ds_figure_make(export->study, name, of, &made, export->arena, err))
        return false;
    figure->chart = made.chart;
    figure->source.table = made.table;

    ds_stamp_word(&figure->source.stamp, name);
    if (of.model) {
        ds_stamp_address(&figure->source.stamp, of);
        ds_stamp_fit(&figure->source.stamp, of.model);
    }
    return true;
}

/* A result's montage comes after its charts. */
static const char *figure_name(const ds_export_source *source, size_t position)
{
    if (position < source->result.chart_count)
        return source->result.charts[position].name;
    return source->analysis->montage->name;
}

bool ds_choose_result_figure(const ds_export *export, const char *name, ds_chosen_figure *figure,
                             ds_error *err)
{
    ds_export_source *source = &figure->source;
    const char *analysis = source->analysis->name;
    size_t count = source->result.chart_count + (source->analysis->montage != NULL);
    if (!count)
        return ds_fail(err, "%s gives no chart for this study; see `dimscope analyze %s`", analysis,
                       analysis);

    const char *names = figure_name(source, 0);
    for (size_t i = 1; i < count; i++)
        names = ds_format(export->arena, "%s, %s", names, figure_name(source, i));

    size_t chosen = 0;
    while (name && chosen < count && strcmp(figure_name(source, chosen), name) != 0)
        chosen++;
    if (chosen == count)
        return ds_fail_usage(err, "%s has no chart '%s'; it has: %s", analysis, name, names);
    if (!name && count > 1)
        ds_note(export->progress, "This is the first of these, for --chart: %s.", names);

    if (chosen == source->result.chart_count) {
        figure->montage = source->analysis->montage;
        return true;
    }
    figure->chart = source->result.charts[chosen].chart;
    source->table = source->result.charts[chosen].table;
    return true;
}

static void restyle_axis(ds_chart_axis *axis, const ds_axis_style *style)
{
    if (style->label)
        axis->label = style->label;
    if (style->sets_log)
        axis->log = style->log;

    bool starts_at_zero = axis->from <= 0 && axis->from != axis->to;
    if (style->sets_range) {
        axis->from = style->from;
        axis->to = style->to;
    } else if (axis->log && starts_at_zero) {
        axis->from = NAN;
    }
}

static const ds_plot *make_plot(ds_chart chart, const ds_table *table, const ds_chart_style *style,
                                ds_arena *arena, ds_error *err)
{
    if (style->title)
        chart.title = style->title;
    if (style->note)
        chart.note = style->note;
    if (style->color)
        chart.color = style->color;
    if (style->names)
        chart.names = style->names;
    if (style->hides_trend)
        chart.trend = false;
    if (style->bins)
        chart.bins = style->bins;

    /* Long names turn a chart on its side, so only a plot can tell which axis is level. */
    ds_chart *styled = ds_one(arena, ds_chart);
    *styled = chart;
    const ds_plot *plain = ds_plot_new(styled, table, arena, err);
    if (!plain)
        return NULL;

    restyle_axis(plain->sideways ? &styled->y : &styled->x, &style->level);
    restyle_axis(plain->sideways ? &styled->x : &styled->y, &style->upright);
    return ds_plot_new(styled, table, arena, err);
}

bool ds_export_chart(const ds_export *export, ds_chosen_figure *figure, const ds_chart_style *style,
                     const char *path, ds_error *err)
{
    const ds_export_source *source = &figure->source;
    const ds_plot *plot = make_plot(figure->chart, source->table, style, export->arena, err);
    if (!plot)
        return false;
    if (!plot->mark_count)
        return ds_fail(err,
                       "there is nothing to draw: no row within the filters and ranges has values of %s "
                       "and %s, which may need `dimscope compute`",
                       plot->x.label, plot->y.label);

    char points[PATH_MAX];
    if (!ds_points_path(points, path, err))
        return false;
    if (!ds_export_check_output(export, source, path, err) ||
        !ds_export_check_output(export, source, points, err))
        return false;

    ds_font *font = ds_font_open(err);
    bool ok = font && ds_plot_write(path, plot, style->format, font, &source->stamp, err);
    ds_font_close(font);
    if (!ok)
        return false;

    export->wrote(export->context, path);
    export->wrote(export->context, points);
    if (source->stamp.stale)
        ds_warn_of_stale_results(export->progress);
    return true;
}

bool ds_export_result_montage(const ds_export *export, ds_chosen_figure *figure,
                              const ds_montage_style *style, const char *path, ds_error *err)
{
    ds_export_source *source = &figure->source;
    if (source->status.state != DS_READY)
        return ds_fail(err, "the store changed meanwhile, and those dimensions may be gone; run this again");
    if (!ds_export_check_output(export, source, path, err))
        return false;

    ds_montage montage;
    if (!ds_montage_of_result(export->study, figure->montage, &source->result, style->filter, style->limit,
                              &montage, export->arena, err))
        return false;

    ds_tiles tiles;
    if (!ds_tiles_open(&tiles, export->study, style->root, export->progress, err))
        return false;

    ds_font *font = ds_font_open(err);
    bool ok = font && ds_montage_write(path, &montage, style->format, &tiles, font, &source->stamp, err);
    if (ok)
        export->wrote(export->context, path);
    if (ok && source->stamp.stale)
        ds_warn_of_stale_results(export->progress);

    ds_font_close(font);
    ds_tiles_close(&tiles);
    return ok;
}
