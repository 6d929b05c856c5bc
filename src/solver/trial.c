#include "solver/trial.h"

#include <gsl/gsl_rng.h>
#include <math.h>
#include <stdlib.h>

#include "base/order.h"
#include "solver/solvers.h"

/* The numbers of NumPy's RandomState(n).rand, so that seed 0 starts where pysrf's random_state 0, 1, … do. */
static bool draw_starts(ds_alpha_trial *trial, ds_error *err)
{
    const ds_fit_options *options = trial->options;
    size_t rows = trial->kernel.distances->rows;
    double top = sqrt(trial->kernel.mean / (double)options->rank);
    gsl_rng twister = {gsl_rng_mt19937, ds_arena_alloc(&trial->arena, 1, gsl_rng_mt19937->size, err)};
    if (!twister.state || !(trial->w = ds_new(&trial->arena, ds_panels, options->seeds, err)))
        return false;
    for (size_t seed = 0; seed < options->seeds; seed++) {
        if (!ds_panels_new(&trial->w[seed], rows, options->rank, &trial->arena, err))
            return false;
        /* GSL reads the low 32 bits, but replaces a seed of 0. */
        gsl_rng_set(&twister, ((options->seed ^ options->seed >> 32) * DS_MAX_SEEDS + seed) | 1UL << 32);
        for (size_t i = 0; i < rows * options->rank; i++) {
            uint64_t high = gsl_rng_get(&twister) >> 5, low = gsl_rng_get(&twister) >> 6;
            double uniform = (double)(high << 26 | low) * 0x1p-53;
            *ds_panels_at(trial->w[seed], i / options->rank, i % options->rank) = (float)(uniform * top);
        }
    }
    return true;
}

static void drop_dust(ds_panels w, size_t rows)
{
    const float dust = 1e-7F;
    for (size_t row = 0; row < w.count * DS_LANES; row++)
        for (size_t j = 0; j < w.width; j++)
            if (row >= rows || *ds_panels_at(w, row, j) <= dust)
                *ds_panels_at(w, row, j) = 0;
}

static bool measure(ds_alpha_trial *trial, ds_error *err)
{
    ds_rbf *kernel = &trial->kernel;
    size_t rows = kernel->distances->rows, seeds = trial->options->seeds, rank = trial->options->rank;
    for (size_t seed = 0; seed < seeds; seed++)
        drop_dust(trial->w[seed], rows);
    double *gram = ds_new(&trial->arena, double, (rank * rank), err), residual = 0;
    if (!gram || !(trial->forms = ds_new(&trial->arena, double, (seeds * rank), err)) ||
        !ds_rbf_forms(kernel, seeds, trial->w, trial->forms, err))
        return false;
    for (size_t seed = 0; seed < seeds; seed++) {
        if (!ds_panels_cross(gram, trial->w[seed], trial->w[seed], kernel->distances->pool, err))
            return false;
        residual += ds_rbf_residual(kernel, rank, trial->forms + seed * rank, gram) / (double)seeds;
    }
    if (!isfinite(residual))
        return ds_fail(err, "the fit at alpha %g diverged; try a smaller --rank, or --solver bsum",
                       kernel->alpha);
    if (!ds_agreement_measure(&trial->agreement, rows, seeds, trial->w, kernel->distances->pool,
                              &trial->arena, err))
        return false;
    ds_bandwidth *result = &trial->result;
    result->state = DS_ALPHA_FITTED;
    result->explained_variance = 1 - residual / kernel->variation;
    result->stability = trial->agreement.stability;
    result->harmonic = ds_harmonic_mean(result->stability, result->explained_variance);
    return true;
}

static bool cannot_win(const ds_alpha_trial *trial, const ds_sketch *sketch)
{
    return ds_harmonic_mean(1, ds_variance_bound(&trial->kernel, sketch, trial->options->rank)) <
           trial->to_beat;
}

bool ds_trial_run(ds_alpha_trial *trial, ds_error *err)
{
    ds_rbf *kernel = &trial->kernel;
    const ds_fit_options *options = trial->options;
    trial->result = (ds_bandwidth){kernel->alpha, DS_ALPHA_SKIPPED, NAN, NAN, NAN, NAN};
    if (!ds_rbf_start(kernel, &trial->arena, err))
        return false;
    if (options->solver == DS_SOLVER_BSUM)
        return draw_starts(trial, err) && ds_solve_bsum(trial, err) && measure(trial, err);
    if (cannot_win(trial, NULL))
        return true;
    ds_sketch sketch;
    if (!ds_sketch_make(&sketch, kernel, options->rank, trial->basis, &trial->arena, err))
        return false;
    if (cannot_win(trial, &sketch))
        return true;
    return draw_starts(trial, err) && ds_solve_fast(trial, &sketch, err) && measure(trial, err);
}

