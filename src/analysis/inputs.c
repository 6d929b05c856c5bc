#include "analysis/inputs.h"

#include <math.h>

#include "base/hash.h"
#include "labels/rating.h"
#include "store/behavior.h"
#include "store/recording.h"
#include "store/triplets.h"
#include "table/stats.h"

static uint64_t hash_numbers(uint64_t hash, const double *values, size_t count)
{
    return ds_hash_bytes(hash, values, count * sizeof *values);
}

static uint64_t hash_features(const ds_model *model)
{
    if (!model->features)
        return 0;
    return ds_hash_number(model->features->values.hash, model->features->dtype);
}

static uint64_t hash_kernel(const ds_model *model)
{
    if (!model->input)
        return 0;

    uint64_t hash = ds_hash_features(0, model->input);
    return model->fit && model->fit->alpha > 0 ? hash_numbers(hash, &model->fit->alpha, 1) : hash;
}

static uint64_t hash_fit(const ds_model *model)
{
    const ds_fit_record *fit = model->fit;
    if (!fit)
        return 0;

    uint64_t hash = ds_hash_number(fit->w.hash, fit->category_hash);
    hash = ds_hash_number(hash, model->fit_stale);
    return ds_hash_number(hash, fit->made.inputs);
}

static uint64_t hash_curve(const ds_model *model)
{
    const ds_fit_record *fit = model->fit;
    if (!fit || !fit->curve_count)
        return 0;
    return ds_hash_bytes(hash_fit(model), fit->curve, fit->curve_count * sizeof *fit->curve);
}

static uint64_t hash_per_dim(const ds_model *model, const double *values)
{
    const ds_scores_record *scores = model->scores;
    if (isnan(ds_mean(values, scores->width)))
        return 0;

    uint64_t hash = ds_hash_number(hash_fit(model), scores->made.inputs);
    hash = ds_hash_number(hash, model->scores_stale);
    return hash_numbers(hash, values, scores->width);
}

static uint64_t hash_scores(const ds_model *model)
{
    return model->scores ? hash_per_dim(model, model->scores->universality) : 0;
}

static uint64_t hash_ceiling(const ds_model *model)
{
    return model->scores ? hash_per_dim(model, model->scores->ceiling) : 0;
}

static uint64_t hash_labelling(uint64_t hash, const ds_labelling *labelling, size_t rows)
{
    for (size_t c = 0; c < labelling->class_count; c++)
        hash = ds_hash_text(hash, labelling->classes[c]);
    return ds_hash_bytes(hash, labelling->of_row, rows * sizeof *labelling->of_row);
}

static bool hash_categories(const ds_study *study, uint64_t *hash, ds_arena *arena, ds_error *err)
{
    (void)arena, (void)err;
    const ds_images_record *images = study->images;
    if (images->categories.class_count)
        *hash = hash_labelling(0, &images->categories, images->count);
    return true;
}

static bool hash_image_labels(const ds_study *study, uint64_t *hash, ds_arena *arena, ds_error *err)
{
    (void)arena, (void)err;
    const ds_images_record *images = study->images;
    for (size_t i = 0; i < images->labelling_count; i++) {
        *hash = ds_hash_text(*hash, images->labellings[i].name);
        *hash = hash_labelling(*hash, &images->labellings[i], images->count);
    }
    return true;
}

static bool hash_metadata(const ds_study *study, uint64_t *hash, ds_arena *arena, ds_error *err)
{
    (void)arena, (void)err;
    for (size_t m = 0; m < study->model_count; m++) {
        const ds_model_record *record = study->models[m].record;
        for (size_t i = 0; i < record->metadata_count; i++) {
            const ds_metadatum *datum = &record->metadata[i];
            if (!*datum->value)
                continue;

            *hash = ds_hash_number(*hash, record->id);
            *hash = ds_hash_text(*hash, datum->column);
            *hash = ds_hash_text(*hash, datum->value);
        }
    }
    return true;
}

static bool hash_labels(const ds_study *study, uint64_t *hash, ds_arena *arena, ds_error *err)
{
    ds_label_list labels;
    if (!ds_labels_load(study, arena, &labels, err))
        return false;

    if (labels.count)
        *hash = ds_labels_hash(&labels);
    return true;
}

