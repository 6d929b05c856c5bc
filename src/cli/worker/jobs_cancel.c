#include <errno.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "dimscope/base/machine.h"
#include "dimscope/cli/call.h"

enum { POLL_MICROSECONDS = 20000, GRACE_SECONDS = 20 };

static bool send_signal(const ds_job_record *job, int number, ds_error *err)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    if (strcmp(host, job->host) != 0)
        return ds_fail(err, "job %llu runs on %s; cancel it there", (unsigned long long)job->id, job->host);
    return !kill((pid_t)job->pid, number) || errno == ESRCH ||
           ds_fail_errno(err, "cannot stop job %llu", (unsigned long long)job->id);
}

/* Asks once, kills a worker that does not answer, and returns when it has gone. */
static bool stop(ds_call *call, uint64_t id, ds_error *err)
{
    double asked = NAN;
    for (bool ok = true, active = true; active; usleep(POLL_MICROSECONDS)) {
        ds_arena arena = {0};
        ds_job_record *job = ds_job_require(call->store, id, &arena, err);
        ok = job && ds_progress_report(call->progress, 0, err, "stopping job %llu", (unsigned long long)id);
        active = ok && ds_job_is_active(job);
        if (active && job->pid && isnan(asked)) {
            asked = ds_clock();
            ok = send_signal(job, SIGTERM, err);
        } else if (active && ds_clock() - asked > GRACE_SECONDS) {
            ok = send_signal(job, SIGKILL, err);
        } else if (ok && job->state == DS_JOB_INTERRUPTED) {
            job->state = DS_JOB_CANCELLED;
            job->activity = "";
            job->ended = (uint64_t)time(NULL);
            ok = ds_record_put(call->store, &ds_job_type, job, err);
        } else if (ok && job->state == DS_JOB_DONE) {
            ds_note(call->progress, "job %llu was done already", (unsigned long long)id);
        }
        ds_arena_free(&arena);
        if (!ok)
            return false;
    }
    return true;
}

static bool cancel(ds_call *call, ds_error *err)
{
    if (!ds_call_store(call, DS_WRITE, err))
        return false;
    if (call->operand_count) {
        const ds_job_record *job = ds_call_job_operand(call, err);
        if (job && !ds_job_is_active(job))
            return ds_fail(err, "job %llu has ended already (%s)", (unsigned long long)job->id,
                           ds_job_state_name(job->state));
        return job && stop(call, job->id, err);
    }
    ds_job_record *jobs = NULL;
    size_t count = 0, stopped = 0;
    if (!ds_jobs_list(call->store, &call->arena, &jobs, &count, err))
        return false;
    /* The queued ones first, so that none of them starts. */
    for (size_t i = count; i-- > 0;) {
        if (ds_job_is_active(&jobs[i]) && !stop(call, jobs[i].id, err))
            return false;
        stopped += ds_job_is_active(&jobs[i]);
    }
    if (!stopped)
        ds_note(call->progress, "no job is queued or running");
    return true;
}

const ds_command ds_command_jobs_cancel = {
    .operands = "[ID]",
    .most = 1,
    .details = "Without an ID, every job that is queued or running. What a job has finished is kept, and the "
               "same command resumes from there.",
    .run = cancel,
};
