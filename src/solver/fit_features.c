#include "dimscope/dimscope.h"

#include <math.h>

#include "base/machine.h"
#include "solver/cost.h"

static bool read_rows(void *context, size_t first, size_t count, double *out, ds_error *err)
{
    const ds_feature_matrix *features = context;
    const float *values = features->values + first * features->columns;

    for (size_t i = 0; i < count * features->columns; i++)
        out[i] = values[i];

    (void)err;
    return true;
}

static bool check_features(const ds_feature_matrix *features, ds_error *err)
{
    if (features->columns == 0)
        return ds_fail_usage(err, "the features have no columns");

    for (size_t i = 0; i < features->rows * features->columns; i++)
        if (!isfinite(features->values[i]))
            return ds_fail(err, "row %zu, column %zu of the features is not finite", i / features->columns,
                           i % features->columns);
    return true;
}

static bool run_stages(ds_fit *fit, const ds_feature_source *source, const ds_workload *workload,
                       ds_pool *pool, const ds_progress *progress, ds_error *err)
{
    ds_cost cost = ds_cost_estimate(workload);
    double all = cost.distance_seconds + cost.summary_seconds + cost.fit_seconds;
    double read = cost.distance_seconds / all;
    double summarised = read + cost.summary_seconds / all;

    ds_progress reading = ds_progress_part(progress, 0, read);
    ds_distances *distances = ds_distances_new(source, ds_distance_budget(workload), pool, &reading, err);
    if (!distances)
        return false;

    ds_progress summarising = ds_progress_part(progress, read, summarised);
    ds_distance_summary summary;
    bool ok = ds_distances_summarise(distances, &summary, &summarising, err);

    ds_progress fitting = ds_progress_part(progress, summarised, 1);
    if (ok)
        ok = ds_fit_run(fit, distances, summary.median, workload->fit, NULL, &fitting, err);

    ds_distances_free(distances);
    return ok;
}

bool ds_fit_features(ds_fit *fit, const ds_feature_matrix *features, const ds_fit_options *options,
                     ds_pool *pool, const ds_progress *progress, ds_arena *arena, ds_error *err)
{
    if (!check_features(features, err))
        return false;
    if (!ds_fit_start(fit, features->rows, options, arena, err))
        return false;

    ds_blas_use_one_thread();

    ds_feature_source source = {features->rows, features->columns, read_rows, (void *)features};
    ds_workload workload = {
        .images = features->rows,
        .columns = features->columns,
        .fit = options,
        .threads = ds_pool_threads(pool),
        .memory = ds_machine_memory(ds_pool_threads(pool)),
    };
    return run_stages(fit, &source, &workload, pool, progress, err);
}
