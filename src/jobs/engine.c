#include "jobs/engine.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/small.h"
#include "jobs/allowance.h"
#include "jobs/detach.h"
#include "jobs/journal.h"

enum { QUEUE_POLL_MICROSECONDS = 50000 };

ds_study *ds_job_load_study(ds_job *job, ds_error *err)
{
    ds_study_free(job->study);
    job->study = ds_study_load(job->store, job->request.rank, err);
    return job->study;
}

static bool measure_memory(ds_job *job, ds_error *err)
{
    if (!ds_default_memory(ds_pool_threads(job->pool), &job->memory, err))
        return false;

    if (job->request.memory)
        job->memory = job->request.memory;
    return true;
}

static bool start_threads(ds_job *job, ds_error *err)
{
    size_t threads = job->request.threads;
    if (!threads)
        threads = ds_machine_threads();

    job->pool = ds_pool_new(threads, err);
    return job->pool != NULL;
}

static bool make_plan(ds_job *job, ds_job_plan *plan, ds_error *err)
{
    *plan = (ds_job_plan){0};
    if (!measure_memory(job, err))
        return false;

    return ds_job_kind_of(&job->request)->plan(job, plan, err);
}

static bool set_request(ds_job_record *record, const ds_job_request *request, ds_arena *arena, ds_error *err)
{
    ds_buffer bytes = {0};
    bool ok = ds_job_request_encode(request, &bytes, err);
    if (ok) {
        record->kind = request->form->name;
        record->request_size = bytes.size;
        record->request = memcpy(ds_few(arena, uint8_t, bytes.size), bytes.data, bytes.size);
    }

    ds_buffer_free(&bytes);
    return ok;
}

static void show_plan(ds_job_record *record, const ds_job *job, const ds_job_plan *plan)
{
    record->rank = job->study ? job->study->rank : 0;
    record->model_count = plan->model_count;
    record->models = plan->models;
    record->analysis = plan->analysis;
}

static bool add_record(ds_job *job, const ds_job_plan *plan, ds_job_record *record, int *life, ds_error *err)
{
    uint64_t now = (uint64_t)time(NULL);
    *record = (ds_job_record){
        .state = DS_JOB_QUEUED,
        .word_count = job->request.word_count,
        .words = job->request.words,
        .directory = getcwd(ds_few(job->arena, char, PATH_MAX), PATH_MAX),
        .created = now,
        .seconds_left = plan->seconds > 0 ? plan->seconds : NAN,
        .array = plan->array,
        .task_count = plan->task_count,
        .tasks = plan->tasks,
    };
    show_plan(record, job, plan);
    if (ds_job_is_on_slurm(record)) {
        record->state = DS_JOB_RUNNING;
        record->started = now;
    }

    if (!set_request(record, &job->request, job->arena, err))
        return false;
    return ds_job_add(job->store, record, life, err);
}

static bool wait_for_turn(ds_job *job, bool *waited, ds_error *err)
{
    ds_journal *journal = job->journal;

    *waited = !ds_job_is_first(job->store, journal->record.id);
    if (*waited)
        ds_note(job->progress, "waiting for earlier jobs to end");
    if (!ds_journal_save(journal, err))
        return false;

    while (ds_progress_report(journal->listener, 0, err, "queued")) {
        if (ds_job_is_first(job->store, journal->record.id))
            return true;
        usleep(QUEUE_POLL_MICROSECONDS);
    }
    return false;
}

bool ds_job_wait_until_alone(ds_job *job, ds_error *err)
{
    const double nearly_done = 0.99;

    while (!ds_job_take_turn(job->record, job->journal->life)) {
        if (!ds_progress_report(job->progress, nearly_done, err, "the match waits for other jobs to end"))
            return false;
        usleep(QUEUE_POLL_MICROSECONDS);
    }

    if (!ds_job_take_hold(job, err))
        return false;
    return measure_memory(job, err);
}

static bool store_has_changed(const ds_job *job)
{
    ds_error ignored;
    uint64_t generation = 0;

    if (!job->study)
        return false;
    return !ds_store_generation(job->store, &generation, &ignored) || generation != job->study->generation;
}

static bool mark_running(ds_job *job, const ds_job_plan *plan, ds_error *err)
{
    ds_journal *journal = job->journal;

    show_plan(&journal->record, job, plan);
    journal->record.state = DS_JOB_RUNNING;
    journal->record.started = (uint64_t)time(NULL);
    journal->started = ds_clock();
    journal->estimate = plan->seconds;
    return ds_journal_save(journal, err);
}

/* `made` is the plan that this process has already, or NULL. Earlier jobs may have changed what is due. */
static bool run_in_turn(ds_job *job, const ds_job_plan *made, ds_job_caller caller, ds_error *err)
{
    bool waited = false;
    if (!wait_for_turn(job, &waited, err))
        return false;

    ds_job_plan plan;
    if (made && !waited && !store_has_changed(job))
        plan = *made;
    else if (!make_plan(job, &plan, err))
        return false;

    if (!made && plan.summary)
        ds_note(job->progress, "%s", plan.summary);
    if (!mark_running(job, &plan, err))
        return false;
    if (caller.on_start)
        caller.on_start(caller.progress->context, plan.seconds);

    return ds_job_kind_of(&job->request)->run(job, &plan, err);
}

