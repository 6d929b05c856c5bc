#include "cli/worker/compute_slurm.h"

#include <string.h>

#include "base/machine.h"
#include "cli/worker/job.h"
#include "jobs/slurm/slurm.h"

static bool read_sbatch_options(ds_call *call, ds_slurm_setup *setup, ds_error *err)
{
    const char **options = ds_new(&call->arena, const char *, call->given_count, err);
    setup->options = options;
    for (size_t i = 0; options && i < call->given_count; i++) {
        const char *name = call->given[i].option->name, *value = call->given[i].value;
        if (!strcmp(name, "sbatch")) {
            options[setup->option_count++] = value;
        } else if (!strcmp(name, "partition") || !strcmp(name, "account")) {
            if (!*value || strpbrk(value, " \"'#\\"))
                return ds_fail_usage(err, "--%s takes a name, not '%s'", name, value);
            if (!(options[setup->option_count++] =
                      ds_arena_format(&call->arena, err, "--%s=%s", name, value)))
                return false;
        }
    }
    return options;
}

static const ds_job_record *job_with_task(const ds_study *study, uint64_t task)
{
    for (const ds_job_record *job = study->jobs; job < study->jobs + study->job_count; job++)
        for (size_t i = 0; ds_job_goes_on(job) && i < job->task_count; i++)
            if (job->tasks[i] == task)
                return job;
    return NULL;
}

/* *left is the plan without the work that is under way, and *job describes that. */
static bool choose_work(ds_call *call, const ds_compute_plan *plan, ds_compute_plan *left, ds_job_plan *job,
                        ds_error *err)
{
    *left = (ds_compute_plan){.work = ds_new(&call->arena, ds_model_work, plan->count, err)};
    *job = (ds_job_plan){.rank = call->study->rank,
                         .models = ds_new(&call->arena, uint64_t, plan->count, err),
                         .tasks = ds_new(&call->arena, uint64_t, plan->count, err)};
    if (!left->work || !job->models || !job->tasks)
        return false;
    for (const ds_model_work *work = plan->work; work < plan->work + plan->count; work++) {
        const ds_job_record *earlier = job_with_task(call->study, ds_task_id(work));
        if (earlier) {
            ds_note(call->progress, "%s is under way already, in job %llu", work->model->name,
                    (unsigned long long)earlier->id);
            continue;
        }
        left->work[left->count++] = *work;
        job->models[job->model_count++] = work->model->record->id;
        job->tasks[job->task_count++] = ds_task_id(work);
    }
    return true;
}

static bool freeze_and_submit(ds_call *call, const ds_compute_plan *plan, const ds_slurm_setup *setup,
                              const char *script, ds_job_plan *job, ds_error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < plan->count; i++)
        ok = ds_progress_report(call->progress, (double)i / (double)plan->count, err,
                                "copying the features of %s", plan->work[i].model->name) &&
             ds_task_freeze(call->store, &plan->work[i], call->study->rank, setup->folder, err);
    if (!ok || !(job->array = ds_slurm_submit(script, setup, &call->arena, err))) {
        for (size_t i = 0; i < job->task_count; i++)
            ds_task_withdraw(setup->folder, job->tasks[i], NULL);
        return false;
    }
    ds_note(call->progress, "submitted %zu task%s as Slurm job %s", plan->count, ds_plural(plan->count),
            job->array);
    bool here = false;
    return ds_call_become_job(call, job, &here, err);
}

bool ds_submit_plan(ds_call *call, const ds_compute_plan *plan, ds_error *err)
{
    char folder[PATH_MAX];
    ds_slurm_setup setup = {.program = ds_part_path(DS_FRONT_PROGRAM), .folder = folder};
    ds_compute_plan left;
    ds_job_plan job;
    if (!read_sbatch_options(call, &setup, err) || !choose_work(call, plan, &left, &job, err))
        return false;
    if (!left.count)
        return true;
    bool dry = ds_call_has(call, "dry-run");
    ds_buffer script = {0};
    const char *parent = ds_call_text(call, "work-dir");
    bool ok = (!dry     ? ds_exchange_make(call->store, parent, folder, err)
               : parent ? ds_exchange_under(call->store, parent, folder, err)
                        : ds_exchange_find(call->store, folder, err)) &&
              ds_slurm_script(&left, &setup, &script, err);
    if (ok && dry)
        fputs(script.data, stdout);
    ok = ok && (dry || freeze_and_submit(call, &left, &setup, script.data, &job, err));
    ds_buffer_free(&script);
    return ok;
}

static bool match(ds_call *call, size_t rank, const ds_compute_request *request, ds_error *err)
{
    ds_study *study = ds_study_load(call->store, rank, err);
    ds_compute_plan plan;
    ds_progress last = ds_progress_part(call->progress, 0.99, 1);
    bool ok = study && ds_compute_plan_match(&plan, study, request, &call->arena, err) &&
              (!plan.match || ds_compute_match(call->store, rank, &plan, call->pool, &last, err));
    ds_study_free(study);
    return ok;
}

bool ds_watch_job(ds_call *call, const ds_compute_request *request, ds_error *err)
{
    const ds_job_record *job = ds_call_job(call);
    const char *shortfall = NULL;
    return ds_slurm_watch(call->store, job, &shortfall, &call->arena, call->progress, err) &&
           ds_job_wait_until_alone(call, err) && match(call, job->rank, request, err) &&
           (!shortfall || ds_fail(err, "%s", shortfall));
}
