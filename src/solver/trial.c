#include "solver/trial.h"

#include <gsl/gsl_rng.h>
#include <math.h>
#include <stdlib.h>

#include "base/order.h"
#include "base/small.h"
#include "solver/plan.h"

/* As NumPy's RandomState.rand makes it, from 53 bits. */
static double draw_uniform(gsl_rng *twister)
{
    uint64_t high = gsl_rng_get(twister) >> 5;
    uint64_t low = gsl_rng_get(twister) >> 6;
    return (double)(high << 26 | low) * 0x1p-53;
}

/* The mean, which the start is to have, unless negative entries leave too little of it. */
static double typical_entry(const ds_kernel_trial *trial)
{
    const double least_share = 0.01;
    const ds_operator *kernel = trial->kernel;
    const ds_kernel_moments *moments = trial->observed ? &trial->observed->moments : &kernel->moments;

    if (kernel->semidefinite)
        return moments->mean;
    return fmax(moments->mean, least_share * sqrt(moments->variation) / (double)kernel->rows);
}

/* With --seed 0, these are the starts of pysrf's random_state 0, 1, … */
static bool draw_starts(ds_kernel_trial *trial, ds_error *err)
{
    const ds_fit_options *options = trial->options;
    size_t rows = trial->kernel->rows;

    trial->w = ds_panels_new_set(options->seeds, rows, options->rank, &trial->arena, err);
    if (!trial->w)
        return false;

    gsl_rng twister = {gsl_rng_mt19937, ds_small_alloc(&trial->arena, 1, gsl_rng_mt19937->size)};
    uint64_t first_state = (options->seed ^ options->seed >> 32) * DS_MAX_SEEDS;
    double top = sqrt(typical_entry(trial) / (double)options->rank);

    for (size_t seed = 0; seed < options->seeds; seed++) {
        /* GSL reads the low 32 bits, but replaces a seed of 0. */
        gsl_rng_set(&twister, (first_state + seed) | 1UL << 32);

        for (size_t row = 0; row < rows; row++)
            for (size_t j = 0; j < options->rank; j++)
                *ds_panels_at(trial->w[seed], row, j) = (float)(draw_uniform(&twister) * top);
    }
    return true;
}

/* The solvers leave tiny values where they mean 0. */
static void drop_dust(ds_panels w, size_t rows)
{
    const float dust = 1e-7F;

    for (size_t row = 0; row < w.count * DS_LANES; row++) {
        for (size_t j = 0; j < w.width; j++) {
            float *loading = ds_panels_at(w, row, j);
            if (row >= rows || *loading <= dust)
                *loading = 0;
        }
    }
}

static bool measure_quality(ds_kernel_trial *trial, ds_error *err)
{
    size_t seeds = trial->options->seeds;

    if (trial->observed)
        return ds_quality_measure_observed(&trial->quality, trial->observed, seeds, trial->w, &trial->arena,
                                           err);
    return ds_quality_measure(&trial->quality, trial->kernel, seeds, trial->w, &trial->arena, err);
}

static bool measure(ds_kernel_trial *trial, ds_error *err)
{
    const ds_operator *kernel = trial->kernel;
    size_t seeds = trial->options->seeds;

    for (size_t seed = 0; seed < seeds; seed++)
        drop_dust(trial->w[seed], kernel->rows);

    if (!measure_quality(trial, err))
        return false;
    if (!isfinite(trial->quality.explained))
        return ds_fail(err, "the fit diverged; try a smaller --rank, or --solver bsum");
    if (!ds_agreement_measure(&trial->agreement, kernel->rows, seeds, trial->w, kernel->pool, &trial->arena,
                              err))
        return false;

    ds_bandwidth *result = &trial->result;
    result->state = DS_ALPHA_FITTED;
    result->explained_variance = trial->quality.explained;
    result->stability = trial->agreement.stability;
    result->harmonic = ds_harmonic_mean(result->stability, result->explained_variance);
    return true;
}

