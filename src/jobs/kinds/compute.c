/* `compute` as a job: fits here or on Slurm, and then the match. */
#include "jobs/kinds/compute.h"

#include "base/machine.h"
#include "base/small.h"
#include "compute/recording_model.h"
#include "jobs/kind.h"
#include "jobs/slurm/slurm.h"
#include "math/blas.h"
#include "study/waiting.h"

/* A login node's many cores are no measure of what a task should ask for. */
enum { TASK_THREADS = 4 };

typedef struct {
    ds_compute_plan stages;
    size_t recording_count; /* the models that are staged for --recording */
    ds_recording_model *recordings;
    bool goes_to_slurm;
    bool is_deferred; /* there are no models yet, so there is no plan either */
} compute_work;

static ds_compute_request for_this_host(const ds_job *job)
{
    const ds_compute_job *asked = job->request.body;
    ds_compute_request request = asked->compute;

    request.threads = ds_pool_threads(job->pool);
    if (asked->slurm.wanted && !job->request.threads)
        request.threads = DS_MIN(request.threads, (size_t)TASK_THREADS);
    request.memory = job->memory;
    request.rate = ds_blas_rate();
    return request;
}

static void add_name(ds_compute_request *request, const char *name, ds_arena *arena)
{
    const char **names = ds_few(arena, const char *, request->name_count + 1);

    for (size_t i = 0; i < request->name_count; i++)
        names[i] = request->names[i];
    names[request->name_count++] = name;
    request->names = names;
}

/* Models may have been renamed or removed while the job waited. Those that are left are still fitted. */
static bool follow_names(ds_job *job, ds_compute_request *request, ds_error *err)
{
    const ds_compute_job *asked = job->request.body;
    const char **names = NULL;
    size_t count = 0;

    for (size_t i = 0; i < asked->id_count; i++) {
        const ds_model *model = ds_study_find_id(job->study, asked->ids[i]);
        if (!model)
            model = ds_study_find(job->study, request->names[i]);

        if (model)
            ds_append(job->arena, names, count, model->name);
        else
            ds_note(job->progress, "%s was removed, and is left out", request->names[i]);
    }

    if (asked->id_count && !count && !asked->recording)
        return ds_fail(err, "every model that this job was for has been removed");
    request->names = names;
    request->name_count = count;
    return true;
}

static void remember_ids(ds_job *job)
{
    ds_compute_job *asked = job->request.body;

    asked->id_count = asked->compute.name_count;
    asked->ids = ds_few(job->arena, uint64_t, asked->id_count);
    for (size_t i = 0; i < asked->id_count; i++) {
        const ds_model *model = ds_study_find(job->study, asked->compute.names[i]);
        if (model)
            asked->ids[i] = model->record->id;
    }
}

/* Their models are added to the snapshot alone, so that a bad request or a dry run leaves none behind. */
static bool foresee_recordings(ds_job *job, compute_work *work, ds_error *err)
{
    const ds_compute_job *asked = job->request.body;
    size_t count = 0;
    const ds_recording_group *groups =
        ds_recording_groups_find(job->store, asked->recording, asked->pools, job->arena, &count, err);
    if (!groups)
        return false;

    work->recordings = ds_few(job->arena, ds_recording_model, count);
    work->recording_count = count;
    for (size_t i = 0; i < count; i++) {
        ds_recording_model *staged = &work->recordings[i];
        if (!ds_recording_model_stage(staged, job->study, &groups[i], job->arena, job->progress, err))
            return false;
        ds_recording_model_foresee(job->study, staged);
    }
    return true;
}

static bool add_recordings(ds_job *job, ds_compute_request *request, ds_error *err)
{
    const ds_compute_job *asked = job->request.body;
    const ds_study *study = job->study;
    size_t named = request->name_count;

    for (const ds_model *model = study->models; model < study->models + study->model_count; model++)
        if (ds_recording_model_answers_to(study, model, asked->recording, asked->pools))
            add_name(request, model->name, job->arena);

    if (request->name_count == named)
        return ds_fail(err, "the model of %s has been removed", asked->recording);
    return true;
}

static bool is_empty(const ds_compute_plan *stages)
{
    return !stages->count && !stages->match;
}

static const char *describe_stages(const ds_compute_plan *stages, ds_arena *arena)
{
    const char *last = stages->only_names ? "the names" : "the match";
    if (!stages->count)
        return last;

    size_t fits = 0;
    for (size_t i = 0; i < stages->count; i++)
        fits += stages->work[i].fit;

    const char *then = stages->match ? ds_format(arena, " and %s", last) : "";
    if (fits)
        return ds_format(arena, "%zu fit%s%s", fits, ds_plural(fits), then);
    return ds_format(arena, "%zu kernel%s%s", stages->count, ds_plural(stages->count), then);
}

/* A range, where one figure could be out by more than a factor of two. */
static const char *describe_time(const ds_compute_plan *stages, ds_arena *arena)
{
    double least = DS_MAX(stages->seconds - stages->seconds_sooner, 1);
    double most = stages->seconds + stages->seconds_later;

    if (most > 2 * least)
        return ds_format(arena, "%s to %s", ds_duration_text(least).text, ds_duration_text(most).text);
    return ds_format(arena, "%s", ds_duration_text(DS_MAX(stages->seconds, 1)).text);
}

static const char *summarize(const ds_job *job, const ds_compute_plan *stages)
{
    size_t rank = job->study->rank;
    if (is_empty(stages))
        return ds_format(job->arena, "everything at rank %zu is up to date", rank);

    return ds_format(job->arena, "%s at rank %zu: about %s and %s of memory",
                     describe_stages(stages, job->arena), rank, describe_time(stages, job->arena),
                     ds_size_text(stages->peak_bytes).text);
}