typedef struct {
    double gain;
    size_t column;
} column_gain;

static int by_falling_gain(const void *left, const void *right)
{
    const column_gain *a = left, *b = right;
    return a->gain != b->gain ? DS_COMPARE(b->gain, a->gain) : DS_COMPARE(a->column, b->column);
}

/* How much the squared error over pairs i<j grows without each column of the central seed. With R = S − WWᵀ,
 * that is wᵀRw − ΣRᵢᵢwᵢ² + ½(‖w‖⁴ − Σwᵢ⁴). */
static void find_gains(const ds_alpha_trial *trial, const double *gram, column_gain *gains)
{
    ds_panels w = trial->w[trial->agreement.central];
    size_t rank = w.width;
    for (size_t j = 0; j < rank; j++) {
        double length = gram[j * rank + j];
        gains[j] = (column_gain){trial->forms[trial->agreement.central * rank + j] + length * length / 2, j};
        for (size_t k = 0; k < rank; k++)
            gains[j].gain -= gram[j * rank + k] * gram[j * rank + k];
    }
    for (size_t row = 0; row < trial->kernel.distances->rows; row++) {
        double diagonal = 1;
        for (size_t j = 0; j < rank; j++)
            diagonal -= (double)*ds_panels_at(w, row, j) * *ds_panels_at(w, row, j);
        for (size_t j = 0; j < rank; j++) {
            double square = (double)*ds_panels_at(w, row, j) * *ds_panels_at(w, row, j);
            gains[j].gain -= square * (diagonal + square / 2);
        }
    }
}

/* Σ (Sᵢⱼ − their mean)² over pairs i<j; NaN if they are all the same, to within rounding. */
static double pair_variation(const ds_rbf *kernel)
{
    double n = (double)kernel->distances->rows, diagonal = 1 - kernel->typical;
    double sum = kernel->about_typical.sum - n * diagonal;
    double twice = kernel->about_typical.squares - n * diagonal * diagonal - sum * sum / (n * (n - 1));
    return twice > 1e-6 * kernel->about_typical.squares ? twice / 2 : NAN;
}

bool ds_trial_keep(ds_alpha_trial *trial, ds_fit *fit, ds_error *err)
{
    size_t rank = fit->rank, central = trial->agreement.central;
    double *gram = ds_new(&trial->arena, double, (rank * rank), err);
    column_gain *gains = gram ? ds_new(&trial->arena, column_gain, rank, err) : NULL;
    if (!gains ||
        !ds_panels_cross(gram, trial->w[central], trial->w[central], trial->kernel.distances->pool, err))
        return false;
    find_gains(trial, gram, gains);
    qsort(gains, rank, sizeof *gains, by_falling_gain);
    fit->central = central;
    for (size_t j = 0; j < rank; j++)
        fit->delta_r2[j] = gains[j].gain / pair_variation(&trial->kernel);
    float *out = fit->embeddings;
    for (size_t seed = 0; seed < fit->seeds; seed++) {
        const int32_t *partner = trial->agreement.partner + seed * rank;
        for (size_t row = 0; row < fit->images; row++)
            for (size_t j = 0; j < rank; j++)
                *out++ = *ds_panels_at(trial->w[seed], row, (size_t)partner[gains[j].column]);
    }
    return true;
}

bool ds_trial_measure_given(ds_alpha_trial *trial, ds_given_fit *given, ds_error *err)
{
    ds_rbf *kernel = &trial->kernel;
    size_t rows = kernel->distances->rows, rank = given->rank;
    double *gram = ds_new(&trial->arena, double, (rank * rank), err);
    column_gain *gains = gram ? ds_new(&trial->arena, column_gain, rank, err) : NULL;
    if (!gains || !(trial->forms = ds_new(&trial->arena, double, rank, err)) ||
        !(trial->w = ds_new(&trial->arena, ds_panels, 1, err)) ||
        !ds_panels_new(trial->w, rows, rank, &trial->arena, err))
        return false;
    for (size_t i = 0; i < rows * rank; i++)
        *ds_panels_at(*trial->w, i / rank, i % rank) = given->w[i];
    if (!ds_rbf_start(kernel, &trial->arena, err) || !ds_rbf_forms(kernel, 1, trial->w, trial->forms, err) ||
        !ds_panels_cross(gram, *trial->w, *trial->w, kernel->distances->pool, err))
        return false;
    find_gains(trial, gram, gains);
    for (size_t j = 0; j < rank; j++)
        given->delta_r2[j] = gains[j].gain / pair_variation(kernel);
    given->explained_variance = 1 - ds_rbf_residual(kernel, rank, trial->forms, gram) / kernel->variation;
    return true;
}
