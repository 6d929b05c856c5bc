#include "study/columns.h"

#include <math.h>
#include <time.h>

static void put_command(ds_table *table, const ds_job_record *job)
{
    ds_buffer command = {0};

    for (size_t i = 0; i < job->word_count; i++) {
        if (i)
            ds_buffer_text(&command, " ");
        ds_text_shell_word(&command, job->words[i]);
    }

    table->failed |= command.failed;
    ds_table_put_text(table, ds_buffer_string(&command));
    ds_buffer_free(&command);
}

static void put_times(ds_table *table, const ds_job_record *job)
{
    if (!job->started)
        return;
    ds_table_put_text(table, ds_time_text(job->started).text);

    uint64_t until = job->state == DS_JOB_RUNNING ? (uint64_t)time(NULL) : job->ended;
    if (until >= job->started)
        ds_table_put_text(table, ds_duration_text((double)(until - job->started)).text);
}

static void put_row(ds_table *table, const ds_job_record *job)
{
    ds_table_add_row(table);
    ds_table_put_number(table, (double)job->id);
    ds_table_put_text(table, ds_job_state_name(job->state));
    ds_table_put_number(table, job->fraction);

    if (isfinite(job->seconds_left))
        ds_table_put_text(table, ds_duration_text(job->seconds_left).text);
    else
        ds_table_put_text(table, NULL);

    put_command(table, job);
    ds_table_put_text(table, job->activity);
    put_times(table, job);
}

ds_table *ds_jobs_table(const ds_job_record *jobs, size_t count, ds_arena *arena, ds_error *err)
{
    static const ds_column columns[] = {
        {"id", "the job's number", DS_COLUMN_INTEGER, 0},
        {"state", "queued, running, done, failed, cancelled or interrupted", DS_COLUMN_TEXT, 0},
        {"progress", "the share that is done", DS_COLUMN_NUMBER, 2},
        {"time_left", "an estimate", DS_COLUMN_TEXT, 0},
        {"command", "what it was asked to do", DS_COLUMN_TEXT, 0},
        {"activity", "what it is doing, or why it failed", DS_COLUMN_TEXT, 0},
        {"started", "local time", DS_COLUMN_TEXT, 0},
        {"duration", "how long it has run", DS_COLUMN_TEXT, 0},
    };

    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    if (!table)
        return NULL;

    for (size_t i = 0; i < count; i++)
        put_row(table, &jobs[i]);
    return ds_table_finished(table, err);
}
