/* The `jobs` commands that only read. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/call.h"
#include "study/tables.h"

/* A watcher that dies again and again, as of too little memory, must not be restarted for ever. */
enum { POLL_MICROSECONDS = 50000, MOST_RESUMPTIONS = 3 };

static bool list_jobs(ds_call *call, ds_error *err)
{
    ds_job_record *jobs = NULL;
    size_t count = 1;
    bool ok = ds_call_resume_jobs(call, err) &&
              (call->operand_count ? (jobs = ds_call_job_operand(call, err)) != NULL
                                   : ds_jobs_list(call->store, &call->arena, &jobs, &count, err));
    return ok && ds_call_print(call, ds_jobs_table(jobs, count, &call->arena, err), err);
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
    bool active;
    int resumptions;
} watch;

static bool ended_badly(const ds_job_record *job, ds_error *err)
{
    if (job->state != DS_JOB_FAILED && job->state != DS_JOB_INTERRUPTED)
        return false;
    ds_error_set(err, DS_FAILURE, "job %llu %s: %s", (unsigned long long)job->id,
                 job->state == DS_JOB_FAILED ? "failed" : "was interrupted", job->activity);
    return true;
}

static bool look(ds_call *call, watch *watched, ds_arena *arena, ds_error *err)
{
    ds_job_record *jobs = NULL;
    size_t count = 0;
    if (!ds_jobs_list(call->store, arena, &jobs, &count, err))
        return false;
    watched->active = false;
    for (size_t i = 0; i < count; i++) {
        const ds_job_record *job = &jobs[i];
        if (job->id < watched->first || job->id > watched->last)
            continue;
        if (ds_job_lacks_watcher(job) && watched->resumptions++ < MOST_RESUMPTIONS) {
            watched->active = true;
            return ds_call_resume_jobs(call, err);
        }
        if (ds_job_is_active(job)) {
            watched->active = true;
            return ds_progress_report(call->progress, job->fraction, err, "job %llu: %s",
                                      (unsigned long long)job->id, job->activity);
        }
    }
    for (size_t i = 0; i < count; i++)
        if (jobs[i].id >= watched->first && jobs[i].id <= watched->last && ended_badly(&jobs[i], err))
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

static bool wait_for_jobs(ds_call *call, ds_error *err)
{
    ds_job_record *jobs = NULL;
    size_t count = 0;
    watch watched = {.last = UINT64_MAX, .active = true};
    if (!ds_call_store(call, DS_READ, err) || !ds_jobs_list(call->store, &call->arena, &jobs, &count, err))
        return false;
    if (call->operand_count) {
        const ds_job_record *job = ds_call_job_operand(call, err);
        if (!job)
            return false;
        watched.first = watched.last = job->id;
    } else if (count) {
        watched.first = first_of_latest_batch(jobs, count);
    }
    for (;; usleep(POLL_MICROSECONDS)) {
        ds_arena arena = {0};
        bool ok = look(call, &watched, &arena, err);
        ds_arena_free(&arena);
        if (!ok || !watched.active)
            return ok;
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
    const ds_job_record *job = ds_call_store(call, DS_READ, err) ? ds_call_job_operand(call, err) : NULL;
    char *rest = job ? ds_arena_text(&call->arena, job->log, err) : NULL;
    if (!rest)
        return false;
    ds_buffer log = {0};
    for (const char *line; (line = strsep(&rest, "\n")) && rest;) {
        ds_text_printable(&log, line);
        ds_buffer_text(&log, "\n");
    }
    fputs(ds_buffer_string(&log), stdout);
    ds_buffer_free(&log);
    return true;
}

const ds_command ds_command_jobs_log = {
    .operands = "[ID]", .most = 1, .details = "Without an ID, that of the newest job.", .run = print_log};

static bool retry(ds_call *call, ds_error *err)
{
    const ds_job_record *job = ds_call_store(call, DS_READ, err) ? ds_call_job_operand(call, err) : NULL;
    const char **words = job ? ds_new(&call->arena, const char *, job->word_count + 2, err) : NULL;
    if (!words)
        return false;
    if (ds_job_is_active(job))
        return ds_fail(err, "job %llu has not ended", (unsigned long long)job->id);
    size_t before = 0;
    while (before < job->word_count && strcmp(job->words[before], "--") != 0)
        before++;
    memcpy(words, job->words, before * sizeof *words);
    words[before] = "--background";
    memcpy(words + before + 1, job->words + before, (job->word_count - before) * sizeof *words);
    char store[PATH_MAX];
    if (!realpath(call->store_path, store))
        return ds_fail_errno(err, "%s", call->store_path);
    /* The command may name files relative to where it was started. */
    if (ds_is_directory(job->directory) && chdir(job->directory))
        return ds_fail_errno(err, "cannot enter %s", job->directory);
    return ds_run_command(store, words, err);
}

const ds_command ds_command_jobs_retry = {
    .operands = "[ID]",
    .most = 1,
    .details = "Without an ID, the newest job. A fit resumes after its last finished alpha.",
    .run = retry,
};
