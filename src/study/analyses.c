/* The table of analyses, and the needs that depend on their options. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "dimscope/base/hash.h"
#include "dimscope/study/analysis.h"
#include "dimscope/study/labels.h"

static bool refine_labelling(const ds_study *study, const ds_request *request, ds_inputs *inputs,
                             ds_arena *arena, ds_error *err)
{
    const char *name = ds_request_text(request, "by");
    bool categories = strcasecmp(name, "category") == 0;
    inputs->needs |= categories ? DS_INPUT_CATEGORIES : DS_INPUT_IMAGE_LABELS;
    const ds_labelling *labelling = ds_images_labelling(study->images, name);
    if (labelling && labelling->class_count > 1 && labelling->class_count < study->images->count)
        return true;
    inputs->lack =
        labelling ? ds_arena_format(arena, err, "two or more values of %s, and several images of one", name)
                  : ds_arena_format(arena, err, "a column '%s' of image labels", name);
    inputs->remedy = "import images TABLE";
    return inputs->lack != NULL;
}

static bool need_metadata(const ds_study *study, const char *column, ds_inputs *inputs, ds_arena *arena,
                          ds_error *err)
{
    inputs->uses |= DS_INPUT_METADATA;
    for (size_t m = 0; m < study->model_count; m++)
        if (ds_model_metadata(study->models[m].record, column))
            return true;
    inputs->remedy = "import metadata TABLE";
    inputs->lack = ds_arena_format(arena, err, "a metadata column '%s'", column);
    return inputs->lack != NULL;
}

static bool refine_metadata(const ds_study *study, const ds_request *request, ds_inputs *inputs,
                            ds_arena *arena, ds_error *err)
{
    size_t count;
    const char **columns = ds_request_list(request, "by", &count, arena, err);
    for (size_t i = 0; columns && i < count; i++)
        if (!need_metadata(study, columns[i], inputs, arena, err))
            return false;
    return columns != NULL;
}

/* The columns of --by or, without it, some column that `suits`. */
static bool need_suitable(const ds_study *study, const ds_request *request,
                          bool (*suits)(const ds_study *study, const char *column), const char *lack,
                          ds_inputs *inputs, ds_arena *arena, ds_error *err)
{
    if (ds_request_text(request, "by"))
        return refine_metadata(study, request, inputs, arena, err);
    size_t count;
    const char **columns = ds_metadata_columns(study, &count, arena, err);
    for (size_t i = 0; columns && i < count; i++)
        if (suits(study, columns[i]))
            return true;
    inputs->lack = lack;
    inputs->remedy = "import metadata TABLE";
    return columns != NULL;
}

static bool is_contrast(const ds_study *study, const char *column)
{
    (void)study;
    return ds_is_contrast(column);
}

static bool refine_compare(const ds_study *study, const ds_request *request, ds_inputs *inputs,
                           ds_arena *arena, ds_error *err)
{
    return need_suitable(study, request, is_contrast, "--by COLUMN, or metadata named compare_*", inputs,
                         arena, err);
}

static bool is_covariate(const ds_study *study, const char *column)
{
    size_t count = 0;
    for (size_t m = 0; m < study->model_count; m++) {
        const char *text = ds_model_metadata(study->models[m].record, column);
        double value;
        if (text && !ds_parse_number(text, &value))
            return false;
        count += text != NULL;
    }
    return count >= 3 && !ds_is_contrast(column);
}

static bool refine_covariates(const ds_study *study, const ds_request *request, ds_inputs *inputs,
                              ds_arena *arena, ds_error *err)
{
    return need_suitable(study, request, is_covariate, "a metadata column of numbers", inputs, arena, err);
}

static bool refine_importance(const ds_study *study, const ds_request *request, ds_inputs *inputs,
                              ds_arena *arena, ds_error *err)
{
    (void)request, (void)arena, (void)err;
    for (size_t m = 0; m < study->model_count; m++)
        /* A published embedding gains the measure later, and keeps its hash. */
        if (study->models[m].fit && !isnan(study->models[m].fit->dims[0].delta_r2))
            inputs->other =
                ds_hash_bytes(inputs->other, &study->models[m].fit->dims[0].delta_r2, sizeof(double));
    if (!inputs->other) {
        inputs->lack = "delta_r2, of a fit or a published embedding";
        inputs->remedy = "compute";
    }
    return true;
}

