/* Waiting for an array. The store is held only while a result is taken in, so that another host can use it.
 */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/machine.h"
#include "base/small.h"
#include "jobs/slurm/files.h"

enum { LOOK_MICROSECONDS = 500000 };
/* A task may be about to be requeued, or its result slow to show on this host. */
enum { ANSWERS_THAT_CONFIRM_THE_END = 2 };
/* Clusters ask that squeue be run rarely, so the pause grows with the wait. */
static const double LEAST_PAUSE = 1, LONGEST_PAUSE = 120, PAUSE_SHARE = 0.2;

typedef struct {
    ds_job *job;
    const ds_job_record *record;
    char folder[PATH_MAX];

    ds_slurm_status status;
    double started, asked;
    int ends; /* answers in a row that showed no task left */
    bool silent;
} watching;

/* A controller that does not answer says nothing about the tasks, so the wait goes on. */
static void ask_if_due(watching *watch)
{
    double now = ds_clock();
    double pause = fmin(fmax(PAUSE_SHARE * (now - watch->started), LEAST_PAUSE), LONGEST_PAUSE);
    if (now - watch->asked < pause)
        return;

    ds_error err;
    bool answered = ds_slurm_ask(watch->record->array, &watch->status, &err);
    watch->asked = ds_clock();

    if (!answered && !watch->silent)
        ds_warn(watch->job->progress, "%s", err.message);
    watch->silent = !answered;

    if (answered && !watch->status.running && !watch->status.waiting)
        watch->ends++;
    else
        watch->ends = 0;
}

static bool has_arrivals(const watching *watch)
{
    for (size_t i = 0; i < watch->record->task_count; i++)
        if (ds_task_has_result(watch->folder, watch->record->tasks[i]))
            return true;
    return false;
}

static bool take_arrivals(const watching *watch, ds_error *err)
{
    ds_job *job = watch->job;
    if (!has_arrivals(watch))
        return true;

    if (!ds_job_take_hold(job, err))
        return false;
    bool ok = ds_slurm_take_in(job->store, job->progress, err);
    ds_job_let_go(job);
    return ok;
}

static size_t count_open(const watching *watch)
{
    size_t count = 0;

    for (size_t i = 0; i < watch->record->task_count; i++)
        count += ds_task_is_open(watch->folder, watch->record->tasks[i]);
    return count;
}

static bool report(const watching *watch, size_t open, ds_error *err)
{
    size_t all = watch->record->task_count;
    size_t arrived = all - open;

    return ds_progress_report(watch->job->progress, (double)arrived / (double)all, err,
                              "Slurm job %s: %zu of %zu in, %zu running, %zu waiting", watch->record->array,
                              arrived, all, watch->status.running, watch->status.waiting);
}

static void remove_logs(const watching *watch)
{
    const char *array = watch->record->array;
    int id_length = (int)strcspn(array, ";");

    for (size_t element = 0; element < watch->record->task_count; element++)
        unlink(ds_format(watch->job->arena, "%s/%.*s_%zu.log", watch->folder, id_length, array, element));
}

/* Withdraws the tasks that gave no result, and says which they were. */
static const char *give_up(const watching *watch)
{
    const ds_job_record *record = watch->record;
    ds_buffer names = {0};

    for (size_t i = 0; i < record->task_count; i++) {
        if (!ds_task_is_open(watch->folder, record->tasks[i]))
            continue;
        if (names.size)
            ds_buffer_text(&names, ", ");
        ds_task_withdraw(watch->folder, record->tasks[i], &names);
    }

    const char *mishap = watch->status.mishap;
    const char *text =
        ds_format(watch->job->arena,
                  "Slurm job %s ended%s%s without a result for %.500s. A rerun does only what is missing. "
                  "Logs are in %s; if there are none, the nodes cannot see it and need a --work-dir",
                  record->array, *mishap ? " with " : "", mishap, ds_buffer_string(&names), watch->folder);
    ds_buffer_free(&names);
    return text;
}

/* Only the job's present watcher may withdraw tasks, since a later job may have the same ones. */
static bool end_short(const watching *watch, const char **shortfall, ds_error *err)
{
    if (!ds_job_take_hold(watch->job, err))
        return false;

    *shortfall = give_up(watch);
    ds_job_let_go(watch->job);
    return true;
}

bool ds_slurm_watch(ds_job *job, const char **shortfall, ds_error *err)
{
    watching watch = {.job = job, .record = job->record, .started = ds_clock(), .asked = -INFINITY};

    *shortfall = NULL;
    if (!ds_exchange_find(job->store, watch.folder, err))
        return false;
    ds_job_let_go(job);

    for (;;) {
        /* Slurm is asked first, so that a result written just before its task's end is seen. */
        ask_if_due(&watch);
        if (!ds_is_directory(watch.folder))
            return ds_fail(err, "%s has gone, and Slurm job %s with it", watch.folder, watch.record->array);
        if (!take_arrivals(&watch, err))
            return false;

        size_t open = count_open(&watch);
        if (!open) {
            remove_logs(&watch);
            return true;
        }
        if (!report(&watch, open, err))
            return false;
        if (watch.ends >= ANSWERS_THAT_CONFIRM_THE_END)
            return end_short(&watch, shortfall, err);

        usleep(LOOK_MICROSECONDS);
    }
}
