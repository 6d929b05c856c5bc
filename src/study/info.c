#include "study/info.h"

#include <math.h>
#include <stdarg.h>

#include "base/small.h"
#include "format/dtype.h"
#include "store/behavior.h"
#include "store/label.h"
#include "store/recording.h"
#include "store/triplets.h"
#include "study/columns.h"
#include "study/extraction.h"
#include "study/waiting.h"

static ds_table *start_table(ds_arena *arena, ds_error *err)
{
    static const ds_column columns[] = {{"item", "what is described", DS_COLUMN_TEXT, 0},
                                        {"value", "its description", DS_COLUMN_TEXT, 0}};
    return ds_table_new(arena, columns, DS_COUNT(columns), err);
}

DS_PRINTF(3) static void put(ds_table *table, const char *item, const char *format, ...)
{
    ds_arena scratch = {0};
    va_list arguments;

    va_start(arguments, format);
    const char *value = ds_format_list(&scratch, format, arguments);
    va_end(arguments);

    ds_table_add_row(table);
    ds_table_put_text(table, item);
    ds_table_put_text(table, value);
    ds_arena_free(&scratch);
}

static size_t count_pictures(const ds_images_record *images)
{
    if (!images->thumbnails.id)
        return 0;

    size_t pictures = 0;
    uint64_t start = 0;
    for (size_t row = 0; row < images->count; row++) {
        pictures += images->thumbnail_ends[row] > start;
        start = images->thumbnail_ends[row];
    }
    return pictures;
}

static void put_images(ds_table *table, const ds_images_record *images)
{
    if (images->are_texts) {
        put(table, "items", "%zu", images->count);
    } else {
        put(table, "images", "%zu", images->count);
        put(table, "pictures", "%zu", count_pictures(images));
    }
    put(table, "categories", "%zu", images->categories.class_count);
    if (images->root && *images->root)
        put(table, "originals", "%s", images->root);
}

static void put_models(ds_table *table, const ds_study *study, ds_arena *arena)
{
    size_t states[DS_READY + 1] = {0};
    size_t voting = 0;
    for (size_t i = 0; i < study->model_count; i++) {
        states[study->models[i].state]++;
        voting += study->models[i].votes;
    }

    const char *ranks = "";
    for (size_t i = 0; i < study->rank_count; i++)
        ranks = ds_format(arena, "%s%s%zu", ranks, i ? ", " : "", study->ranks[i]);

    put(table, "models", "%zu", study->model_count);
    put(table, "reference set", "%zu", voting);
    put(table, "ranks", "%s", ranks);
    for (ds_state state = DS_MISSING; state <= DS_READY; state++) {
        if (states[state])
            put(table, ds_state_name(state), "%zu at rank %zu", states[state], study->rank);
    }
}

static bool put_judgements(ds_table *table, ds_store *store, ds_arena *arena, ds_error *err)
{
    ds_key *labels = NULL;
    size_t label_count = 0;
    if (!ds_record_keys(store, &ds_label_type, arena, &labels, &label_count, err))
        return false;
    put(table, "labels", "%zu", label_count);

    ds_triplets_record *triplets = NULL;
    if (!ds_record_get(store, &ds_triplets_type, DS_KEY(0), arena, &triplets, err))
        return false;
    if (triplets)
        put(table, "triplets", "%zu", triplets->count);
    return true;
}

static bool put_recordings(ds_table *table, ds_store *store, ds_arena *arena, ds_error *err)
{
    ds_recording_record *recordings = NULL;
    size_t count = 0;
    if (!ds_recordings_list(store, DS_MAIN_SET, arena, &recordings, &count, err))
        return false;

    for (size_t i = 0; i < count; i++) {
        const ds_recording_record *each = &recordings[i];

        if (each->rdm)
            put(table, "recording", "%s: %zu images, an RDM", each->name, each->rows);
        else
            put(table, "recording", "%s: %zu images, %zu sites", each->name, each->rows, each->site_count);
    }
    return true;
}

