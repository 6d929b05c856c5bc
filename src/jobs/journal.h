/* The record of the job that this process runs, kept up with its progress and messages. For the engine. */
#ifndef DIMSCOPE_JOBS_JOURNAL_H
#define DIMSCOPE_JOBS_JOURNAL_H

#include "base/machine.h"
#include "jobs/kind.h"

typedef struct ds_journal {
    ds_job *job;
    ds_job_record record;
    int life; /* the job counts as alive while this descriptor is open */
    const char *store_path;

    const ds_progress *listener; /* the caller's, which hears everything too */
    ds_progress progress;
    double started, estimate;

    ds_buffer log;
    char activity[sizeof((ds_error *)0)->message];
    ds_host host;
    double saved_at;
    bool has_news;    /* lines, or a watcher's activity, that are not saved yet */
    bool is_replaced; /* another process has ended the job or taken it over, so nothing more is written */
} ds_journal;

/* Makes this process the job's worker, and passes the job's progress through the journal. */
ds_journal *ds_journal_open(ds_job *job, const ds_job_record *record, int life);
bool ds_journal_save(ds_journal *journal, ds_error *err);
/* Records the outcome. The life ends with the process, once that has let go of the store too. */
void ds_journal_close(ds_journal *journal, bool ok, const ds_error *err);

#endif
