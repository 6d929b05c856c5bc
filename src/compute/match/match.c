#include "compute/match/workers.h"

enum { PAPER_PERMUTATIONS = 1000, MOMENTS_FROM_IMAGES = 5000, MOST_ATTEMPTS = 4 };

/* With more models, looking up every pair would take longer than adding a model does. */
enum { MOST_CHECKED_MODELS = 200 };

ds_match_recipe ds_match_default_recipe(size_t images)
{
    const char *null = images < MOMENTS_FROM_IMAGES ? "shuffle" : "moments";
    return (ds_match_recipe){.null = null, .permutations = PAPER_PERMUTATIONS};
}

static bool has_work(const ds_match_plan *plan)
{
    return plan->pairs_due + plan->nulls_due + plan->scores_due > 0;
}

static bool take_steps(ds_match_plan *plan, ds_match_workers *workers, ds_error *err)
{
    if (!ds_match_pairs(plan, workers, err))
        return false;

    /* Who votes depends on the pairs, and which nulls are needed depends on who votes. */
    if (!ds_match_decide_votes(plan, err))
        return false;
    if (!ds_match_pairs(plan, workers, err))
        return false;

    for (ds_matched_model *member = plan->members; member < plan->members + plan->count; member++) {
        if (member->ceiling_due && !ds_match_ceiling(plan, member, workers, err))
            return false;
    }

    return ds_match_score(plan, workers, err);
}

static bool carry_out(ds_match_plan *plan, ds_pool *pool, const ds_progress *progress, ds_error *err)
{
    if (!has_work(plan))
        return true;

    ds_match_workers workers;
    bool ok = ds_match_workers_start(&workers, plan, pool, progress, err);
    if (ok)
        ok = take_steps(plan, &workers, err);

    ds_match_workers_free(&workers);
    return ok;
}

/* Whether a failure came from a change to the store that the plan did not know of. */
static bool was_overtaken(const ds_match_plan *plan, const ds_error *err)
{
    ds_error ignored;

    if (err->kind == DS_CANCELLED)
        return false;
    return plan->found_gap || !ds_match_check_members(plan, &ignored);
}

static bool attempt(const ds_study *study, const ds_match_request *request, bool checks_all, ds_pool *pool,
                    const ds_progress *progress, bool *overtaken, ds_error *err)
{
    ds_match_plan plan;
    bool ok =
        ds_match_plan_make(&plan, study, request, (ds_match_plan_options){.checks_all = checks_all}, err);
    if (ok)
        ok = carry_out(&plan, pool, progress, err);

    *overtaken = !ok && was_overtaken(&plan, err);
    ds_arena_free(&plan.arena);
    return ok;
}

bool ds_match_run(const ds_study *study, const ds_match_request *request, ds_pool *pool,
                  const ds_progress *progress, ds_error *err)
{
    bool overtaken = false;
    bool ok =
        attempt(study, request, study->model_count <= MOST_CHECKED_MODELS, pool, progress, &overtaken, err);

    const ds_match_request rest = {.recipe = request->recipe, .memory = request->memory};
    for (size_t attempts = 1; overtaken && attempts < MOST_ATTEMPTS; attempts++) {
        ds_study *present = ds_study_load(study->store, study->rank, err);
        if (!present)
            return false;

        ok = attempt(present, &rest, true, pool, progress, &overtaken, err);
        ds_study_free(present);
    }
    return ok;
}

static double seconds_of(const ds_match_plan *plan, size_t threads, double rate)
{
    const double seconds_to_sum = 1e-4;
    size_t pairs = plan->pairs_due + plan->seed_pairs_due;
    size_t nulls = plan->nulls_due + plan->seed_nulls_due;
    double pair = ds_pair_seconds(plan->rows, plan->widest, rate);
    double null = ds_null_seconds(plan->null, plan->rows, plan->widest, rate);

    /* Reading and preparing an embedding takes about as long as three of its pairs, on one thread. */
    double reading = 3 * pair * (double)DS_MIN(plan->count, 2 * (pairs + nulls));
    size_t rounds_of_nulls = (nulls + threads - 1) / threads;
    double matching = (double)pairs * pair / (double)threads + (double)rounds_of_nulls * null;

    return reading + matching + (double)plan->scores_due * seconds_to_sum;
}

bool ds_match_estimate(const ds_study *study, const ds_match_request *request, size_t threads, double rate,
                       double *seconds, uint64_t *bytes, ds_error *err)
{
    ds_match_plan_options options = {.with_unfitted = true,
                                     .checks_all = study->model_count <= MOST_CHECKED_MODELS};
    ds_match_plan plan;

    bool ok = ds_match_plan_make(&plan, study, request, options, err);
    if (ok) {
        *seconds = seconds_of(&plan, threads, rate);
        ds_match_slots(&plan, threads, bytes);
    }

    ds_arena_free(&plan.arena);
    return ok;
}
