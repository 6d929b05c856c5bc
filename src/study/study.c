/* Loading a study, and working out what is stale. */
#include "study/study.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/order.h"
#include "base/small.h"
#include "study/names.h"

typedef struct {
    ds_study *study;
    size_t rank;
} loading;

static int by_name(const void *left, const void *right)
{
    const ds_model *a = left, *b = right;
    return strcmp(a->name, b->name);
}

static int by_size(const void *left, const void *right)
{
    const size_t *a = left, *b = right;
    return DS_COMPARE(*a, *b);
}

/* `record` is as for ds_record_get. */
static bool load(ds_study *study, const ds_record_type *type, ds_key key, void *record, ds_error *err)
{
    return ds_record_get(study->store, type, key, &study->arena, record, err);
}

static bool load_images(ds_study *study, ds_error *err)
{
    static const ds_images_record none = {.name = "", .root = "", .categories = {.name = "category"}};

    if (!load(study, &ds_images_type, DS_KEY(DS_MAIN_SET), &study->images, err))
        return false;
    if (!study->images)
        study->images = &none;

    return ds_scene_set(study->store, &study->scene_set, err);
}

static bool load_ranks(ds_study *study, ds_error *err)
{
    ds_key *keys = NULL;
    size_t count = 0;
    if (!ds_record_keys(study->store, &ds_fit_type, &study->arena, &keys, &count, err))
        return false;

    size_t *ranks = ds_few(&study->arena, size_t, count);
    for (size_t i = 0; i < count; i++)
        ranks[i] = keys[i].part[1];
    qsort(ranks, count, sizeof *ranks, by_size);

    study->ranks = ranks;
    study->rank_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || ranks[i] != ranks[study->rank_count - 1])
            ranks[study->rank_count++] = ranks[i];
    }
    return true;
}

static bool load_features(ds_study *study, ds_model *model, ds_error *err)
{
    uint64_t id = model->record->id;

    if (!load(study, &ds_features_type, DS_KEY(id, DS_MAIN_SET), &model->input, err))
        return false;
    if (model->input && model->input->kind == DS_SOURCE_FEATURES)
        model->features = model->input;
    if (model->input && *model->input->recording)
        model->recording = model->input->recording;

    if (!study->scene_set)
        return true;
    return load(study, &ds_features_type, DS_KEY(id, study->scene_set), &model->scene_features, err);
}

static bool load_results(ds_study *study, ds_model *model, ds_error *err)
{
    ds_key at_rank = DS_KEY(model->record->id, study->rank);

    /* One that is left from distances, which similarities have replaced, means nothing. */
    bool has_kernel_stage = !ds_model_is_of_similarities(model);
    if (has_kernel_stage && !load(study, &ds_kernel_type, DS_KEY(model->record->id), &model->kernel, err))
        return false;
    if (!load(study, &ds_fit_type, at_rank, &model->fit, err))
        return false;
    if (!load(study, &ds_scores_type, at_rank, &model->last_scores, err))
        return false;
    if (!ds_model_load_meaning(study, model, &study->arena, err))
        return false;

    if (!model->fit)
        model->last_scores = NULL;
    model->universality = ds_scores_mean(model->last_scores);
    if (!model->last_scores)
        return true;

    model->vote = &model->last_scores->vote;
    if (model->last_scores->fit == model->fit->w.hash)
        model->scores = model->last_scores;
    return true;
}

static bool load_models(ds_study *study, ds_error *err)
{
    ds_model_record *records = NULL;
    if (!ds_record_list(study->store, &ds_model_type, DS_KEY(0), 0, &study->arena, &records,
                        &study->model_count, err))
        return false;

    study->models = ds_few(&study->arena, ds_model, study->model_count);
    for (size_t i = 0; i < study->model_count; i++) {
        ds_model *model = &study->models[i];
        model->name = records[i].name;
        model->record = &records[i];

        if (!load_features(study, model, err) || !load_results(study, model, err))
            return false;
    }

    qsort(study->models, study->model_count, sizeof *study->models, by_name);
    return true;
}

static bool load_records(ds_store *store, void *context, ds_error *err)
{
    const loading *work = context;
    ds_study *study = work->study;

    if (!ds_store_generation(store, &study->generation, err))
        return false;
    if (!ds_settings_get(store, &study->settings, err))
        return false;

    study->rank = work->rank;
    if (!study->rank)
        study->rank = study->settings.default_rank;
    if (!study->rank)
        study->rank = DS_DEFAULT_RANK;

    if (!load_images(study, err) || !load_ranks(study, err))
        return false;
    if (!ds_study_load_name_sources(study, err))
        return false;
    return load_models(study, err);
}

double ds_model_sigma(const ds_model *model)
{
    const ds_fit_record *fit = model->fit;

    if (!fit)
        return NAN;
    if (!isnan(fit->sigma))
        return fit->sigma;
    if (!model->kernel || model->kernel_stale)
        return NAN;
    return fit->alpha * model->kernel->median;
}

size_t ds_model_matched_seeds(const ds_model *model)
{
    return 1 + DS_MIN(model->fit->other_seed_count, (size_t)DS_NULL_SOURCES);
}

bool ds_model_is_of_similarities(const ds_model *model)
{
    return model->input && model->input->kind == DS_SOURCE_SIMILARITIES;
}

bool ds_model_has_scenes(const ds_model *model)
{
    return model->scene_features != NULL;
}

