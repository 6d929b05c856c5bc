/* What a request still needs, and whether its stored result holds. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "analysis/analysis.h"
#include "base/hash.h"
#include "base/order.h"
#include "labels/rating.h"
#include "store/behavior.h"
#include "store/recording.h"
#include "store/triplets.h"
#include "study/tables.h"
#include "table/query.h"
#include "table/stats.h"

/* In the order in which to ask for them. */
static const struct {
    unsigned input;
    bool of_model;
    const char *lack, *remedy;
} NEEDS[] = {
    {DS_INPUT_FEATURES, true, "features", "import features FILE..."},
    {DS_INPUT_CURVE, true, "a curve over alpha", "compute"},
    {DS_INPUT_SEEDS, true, "fits from several seeds", "compute"},
    {DS_INPUT_FIT, true, "a fit", "compute"},
    {DS_INPUT_SCORES, true, "universality scores", "compute"},
    {DS_INPUT_CATEGORIES, false, "categories of images", "import images TABLE"},
    {DS_INPUT_IMAGE_LABELS, false, "labels of images", "import images TABLE"},
    {DS_INPUT_METADATA, false, "metadata of models", "import metadata TABLE"},
    {DS_INPUT_LABELS, false, "labels of dimensions", "import ratings TABLE"},
    {DS_INPUT_RECORDINGS, false, "a neural recording", "import neural FILE"},
    {DS_INPUT_TRIPLETS, false, "odd-one-out trials", "import triplets FILE"},
    {DS_INPUT_OTHER_RANKS, false, "scores at a second rank", "compute --rank R"},
    {DS_INPUT_SCENES, false, "scenes", "import scenes TABLE FILE..."},
    {DS_INPUT_BEHAVIOR, false, "trials of object recognition", "import behavior TABLE"},
};

static uint64_t hash_numbers(uint64_t hash, const double *values, size_t count)
{
    return ds_hash_bytes(hash, values, count * sizeof *values);
}

/* A hash of one input of a model, or 0 if the model lacks it. */
static uint64_t model_input(const ds_model *model, unsigned input)
{
    const ds_fit_record *fit = model->fit;
    const ds_scores_record *scores = model->scores;
    if (input == DS_INPUT_FEATURES)
        return model->features ? ds_hash_number(model->features->values.hash, model->features->dtype) : 0;
    if (!fit)
        return 0;
    uint64_t hash = ds_hash_number(ds_hash_number(fit->w.hash, fit->category_hash), model->fit_stale);
    hash = ds_hash_number(hash, fit->made.inputs);
    if (input == DS_INPUT_CURVE)
        return fit->curve_count ? ds_hash_bytes(hash, fit->curve, fit->curve_count * sizeof *fit->curve) : 0;
    if (input == DS_INPUT_FIT)
        return hash;
    const double *values = !scores ? NULL : input == DS_INPUT_SEEDS ? scores->ceiling : scores->universality;
    if (!values || isnan(ds_mean(values, scores->width)))
        return 0;
    hash = ds_hash_number(ds_hash_number(hash, scores->made.inputs), model->scores_stale);
    return hash_numbers(hash, values, scores->width);
}

static uint64_t hash_labelling(uint64_t hash, const ds_labelling *labelling, size_t rows)
{
    for (size_t c = 0; c < labelling->class_count; c++)
        hash = ds_hash_text(hash, labelling->classes[c]);
    return ds_hash_bytes(hash, labelling->of_row, rows * sizeof *labelling->of_row);
}

static uint64_t hash_metadata(const ds_study *study)
{
    uint64_t hash = 0;
    for (size_t m = 0; m < study->model_count; m++) {
        const ds_model_record *record = study->models[m].record;
        for (const ds_metadatum *at = record->metadata; at < record->metadata + record->metadata_count; at++)
            if (*at->value)
                hash = ds_hash_text(ds_hash_text(ds_hash_number(hash, record->id), at->column), at->value);
    }
    return hash;
}

static uint64_t hash_scenes(const ds_study *study)
{
    uint64_t hash = 0;
    for (const ds_model *model = study->models; model < study->models + study->model_count; model++)
        if (model->scene_features)
            hash =
                ds_hash_features(ds_hash_text(hash ^ study->scene_set, model->name), model->scene_features);
    return hash;
}

