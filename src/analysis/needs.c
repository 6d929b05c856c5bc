#include "analysis/needs.h"

#include <strings.h>

#include "store/recording.h"

static bool is_known_column(const char *const *columns, size_t count, const char *column)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(columns[i], column) == 0)
            return true;
    return false;
}

const char **ds_metadata_columns(const ds_study *study, size_t *count, ds_arena *arena)
{
    const char **columns = NULL;
    *count = 0;
    for (size_t m = 0; m < study->model_count; m++) {
        const ds_model_record *record = study->models[m].record;
        for (size_t i = 0; i < record->metadata_count; i++) {
            const ds_metadatum *datum = &record->metadata[i];
            if (*datum->value && !is_known_column(columns, *count, datum->column))
                ds_append(arena, columns, *count, datum->column);
        }
    }
    return columns;
}

bool ds_is_comparison_column(const char *column)
{
    static const char PREFIX[] = "compare_";
    return strncasecmp(column, PREFIX, sizeof PREFIX - 1) == 0;
}

void ds_lack(ds_inputs *inputs, const char *lack, const char *remedy)
{
    if (inputs->lack)
        return;
    inputs->lack = lack;
    inputs->remedy = remedy;
}

void ds_need_metadata(const ds_study *study, const char *column, ds_inputs *inputs, ds_arena *arena)
{
    inputs->uses |= DS_INPUT_METADATA;
    for (size_t m = 0; m < study->model_count; m++)
        if (ds_model_metadata(study->models[m].record, column))
            return;
    ds_lack(inputs, ds_format(arena, "a metadata column '%s'", column), "import metadata TABLE");
}

static void need_listed_metadata(const ds_study *study, const ds_request *request, ds_inputs *inputs,
                                 ds_arena *arena)
{
    size_t count;
    const char **columns = ds_request_list(request, "by", &count, arena);
    for (size_t i = 0; i < count; i++)
        ds_need_metadata(study, columns[i], inputs, arena);
}

void ds_need_metadata_that(bool (*suits)(const ds_study *study, const char *column), const char *lack,
                           const ds_study *study, const ds_request *request, ds_inputs *inputs,
                           ds_arena *arena)
{
    if (ds_request_text(request, "by")) {
        need_listed_metadata(study, request, inputs, arena);
        return;
    }

    size_t count;
    const char **columns = ds_metadata_columns(study, &count, arena);
    for (size_t i = 0; i < count; i++)
        if (suits(study, columns[i]))
            return;
    ds_lack(inputs, lack, "import metadata TABLE");
}

void ds_need_scored_model(const ds_study *study, const char *name, ds_inputs *inputs, ds_arena *arena)
{
    if (!name)
        return;

    const ds_model *model = ds_study_find(study, name);
    if (!model)
        ds_lack(inputs, ds_format(arena, "a model named '%s'", name), NULL);
    else if (!model->scores)
        ds_lack(inputs, ds_format(arena, "scores of %s", name), "compute");
}

static void lack_image_labels(ds_inputs *inputs, const char *column, ds_arena *arena)
{
    ds_lack(inputs, ds_format(arena, "a column '%s' of image labels", column), "import images TABLE");
}

bool ds_request_correlates(const ds_request *request, const ds_images_record *images)
{
    const ds_labelling *labelling = ds_images_labelling(images, ds_request_text(request, "by"));
    if (!labelling || labelling == &images->categories)
        return false;
    if (ds_request_text(request, "categories") || ds_request_is_as_published(request))
        return false;

    /* A stray word among numbers must be reported, and not turn them into categories. */
    size_t numbers = 0;
    double value;
    for (size_t c = 0; c < labelling->class_count; c++)
        numbers += ds_parse_number(labelling->classes[c], &value);
    return 2 * numbers > labelling->class_count;
}

bool ds_refine_labelling(const ds_study *study, const ds_request *request, ds_inputs *inputs, ds_arena *arena,
                         ds_error *err)
{
    (void)err;
    const char *name = ds_request_text(request, "by");
    inputs->needs |= strcasecmp(name, "category") == 0 ? DS_INPUT_CATEGORIES : DS_INPUT_IMAGE_LABELS;

    const ds_labelling *labelling = ds_images_labelling(study->images, name);
    if (!labelling)
        lack_image_labels(inputs, name, arena);
    else if (labelling->class_count < 2)
        ds_lack(inputs, ds_format(arena, "two or more values of %s", name), "import images TABLE");
    else if (labelling->class_count >= study->images->count && !ds_request_correlates(request, study->images))
        ds_lack(inputs, ds_format(arena, "several images with one value of %s", name), "import images TABLE");
    return true;
}

bool ds_refine_metadata(const ds_study *study, const ds_request *request, ds_inputs *inputs, ds_arena *arena,
                        ds_error *err)
{
    (void)err;
    need_listed_metadata(study, request, inputs, arena);
    return true;
}

bool ds_refine_groups(const ds_study *study, const ds_request *request, ds_inputs *inputs, ds_arena *arena,
                      ds_error *err)
{
    ds_key *keys;
    size_t recordings = 0;
    if (!ds_record_keys(study->store, &ds_recording_type, arena, &keys, &recordings, err))
        return false;

    bool has_scenes = false;
    bool has_responses = recordings > 0;
    for (size_t m = 0; m < study->model_count; m++) {
        has_scenes |= ds_model_has_scenes(&study->models[m]);
        has_responses |= study->models[m].features != NULL;
    }

    size_t count;
    const char **columns = ds_request_list(request, "by", &count, arena);
    bool has_labels = false;
    for (size_t i = 0; i < count; i++) {
        if (ds_images_labelling(study->images, columns[i]))
            has_labels = true;
        else if (strcasecmp(columns[i], "category") != 0)
            lack_image_labels(inputs, columns[i], arena);
    }

    if (has_scenes)
        return true;
    if (!has_labels)
        ds_lack(inputs, "scenes, or categories of images", "import scenes TABLE FILE...");
    else if (!has_responses)
        ds_lack(inputs, "features or a recording", "import features FILE...");
    return true;
}
