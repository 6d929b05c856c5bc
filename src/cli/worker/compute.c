#include <string.h>

#include "base/machine.h"
#include "cli/call.h"
#include "cli/worker/compute_slurm.h"
#include "cli/worker/job.h"
#include "compute/compute.h"
#include "compute/recording_model.h"
#include "jobs/slurm/slurm.h"
#include "math/blas.h"
#include "table/stats.h"

enum { LEAST_PERMUTATIONS = 20, MOST_PERMUTATIONS = 100000, TASK_THREADS = 4 };

static bool read_alphas(ds_call *call, ds_fit_recipe *recipe, ds_error *err)
{
    const char *given = ds_call_text(call, "alpha");
    if (!given || !strcmp(given, "grid"))
        return true;
    char *rest = ds_arena_text(&call->arena, given, err);
    if (!rest || !(recipe->alphas = ds_new(&call->arena, double, DS_MAX_ALPHAS, err)))
        return false;
    while (rest)
        if (recipe->alpha_count == DS_MAX_ALPHAS ||
            !ds_parse_number(strsep(&rest, ","), &recipe->alphas[recipe->alpha_count++]))
            return ds_fail_usage(err, "--alpha takes `grid`, or up to %d numbers such as 0.4,0.5, not '%s'",
                                 DS_MAX_ALPHAS, given);
    ds_sort_numbers(recipe->alphas, recipe->alpha_count);
    return true;
}

static bool read_request(ds_call *call, ds_compute_request *request, ds_error *err)
{
    size_t seed = 0;
    *request = (ds_compute_request){
        .name_count = call->operand_count,
        .names = call->operands,
        .again = ds_call_choice(call, "stage", DS_NO_STAGE),
        .alphas_given = ds_call_has(call, "alpha"),
        .seed_given = ds_call_has(call, "seed"),
        .fit.solver = ds_call_text(call, "solver"),
        .match.null = ds_call_text(call, "null"),
    };
    if (!read_alphas(call, &request->fit, err) ||
        !ds_call_count(call, "seeds", 1, DS_MAX_SEEDS, &request->fit.seeds, err) ||
        !ds_call_count(call, "permutations", LEAST_PERMUTATIONS, MOST_PERMUTATIONS,
                       &request->match.permutations, err) ||
        !ds_call_count(call, "seed", 0, SIZE_MAX, &seed, err) || !ds_call_pool(call, err) ||
        !ds_call_memory(call, &request->memory, err))
        return false;
    if (request->again == DS_STAGE_MATCH &&
        (request->alphas_given || request->fit.seeds || request->fit.solver))
        return ds_fail_usage(err, "--alpha, --seeds and --solver belong to a fit, not to --stage match");
    request->fit.seed = request->match.seed = seed;
    request->threads = ds_pool_threads(call->pool);
    request->rate = ds_blas_rate();
    return true;
}

static bool read_slurm_request(const ds_call *call, ds_compute_request *request, ds_error *err)
{
    static const char *const options[] = {"partition", "account", "sbatch", "work-dir"};
    for (size_t i = 0; !ds_call_has(call, "slurm") && i < DS_COUNT(options); i++)
        if (ds_call_has(call, options[i]))
            return ds_fail_usage(err, "--%s goes with --slurm", options[i]);
    /* A login node's many cores are no measure of what a task should ask for. */
    if (ds_call_has(call, "slurm") && !ds_call_has(call, "threads"))
        request->threads = DS_MIN(request->threads, (size_t)TASK_THREADS);
    return true;
}

static bool catch_up_with_slurm(ds_call *call, ds_error *err)
{
    return ds_call_has(call, "dry-run") ||
           (ds_call_store(call, DS_WRITE, err) && ds_slurm_take_in(call->store, call->progress, err) &&
            ds_call_resume_jobs(call, err));
}

static bool make_plan(ds_call *call, const ds_compute_request *request, ds_compute_plan *plan, ds_error *err)
{
    return ds_call_study(call, ds_call_has(call, "dry-run") ? DS_READ : DS_WRITE, err) &&
           ds_compute_plan_make(plan, call->study, request, &call->arena, err);
}

typedef struct {
    ds_call *call;
    const ds_compute_request *request;
    ds_compute_plan *plan;
    ds_recording_model model;
    bool planned;
} recording_trial;

/* Planning in the model's own transaction lets a bad request, or a dry run, leave no model behind. */
static bool add_and_plan(ds_store *store, void *context, ds_error *err)
{
    recording_trial *trial = context;
    trial->planned = ds_recording_model_publish(store, &trial->model, err) &&
                     make_plan(trial->call, trial->request, trial->plan, err);
    return trial->planned && !ds_call_has(trial->call, "dry-run");
}

static bool plan_recording(ds_call *call, ds_compute_request *request, ds_compute_plan *plan, ds_error *err)
{
    recording_trial trial = {.call = call, .request = request, .plan = plan};
    const char **names = ds_new(&call->arena, const char *, call->operand_count + 1, err);
    if (!names || !ds_call_study(call, DS_WRITE, err))
        return false;
    const ds_recording_record *recording =
        ds_recording_require(call->store, DS_MAIN_SET, ds_call_text(call, "recording"), &call->arena, err);
    if (!recording ||
        !ds_recording_model_stage(&trial.model, call->study, recording, &call->arena, call->progress, err))
        return false;
    for (size_t i = 0; i < call->operand_count; i++)
        names[i] = call->operands[i];
    names[request->name_count++] = trial.model.name;
    request->names = names;
    return ds_store_write(call->store, add_and_plan, &trial, err) ||
           (trial.planned && ds_call_has(call, "dry-run"));
}

