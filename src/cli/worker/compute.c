#include "jobs/kinds/compute.h"

#include "cli/worker/submit.h"

static bool check_slurm_options(const ds_call *call, ds_error *err)
{
    static const char *const options[] = {"partition", "account", "sbatch", "work-dir"};
    if (ds_call_has(call, "slurm"))
        return true;

    for (size_t i = 0; i < DS_COUNT(options); i++)
        if (ds_call_has(call, options[i]))
            return ds_fail_usage(err, "--%s goes with --slurm", options[i]);
    return true;
}

static bool read_job(ds_call *call, ds_job_request *request, ds_error *err)
{
    if (!check_slurm_options(call, err))
        return false;

    *request = ds_compute_job_new(&call->arena);
    ds_compute_job *job = request->body;
    job->compute.name_count = call->operand_count;
    job->compute.names = call->operands;

    for (size_t i = 0; i < call->given_count; i++) {
        const ds_given *given = &call->given[i];
        if (!ds_compute_job_set(job, given->option->name, given->value, &call->arena, err))
            return false;
    }
    return ds_compute_job_check(job, err);
}

static bool run(ds_call *call, ds_error *err)
{
    ds_job_request request;
    if (!ds_call_read_job(call, &request, err))
        return false;

    /* Even a dry run stages a recording's values. */
    ds_job_mode mode = ds_call_job_mode(call);
    bool only_reads = mode == DS_RUN_DRY && !ds_call_has(call, "recording");
    if (!ds_call_store(call, only_reads ? DS_READ : DS_WRITE, err))
        return false;

    if (mode != DS_RUN_DRY && !ds_call_resume_jobs(call, err))
        return false;
    return ds_call_submit(call, &request, mode, NULL, err);
}

static const ds_option OPTIONS[] = {
    {"stage", DS_STAGE_CHOICES, "run this stage again, and all after it", 0},
    {"rank", "R", "dimensions per model (default: the store's first rank, else 50)", 0},
    {"alpha", "LIST", "bandwidths to try, as multiples of the median distance; `grid` is the paper's", 0},
    {"seeds", "B", "fits per bandwidth (default 5)", 0},
    {"solver", "fast|bsum", "bsum is the paper's own, and far slower", 0},
    {"null", "shuffle|moments", "how chance matches are drawn (default: moments from 5,000 images up)", 0},
    {"permutations", "P", "draws of the null per source (default 1000)", 0},
    {"seed", "S", "seed of the fits and of the null (default 0)", 0},
    {"recording", "NAME", "fit a recording, or each of one import, outside the reference set", 0},
    {"pool", "mean", "with --recording, fit the mean of the subjects' dissimilarity matrices", 0},
    {"dry-run", NULL, "print the time and memory that it would take or, with --slurm, the script", 0},
    {"slurm", NULL, "submit the fits as a Slurm job array, and match them here when they arrive", 0},
    {"partition", "NAME", "Slurm's partition", 0},
    {"account", "NAME", "Slurm's account", 0},
    {"sbatch", "OPTION", "one more option for sbatch, such as --qos=long; may be repeated", 0},
    {"work-dir", "DIR", "a folder that the nodes can see, if they cannot see the store; it is remembered", 0},
    DS_OPTION_THREADS,
    DS_OPTION_MEMORY,
    DS_OPTION_BACKGROUND,
    {0},
};

const ds_command ds_command_compute = {
    .operands = "[MODEL...]",
    .most = DS_NONE,
    .details =
        "Fits the named models, or all, and brings every model's universality up to date. An option that "
        "is left out means what each result was made with, else the default; another value "
        "recomputes the result. A run that was stopped resumes after its last finished bandwidth.\n\n"
        "An imported embedding is replaced by a fit only if its model is named, together with "
        "--stage kernel, --stage symnmf, --alpha, --seeds or --solver.\n\n"
        "  dimscope compute --rank 20\n"
        "  dimscope compute resnet18 --alpha 0.3,0.4 --background",
    .options = OPTIONS,
    .read_job = read_job,
    .run = run,
};
