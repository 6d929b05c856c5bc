#include "compute/recording_model.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "compute/matrix_model.h"
#include "format/dtype.h"
#include "store/earlier.h"

static bool check_recording(const ds_study *study, const ds_recording_record *recording, ds_error *err)
{
    if (recording->rows != study->images->count)
        return ds_fail(err, "%s covers %zu of the %zu images, and a fit needs them all", recording->name,
                       recording->rows, study->images->count);
    if (!recording->rdm && !ds_recording_is_reliable(recording))
        return ds_fail(err, "no site of %s has a reliability above %g", recording->name,
                       DS_LEAST_RELIABILITY);
    return true;
}

static bool check_mean(const ds_recording_group *group, ds_error *err)
{
    for (size_t i = 0; i < group->count; i++)
        if (!group->recordings[i].rdm)
            return ds_fail(err,
                           "%s holds responses, and only dissimilarity matrices have a mean over subjects",
                           group->recordings[i].name);
    return true;
}

/* A model that was made of the group before images were appended is made anew. */
static bool check_name_is_free(const ds_study *study, const ds_recording_group *group, ds_arena *scratch,
                               ds_error *err)
{
    const ds_model *namesake = ds_study_find(study, ds_recording_group_model_name(group, scratch));
    if (!namesake)
        return true;

    ds_features_record *earlier = NULL;
    if (!ds_earlier_features_get(study->store, namesake->record->id, scratch, &earlier, err))
        return false;
    if (earlier && strcmp(earlier->recording, group->name) == 0)
        return true;
    return ds_fail(err, "a model is already named %s; see `dimscope rename`", namesake->name);
}

bool ds_recording_model_check(const ds_study *study, const ds_recording_group *group, ds_error *err)
{
    bool suits = group->is_mean ? check_mean(group, err) : check_recording(study, group->recordings, err);
    if (!suits)
        return false;
    if (ds_study_find_of_recording(study, group->name))
        return true;

    ds_arena scratch = {0};
    bool ok = check_name_is_free(study, group, &scratch, err);
    ds_arena_free(&scratch);
    return ok;
}

static bool write_reliable_sites(ds_store *store, const ds_recording_record *recording,
                                 ds_features_record *features, ds_arena *scratch, const ds_progress *progress,
                                 ds_error *err)
{
    features->rows = recording->rows;
    features->dtype = DS_FLOAT64;
    double *values = ds_recording_load_reliable(store, recording, &features->columns, scratch, err);
    if (!values)
        return false;

    if (features->columns < recording->site_count)
        ds_note(progress, "%s: using the %zu of %zu sites with a reliability above %g", recording->name,
                features->columns, recording->site_count, DS_LEAST_RELIABILITY);

    size_t size = features->rows * features->columns * sizeof *values;
    return ds_blob_write(store, values, size, &features->values, err);
}

static bool write_distances(const ds_study *study, const ds_recording_group *group,
                            ds_features_record *features, ds_arena *scratch, ds_error *err)
{
    ds_given_matrix matrix = {.kind = DS_SOURCE_DISTANCES, .images = study->images};
    if (!ds_recording_group_source(&matrix.values, study->store, group, study->images->count, scratch, err))
        return false;

    if (!ds_matrix_model_write(study->store, &matrix, features, err))
        return ds_fail_in(err, "%s", group->name);
    return true;
}

static ds_features_record describe_origin(const ds_recording_group *group, ds_arena *arena)
{
    ds_features_record features = {
        .made = ds_provenance_now(ds_recording_group_hash(group), 0, ""),
        .source = ds_format(arena, "recording %s", group->name),
        .recording = ds_copy_text(arena, group->name),
        .family = ds_copy_text(arena, group->recordings->family),
    };

    for (size_t i = 0; group->is_mean && i < group->count; i++)
        ds_append(arena, features.averaged, features.averaged_count,
                  ds_copy_text(arena, group->recordings[i].name));
    return features;
}

bool ds_recording_model_stage(ds_recording_model *staged, const ds_study *study,
                              const ds_recording_group *group, ds_arena *arena, const ds_progress *progress,
                              ds_error *err)
{
    if (!ds_recording_model_check(study, group, err))
        return false;

    const ds_model *model = ds_study_find_of_recording(study, group->name);
    staged->name = model ? ds_copy_text(arena, model->name) : ds_recording_group_model_name(group, arena);
    staged->features = describe_origin(group, arena);

    ds_arena scratch = {0};
    bool ok = false;
    if (group->recordings->rdm)
        ok = write_distances(study, group, &staged->features, &scratch, err);
    else
        ok =
            write_reliable_sites(study->store, group->recordings, &staged->features, &scratch, progress, err);

    ds_arena_free(&scratch);
    return ok;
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
    const ds_features_record *input = &staged->features;
    const ds_model *present = ds_study_find_of_recording(study, input->recording);
    const ds_model *namesake = ds_study_find(study, staged->name);

    ds_model *model = NULL;
    if (namesake) {
        model = &study->models[namesake - study->models];
    } else {
        ds_model_record *record = ds_one(&study->arena, ds_model_record);
        *record = (ds_model_record){.name = staged->name, .outside = true};

        model = insert_model(study, staged->name);
        *model =
            (ds_model){.name = staged->name, .network = input->family, .record = record, .universality = NAN};
    }

    /* A mean changes when its family has gained a subject. */
    if (present && present->input->values.hash != input->values.hash) {
        model->kernel_stale = true;
        model->fit_stale = true;
    }

    model->recording = input->recording;
    model->input = input;
    model->features = input->kind == DS_SOURCE_FEATURES ? input : NULL;
}

static bool join_family(ds_store *store, ds_model_record *model, const char *family, ds_arena *arena,
                        ds_error *err)
{
    if (ds_model_metadata(model, "network") || !strcmp(model->name, family))
        return true;

    if (!ds_model_set_metadata(model, "network", family, arena, err))
        return false;
    return ds_record_put(store, &ds_model_type, model, err);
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
    if (present && strcmp(present->recording, features.recording) != 0)
        return ds_fail(err, "a model is already named %s; see `dimscope rename`", staged->name);
    if (present && present->made.inputs == features.made.inputs && *present->family)
        return true;

    if (!present && !join_family(store, model, features.family, arena, err))
        return false;
    return ds_features_put(store, &features, err);
}

bool ds_recording_model_publish(ds_store *store, const ds_recording_model *staged, ds_error *err)
{
    ds_arena arena = {0};
    bool ok = publish(store, staged, &arena, err);

    ds_arena_free(&arena);
    return ok;
}

bool ds_recording_model_answers_to(const ds_study *study, const ds_model *model, const char *name,
                                   bool as_means)
{
    if (!model->recording)
        return false;

    const ds_model *of_that_recording = ds_study_find_of_recording(study, name);
    if (of_that_recording && !as_means)
        return model == of_that_recording;

    bool is_mean = model->input->averaged_count > 0;
    return is_mean == as_means && !strcmp(model->input->family, name);
}
