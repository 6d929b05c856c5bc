/* How well the seeds of one model agree. */
#include <math.h>

#include "analysis/common/dimensions.h"
#include "analysis/common/quartiles.h"
#include "table/stats.h"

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

    ds_sorted ceiling = ds_run_sorted_pool(run, dims, "ceiling");
    ds_sorted u = ds_run_sorted_pool(run, dims, "universality");
    ds_run_note_quartiles(run, ceiling, "the ceiling");

    double reached = ds_sorted_at(u, 1) / ds_sorted_at(ceiling, 0.5);
    if (isfinite(reached))
        ds_run_note(
            run, "The most universal dimension reaches %s of the median ceiling.",
            ds_run_share(run, "reached", reached, "the highest universality over the median ceiling"));

    ds_run_chart(run, "distribution", dims,
                 (ds_chart){.kind = DS_CHART_HISTOGRAM,
                            .title = "The stability ceiling",
                            .x = {u.count ? "ceiling,universality" : "ceiling", "Null-adjusted match"}});
    return ds_run_dims_against_universality(run, dims, &(ds_dim_measure){"ceiling", "The ceiling", NULL}, 1);
}
