/* How universality, and the ceiling on it, are spread over dimensions. */
#include <math.h>

#include "analysis/common/across.h"
#include "analysis/common/binning.h"
#include "table/stats.h"

static void measure_quantiles(ds_run *run, ds_sorted sorted, const char *of)
{
    static const char *const NAMES[] = {"least", "lower_quartile", "median", "upper_quartile", "most"};
    const char *help = ds_run_text(run, "of %s, over all dimensions", of);
    for (size_t i = 0; i < DS_COUNT(NAMES); i++)
        ds_run_measure(run, NAMES[i], ds_sorted_at(sorted, (double)i / 4), help);
    ds_run_note(run, "Over %s dimensions, %s has median %s (quartiles %s and %s, range %s to %s).",
                ds_count_text(sorted.count).text, of, ds_shown(ds_sorted_at(sorted, 0.5)).text,
                ds_shown(ds_sorted_at(sorted, 0.25)).text, ds_shown(ds_sorted_at(sorted, 0.75)).text,
                ds_shown(ds_sorted_at(sorted, 0)).text, ds_shown(ds_sorted_at(sorted, 1)).text);
}

bool ds_analyze_spread(ds_run *run)
{
    ds_table *models = ds_run_models_table(
        run, "models", "Each model's dimensions in the outer quartiles",
        DS_COLUMNS(DS_INTEGER("top", "its dimensions in the top quartile of universality"),
                   DS_INTEGER("bottom", "its dimensions in the bottom quartile"),
                   DS_INTEGER("both", "1 if it has dimensions in both")));
    ds_table *dims =
        ds_run_dims_table(run, "dims", "Every dimension",
                          DS_COLUMNS(DS_NUMBER("raw_universality", "before the null adjustment")));
    ds_sorted u, model_u;
    if (!models || !dims || !ds_run_sorted(run, dims, "universality", &u) ||
        !ds_run_sorted(run, models, "universality", &model_u))
        return false;
    double low = ds_sorted_at(u, 0.25), high = ds_sorted_at(u, 0.75), spanning = 0;
    for (size_t m = 0; m < run->model_count; m++) {
        const ds_scores_record *scores = run->models[m]->scores;
        double top = 0, bottom = 0;
        for (size_t k = 0; k < scores->width; k++) {
            top += scores->universality[k] > high;
            bottom += scores->universality[k] <= low;
            ds_set_number(dims, run->first_dim[m] + k, "raw_universality", scores->raw_universality[k]);
        }
        ds_set_number(models, m, "top", top);
        ds_set_number(models, m, "bottom", bottom);
        ds_set_number(models, m, "both", top > 0 && bottom > 0);
        spanning += top > 0 && bottom > 0;
    }
    double share = spanning / (double)run->model_count;
    ds_run_note(run, "%s of %zu models have dimensions in both the top and the bottom quartile.",
                ds_shown_percent(share).text, run->model_count);
    ds_run_measure(run, "share_in_both", share, "of models, with dimensions in both outer quartiles");
    measure_quantiles(run, u, "universality");
    ds_run_measure(run, "median_model", ds_sorted_at(model_u, 0.5), "the median of the models' universality");
    ds_run_chart(run, "universality", dims,
                 (ds_chart){.kind = DS_CHART_HISTOGRAM,
                            .title = "Universality of all dimensions",
                            .x = {"universality", "Universality"}});
    ds_run_chart(run, "calibration", dims,
                 (ds_chart){.kind = DS_CHART_HISTOGRAM,
                            .title = "Before and after the null adjustment",
                            .x = {"universality,raw_universality", "Universality"}});
    return true;
}

bool ds_analyze_ceiling(ds_run *run)
{
    const ds_column column = DS_NUMBER("ceiling", "the null-adjusted match between seeds of one model");
    ds_table *models = ds_run_models_table(run, "models", "Each model's mean ceiling", &column, 1);
    ds_table *dims = ds_run_dims_table(run, "dims", "Every dimension", &column, 1);
    if (!models || !dims)
        return false;
    for (size_t m = 0; m < run->model_count; m++) {
        const ds_scores_record *scores = run->models[m]->scores;
        ds_set_number(models, m, "ceiling", ds_mean(scores->ceiling, scores->width));
        for (size_t k = 0; k < scores->width; k++)
            ds_set_number(dims, run->first_dim[m] + k, "ceiling", scores->ceiling[k]);
    }
    ds_sorted ceiling, u;
    if (!ds_run_sorted(run, dims, "ceiling", &ceiling) || !ds_run_sorted(run, dims, "universality", &u))
        return false;
    measure_quantiles(run, ceiling, "the ceiling");
    double reached = ds_sorted_at(u, 1) / ds_sorted_at(ceiling, 0.5);
    if (isfinite(reached)) {
        ds_run_note(run, "The most universal dimension reaches %s of the median ceiling.",
                    ds_shown_percent(reached).text);
        ds_run_measure(run, "reached", reached, "the highest universality over the median ceiling");
    }
    ds_run_chart(run, "distribution", dims,
                 (ds_chart){.kind = DS_CHART_HISTOGRAM,
                            .title = "The stability ceiling",
                            .x = {u.count ? "ceiling,universality" : "ceiling", "Null-adjusted match"}});
    return ds_run_against_universality(run, dims, "ceiling", "Ceiling");
}
