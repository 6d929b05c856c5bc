/* `extract` as a job. Its request is a ds_extract_request. */
#include "extract/extract.h"

#include "jobs/kind.h"

static void code_extract(ds_codec *codec, void *body)
{
    ds_extract_request *request = body;

    ds_code_text_list(codec, &request->networks, &request->network_count);
    ds_code_text_list(codec, &request->layers, &request->layer_count);
    ds_code_optional_text(codec, &request->name);
    ds_code_optional_text(codec, &request->pooling);
    ds_code_size(codec, &request->size);
    ds_code_bool(codec, &request->untrained);
    ds_code_bool(codec, &request->half);
    ds_code_size(codec, &request->seed);
    ds_code_text_list(codec, &request->weights, &request->weight_count);
    ds_code_optional_text(codec, &request->text);

    ds_code_optional_text(codec, &request->images);
    ds_code_optional_text(codec, &request->root);
    ds_code_optional_text(codec, &request->output);
    ds_code_bool(codec, &request->replace);
    ds_code_bool(codec, &request->outside);

    ds_code_optional_text(codec, &request->device);
    ds_code_size(codec, &request->batch);
    ds_code_bool(codec, &request->cells);
}

static bool plan_extract(ds_job *job, ds_job_plan *plan, ds_error *err)
{
    ds_extract_request *request = job->request.body;

    /* Not stored, since a retry may be by another installation. */
    request->program = ds_extract_program(job->arena);

    if (request->output)
        plan->queueing = DS_QUEUE_IF_DETACHED;
    if (request->output && job->mode == DS_RUN_HERE)
        return true;
    return ds_extract_check(job->store, request, err);
}

static bool run_extract(ds_job *job, const ds_job_plan *plan, ds_error *err)
{
    (void)plan;
    return ds_extract(job->store, job->request.body, job->pool, job->progress, err);
}

static const ds_job_form FORM = {"extract", sizeof(ds_extract_request), code_extract};

const ds_job_kind ds_extract_kind = {.form = &FORM, .plan = plan_extract, .run = run_extract};