static bool hash_recordings(const ds_study *study, uint64_t *hash, ds_arena *arena, ds_error *err)
{
    ds_recording_record *recordings;
    size_t count;
    if (!ds_recordings_list(study->store, DS_MAIN_SET, arena, &recordings, &count, err))
        return false;

    for (size_t i = 0; i < count; i++)
        *hash = ds_hash_number(ds_hash_text(*hash, recordings[i].name), recordings[i].made.inputs);
    return true;
}

static bool hash_triplets(const ds_study *study, uint64_t *hash, ds_arena *arena, ds_error *err)
{
    ds_triplets_record *triplets;
    if (!ds_record_get(study->store, &ds_triplets_type, DS_KEY(0), arena, &triplets, err))
        return false;

    if (triplets)
        *hash = triplets->made.inputs;
    return true;
}

static bool hash_other_ranks(const ds_study *study, uint64_t *hash, ds_arena *arena, ds_error *err)
{
    if (study->rank_count < 2)
        return true;

    ds_scores_record *scores;
    size_t count;
    if (!ds_record_list(study->store, &ds_scores_type, DS_KEY(0), 0, arena, &scores, &count, err))
        return false;

    for (size_t i = 0; i < count; i++)
        if (scores[i].rank != study->rank && !isnan(ds_mean(scores[i].universality, scores[i].width)))
            *hash = hash_numbers(*hash, scores[i].universality, scores[i].width);
    return true;
}

static bool hash_scenes(const ds_study *study, uint64_t *hash, ds_arena *arena, ds_error *err)
{
    (void)arena, (void)err;
    for (size_t m = 0; m < study->model_count; m++) {
        const ds_model *model = &study->models[m];
        if (model->scene_features)
            *hash =
                ds_hash_features(ds_hash_text(*hash ^ study->scene_set, model->name), model->scene_features);
    }
    return true;
}

static bool hash_behavior(const ds_study *study, uint64_t *hash, ds_arena *arena, ds_error *err)
{
    ds_behavior_record *behavior;
    if (!ds_record_get(study->store, &ds_behavior_type, DS_KEY(0), arena, &behavior, err))
        return false;

    if (behavior)
        *hash = behavior->made.inputs;
    return true;
}

const ds_input_kind ds_input_kinds[] = {
    {DS_INPUT_FEATURES, "features", "import features FILE...", .of_model = hash_features},
    {DS_INPUT_CURVE, "a curve over alpha", "compute", .of_model = hash_curve},
    {DS_INPUT_SEEDS, "fits from several seeds", "compute", .of_model = hash_ceiling},
    {DS_INPUT_FIT, "a fit", "compute", .of_model = hash_fit},
    {DS_INPUT_SCORES, "universality scores", "compute", .of_model = hash_scores},
    {DS_INPUT_CATEGORIES, "categories of images", "import images TABLE", .of_study = hash_categories},
    {DS_INPUT_IMAGE_LABELS, "labels of images", "import images TABLE", .of_study = hash_image_labels},
    {DS_INPUT_METADATA, "metadata of models", "import metadata TABLE", .of_study = hash_metadata},
    {DS_INPUT_LABELS, "labels of dimensions", "import ratings TABLE", .of_study = hash_labels},
    {DS_INPUT_RECORDINGS, "a neural recording", "import neural FILE", .of_study = hash_recordings},
    {DS_INPUT_TRIPLETS, "odd-one-out trials", "import triplets FILE", .of_study = hash_triplets},
    {DS_INPUT_OTHER_RANKS, "scores at a second rank", "compute --rank R", .of_study = hash_other_ranks},
    {DS_INPUT_SCENES, "scenes", "import scenes TABLE FILE...", .of_study = hash_scenes},
    {DS_INPUT_BEHAVIOR, "trials of object recognition", "import behavior TABLE", .of_study = hash_behavior},
    {DS_INPUT_KERNEL, "features or a matrix of pairs", "import features FILE...", .of_model = hash_kernel},
    {0},
};
