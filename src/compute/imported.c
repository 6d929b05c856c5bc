/* What an imported embedding lacks until its features arrive: σ, and each dimension's ΔR². */
#include "compute/private.h"

#include <math.h>

#include "base/small.h"
#include "compute/embedding.h"

/* Seeds differ by far less, so beyond this the features are not those that the embedding was fitted to. */
static const double LARGEST_VARIANCE_GAP = 0.02;

/* That a measurement holds at once. */
enum { COPIES_OF_W = 3 };

bool ds_imported_is_unmeasured(const ds_model *model)
{
    const ds_fit_record *fit = model->fit;
    if (!fit || !fit->imported || isnan(fit->alpha) || !model->features)
        return false;

    return fit->made.inputs != model->features->values.hash;
}

ds_workload ds_imported_workload(const ds_model *model, size_t threads, uint64_t memory)
{
    uint64_t copies = COPIES_OF_W * model->fit->w.size;

    return (ds_workload){.images = model->features->rows,
                         .columns = model->features->columns,
                         .threads = threads,
                         .memory = memory - DS_MIN(memory, copies)};
}

static bool publish(const ds_study *study, const ds_model *model, const ds_given_fit *given, ds_arena *arena,
                    ds_error *err)
{
    ds_fit_record fit = *model->fit;
    fit.made.inputs = model->features->values.hash;
    fit.delta_r2_error = given->delta_r2_error;
    fit.sigma = fit.alpha * model->kernel->median;

    fit.dims = ds_few(arena, ds_dim_summary, fit.width);
    for (size_t dim = 0; dim < fit.width; dim++) {
        fit.dims[dim] = model->fit->dims[dim];
        fit.dims[dim].delta_r2 = given->delta_r2[dim];
    }
    return ds_embedding_update(study->store, &fit, err);
}

static bool measure_on_features(ds_given_fit *given, ds_store *store, const ds_model *model, uint64_t memory,
                                ds_pool *pool, const ds_progress *progress, ds_error *err)
{
    ds_workload workload = ds_imported_workload(model, ds_pool_threads(pool), memory);
    ds_stored_features stored = {store, model->features};
    ds_feature_source features = ds_stored_features_source(&stored);
    ds_progress reading = ds_progress_part(progress, 0, 0.5);
    ds_progress summing = ds_progress_part(progress, 0.5, 1);

    ds_distances *distances = ds_distances_new(&features, ds_distance_budget(&workload), pool, &reading, err);
    if (!distances)
        return false;

    bool ok = ds_fit_measure(given, distances, &summing, err);
    ds_distances_free(distances);
    return ok;
}

static bool measure(const ds_study *study, const ds_model *model, uint64_t memory, ds_pool *pool,
                    ds_arena *arena, const ds_progress *progress, ds_error *err)
{
    const ds_fit_record *fit = model->fit;
    ds_given_fit given = {
        .alpha = fit->alpha,
        .median = model->kernel->median,
        .rank = fit->width,
        .w = ds_fit_read(study->store, fit, 0, arena, err),
        .delta_r2 = ds_few(arena, double, fit->width),
    };
    if (!given.w)
        return false;

    if (!measure_on_features(&given, study->store, model, memory, pool, progress, err))
        return false;
    if (!publish(study, model, &given, arena, err))
        return false;

    if (fabs(given.explained_variance - fit->explained_variance) > LARGEST_VARIANCE_GAP)
        ds_warn(progress,
                "%s: the imported embedding explains %.3f of these features' kernel, but %.3f was published; "
                "check their layer and the order of their rows before you trust delta_r2",
                model->name, given.explained_variance, fit->explained_variance);
    return true;
}

static bool is_due(const ds_model *model)
{
    return ds_imported_is_unmeasured(model) && model->kernel && !model->kernel_stale;
}

bool ds_imported_measure(const ds_study *study, uint64_t memory, ds_pool *pool, const ds_progress *progress,
                         ds_error *err)
{
    double count = 0, done = 0;
    for (size_t i = 0; i < study->model_count; i++)
        count += is_due(&study->models[i]);

    for (size_t i = 0; i < study->model_count; i++) {
        const ds_model *model = &study->models[i];
        if (!is_due(model))
            continue;

        ds_progress part = ds_progress_part(progress, done / count, (done + 1) / count);
        part.subject = model->name;
        done++;

        ds_arena arena = {0};
        bool ok = measure(study, model, memory, pool, &arena, &part, err);
        ds_arena_free(&arena);

        if (!ok && err->kind != DS_CANCELLED)
            ds_error_locate(err, "%s", model->name);
        if (!ok)
            return false;
    }
    return true;
}
