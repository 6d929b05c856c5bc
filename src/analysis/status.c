/* What a request still needs, and whether its stored result holds. */
#include <stdlib.h>
#include <string.h>

#include "analysis/inputs.h"
#include "base/hash.h"
#include "base/order.h"
#include "study/tables.h"

static void note_lack(ds_analysis_status *status, const char *lack, const char *remedy)
{
    if (status->lack)
        return;
    status->lack = lack;
    status->remedy = remedy;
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

    status->model_count = chosen.count;
    status->models = ds_few(arena, const ds_model *, chosen.count);
    for (size_t i = 0; i < chosen.count; i++)
        status->models[i] = &study->models[chosen.rows ? chosen.rows[i] : i];
    return true;
}

/* How many models could have the input after a `compute`. */
static size_t count_computable(const ds_analysis_status *status, const ds_input_kind *kind, size_t chosen)
{
    if (!(kind->bit & (DS_INPUT_CURVE | DS_INPUT_SEEDS)))
        return chosen;

    size_t with_features = 0;
    for (size_t m = 0; m < status->model_count; m++)
        with_features += status->models[m]->input != NULL;
    return with_features;
}

static void keep_models_with(ds_analysis_status *status, const ds_input_kind *kind)
{
    size_t kept = 0;
    for (size_t m = 0; m < status->model_count; m++)
        if (kind->of_model(status->models[m]))
            status->models[kept++] = status->models[m];
    status->model_count = kept;
}

static void narrow_models(const ds_study *study, const ds_inputs *inputs, ds_analysis_status *status,
                          ds_arena *arena)
{
    size_t least = DS_MAX(inputs->least_models, (size_t)1);
    size_t chosen = status->model_count;

    for (const ds_input_kind *kind = ds_input_kinds; kind->bit; kind++) {
        if (!kind->of_model || !(inputs->needs & kind->bit))
            continue;

        size_t computable = count_computable(status, kind, chosen);
        keep_models_with(status, kind);
        if (status->model_count >= least)
            continue;

        const char *wanted = ds_format(arena, "%zu model%s with %s", least, ds_plural(least), kind->lack);
        if (chosen < study->model_count)
            note_lack(status, ds_format(arena, "%s (--where leaves %zu)", wanted, status->model_count), NULL);
        else
            note_lack(status, ds_format(arena, "%s (has %zu)", wanted, status->model_count),
                      computable >= least ? kind->remedy : "import features FILE...");
    }
}

static uint64_t hash_roles(uint64_t hash, const ds_analysis_status *status)
{
    for (size_t m = 0; m < status->model_count; m++) {
        const ds_model *model = status->models[m];
        hash = ds_hash_number(hash, !model->votes);
        hash = ds_hash_text(hash, model->name);
        hash = ds_hash_text(hash, model->network);
    }
    return hash;
}

static bool hash_study_input(const ds_study *study, const ds_input_kind *kind, uint64_t *hash, ds_error *err)
{
    ds_arena scratch = {0};
    bool ok = kind->of_study(study, hash, &scratch, err);
    ds_arena_free(&scratch);
    return ok;
}

static bool hash_inputs(const ds_study *study, const ds_inputs *inputs, ds_analysis_status *status,
                        ds_error *err)
{
    uint64_t hash = hash_roles(inputs->other, status);
    for (const ds_input_kind *kind = ds_input_kinds; kind->bit; kind++) {
        if (!((inputs->needs | inputs->uses) & kind->bit))
            continue;

        uint64_t part = 0;
        if (kind->of_model) {
            for (size_t m = 0; m < status->model_count; m++)
                hash = ds_hash_number(hash, kind->of_model(status->models[m]));
        } else if (!hash_study_input(study, kind, &part, err)) {
            return false;
        } else if (!part && (inputs->needs & kind->bit)) {
            note_lack(status, kind->lack, kind->remedy);
        }
        hash = ds_hash_number(hash, part);
    }

    status->inputs = hash;
    return true;
}

