/* One model's first two stages: from its stored features, by way of checkpoints, to published records. */
#include "compute/private.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/machine.h"
#include "compute/embedding.h"

/* A checkpoint is as large as all seeds together, so one is not worth writing for less work than this. */
static const double LEAST_SECONDS_SAVED = 0.1;

static bool read_features(void *context, size_t first, size_t count, double *out, ds_error *err)
{
    const ds_stored_features *source = context;
    return ds_features_read(source->store, source->features, first, count, out, err);
}

ds_feature_source ds_stored_features_source(ds_stored_features *source)
{
    return (ds_feature_source){source->features->rows, source->features->columns, read_features, source};
}

typedef struct {
    const ds_record_type *type;
    const void *record;
} model_record;

static bool put_for_model(ds_store *store, void *context, ds_error *err)
{
    const model_record *work = context;
    return ds_model_require_id(store, ((const ds_key *)work->record)->part[0], err) &&
           ds_record_put(store, work->type, work->record, err);
}

static bool publish_kernel(ds_store *store, const ds_model *model, const ds_fitting *fitting, ds_error *err)
{
    ds_distance_summary distances = fitting->distances;
    ds_kernel_record kernel = {
        .model = model->record->id,
        .made = ds_provenance_now(model->features->values.hash, DS_KERNEL_METHOD, fitting->cpu),
        .median = distances.median,
        .identical_pairs = distances.identical_pairs,
        .largest = distances.largest,
        .bin_count = DS_DISTANCE_BINS,
        .bins = distances.histogram,
    };
    return ds_store_write(store, put_for_model, &(model_record){&ds_kernel_type, &kernel}, err);
}

static bool write_other_seeds(ds_store *store, const ds_fit *fit, ds_blob *blob, ds_error *err)
{
    if (fit->seeds == 1)
        return true;
    size_t values = fit->images * fit->rank;
    ds_blob_writer *writer = ds_blob_begin(store, err);
    bool ok = writer;
    for (size_t seed = 0; ok && seed < fit->seeds; seed++)
        ok = seed == fit->central ||
             ds_blob_append(writer, fit->embeddings + seed * values, values * sizeof(float), err);
    return ds_blob_end(writer, ok, blob, err);
}

static void note_fit(const ds_model *model, const ds_fit_record *fit, const ds_progress *progress)
{
    char stability[32] = "";
    if (!isnan(fit->stability))
        snprintf(stability, sizeof stability, ", stability %.3f", fit->stability);
    ds_note(progress, "%s: alpha %g%s, explained variance %.4f%s", model->name, fit->alpha, stability,
            fit->explained_variance, model->fit && model->fit->imported ? "; replaces the imported one" : "");
}

typedef struct {
    const ds_fit_record *fit, *planned_over;
    bool overtaken;
} publication;

/* An embedding that was imported while the fit ran cannot be made again, so it stays. */
static bool publish_unless_overtaken(ds_store *store, void *context, ds_error *err)
{
    publication *work = context;
    ds_arena arena = {0};
    ds_fit_record *now = NULL;
    bool ok = ds_record_get(store, &ds_fit_type, work->fit->key, &arena, &now, err);
    work->overtaken =
        now && now->imported && (!work->planned_over || work->planned_over->w.hash != now->w.hash);
    ds_arena_free(&arena);
    return ok && (work->overtaken || ds_embedding_publish(store, work->fit, err));
}

static bool publish_fit(const ds_study *study, const ds_model_work *work, const ds_fitting *fitting,
                        const ds_progress *progress, ds_error *err)
{
    const ds_fit *fit = &fitting->fit;
    const ds_bandwidth *best = &fit->curve[fit->best];
    ds_curve_point curve[DS_MAX_ALPHAS];
    for (size_t i = 0; i < fit->alpha_count; i++)
        curve[i] = (ds_curve_point){fit->curve[i].alpha, fit->curve[i].stability,
                                    fit->curve[i].explained_variance, fit->curve[i].harmonic};
    ds_fit_record record = {
        .key = DS_KEY(work->model->record->id, fit->rank),
        .made = ds_provenance_now(work->model->features->values.hash, DS_FIT_METHOD, fitting->cpu),
        .recipe = ds_recipe_of(&work->options),
        .rows = fit->images,
        .width = fit->rank,
        .other_seed_count = fit->seeds - 1,
        .central_seed = (uint32_t)fit->central,
        .alpha = best->alpha,
        .sigma = best->alpha * fitting->distances.median,
        .stability = best->stability,
        .explained_variance = best->explained_variance,
        .curve_count = fit->alpha_count,
        .curve = curve,
    };
    ds_arena arena = {0};
    publication publishing = {&record, work->model->fit, false};
    const float *w = fit->embeddings + fit->central * fit->images * fit->rank;
    bool ok = write_other_seeds(study->store, fit, &record.other_seeds, err) &&
              ds_embedding_stage(study->store, study->images, &record, w, fit->delta_r2, &arena, err) &&
              ds_store_write(study->store, publish_unless_overtaken, &publishing, err);
    if (ok && publishing.overtaken)
        ds_warn(progress, "%s: an embedding was imported meanwhile, and is kept", work->model->name);
    else if (ok)
        note_fit(work->model, &record, progress);
    ds_arena_free(&arena);
    return ok;
}

