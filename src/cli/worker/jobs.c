/* The `jobs` commands that write. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/small.h"
#include "cli/worker/submit.h"

static bool cancel_named(ds_call *call, ds_error *err)
{
    const ds_job_record *job = ds_call_job_operand(call, err);
    if (!job)
        return false;
    if (!ds_job_goes_on(job))
        return ds_fail(err, "job %" PRIu64 " has ended already (%s)", job->id, ds_job_state_name(job->state));

    return ds_job_cancel(call->store, job, call->progress, err);
}

static bool cancel_all(ds_call *call, ds_error *err)
{
    ds_job_record *jobs = NULL;
    size_t count = 0;
    if (!ds_jobs_list(call->store, &call->arena, &jobs, &count, err))
        return false;

    /* The queued ones first, so that none of them starts. */
    bool any = false;
    for (size_t i = count; i-- > 0;) {
        if (!ds_job_goes_on(&jobs[i]))
            continue;
        if (!ds_job_cancel(call->store, &jobs[i], call->progress, err))
            return false;
        any = true;
    }

    if (!any)
        ds_note(call->progress, "no job is queued or running");
    return true;
}

static bool cancel(ds_call *call, ds_error *err)
{
    if (!ds_call_store(call, DS_WRITE, err))
        return false;

    if (call->operand_count)
        return cancel_named(call, err);
    return cancel_all(call, err);
}

const ds_command ds_command_jobs_cancel = {
    .operands = "[ID]",
    .most = 1,
    .details = "Without an ID, every job that is queued or running. What a job has finished is kept, and the "
               "same command resumes from there.",
    .run = cancel,
};

/* A request may name files relative to where it was made, so the store must not depend on the folder. */
static bool open_by_absolute_path(ds_call *call, ds_error *err)
{
    char path[PATH_MAX];
    if (realpath(call->store_path, path))
        call->store_path = ds_copy_text(&call->arena, path);

    return ds_call_store(call, DS_WRITE, err) != NULL;
}

static bool retry(ds_call *call, ds_error *err)
{
    if (!open_by_absolute_path(call, err))
        return false;

    const ds_job_record *job = ds_call_job_operand(call, err);
    if (!job)
        return false;
    if (ds_job_is_active(job))
        return ds_fail(err, "job %" PRIu64 " has not ended", job->id);

    if (ds_is_directory(job->directory) && chdir(job->directory))
        return ds_fail_errno(err, "cannot enter %s", job->directory);

    ds_job_request request;
    if (!ds_call_stored_job(call, job, &request, err))
        return false;
    if (!ds_call_resume_jobs(call, err))
        return false;
    return ds_call_submit(call, &request, DS_RUN_DETACHED, NULL, err);
}

const ds_command ds_command_jobs_retry = {
    .operands = "[ID]",
    .most = 1,
    .details = "Without an ID, the newest job. A fit resumes after its last finished alpha.",
    .run = retry,
};

static bool resume(ds_call *call, ds_error *err)
{
    ds_job_record *jobs = NULL;
    size_t count = 0;
    if (!ds_call_store(call, DS_WRITE, err))
        return false;
    if (!ds_jobs_list(call->store, &call->arena, &jobs, &count, err))
        return false;

    for (size_t i = 0; i < count; i++) {
        if (!ds_job_lacks_watcher(&jobs[i]))
            continue;

        ds_job_request request;
        if (!ds_call_stored_job(call, &jobs[i], &request, err))
            return false;
        if (!ds_job_restart(call->store, &jobs[i], &request, err))
            return false;
    }
    return true;
}

const ds_command ds_command_jobs_resume = {
    .details =
        "A worker on this host takes a Slurm job's results in as they arrive. If a logout or a restart "
        "has ended it, `jobs`, `compute` and the explorer run this by themselves.",
    .run = resume,
};
