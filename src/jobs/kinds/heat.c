/* The pass that a model's heat maps need, as a job. */
#include "jobs/kinds/heat.h"

#include "extract/heat.h"
#include "jobs/kind.h"
#include "study/heat.h"

static ds_extract_request options_of(const ds_job *job)
{
    const ds_heat_job *body = job->request.body;
    return (ds_extract_request){.root = body->root, .batch = DS_DEFAULT_BATCH};
}

static void suggest_another(const ds_study *study, ds_error *err)
{
    for (size_t i = 0; i < study->model_count; i++) {
        if (ds_model_has_heat(study, &study->models[i])) {
            ds_error reason = *err;
            ds_error_set(err, reason.kind, "%s has heat maps, but not %s", study->models[i].name,
                         reason.message);
            return;
        }
    }
}

static bool plan_heat(ds_job *job, ds_job_plan *plan, ds_error *err)
{
    const ds_heat_job *body = job->request.body;
    const ds_study *study = ds_job_load_study(job, err);
    if (!study)
        return false;

    const ds_model *model = ds_study_find_id(study, body->model);
    if (!model)
        return ds_fail(err, "the model was removed meanwhile");
    plan->work = (void *)model->record;

    if (ds_model_has_heat(study, model)) {
        plan->queueing = DS_QUEUE_NEVER;
        return true;
    }

    ds_extract_request options = options_of(job);
    if (ds_heat_check(job->store, model->record, &options, err))
        return true;

    suggest_another(study, err);
    return false;
}

static bool run_heat(ds_job *job, const ds_job_plan *plan, ds_error *err)
{
    const ds_model_record *model = plan->work;
    ds_extract_request options = options_of(job);

    ds_progress progress = ds_progress_part(job->progress, 0, 1);
    progress.subject = model->name;
    return ds_heat_make(job->store, model, &options, job->pool, &progress, err);
}

const ds_job_kind ds_heat_kind = {.form = &ds_heat_form, .plan = plan_heat, .run = run_heat};