static bool is_running(const ds_study *study, const ds_analysis *analysis)
{
    for (size_t i = 0; i < study->job_count; i++) {
        const ds_job_record *job = &study->jobs[i];
        if (ds_job_is_active(job) && job->rank == study->rank && !strcmp(job->analysis, analysis->name))
            return true;
    }
    return false;
}

static ds_state state_of(const ds_study *study, const ds_analysis_status *status)
{
    const ds_analysis *analysis = status->request.analysis;
    const ds_result_record *result = status->result;
    if (result && !status->lack && result->made.inputs == status->inputs &&
        result->made.method == analysis->method)
        return DS_READY;
    if (is_running(study, analysis))
        return DS_RUNNING;
    return result ? DS_STALE : DS_MISSING;
}

/* Fills in all but the request and the result. */
static bool assess(const ds_study *study, ds_analysis_status *status, ds_arena *arena, ds_error *err)
{
    const ds_analysis *analysis = status->request.analysis;
    ds_inputs inputs = {
        .needs = analysis->needs, .uses = analysis->uses, .least_models = analysis->least_models};
    if (analysis->refine && !analysis->refine(study, &status->request, &inputs, arena, err))
        return false;

    if (!choose_models(study, status, arena, err))
        return false;
    narrow_models(study, &inputs, status, arena);
    if (!hash_inputs(study, &inputs, status, err))
        return false;

    note_lack(status, inputs.lack, inputs.remedy);
    status->never_reused = inputs.never_reused;
    status->state = state_of(study, status);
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

static bool assess_result(const ds_study *study, const ds_analysis *analysis, const ds_result_record *result,
                          ds_analysis_status *status, ds_arena *arena, ds_error *err)
{
    *status = (ds_analysis_status){.request = ds_request_of(analysis, result), .result = result};
    if (assess(study, status, arena, err))
        return true;
    if (err->kind != DS_USAGE)
        return false;

    /* Its options name something that has since gone. */
    status->state = DS_STALE;
    status->lack = "other options";
    return true;
}

static int newest_first(const void *a, const void *b)
{
    const ds_result_record *first = a, *second = b;
    return DS_COMPARE(second->order, first->order);
}

static bool list_results(const ds_study *study, const ds_analysis *analysis, ds_result_record **results,
                         size_t *count, ds_arena *arena, ds_error *err)
{
    ds_key key = ds_request_key(study, &(ds_request){.analysis = analysis});
    if (!ds_record_list(study->store, &ds_result_type, key, 2, arena, results, count, err))
        return false;

    if (*count)
        qsort(*results, *count, sizeof **results, newest_first);
    return true;
}

bool ds_analysis_results(const ds_study *study, const ds_analysis *analysis, ds_analysis_status **statuses,
                         size_t *count, ds_arena *arena, ds_error *err)
{
    ds_result_record *results;
    if (!list_results(study, analysis, &results, count, arena, err))
        return false;

    *statuses = ds_few(arena, ds_analysis_status, *count);
    for (size_t i = 0; i < *count; i++)
        if (!assess_result(study, analysis, &results[i], &(*statuses)[i], arena, err))
            return false;
    return true;
}

static bool assess_newest(const ds_study *study, const ds_analysis *analysis, ds_analysis_status *status,
                          ds_arena *arena, ds_error *err)
{
    ds_result_record *results;
    size_t count;
    if (!list_results(study, analysis, &results, &count, arena, err))
        return false;
    if (count)
        return assess_result(study, analysis, results, status, arena, err);

    *status = (ds_analysis_status){.request.analysis = analysis};
    return assess(study, status, arena, err);
}

ds_analysis_status *ds_analyses_status(const ds_study *study, ds_arena *arena, ds_error *err)
{
    ds_analysis_status *statuses = ds_few(arena, ds_analysis_status, ds_analysis_count);
    for (size_t i = 0; i < ds_analysis_count; i++)
        if (!assess_newest(study, ds_analyses[i], &statuses[i], arena, err))
            return NULL;
    return statuses;
}
