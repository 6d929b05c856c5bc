#include <errno.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/machine.h"
#include "cli/call.h"
#include "jobs/slurm/slurm.h"

enum { POLL_MICROSECONDS = 20000, GRACE_SECONDS = 20 };

static bool send_signal(const ds_job_record *job, int number, ds_error *err)
{
    if (strcmp(ds_machine_host().text, job->host) != 0)
        return ds_fail(err, "job %llu runs on %s; cancel it there", (unsigned long long)job->id, job->host);
    return !kill((pid_t)job->pid, number) || errno == ESRCH ||
           ds_fail_errno(err, "cannot stop job %llu", (unsigned long long)job->id);
}

static bool mark_cancelled(ds_store *store, ds_job_record *job, ds_error *err)
{
    job->state = DS_JOB_CANCELLED;
    job->activity = "";
    job->seconds_left = NAN;
    job->ended = (uint64_t)time(NULL);
    return ds_record_put(store, &ds_job_type, job, err);
}

static bool end_array(ds_call *call, ds_job_record *job, ds_error *err)
{
    char folder[PATH_MAX];
    if (!ds_slurm_cancel(job->array, err) || !ds_slurm_take_in(call->store, call->progress, err) ||
        !ds_exchange_find(call->store, folder, err))
        return false;
    for (size_t i = 0; i < job->task_count; i++)
        ds_task_withdraw(folder, job->tasks[i], NULL);
    return mark_cancelled(call->store, job, err);
}

/* Takes the watcher's place first, so that no other is started meanwhile. */
static bool stop_on_slurm(ds_call *call, uint64_t id, ds_error *err)
{
    int life = -1;
    for (uint64_t asked = 0; life < 0; usleep(POLL_MICROSECONDS)) {
        const ds_job_record *job = ds_job_require(call->store, id, &call->arena, err);
        if (!job || !ds_job_claim(call->store, job, &life, err) ||
            (life < 0 &&
             !ds_progress_report(call->progress, 0, err, "stopping job %llu", (unsigned long long)id)) ||
            (life < 0 && job->pid && job->pid != asked && !send_signal(job, SIGTERM, err)))
            return false;
        asked = job->pid;
    }
    ds_job_record *job = ds_job_require(call->store, id, &call->arena, err);
    bool ok = job && (!ds_job_is_active(job) || end_array(call, job, err));
    close(life);
    return ok;
}

/* Asks once, kills a worker that does not answer, and returns when it has gone. */
static bool stop_here(ds_call *call, uint64_t id, ds_error *err)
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
            ok = mark_cancelled(call->store, job, err);
        } else if (ok && job->state == DS_JOB_DONE) {
            ds_note(call->progress, "job %llu was done already", (unsigned long long)id);
        }
        ds_arena_free(&arena);
        if (!ok)
            return false;
    }
    return true;
}

static bool stop(ds_call *call, const ds_job_record *job, ds_error *err)
{
    return (job->task_count ? stop_on_slurm : stop_here)(call, job->id, err);
}

static bool cancel(ds_call *call, ds_error *err)
{
    if (!ds_call_store(call, DS_WRITE, err))
        return false;
    if (call->operand_count) {
        const ds_job_record *job = ds_call_job_operand(call, err);
        if (job && !ds_job_goes_on(job))
            return ds_fail(err, "job %llu has ended already (%s)", (unsigned long long)job->id,
                           ds_job_state_name(job->state));
        return job && stop(call, job, err);
    }
    ds_job_record *jobs = NULL;
    size_t count = 0, stopped = 0;
    if (!ds_jobs_list(call->store, &call->arena, &jobs, &count, err))
        return false;
    /* The queued ones first, so that none of them starts. */
    for (size_t i = count; i-- > 0;) {
        if (ds_job_goes_on(&jobs[i]) && !stop(call, &jobs[i], err))
            return false;
        stopped += ds_job_goes_on(&jobs[i]);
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
