/* `describe` as a job. Its request is a ds_words_request. */
#include "extract/describe.h"

#include "jobs/kind.h"
#include "meaning/naming.h"

static void code_describe(ds_codec *codec, void *body)
{
    ds_words_request *request = body;

    ds_code_optional_text(codec, &request->network);
    ds_code_text_list(codec, &request->given, &request->given_count);
    ds_code_optional_text(codec, &request->from);

    ds_code_optional_text(codec, &request->run.images);
    ds_code_optional_text(codec, &request->run.root);
    ds_code_optional_text(codec, &request->run.output);
    ds_code_bool(codec, &request->run.replace);

    ds_code_optional_text(codec, &request->run.device);
    ds_code_bool(codec, &request->run.half);
    ds_code_size(codec, &request->run.batch);
}

static bool plan_describe(ds_job *job, ds_job_plan *plan, ds_error *err)
{
    ds_words_request *request = job->request.body;
    request->run.program = ds_extract_program(job->arena);

    if (request->run.output)
        plan->queueing = DS_QUEUE_IF_DETACHED;
    return ds_words_check(job->store, request, err);
}

static bool run_describe(ds_job *job, const ds_job_plan *plan, ds_error *err)
{
    const double nearly_done = 0.95;
    const ds_words_request *request = job->request.body;
    ds_progress describing = ds_progress_part(job->progress, 0, nearly_done);
    ds_progress naming = ds_progress_part(job->progress, nearly_done, 1);
    (void)plan;

    if (!ds_words_make(job->store, request, job->pool, &describing, err))
        return false;
    if (request->run.output)
        return true;
    return ds_names_renew(job->store, job->memory, job->pool, &naming, err);
}

static const ds_job_form FORM = {"describe", sizeof(ds_words_request), code_describe};

const ds_job_kind ds_describe_kind = {.form = &FORM, .plan = plan_describe, .run = run_describe};