bool ds_model_projects_scenes(const ds_model *model)
{
    return model->features && model->scene_features && !model->fit_stale && !isnan(ds_model_sigma(model));
}

static bool is_stale(const ds_provenance *made, uint64_t inputs, uint32_t method)
{
    return made->inputs != inputs || made->method != method;
}

/* The first release hashed the peers one after another. */
static uint64_t first_release_inputs(const ds_study *study, const ds_model *model)
{
    uint64_t hash = ds_hash_number(model->identity, model->fit->other_seeds.hash);

    for (size_t i = 0; i < study->model_count; i++) {
        if (ds_model_is_peer(model, &study->models[i]))
            hash = ds_hash_number(hash, study->models[i].identity);
    }
    return hash;
}

static bool has_stale_scores(const ds_study *study, const ds_model *model)
{
    const ds_scores_record *scores = model->last_scores;

    if (!scores || !model->fit)
        return false;
    if (!scores->has_intervals)
        return is_stale(&scores->made, first_release_inputs(study, model), DS_MATCH_METHOD);
    return is_stale(&scores->made, ds_study_match_inputs(model), DS_MATCH_METHOD);
}

static bool is_being_computed(const ds_study *study, const ds_model *model)
{
    for (size_t j = 0; j < study->job_count; j++) {
        const ds_job_record *job = &study->jobs[j];
        if (!ds_job_is_active(job) || job->rank != study->rank)
            continue;

        for (size_t i = 0; i < job->model_count; i++) {
            if (job->models[i] == model->record->id)
                return true;
        }
    }
    return false;
}

static ds_state state_of(const ds_study *study, const ds_model *model)
{
    if (is_being_computed(study, model))
        return DS_RUNNING;
    if (!model->last_scores)
        return DS_MISSING;
    if (model->kernel_stale || model->fit_stale || model->description_stale || model->scores_stale)
        return DS_STALE;
    return DS_READY;
}

static void find_stale(const ds_study *study, uint64_t category_hash, ds_model *model)
{
    const ds_fit_record *fit = model->fit;

    if (model->input && model->kernel)
        model->kernel_stale = is_stale(&model->kernel->made, model->input->values.hash, DS_KERNEL_METHOD);
    if (model->input && fit && !fit->imported)
        model->fit_stale = is_stale(&fit->made, model->input->values.hash, DS_FIT_METHOD);

    model->description_stale = fit && fit->category_hash != category_hash;
    model->scores_stale = has_stale_scores(study, model);
    model->state = state_of(study, model);
}

static bool fill(ds_study *study, size_t rank, ds_error *err)
{
    /* Jobs first: once one is seen to have ended, its results are there to be read. */
    if (!ds_jobs_list(study->store, &study->arena, &study->jobs, &study->job_count, err))
        return false;
    if (!ds_store_read(study->store, load_records, &(loading){study, rank}, err))
        return false;

    ds_study_apply_votes(study);

    uint64_t category_hash = ds_images_category_hash(study->images);
    for (size_t i = 0; i < study->model_count; i++)
        find_stale(study, category_hash, &study->models[i]);
    return true;
}

ds_study *ds_study_load(ds_store *store, size_t rank, ds_error *err)
{
    ds_arena arena = {0};
    ds_study *study = ds_one(&arena, ds_study);
    study->arena = arena;
    study->store = store;

    if (!fill(study, rank, err)) {
        ds_study_free(study);
        return NULL;
    }
    return study;
}

void ds_study_free(ds_study *study)
{
    if (study)
        ds_arena_free(&study->arena);
}

static uint64_t hash_states(const ds_job_record *jobs, size_t count)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < count; i++) {
        hash = ds_hash_number(hash, jobs[i].id);
        hash = ds_hash_number(hash, jobs[i].state);
        hash = ds_hash_number(hash, jobs[i].model_count);
    }
    return hash;
}

bool ds_study_is_outdated(const ds_study *study)
{
    ds_error ignored;
    uint64_t generation = 0;
    if (!ds_store_generation(study->store, &generation, &ignored))
        return false;

    ds_arena arena = {0};
    ds_job_record *jobs = NULL;
    size_t count = 0;
    bool outdated = false;
    if (ds_jobs_list(study->store, &arena, &jobs, &count, &ignored)) {
        bool jobs_moved = hash_states(jobs, count) != hash_states(study->jobs, study->job_count);
        outdated = jobs_moved || generation != study->generation;
    }

    ds_arena_free(&arena);
    return outdated;
}

const char *ds_state_name(ds_state state)
{
    static const char *const names[] = {"missing", "running", "stale", "ready"};
    return names[state];
}

const ds_model *ds_study_find(const ds_study *study, const char *name)
{
    const ds_model wanted = {.name = name};
    return bsearch(&wanted, study->models, study->model_count, sizeof *study->models, by_name);
}

const ds_model *ds_study_find_id(const ds_study *study, uint64_t id)
{
    for (size_t i = 0; i < study->model_count; i++) {
        if (study->models[i].record->id == id)
            return &study->models[i];
    }
    return NULL;
}

const ds_model *ds_study_find_of_recording(const ds_study *study, const char *recording)
{
    for (size_t i = 0; i < study->model_count; i++) {
        const ds_model *model = &study->models[i];
        if (model->recording && strcmp(model->recording, recording) == 0)
            return model;
    }
    return NULL;
}
