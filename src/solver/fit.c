/* The search over bandwidths: a trial for the RBF kernel of each, of which the best is kept. */
#include "dimscope/method/fit.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/small.h"
#include "solver/plan.h"
#include "solver/race.h"
#include "solver/rbf.h"
#include "solver/strays.h"
#include "solver/trial.h"
#include "solver/work.h"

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

/* Outwards from the likeliest winner, since a good result early lets more bandwidths be skipped. Returns how
 * many are pending. */
static size_t list_pending(const ds_fit *fit, size_t pending[DS_MAX_ALPHAS])
{
    const double likeliest = 0.49;
    size_t count = 0;

    for (size_t i = 0; i < fit->alpha_count; i++) {
        if (fit->curve[i].state != DS_ALPHA_PENDING)
            continue;

        double gap = fabs(fit->curve[i].alpha - likeliest);
        size_t at = count++;
        for (; at > 0 && fabs(fit->curve[pending[at - 1]].alpha - likeliest) > gap; at--)
            pending[at] = pending[at - 1];
        pending[at] = i;
    }
    return count;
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
    ds_distances *distances;
    double median;
    const ds_fit_options *options;
    const ds_fit_checkpoint *checkpoint;
    ds_shared_basis basis;
    ds_meter meter; /* of the work at hand */
    char activity[64];
    ds_kernel_trial trials[DS_MAX_ALPHAS]; /* as in the curve; all zero unless under way */
} search;

static double work_by_luck(const search *job, size_t index, ds_luck luck)
{
    const ds_distances *distances = job->distances;
    const ds_kernel_trial *trial = &job->trials[index];
    double alpha = job->fit->curve[index].alpha;
    if (!distances->order)
        return ds_plan_alpha_work(distances->rows, ds_rbf_entry_work(distances), job->options, alpha, luck);

    bool is_flat = ds_plan_is_flat(alpha, job->options->rank, luck);
    if (trial->has_begun)
        is_flat = !ds_sketch_is_usable(&trial->sketch);

    return ds_plan_search_work(distances->rows, job->options, trial->search.legs_done) +
           ds_plan_finish_work(distances->rows, distances->columns, job->options, is_flat);
}

static double alpha_work(const search *job, size_t index)
{
    return sqrt(work_by_luck(job, index, DS_LUCKY) * work_by_luck(job, index, DS_UNLUCKY));
}

/* The part of a kernel that is fitted together. */
static ds_operator *core_of(const ds_operator *whole, ds_arena *arena)
{
    ds_operator *core = ds_one(arena, ds_operator);

    *core = *whole;
    if (whole->order)
        core->rows = DS_MIN(whole->rows, (size_t)DS_CORE);
    return core;
}

/* The trial of one α, which is set up at the first call. */
static ds_kernel_trial *turn_to(search *job, size_t index, ds_error *err)
{
    const ds_distances *distances = job->distances;
    ds_kernel_trial *trial = &job->trials[index];
    double alpha = job->fit->curve[index].alpha;

    snprintf(job->activity, sizeof job->activity, "symNMF at alpha %g", alpha);
    job->meter.activity = job->activity;
    if (trial->kernel)
        return trial;

    trial->options = job->options;
    trial->whole = ds_rbf_new(distances, alpha, job->median, &job->meter, &trial->arena, err);
    if (!trial->whole)
        return NULL;

    trial->kernel = core_of(trial->whole, &trial->arena);
    trial->placing_work =
        ds_plan_placing_work(distances->rows - trial->kernel->rows, distances->columns, job->options);
    if (ds_plan_shares_basis(alpha, distances->order != NULL))
        trial->basis = &job->basis;
    return trial;
}

/* Puts a trial's result on the curve. */
static void close_trial(search *job, size_t index)
{
    ds_bandwidth *point = &job->fit->curve[index];
    double alpha = point->alpha;

    *point = job->trials[index].result;
    point->alpha = alpha;
    ds_trial_free(&job->trials[index]);
}

