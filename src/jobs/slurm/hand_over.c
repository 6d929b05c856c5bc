/* From a plan's fits to a submitted array. */
#include <inttypes.h>

#include "base/parts.h"
#include "base/small.h"
#include "jobs/slurm/slurm.h"

static const ds_job_record *job_with_task(const ds_study *study, uint64_t task)
{
    for (size_t j = 0; j < study->job_count; j++) {
        const ds_job_record *job = &study->jobs[j];
        if (!ds_job_goes_on(job))
            continue;

        for (size_t i = 0; i < job->task_count; i++)
            if (job->tasks[i] == task)
                return job;
    }
    return NULL;
}

/* The work that no Slurm job has yet. */
static ds_compute_plan leave_out_submitted(const ds_job *job, const ds_compute_plan *stages)
{
    ds_compute_plan left = {0};

    for (size_t i = 0; i < stages->count; i++) {
        const ds_model_work *work = &stages->work[i];
        const ds_job_record *earlier = job_with_task(job->study, ds_task_id(work));

        if (earlier)
            ds_note(job->progress, "%s is under way already, in job %" PRIu64, work->model->name,
                    earlier->id);
        else
            ds_append(job->arena, left.work, left.count, *work);
    }
    return left;
}

static ds_slurm_setup set_up(const ds_slurm_request *slurm, const char *folder)
{
    return (ds_slurm_setup){
        .program = ds_part_path(DS_FRONT_PROGRAM),
        .folder = folder,
        .option_count = slurm->option_count,
        .options = slurm->options,
    };
}

static const char *write_script(const ds_compute_plan *left, const ds_slurm_setup *setup, ds_arena *arena,
                                ds_error *err)
{
    ds_buffer script = {0};
    const char *text = NULL;

    if (ds_slurm_script(left, setup, &script, err))
        text = ds_copy_text(arena, script.data);
    ds_buffer_free(&script);
    return text;
}

static bool foresee_folder(const ds_store *store, const char *parent, char folder[PATH_MAX], ds_error *err)
{
    if (parent)
        return ds_exchange_under(store, parent, folder, err);
    return ds_exchange_find(store, folder, err);
}

bool ds_slurm_preview(const ds_job *job, const ds_slurm_request *slurm, const ds_compute_plan *stages,
                      ds_job_plan *plan, ds_error *err)
{
    ds_compute_plan left = leave_out_submitted(job, stages);
    if (!left.count)
        return true;

    char folder[PATH_MAX];
    if (!foresee_folder(job->store, slurm->work_dir, folder, err))
        return false;

    ds_slurm_setup setup = set_up(slurm, folder);
    plan->preview = write_script(&left, &setup, job->arena, err);
    return plan->preview != NULL;
}

static bool freeze(const ds_job *job, const ds_compute_plan *left, const char *folder, ds_error *err)
{
    for (size_t i = 0; i < left->count; i++) {
        const ds_model_work *work = &left->work[i];
        double fraction = (double)i / (double)left->count;

        if (!ds_progress_report(job->progress, fraction, err, "copying the features of %s",
                                work->model->name))
            return false;
        if (!ds_task_freeze(job->store, work, job->study->rank, folder, err))
            return false;
    }
    return true;
}

static void list_tasks(ds_job_plan *plan, const ds_compute_plan *left, ds_arena *arena)
{
    plan->model_count = left->count;
    plan->task_count = left->count;
    plan->models = ds_few(arena, uint64_t, left->count);
    plan->tasks = ds_few(arena, uint64_t, left->count);

    for (size_t i = 0; i < left->count; i++) {
        plan->models[i] = left->work[i].model->record->id;
        plan->tasks[i] = ds_task_id(&left->work[i]);
    }
}

bool ds_slurm_hand_over(const ds_job *job, const ds_slurm_request *slurm, const ds_compute_plan *stages,
                        ds_job_plan *plan, ds_error *err)
{
    ds_compute_plan left = leave_out_submitted(job, stages);
    if (!left.count) {
        plan->queueing = DS_QUEUE_NEVER;
        return true;
    }

    char folder[PATH_MAX];
    if (!ds_exchange_make(job->store, slurm->work_dir, folder, err))
        return false;

    ds_slurm_setup setup = set_up(slurm, folder);
    const char *script = write_script(&left, &setup, job->arena, err);
    if (!script)
        return false;

    list_tasks(plan, &left, job->arena);
    if (freeze(job, &left, folder, err))
        plan->array = ds_slurm_submit(script, &setup, job->arena, err);
    if (!plan->array) {
        for (size_t i = 0; i < plan->task_count; i++)
            ds_task_withdraw(folder, plan->tasks[i], NULL);
        return false;
    }

    ds_note(job->progress, "submitted %zu task%s as Slurm job %s", left.count, ds_plural(left.count),
            plan->array);
    return true;
}
