/* The fast solver's schedule. A search on the sketch alone, begun on samples if there are many images, finds
 * the columns. Rounds of steps follow, each after a look at the true kernel, until they gain too little. */
#include <math.h>

#include "solver/descent.h"
#include "solver/sample.h"
#include "solver/solvers.h"

static bool search(ds_alpha_trial *trial, const ds_sketch *sketch, ds_descent *descent, ds_arena *arena,
                   ds_error *err)
{
    ds_search_plan plan = ds_plan_search(trial->kernel.distances->rows, trial->options->rank);
    size_t done = 0;
    for (size_t i = 0; i + 1 < plan.stages; i++) {
        ds_sample_stage stage = {plan.rows[i], plan.steps[i], done};
        if (!ds_sample_fit(&trial->kernel, sketch, stage, descent->count, trial->w, err))
            return false;
        done += stage.steps;
    }
    descent->factor = sketch->factor;
    return ds_descent_start(descent, trial->w, done, arena, err) &&
           ds_descent_advance(descent, plan.steps[plan.stages - 1], err);
}

static bool refresh(ds_descent *descent, const ds_sketch *sketch, ds_error *err)
{
    if (!ds_descent_multiply(descent, false, err))
        return false;
    for (size_t i = 0; i < descent->count; i++) {
        ds_seed *seed = &descent->seeds[i];
        if (!ds_sketch_correct(sketch, seed->w, seed->gradient, &seed->correction,
                               descent->kernel->distances->pool, err))
            return false;
    }
    return true;
}

/* Whether the bandwidth would lose even if its seeds came to agree a good deal better. */
static bool find_trailing(const ds_alpha_trial *trial, const ds_descent *descent, bool *trailing,
                          ds_error *err)
{
    const double stability_margin = 0.05;
    if (trial->to_beat <= 0)
        return true;
    const ds_distances *distances = trial->kernel.distances;
    ds_arena arena = {0};
    ds_seed_agreement agreement;
    bool ok = ds_agreement_measure(&agreement, distances->rows, descent->count, trial->w, distances->pool,
                                   &arena, err);
    *trailing = ok && ds_harmonic_mean(fmin(1, agreement.stability + stability_margin),
                                       ds_descent_explained(descent)) < trial->to_beat;
    ds_arena_free(&arena);
    return ok;
}

static bool polish(ds_alpha_trial *trial, const ds_sketch *sketch, ds_descent *descent, ds_error *err)
{
    /* In shares of the kernel's variance. */
    const double little_gain = 2e-5, little_gain_if_trailing = 2e-4, little_unseen = 1e-2;
    bool trailing = false;
    /* Where the sketch lacks little, a round would add about a hundredth of that. */
    if (!sketch->flat && sketch->unseen < little_unseen && !find_trailing(trial, descent, &trailing, err))
        return false;
    if (trailing)
        return true;
    size_t run = ds_plan_round_steps(trial->kernel.distances->rows);
    for (size_t done = 0; done < DS_MOST_POLISH_STEPS; done += run) {
        if (!(sketch->flat || refresh(descent, sketch, err)) || !ds_descent_advance(descent, 1, err))
            return false;
        double before = ds_descent_explained(descent);
        if (!ds_descent_advance(descent, run - 1, err))
            return false;
        double gain = fabs(ds_descent_explained(descent) - before);
        if (gain < little_gain)
            break;
        if (gain < little_gain_if_trailing && !find_trailing(trial, descent, &trailing, err))
            return false;
        if (gain < little_gain_if_trailing && trailing)
            break;
    }
    return true;
}

bool ds_solve_fast(ds_alpha_trial *trial, const ds_sketch *sketch, ds_error *err)
{
    const ds_distances *distances = trial->kernel.distances;
    if (sketch->flat)
        ds_rbf_expect(&trial->kernel, ds_plan_solve_work(distances->rows, distances->columns, distances->kept,
                                                         trial->options, true, DS_TYPICAL_ROUNDS));
    ds_arena arena = {0};
    ds_descent descent = {.kernel = &trial->kernel, .count = trial->options->seeds};
    bool ok = sketch->flat ? ds_descent_start(&descent, trial->w, 0, &arena, err) &&
                                 ds_descent_advance(&descent, DS_FLAT_SEARCH_STEPS, err)
                           : search(trial, sketch, &descent, &arena, err);
    ok = ok && polish(trial, sketch, &descent, err);
    if (ok)
        trial->result.steps = (double)descent.seeds->steps;
    ds_arena_free(&arena);
    return ok;
}
