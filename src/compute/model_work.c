/* One model's first two stages: from its stored features, by way of checkpoints, to published records. */
#include "compute/private.h"

#include <math.h>
#include <stdio.h>

#include "base/machine.h"
#include "base/small.h"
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
    const ds_model *model; /* as it was planned on */
    const ds_record_type *type;
    const void *record;
} model_record;

/* Fails if the model has been removed. */
static bool has_same_features(ds_store *store, const ds_model *model, bool *same, ds_error *err)
{
    if (!ds_model_require_id(store, model->record->id, err))
        return false;

    ds_arena arena = {0};
    ds_features_record *now = NULL;
    bool ok = ds_record_get(store, &ds_features_type, model->input->key, &arena, &now, err);
    *same = now && now->values.hash == model->input->values.hash;

    ds_arena_free(&arena);
    return ok;
}

/* What was made from features that have since been replaced is of no use, and may be older than what is
 * there. */
static bool put_unless_outdated(ds_store *store, void *context, ds_error *err)
{
    const model_record *work = context;
    bool same = false;
    if (!has_same_features(store, work->model, &same, err))
        return false;

    if (!same)
        return true;
    return ds_record_put(store, work->type, work->record, err);
}

static bool publish_kernel(ds_store *store, const ds_model *model, const ds_fitting *fitting, ds_error *err)
{
    ds_distance_summary distances = fitting->distances;
    ds_kernel_record kernel = {
        .model = model->record->id,
        .made = ds_provenance_now(model->input->values.hash, DS_KERNEL_METHOD, fitting->cpu),
        .median = distances.median,
        .identical_pairs = distances.identical_pairs,
        .largest = distances.largest,
        .bin_count = DS_DISTANCE_BINS,
        .bins = distances.histogram,
        .median_error = distances.median_error,
    };

    return ds_store_write(store, put_unless_outdated, &(model_record){model, &ds_kernel_type, &kernel}, err);
}

static bool write_other_seeds(ds_store *store, const ds_fit *fit, ds_blob *blob, ds_error *err)
{
    if (fit->seeds == 1)
        return true;

    size_t values = fit->images * fit->rank;
    ds_blob_writer *writer = ds_blob_begin(store, err);

    bool ok = writer != NULL;
    for (size_t seed = 0; ok && seed < fit->seeds; seed++)
        if (seed != fit->central)
            ok = ds_blob_append(writer, fit->embeddings + seed * values, values * sizeof(float), err);

    return ds_blob_end(writer, ok, blob, err);
}

static void warn_if_underdetermined(const ds_model *model, const ds_fit_record *fit,
                                    const ds_progress *progress)
{
    uint64_t pairs = model->input->observed_pairs;
    size_t loadings = fit->rows * fit->width;

    if (pairs > 0 && pairs < loadings)
        ds_warn(progress, "%s: %s observed pairs cannot settle %s loadings; see `dimscope analyze holdout`",
                model->name, ds_count_text(pairs).text, ds_count_text(loadings).text);
}

static void note_fit(const ds_model *model, const ds_fit_record *fit, const ds_progress *progress)
{
    char stability[32] = "";
    if (!isnan(fit->stability))
        snprintf(stability, sizeof stability, ", stability %.3f", fit->stability);

    char error[64] = "";
    double variance_error = ds_fit_sampling(fit, fit->alpha).variance_error;
    if (variance_error > 0)
        snprintf(error, sizeof error, " (sampled, standard error %.1g)", variance_error);
    else if (model->input->observed_pairs)
        snprintf(error, sizeof error, " of what was observed");

    const char *replaced = "";
    if (model->fit && model->fit->imported)
        replaced = "; replaces the imported one";

    char kernel[32] = "similarities as given";
    if (!ds_model_is_of_similarities(model))
        snprintf(kernel, sizeof kernel, "alpha %g", fit->alpha);

    ds_note(progress, "%s: %s%s, explained variance %.4f%s%s", model->name, kernel, stability,
            fit->explained_variance, error, replaced);
    warn_if_underdetermined(model, fit, progress);
}

typedef struct {
    const ds_model *model; /* as it was planned on */
    const ds_fit_record *fit;
    const char *overtaken; /* NULL, or by what */
} publication;

