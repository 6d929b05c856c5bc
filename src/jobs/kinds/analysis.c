/* An analysis as a job. */
#include "jobs/kinds/analysis.h"

#include "analysis/run.h"
#include "base/small.h"
#include "jobs/kind.h"

static bool assess(ds_job *job, ds_analysis_status *status, ds_error *err)
{
    const ds_analysis_job *asked = job->request.body;
    ds_request request = {
        .analysis = ds_analysis_find(asked->name, err),
        .where = asked->where,
        .setting_count = asked->setting_count,
        .settings = asked->settings,
    };

    if (!request.analysis)
        return false;
    if (!ds_request_check(&request, err))
        return false;
    if (!ds_job_load_study(job, err))
        return false;
    if (!ds_request_status(job->study, &request, status, job->arena, err))
        return false;
    return ds_analysis_check_needs(status, err);
}

static bool plan_analysis(ds_job *job, ds_job_plan *plan, ds_error *err)
{
    const ds_analysis_job *asked = job->request.body;
    ds_analysis_status *status = ds_one(job->arena, ds_analysis_status);
    if (!assess(job, status, err))
        return false;

    plan->work = status;
    plan->analysis = asked->name;

    if (asked->packed || ds_analysis_is_reusable(status, asked->again)) {
        plan->queueing = DS_QUEUE_NEVER;
    } else if (ds_store_is_read_only(job->store)) {
        ds_warn(job->progress, "the store is read-only, so the result will not be kept");
        plan->queueing = DS_QUEUE_IF_DETACHED;
    } else if (!status->request.analysis->is_long) {
        plan->queueing = DS_QUEUE_IF_DETACHED;
    }
    return true;
}

static bool run_analysis(ds_job *job, const ds_job_plan *plan, ds_error *err)
{
    const ds_analysis_job *asked = job->request.body;
    const ds_analysis_status *status = plan->work;
    ds_analysis_outcome *findings = ds_one(job->arena, ds_analysis_outcome);
    ds_analysis_resources resources = {
        .pool = job->pool,
        .progress = job->progress,
        .memory = job->memory,
        .again = asked->again,
        .may_write = !ds_store_is_read_only(job->store),
        .packed = asked->packed,
    };

    /* A stored result would not be packed. */
    if (asked->packed && status->state == DS_READY)
        resources.again = true;

    if (!ds_analysis_obtain(job->study, status, &resources, findings, job->arena, err))
        return false;

    /* A detached job has nobody to present them to, so its log gets the findings. */
    if (job->record && job->mode == DS_RUN_DETACHED)
        for (size_t i = 0; i < findings->note_count; i++)
            ds_note(job->progress, "%s", findings->notes[i]);

    job->outcome = findings;
    return true;
}

const ds_job_kind ds_analysis_kind = {.form = &ds_analysis_form, .plan = plan_analysis, .run = run_analysis};