static bool cannot_win(const ds_kernel_trial *trial, const ds_sketch *sketch)
{
    double most_explained = ds_variance_bound(trial->kernel, sketch, trial->options->rank);
    return ds_harmonic_mean(1, most_explained) < trial->to_beat;
}

static bool run_fast(ds_kernel_trial *trial, ds_error *err)
{
    if (cannot_win(trial, NULL))
        return true;

    ds_sketch sketch;
    if (!ds_sketch_make(&sketch, trial->kernel, trial->options->rank, trial->basis, &trial->arena, err))
        return false;
    if (cannot_win(trial, &sketch))
        return true;

    if (!draw_starts(trial, err))
        return false;
    if (!ds_solve_fast(trial, &sketch, err))
        return false;
    return measure(trial, err);
}

static bool run_bsum(ds_kernel_trial *trial, ds_error *err)
{
    if (!draw_starts(trial, err))
        return false;
    if (!ds_solve_bsum(trial, err))
        return false;
    return measure(trial, err);
}

bool ds_trial_solve_observed(ds_kernel_trial *trial, ds_error *err)
{
    if (!draw_starts(trial, err))
        return false;
    return ds_solve_fast(trial, NULL, err);
}

static bool run_with_gaps(ds_kernel_trial *trial, ds_error *err)
{
    const ds_fit_options *options = trial->options;
    if (options->solver == DS_SOLVER_BSUM)
        return ds_fail_usage(err, "--solver bsum cannot fit a matrix with unobserved entries");

    ds_observed *observed = ds_one(&trial->arena, ds_observed);
    if (!ds_observed_collect(observed, trial->kernel, &trial->arena, err))
        return false;
    trial->observed = observed;

    double work = ds_plan_observed_work(trial->kernel->rows, observed->count, options->rank);
    ds_meter_expect(trial->kernel->meter, (double)options->seeds * work);

    if (!ds_trial_solve_observed(trial, err))
        return false;
    return measure(trial, err);
}

bool ds_trial_run(ds_kernel_trial *trial, ds_error *err)
{
    trial->result = (ds_bandwidth){NAN, DS_ALPHA_SKIPPED, NAN, NAN, NAN, NAN};
    if (trial->kernel->gaps)
        return run_with_gaps(trial, err);

    if (!ds_operator_find_moments(trial->kernel, err))
        return false;

    if (trial->options->solver == DS_SOLVER_BSUM)
        return run_bsum(trial, err);
    return run_fast(trial, err);
}

typedef struct {
    double delta_r2;
    size_t column;
} ranked_column;

static int by_falling_delta_r2(const void *left, const void *right)
{
    const ranked_column *a = left, *b = right;
    int order = DS_COMPARE(b->delta_r2, a->delta_r2);
    return order ? order : DS_COMPARE(a->column, b->column);
}

void ds_trial_keep(ds_kernel_trial *trial, ds_fit *fit)
{
    size_t rank = fit->rank;
    fit->central = trial->agreement.central;

    ranked_column *order = ds_few(&trial->arena, ranked_column, rank);
    for (size_t j = 0; j < rank; j++)
        order[j] = (ranked_column){trial->quality.delta_r2[fit->central * rank + j], j};
    qsort(order, rank, sizeof *order, by_falling_delta_r2);

    for (size_t j = 0; j < rank; j++)
        fit->delta_r2[j] = order[j].delta_r2;

    for (size_t seed = 0; seed < fit->seeds; seed++) {
        const int32_t *partner = trial->agreement.partner + seed * rank;
        float *out = fit->embeddings + seed * fit->images * rank;

        for (size_t row = 0; row < fit->images; row++)
            for (size_t j = 0; j < rank; j++)
                out[row * rank + j] = *ds_panels_at(trial->w[seed], row, (size_t)partner[order[j].column]);
    }
}