static bool save(const search *job, ds_error *err)
{
    return !job->checkpoint || job->checkpoint->save(job->checkpoint->context, job->fit, err);
}

static void drop_laggards(search *job, size_t leg, double best)
{
    for (size_t i = 0; i < job->fit->alpha_count; i++) {
        const ds_kernel_trial *trial = &job->trials[i];
        if (trial->search.legs_done > leg && ds_race_is_lost(trial, best))
            close_trial(job, i);
    }
}

/* Takes every pending α through one leg. */
static bool run_heat(search *job, size_t leg, ds_error *err)
{
    size_t pending[DS_MAX_ALPHAS];
    size_t count = list_pending(job->fit, pending);
    double best = 0, best_reached = 0;

    for (size_t i = 0; i < count && count > 1; i++) {
        ds_kernel_trial *trial = turn_to(job, pending[i], err);
        if (!trial)
            return false;

        trial->to_beat = best_reached;
        if (leg == 0 && !ds_trial_begin(trial, err))
            return false;
        if (!trial->has_begun) {
            close_trial(job, pending[i]);
            continue;
        }

        if (!ds_trial_advance(trial, err))
            return false;

        if (ds_sketch_is_usable(&trial->sketch))
            best_reached = fmax(best_reached, trial->result.harmonic);
        best = fmax(best, ds_race_mark(trial));
        drop_laggards(job, leg, best);
    }
    return true;
}

/* Compares the bandwidths on growing samples, and drops those that fall behind. */
static bool race(search *job, const ds_progress *progress, ds_error *err)
{
    size_t rows = job->distances->rows;
    job->meter = (ds_meter){.progress = progress, .expected = ds_plan_race_work(rows, job->options)};

    for (size_t leg = 0; leg < DS_MOST_LEGS; leg++)
        if (!run_heat(job, leg, err))
            return false;
    return save(job, err);
}

static bool settle(search *job, size_t index, const ds_progress *progress, ds_error *err)
{
    ds_fit *fit = job->fit;
    job->meter = (ds_meter){.progress = progress, .expected = alpha_work(job, index)};
    ds_kernel_trial *trial = turn_to(job, index, err);
    if (!trial)
        return false;

    /* What the race has spared is finished in any case. */
    trial->to_beat = 0;
    if (job->options->may_skip && fit->best != DS_NONE && !job->distances->order)
        trial->to_beat = fit->curve[fit->best].harmonic;

    if (job->distances->order) {
        if (!trial->has_begun && !ds_trial_begin(trial, err))
            return false;

        ds_progress start = ds_progress_part(progress, 0, 0);
        if (!ds_distances_keep(job->distances, !ds_sketch_is_usable(&trial->sketch), &start, err))
            return false;
        trial->kernel->entry_work = ds_rbf_entry_work(job->distances);
        ds_meter_expect(&job->meter, alpha_work(job, index));
    }
    if (!ds_trial_run(trial, err))
        return false;

    if (is_best(fit, &trial->result)) {
        ds_trial_keep(trial, fit);
        fit->best = index;
    }
    close_trial(job, index);
    return true;
}

static bool settle_all(search *job, const ds_progress *progress, ds_error *err)
{
    size_t pending[DS_MAX_ALPHAS];
    size_t count = list_pending(job->fit, pending);

    double all = 0;
    for (size_t i = 0; i < count; i++)
        all += alpha_work(job, pending[i]);

    double done = 0;
    for (size_t i = 0; i < count; i++) {
        double work = alpha_work(job, pending[i]);
        ds_progress part = ds_progress_part(progress, done / all, (done + work) / all);
        if (!settle(job, pending[i], &part, err))
            return false;
        done += work;

        bool worth_saving = job->fit->curve[pending[i]].state == DS_ALPHA_FITTED && i + 1 < count;
        if (worth_saving && !save(job, err))
            return false;
    }
    return true;
}

