/* The two commands that a Slurm job runs by itself. */
#include "base/file.h"
#include "cli/worker/job.h"
#include "jobs/slurm/slurm.h"

static bool run_tasks(ds_call *call, ds_error *err)
{
    const char *folder = call->operands[0];
    if (!ds_is_directory(folder))
        return ds_fail(err, "%s is not a folder", folder);
    if (!ds_call_pool(call, err))
        return false;
    bool all_well = true;
    for (size_t i = 1; i < call->operand_count; i++) {
        uint64_t task = 0;
        if (!ds_parse_count(call->operands[i], &task))
            return ds_fail_usage(err, "'%s' is not a task's number", call->operands[i]);
        if (ds_task_run(folder, task, call->pool, call->progress, err))
            continue;
        if (err->kind == DS_CANCELLED)
            return false;
        ds_warn(call->progress, "%s", err->message);
        all_well = false;
    }
    return all_well || ds_fail(err, "not every task gave a result");
}

const ds_command ds_command_jobs_task = {
    .operands = "FOLDER TASK...",
    .least = 2,
    .most = DS_NONE,
    .details = "The script of `compute --slurm` runs this on each node. It opens no store.",
    .options = (const ds_option[]){DS_OPTION_THREADS, {0}},
    .run = run_tasks,
};

static bool resume(ds_call *call, ds_error *err)
{
    ds_job_record *jobs = NULL;
    size_t count = 0;
    bool ok =
        ds_call_store(call, DS_WRITE, err) && ds_jobs_list(call->store, &call->arena, &jobs, &count, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = !ds_job_lacks_watcher(&jobs[i]) || ds_job_restart(call, &jobs[i], err);
    return ok;
}

const ds_command ds_command_jobs_resume = {
    .details =
        "A worker on this host takes a Slurm job's results in as they arrive. If a logout or a restart "
        "has ended it, `jobs`, `compute` and the explorer run this by themselves.",
    .run = resume,
};