static bool put_factors(ds_table *table, const ds_study *study, ds_arena *arena, ds_error *err)
{
    ds_behavior_record *behavior = NULL;
    if (!ds_record_get(study->store, &ds_behavior_type, DS_KEY(0), arena, &behavior, err))
        return false;
    if (behavior)
        put(table, "behavior", "%zu trials", behavior->count);

    if (!study->scene_set)
        return true;

    ds_images_record *scenes = NULL;
    if (!ds_record_get(study->store, &ds_images_type, DS_KEY(study->scene_set), arena, &scenes, err))
        return false;
    if (scenes)
        put(table, "scenes", "%zu pictures", scenes->count);
    return true;
}

ds_table *ds_store_info_table(const ds_study *study, ds_arena *arena, ds_error *err)
{
    ds_store *store = study->store;
    ds_table *table = start_table(arena, err);
    if (!table)
        return NULL;

    put(table, "store", "%s%s", ds_store_path(store), ds_store_is_read_only(store) ? " (read-only)" : "");
    put(table, "format", "%u", (unsigned)ds_store_format(store));
    put(table, "size", "%s", ds_size_text(ds_store_bytes(store)).text);
    put_images(table, study->images);
    put_models(table, study, arena);

    if (!put_judgements(table, store, arena, err))
        return NULL;
    if (!put_recordings(table, store, arena, err))
        return NULL;
    if (!put_factors(table, study, arena, err))
        return NULL;
    return ds_table_finished(table, err);
}

static void put_made(ds_table *table, const char *item, const ds_provenance *made, bool stale)
{
    const char *on = *made->cpu ? " on " : "";
    const char *state = stale ? " (stale)" : "";

    put(table, item, "%s by dimscope %s%s%s%s", ds_time_text(made->time).text, made->program, on, made->cpu,
        state);
}

static void put_features(ds_table *table, const ds_features_record *features)
{
    put(table, "features", "%zu x %zu %s, hash %016llx", features->rows, features->columns,
        ds_dtype_name((ds_dtype)features->dtype), (unsigned long long)features->values.hash);
    put(table, "features from", "%s", features->source);
    put_made(table, "features imported", &features->made, false);
}

static void put_matrix(ds_table *table, const ds_features_record *matrix)
{
    put(table, "matrix", "%zu x %zu %s, hash %016llx", matrix->rows, matrix->columns,
        matrix->kind == DS_SOURCE_DISTANCES ? "distances" : "similarities",
        (unsigned long long)matrix->values.hash);
    if (matrix->observed_pairs > 0)
        put(table, "observed pairs", "%s of %s", ds_count_text(matrix->observed_pairs).text,
            ds_count_text(matrix->rows * (matrix->rows - 1) / 2).text);
    put(table, "matrix from", "%s", matrix->source);
    put_made(table, "matrix imported", &matrix->made, false);
}

static void put_fit_options(ds_table *table, const ds_fit_record *fit, ds_arena *arena)
{
    const ds_fit_recipe *recipe = &fit->recipe;

    const char *alphas = "grid";
    if (recipe->alpha_count > 0)
        alphas = ds_format(arena, "%g", recipe->alphas[0]);
    for (size_t i = 1; i < recipe->alpha_count; i++)
        alphas = ds_format(arena, "%s,%g", alphas, recipe->alphas[i]);

    const char *bandwidths = isnan(fit->alpha) ? "" : ds_format(arena, " --alpha %s", alphas);
    put(table, "fit options", "--rank %llu%s --seeds %zu --seed %llu --solver %s",
        (unsigned long long)fit->rank, bandwidths, recipe->seeds, (unsigned long long)recipe->seed,
        recipe->solver);
}

