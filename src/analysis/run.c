/* From a request to a stored result. */
#include <string.h>

#include "analysis/run.h"
#include "math/blas.h"

/* In the order of ds_analyses. */
static bool (*const FUNCTIONS[])(ds_run *run) = {
#define ANALYSIS(name, ...) ds_analyze_##name,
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
    if (status->lack && status->remedy)
        return ds_fail(err, "analyze %s needs %s; see `dimscope %s`", name, status->lack, status->remedy);
    return !status->lack || ds_fail(err, "analyze %s needs %s", name, status->lack);
}

static bool index_models(ds_run *run)
{
    const char **networks = ds_new(run->arena, const char *, run->model_count, run->err);
    if (!networks || !(run->first_dim = ds_new(run->arena, size_t, run->model_count + 1, run->err)) ||
        !(run->network_of = ds_new(run->arena, size_t, run->model_count, run->err)))
        return false;
    for (size_t m = 0; m < run->model_count; m++) {
        size_t width = run->models[m]->fit ? run->models[m]->fit->width : 0, n = 0;
        run->first_dim[m + 1] = run->dim_count += width;
        run->widest = DS_MAX(run->widest, width);
        const char *network = ds_model_network(run->models[m]->record);
        while (n < run->network_count && strcmp(networks[n], network) != 0)
            n++;
        if (n == run->network_count)
            networks[run->network_count++] = network;
        run->network_of[m] = n;
    }
    return true;
}

static void note_caveats(ds_run *run)
{
    const ds_analysis *analysis = run->request->analysis;
    size_t stale = 0, all = run->study->model_count;
    for (size_t m = 0; m < run->model_count; m++)
        stale += run->models[m]->fit_stale || run->models[m]->scores_stale;
    if (stale && ((analysis->needs | analysis->uses) & (DS_INPUT_FIT | DS_INPUT_SCORES | DS_INPUT_CURVE)))
        ds_run_note(run,
                    "The fits or scores of %zu of these models are stale: `dimscope compute` renews them.",
                    stale);
    if (run->model_count < all)
        ds_run_note(run, "This is of %zu of the %zu models: the others %s what it needs.", run->model_count,
                    all, run->request->where && *run->request->where ? "were not chosen, or lack" : "lack");
}

static bool finish(ds_run *run)
{
    note_caveats(run);
    if ((run->correlations &&
         !ds_run_add_table(run, "correlations", "Correlations with universality", run->correlations)) ||
        (run->summary && !ds_run_add_table(run, "summary", "Single figures", run->summary)) || run->failed)
        return false;
    for (size_t t = 0; t < run->findings.result.table_count; t++)
        if (!ds_table_check(run->findings.result.tables[t].table, run->err))
            return false;
    return true;
}

static bool keep_findings(const ds_run *run, const ds_analysis_status *status)
{
    const ds_request *request = run->request;
    ds_result_record record = {
        .key = ds_request_key(run->study, request),
        .made = ds_provenance_now(status->inputs, request->analysis->method, ds_blas_core()),
        .where = request->where,
        .settings = ds_new(run->arena, ds_setting, request->setting_count, run->err),
        .note_count = run->findings.note_count,
        .notes = run->findings.notes,
    };
    for (size_t i = 0; record.settings && i < request->setting_count; i++)
        if (!is_action(request, &request->settings[i]))
            record.settings[record.setting_count++] = request->settings[i];
    if (!record.settings)
        return false;
    if (run->resources.packed)
        return ds_result_pack(run->resources.packed, record, run->findings.result, run->err);
    return !run->resources.may_write ||
           ds_result_write(run->study->store, &record, &run->findings.result, run->err);
}

bool ds_analysis_obtain(const ds_study *study, const ds_analysis_status *status,
                        const ds_analysis_resources *resources, ds_findings *findings, ds_arena *arena,
                        ds_error *err)
{
    if (ds_analysis_is_reusable(status, resources->again)) {
        *findings = (ds_findings){.note_count = status->result->note_count, .notes = status->result->notes};
        return ds_result_read(study->store, status->result, &findings->result, arena, err);
    }
    ds_run run = {
        .study = study,
        .request = &status->request,
        .resources = *resources,
        .arena = arena,
        .err = err,
        .model_count = status->model_count,
        .models = status->models,
    };
    bool ok = ds_analysis_check_needs(status, err) && index_models(&run) &&
              FUNCTIONS[status->request.analysis - ds_analyses](&run) && finish(&run) &&
              keep_findings(&run, status);
    *findings = run.findings;
    return ok;
}

bool ds_run_other(ds_run *run, const char *name, const ds_setting *settings, const ds_progress *progress,
                  ds_result *result)
{
    ds_request request = {.analysis = ds_analysis_find(name, run->err), .where = run->request->where};
    size_t count = 0;
    while (settings[count].name)
        count++;
    if (!request.analysis || !(request.settings = ds_new(run->arena, ds_setting, count, run->err)))
        return false;
    for (const ds_setting *at = settings; at->name; at++) {
        const char *value = at->value ? at->value : ds_request_text(run->request, at->name);
        if (value)
            request.settings[request.setting_count++] = (ds_setting){at->name, value};
    }
    ds_analysis_resources resources = run->resources;
    resources.progress = progress;
    resources.packed = NULL;
    ds_analysis_status status;
    ds_findings findings;
    if (!ds_request_status(run->study, &request, &status, run->arena, run->err) ||
        !ds_analysis_obtain(run->study, &status, &resources, &findings, run->arena, run->err))
        return false;
    *result = findings.result;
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
    return bytes <= (double)run->resources.memory ||
           ds_fail(run->err, "analyze %s needs %s of memory and may use %s: raise --memory, or %s",
                   run->request->analysis->name, ds_size_text((uint64_t)bytes).text,
                   ds_size_text(run->resources.memory).text, way_out);
}

uint64_t ds_run_seed(const ds_run *run)
{
    return (uint64_t)ds_request_number(run->request, "seed");
}