static bool is_empty(const ds_compute_plan *plan)
{
    return !plan->count && !plan->match;
}

static const char *describe(ds_call *call, const ds_compute_plan *plan, ds_error *err)
{
    if (is_empty(plan))
        return ds_arena_format(&call->arena, err, "everything at rank %zu is up to date", call->study->rank);
    size_t fits = 0;
    for (size_t i = 0; i < plan->count; i++)
        fits += plan->work[i].fit;
    size_t count = fits ? fits : plan->count;
    char work[64] = "the match";
    if (count)
        snprintf(work, sizeof work, "%zu %s%s%s", count, fits ? "fit" : "kernel", ds_plural(count),
                 plan->match ? " and the match" : "");
    return ds_arena_format(&call->arena, err, "%s at rank %zu: about %s and %s of memory", work,
                           call->study->rank, ds_duration_text(DS_MAX(plan->seconds, 1)).text,
                           ds_size_text(plan->peak_bytes).text);
}

static bool others_are_active(const ds_call *call)
{
    for (size_t i = 0; i < call->study->job_count; i++)
        if (ds_job_is_active(&call->study->jobs[i]))
            return true;
    return false;
}

/* The plan is made again once the earlier jobs have ended, since they may have changed what is due. */
static bool run_as_job(ds_call *call, ds_compute_request *request, ds_compute_plan plan, ds_error *err)
{
    bool here = false;
    ds_job_plan job = {.rank = call->study->rank,
                       .model_count = plan.again_count,
                       .models = plan.again,
                       .seconds = plan.seconds};
    if (!ds_call_become_job(call, &job, &here, err))
        return false;
    if (!here)
        return true;
    double start = ds_clock();
    if (!ds_call_memory(call, &request->memory, err) || !make_plan(call, request, &plan, err))
        return false;
    if (ds_call_has(call, "slurm") && plan.count)
        return ds_fail(err, "fits came due while this job waited; run the command again to submit them");
    if (!ds_compute_run(call->study, &plan, call->pool, call->progress, err))
        return false;
    ds_note(call->progress, "done in %s", ds_duration_text(ds_clock() - start).text);
    return true;
}

/* An earlier job, such as an extraction, may yet bring the first models. */
static bool awaits_models(const ds_call *call)
{
    return call->study && !call->study->model_count && others_are_active(call) &&
           !ds_call_has(call, "dry-run") && !ds_call_has(call, "recording") && !ds_call_has(call, "slurm");
}

static bool compute(ds_call *call, ds_error *err)
{
    ds_compute_request request;
    ds_compute_plan plan;
    if (!read_request(call, &request, err) || !read_slurm_request(call, &request, err))
        return false;
    if (ds_call_job(call) && ds_call_job(call)->task_count)
        return ds_watch_job(call, &request, err);
    if (!catch_up_with_slurm(call, err))
        return false;
    if (!(ds_call_has(call, "recording") ? plan_recording(call, &request, &plan, err)
                                         : make_plan(call, &request, &plan, err)))
        return awaits_models(call) && run_as_job(call, &request, (ds_compute_plan){0}, err);
    /* A match with no fit before it is quick, and runs here. */
    if (ds_call_has(call, "slurm") && plan.count && !ds_call_job(call))
        return ds_submit_plan(call, &plan, err);
    const char *description = describe(call, &plan, err);
    if (!description)
        return false;
    if (ds_call_has(call, "dry-run"))
        return puts(description) >= 0 || ds_fail_errno(err, "cannot write the output");
    ds_note(call->progress, "%s", description);
    return (is_empty(&plan) && !others_are_active(call)) || run_as_job(call, &request, plan, err);
}

static const ds_option OPTIONS[] = {
    {"stage", "kernel|symnmf|match", "run this stage again, and all after it", 0},
    {"rank", "R", "dimensions per model (default: the store's first rank, else 50)", 0},
    {"alpha", "LIST", "bandwidths to try, as multiples of the median distance; `grid` is the paper's", 0},
    {"seeds", "B", "fits per bandwidth (default 5)", 0},
    {"solver", "fast|bsum", "bsum is the paper's own, and far slower", 0},
    {"null", "shuffle|moments", "how chance matches are drawn (default: moments from 5,000 images up)", 0},
    {"permutations", "P", "draws of the null per source (default 1000)", 0},
    {"seed", "S", "seed of the fits and of the null (default 0)", 0},
    {"recording", "NAME", "fit a neural recording, as a model outside the reference set", 0},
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
        "An imported embedding is replaced by a fit only with --stage kernel or symnmf, or if the "
        "model is named together with --alpha, --seeds or --solver.\n\n"
        "  dimscope compute --rank 20\n"
        "  dimscope compute resnet18 --alpha 0.3,0.4 --background",
    .options = OPTIONS,
    .run = compute,
};
