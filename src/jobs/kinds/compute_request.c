/* Making and storing the request of `compute`, in either program. */
#include <string.h>

#include "base/option.h"
#include "base/small.h"
#include "jobs/kinds/compute.h"
#include "table/stats.h"

enum { LEAST_PERMUTATIONS = 20, MOST_PERMUTATIONS = 100000 };

static void code_recipes(ds_codec *codec, ds_compute_request *compute)
{
    ds_code_bool(codec, &compute->alphas_given);
    ds_code_size(codec, &compute->fit.alpha_count);
    ds_code_array(codec, &compute->fit.alphas, compute->fit.alpha_count);
    ds_code_size(codec, &compute->fit.seeds);
    ds_code_optional_text(codec, &compute->fit.solver);

    ds_code_optional_text(codec, &compute->match.null);
    ds_code_size(codec, &compute->match.permutations);

    ds_code_bool(codec, &compute->seed_given);
    ds_code_u64(codec, &compute->fit.seed);
    ds_code_u64(codec, &compute->match.seed);
}

static void code_compute(ds_codec *codec, void *body)
{
    ds_compute_job *job = body;
    uint32_t stage = job->compute.again;

    ds_code_text_list(codec, &job->compute.names, &job->compute.name_count);
    ds_code_size(codec, &job->id_count);
    ds_code_array(codec, &job->ids, job->id_count);
    ds_code_optional_text(codec, &job->recording);

    ds_code_u32(codec, &stage);
    job->compute.again = stage;
    code_recipes(codec, &job->compute);

    ds_code_bool(codec, &job->slurm.wanted);
    ds_code_optional_text(codec, &job->slurm.work_dir);
    ds_code_size(codec, &job->slurm.option_count);
    ds_code_texts(codec, &job->slurm.options, job->slurm.option_count);

    if (ds_code_has_more(codec))
        ds_code_bool(codec, &job->pools);
}

const ds_job_form ds_compute_form = {"compute", sizeof(ds_compute_job), code_compute};

ds_job_request ds_compute_job_new(ds_arena *arena)
{
    ds_job_request request = ds_job_request_new(&ds_compute_form, arena);
    ds_compute_job *job = request.body;

    job->compute.again = DS_NO_STAGE;
    return request;
}

static bool set_alphas(ds_compute_request *compute, const char *text, ds_arena *arena, ds_error *err)
{
    ds_fit_recipe *recipe = &compute->fit;

    compute->alphas_given = true;
    recipe->alpha_count = 0;
    if (!strcmp(text, "grid"))
        return true;

    recipe->alphas = ds_few(arena, double, DS_MAX_ALPHAS);
    for (char *rest = ds_copy_text(arena, text); rest; recipe->alpha_count++) {
        const char *item = strsep(&rest, ",");
        bool has_room = recipe->alpha_count < DS_MAX_ALPHAS;
        if (!has_room || !ds_parse_number(item, &recipe->alphas[recipe->alpha_count]))
            return ds_fail_usage(err, "--alpha takes `grid`, or up to %d numbers such as 0.4,0.5, not '%s'",
                                 DS_MAX_ALPHAS, text);
    }

    ds_sort_numbers(recipe->alphas, recipe->alpha_count);
    return true;
}

static bool set_seed(ds_compute_request *compute, const char *text, ds_error *err)
{
    size_t seed = 0;
    if (!ds_read_count("seed", text, 0, SIZE_MAX, &seed, err))
        return false;

    compute->seed_given = true;
    compute->fit.seed = seed;
    compute->match.seed = seed;
    return true;
}

static bool add_slurm_name(ds_slurm_request *slurm, const char *option, const char *name, ds_arena *arena,
                           ds_error *err)
{
    if (!*name || strpbrk(name, DS_SBATCH_SPECIALS))
        return ds_fail_usage(err, "--%s takes a name, not '%s'", option, name);

    ds_append(arena, slurm->options, slurm->option_count, ds_format(arena, "--%s=%s", option, name));
    return true;
}

bool ds_compute_job_set(ds_compute_job *job, const char *option, const char *text, ds_arena *arena,
                        ds_error *err)
{
    ds_compute_request *compute = &job->compute;
    ds_slurm_request *slurm = &job->slurm;

    if (!strcmp(option, "alpha"))
        return set_alphas(compute, text, arena, err);
    if (!strcmp(option, "seeds"))
        return ds_read_count(option, text, 1, DS_MAX_SEEDS, &compute->fit.seeds, err);
    if (!strcmp(option, "permutations"))
        return ds_read_count(option, text, LEAST_PERMUTATIONS, MOST_PERMUTATIONS,
                             &compute->match.permutations, err);
    if (!strcmp(option, "seed"))
        return set_seed(compute, text, err);
    if (!strcmp(option, "partition") || !strcmp(option, "account"))
        return add_slurm_name(slurm, option, text, arena, err);

    if (!strcmp(option, "stage"))
        compute->again = ds_choice_position(DS_STAGE_CHOICES, text);
    else if (!strcmp(option, "solver"))
        compute->fit.solver = text;
    else if (!strcmp(option, "null"))
        compute->match.null = text;
    else if (!strcmp(option, "recording"))
        job->recording = text;
    else if (!strcmp(option, "pool"))
        job->pools = true;
    else if (!strcmp(option, "slurm"))
        slurm->wanted = true;
    else if (!strcmp(option, "work-dir"))
        slurm->work_dir = text;
    else if (!strcmp(option, "sbatch"))
        ds_append(arena, slurm->options, slurm->option_count, text);
    return true;
}

bool ds_compute_job_check(const ds_compute_job *job, ds_error *err)
{
    const ds_compute_request *compute = &job->compute;
    bool describes_fit = compute->alphas_given || compute->fit.seeds || compute->fit.solver;

    if (compute->again == DS_STAGE_MATCH && describes_fit)
        return ds_fail_usage(err, "--alpha, --seeds and --solver belong to a fit, not to --stage match");
    if (job->pools && !job->recording)
        return ds_fail_usage(err, "--pool goes with --recording");
    return true;
}