static bool others_are_active(const ds_study *study)
{
    for (size_t i = 0; i < study->job_count; i++)
        if (ds_job_is_active(&study->jobs[i]))
            return true;
    return false;
}

/* An earlier job, such as an extraction, may yet bring the first models. */
static bool awaits_models(const ds_job *job)
{
    const ds_compute_job *asked = job->request.body;
    bool can_wait = !job->record && job->mode != DS_RUN_DRY && !asked->recording && !asked->slurm.wanted;

    return can_wait && !job->study->model_count && others_are_active(job->study);
}

static bool plan_stages(ds_job *job, ds_job_plan *plan, ds_error *err)
{
    const ds_compute_job *asked = job->request.body;
    compute_work *work = plan->work;
    ds_compute_plan *stages = &work->stages;
    ds_compute_request request = for_this_host(job);

    if (job->record && !follow_names(job, &request, err))
        return false;
    if (asked->recording && !add_recordings(job, &request, err))
        return false;
    if (!ds_study_check_waiting(job->study, job->progress, err))
        return false;
    if (!ds_compute_plan_make(stages, job->study, &request, job->arena, err))
        return false;

    /* A match with no fit before it is quick, and runs here. */
    work->goes_to_slurm = asked->slurm.wanted && stages->count;
    if (work->goes_to_slurm && job->record)
        return ds_fail(err, "fits came due while this job waited; run the command again to submit them");
    if (work->goes_to_slurm)
        return true;

    bool has_nothing_to_wait_for = is_empty(stages) && !others_are_active(job->study);
    plan->queueing = has_nothing_to_wait_for ? DS_QUEUE_NEVER : DS_QUEUE_ALWAYS;
    plan->summary = summarize(job, stages);
    plan->seconds = stages->seconds;
    plan->model_count = stages->again_count;
    plan->models = stages->again;
    return true;
}

static bool plan_compute(ds_job *job, ds_job_plan *plan, ds_error *err)
{
    const ds_compute_job *asked = job->request.body;
    compute_work *work = ds_one(job->arena, compute_work);
    bool is_new = !job->record;
    plan->work = work;

    /* Results that wait in the exchange folder are not due any more. */
    if (job->mode != DS_RUN_DRY && !ds_slurm_take_in(job->store, job->progress, err))
        return false;
    if (!ds_job_load_study(job, err))
        return false;

    if (is_new)
        remember_ids(job);
    if (awaits_models(job)) {
        work->is_deferred = true;
        return true;
    }
    if (is_new && asked->recording && !foresee_recordings(job, work, err))
        return false;
    if (!plan_stages(job, plan, err))
        return false;

    if (work->goes_to_slurm && job->mode == DS_RUN_DRY)
        return ds_slurm_preview(job, &asked->slurm, &work->stages, plan, err);
    return true;
}

static bool publish_recordings(ds_store *store, void *context, ds_error *err)
{
    const compute_work *work = context;

    for (size_t i = 0; i < work->recording_count; i++)
        if (!ds_recording_model_publish(store, &work->recordings[i], err))
            return false;
    return true;
}

/* The plan has to name the model by the id that it gets here. */
static bool accept_recording(ds_job *job, ds_job_plan *plan, ds_error *err)
{
    compute_work *work = plan->work;

    if (!ds_store_write(job->store, publish_recordings, work, err))
        return false;
    if (!ds_job_load_study(job, err))
        return false;
    return plan_stages(job, plan, err);
}

static bool accept_compute(ds_job *job, ds_job_plan *plan, ds_error *err)
{
    const ds_compute_job *asked = job->request.body;
    const compute_work *work = plan->work;

    if (work->recording_count && !accept_recording(job, plan, err))
        return false;

    size_t kept = work->stages.kept_imported;
    if (kept)
        ds_note(job->progress, "keeping %zu imported embedding%s; name a model to replace its own with a fit",
                kept, ds_plural(kept));

    if (work->goes_to_slurm)
        return ds_slurm_hand_over(job, &asked->slurm, &work->stages, plan, err);
    return true;
}

static bool run_compute(ds_job *job, const ds_job_plan *plan, ds_error *err)
{
    const compute_work *work = plan->work;
    if (!job->record)
        return true;
    if (work->is_deferred)
        return ds_compute_need_models(job->study, err);

    double start = ds_clock();
    if (!ds_compute_run(job->study, &work->stages, job->pool, job->progress, err))
        return false;

    ds_note(job->progress, "done in %s", ds_duration_text(ds_clock() - start).text);
    return true;
}

static bool match_arrivals(ds_job *job, ds_error *err)
{
    const double nearly_done = 0.99;

    if (!ds_job_wait_until_alone(job, err))
        return false;
    if (!ds_job_load_study(job, err))
        return false;

    ds_compute_request request = for_this_host(job);
    ds_compute_plan stages;
    if (!ds_compute_plan_match(&stages, job->study, &request, job->arena, err))
        return false;
    if (!stages.match)
        return true;

    ds_progress last = ds_progress_part(job->progress, nearly_done, 1);
    return ds_compute_match(job->store, job->study->rank, &stages, job->pool, &last, err);
}

/* What has arrived is matched even if some tasks gave nothing. */
static bool watch_compute(ds_job *job, ds_error *err)
{
    const char *shortfall = NULL;

    if (!ds_slurm_watch(job, &shortfall, err))
        return false;
    if (!match_arrivals(job, err))
        return false;

    if (shortfall)
        return ds_fail(err, "%s", shortfall);
    return true;
}

const ds_job_kind ds_compute_kind = {
    .form = &ds_compute_form,
    .plan = plan_compute,
    .accept = accept_compute,
    .run = run_compute,
    .watch = watch_compute,
};
