#include "jobs/kinds/heat.h"

static void code_heat(ds_codec *codec, void *body)
{
    ds_heat_job *job = body;

    ds_code_u64(codec, &job->model);
    ds_code_optional_text(codec, &job->root);
}

const ds_job_form ds_heat_form = {"heat", sizeof(ds_heat_job), code_heat};

ds_job_request ds_heat_job_new(const ds_model *model, const char *root, ds_arena *arena)
{
    ds_job_request job = ds_job_request_new(&ds_heat_form, arena);
    *(ds_heat_job *)job.body = (ds_heat_job){model->record->id, root};

    ds_job_request_show(&job, "export grid", arena);
    ds_job_request_show(&job, model->name, arena);
    ds_job_request_show_option(&job, "heat", NULL, arena);
    return job;
}