/* An embedding that was imported while the fit ran cannot be made again, and a fit of newer features is
 * better. */
static const char *overtaken_by(const ds_model *model, const ds_fit_record *now, bool same_features)
{
    bool is_as_planned = !now || (model->fit && model->fit->w.hash == now->w.hash);
    if (is_as_planned)
        return NULL;

    if (now->imported)
        return "an embedding was imported";
    if (!same_features)
        return "newer features were fitted";
    return NULL;
}

static bool publish_unless_overtaken(ds_store *store, void *context, ds_error *err)
{
    publication *work = context;
    bool same_features = false;
    if (!has_same_features(store, work->model, &same_features, err))
        return false;

    ds_arena arena = {0};
    ds_fit_record *now = NULL;
    bool ok = ds_record_get(store, &ds_fit_type, work->fit->key, &arena, &now, err);
    work->overtaken = overtaken_by(work->model, now, same_features);
    ds_arena_free(&arena);

    if (!ok || work->overtaken)
        return ok;
    return ds_embedding_publish(store, work->fit, err);
}

static ds_fit_record describe_fit(const ds_model_work *work, const ds_fitting *fitting, ds_arena *arena)
{
    const ds_fit *fit = &fitting->fit;
    const ds_bandwidth *best = &fit->curve[fit->best];

    size_t points = ds_model_is_of_similarities(work->model) ? 0 : fit->alpha_count;
    ds_curve_point *curve = ds_few(arena, ds_curve_point, points);
    ds_curve_sampling *sampling = ds_few(arena, ds_curve_sampling, points);
    for (size_t i = 0; i < points; i++) {
        const ds_bandwidth *tried = &fit->curve[i];
        curve[i] =
            (ds_curve_point){tried->alpha, tried->stability, tried->explained_variance, tried->harmonic};
        sampling[i] = (ds_curve_sampling){tried->sample, tried->variance_error};
    }

    ds_fit_recipe recipe = ds_recipe_of(&work->options);
    if (ds_model_is_of_similarities(work->model))
        recipe.alpha_count = 0;

    return (ds_fit_record){
        .key = DS_KEY(work->model->record->id, fit->rank),
        .made = ds_provenance_now(work->model->input->values.hash, DS_FIT_METHOD, fitting->cpu),
        .recipe = recipe,
        .rows = fit->images,
        .width = fit->rank,
        .other_seed_count = fit->seeds - 1,
        .central_seed = (uint32_t)fit->central,
        .alpha = best->alpha,
        .sigma = best->alpha * fitting->distances.median,
        .stability = best->stability,
        .explained_variance = best->explained_variance,
        .curve_count = points,
        .curve = curve,
        .sampling_count = points,
        .sampling = sampling,
        .delta_r2_error = best->delta_r2_error,
    };
}

static bool publish_fit(const ds_study *study, const ds_model_work *work, const ds_fitting *fitting,
                        ds_arena *arena, const ds_progress *progress, ds_error *err)
{
    const ds_fit *fit = &fitting->fit;
    const float *w = fit->embeddings + fit->central * fit->images * fit->rank;
    ds_fit_record record = describe_fit(work, fitting, arena);

    if (!write_other_seeds(study->store, fit, &record.other_seeds, err))
        return false;
    if (!ds_embedding_stage(study->store, study->images, &record, w, fit->delta_r2, arena, err))
        return false;

    publication publishing = {.model = work->model, .fit = &record};
    if (!ds_store_write(study->store, publish_unless_overtaken, &publishing, err))
        return false;

    if (publishing.overtaken)
        ds_warn(progress, "%s: %s meanwhile, and that is kept", work->model->name, publishing.overtaken);
    else
        note_fit(work->model, &record, progress);
    return true;
}

bool ds_model_work_publish(const ds_study *study, const ds_model_work *work, const ds_fitting *fitting,
                           const ds_progress *progress, ds_error *err)
{
    if (work->kernel && !publish_kernel(study->store, work->model, fitting, err))
        return false;
    if (!work->fit)
        return true;

    ds_arena arena = {0};
    bool ok = publish_fit(study, work, fitting, &arena, progress, err);
    ds_arena_free(&arena);
    return ok;
}

