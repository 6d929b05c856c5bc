/* From a request to a stored result. */
#include "analysis/run.h"

#include <string.h>

#include "math/blas.h"

/* In the order of ds_analyses, and apart from it so that the front program links none of them. */
static bool (*const FUNCTIONS[])(ds_run *run) = {
#define ANALYSIS(name) ds_analyze_##name,
#include "analysis/analyses.def"
#undef ANALYSIS
};

static bool is_action(const ds_request *request, const ds_setting *setting)
{
    return ds_option_find(request->analysis->options, setting->name)->is_action;
}

bool ds_analysis_is_reusable(const ds_analysis_status *status, bool again)
{
    for (size_t i = 0; i < status->request.setting_count; i++)
        if (is_action(&status->request, &status->request.settings[i]))
            return false;
    return status->state == DS_READY && !status->never_reused && !again;
}

bool ds_analysis_check_needs(const ds_analysis_status *status, ds_error *err)
{
    const char *name = status->request.analysis->name;
    if (!status->lack)
        return true;
    if (status->remedy)
        return ds_fail(err, "analyze %s needs %s; see `dimscope %s`", name, status->lack, status->remedy);
    return ds_fail(err, "analyze %s needs %s", name, status->lack);
}

static void index_dims(ds_run *run)
{
    run->first_dim = ds_few(run->arena, size_t, run->model_count + 1);
    for (size_t m = 0; m < run->model_count; m++) {
        size_t width = run->models[m]->fit ? run->models[m]->fit->width : 0;
        run->dim_count += width;
        run->first_dim[m + 1] = run->dim_count;
        run->widest = DS_MAX(run->widest, width);
    }
}

static void index_networks(ds_run *run)
{
    const char **networks = ds_few(run->arena, const char *, run->model_count);
    run->network_of = ds_few(run->arena, size_t, run->model_count);

    for (size_t m = 0; m < run->model_count; m++) {
        size_t n = 0;
        while (n < run->network_count && strcmp(networks[n], run->models[m]->network) != 0)
            n++;
        if (n == run->network_count)
            networks[run->network_count++] = run->models[m]->network;
        run->network_of[m] = n;
    }
}

static bool compute(ds_run *run)
{
    size_t index = 0;
    while (ds_analyses[index] != run->request->analysis)
        index++;
    return FUNCTIONS[index](run);
}

static void note_published(ds_run *run)
{
    const char *paper = run->request->analysis->paper;
    if (!run->as_published)
        return;
    if (!paper) {
        ds_run_note(run, "Neither paper has this analysis, so --as-published changes nothing.");
        return;
    }

    ds_run_note(run, "This is as published by %s, for replication: its tests are not calibrated.", paper);
    for (size_t i = 0; i < run->outcome.result.chart_count; i++)
        ds_run_remark(run, &run->outcome.result.charts[i].chart, "as published");
}

static void note_stale_models(ds_run *run)
{
    const ds_analysis *analysis = run->request->analysis;
    if (!((analysis->needs | analysis->uses) & (DS_INPUT_FIT | DS_INPUT_SCORES | DS_INPUT_CURVE)))
        return;

    size_t stale = 0;
    for (size_t m = 0; m < run->model_count; m++)
        stale += run->models[m]->fit_stale || run->models[m]->scores_stale;
    if (stale)
        ds_run_note(run,
                    "The fits or scores of %s of these models are stale: `dimscope compute` renews them.",
                    ds_run_count(run, "stale_models", stale, "whose fits or scores are stale"));
}

static void note_missing_models(ds_run *run)
{
    if (run->model_count == run->study->model_count)
        return;

    const char *used = ds_run_count(run, "models_used", run->model_count, "that this is of");
    const char *all = ds_run_count(run, "models_in_study", run->study->model_count, "that the study has");
    bool chosen = run->request->where && *run->request->where;
    ds_run_note(run, "This is of %s of the %s models: the others %s what it needs.", used, all,
                chosen ? "were not chosen, or lack" : "lack");
}

