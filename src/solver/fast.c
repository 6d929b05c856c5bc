/* The fast solver's schedule. A search on the sketch alone, begun on samples if there are many images, finds
 * the columns. Rounds of steps follow, each after a look at the true kernel, until they gain too little. */
#include <math.h>

#include "solver/descent.h"
#include "solver/plan.h"
#include "solver/trial.h"
#include "solver/work.h"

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

static bool search_on_sketch(solving *job, ds_error *err)
{
    ds_kernel_trial *trial = job->trial;
    ds_search_plan plan = ds_plan_search(trial->kernel->rows, trial->options->rank, false);

    if (plan.legs > 0) {
        if (!ds_search_start(&trial->search, trial->kernel, job->sketch, trial->options, trial->w, err))
            return false;
        if (!ds_search_finish(&trial->search, trial->w, err))
            return false;
    }

    job->descent.factor = job->sketch->factor;
    if (!ds_descent_start(&job->descent, trial->w, trial->search.steps, &job->arena, err))
        return false;
    return ds_descent_advance(&job->descent, plan.steps_on_all, err);
}

static bool look_and_step(ds_kernel_trial *trial, ds_descent descent, ds_error *err)
{
    if (!ds_sketch_renew(&trial->sketch, trial->kernel, descent.count, trial->w, &trial->arena, err))
        return false;

    descent.factor = trial->sketch.factor;
    if (!ds_descent_run(descent, trial->w, trial->search.steps, DS_STEPS_AFTER_LOOK, err))
        return false;

    trial->result.steps += DS_STEPS_AFTER_LOOK;
    return ds_remainder_forms(&trial->forms, trial->kernel, &trial->sketch, descent.count, trial->w,
                              &trial->arena, err);
}

/* A look at a kernel in random order costs as much as many steps, so all seeds share one. Another would gain
 * about half of what the sketch does not see of the result. */
bool ds_solve_from_landmarks(ds_kernel_trial *trial, ds_error *err)
{
    enum { MOST_LOOKS = 4 };
    const double little_unseen = 3e-4;

    ds_solver_search *search = &trial->search;
    if (!ds_search_finish(search, trial->w, err))
        return false;

    ds_descent descent = {.kernel = trial->kernel,
                          .factor = trial->sketch.factor,
                          .count = trial->options->seeds,
                          .is_eager = true};
    if (!ds_descent_run(descent, trial->w, search->steps, search->plan.steps_on_all, err))
        return false;
    trial->result.steps = (double)(search->steps + search->plan.steps_on_all);

    for (size_t look = 0; look < MOST_LOOKS; look++) {
        if (!look_and_step(trial, descent, err))
            return false;
        if (trial->forms.unseen < little_unseen)
            break;
    }
    return true;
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
    solving job = {
        .trial = trial,
        .sketch = sketch && ds_sketch_is_usable(sketch) ? sketch : NULL,
        .descent = {.kernel = trial->kernel, .observed = trial->observed, .count = trial->options->seeds},
    };
    bool ok = solve(&job, err);

    ds_arena_free(&job.arena);
    return ok;
}