typedef struct {
    ds_store *store;
    ds_model_work left; /* `kernel` is cleared once that is published */
    double saved_at;
    bool store_failed;
} saving;

static bool write_checkpoint(const saving *work, const ds_fitting *fitting, ds_error *err)
{
    const ds_model *model = work->left.model;
    ds_checkpoint_record checkpoint = {
        .key = DS_KEY(model->record->id, fitting->fit.rank),
        .inputs = ds_model_work_inputs(&work->left),
    };

    ds_buffer bytes = {0};
    bool ok = ds_fitting_encode(fitting, &bytes, err);
    if (ok)
        ok = ds_blob_write(work->store, bytes.data, bytes.size, &checkpoint.state, err);
    ds_buffer_free(&bytes);
    if (!ok)
        return false;

    model_record record = {model, &ds_checkpoint_type, &checkpoint};
    return ds_store_write(work->store, put_unless_outdated, &record, err);
}

static bool save(void *context, const ds_fitting *fitting, ds_error *err)
{
    saving *work = context;
    if (!work->left.kernel && ds_clock() - work->saved_at < LEAST_SECONDS_SAVED)
        return true;

    bool ok = false;
    if (work->left.kernel)
        ok = publish_kernel(work->store, work->left.model, fitting, err);
    else
        ok = write_checkpoint(work, fitting, err);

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

static bool read_checkpoint(ds_store *store, const ds_blob *state, ds_fit *fit, ds_arena *arena,
                            ds_error *err)
{
    ds_arena scratch = {0};
    ds_fitting saved = {0};
    char *bytes = ds_new(&scratch, char, state->size, err);

    bool ok = bytes != NULL;
    if (ok)
        ok = ds_blob_read(store, state, 0, state->size, bytes, err);
    if (ok)
        ok = ds_fitting_decode(&saved, bytes, state->size, arena, err);
    if (ok)
        *fit = saved.fit;

    ds_arena_free(&scratch);
    return ok;
}

/* A checkpoint that cannot be read is only time lost. */
static bool resume(ds_store *store, const ds_model_work *work, ds_fit *fit, ds_arena *arena)
{
    ds_error ignored;
    ds_checkpoint_record *checkpoint = NULL;
    ds_key key = DS_KEY(work->model->record->id, work->options.rank);

    if (!ds_record_get(store, &ds_checkpoint_type, key, arena, &checkpoint, &ignored))
        return false;
    if (!checkpoint || checkpoint->inputs != ds_model_work_inputs(work))
        return false;
    return read_checkpoint(store, &checkpoint->state, fit, arena, &ignored);
}

static bool start_fitting(ds_store *store, const ds_model_work *work, ds_fitting *fitting, ds_arena *arena,
                          const ds_progress *progress, ds_error *err)
{
    const ds_model *model = work->model;

    fitting->distances.median = ds_model_work_median(work);
    if (!work->fit)
        return true;

    if (!resume(store, work, &fitting->fit, arena))
        return ds_fit_start(&fitting->fit, model->input->rows, &work->options, arena, err);
    note_resumption(model, &fitting->fit, progress);
    return true;
}

bool ds_model_work_run(const ds_study *study, const ds_model_work *work, ds_pool *pool,
                       const ds_progress *progress, bool *unfit, ds_error *err)
{
    ds_arena arena = {0};
    ds_fitting fitting = {0};
    saving saver = {.store = study->store, .left = *work, .saved_at = ds_clock()};
    ds_stored_features stored = {study->store, work->model->input};
    ds_feature_source features = ds_stored_features_source(&stored);

    bool ok = start_fitting(study->store, work, &fitting, &arena, progress, err);
    if (ok)
        ok = ds_fitting_run(&fitting, &features, &work->workload, pool, &(ds_fitting_saver){save, &saver},
                            progress, err);
    *unfit = !ok && !saver.store_failed && err->kind != DS_CANCELLED;

    if (ok)
        ok = ds_model_work_publish(study, &saver.left, &fitting, progress, err);
    ds_arena_free(&arena);
    return ok;
}