static void put_fit(ds_table *table, const ds_model *model, ds_arena *arena)
{
    const ds_fit_record *fit = model->fit;

    put(table, "fit", "%s, %zu x %zu", ds_fit_text(fit).text, fit->rows, fit->width);
    if (fit->imported)
        put(table, "fit from", "%s", fit->source);
    else
        put_fit_options(table, fit, arena);

    if (!isnan(fit->alpha))
        put(table, "alpha", "%g", fit->alpha);

    double variance_error = ds_fit_sampling(fit, fit->alpha).variance_error;
    if (variance_error > 0)
        put(table, "explained variance", "%.4f, from sampled pairs, with a standard error of %.1g",
            fit->explained_variance, variance_error);
    if (fit->delta_r2_error > 0)
        put(table, "delta_r2", "from sampled pairs, with standard errors up to %.1g", fit->delta_r2_error);

    put_made(table, fit->imported ? "fit imported" : "fit made", &fit->made, model->fit_stale);
}

static void put_scores(ds_table *table, const ds_model *model)
{
    const ds_match_recipe *recipe = &model->scores->recipe;
    ds_estimate universality = ds_universality_of((ds_address){model, DS_NONE});

    if (!isnan(universality.value))
        put(table, "universality", "%.7g", universality.value);
    if (!isnan(universality.low))
        put(table, "95% interval", "%.3f to %.3f", universality.low, universality.high);

    put(table, "match options", "--null %s --permutations %zu --seed %llu", recipe->null,
        recipe->permutations, (unsigned long long)recipe->seed);
    put_made(table, "match made", &model->scores->made, model->scores_stale);
}

static const char *pairing_text(ds_row_pairing pairing)
{
    if (pairing == DS_PAIRED_BY_NAME)
        return "by name";
    if (pairing == DS_PAIRED_BY_POSITION)
        return "by position: their order is assumed";
    return "unknown";
}

static void put_vote(ds_table *table, const ds_study *study, const ds_model *model, ds_arena *arena)
{
    if (model->doubted)
        put(table, "reference set", "outside until `dimscope reference add`: " DS_DOUBT_REASON);
    else
        put(table, "reference set", "%s", model->votes ? "inside" : "outside");

    const char *twins = ds_model_twins(study, model, arena);
    if (*twins)
        put(table, "twins", "%s", twins);

    put(table, "rows paired", "%s", pairing_text(ds_model_pairing(model)));
}

ds_table *ds_model_info_table(const ds_study *study, const ds_model *model, ds_arena *arena, ds_error *err)
{
    ds_table *table = start_table(arena, err);
    if (!table)
        return NULL;

    put(table, "model", "%s", model->name);
    put(table, "state", "%s at rank %zu", ds_state_name(model->state), study->rank);
    put_vote(table, study, model, arena);

    const char *wait = NULL;
    if (!ds_model_describe_wait(study, model, arena, &wait, err))
        return NULL;
    if (wait)
        put(table, "waiting", "%s", wait);

    if (model->features)
        put_features(table, model->features);
    else if (model->input)
        put_matrix(table, model->input);
    if (ds_extraction_age_of(model->record) == DS_EXTRACTION_OUTDATED)
        put(table, "outdated", "not the network's own representation; `dimscope extract` redoes it");
    if (model->scene_features)
        put(table, "scene features", "%zu x %zu, from %s", model->scene_features->rows,
            model->scene_features->columns, model->scene_features->source);

    if (model->kernel) {
        put(table, "median distance", "%.7g", model->kernel->median);
        if (model->kernel->median_error > 0)
            put(table, "distances", "from sampled pairs; the median has a standard error of %.1g",
                model->kernel->median_error);
        put_made(table, "kernel made", &model->kernel->made, model->kernel_stale);
    }
    if (model->fit)
        put_fit(table, model, arena);
    if (model->scores)
        put_scores(table, model);

    for (size_t i = 0; i < model->record->metadata_count; i++) {
        const ds_metadatum *entry = &model->record->metadata[i];
        if (*entry->value)
            put(table, entry->column, "%s", entry->value);
    }
    return ds_table_finished(table, err);
}
