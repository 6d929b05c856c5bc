#include "compute/recording_model.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "format/dtype.h"

bool ds_recording_model_check(const ds_study *study, const ds_recording_record *recording, ds_error *err)
{
    if (recording->rdm)
        return ds_fail(err, "%s holds dissimilarities, and a fit needs responses", recording->name);
    if (recording->rows != study->images->count)
        return ds_fail(err, "%s covers %zu of the %zu images, and a fit needs them all", recording->name,
                       recording->rows, study->images->count);
    if (!ds_recording_is_reliable(recording))
        return ds_fail(err, "no site of %s has a reliability above %g", recording->name,
                       DS_LEAST_RELIABILITY);

    bool has_model = ds_study_find_of_recording(study, recording->name) != NULL;
    if (!has_model && ds_study_find(study, recording->name))
        return ds_fail(err, "a model is already named %s; see `dimscope rename`", recording->name);
    return true;
}

static bool write_reliable_sites(ds_store *store, const ds_recording_record *recording,
                                 ds_features_record *features, ds_error *err)
{
    ds_arena scratch = {0};
    double *values = ds_recording_load_reliable(store, recording, &features->columns, &scratch, err);

    bool ok = values != NULL;
    if (ok) {
        size_t size = features->rows * features->columns * sizeof *values;
        ok = ds_blob_write(store, values, size, &features->values, err);
    }

    ds_arena_free(&scratch);
    return ok;
}

bool ds_recording_model_stage(ds_recording_model *staged, const ds_study *study,
                              const ds_recording_record *recording, ds_arena *arena,
                              const ds_progress *progress, ds_error *err)
{
    if (!ds_recording_model_check(study, recording, err))
        return false;

    const ds_model *model = ds_study_find_of_recording(study, recording->name);
    staged->name = ds_copy_text(arena, model ? model->name : recording->name);
    staged->recording = ds_copy_text(arena, recording->name);
    staged->features = (ds_features_record){
        .made = ds_provenance_now(recording->made.inputs, 0, ""),
        .rows = recording->rows,
        .dtype = DS_FLOAT64,
        .source = ds_format(arena, "recording %s", recording->name),
        .recording = staged->recording,
    };
    if (!write_reliable_sites(study->store, recording, &staged->features, err))
        return false;

    size_t sites = staged->features.columns;
    if (sites < recording->site_count)
        ds_note(progress, "%s: using the %zu of %zu sites with a reliability above %g", recording->name,
                sites, recording->site_count, DS_LEAST_RELIABILITY);
    return true;
}

/* An empty place among the models, which stay in the order of their names. */
static ds_model *insert_model(ds_study *study, const char *name)
{
    size_t at = 0;
    while (at < study->model_count && strcmp(study->models[at].name, name) < 0)
        at++;

    ds_model *models = ds_few(&study->arena, ds_model, study->model_count + 1);
    for (size_t i = 0; i < study->model_count; i++)
        models[i < at ? i : i + 1] = study->models[i];

    study->models = models;
    study->model_count++;
    return &models[at];
}

void ds_recording_model_foresee(ds_study *study, const ds_recording_model *staged)
{
    /* Importing a recording again renews its model's features, so one that is there is up to date. */
    if (ds_study_find_of_recording(study, staged->recording))
        return;

    ds_model_record *record = ds_one(&study->arena, ds_model_record);
    record->name = staged->name;
    record->outside = true;

    *insert_model(study, staged->name) = (ds_model){
        .name = staged->name,
        .network = staged->name,
        .recording = staged->recording,
        .record = record,
        .features = &staged->features,
        .universality = NAN,
    };
}

static bool publish(ds_store *store, const ds_recording_model *staged, ds_arena *arena, ds_error *err)
{
    ds_model_record *model = NULL;
    if (!ds_model_ensure(store, staged->name, true, arena, &model, err))
        return false;

    ds_features_record features = staged->features;
    features.key = DS_KEY(model->id, DS_MAIN_SET);

    ds_features_record *present = NULL;
    if (!ds_record_get(store, &ds_features_type, features.key, arena, &present, err))
        return false;

    /* Features may have been imported under this name since the check. */
    if (present && strcmp(present->recording, staged->recording) != 0)
        return ds_fail(err, "a model is already named %s; see `dimscope rename`", staged->name);
    if (present && present->made.inputs == features.made.inputs)
        return true;

    return ds_record_put(store, &ds_features_type, &features, err);
}

bool ds_recording_model_publish(ds_store *store, const ds_recording_model *staged, ds_error *err)
{
    ds_arena arena = {0};
    bool ok = publish(store, staged, &arena, err);

    ds_arena_free(&arena);
    return ok;
}
