#include "dimscope/method/fit.h"

#include <math.h>

#include "solver/trial.h"

bool ds_fit_start(ds_fit *fit, size_t images, const ds_fit_options *options, ds_arena *arena, ds_error *err)
{
    *fit = (ds_fit){images, options->rank, options->seeds, options->alpha_count, .best = DS_NONE};
    if (!ds_fit_options_check(options, images, err) ||
        !(fit->curve = ds_new(arena, ds_bandwidth, fit->alpha_count, err)) ||
        !(fit->embeddings = ds_new(arena, float, fit->seeds *images * fit->rank, err)) ||
        !(fit->delta_r2 = ds_new(arena, double, fit->rank, err)))
        return false;
    for (size_t i = 0; i < fit->alpha_count; i++)
        fit->curve[i] = (ds_bandwidth){options->alphas[i], DS_ALPHA_PENDING, NAN, NAN, NAN, NAN};
    return true;
}

/* Outwards from the likeliest winner, since a good result early lets more bandwidths be skipped. */
static size_t next_pending(const ds_fit *fit)
{
    const double likeliest = 0.49;
    size_t next = DS_NONE;
    for (size_t i = 0; i < fit->alpha_count; i++)
        if (fit->curve[i].state == DS_ALPHA_PENDING &&
            (next == DS_NONE ||
             fabs(fit->curve[i].alpha - likeliest) < fabs(fit->curve[next].alpha - likeliest)))
            next = i;
    return next;
}

static bool is_best(const ds_fit *fit, const ds_bandwidth *point)
{
    if (fit->best == DS_NONE)
        return true;
    const ds_bandwidth *best = &fit->curve[fit->best];
    if (point->harmonic != best->harmonic)
        return point->harmonic > best->harmonic;
    return point->explained_variance > best->explained_variance;
}

static double alpha_work(const ds_distances *distances, const ds_fit_options *options, double alpha)
{
    return ds_plan_alpha_work(distances->rows, distances->columns, distances->kept, options, alpha);
}

static bool settle(ds_fit *fit, size_t index, ds_alpha_trial *trial, ds_error *err)
{
    if (trial->options->may_skip && fit->best != DS_NONE)
        trial->to_beat = fit->curve[fit->best].harmonic;
    if (!ds_trial_run(trial, err))
        return false;
    if (trial->result.state == DS_ALPHA_FITTED && is_best(fit, &trial->result)) {
        if (!ds_trial_keep(trial, fit, err))
            return false;
        fit->best = index;
    }
    fit->curve[index] = trial->result;
    return true;
}

bool ds_fit_run(ds_fit *fit, ds_distances *distances, double median, const ds_fit_options *options,
                const ds_fit_checkpoint *checkpoint, const ds_progress *progress, ds_error *err)
{
    double done = 0, all = 0;
    for (size_t i = 0; i < fit->alpha_count; i++)
        if (fit->curve[i].state == DS_ALPHA_PENDING)
            all += alpha_work(distances, options, fit->curve[i].alpha);
    ds_shared_basis basis = {0};
    bool ok = true;
    for (size_t index = next_pending(fit); ok && index != DS_NONE;) {
        double alpha = fit->curve[index].alpha, work = alpha_work(distances, options, alpha);
        ds_progress part = ds_progress_part(progress, done / all, (done + work) / all);
        ds_alpha_trial trial = {
            .kernel = {distances, alpha, median, .progress = &part, .work_expected = work},
            .options = options,
            .basis = &basis,
        };
        ok = settle(fit, index, &trial, err);
        ds_arena_free(&trial.arena);
        done += work;
        index = next_pending(fit);
        if (ok && checkpoint && trial.result.state == DS_ALPHA_FITTED && index != DS_NONE)
            ok = checkpoint->save(checkpoint->context, fit, err);
    }
    ds_arena_free(&basis.arena);
    return ok;
}

bool ds_fit_measure(ds_given_fit *given, ds_distances *distances, const ds_progress *progress, ds_error *err)
{
    double work = ds_plan_pass_work(distances->rows, distances->columns, distances->kept, given->rank);
    ds_alpha_trial trial = {
        .kernel = {distances, given->alpha, given->median, .progress = progress, .work_expected = 2 * work},
    };
    bool ok = ds_trial_measure_given(&trial, given, err);
    ds_arena_free(&trial.arena);
    return ok;
}
