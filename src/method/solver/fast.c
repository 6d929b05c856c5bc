/* When the descent looks at the true kernel, and when it stops. */
#include "descent.h"
#include "solvers.h"

enum { FIRST_REFRESH = 10, MOST_STEPS = 1000 };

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

static void retire_settled(ds_descent *descent)
{
    const double settled = 2e-6;
    for (size_t i = descent->count; i-- > 0;) {
        ds_seed seed = descent->seeds[i];
        if (seed.speed < settled) {
            descent->seeds[i] = descent->seeds[--descent->count];
            descent->seeds[descent->count] = seed;
        }
    }
}

bool ds_solve_fast(ds_rbf *kernel, const ds_sketch *sketch, size_t count, const ds_panels *w, double *steps,
                   ds_error *err)
{
    /* A sketch cannot tell the leading directions of a flat spectrum from the rest. */
    bool flat = sketch->values[sketch->width - 1] > sketch->values[w->width - 1] / 2 + sketch->noise;
    ds_panels factor = sketch->factor;
    if (flat)
        factor.width = 0;
    ds_arena arena = {0};
    ds_descent descent;
    bool ok = ds_descent_start(&descent, kernel, factor, count, w, &arena, err) &&
              ds_descent_advance(&descent, FIRST_REFRESH, err);
    for (size_t done = FIRST_REFRESH; ok && descent.count > 0 && done < MOST_STEPS;) {
        size_t run = done < 80 ? 25 : done < 380 ? 50 : 100;
        ok = (flat || refresh(&descent, sketch, err)) && ds_descent_advance(&descent, run, err);
        done += run;
        retire_settled(&descent);
    }
    *steps = 0;
    for (size_t i = 0; ok && i < count; i++)
        *steps += (double)descent.seeds[i].steps / (double)count;
    ds_arena_free(&arena);
    return ok;
}
