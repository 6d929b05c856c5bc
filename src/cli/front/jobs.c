/* The `jobs` commands that only read. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/small.h"
#include "cli/call.h"
#include "study/tables.h"

/* A watcher that dies again and again, as of too little memory, must not be restarted for ever. */
enum { POLL_MICROSECONDS = 50000, MOST_RESUMPTIONS = 3 };

static bool list_jobs(ds_call *call, ds_error *err)
{
    if (!ds_call_resume_jobs(call, err))
        return false;

    ds_job_record *jobs = NULL;
    size_t count = 1;
    if (call->operand_count) {
        jobs = ds_call_job_operand(call, err);
        if (!jobs)
            return false;
    } else if (!ds_jobs_list(call->store, &call->arena, &jobs, &count, err)) {
        return false;
    }

    return ds_call_print(call, ds_jobs_table(jobs, count, &call->arena, err), err);
}

const ds_command ds_command_jobs = {
    .operands = "[ID]",
    .most = 1,
    .details = "Jobs run one at a time, in order. The last 50 are kept. See also `jobs wait`, `jobs log`, "
               "`jobs cancel` and `jobs retry`.",
    .options = (const ds_option[]){DS_OPTIONS_TABLE, {0}},
    .run = list_jobs,
};

typedef struct {
    uint64_t first, last; /* ids */
    bool has_ended;
    int resumptions;
} waiting;

static bool is_awaited(const waiting *wait, const ds_job_record *job)
{
    return job->id >= wait->first && job->id <= wait->last;
}

static bool check_outcome(const ds_job_record *job, ds_error *err)
{
    if (job->state == DS_JOB_FAILED)
        return ds_fail(err, "job %" PRIu64 " failed: %s", job->id, job->activity);
    if (job->state == DS_JOB_INTERRUPTED)
        return ds_fail(err, "job %" PRIu64 " was interrupted: %s", job->id, job->activity);
    return true;
}

static bool look(ds_call *call, waiting *wait, ds_arena *arena, ds_error *err)
{
    ds_job_record *jobs = NULL;
    size_t count = 0;
    if (!ds_jobs_list(call->store, arena, &jobs, &count, err))
        return false;

    for (size_t i = 0; i < count; i++) {
        const ds_job_record *job = &jobs[i];
        if (!is_awaited(wait, job))
            continue;

        if (ds_job_lacks_watcher(job) && wait->resumptions < MOST_RESUMPTIONS) {
            wait->resumptions++;
            return ds_call_resume_jobs(call, err);
        }
        if (ds_job_is_active(job))
            return ds_progress_report(call->progress, job->fraction, err, "job %" PRIu64 ": %s", job->id,
                                      job->activity);
    }

    wait->has_ended = true;
    for (size_t i = 0; i < count; i++)
        if (is_awaited(wait, &jobs[i]) && !check_outcome(&jobs[i], err))
            return false;
    return true;
}

/* From the oldest job that was still going when the newest was added: those were started together. */
static uint64_t first_of_latest_batch(const ds_job_record *jobs, size_t count)
{
    size_t first = count - 1;

    while (first > 0 && jobs[first].queued_behind)
        first--;
    return jobs[first].id;
}

static bool choose_awaited(ds_call *call, waiting *wait, ds_error *err)
{
    if (call->operand_count) {
        const ds_job_record *job = ds_call_job_operand(call, err);
        if (!job)
            return false;

        *wait = (waiting){.first = job->id, .last = job->id};
        return true;
    }

    ds_job_record *jobs = NULL;
    size_t count = 0;
    if (!ds_jobs_list(call->store, &call->arena, &jobs, &count, err))
        return false;

    *wait = (waiting){.last = UINT64_MAX};
    if (count)
        wait->first = first_of_latest_batch(jobs, count);
    return true;
}

static bool wait_for_jobs(ds_call *call, ds_error *err)
{
    waiting wait;
    if (!ds_call_store(call, DS_READ, err))
        return false;
    if (!choose_awaited(call, &wait, err))
        return false;

    for (;;) {
        ds_arena arena = {0};
        bool ok = look(call, &wait, &arena, err);
        ds_arena_free(&arena);

        if (!ok || wait.has_ended)
            return ok;
        usleep(POLL_MICROSECONDS);
    }
}

const ds_command ds_command_jobs_wait = {
    .operands = "[ID]",
    .most = 1,
    .details = "Exits with 1 if the job failed or was interrupted. Without an ID, waits for all jobs, and "
               "answers for the newest and for those that it had to queue behind.",
    .run = wait_for_jobs,
};

static bool print_log(ds_call *call, ds_error *err)
{
    if (!ds_call_store(call, DS_READ, err))
        return false;
    const ds_job_record *job = ds_call_job_operand(call, err);
    if (!job)
        return false;

    ds_buffer log = {0};
    char *rest = ds_copy_text(&call->arena, job->log);
    while (strchr(rest, '\n')) {
        ds_text_printable(&log, strsep(&rest, "\n"));
        ds_buffer_text(&log, "\n");
    }

    fputs(ds_buffer_string(&log), stdout);
    ds_buffer_free(&log);
    return true;
}

const ds_command ds_command_jobs_log = {
    .operands = "[ID]",
    .most = 1,
    .details = "Without an ID, that of the newest job.",
    .run = print_log,
};
