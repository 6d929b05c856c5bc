#include "compute/recording_model.h"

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
    return ds_study_find_of_recording(study, recording->name) || !ds_study_find(study, recording->name) ||
           ds_fail(err, "a model is already named %s; see `dimscope rename`", recording->name);
}

bool ds_recording_model_stage(ds_recording_model *staged, const ds_study *study,
                              const ds_recording_record *recording, ds_arena *arena,
                              const ds_progress *progress, ds_error *err)
{
    const ds_model *model = ds_study_find_of_recording(study, recording->name);
    const char *name = ds_arena_text(arena, model ? model->name : recording->name, err);
    if (!name || !ds_recording_model_check(study, recording, err))
        return false;
    ds_arena scratch = {0};
    size_t sites = 0;
    double *values = ds_recording_load_reliable(study->store, recording, &sites, &scratch, err);
    ds_features_record features = {
        .made = ds_provenance_now(recording->made.inputs, 0, ""),
        .rows = recording->rows,
        .columns = sites,
        .dtype = DS_FLOAT64,
        .source = ds_arena_format(arena, err, DS_RECORDING_SOURCE "%s", recording->name),
    };
    bool ok = values && features.source &&
              ds_blob_write(study->store, values, features.rows * features.columns * sizeof *values,
                            &features.values, err);
    ds_arena_free(&scratch);
    if (ok && features.columns < recording->site_count)
        ds_note(progress, "%s: using the %zu of %zu sites with a reliability above %g", recording->name,
                features.columns, recording->site_count, DS_LEAST_RELIABILITY);
    *staged = (ds_recording_model){name, features};
    return ok;
}

bool ds_recording_model_publish(ds_store *store, const ds_recording_model *staged, ds_error *err)
{
    ds_arena arena = {0};
    ds_model_record *model = NULL;
    ds_features_record features = staged->features, *present = NULL;
    bool ok = ds_model_ensure(store, staged->name, true, &arena, &model, err);
    if (ok) {
        features.key = DS_KEY(model->id, DS_MAIN_SET);
        ok = ds_record_get(store, &ds_features_type, features.key, &arena, &present, err) &&
             ((present && present->made.inputs == features.made.inputs) ||
              ds_record_put(store, &ds_features_type, &features, err));
    }
    ds_arena_free(&arena);
    return ok;
}
