#include "import/similarity/models.h"

#include <string.h>

#include "base/small.h"
#include "base/text.h"
#include "import/arrays/inputs.h"
#include "store/earlier.h"
#include "study/extraction.h"
#include "study/study.h"

enum { MATRIX_METHOD = 1 };

/* Either may come back NULL. Damage must not stand in the way of the import that mends it. */
static bool find_present(const ds_matrix_models *models, const char *name, ds_model_record **model,
                         ds_features_record **input, ds_arena *arena, ds_error *err)
{
    *input = NULL;
    if (!ds_model_find(models->store, name, arena, model, err))
        return false;
    if (!*model)
        return true;

    if (ds_record_get(models->store, &ds_features_type, DS_KEY((*model)->id, DS_MAIN_SET), arena, input, err))
        return true;
    *input = NULL;
    return err->kind == DS_DAMAGED && models->import->replace;
}

static bool check_name(const ds_matrix_models *models, const char *name, ds_error *err)
{
    for (size_t i = 0; i < models->count; i++)
        if (!strcmp(models->staged[i].name, name))
            return ds_fail(
                err, "two matrices would both be the model %s; number them with --columns subject=", name);
    return ds_check_name(name, err);
}

static bool check_replaceable(const ds_matrix_models *models, ds_staged_matrix *staged,
                              const ds_features_record *present, ds_error *err)
{
    if (present->kind == DS_SOURCE_FEATURES)
        return ds_fail(err, "the model %s has features; remove it first, or choose another --name",
                       staged->name);

    staged->is_unchanged =
        present->kind == staged->matrix.kind && present->fingerprint == staged->matrix.fingerprint;
    if (staged->is_unchanged || models->import->replace)
        return true;
    return ds_fail(
        err, "the model %s already has another matrix, from %s; add --replace, or choose another --name",
        staged->name, present->source);
}

bool ds_matrix_models_stage(ds_matrix_models *models, const char *name, const ds_given_matrix *matrix,
                            ds_features_record origin, ds_error *err)
{
    ds_model_record *model = NULL;
    ds_features_record *present = NULL;
    if (!check_name(models, name, err) || !find_present(models, name, &model, &present, &models->arena, err))
        return false;

    ds_staged_matrix staged = {.name = name,
                               .matrix = origin,
                               .model_before = model ? model->id : 0,
                               .values_before = present ? present->values.hash : 0};
    if (!ds_matrix_model_write(models->import->dry_run ? NULL : models->store, matrix, &staged.matrix, err))
        return ds_fail_in(err, "%s", name);
    staged.matrix.made = ds_provenance_now(staged.matrix.fingerprint, MATRIX_METHOD, "");

    ds_features_record *replaced = present;
    if (model && !present && !models->import->replace &&
        !ds_earlier_features_get(models->store, model->id, &models->arena, &replaced, err))
        return false;
    if (replaced && !check_replaceable(models, &staged, replaced, err))
        return false;
    ds_append(&models->arena, models->staged, models->count, staged);
    return true;
}

/* Among words, imported features may be of anything; among pictures they are taken to be of vision. */
static bool is_vision_network(const ds_study *study, const ds_model *model)
{
    bool is_matrix = model->input && !model->features;
    if (study->images->are_texts || is_matrix || model->recording)
        return false;
    return !ds_model_metadata(model->record, DS_TEXT_COLUMN);
}

/* Universality is about vision networks wherever there are any. */
static bool has_vision_networks(ds_store *store, bool *found, ds_error *err)
{
    ds_study *study = ds_study_load(store, 0, err);
    if (!study)
        return false;

    *found = false;
    for (size_t m = 0; m < study->model_count && !study->images->are_texts; m++)
        *found |= !study->models[m].record->outside && is_vision_network(study, &study->models[m]);

    ds_study_free(study);
    return true;
}

typedef struct {
    ds_matrix_models *models;
    bool start_outside;
} publishing;

static bool update_model(const ds_matrix_models *models, const ds_staged_matrix *staged,
                         ds_model_record *model, ds_arena *arena, ds_error *err)
{
    /* Whoever vouched for the order of the rows has not seen these. */
    model->vouched = model->vouched && staged->is_unchanged;
    model->outside = model->outside || models->import->outside;

    bool joins_family = !staged->model_before && strcmp(model->name, models->family) != 0;
    if (joins_family && !ds_model_set_metadata(model, "network", models->family, arena, err))
        return false;
    return ds_record_put(models->store, &ds_model_type, model, err);
}

static bool put(const publishing *work, const ds_staged_matrix *staged, ds_arena *arena, ds_error *err)
{
    const ds_matrix_models *models = work->models;
    ds_model_record *model = NULL;
    ds_features_record *present = NULL;
    if (!find_present(models, staged->name, &model, &present, arena, err))
        return false;

    uint64_t id = model ? model->id : 0;
    uint64_t values = present ? present->values.hash : 0;
    if (id != staged->model_before || values != staged->values_before)
        return ds_fail(err, "another command changed the model %s during the import; run this one again",
                       staged->name);

    if (!ds_model_ensure(models->store, staged->name, work->start_outside, arena, &model, err))
        return false;
    if (!update_model(models, staged, model, arena, err))
        return false;

    /* The same numbers are written again only to clear a doubt about their order, or to mend them. */
    bool clears_doubt =
        present && present->pairing == DS_PAIRED_BY_POSITION && staged->matrix.pairing == DS_PAIRED_BY_NAME;
    if (staged->is_unchanged && !clears_doubt && !models->import->replace)
        return true;

    ds_features_record matrix = staged->matrix;
    matrix.key = DS_KEY(model->id, DS_MAIN_SET);
    return ds_features_put(models->store, &matrix, err);
}

static bool put_all(ds_store *store, void *context, ds_error *err)
{
    const publishing *work = context;
    if (!ds_pairer_require_same_images(&work->models->pairer, store, err))
        return false;

    ds_arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < work->models->count; i++)
        ok = put(work, &work->models->staged[i], &scratch, err);

    ds_arena_free(&scratch);
    return ok;
}

static void report_model(ds_matrix_models *models, const ds_staged_matrix *staged)
{
    const ds_features_record *matrix = &staged->matrix;
    size_t pairs = matrix->rows * (matrix->rows - 1) / 2;

    const char *observed = "all";
    if (matrix->observed_pairs > 0 && matrix->observed_pairs < pairs)
        observed = ds_format(&models->arena, "%s of the", ds_count_text(matrix->observed_pairs).text);

    ds_note(models->progress, "%s %s: %s of %s %s pairs%s",
            models->import->dry_run ? "dry run: would import" : "imported", staged->name,
            matrix->kind == DS_SOURCE_DISTANCES ? "distances" : "similarities", observed,
            ds_count_text(pairs).text, staged->is_unchanged ? "; the store has these numbers already" : "");
}

bool ds_matrix_models_publish(ds_matrix_models *models, ds_error *err)
{
    bool beside_networks = false;
    if (!has_vision_networks(models->store, &beside_networks, err))
        return false;

    publishing work = {models, beside_networks || models->import->outside};
    if (!models->import->dry_run && !ds_store_write(models->store, put_all, &work, err))
        return false;

    for (size_t i = 0; i < models->count; i++)
        report_model(models, &models->staged[i]);

    if (beside_networks && !models->import->outside && !models->staged->model_before)
        ds_note(
            models->progress,
            "beside vision networks, a matrix starts outside the reference set; `dimscope reference add %s` "
            "lets it count",
            models->staged->name);
    return true;
}
