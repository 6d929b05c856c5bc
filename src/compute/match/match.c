#include "compute/match/plan.h"

enum { PAPER_PERMUTATIONS = 1000, MOMENTS_FROM_IMAGES = 5000 };

ds_match_recipe ds_match_default_recipe(size_t images)
{
    return (ds_match_recipe){images < MOMENTS_FROM_IMAGES ? "shuffle" : "moments", PAPER_PERMUTATIONS, 0};
}

static bool compute_due(ds_match_plan *plan, ds_pool *pool, const ds_progress *progress, ds_error *err)
{
    if (plan->pairs_due + plan->nulls_due + plan->seed_pairs_due == 0)
        return true;
    ds_match_workers workers;
    bool ok =
        ds_match_workers_start(&workers, plan, pool, progress, err) && ds_match_pairs(plan, &workers, err);
    for (ds_matched_model *member = plan->members; ok && member < plan->members + plan->count; member++)
        ok = !member->ceiling_due || ds_match_ceiling(plan, member, &workers, err);
    ds_arena_free(&workers.arena);
    return ok;
}

bool ds_match_run(const ds_study *study, const ds_match_request *request, ds_pool *pool,
                  const ds_progress *progress, ds_error *err)
{
    ds_match_plan plan;
    bool ok = ds_match_plan_make(&plan, study, request, false, err) &&
              compute_due(&plan, pool, progress, err) && ds_match_score(&plan, progress, err);
    ds_arena_free(&plan.arena);
    return ok;
}

bool ds_match_estimate(const ds_study *study, const ds_match_request *request, size_t threads, double rate,
                       double *seconds, uint64_t *bytes, ds_error *err)
{
    ds_match_plan plan;
    bool ok = ds_match_plan_make(&plan, study, request, true, err);
    if (ok) {
        size_t pairs = plan.pairs_due + plan.seed_pairs_due, nulls = plan.nulls_due + plan.seed_pairs_due;
        double pair = ds_pair_seconds(plan.rows, plan.widest, rate);
        double null = ds_null_seconds(plan.null, plan.rows, plan.widest, rate);
        /* Reading and scaling an embedding takes about as long as two of its pairs, on one thread. */
        double reading = 2 * pair * (double)DS_MIN(plan.count, 2 * (pairs + nulls));
        size_t rounds = (nulls + threads - 1) / threads;
        *seconds = reading + (double)pairs * pair / (double)threads + (double)rounds * null;
        ds_match_slots(&plan, threads, bytes);
    }
    ds_arena_free(&plan.arena);
    return ok;
}
