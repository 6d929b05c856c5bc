/* The curves over α, across models. */
#include <math.h>

#include "analysis/common/binning.h"

static ds_table *list_curves(ds_run *run)
{
    ds_table *curves = ds_run_table(run, "curves", "Each model's curve",
                                    DS_COLUMNS(DS_MODEL_COLUMN,
                                               DS_SMALL_NUMBER("alpha", "the bandwidth, in median distances"),
                                               DS_NUMBER("stability", "agreement between seeds"),
                                               DS_NUMBER("explained_variance", "the seeds' mean"),
                                               DS_NUMBER("harmonic", "the harmonic mean of the two"),
                                               DS_INTEGER("selected", "1 for the one kept")));
    for (size_t m = 0; curves && m < run->model_count; m++) {
        const ds_fit_record *fit = run->models[m]->fit;
        for (const ds_curve_point *at = fit->curve; at < fit->curve + fit->curve_count; at++) {
            ds_table_add_row(curves);
            ds_table_put_text(curves, run->models[m]->name);
            DS_PUT_NUMBERS(curves, at->alpha, at->stability, at->explained_variance, at->harmonic,
                           at->alpha == fit->alpha);
        }
    }
    return curves;
}

/* Returns how many models kept this α. */
static size_t add_means(const ds_run *run, double alpha, ds_table *means, ds_table *intervals)
{
    static const char *const MEASURES[] = {"stability", "explained_variance"};
    ds_moments sums[3] = {{0}};
    size_t selected = 0;
    for (size_t m = 0; m < run->model_count; m++) {
        const ds_fit_record *fit = run->models[m]->fit;
        selected += fit->alpha == alpha;
        for (const ds_curve_point *at = fit->curve; at < fit->curve + fit->curve_count; at++)
            if (at->alpha == alpha) {
                ds_moments_add(&sums[0], at->stability);
                ds_moments_add(&sums[1], at->explained_variance);
                ds_moments_add(&sums[2], at->harmonic);
            }
    }
    ds_table_add_row(means);
    DS_PUT_NUMBERS(means, alpha, (double)sums[1].count, ds_moments_mean(sums[0]), ds_moments_mean(sums[1]),
                   ds_moments_mean(sums[2]), (double)selected);
    for (size_t i = 0; i < DS_COUNT(MEASURES); i++) {
        /* The interval of two values is so wide that it would flatten the chart. */
        double mean = ds_moments_mean(sums[i]), margin = sums[i].count > 2 ? ds_moments_margin(sums[i]) : NAN;
        ds_table_add_row(intervals);
        ds_table_put_text(intervals, MEASURES[i]);
        DS_PUT_NUMBERS(intervals, alpha, mean, mean - margin, mean + margin);
    }
    return selected;
}

static void add_charts(ds_run *run, const ds_table *means, const ds_table *intervals, const ds_table *curves)
{
    ds_chart chart = {.kind = DS_CHART_LINES, .x = {"alpha", "Bandwidth multiplier α"}};
    ds_chart both = chart, selected = chart;
    both.title = "Means over models, with 95% intervals";
    both.y = (ds_chart_axis){.columns = "mean", .label = "Score"};
    both.color = "measure";
    both.low = "low";
    both.high = "high";
    ds_run_chart(run, "means", intervals, both);

    chart.color = "model";
    chart.chosen = "selected";
    chart.title = "Stability of each model";
    chart.y = (ds_chart_axis){.columns = "stability", .label = "Stability"};
    ds_run_chart(run, "stability", curves, chart);
    chart.title = "Explained variance of each model";
    chart.y = (ds_chart_axis){.columns = "explained_variance", .label = "Explained variance"};
    ds_run_chart(run, "explained_variance", curves, chart);

    selected.kind = DS_CHART_BARS;
    selected.title = "The bandwidths that were kept";
    selected.y = (ds_chart_axis){.columns = "selected", .label = "Models"};
    ds_run_chart(run, "selected", means, selected);
}

bool ds_analyze_bandwidth(ds_run *run)
{
    ds_table *means = ds_run_table(
        run, "means", "Means over models",
        DS_COLUMNS(DS_SMALL_NUMBER("alpha", "the bandwidth, in median distances"),
                   DS_INTEGER("models", "how many were fitted at it"), DS_NUMBER("stability", "their mean"),
                   DS_NUMBER("explained_variance", "their mean"), DS_NUMBER("harmonic", "their mean"),
                   DS_INTEGER("selected", "how many kept it")));
    ds_table *intervals =
        ds_run_table(run, "intervals", "The means' 95% intervals",
                     DS_COLUMNS(DS_TEXT("measure", "what is averaged"),
                                DS_SMALL_NUMBER("alpha", "the bandwidth"), DS_NUMBER("mean", "over models"),
                                DS_NUMBER("low", "its lower end"), DS_NUMBER("high", "its upper end")));
    const ds_table *curves = list_curves(run);
    ds_sorted alphas;
    if (!means || !intervals || !curves || !ds_run_sorted(run, curves, "alpha", &alphas))
        return false;
    size_t most = 0;
    double commonest = NAN;
    for (size_t i = 0; i < alphas.count; i++) {
        size_t selected = i && alphas.values[i] == alphas.values[i - 1]
                              ? 0
                              : add_means(run, alphas.values[i], means, intervals);
        commonest = selected > most ? alphas.values[i] : commonest;
        most = DS_MAX(most, selected);
    }
    if (most)
        ds_run_note(run, "The commonest choice is α = %g, by %zu of %zu models.", commonest, most,
                    run->model_count);
    for (size_t row = 0; row < curves->row_count; row++)
        if (isnan(ds_get_number(curves, row, "explained_variance"))) {
            ds_run_note(run,
                        "Some fits skipped an α that could not win, so the means are not all over the same "
                        "models. `compute --alpha LIST` fits every α that it is given.");
            break;
        }
    add_charts(run, means, intervals, curves);
    return true;
}
