#include "dimscope/dimscope.h"

#include <math.h>

#include "base/machine.h"
#include "solver/cost.h"

static bool read_rows(void *context, size_t first, size_t count, double *out, ds_error *err)
{
    const ds_feature_matrix *features = context;
    const float *values = features->values + first * features->columns;
    for (size_t i = 0; i < count * features->columns; i++) {
        if (!isfinite(values[i]))
            return ds_fail(err, "row %zu, column %zu of the features is not finite",
                           first + i / features->columns, i % features->columns);
        out[i] = values[i];
    }
    return true;
}

bool ds_fit_features(ds_fit *fit, const ds_feature_matrix *features, const ds_fit_options *options,
                     ds_pool *pool, const ds_progress *progress, ds_arena *arena, ds_error *err)
{
    if (features->columns == 0)
        return ds_fail_usage(err, "the features have no columns");
    if (!ds_fit_start(fit, features->rows, options, arena, err))
        return false;
    ds_blas_use_one_thread();
    ds_workload workload = {.images = features->rows,
                            .columns = features->columns,
                            .fit = options,
                            .threads = ds_pool_threads(pool),
                            .memory = ds_machine_memory(ds_pool_threads(pool))};
    ds_cost cost = ds_cost_estimate(&workload);
    double all = cost.distance_seconds + cost.summary_seconds + cost.fit_seconds;
    double read = cost.distance_seconds / all, summarised = read + cost.summary_seconds / all;
    ds_progress parts[] = {ds_progress_part(progress, 0, read), ds_progress_part(progress, read, summarised),
                           ds_progress_part(progress, summarised, 1)};

    ds_feature_source source = {features->rows, features->columns, read_rows, (void *)features};
    ds_distances *distances = ds_distances_new(&source, ds_distance_budget(&workload), pool, &parts[0], err);
    ds_distance_summary summary;
    bool ok = distances && ds_distances_summarise(distances, &summary, &parts[1], err) &&
              ds_fit_run(fit, distances, summary.median, options, NULL, &parts[2], err);
    ds_distances_free(distances);
    return ok;
}