static bool refine_agreement(const ds_study *study, const ds_request *request, ds_inputs *inputs,
                             ds_arena *arena, ds_error *err)
{
    (void)request;
    ds_labels labels;
    if (!ds_labels_load(study, arena, &labels, err))
        return false;
    for (const ds_label_record *at = labels.records; at < labels.records + labels.count; at++) {
        size_t votes = 0;
        for (size_t c = 0; c < DS_CLASS_COUNT; c++)
            votes += at->votes[c];
        if (votes > 1 || (!at->rater_count && strcmp(at->rater, labels.records->rater) != 0))
            return true;
    }
    inputs->lack = "the labels of two or more raters";
    inputs->remedy = "label --rater NAME";
    return true;
}

static bool refine_outside(const ds_study *study, const ds_request *request, ds_inputs *inputs,
                           ds_arena *arena, ds_error *err)
{
    (void)study, (void)request, (void)arena, (void)err;
    inputs->never_reused = true;
    return true;
}

static bool refine_encoding(const ds_study *study, const ds_request *request, ds_inputs *inputs,
                            ds_arena *arena, ds_error *err)
{
    (void)study, (void)arena, (void)err;
    inputs->needs |= strcmp(ds_request_text(request, "from"), "dims") == 0 ? DS_INPUT_FIT : DS_INPUT_FEATURES;
    return true;
}

static bool refine_card(const ds_study *study, const ds_request *request, ds_inputs *inputs, ds_arena *arena,
                        ds_error *err)
{
    const char *name = ds_request_text(request, "model");
    const ds_model *model = name ? ds_study_find(study, name) : NULL;
    if (!name || (model && model->scores))
        return true;
    inputs->lack = ds_arena_format(arena, err, model ? "scores of %s" : "a model named '%s'", name);
    inputs->remedy = model ? "compute" : NULL;
    return inputs->lack != NULL;
}

static bool refine_trajectory(const ds_study *study, const ds_request *request, ds_inputs *inputs,
                              ds_arena *arena, ds_error *err)
{
    const char *along = ds_request_text(request, "along"), *wanted = ds_request_text(request, "network");
    for (size_t m = 0; m < study->model_count; m++) {
        const char *network = ds_model_metadata(study->models[m].record, "network");
        for (size_t other = 0; network && (!wanted || strcmp(wanted, network) == 0) && other < m; other++)
            if (strcmp(network, ds_model_network(study->models[other].record)) == 0)
                return !along || need_metadata(study, along, inputs, arena, err);
    }
    inputs->lack = wanted ? ds_arena_format(arena, err, "2 models of the network '%s'", wanted)
                          : "2 models of one network";
    inputs->remedy = "import metadata TABLE";
    return inputs->lack != NULL;
}

// clang-format off
#define OPTIONS(...) (const ds_analysis_option[]){__VA_ARGS__, {0}}
#define WHOLE(from, to) .least = (from), .most = (to), .whole = true
#define OPTION_SEED {"seed", "S", "for whatever is drawn at random", "0", WHOLE(0, 4294967295.0)}
#define OPTION_BY_LABEL {"by", "COLUMN", "the column of image labels", .fallback = "category"}
#define OPTION_CUT {"cut", "DISTANCE", "the largest 1 - r within a cluster", "0.75", .most = 2}
#define OPTION_UNIVERSAL {"share", "FRACTION", "of the other networks, that makes a concept universal", "0.5", .most = 1}
// clang-format on

/* An option gives only the fields that concern it. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

const ds_analysis ds_analyses[] = {
#define ANALYSIS(symbol, ...) {.name = #symbol, __VA_ARGS__},
#include "dimscope/study/analyses.def"
#undef ANALYSIS
};
const size_t ds_analysis_count = DS_COUNT(ds_analyses);
