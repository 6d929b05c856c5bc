#include "store/job.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "store/environment.h"

enum { KEPT_JOBS = 50 };

/* Release 0.1 kept only a job's words. What a listing needs is read off them here, without a write; the
 * request is made from them when the job is next run. */
static void migrate_words(ds_job_record *job)
{
    job->kind = "";
    job->analysis = "";
    job->request_size = 0;
    job->request = NULL;

    if (job->word_count > 0)
        job->kind = job->words[0];
    if (job->word_count > 1 && !strcmp(job->kind, "analyze"))
        job->analysis = job->words[1];
}

static void code_job(ds_codec *codec, void *record)
{
    ds_job_record *job = record;

    ds_code_u32(codec, &job->state);
    ds_code_size(codec, &job->word_count);
    ds_code_texts(codec, &job->words, job->word_count);
    ds_code_text(codec, &job->directory);
    ds_code_text(codec, &job->host);
    ds_code_u64(codec, &job->pid);
    ds_code_bool(codec, &job->queued_behind);

    ds_code_u64(codec, &job->rank);
    ds_code_size(codec, &job->model_count);
    ds_code_array(codec, &job->models, job->model_count);

    ds_code_u64(codec, &job->created);
    ds_code_u64(codec, &job->started);
    ds_code_u64(codec, &job->ended);
    ds_code_double(codec, &job->fraction);
    ds_code_double(codec, &job->seconds_left);
    ds_code_text(codec, &job->activity);
    ds_code_text(codec, &job->log);

    ds_code_text(codec, &job->array);
    ds_code_size(codec, &job->task_count);
    ds_code_array(codec, &job->tasks, job->task_count);

    if (codec->failed)
        return;
    if (!ds_code_has_more(codec)) {
        migrate_words(job);
        return;
    }

    ds_code_text(codec, &job->kind);
    ds_code_text(codec, &job->analysis);
    ds_code_size(codec, &job->request_size);
    ds_code_array(codec, &job->request, job->request_size);
}

const ds_record_type ds_job_type = {
    .tag = 'J',
    .name = "job",
    .size = sizeof(ds_job_record),
    .code = code_job,
    .derived = true,
    .quiet = true,
};

const char *ds_job_state_name(ds_job_state state)
{
    static const char *const names[] = {"queued", "running", "done", "failed", "cancelled", "interrupted"};

    return (size_t)state < DS_COUNT(names) ? names[state] : "unknown";
}

bool ds_job_is_active(const ds_job_record *job)
{
    return job->state == DS_JOB_QUEUED || job->state == DS_JOB_RUNNING;
}

bool ds_job_is_on_slurm(const ds_job_record *job)
{
    return job->task_count > 0;
}

bool ds_job_lacks_watcher(const ds_job_record *job)
{
    return ds_job_is_on_slurm(job) && job->state == DS_JOB_INTERRUPTED;
}

bool ds_job_goes_on(const ds_job_record *job)
{
    return ds_job_is_active(job) || ds_job_lacks_watcher(job);
}

/* The bytes of local jobs are the queue too, and a wait for the cluster must not hold that up. */
static uint64_t life_byte(const ds_job_record *job)
{
    if (ds_job_is_on_slurm(job))
        return DS_FIRST_WATCHER_BYTE + job->id;
    return DS_FIRST_JOB_BYTE + job->id;
}

/* For a job that was read as active, and whose worker has gone. It may have ended well in between. */
static bool settle_without_worker(ds_store *store, ds_job_record *job, ds_arena *arena, ds_error *err)
{
    ds_job_record *latest = NULL;
    if (!ds_record_get(store, &ds_job_type, job->key, arena, &latest, err))
        return false;
    if (latest)
        *job = *latest;
    if (!ds_job_is_active(job))
        return true;

    job->state = DS_JOB_INTERRUPTED;
    job->seconds_left = NAN;
    if (ds_job_is_on_slurm(job))
        job->activity = "Slurm goes on, but nothing takes its results in; see `jobs resume`";
    else
        job->activity = "its worker was killed; run it again to resume";
    return true;
}

bool ds_jobs_list(ds_store *store, ds_arena *arena, ds_job_record **jobs, size_t *count, ds_error *err)
{
    if (!ds_record_list(store, &ds_job_type, DS_KEY(0), 0, arena, jobs, count, err))
        return false;

    for (size_t i = 0; i < *count; i++) {
        ds_job_record *job = &(*jobs)[i];
        if (!ds_job_is_active(job) || ds_lock_is_held(store->locks, life_byte(job), 1))
            continue;
        if (!settle_without_worker(store, job, arena, err))
            return false;
    }
    return true;
}

