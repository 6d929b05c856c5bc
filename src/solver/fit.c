/* The search over bandwidths: a trial for the RBF kernel of each, of which the best is kept. */
#include "dimscope/method/fit.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "solver/plan.h"
#include "solver/rbf.h"
#include "solver/trial.h"

bool ds_fit_start(ds_fit *fit, size_t images, const ds_fit_options *options, ds_arena *arena, ds_error *err)
{
    *fit = (ds_fit){images, options->rank, options->seeds, options->alpha_count, .best = DS_NONE};
    if (!ds_fit_options_check(options, images, err))
        return false;

    fit->curve = ds_few(arena, ds_bandwidth, fit->alpha_count);
    for (size_t i = 0; i < fit->alpha_count; i++)
        fit->curve[i] = (ds_bandwidth){options->alphas[i], DS_ALPHA_PENDING, NAN, NAN, NAN, NAN};

    fit->delta_r2 = ds_few(arena, double, fit->rank);
    fit->embeddings = ds_new(arena, float, (fit->seeds * images * fit->rank), err);
    return fit->embeddings != NULL;
}

/* Outwards from the likeliest winner, since a good result early lets more bandwidths be skipped. */
static size_t next_pending(const ds_fit *fit)
{
    const double likeliest = 0.49;
    size_t next = DS_NONE;
    double nearest = INFINITY;

    for (size_t i = 0; i < fit->alpha_count; i++) {
        double gap = fabs(fit->curve[i].alpha - likeliest);
        if (fit->curve[i].state == DS_ALPHA_PENDING && gap < nearest) {
            next = i;
            nearest = gap;
        }
    }
    return next;
}

static bool is_best(const ds_fit *fit, const ds_bandwidth *point)
{
    if (point->state != DS_ALPHA_FITTED)
        return false;
    if (fit->best == DS_NONE)
        return true;

    const ds_bandwidth *best = &fit->curve[fit->best];
    if (point->harmonic != best->harmonic)
        return point->harmonic > best->harmonic;
    return point->explained_variance > best->explained_variance;
}

typedef struct {
    ds_fit *fit;
    const ds_distances *distances;
    double median;
    const ds_fit_options *options;
    ds_shared_basis basis;
    ds_meter meter; /* of the bandwidth at hand */
} search;

static double alpha_work(const search *job, size_t index)
{
    return ds_plan_alpha_work(job->distances->rows, ds_rbf_entry_work(job->distances), job->options,
                              job->fit->curve[index].alpha);
}

static bool try_alpha(search *job, size_t index, ds_kernel_trial *trial, ds_error *err)
{
    ds_fit *fit = job->fit;
    double alpha = fit->curve[index].alpha;

    job->meter.activity = ds_format(&trial->arena, "symNMF at alpha %g", alpha);
    trial->kernel = ds_rbf_new(job->distances, alpha, job->median, &job->meter, &trial->arena, err);
    if (!trial->kernel)
        return false;

    if (alpha >= DS_SHARED_ALPHA)
        trial->basis = &job->basis;
    if (job->options->may_skip && fit->best != DS_NONE)
        trial->to_beat = fit->curve[fit->best].harmonic;
    if (!ds_trial_run(trial, err))
        return false;

    if (is_best(fit, &trial->result)) {
        ds_trial_keep(trial, fit);
        fit->best = index;
    }
    fit->curve[index] = trial->result;
    fit->curve[index].alpha = alpha;
    return true;
}

static bool settle(search *job, size_t index, const ds_progress *progress, ds_error *err)
{
    job->meter = (ds_meter){.progress = progress, .expected = alpha_work(job, index)};

    ds_kernel_trial trial = {.options = job->options};
    bool ok = try_alpha(job, index, &trial, err);

    ds_arena_free(&trial.arena);
    return ok;
}

static bool settle_all(search *job, const ds_fit_checkpoint *checkpoint, const ds_progress *progress,
                       ds_error *err)
{
    const ds_fit *fit = job->fit;

    double all = 0;
    for (size_t i = 0; i < fit->alpha_count; i++)
        if (fit->curve[i].state == DS_ALPHA_PENDING)
            all += alpha_work(job, i);

    double done = 0;
    for (size_t index = next_pending(fit); index != DS_NONE; index = next_pending(fit)) {
        double work = alpha_work(job, index);
        ds_progress part = ds_progress_part(progress, done / all, (done + work) / all);
        if (!settle(job, index, &part, err))
            return false;
        done += work;

        bool worth_saving = fit->curve[index].state == DS_ALPHA_FITTED && next_pending(fit) != DS_NONE;
        if (checkpoint && worth_saving && !checkpoint->save(checkpoint->context, fit, err))
            return false;
    }
    return true;
}

bool ds_fit_run(ds_fit *fit, ds_distances *distances, double median, const ds_fit_options *options,
                const ds_fit_checkpoint *checkpoint, const ds_progress *progress, ds_error *err)
{
    search job = {.fit = fit, .distances = distances, .median = median, .options = options};
    job.basis.guide = ds_rbf_new(distances, DS_SHARED_ALPHA, median, &job.meter, &job.basis.arena, err);

    bool ok = job.basis.guide && settle_all(&job, checkpoint, progress, err);
    ds_arena_free(&job.basis.arena);
    return ok;
}

static bool measure_given(ds_given_fit *given, const ds_distances *distances, ds_meter *meter,
                          ds_arena *arena, ds_error *err)
{
    ds_panels w;
    if (!ds_panels_new(&w, distances->rows, given->rank, arena, err))
        return false;
    ds_panels_load(w, given->w, distances->rows);

    ds_operator *kernel = ds_rbf_new(distances, given->alpha, given->median, meter, arena, err);
    if (!kernel)
        return false;
    if (!ds_operator_find_moments(kernel, err))
        return false;

    ds_quality quality;
    if (!ds_quality_measure(&quality, kernel, 1, &w, arena, err))
        return false;

    given->explained_variance = quality.explained;
    memcpy(given->delta_r2, quality.delta_r2, given->rank * sizeof *given->delta_r2);
    return true;
}

bool ds_fit_measure(ds_given_fit *given, ds_distances *distances, const ds_progress *progress, ds_error *err)
{
    ds_meter meter = {
        .progress = progress,
        .activity = "explained variance",
        .expected = 2 * ds_plan_pass_work(distances->rows, ds_rbf_entry_work(distances), (double)given->rank),
    };

    ds_arena arena = {0};
    bool ok = measure_given(given, distances, &meter, &arena, err);

    ds_arena_free(&arena);
    return ok;
}
