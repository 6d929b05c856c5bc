#include "solver/quality.h"

#include <math.h>

#include "base/small.h"
#include "solver/misfit.h"

/* Σ (Sᵢⱼ − their mean)² over pairs i<j; NaN if they are all the same, to within rounding. */
static double pair_variation(const ds_operator *kernel)
{
    const double rounding = 1e-6;
    ds_sums all = kernel->moments.about_typical;

    ds_sums diagonal = {0};
    for (size_t row = 0; row < kernel->rows; row++) {
        double value = kernel->diagonal[row] - kernel->typical;
        diagonal.sum += value;
        diagonal.squares += value * value;
    }

    double n = (double)kernel->rows;
    double sum = all.sum - diagonal.sum;
    double twice = all.squares - diagonal.squares - sum * sum / (n * (n - 1));
    return twice > rounding * all.squares ? twice / 2 : NAN;
}

/* How much the squared error over pairs i<j grows without each column w. With R = S − WWᵀ, that is
 * wᵀRw + ½‖w‖⁴, less the diagonal's part, Σ(Rᵢᵢwᵢ² + ½wᵢ⁴). */
static void find_gains(double *gains, const ds_operator *kernel, ds_panels w, const double *forms,
                       const double *gram)
{
    size_t rank = w.width;

    for (size_t j = 0; j < rank; j++) {
        double squares = gram[j * rank + j];
        gains[j] = forms[j] + squares * squares / 2;
        for (size_t k = 0; k < rank; k++)
            gains[j] -= gram[j * rank + k] * gram[j * rank + k];
    }

    for (size_t row = 0; row < kernel->rows; row++) {
        double residual = kernel->diagonal[row];
        for (size_t j = 0; j < rank; j++) {
            double loading = *ds_panels_at(w, row, j);
            residual -= loading * loading;
        }

        for (size_t j = 0; j < rank; j++) {
            double loading = *ds_panels_at(w, row, j);
            double square = loading * loading;
            gains[j] -= square * (residual + square / 2);
        }
    }
}

static bool judge_forms(ds_quality *quality, const ds_operator *kernel, size_t count, const ds_panels *w,
                        const double *forms, ds_arena *scratch, ds_error *err)
{
    size_t rank = w->width;
    double *gram = ds_new(scratch, double, (rank * rank), err);
    if (!gram)
        return false;

    double residual = 0;
    for (size_t i = 0; i < count; i++) {
        if (!ds_panels_cross(gram, w[i], w[i], kernel->pool, err))
            return false;

        residual += ds_operator_residual(kernel, rank, forms + i * rank, gram) / (double)count;
        find_gains(quality->delta_r2 + i * rank, kernel, w[i], forms + i * rank, gram);
    }
    quality->explained = 1 - residual / kernel->moments.variation;

    double variation = pair_variation(kernel);
    for (size_t j = 0; j < count * rank; j++)
        quality->delta_r2[j] /= variation;
    return true;
}

bool ds_quality_measure(ds_quality *quality, ds_operator *kernel, size_t count, const ds_panels *w,
                        ds_arena *arena, ds_error *err)
{
    *quality = (ds_quality){.delta_r2 = ds_few(arena, double, (count * w->width))};

    ds_arena scratch = {0};
    double *forms = ds_few(&scratch, double, (count * w->width));
    bool ok = ds_operator_forms(kernel, count, w, forms, &kernel->moments, err);
    if (ok)
        ok = judge_forms(quality, kernel, count, w, forms, &scratch, err);

    ds_arena_free(&scratch);
    return ok;
}

bool ds_quality_of_forms(ds_quality *quality, ds_operator *kernel, ds_form_estimates forms, size_t count,
                         const ds_panels *w, ds_arena *arena, ds_error *err)
{
    /* The sketch is in float32, and its rounding does not shrink with the kernel's variance. */
    const double rounding_share = 1e-7, largest_error = 5e-5;

    double rounding = rounding_share * kernel->moments.squares;
    *quality = (ds_quality){
        .delta_r2 = ds_few(arena, double, (count * w->width)),
        .explained_error = 2 * hypot(forms.total_error, rounding) / kernel->moments.variation,
        .delta_r2_error = hypot(forms.column_error, rounding) / pair_variation(kernel),
    };

    bool is_precise = quality->explained_error <= largest_error && quality->delta_r2_error <= largest_error;
    if (!is_precise)
        return ds_quality_measure(quality, kernel, count, w, arena, err);

    ds_arena scratch = {0};
    bool ok = judge_forms(quality, kernel, count, w, forms.values, &scratch, err);

    ds_arena_free(&scratch);
    return ok;
}

bool ds_quality_measure_observed(ds_quality *quality, const ds_observed *observed, size_t count,
                                 const ds_panels *w, ds_arena *arena, ds_error *err)
{
    size_t rank = w->width;
    *quality = (ds_quality){.explained = 1, .delta_r2 = ds_few(arena, double, (count * rank))};

    for (size_t i = 0; i < count; i++) {
        ds_squared_errors errors;
        if (!ds_misfit_measure(&errors, quality->delta_r2 + i * rank, observed, w[i], err))
            return false;
        quality->explained -=
            (2 * errors.of_pairs + errors.of_diagonal) / observed->moments.variation / (double)count;
    }

    for (size_t j = 0; j < count * rank; j++)
        quality->delta_r2[j] /= observed->pair_variation;
    return true;
}
