/* The fit of a similarity matrix, which has no bandwidth to choose. */
#include <math.h>

#include "solver/trial.h"
#include "solver/triangle.h"
#include "solver/work.h"

static void scale_back(ds_fit *fit, const ds_triangle *triangle)
{
    float scale = ldexpf(1, triangle->exponent / 2);

    for (size_t i = 0; i < fit->seeds * fit->images * fit->rank; i++)
        fit->embeddings[i] *= scale;
}

static bool fit_matrix(ds_fit *fit, const ds_feature_source *matrix, ds_kernel_trial *trial, ds_pool *pool,
                       const ds_progress *progress, ds_error *err)
{
    const double reading_share = 0.03;
    ds_progress reading = ds_progress_part(progress, 0, reading_share);
    ds_progress fitting = ds_progress_part(progress, reading_share, 1);

    ds_triangle triangle;
    if (!ds_triangle_read(&triangle, matrix, DS_SOURCE_SIMILARITIES, &reading, &trial->arena, err))
        return false;

    ds_meter meter = {&fitting, "symNMF",
                      ds_plan_flat_work(matrix->rows, DS_STORED_ENTRY_WORK, trial->options)};
    trial->kernel = ds_similarities_new(&triangle, pool, &meter, &trial->arena, err);
    if (!trial->kernel)
        return false;
    if (!ds_trial_run(trial, err))
        return false;

    ds_trial_keep(trial, fit);
    scale_back(fit, &triangle);
    fit->alpha_count = 1;
    fit->curve[0] = trial->result;
    fit->best = 0;
    return true;
}

bool ds_fit_similarities(ds_fit *fit, const ds_feature_source *matrix, const ds_fit_options *options,
                         ds_pool *pool, const ds_progress *progress, ds_error *err)
{
    ds_kernel_trial trial = {.options = options};
    bool ok = fit_matrix(fit, matrix, &trial, pool, progress, err);

    ds_trial_free(&trial);
    return ok;
}
