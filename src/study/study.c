/* Loading a study, and working out what is stale. */
#include "study/study.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

typedef struct {
    ds_study *study;
    size_t rank;
} loading;

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const ds_model *)a)->name, ((const ds_model *)b)->name);
}

static bool load_images(ds_study *study, ds_error *err)
{
    static const ds_images_record none = {.name = "", .root = "", .categories = {.name = "category"}};
    if (!ds_record_get(study->store, &ds_images_type, DS_KEY(DS_MAIN_SET), &study->arena, &study->images,
                       err))
        return false;
    if (!study->images)
        study->images = &none;
    return ds_scene_set(study->store, &study->scene_set, err);
}

static bool load_ranks(ds_study *study, ds_error *err)
{
    ds_key *keys = NULL;
    size_t count = 0;
    if (!ds_record_keys(study->store, &ds_fit_type, &study->arena, &keys, &count, err) ||
        !(study->ranks = ds_new(&study->arena, size_t, count, err)))
        return false;
    study->rank_count = 0;
    for (size_t i = 0; i < count; i++) {
        size_t rank = keys[i].part[1], at = 0;
        while (at < study->rank_count && study->ranks[at] < rank)
            at++;
        if (at < study->rank_count && study->ranks[at] == rank)
            continue;
        memmove(&study->ranks[at + 1], &study->ranks[at], (study->rank_count++ - at) * sizeof rank);
        study->ranks[at] = rank;
    }
    return true;
}

static bool load_model(ds_study *study, const ds_model_record *record, ds_model *model, ds_error *err)
{
    ds_store *store = study->store;
    ds_arena *arena = &study->arena;
    ds_key at_rank = DS_KEY(record->id, study->rank);
    *model = (ds_model){.name = record->name, .network = ds_model_network(record), .record = record};
    if (!ds_record_get(store, &ds_features_type, DS_KEY(record->id, DS_MAIN_SET), arena, &model->features,
                       err) ||
        (study->scene_set && !ds_record_get(store, &ds_features_type, DS_KEY(record->id, study->scene_set),
                                            arena, &model->scene_features, err)) ||
        !ds_record_get(store, &ds_kernel_type, DS_KEY(record->id), arena, &model->kernel, err) ||
        !ds_record_get(store, &ds_fit_type, at_rank, arena, &model->fit, err) ||
        !ds_record_get(store, &ds_scores_type, at_rank, arena, &model->last_scores, err))
        return false;
    if (model->features && ds_text_starts(model->features->source, DS_RECORDING_SOURCE))
        model->recording = model->features->source + strlen(DS_RECORDING_SOURCE);
    if (!model->fit)
        model->last_scores = NULL;
    else if (model->last_scores && model->last_scores->fit == model->fit->w.hash)
        model->scores = model->last_scores;
    model->identity =
        ds_hash_text(ds_hash_text(model->fit ? model->fit->w.hash : 0, model->name), model->network);
    model->universality = ds_scores_mean(model->last_scores);
    return true;
}

static bool load_records(ds_store *store, void *context, ds_error *err)
{
    const loading *work = context;
    ds_study *study = work->study;
    ds_model_record *records = NULL;
    if (!ds_store_generation(store, &study->generation, err) ||
        !ds_settings_get(store, &study->settings, err) || !load_images(study, err) ||
        !load_ranks(study, err) ||
        !ds_record_list(store, &ds_model_type, DS_KEY(0), 0, &study->arena, &records, &study->model_count,
                        err) ||
        !(study->models = ds_new(&study->arena, ds_model, study->model_count, err)))
        return false;
    study->rank = work->rank ? work->rank : study->settings.default_rank;
    if (!study->rank)
        study->rank = DS_DEFAULT_RANK;
    for (size_t i = 0; i < study->model_count; i++)
        if (!load_model(study, &records[i], &study->models[i], err))
            return false;
    qsort(study->models, study->model_count, sizeof *study->models, compare_names);
    return true;
}

double ds_model_sigma(const ds_model *model)
{
    const ds_fit_record *fit = model->fit;
    if (!fit || !isnan(fit->sigma))
        return fit ? fit->sigma : NAN;
    return model->kernel && !model->kernel_stale ? fit->alpha * model->kernel->median : NAN;
}

bool ds_model_has_scenes(const ds_model *model)
{
    return model->scene_features != NULL;
}