static bool hash_other_ranks(const ds_study *study, uint64_t *hash, ds_arena *arena, ds_error *err)
{
    ds_scores_record *scores;
    size_t count = 0;
    if (study->rank_count > 1 &&
        !ds_record_list(study->store, &ds_scores_type, DS_KEY(0), 0, arena, &scores, &count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (scores[i].rank != study->rank && !isnan(ds_mean(scores[i].universality, scores[i].width)))
            *hash = hash_numbers(*hash, scores[i].universality, scores[i].width);
    return true;
}

/* The same for an input of the study. *hash starts as 0. */
static bool study_input(const ds_study *study, unsigned input, uint64_t *hash, ds_arena *arena, ds_error *err)
{
    const ds_images_record *images = study->images;
    if (input == DS_INPUT_CATEGORIES && images->categories.class_count) {
        *hash = hash_labelling(0, &images->categories, images->count);
    } else if (input == DS_INPUT_IMAGE_LABELS) {
        for (size_t i = 0; i < images->labelling_count; i++) {
            const ds_labelling *labelling = &images->labellings[i];
            *hash = hash_labelling(ds_hash_text(*hash, labelling->name), labelling, images->count);
        }
    } else if (input == DS_INPUT_METADATA) {
        *hash = hash_metadata(study);
    } else if (input == DS_INPUT_LABELS) {
        ds_labels labels;
        if (!ds_labels_load(study, arena, &labels, err))
            return false;
        *hash = labels.count ? ds_labels_hash(&labels) : 0;
    } else if (input == DS_INPUT_RECORDINGS) {
        ds_recording_record *recordings;
        size_t count;
        if (!ds_recordings_list(study->store, DS_MAIN_SET, arena, &recordings, &count, err))
            return false;
        for (const ds_recording_record *at = recordings; at < recordings + count; at++)
            *hash = ds_hash_number(ds_hash_text(*hash, at->name), at->made.inputs);
    } else if (input == DS_INPUT_TRIPLETS) {
        ds_triplets_record *triplets;
        if (!ds_record_get(study->store, &ds_triplets_type, DS_KEY(0), arena, &triplets, err))
            return false;
        *hash = triplets ? triplets->made.inputs : 0;
    } else if (input == DS_INPUT_BEHAVIOR) {
        ds_behavior_record *behavior;
        if (!ds_record_get(study->store, &ds_behavior_type, DS_KEY(0), arena, &behavior, err))
            return false;
        *hash = behavior ? behavior->made.inputs : 0;
    } else if (input == DS_INPUT_SCENES) {
        *hash = hash_scenes(study);
    } else if (input == DS_INPUT_OTHER_RANKS) {
        return hash_other_ranks(study, hash, arena, err);
    }
    return true;
}

const char **ds_metadata_columns(const ds_study *study, size_t *count, ds_arena *arena, ds_error *err)
{
    size_t most = 0;
    for (size_t m = 0; m < study->model_count; m++)
        most += study->models[m].record->metadata_count;
    const char **columns = ds_new(arena, const char *, most, err);
    *count = 0;
    for (size_t m = 0; columns && m < study->model_count; m++) {
        const ds_model_record *record = study->models[m].record;
        for (size_t i = 0; i < record->metadata_count; i++) {
            size_t known = 0;
            while (known < *count && strcasecmp(columns[known], record->metadata[i].column) != 0)
                known++;
            if (known == *count && *record->metadata[i].value)
                columns[(*count)++] = record->metadata[i].column;
        }
    }
    return columns;
}

bool ds_is_contrast(const char *column)
{
    return strncasecmp(column, "compare_", strlen("compare_")) == 0;
}

static bool choose_models(const ds_study *study, ds_analysis_status *status, ds_arena *arena, ds_error *err)
{
    const char *where = status->request.where;
    ds_selection chosen = {.count = study->model_count};
    if (where && *where) {
        const ds_table *table = ds_models_table(study, arena, err);
        if (!table || !ds_select(&chosen, table, where, NULL, arena, err))
            return false;
    }
    if (!(status->models = ds_new(arena, const ds_model *, chosen.count, err)))
        return false;
    for (size_t i = 0; i < chosen.count; i++)
        status->models[status->model_count++] = &study->models[chosen.rows ? chosen.rows[i] : i];
    return true;
}

static void note_lack(ds_analysis_status *status, const char *lack, const char *remedy)
{
    if (!status->lack) {
        status->lack = lack;
        status->remedy = remedy;
    }
}

static bool narrow_models(const ds_study *study, const ds_inputs *inputs, ds_analysis_status *status,
                          ds_arena *arena, ds_error *err)
{
    size_t least = DS_MAX(inputs->least_models, (size_t)1), chosen = status->model_count;
    for (size_t n = 0; n < DS_COUNT(NEEDS); n++) {
        if (!NEEDS[n].of_model || !(inputs->needs & NEEDS[n].input))
            continue;
        size_t kept = 0, with_features = 0;
        for (size_t m = 0; m < status->model_count; m++) {
            with_features += status->models[m]->features != NULL;
            if (model_input(status->models[m], NEEDS[n].input))
                status->models[kept++] = status->models[m];
        }
        status->model_count = kept;
        if (kept >= least || status->lack)
            continue;
        bool computable =
            NEEDS[n].input & (DS_INPUT_CURVE | DS_INPUT_SEEDS) ? with_features >= least : chosen >= least;
        bool narrowed = chosen < study->model_count;
        const char *lack =
            ds_arena_format(arena, err, "%zu model%s with %s (%s %zu)", least, least > 1 ? "s" : "",
                            NEEDS[n].lack, narrowed ? "--where leaves" : "has", kept);
        if (!lack)
            return false;
        note_lack(status, lack, narrowed ? NULL : computable ? NEEDS[n].remedy : NEEDS[0].remedy);
    }
    return true;
}

static bool hash_inputs(const ds_study *study, const ds_inputs *inputs, ds_analysis_status *status,
                        ds_error *err)
{
    uint64_t hash = inputs->other;
    for (size_t m = 0; m < status->model_count; m++) {
        const ds_model_record *record = status->models[m]->record;
        hash = ds_hash_text(ds_hash_text(ds_hash_number(hash, record->outside), record->name),
                            ds_model_network(record));
    }
    for (size_t n = 0; n < DS_COUNT(NEEDS); n++) {
        if (!((inputs->needs | inputs->uses) & NEEDS[n].input))
            continue;
        for (size_t m = 0; NEEDS[n].of_model && m < status->model_count; m++)
            hash = ds_hash_number(hash, model_input(status->models[m], NEEDS[n].input));
        uint64_t part = 0;
        ds_arena scratch = {0};
        bool ok = NEEDS[n].of_model || study_input(study, NEEDS[n].input, &part, &scratch, err);
        ds_arena_free(&scratch);
        if (!ok)
            return false;
        if (!NEEDS[n].of_model && !part && (inputs->needs & NEEDS[n].input))
            note_lack(status, NEEDS[n].lack, NEEDS[n].remedy);
        hash = ds_hash_number(hash, part);
    }
    status->inputs = hash;
    return true;
}

static bool is_running(const ds_study *study, const ds_analysis *analysis)
{
    for (const ds_job_record *job = study->jobs; job < study->jobs + study->job_count; job++)
        if (ds_job_is_active(job) && job->rank == study->rank && job->word_count > 1 &&
            strcmp(job->words[0], "analyze") == 0 && strcmp(job->words[1], analysis->name) == 0)
            return true;
    return false;
}

/* Fills in all but the request and the result. */
static bool assess(const ds_study *study, ds_analysis_status *status, ds_arena *arena, ds_error *err)
{
    const ds_analysis *analysis = status->request.analysis;
    ds_inputs inputs = {
        .needs = analysis->needs, .uses = analysis->uses, .least_models = analysis->least_models};
    if ((analysis->refine && !analysis->refine(study, &status->request, &inputs, arena, err)) ||
        !choose_models(study, status, arena, err) || !narrow_models(study, &inputs, status, arena, err) ||
        !hash_inputs(study, &inputs, status, err))
        return false;
    note_lack(status, inputs.lack, inputs.remedy);
    status->never_reused = inputs.never_reused;
    const ds_result_record *result = status->result;
    bool holds = result && !status->lack && result->made.inputs == status->inputs &&
                 result->made.method == analysis->method;
    status->state = holds                         ? DS_READY
                    : is_running(study, analysis) ? DS_RUNNING
                    : result                      ? DS_STALE
                                                  : DS_MISSING;
    return true;
}

bool ds_request_status(const ds_study *study, const ds_request *request, ds_analysis_status *status,
                       ds_arena *arena, ds_error *err)
{
    ds_result_record *result;
    if (!ds_record_get(study->store, &ds_result_type, ds_request_key(study, request), arena, &result, err))
        return false;
    *status = (ds_analysis_status){.request = *request, .result = result};
    return assess(study, status, arena, err);
}

static int newest_first(const void *a, const void *b)
{
    uint64_t first = ((const ds_result_record *)a)->order, second = ((const ds_result_record *)b)->order;
    return DS_COMPARE(second, first);
}

static bool newest_results(const ds_study *study, const ds_analysis *analysis, size_t most,
                           ds_analysis_status **statuses, size_t *count, ds_arena *arena, ds_error *err)
{
    ds_result_record *results;
    ds_key key = ds_request_key(study, &(ds_request){.analysis = analysis});
    if (!ds_record_list(study->store, &ds_result_type, key, 2, arena, &results, count, err) ||
        !(*statuses = ds_new(arena, ds_analysis_status, *count, err)))
        return false;
    if (*count)
        qsort(results, *count, sizeof *results, newest_first);
    *count = DS_MIN(*count, most);
    for (size_t i = 0; i < *count; i++) {
        ds_analysis_status *status = &(*statuses)[i];
        *status =
            (ds_analysis_status){.request = ds_request_of(analysis, &results[i]), .result = &results[i]};
        if (assess(study, status, arena, err))
            continue;
        if (err->kind != DS_USAGE)
            return false;
        /* Its options name something that has since gone. */
        status->state = DS_STALE;
        status->lack = "other options";
    }
    return true;
}

bool ds_analysis_results(const ds_study *study, const ds_analysis *analysis, ds_analysis_status **statuses,
                         size_t *count, ds_arena *arena, ds_error *err)
{
    return newest_results(study, analysis, DS_NONE, statuses, count, arena, err);
}

ds_analysis_status *ds_analyses_status(const ds_study *study, ds_arena *arena, ds_error *err)
{
    ds_analysis_status *statuses = ds_new(arena, ds_analysis_status, ds_analysis_count, err), *newest;
    for (size_t i = 0, count; statuses && i < ds_analysis_count; i++) {
        if (!newest_results(study, &ds_analyses[i], 1, &newest, &count, arena, err))
            return NULL;
        statuses[i] = count ? *newest : (ds_analysis_status){.request.analysis = &ds_analyses[i]};
        if (!count && !assess(study, &statuses[i], arena, err))
            return NULL;
    }
    return statuses;
}

static void describe_needs(ds_buffer *out, const ds_analysis_status *status)
{
    if (status->lack) {
        ds_buffer_format(out, "%s%s%s", status->lack, status->remedy ? ": " : "",
                         status->remedy ? status->remedy : "");
        return;
    }
    for (const ds_option *option = status->request.analysis->options; option && option->name; option++)
        if (option->required && !ds_request_text(&status->request, option->name))
            ds_buffer_format(out, "%s--%s %s", out->size ? " " : "", option->name, option->value);
}

ds_table *ds_analyses_table(const ds_analysis_status *statuses, ds_arena *arena, ds_error *err)
{
    static const ds_column columns[] = {
        {"analysis", "its name, for `dimscope analyze`", DS_COLUMN_TEXT, 0},
        {"group", "the kind of question", DS_COLUMN_TEXT, 0},
        {"state", "of its newest result: missing, running, stale or ready", DS_COLUMN_TEXT, 0},
        {"needs", "what it still needs, and the command that supplies it", DS_COLUMN_TEXT, 0},
        {"summary", "what it shows", DS_COLUMN_TEXT, 0},
    };
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    ds_buffer needs = {0};
    for (size_t i = 0; table && i < ds_analysis_count; i++) {
        ds_buffer_clear(&needs);
        describe_needs(&needs, &statuses[i]);
        ds_table_add_row(table);
        ds_table_put_text(table, ds_analyses[i].name);
        ds_table_put_text(table, ds_analyses[i].group);
        ds_table_put_text(table, ds_state_name(statuses[i].state));
        ds_table_put_text(table, ds_buffer_string(&needs));
        ds_table_put_text(table, ds_analyses[i].summary);
    }
    bool ok = table && ds_buffer_check(&needs, err) && ds_table_check(table, err);
    ds_buffer_free(&needs);
    return ok ? table : NULL;
}