ds_job_record *ds_job_require(ds_store *store, uint64_t id, ds_arena *arena, ds_error *err)
{
    ds_job_record *jobs = NULL;
    size_t count = 0;
    if (!ds_jobs_list(store, arena, &jobs, &count, err))
        return NULL;

    if (!id && count)
        return &jobs[count - 1];
    for (size_t i = 0; i < count; i++)
        if (jobs[i].id == id)
            return &jobs[i];

    if (id)
        ds_error_set(err, DS_FAILURE, "%s has no job %" PRIu64 "; `dimscope jobs` lists them", store->path,
                     id);
    else
        ds_error_set(err, DS_FAILURE, "%s has no jobs", store->path);
    return NULL;
}

typedef struct {
    ds_job_record *job;
    int life;
    ds_arena arena;
} addition;

static bool forget_oldest(ds_store *store, const ds_job_record *jobs, size_t count, ds_error *err)
{
    for (size_t i = 0; i + KEPT_JOBS <= count; i++) {
        if (ds_job_goes_on(&jobs[i]))
            continue;
        if (!ds_record_delete(store, &ds_job_type, jobs[i].key, 1, err))
            return false;
    }
    return true;
}

/* The first id from `least` on whose byte no worker holds. */
static bool take_id(const ds_store *store, const addition *work, uint64_t least, ds_error *err)
{
    ds_job_record *job = work->job;

    /* A transaction that is run again has taken one already. */
    ds_lock(work->life, F_UNLCK, life_byte(job), false);

    job->id = least;
    while (!ds_lock(work->life, F_WRLCK, life_byte(job), false)) {
        if (!ds_lock_is_held(work->life, life_byte(job), 1))
            return ds_fail(err, "cannot lock %s", store->path);
        job->id++;
    }
    return true;
}

static bool add_job(ds_store *store, void *context, ds_error *err)
{
    addition *work = context;
    ds_job_record *jobs = NULL;
    size_t count = 0;

    if (!ds_jobs_list(store, &work->arena, &jobs, &count, err))
        return false;
    if (!forget_oldest(store, jobs, count, err))
        return false;

    uint64_t newest = count ? jobs[count - 1].id : 0;
    if (!take_id(store, work, newest + 1, err))
        return false;

    work->job->queued_behind = false;
    for (size_t i = 0; i < count; i++)
        work->job->queued_behind |= ds_job_is_active(&jobs[i]);
    return ds_record_put(store, &ds_job_type, work->job, err);
}

bool ds_job_add(ds_store *store, ds_job_record *job, int *life, ds_error *err)
{
    addition work = {.job = job, .life = ds_locks_open(store, err)};
    if (work.life < 0)
        return false;

    bool ok = ds_store_write(store, add_job, &work, err);
    ds_arena_free(&work.arena);
    if (!ok) {
        close(work.life);
        return false;
    }

    *life = work.life;
    return true;
}

bool ds_job_claim(ds_store *store, const ds_job_record *job, int *life, ds_error *err)
{
    *life = ds_locks_open(store, err);
    if (*life < 0)
        return false;

    if (!ds_lock(*life, F_WRLCK, life_byte(job), false)) {
        close(*life);
        *life = -1;
    }
    return true;
}

bool ds_job_put_ended(ds_store *store, ds_job_record *job, ds_job_state state, const char *why, ds_error *err)
{
    job->state = state;
    job->activity = why;
    job->ended = (uint64_t)time(NULL);
    job->seconds_left = NAN;
    if (state == DS_JOB_DONE)
        job->fraction = 1;

    return ds_record_put(store, &ds_job_type, job, err);
}

bool ds_job_take_turn(const ds_job_record *job, int life)
{
    uint64_t turn = DS_FIRST_JOB_BYTE + job->id;
    if (!ds_lock(life, F_WRLCK, turn, false))
        return false;

    bool others_queue = ds_lock_is_held(life, DS_FIRST_JOB_BYTE, DS_FIRST_WATCHER_BYTE - DS_FIRST_JOB_BYTE);
    if (others_queue)
        ds_lock(life, F_UNLCK, turn, false);
    return !others_queue;
}

bool ds_job_is_first(ds_store *store, uint64_t id)
{
    return !ds_lock_is_held(store->locks, DS_FIRST_JOB_BYTE, id);
}