static bool enqueue(ds_job *job, const ds_job_plan *plan, ds_job_caller caller, ds_error *err)
{
    ds_job_record record;
    int life = -1;
    if (!add_record(job, plan, &record, &life, err))
        return false;

    if (job->mode == DS_RUN_DETACHED || ds_job_is_on_slurm(&record)) {
        if (!ds_job_detach(job->store, record.id, life, err))
            return false;
        ds_note(job->progress,
                "started job %" PRIu64 "; `dimscope jobs` shows it, and `dimscope jobs wait` waits",
                record.id);
        return true;
    }

    ds_journal *journal = ds_journal_open(job, &record, life);
    bool ok = run_in_turn(job, plan, caller, err);
    ds_journal_close(journal, ok, err);
    return ok;
}

static bool needs_record(const ds_job *job, const ds_job_plan *plan)
{
    if (plan->queueing == DS_QUEUE_IF_DETACHED)
        return job->mode == DS_RUN_DETACHED;
    return plan->queueing == DS_QUEUE_ALWAYS;
}

static const char *preview(const ds_job *job, const ds_job_plan *plan)
{
    if (plan->preview)
        return plan->preview;
    if (plan->summary)
        return ds_format(job->arena, "%s\n", plan->summary);
    return "";
}

static bool submit(ds_job *job, ds_job_caller caller, ds_job_answer *answer, ds_error *err)
{
    const ds_job_kind *kind = ds_job_kind_of(&job->request);
    ds_job_plan plan;

    if (!start_threads(job, err))
        return false;
    if (!make_plan(job, &plan, err))
        return false;
    if (job->mode == DS_RUN_DRY) {
        answer->preview = preview(job, &plan);
        return true;
    }

    if (kind->accept && !kind->accept(job, &plan, err))
        return false;
    if (plan.summary)
        ds_note(job->progress, "%s", plan.summary);

    if (needs_record(job, &plan))
        return enqueue(job, &plan, caller, err);
    return kind->run(job, &plan, err);
}

bool ds_job_submit(const ds_job_request *request, ds_job_mode mode, ds_job_caller caller,
                   ds_job_answer *answer, ds_error *err)
{
    ds_job job = {
        .request = *request,
        .mode = mode,
        .store = caller.store,
        .arena = caller.arena,
        .progress = caller.progress,
    };

    *answer = (ds_job_answer){0};
    bool ok = submit(&job, caller, answer, err);
    answer->outcome = job.outcome;

    /* The outcome may point into the study. */
    if (job.outcome)
        answer->study = job.study;
    else
        ds_study_free(job.study);
    ds_pool_free(job.pool);
    return ok;
}

static bool run_recorded(ds_job *job, ds_job_caller caller, ds_error *err)
{
    const ds_job_record *record = job->record;

    if (!ds_job_request_read(&job->request, record->request, record->request_size, job->arena, err))
        return false;
    if (!start_threads(job, err))
        return false;
    if (!ds_job_is_on_slurm(record))
        return run_in_turn(job, NULL, caller, err);

    job->request.rank = record->rank;
    if (!ds_journal_save(job->journal, err))
        return false;
    return ds_job_kind_of(&job->request)->watch(job, err);
}

static bool adopt(ds_job *job, uint64_t id, int life, ds_job_caller caller, ds_error *err)
{
    ds_job_record *record = NULL;
    if (!ds_record_get(job->store, &ds_job_type, DS_KEY(id), job->arena, &record, err))
        return false;
    if (!record || !ds_job_is_active(record))
        return ds_fail(err, "job %" PRIu64 " does not wait for a worker", id);

    ds_journal *journal = ds_journal_open(job, record, life);
    bool ok = run_recorded(job, caller, err);
    ds_journal_close(journal, ok, err);
    return ok;
}

bool ds_job_work(const char *store_path, uint64_t id, ds_job_caller caller, ds_error *err)
{
    int life = ds_job_settle_in();
    if (life < 0)
        return ds_fail(err, "dimscope runs this command by itself; see `jobs retry`");

    ds_job job = {.mode = DS_RUN_DETACHED, .arena = caller.arena, .progress = caller.progress};
    job.store = ds_store_open(store_path, DS_WRITE, caller.progress, err);
    if (!job.store)
        return false;

    bool ok = adopt(&job, id, life, caller, err);

    ds_study_free(job.study);
    ds_pool_free(job.pool);
    ds_store_close(job.store);
    return ok;
}

/* *due is false if the job has ended since the caller looked. */
static bool prepare_restart(ds_store *store, ds_key key, const ds_job_request *request, bool *due,
                            ds_arena *arena, ds_error *err)
{
    ds_job_record *record = NULL;
    if (!ds_record_get(store, &ds_job_type, key, arena, &record, err))
        return false;

    *due = record && ds_job_is_active(record);
    if (!*due)
        return true;

    record->pid = 0;
    if (!set_request(record, request, arena, err))
        return false;
    return ds_record_put(store, &ds_job_type, record, err);
}

bool ds_job_restart(ds_store *store, const ds_job_record *record, const ds_job_request *request,
                    ds_error *err)
{
    int life = -1;
    if (!ds_job_claim(store, record, &life, err))
        return false;
    if (life < 0)
        return true;

    ds_arena arena = {0};
    bool due = false;
    bool ok = prepare_restart(store, record->key, request, &due, &arena, err);
    ds_arena_free(&arena);

    if (ok && due)
        return ds_job_detach(store, record->id, life, err);
    close(life);
    return ok;
}