static bool prepare_distances(const search *job, const ds_progress *progress, ds_error *err)
{
    ds_distances *distances = job->distances;
    bool by_bsum = job->options->solver == DS_SOLVER_BSUM;
    ds_progress start = ds_progress_part(progress, 0, 0);

    /* The paper's solver sweeps the images in their own order. */
    if (!ds_distances_arrange(distances, !by_bsum, err))
        return false;
    if (!ds_distances_keep(distances, by_bsum, &start, err))
        return false;
    if (!distances->order)
        return true;

    if (!ds_adopt_strays(distances, job->median, err))
        return false;
    return ds_distances_keep(distances, false, &start, err);
}

static bool run_search(search *job, const ds_progress *progress, ds_error *err)
{
    ds_distances *distances = job->distances;
    if (!prepare_distances(job, progress, err))
        return false;

    const ds_operator *guide =
        ds_rbf_new(distances, DS_SHARED_ALPHA, job->median, &job->meter, &job->basis.arena, err);
    if (!guide)
        return false;
    job->basis.guide = core_of(guide, &job->basis.arena);

    size_t pending[DS_MAX_ALPHAS];
    bool is_fresh = list_pending(job->fit, pending) == job->fit->alpha_count;
    if (!distances->order || !job->options->may_skip || !is_fresh)
        return settle_all(job, progress, err);

    double racing = ds_plan_race_work(distances->rows, job->options);
    double finishing = ds_plan_search_work(distances->rows, job->options, DS_MOST_LEGS - 1) +
                       ds_plan_finish_work(distances->rows, distances->columns, job->options, false);
    ds_progress first = ds_progress_part(progress, 0, racing / (racing + finishing));
    ds_progress second = ds_progress_part(progress, racing / (racing + finishing), 1);

    if (!race(job, &first, err))
        return false;
    return settle_all(job, &second, err);
}

bool ds_fit_run(ds_fit *fit, ds_distances *distances, double median, const ds_fit_options *options,
                const ds_fit_checkpoint *checkpoint, const ds_progress *progress, ds_error *err)
{
    search job = {
        .fit = fit, .distances = distances, .median = median, .options = options, .checkpoint = checkpoint};
    bool ok = run_search(&job, progress, err);

    for (size_t i = 0; i < fit->alpha_count; i++)
        ds_trial_free(&job.trials[i]);
    ds_arena_free(&job.basis.arena);
    return ok;
}

static bool measure_given(ds_given_fit *given, const ds_distances *distances, ds_meter *meter,
                          ds_arena *arena, ds_error *err)
{
    size_t rows = distances->rows;
    ds_operator *kernel = ds_rbf_new(distances, given->alpha, given->median, meter, arena, err);
    ds_panels w;
    if (!kernel || !ds_panels_new(&w, rows, given->rank, arena, err))
        return false;

    for (size_t row = 0; row < rows; row++)
        for (size_t j = 0; j < given->rank; j++)
            *ds_panels_at(w, row, j) = given->w[ds_operator_image(kernel, row) * given->rank + j];

    ds_quality quality;
    bool ok = false;
    if (kernel->order && rows > DS_CORE)
        ok = ds_quality_estimate(&quality, kernel, rows, 1, &w, arena, err);
    else
        ok = ds_quality_measure(&quality, kernel, 1, &w, arena, err);
    if (!ok)
        return false;

    given->explained_variance = quality.explained;
    given->delta_r2_error = quality.delta_r2_error;
    memcpy(given->delta_r2, quality.delta_r2, given->rank * sizeof *given->delta_r2);
    return true;
}

bool ds_fit_measure(ds_given_fit *given, ds_distances *distances, const ds_progress *progress, ds_error *err)
{
    ds_meter meter = {
        .progress = progress,
        .activity = "explained variance",
        .expected = ds_plan_pass_work(distances->rows, ds_rbf_entry_work(distances), (double)given->rank),
    };

    ds_arena arena = {0};
    bool ok = measure_given(given, distances, &meter, &arena, err);

    ds_arena_free(&arena);
    return ok;
}
