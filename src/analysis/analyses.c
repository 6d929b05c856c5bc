/* The table of analyses, and the needs that depend on their options. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "analysis/analysis.h"
#include "base/hash.h"
#include "labels/labels.h"
#include "store/behavior.h"
#include "store/recording.h"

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

static bool refine_groups(const ds_study *study, const ds_request *request, ds_inputs *inputs,
                          ds_arena *arena, ds_error *err)
{
    size_t count = 0, recordings = 0;
    ds_key *keys;
    const char **columns = ds_request_list(request, "by", &count, arena, err);
    if (!columns || !ds_record_keys(study->store, &ds_recording_type, arena, &keys, &recordings, err))
        return false;
    bool has_scenes = false, has_responses = recordings > 0, has_labels = false;
    for (size_t m = 0; m < study->model_count; m++) {
        has_scenes |= ds_model_has_scenes(&study->models[m]);
        has_responses |= study->models[m].features != NULL;
    }
    for (size_t i = 0; i < count; i++) {
        bool found = ds_images_labelling(study->images, columns[i]) != NULL;
        has_labels |= found;
        if (!found && strcasecmp(columns[i], "category") != 0) {
            inputs->remedy = "import images TABLE";
            return (inputs->lack =
                        ds_arena_format(arena, err, "a column '%s' of image labels", columns[i])) != NULL;
        }
    }
    if (!has_scenes && !(has_labels && has_responses)) {
        inputs->lack = has_labels ? "features or a recording" : "scenes, or categories of images";
        inputs->remedy = has_labels ? "import features FILE..." : "import scenes TABLE FILE...";
    }
    return true;
}

static bool refine_predictivity(const ds_study *study, const ds_request *request, ds_inputs *inputs,
                                ds_arena *arena, ds_error *err)
{
    size_t recordings = 0, trials = 0;
    ds_key *keys;
    if (!refine_groups(study, request, inputs, arena, err) ||
        !ds_record_keys(study->store, &ds_recording_type, arena, &keys, &recordings, err) ||
        !ds_record_keys(study->store, &ds_behavior_type, arena, &keys, &trials, err))
        return false;
    if (!recordings && !trials) {
        inputs->lack = "a recording or behavior";
        inputs->remedy = "import neural FILE";
    }
    return true;
}

static bool refine_sensitivity(const ds_study *study, const ds_request *request, ds_inputs *inputs,
                               ds_arena *arena, ds_error *err)
{
    (void)request, (void)arena, (void)err;
    for (size_t m = 0; m < study->model_count; m++)
        if (ds_model_projects_scenes(&study->models[m]))
            inputs->other = ds_hash_text(inputs->other, study->models[m].name);
    if (!inputs->other) {
        inputs->lack = "a model with both a current fit of its features, and scenes";
        inputs->remedy = "import scenes TABLE FILE...";
    }
    return true;
}

// clang-format off
#define OPTIONS(...) (const ds_option[]){__VA_ARGS__, {0}}
#define WHOLE(from, to) .least = (from), .most = (to), .whole = true
#define OPTION_SEED {"seed", "S", "for whatever is drawn at random", .fallback = "0", WHOLE(0, 4294967295.0)}
#define OPTION_BY_LABEL {"by", "COLUMN", "the column of image labels", .fallback = "category"}
#define OPTION_CUT {"cut", "DISTANCE", "the largest 1 - r within a cluster", .fallback = "0.75", .most = 2}
#define OPTION_UNIVERSAL {"share", "FRACTION", "of the other networks, that makes a concept universal", .fallback = "0.5", .most = 1}
#define OPTION_LABELS {"by", "COLUMNS", "besides the scenes, group the images by each of these labels", .fallback = "category"}
#define OPTIONS_GROUPS OPTION_LABELS, \
    {"frames", "K", "take groups as movies, and cut them into runs of K frames", WHOLE(2, 1e6)}, \
    {"step", "N", "with --frames, use every Nth frame", .fallback = "1", WHOLE(1, 1e6)}
#define OPTION_VARIANCE {"variance", "FRACTION", "of the groups' variance that their subspace holds", .fallback = "0.9", .most = 1}
#define OPTION_SHUFFLES {"shuffles", "N", "in the shuffle control (default: 100, or 5 with over 500 groups)", WHOLE(0, 1e5)}
#define OPTION_LAST {"last", "N", "average this many of a network's deepest layers", .fallback = "5", WHOLE(1, 1e6)}
#define GROUP_INPUTS (DS_INPUT_FEATURES | DS_INPUT_SCENES | DS_INPUT_CATEGORIES | DS_INPUT_IMAGE_LABELS | \
                      DS_INPUT_RECORDINGS | DS_INPUT_METADATA)
// clang-format on

/* An option gives only the fields that concern it. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

const ds_analysis ds_analyses[] = {
#define ANALYSIS(symbol, ...) {.name = #symbol, __VA_ARGS__},
#include "analysis/analyses.def"
#undef ANALYSIS
};
const size_t ds_analysis_count = DS_COUNT(ds_analyses);
