#include "solver/search.h"

#include <math.h>

#include "solver/rescue.h"
#include "solver/starts.h"

enum { ROUND_STEPS = 50 };

static bool start_descent(ds_solver_search *search, ds_error *err)
{
    search->descent = (ds_descent){
        .kernel = search->kernel,
        .factor = search->sample.factor,
        .count = search->options->seeds,
        .is_eager = search->kernel->order != NULL,
    };
    search->has_settled = false;
    search->may_lack_groups = false;

    return ds_descent_start(&search->descent, search->sample.w, search->steps, &search->sample.arena, err);
}

bool ds_search_start(ds_solver_search *search, const ds_operator *kernel, const ds_sketch *sketch,
                     const ds_fit_options *options, const ds_panels *starts, ds_error *err)
{
    *search = (ds_solver_search){kernel, options, *sketch,
                                 ds_plan_search(kernel->rows, options->rank, kernel->order != NULL)};
    if (kernel->order)
        search->sketch.factor.width = DS_MIN(sketch->factor.width, ds_plan_search_width(options->rank));

    ds_sample *sample = &search->sample;
    if (!ds_sample_draw(sample, kernel, &search->sketch, search->plan.rows[0], options, err))
        return false;

    if (starts) {
        ds_sample_take(sample, starts);
    } else {
        ds_starts_draw(sample->w, sample->size, kernel, &kernel->moments, options);
        ds_sample_weigh(sample);
    }
    return start_descent(search, err);
}

static bool grow_sample(ds_solver_search *search, size_t rows, ds_error *err)
{
    ds_sample smaller = search->sample;
    ds_sample *larger = &search->sample;

    bool ok = ds_sample_draw(larger, search->kernel, &search->sketch, rows, search->options, err);
    if (ok)
        ok = ds_sample_extend(&smaller, larger->factor, larger->w, search->kernel->pool, err);
    ds_arena_free(&smaller.arena);

    if (!ok)
        return false;
    return start_descent(search, err);
}

/* At most one group for each seed. */
static bool rescue_groups(ds_solver_search *search, ds_error *err)
{
    search->may_lack_groups = false;

    for (size_t i = 0; i < search->descent.count; i++) {
        ds_seed *seed = &search->descent.seeds[i];
        bool rescued = false;
        if (!ds_rescue_group(seed->w, search->sample.factor, &rescued, search->kernel->pool, err))
            return false;

        if (rescued) {
            seed->momentum_steps = 0;
            search->may_lack_groups = true;
        }
    }
    return true;
}

/* Seeds agree only once they are near their minima, which takes more steps at a wider bandwidth. */
static bool take_round(ds_solver_search *search, ds_error *err)
{
    const double little_on_first_sample = 3e-6, little_on_larger = 2.5e-5;
    double little_gain = search->legs_done > DS_FIRST_LEGS ? little_on_larger : little_on_first_sample;

    double before = ds_descent_explained(&search->descent);
    if (!ds_descent_advance(&search->descent, ROUND_STEPS, err))
        return false;

    search->has_settled = fabs(ds_descent_explained(&search->descent) - before) < little_gain;
    return true;
}

/* Groups are sought on each sample once the columns have their rough shape, and for as long as some are
 * found. */
static bool take_shuffled_leg(ds_solver_search *search, size_t leg, ds_error *err)
{
    const size_t after_100_steps = 2;
    if (leg == after_100_steps || leg + 1 == search->plan.legs)
        search->may_lack_groups = true;

    for (size_t done = 0; done < search->plan.steps[leg]; done += ROUND_STEPS) {
        if (search->may_lack_groups && !rescue_groups(search, err))
            return false;
        if (search->has_settled && !search->may_lack_groups)
            break;
        if (!take_round(search, err))
            return false;
    }
    return true;
}

bool ds_search_next_leg(ds_solver_search *search, ds_error *err)
{
    const ds_search_plan *plan = &search->plan;
    size_t leg = search->legs_done++;

    if (leg > 0 && plan->rows[leg] > plan->rows[leg - 1] && !grow_sample(search, plan->rows[leg], err))
        return false;

    bool ok = false;
    if (search->kernel->order)
        ok = take_shuffled_leg(search, leg, err);
    else
        ok = ds_descent_advance(&search->descent, plan->steps[leg], err);

    search->steps = search->descent.seeds->steps;
    return ok;
}

bool ds_search_extend(const ds_solver_search *search, const ds_panels *w, ds_error *err)
{
    ds_panels factor = ds_panels_part(search->sketch.factor, 0, w->count);
    return ds_sample_extend(&search->sample, factor, w, search->kernel->pool, err);
}

bool ds_search_finish(ds_solver_search *search, const ds_panels *w, ds_error *err)
{
    while (search->legs_done < search->plan.legs)
        if (!ds_search_next_leg(search, err))
            return false;

    bool ok = ds_search_extend(search, w, err);
    ds_search_free(search);
    return ok;
}

void ds_search_free(ds_solver_search *search)
{
    ds_arena_free(&search->sample.arena);
}