bool ds_model_work_publish(const ds_study *study, const ds_model_work *work, const ds_fitting *fitting,
                           const ds_progress *progress, ds_error *err)
{
    return (!work->kernel || publish_kernel(study->store, work->model, fitting, err)) &&
           (!work->fit || publish_fit(study, work, fitting, progress, err));
}

typedef struct {
    ds_store *store;
    ds_model_work left; /* `kernel` is cleared once that is published */
    double saved_at;
    bool store_failed;
} saving;

static bool write_checkpoint(const saving *work, const ds_fitting *fitting, ds_error *err)
{
    ds_checkpoint_record checkpoint = {.key = DS_KEY(work->left.model->record->id, fitting->fit.rank),
                                       .inputs = ds_model_work_inputs(&work->left)};
    ds_buffer bytes = {0};
    bool ok =
        ds_fitting_encode(fitting, &bytes, err) &&
        ds_blob_write(work->store, bytes.data, bytes.size, &checkpoint.state, err) &&
        ds_store_write(work->store, put_for_model, &(model_record){&ds_checkpoint_type, &checkpoint}, err);
    ds_buffer_free(&bytes);
    return ok;
}

static bool save(void *context, const ds_fitting *fitting, ds_error *err)
{
    saving *work = context;
    bool ok = true;
    if (work->left.kernel)
        ok = publish_kernel(work->store, work->left.model, fitting, err);
    else if (ds_clock() - work->saved_at >= LEAST_SECONDS_SAVED)
        ok = write_checkpoint(work, fitting, err);
    else
        return true;
    work->left.kernel = false;
    work->saved_at = ds_clock();
    work->store_failed = !ok;
    return ok;
}

static void note_resumption(const ds_model *model, const ds_fit *fit, const ds_progress *progress)
{
    size_t settled = 0;
    for (size_t i = 0; i < fit->alpha_count; i++)
        settled += fit->curve[i].state != DS_ALPHA_PENDING;
    ds_note(progress, "%s: resuming after %zu of %zu bandwidths", model->name, settled, fit->alpha_count);
}

/* A checkpoint that cannot be read is only time lost. */
static bool resume(ds_store *store, const ds_model_work *work, ds_fit *fit, ds_arena *arena)
{
    ds_error ignored;
    ds_checkpoint_record *checkpoint = NULL;
    ds_key key = DS_KEY(work->model->record->id, work->options.rank);
    if (!ds_record_get(store, &ds_checkpoint_type, key, arena, &checkpoint, &ignored) || !checkpoint ||
        checkpoint->inputs != ds_model_work_inputs(work))
        return false;
    ds_arena scratch = {0};
    ds_fitting saved = {0};
    size_t size = checkpoint->state.size;
    char *bytes = ds_new(&scratch, char, size, &ignored);
    bool ok = bytes && ds_blob_read(store, &checkpoint->state, 0, size, bytes, &ignored) &&
              ds_fitting_decode(&saved, bytes, size, arena, &ignored);
    *fit = saved.fit;
    ds_arena_free(&scratch);
    return ok;
}

bool ds_model_work_run(const ds_study *study, const ds_model_work *work, ds_pool *pool,
                       const ds_progress *progress, bool *unfit, ds_error *err)
{
    const ds_model *model = work->model;
    ds_arena arena = {0};
    ds_fitting fitting = {.distances.median = work->kernel ? 0 : model->kernel->median};
    bool ok = true;
    if (work->fit && resume(study->store, work, &fitting.fit, &arena))
        note_resumption(model, &fitting.fit, progress);
    else if (work->fit)
        ok = ds_fit_start(&fitting.fit, model->features->rows, &work->options, &arena, err);

    saving saver = {study->store, *work, ds_clock(), false};
    ds_stored_features stored = {study->store, model->features};
    ds_feature_source features = ds_stored_features_source(&stored);
    ok = ok && ds_fitting_run(&fitting, &features, &work->workload, pool, &(ds_fitting_saver){save, &saver},
                              progress, err);
    *unfit = !ok && !saver.store_failed && err->kind != DS_CANCELLED;
    ok = ok && ds_model_work_publish(study, &saver.left, &fitting, progress, err);
    ds_arena_free(&arena);
    return ok;
}
