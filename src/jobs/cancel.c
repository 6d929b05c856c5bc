/* Stopping a job from another process. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/machine.h"
#include "jobs/engine.h"
#include "jobs/slurm/slurm.h"

enum { POLL_MICROSECONDS = 20000, GRACE_SECONDS = 20 };

typedef struct {
    ds_store *store;
    uint64_t id;
    const ds_progress *progress;
    ds_arena arena; /* of the latest look */
    uint64_t asked_pid;
    double asked_at;
} stopping;

static ds_job_record *look(stopping *stop, ds_error *err)
{
    if (!ds_progress_report(stop->progress, 0, err, "stopping job %" PRIu64, stop->id))
        return NULL;

    ds_arena_free(&stop->arena);
    stop->arena = (ds_arena){0};
    return ds_job_require(stop->store, stop->id, &stop->arena, err);
}

static bool runs_elsewhere(const ds_job_record *job)
{
    return job->pid && strcmp(ds_machine_host().text, job->host) != 0;
}

static bool send_signal(const ds_job_record *job, int number, ds_error *err)
{
    if (runs_elsewhere(job))
        return ds_fail(err, "job %" PRIu64 " runs on %s; cancel it there", job->id, job->host);

    if (kill((pid_t)job->pid, number) && errno != ESRCH)
        return ds_fail_errno(err, "cannot stop job %" PRIu64, job->id);
    return true;
}

/* Asks each worker once, and kills one that does not answer. */
static bool press(stopping *stop, const ds_job_record *job, ds_error *err)
{
    if (!job->pid)
        return true;

    if (job->pid != stop->asked_pid) {
        stop->asked_pid = job->pid;
        stop->asked_at = ds_clock();
        return send_signal(job, SIGTERM, err);
    }
    if (ds_clock() - stop->asked_at > GRACE_SECONDS)
        return send_signal(job, SIGKILL, err);
    return true;
}

static bool stop_here(stopping *stop, ds_error *err)
{
    ds_job_record *job = look(stop, err);
    while (job && ds_job_is_active(job)) {
        if (!press(stop, job, err))
            return false;
        usleep(POLL_MICROSECONDS);
        job = look(stop, err);
    }
    if (!job)
        return false;

    if (job->state == DS_JOB_INTERRUPTED)
        return ds_job_put_ended(stop->store, job, DS_JOB_CANCELLED, "", err);
    if (job->state == DS_JOB_DONE)
        ds_note(stop->progress, "job %" PRIu64 " was done already", job->id);
    return true;
}

/* So that no other is started meanwhile. One on another host is left alone, with *life at -1: it ends when it
 * next reads the record. */
static bool take_watchers_place(stopping *stop, int *life, ds_error *err)
{
    for (;;) {
        const ds_job_record *job = look(stop, err);
        if (!job)
            return false;
        if (!ds_job_claim(stop->store, job, life, err))
            return false;
        if (*life >= 0 || runs_elsewhere(job))
            return true;

        if (!press(stop, job, err))
            return false;
        usleep(POLL_MICROSECONDS);
    }
}

static bool end_array(stopping *stop, ds_error *err)
{
    ds_job_record *job = look(stop, err);
    if (!job)
        return false;
    if (!ds_job_goes_on(job))
        return true;

    if (!ds_slurm_cancel(job->array, err))
        return false;
    if (!ds_slurm_take_in(stop->store, stop->progress, err))
        return false;

    char folder[PATH_MAX];
    if (!ds_exchange_find(stop->store, folder, err))
        return false;
    for (size_t i = 0; i < job->task_count; i++)
        ds_task_withdraw(folder, job->tasks[i], NULL);

    return ds_job_put_ended(stop->store, job, DS_JOB_CANCELLED, "", err);
}

static bool stop_on_slurm(stopping *stop, ds_error *err)
{
    int life = -1;
    if (!take_watchers_place(stop, &life, err))
        return false;

    bool ok = end_array(stop, err);
    if (life >= 0)
        close(life);
    return ok;
}

bool ds_job_cancel(ds_store *store, const ds_job_record *record, const ds_progress *progress, ds_error *err)
{
    stopping stop = {.store = store, .id = record->id, .progress = progress};
    bool ok = false;

    if (ds_job_is_on_slurm(record))
        ok = stop_on_slurm(&stop, err);
    else
        ok = stop_here(&stop, err);

    ds_arena_free(&stop.arena);
    return ok;
}
