#include "solver/rescue.h"

#include <math.h>

typedef struct {
    ds_panels w, factor;
    ds_pool *pool;
    ds_panels group, pulled; /* one column each: v, and (FFᵀ − WWᵀ)·v */
    double *small;           /* room for WᵀW, or a value for each column of F */
} rescue;

static double row_squares(ds_panels matrix, size_t row)
{
    double sum = 0;
    for (size_t j = 0; j < matrix.width; j++)
        sum += pow(*ds_panels_at(matrix, row, j), 2);
    return sum;
}

/* `group` becomes the positive part of `pulled`, at length 1. */
static void take_positive_part(const rescue *job)
{
    size_t rows = job->group.count * DS_LANES;

    double squares = 0;
    for (size_t row = 0; row < rows; row++)
        squares += pow(fmaxf(*ds_panels_at(job->pulled, row, 0), 0), 2);

    double scale = squares > 0 ? 1 / sqrt(squares) : 0;
    for (size_t row = 0; row < rows; row++)
        *ds_panels_at(job->group, row, 0) = (float)(scale * fmaxf(*ds_panels_at(job->pulled, row, 0), 0));
}

static bool multiply_residual(const rescue *job, ds_error *err)
{
    if (!ds_panels_cross(job->small, job->group, job->factor, job->pool, err))
        return false;
    if (!ds_panels_mix(job->pulled, job->factor, job->small, false, job->pool, err))
        return false;

    if (!ds_panels_cross(job->small, job->group, job->w, job->pool, err))
        return false;
    for (size_t j = 0; j < job->w.width; j++)
        job->small[j] = -job->small[j];
    return ds_panels_mix(job->pulled, job->w, job->small, true, job->pool, err);
}

/* Non-negative power steps from the rows that W fits worst. A column along the result would lower the squared
 * error by the square of `strength`. */
static bool find_group(const rescue *job, double *strength, ds_error *err)
{
    enum { POWER_STEPS = 16 };

    for (size_t row = 0; row < job->group.count * DS_LANES; row++) {
        double lacking = row_squares(job->factor, row) - row_squares(job->w, row);
        *ds_panels_at(job->pulled, row, 0) = (float)(lacking * fabs(lacking));
    }

    for (size_t step = 0; step < POWER_STEPS; step++) {
        take_positive_part(job);
        if (!multiply_residual(job, err))
            return false;
    }
    return ds_panels_cross(strength, job->group, job->pulled, job->pool, err);
}

/* A column's strength is the squared length of what the others cannot stand in for, 1 / (WᵀW)⁻¹ⱼⱼ. It is
 * infinite if some are redundant, since the rank then leaves room for any group. */
static bool find_weakest(const rescue *job, size_t *weakest, double *strength, ds_error *err)
{
    const double resolved_share = 1e-6;
    size_t rank = job->w.width;

    ds_spectrum spectrum;
    if (!ds_panels_cross(job->small, job->w, job->w, job->pool, err))
        return false;
    if (!ds_inverse_root(job->small, rank, 0, resolved_share, &spectrum, err))
        return false;

    *strength = INFINITY;
    for (size_t j = 0; j < rank && spectrum.kept == rank; j++) {
        double inverse = 0;
        for (size_t i = 0; i < rank; i++)
            inverse += pow(job->small[i * rank + j], 2);

        if (1 / inverse < *strength) {
            *strength = 1 / inverse;
            *weakest = j;
        }
    }
    return true;
}

static bool replace_weakest(const rescue *job, bool *rescued, ds_error *err)
{
    const double margin = 1.1;
    double of_group = 0, of_weakest = 0;
    size_t weakest = 0;

    if (!find_group(job, &of_group, err))
        return false;
    if (!find_weakest(job, &weakest, &of_weakest, err))
        return false;

    *rescued = of_group > margin * of_weakest;
    for (size_t row = 0; *rescued && row < job->w.count * DS_LANES; row++)
        *ds_panels_at(job->w, row, weakest) = (float)sqrt(of_group) * *ds_panels_at(job->group, row, 0);
    return true;
}

bool ds_rescue_group(ds_panels w, ds_panels factor, bool *rescued, ds_pool *pool, ds_error *err)
{
    ds_arena arena = {0};
    rescue job = {w, factor, pool};
    const ds_panels *columns = ds_panels_new_set(2, w.count * DS_LANES, 1, &arena, err);
    job.small = ds_new(&arena, double, DS_MAX(w.width * w.width, factor.width), err);

    bool ok = columns && job.small;
    if (ok) {
        job.group = columns[0];
        job.pulled = columns[1];
        ok = replace_weakest(&job, rescued, err);
    }

    ds_arena_free(&arena);
    return ok;
}
