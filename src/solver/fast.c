/* The fast solver's schedule. A search on the sketch alone, begun on samples if there are many images, finds
 * the columns. Rounds of steps follow, each after a look at the true kernel, until they gain too little. */
#include <math.h>

#include "solver/descent.h"
#include "solver/plan.h"
#include "solver/sample.h"
#include "solver/trial.h"

/* In shares of the kernel's variance. */
static const double LITTLE_GAIN = 2e-5;
static const double LITTLE_GAIN_IF_TRAILING = 2e-4;
/* Where the sketch lacks less than this, a round would add about a hundredth of what it lacks. */
static const double LITTLE_UNSEEN = 1e-2;

typedef struct {
    ds_kernel_trial *trial;
    ds_sketch *sketch; /* NULL when the kernel itself is used */
    ds_descent descent;
    ds_arena arena;
} solving;

static size_t steps_searched(const ds_kernel_trial *trial)
{
    ds_search_plan plan = ds_plan_search(trial->kernel->rows, trial->options->rank);
    size_t steps = 0;

    for (size_t i = 0; i < trial->stages_done; i++)
        steps += plan.steps[i];
    return steps;
}

bool ds_search_sample(ds_kernel_trial *trial, ds_error *err)
{
    ds_search_plan plan = ds_plan_search(trial->kernel->rows, trial->options->rank);
    ds_sample_stage stage = {plan.rows[trial->stages_done], plan.steps[trial->stages_done],
                             steps_searched(trial)};

    ds_sketch leading = trial->sketch;
    if (trial->kernel->order)
        leading.factor.width = DS_MIN(leading.factor.width, ds_plan_search_width(trial->options->rank));

    trial->stages_done++;
    return ds_sample_fit(trial->kernel, &leading, stage, trial->options->seeds, trial->w, err);
}

/* One seed at a time, for less memory. */
bool ds_search_steps(const ds_kernel_trial *trial, const ds_panels *w, size_t steps, ds_error *err)
{
    bool ok = true;

    for (size_t seed = 0; ok && seed < trial->options->seeds; seed++) {
        ds_arena arena = {0};
        ds_descent descent = {.kernel = trial->kernel, .factor = trial->sketch.factor, .count = 1};

        ok = ds_descent_start(&descent, &w[seed], steps_searched(trial), &arena, err);
        if (ok)
            ok = ds_descent_advance(&descent, steps, err);
        ds_arena_free(&arena);
    }
    return ok;
}

static bool search_on_samples(ds_kernel_trial *trial, ds_error *err)
{
    size_t samples = ds_plan_search(trial->kernel->rows, trial->options->rank).stages - 1;

    while (trial->stages_done < samples)
        if (!ds_search_sample(trial, err))
            return false;
    return true;
}

static bool search_on_sketch(solving *job, ds_error *err)
{
    ds_kernel_trial *trial = job->trial;
    if (!search_on_samples(trial, err))
        return false;

    job->descent.factor = job->sketch->factor;
    if (!ds_descent_start(&job->descent, trial->w, steps_searched(trial), &job->arena, err))
        return false;

    ds_search_plan plan = ds_plan_search(trial->kernel->rows, trial->options->rank);
    return ds_descent_advance(&job->descent, plan.steps[trial->stages_done], err);
}

/* A look at a kernel in random order costs as much as many steps, so all seeds share one. */
static bool solve_from_landmarks(ds_kernel_trial *trial, ds_error *err)
{
    if (!search_on_samples(trial, err))
        return false;

    ds_search_plan plan = ds_plan_search(trial->kernel->rows, trial->options->rank);
    size_t before = trial->stages_done > 0 ? DS_STEPS_BEFORE_LOOK : plan.steps[0];
    if (!ds_search_steps(trial, trial->w, before, err))
        return false;
    if (!ds_sketch_renew(&trial->sketch, trial->kernel, trial->options->seeds, trial->w, err))
        return false;

    trial->result.steps = (double)(steps_searched(trial) + before + DS_STEPS_AFTER_LOOK);
    return ds_search_steps(trial, trial->w, DS_STEPS_AFTER_LOOK, err);
}

