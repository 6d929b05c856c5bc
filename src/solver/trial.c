#include "solver/trial.h"

#include <math.h>
#include <stdlib.h>

#include "base/order.h"
#include "base/small.h"
#include "solver/placing.h"
#include "solver/plan.h"
#include "solver/starts.h"
#include "solver/work.h"

static bool make_embeddings(ds_kernel_trial *trial, ds_error *err)
{
    const ds_fit_options *options = trial->options;

    trial->w = ds_panels_new_set(options->seeds, trial->kernel->rows, options->rank, &trial->arena, err);
    return trial->w != NULL;
}

static bool draw_starts(ds_kernel_trial *trial, ds_error *err)
{
    const ds_operator *kernel = trial->kernel;
    const ds_kernel_moments *moments = trial->observed ? &trial->observed->moments : &kernel->moments;
    if (!make_embeddings(trial, err))
        return false;

    ds_starts_draw(trial->w, kernel->rows, kernel, moments, trial->options);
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

static bool measure_quality(ds_kernel_trial *trial, const ds_operator *kernel, ds_error *err)
{
    size_t seeds = trial->options->seeds;

    if (trial->observed)
        return ds_quality_measure_observed(&trial->quality, trial->observed, seeds, trial->w, &trial->arena,
                                           err);
    if (kernel != trial->kernel)
        return ds_quality_estimate(&trial->quality, kernel, kernel->rows, seeds, trial->w, &trial->arena,
                                   err);
    if (trial->forms.values)
        return ds_quality_of_forms(&trial->quality, trial->kernel, trial->forms, seeds, trial->w,
                                   &trial->arena, err);
    return ds_quality_measure(&trial->quality, trial->kernel, seeds, trial->w, &trial->arena, err);
}

static void record_measures(ds_kernel_trial *trial, ds_alpha_state state, size_t sample)
{
    ds_bandwidth *result = &trial->result;

    result->state = state;
    result->sample = sample;
    result->explained_variance = trial->quality.explained;
    result->variance_error = trial->quality.explained_error;
    result->delta_r2_error = trial->quality.delta_r2_error;
    result->stability = trial->agreement.stability;
    result->harmonic = ds_harmonic_mean(result->stability, result->explained_variance);
}

static bool has_more_than_core(const ds_kernel_trial *trial)
{
    return trial->whole && trial->whole->rows > trial->kernel->rows;
}

static bool place_others(ds_kernel_trial *trial, ds_error *err)
{
    size_t seeds = trial->options->seeds;
    trial->w_arenas = ds_few(&trial->arena, ds_arena, seeds);

    for (size_t seed = 0; seed < seeds; seed++) {
        ds_panels core = trial->w[seed];
        if (!ds_panels_new(&trial->w[seed], trial->whole->rows, core.width, &trial->w_arenas[seed], err))
            return false;
        ds_panels_copy(trial->w[seed], core);
    }
    return ds_place_images(trial->whole, seeds, trial->w, trial->placing_work, err);
}

static bool measure(ds_kernel_trial *trial, ds_error *err)
{
    const ds_operator *kernel = trial->kernel;
    size_t seeds = trial->options->seeds;

    if (has_more_than_core(trial)) {
        if (!place_others(trial, err))
            return false;
        kernel = trial->whole;
    }

    for (size_t seed = 0; seed < seeds; seed++)
        drop_dust(trial->w[seed], kernel->rows);

    if (!measure_quality(trial, kernel, err))
        return false;
    if (!isfinite(trial->quality.explained))
        return ds_fail(err, "the fit diverged; try a smaller --rank, or --solver bsum");
    if (!ds_agreement_measure(&trial->agreement, kernel->rows, seeds, trial->w, kernel->pool, &trial->arena,
                              err))
        return false;

    record_measures(trial, DS_ALPHA_FITTED, 0);
    return true;
}

/* A bound for the core is none for more images, among which the diagonal weighs less. */
static bool cannot_win(const ds_kernel_trial *trial, const ds_sketch *sketch)
{
    if (has_more_than_core(trial))
        return false;

    double most_explained = ds_variance_bound(trial->kernel, sketch, trial->options->rank);
    return ds_harmonic_mean(1, most_explained) < trial->to_beat;
}

static const ds_bandwidth SKIPPED = {NAN, DS_ALPHA_SKIPPED, NAN, NAN, NAN, NAN};

bool ds_trial_begin(ds_kernel_trial *trial, ds_error *err)
{
    ds_operator *kernel = trial->kernel;
    trial->result = SKIPPED;

    bool found =
        kernel->order ? ds_operator_estimate_moments(kernel, err) : ds_operator_find_moments(kernel, err);
    if (!found)
        return false;
    if (cannot_win(trial, NULL))
        return true;

    if (!ds_sketch_make(&trial->sketch, kernel, trial->options->rank, trial->basis, &trial->arena, err))
        return false;
    if (cannot_win(trial, &trial->sketch))
        return true;

    trial->has_begun = true;
    if (!kernel->order)
        return true;
    return ds_search_start(&trial->search, kernel, &trial->sketch, trial->options, NULL, err);
}

/* On the first images, which are a sample for all bandwidths alike. The search itself is left as it is, so
 * that a trial ends the same whether or not it was compared with others on the way. */
static bool measure_search(ds_kernel_trial *trial, ds_arena *scratch, ds_error *err)
{
    size_t seeds = trial->options->seeds;
    ds_operator part = *trial->kernel;
    part.rows = DS_RACE_ROWS;

    ds_panels *w = ds_panels_new_set(seeds, part.rows, trial->options->rank, scratch, err);
    if (!w)
        return false;
    if (!ds_search_extend(&trial->search, w, err))
        return false;

    ds_panels factor = ds_panels_part(trial->sketch.factor, 0, w->count);
    ds_descent descent = {.kernel = &part, .factor = factor, .count = seeds};
    if (!ds_descent_run(descent, w, trial->search.steps, 1, err))
        return false;

    if (!ds_quality_estimate(&trial->quality, &part, trial->whole->rows, seeds, w, scratch, err))
        return false;
    return ds_agreement_measure(&trial->agreement, part.rows, seeds, w, part.pool, scratch, err);
}

bool ds_trial_advance(ds_kernel_trial *trial, ds_error *err)
{
    size_t sample = trial->search.plan.rows[trial->search.legs_done];
    if (!ds_search_next_leg(&trial->search, err))
        return false;

    ds_arena scratch = {0};
    bool ok = measure_search(trial, &scratch, err);
    if (ok)
        record_measures(trial, DS_ALPHA_DROPPED, sample);

    ds_arena_free(&scratch);
    return ok;
}

static bool solve_begun(ds_kernel_trial *trial, ds_error *err)
{
    if (trial->kernel->order && ds_sketch_is_usable(&trial->sketch)) {
        if (!make_embeddings(trial, err))
            return false;
        return ds_solve_from_landmarks(trial, err);
    }

    /* A search on a sketch that cannot stand in for the kernel served only to compare. */
    ds_search_free(&trial->search);
    if (!draw_starts(trial, err))
        return false;
    return ds_solve_fast(trial, &trial->sketch, err);
}

static bool run_fast(ds_kernel_trial *trial, ds_error *err)
{
    if (!trial->has_begun && !ds_trial_begin(trial, err))
        return false;
    if (!trial->has_begun)
        return true;

    if (!solve_begun(trial, err))
        return false;
    return measure(trial, err);
}

static bool run_bsum(ds_kernel_trial *trial, ds_error *err)
{
    if (!ds_operator_find_moments(trial->kernel, err))
        return false;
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
    trial->result = SKIPPED;
    if (trial->kernel->gaps)
        return run_with_gaps(trial, err);

    if (trial->options->solver == DS_SOLVER_BSUM)
        return run_bsum(trial, err);
    return run_fast(trial, err);
}

void ds_trial_free(ds_kernel_trial *trial)
{
    for (size_t seed = 0; trial->w_arenas && seed < trial->options->seeds; seed++)
        ds_arena_free(&trial->w_arenas[seed]);

    ds_search_free(&trial->search);
    ds_arena_free(&trial->arena);
    *trial = (ds_kernel_trial){0};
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

        for (size_t row = 0; row < fit->images; row++) {
            float *loadings = out + ds_operator_image(trial->kernel, row) * rank;
            for (size_t j = 0; j < rank; j++)
                loadings[j] = *ds_panels_at(trial->w[seed], row, (size_t)partner[order[j].column]);
        }

        if (trial->w_arenas)
            ds_arena_free(&trial->w_arenas[seed]);
    }
}