static bool finish(ds_run *run)
{
    note_published(run);
    note_stale_models(run);
    note_missing_models(run);

    if (run->correlations)
        ds_run_add_table(run, "correlations", "Correlations with universality", run->correlations);
    if (!ds_run_tabulate_findings(run))
        return false;

    const ds_result *result = &run->outcome.result;
    for (size_t t = 0; t < result->table_count; t++)
        if (!ds_table_check(result->tables[t].table, run->err))
            return false;
    return true;
}

static bool keep_outcome(const ds_run *run, const ds_analysis_status *status)
{
    const ds_request *request = run->request;
    ds_result_record record = {
        .key = ds_request_key(run->study, request),
        .made = ds_provenance_now(status->inputs, request->analysis->method, ds_blas_core()),
        .where = request->where,
        .note_count = run->outcome.note_count,
        .notes = run->outcome.notes,
    };
    for (size_t i = 0; i < request->setting_count; i++)
        if (!is_action(request, &request->settings[i]))
            ds_append(run->arena, record.settings, record.setting_count, request->settings[i]);

    if (run->resources.packed)
        return ds_result_pack(run->resources.packed, record, run->outcome.result, run->err);
    if (run->resources.may_write)
        return ds_result_write(run->study->store, &record, &run->outcome.result, run->err);
    return true;
}

bool ds_analysis_obtain(const ds_study *study, const ds_analysis_status *status,
                        const ds_analysis_resources *resources, ds_analysis_outcome *outcome, ds_arena *arena,
                        ds_error *err)
{
    if (ds_analysis_is_reusable(status, resources->again)) {
        *outcome =
            (ds_analysis_outcome){.note_count = status->result->note_count, .notes = status->result->notes};
        return ds_result_read(study->store, status->result, &outcome->result, arena, err);
    }
    if (!ds_analysis_check_needs(status, err))
        return false;

    ds_run run = {
        .study = study,
        .request = &status->request,
        .as_published = ds_request_is_as_published(&status->request),
        .resources = *resources,
        .arena = arena,
        .err = err,
        .model_count = status->model_count,
        .models = status->models,
    };
    index_dims(&run);
    index_networks(&run);
    if (!compute(&run) || !finish(&run))
        return false;

    *outcome = run.outcome;
    return keep_outcome(&run, status);
}

bool ds_run_other(ds_run *run, const ds_analysis *analysis, const ds_setting *settings,
                  const ds_progress *progress, ds_result *result)
{
    ds_request request = {.analysis = analysis, .where = run->request->where};
    for (const ds_setting *at = settings; at->name; at++) {
        const char *value = at->value ? at->value : ds_request_text(run->request, at->name);
        if (value)
            ds_append(run->arena, request.settings, request.setting_count, (ds_setting){at->name, value});
    }
    if (run->as_published)
        ds_append(run->arena, request.settings, request.setting_count, (ds_setting){"as-published", ""});

    ds_analysis_status status;
    if (!ds_request_status(run->study, &request, &status, run->arena, run->err))
        return false;

    ds_analysis_resources resources = run->resources;
    resources.progress = progress;
    resources.packed = NULL;
    ds_analysis_outcome outcome;
    if (!ds_analysis_obtain(run->study, &status, &resources, &outcome, run->arena, run->err))
        return false;

    *result = outcome.result;
    return true;
}

size_t ds_run_find_model(const ds_run *run, const char *name)
{
    for (size_t m = 0; m < run->model_count; m++)
        if (strcmp(run->models[m]->name, name) == 0)
            return m;
    return DS_NONE;
}

bool ds_run_check_memory(const ds_run *run, double bytes, const char *way_out)
{
    if (bytes <= (double)run->resources.memory)
        return true;
    return ds_fail(run->err, "analyze %s needs %s of memory and may use %s: raise --memory, or %s",
                   run->request->analysis->name, ds_size_text((uint64_t)bytes).text,
                   ds_size_text(run->resources.memory).text, way_out);
}

uint64_t ds_run_seed(const ds_run *run)
{
    return ds_request_text(run->request, "seed") ? (uint64_t)ds_request_number(run->request, "seed") : 0;
}
