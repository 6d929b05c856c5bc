/* The `jobs` commands that dimscope runs by itself. */
#include "base/file.h"
#include "cli/worker/submit.h"
#include "jobs/kinds/analysis.h"
#include "jobs/slurm/slurm.h"

static bool read_request(ds_call *call, ds_job_request *request, ds_error *err)
{
    ds_buffer input = {0};
    char piece[BUFSIZ];
    while (!feof(stdin) && !ferror(stdin))
        ds_buffer_add(&input, piece, fread(piece, 1, sizeof piece, stdin));

    size_t size = input.size;
    const char *bytes = NULL;
    if (ds_buffer_check(&input, err))
        bytes = ds_arena_copy(&call->arena, ds_buffer_string(&input), size + 1, err);
    ds_buffer_free(&input);

    if (!bytes)
        return false;
    return ds_job_request_read(request, bytes, size, &call->arena, err);
}

/* How `export` gets the result of an analysis that the store cannot keep. */
static bool hand_over(ds_call *call, const ds_job_request *request, ds_error *err)
{
    if (request->form != &ds_analysis_form)
        return ds_fail_usage(err, "--hand-over is for an analysis");
    if (!ds_call_store(call, DS_READ, err))
        return false;

    ds_buffer packed = {0};
    ds_analysis_job *job = request->body;
    job->packed = &packed;

    bool ok = ds_call_submit(call, request, DS_RUN_HERE, NULL, err);
    if (ok)
        fwrite(packed.data, 1, packed.size, stdout);
    ds_buffer_free(&packed);
    return ok;
}

static bool submit(ds_call *call, ds_error *err)
{
    ds_job_request request;
    if (!read_request(call, &request, err))
        return false;
    if (ds_call_has(call, "hand-over"))
        return hand_over(call, &request, err);

    if (!ds_call_store(call, DS_WRITE, err))
        return false;
    return ds_call_submit(call, &request, ds_call_job_mode(call), NULL, err);
}

const ds_command ds_command_jobs_submit = {
    .details = "The explorer and `export` run this, with an encoded request on standard input.",
    .options =
        (const ds_option[]){
            DS_OPTION_DRY_RUN,
            DS_OPTION_BACKGROUND,
            {"hand-over", NULL, "write the packed result, and do not store it", 0},
            {0},
        },
    .run = submit,
};

static bool work(ds_call *call, ds_error *err)
{
    uint64_t id = 0;
    if (!ds_parse_count(call->operands[0], &id))
        return ds_fail_usage(err, "'%s' is not a job's number", call->operands[0]);

    return ds_job_work(call->store_path, id, ds_call_as_caller(call), err);
}

const ds_command ds_command_jobs_work = {
    .operands = "ID",
    .least = 1,
    .most = 1,
    .details = "The detached worker of a job runs this.",
    .run = work,
};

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

    if (!all_well)
        return ds_fail(err, "not every task gave a result");
    return true;
}

const ds_command ds_command_jobs_task = {
    .operands = "FOLDER TASK...",
    .least = 2,
    .most = DS_NONE,
    .details = "The script of `compute --slurm` runs this on each node. It opens no store.",
    .options = (const ds_option[]){DS_OPTION_THREADS, {0}},
    .run = run_tasks,
};
