#include "jobs/journal.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/small.h"
#include "jobs/allowance.h"

enum { LONGEST_LOG = 32768, STORE_POLL_MICROSECONDS = 500000 };
static const double SECONDS_BETWEEN_SAVES = 1, SECONDS_BEFORE_NEWS = 0.1;

bool ds_journal_save(ds_journal *journal, ds_error *err)
{
    journal->record.log = ds_buffer_string(&journal->log);
    journal->record.activity = journal->activity;
    journal->saved_at = ds_clock();
    journal->has_news = false;

    return ds_record_put(journal->job->store, &ds_job_type, &journal->record, err);
}

/* Where locks do not cross hosts, a login on another one may have cancelled the job, or watches it now. */
static bool is_still_ours(const ds_journal *journal)
{
    ds_arena arena = {0};
    ds_error ignored;
    ds_job_record *now = NULL;

    ds_record_get(journal->job->store, &ds_job_type, journal->record.key, &arena, &now, &ignored);
    bool has_our_worker = now && now->pid == journal->record.pid && !strcmp(now->host, journal->host.text);
    bool ours = has_our_worker && ds_job_is_active(now);

    ds_arena_free(&arena);
    return ours;
}

static bool try_to_hold(ds_journal *journal, ds_error *err)
{
    ds_job *job = journal->job;
    if (job->store)
        return true;

    job->store = ds_store_open(journal->store_path, DS_WRITE, NULL, err);
    if (!job->store)
        return false;

    if (!is_still_ours(journal))
        journal->is_replaced = true;
    return true;
}

void ds_job_let_go(ds_job *job)
{
    ds_error ignored;
    if (job->store && job->journal->has_news && !job->journal->is_replaced)
        ds_journal_save(job->journal, &ignored);

    ds_study_free(job->study);
    job->study = NULL;
    ds_store_close(job->store);
    job->store = NULL;
}

bool ds_job_take_hold(ds_job *job, ds_error *err)
{
    ds_journal *journal = job->journal;

    while (!try_to_hold(journal, err)) {
        if (err->kind != DS_IN_USE)
            return false;
        if (!ds_progress_report(journal->listener, journal->record.fraction, err, "waiting for the store"))
            return false;
        usleep(STORE_POLL_MICROSECONDS);
    }

    if (journal->is_replaced)
        ds_error_set(err, DS_CANCELLED, "cancelled");
    return !journal->is_replaced;
}

/* Work goes on if its progress cannot be recorded; it fails when its result cannot. */
static void save_if_due(ds_journal *journal)
{
    ds_error ignored;
    double pause = journal->has_news ? SECONDS_BEFORE_NEWS : SECONDS_BETWEEN_SAVES;
    if (journal->is_replaced || ds_clock() - journal->saved_at < pause)
        return;

    if (journal->job->store) {
        ds_journal_save(journal, &ignored);
        return;
    }

    /* A watcher opens the store only for news, which letting go saves. */
    if (journal->has_news && try_to_hold(journal, &ignored))
        ds_job_let_go(journal->job);
}

static bool on_report(void *context, double fraction, const char *activity)
{
    ds_journal *journal = context;

    if (ds_job_is_on_slurm(&journal->record) && strcmp(activity, journal->activity) != 0)
        journal->has_news = true;
    snprintf(journal->activity, sizeof journal->activity, "%s", activity);
    journal->record.fraction = fraction;
    journal->record.seconds_left =
        ds_seconds_left(fraction, ds_clock() - journal->started, journal->estimate);
    save_if_due(journal);

    bool goes_on = journal->listener->report(journal->listener->context, fraction, activity);
    return goes_on && !journal->is_replaced;
}

/* Drops the older half, at a line's end. */
static void shorten(ds_buffer *log)
{
    const char *kept = strchr(log->data + log->size - LONGEST_LOG / 2, '\n') + 1;

    log->size -= (size_t)(kept - log->data);
    memmove(log->data, kept, log->size + 1);
}

static void add_line(ds_journal *journal, const char *prefix, const char *line)
{
    ds_buffer *log = &journal->log;

    ds_buffer_text(log, prefix);
    ds_text_printable(log, line);
    ds_buffer_text(log, "\n");
    if (log->size > LONGEST_LOG && !log->failed)
        shorten(log);

    journal->has_news = true;
}

static void on_message(void *context, bool warning, const char *message)
{
    ds_journal *journal = context;

    journal->listener->say(journal->listener->context, warning, message);
    add_line(journal, warning ? "warning: " : "", message);
    save_if_due(journal);
}

ds_journal *ds_journal_open(ds_job *job, const ds_job_record *record, int life)
{
    ds_journal *journal = ds_one(job->arena, ds_journal);
    *journal = (ds_journal){
        .job = job,
        .record = *record,
        .life = life,
        .store_path = ds_copy_text(job->arena, ds_store_path(job->store)),
        .listener = job->progress,
        .progress = {.report = on_report, .say = on_message, .context = journal, .to = 1},
        .started = ds_clock(),
        .host = ds_machine_host(),
    };
    journal->record.pid = (uint64_t)getpid();
    journal->record.host = journal->host.text;
    if (record->log)
        ds_buffer_text(&journal->log, record->log);

    job->journal = journal;
    job->record = &journal->record;
    job->progress = &journal->progress;
    return journal;
}

static void record_outcome(ds_journal *journal, bool ok, const ds_error *err)
{
    ds_error ignored;
    ds_job_state state = DS_JOB_DONE;
    const char *why = "";

    if (!ok && err->kind == DS_CANCELLED) {
        state = DS_JOB_CANCELLED;
    } else if (!ok) {
        state = DS_JOB_FAILED;
        why = err->message;
    }
    if (!ok)
        add_line(journal, "", err->message);

    journal->record.log = ds_buffer_string(&journal->log);
    ds_job_put_ended(journal->job->store, &journal->record, state, why, &ignored);
}

void ds_journal_close(ds_journal *journal, bool ok, const ds_error *err)
{
    ds_error ignored;
    ds_job *job = journal->job;

    /* A signal may be a logout, which must not end the work on the cluster; `jobs cancel` does that. */
    bool goes_on = ds_job_is_on_slurm(&journal->record) && !ok && err->kind == DS_CANCELLED;
    if (!goes_on && ds_job_take_hold(job, &ignored))
        record_outcome(journal, ok, err);
    if (goes_on && job->store && !journal->is_replaced)
        ds_journal_save(journal, &ignored);

    ds_buffer_free(&journal->log);
    job->progress = journal->listener;
}