bool ds_model_projects_scenes(const ds_model *model)
{
    return model->features && model->scene_features && !model->fit_stale && !isnan(ds_model_sigma(model));
}

bool ds_model_is_peer(const ds_model *model, const ds_model *peer)
{
    return peer->fit && !peer->record->outside && strcmp(model->network, peer->network) != 0;
}

uint64_t ds_study_match_inputs(const ds_study *study, const ds_model *model)
{
    uint64_t hash = ds_hash_number(model->identity, model->fit->other_seeds.hash);
    for (size_t i = 0; i < study->model_count; i++)
        if (ds_model_is_peer(model, &study->models[i]))
            hash = ds_hash_number(hash, study->models[i].identity);
    return hash;
}

static bool is_stale(const ds_provenance *made, uint64_t inputs, uint32_t method)
{
    return made->inputs != inputs || made->method != method;
}

static bool is_being_computed(const ds_study *study, const ds_model *model)
{
    for (const ds_job_record *job = study->jobs; job && job < study->jobs + study->job_count; job++)
        for (size_t i = 0; ds_job_is_active(job) && job->rank == study->rank && i < job->model_count; i++)
            if (job->models[i] == model->record->id)
                return true;
    return false;
}

static void judge(const ds_study *study, uint64_t category_hash, ds_model *model)
{
    if (model->features) {
        uint64_t features = model->features->values.hash;
        model->kernel_stale = model->kernel && is_stale(&model->kernel->made, features, DS_KERNEL_METHOD);
        model->fit_stale =
            model->fit && !model->fit->imported && is_stale(&model->fit->made, features, DS_FIT_METHOD);
    }
    model->description_stale = model->fit && model->fit->category_hash != category_hash;
    model->scores_stale =
        model->fit && model->last_scores &&
        is_stale(&model->last_scores->made, ds_study_match_inputs(study, model), DS_MATCH_METHOD);
    if (is_being_computed(study, model))
        model->state = DS_RUNNING;
    else if (!model->last_scores)
        model->state = DS_MISSING;
    else if (model->kernel_stale || model->fit_stale || model->description_stale || model->scores_stale)
        model->state = DS_STALE;
    else
        model->state = DS_READY;
}

ds_study *ds_study_load(ds_store *store, size_t rank, ds_error *err)
{
    ds_arena arena = {0};
    ds_study *study = ds_new(&arena, ds_study, 1, err);
    if (!study)
        return NULL;
    study->arena = arena;
    study->store = store;
    /* Jobs first: once one is seen to have ended, its results are there to be read. */
    if (!ds_jobs_list(store, &study->arena, &study->jobs, &study->job_count, err) ||
        !ds_store_read(store, load_records, &(loading){study, rank}, err)) {
        ds_study_free(study);
        return NULL;
    }
    uint64_t category_hash = ds_images_category_hash(study->images);
    for (size_t i = 0; i < study->model_count; i++)
        judge(study, category_hash, &study->models[i]);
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
    for (size_t i = 0; i < count; i++)
        hash = ds_hash_number(ds_hash_number(ds_hash_number(hash, jobs[i].id), jobs[i].state),
                              jobs[i].model_count);
    return hash;
}

bool ds_study_is_outdated(const ds_study *study)
{
    ds_arena arena = {0};
    ds_error ignored;
    ds_job_record *jobs = NULL;
    size_t count = 0;
    uint64_t generation = 0;
    bool outdated = ds_store_generation(study->store, &generation, &ignored) &&
                    ds_jobs_list(study->store, &arena, &jobs, &count, &ignored) &&
                    (generation != study->generation ||
                     hash_states(jobs, count) != hash_states(study->jobs, study->job_count));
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
    return bsearch(&(ds_model){.name = name}, study->models, study->model_count, sizeof *study->models,
                   compare_names);
}

const ds_model *ds_study_find_id(const ds_study *study, uint64_t id)
{
    for (size_t i = 0; i < study->model_count; i++)
        if (study->models[i].record->id == id)
            return &study->models[i];
    return NULL;
}

const ds_model *ds_study_find_of_recording(const ds_study *study, const char *recording)
{
    for (size_t i = 0; i < study->model_count; i++)
        if (study->models[i].recording && !strcmp(study->models[i].recording, recording))
            return &study->models[i];
    return NULL;
}