static bool search_on_kernel(solving *job, ds_error *err)
{
    const ds_kernel_trial *trial = job->trial;
    const ds_operator *kernel = trial->kernel;
    if (!trial->observed)
        ds_meter_expect(kernel->meter, ds_plan_flat_work(kernel->rows, kernel->entry_work, trial->options));

    if (!ds_descent_start(&job->descent, trial->w, 0, &job->arena, err))
        return false;
    return ds_descent_advance(&job->descent, DS_FLAT_SEARCH_STEPS, err);
}

/* Makes each seed's sketch exact at its W. */
static bool correct_sketch(solving *job, ds_error *err)
{
    if (!ds_descent_multiply(&job->descent, err))
        return false;

    for (size_t i = 0; i < job->descent.count; i++) {
        ds_seed *seed = &job->descent.seeds[i];
        if (!ds_sketch_correct(job->sketch, job->trial->kernel, seed->w, seed->gradient, &seed->correction,
                               err))
            return false;
    }

    if (job->sketch->indefinite) {
        ds_descent_drop_sketch(&job->descent);
        job->sketch = NULL;
    }
    return true;
}

/* Whether the trial would lose even if its seeds came to agree a good deal better. */
static bool find_trailing(const solving *job, bool *trailing, ds_error *err)
{
    const double stability_margin = 0.05;
    const ds_kernel_trial *trial = job->trial;
    if (trial->to_beat <= 0)
        return true;

    ds_arena arena = {0};
    ds_seed_agreement agreement;
    bool ok = ds_agreement_measure(&agreement, trial->kernel->rows, job->descent.count, trial->w,
                                   trial->kernel->pool, &arena, err);
    if (ok) {
        double hoped = fmin(1, agreement.stability + stability_margin);
        *trailing = ds_harmonic_mean(hoped, ds_descent_explained(&job->descent)) < trial->to_beat;
    }

    ds_arena_free(&arena);
    return ok;
}

static bool run_round(solving *job, size_t steps, double *gain, ds_error *err)
{
    if (job->sketch && !correct_sketch(job, err))
        return false;

    /* A step tells the explained variance at its start. */
    if (!ds_descent_advance(&job->descent, 1, err))
        return false;
    double before = ds_descent_explained(&job->descent);

    if (!ds_descent_advance(&job->descent, steps - 1, err))
        return false;
    *gain = fabs(ds_descent_explained(&job->descent) - before);
    return true;
}

static bool polish(solving *job, ds_error *err)
{
    bool trailing = false;
    bool sketch_is_close = job->sketch && job->sketch->unseen < LITTLE_UNSEEN;
    if (sketch_is_close && !find_trailing(job, &trailing, err))
        return false;

    size_t steps = ds_plan_round_steps(job->trial->kernel->rows);
    for (size_t done = 0; done < DS_MOST_POLISH_STEPS && !trailing; done += steps) {
        double gain = 0;
        if (!run_round(job, steps, &gain, err))
            return false;

        if (gain < LITTLE_GAIN)
            break;
        if (gain < LITTLE_GAIN_IF_TRAILING && !find_trailing(job, &trailing, err))
            return false;
    }
    return true;
}

static bool solve(solving *job, ds_error *err)
{
    bool found = job->sketch ? search_on_sketch(job, err) : search_on_kernel(job, err);
    if (!found)
        return false;
    if (!polish(job, err))
        return false;

    job->trial->result.steps = (double)job->descent.seeds->steps;
    return true;
}

bool ds_solve_fast(ds_kernel_trial *trial, ds_sketch *sketch, ds_error *err)
{
    if (sketch && ds_sketch_is_usable(sketch) && trial->kernel->order)
        return solve_from_landmarks(trial, err);

    solving job = {
        .trial = trial,
        .sketch = sketch && ds_sketch_is_usable(sketch) ? sketch : NULL,
        .descent = {.kernel = trial->kernel, .observed = trial->observed, .count = trial->options->seeds},
    };
    bool ok = solve(&job, err);

    ds_arena_free(&job.arena);
    return ok;
}
