/* Making and storing the request of `analyze`, in either program. */
#include "jobs/kinds/analysis.h"

#include "base/small.h"

static void code_analysis(ds_codec *codec, void *body)
{
    ds_analysis_job *job = body;

    ds_code_text(codec, &job->name);
    ds_code_optional_text(codec, &job->where);
    ds_code_bool(codec, &job->again);

    ds_code_list(codec, &job->settings, &job->setting_count);
    for (size_t i = 0; i < job->setting_count; i++) {
        ds_code_text(codec, &job->settings[i].name);
        ds_code_text(codec, &job->settings[i].value);
    }
}

const ds_job_form ds_analysis_form = {"analyze", sizeof(ds_analysis_job), code_analysis};

ds_job_request ds_analysis_job_new(const ds_request *request, bool again, ds_arena *arena)
{
    ds_job_request job = ds_job_request_new(&ds_analysis_form, arena);

    *(ds_analysis_job *)job.body = (ds_analysis_job){
        .name = request->analysis->name,
        .where = request->where,
        .setting_count = request->setting_count,
        .settings = request->settings,
        .again = again,
    };
    return job;
}

bool ds_analysis_job_at_rank(ds_job_request *job, const ds_request *request, size_t rank, ds_arena *arena,
                             ds_error *err)
{
    const char **words = ds_request_words(request, arena, err);
    if (!words)
        return false;

    *job = ds_analysis_job_new(request, false, arena);
    job->rank = rank;

    for (; *words; words++)
        ds_job_request_show(job, *words, arena);
    ds_job_request_show_option(job, "rank", ds_format(arena, "%zu", rank), arena);
    return true;
}
