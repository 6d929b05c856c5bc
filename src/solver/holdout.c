#include "solver/holdout.h"

#include <math.h>

#include "base/random.h"
#include "base/small.h"
#include "solver/links.h"
#include "solver/misfit.h"
#include "solver/rbf.h"
#include "solver/subset.h"
#include "solver/trial.h"
#include "solver/triangle.h"
#include "solver/work.h"

enum { FOLDS = DS_HOLDOUT_FOLDS, FOLD_STREAM = 2 };

typedef struct {
    const ds_holdout_request *request;
    ds_pool *pool;
    const ds_progress *progress;
    ds_arena arena;
    ds_distances *distances;
    ds_operator *kernel;
    ds_meter meter;

    ds_observed all;
    ds_panels *w;   /* rank_count×FOLDS */
    double *errors; /* likewise */
} validation;

static bool find_distances(validation *job, const ds_feature_source *source, ds_error *err)
{
    const ds_holdout_request *request = job->request;

    if (request->kind == DS_SOURCE_DISTANCES) {
        job->distances = ds_distances_given(source, job->pool, NULL, err);
        return job->distances != NULL;
    }

    ds_subset sample;
    if (!ds_subset_draw(&sample, source, request->most_images, request->seed, &job->arena, err))
        return false;
    ds_feature_source sampled = ds_subset_source(&sample);
    job->distances = ds_distances_new(&sampled, UINT64_MAX, job->pool, NULL, err);
    return job->distances != NULL;
}

static ds_operator *make_kernel(validation *job, const ds_feature_source *source, ds_error *err)
{
    if (job->request->kind == DS_SOURCE_SIMILARITIES) {
        ds_triangle triangle;
        if (!ds_triangle_read(&triangle, source, DS_SOURCE_SIMILARITIES, NULL, &job->arena, err))
            return NULL;
        return ds_similarities_new(&triangle, job->pool, &job->meter, &job->arena, err);
    }

    ds_distance_summary summary;
    if (!find_distances(job, source, err))
        return NULL;
    if (!ds_distances_summarise(job->distances, &summary, NULL, err))
        return NULL;
    return ds_rbf_new(job->distances, job->request->alpha, summary.median, &job->meter, &job->arena, err);
}

typedef struct {
    bool *hidden;
    ds_links links;
} hiding;

static void link_if_shown(void *context, size_t index, size_t row, size_t column)
{
    hiding *job = context;
    if (!job->hidden[index])
        (void)ds_links_join(&job->links, row, column);
}

static void show_if_needed(void *context, size_t index, size_t row, size_t column)
{
    hiding *job = context;
    if (ds_links_join(&job->links, row, column))
        job->hidden[index] = false;
}

/* Each run of FOLDS pairs gives one to every fold, so the folds are equally large. */
static bool *hide_fold(const validation *job, size_t fold, ds_arena *arena, ds_error *err)
{
    const ds_observed *all = &job->all;
    hiding pairs = {.hidden = ds_new(arena, bool, all->count + FOLDS, err)};
    if (!pairs.hidden)
        return NULL;

    ds_random random = ds_random_start(job->request->seed, FOLD_STREAM);
    uint32_t places[FOLDS];
    for (uint32_t i = 0; i < FOLDS; i++)
        places[i] = i;
    for (size_t first = 0; first < all->count; first += FOLDS) {
        ds_random_shuffle(&random, places, FOLDS);
        pairs.hidden[first + places[fold]] = true;
    }

    if (!ds_links_start(&pairs.links, job->kernel->rows, arena, err))
        return NULL;
    ds_observed_visit(all, link_if_shown, &pairs);
    ds_observed_visit(all, show_if_needed, &pairs);
    return pairs.hidden;
}

static bool fit_and_predict(validation *job, size_t slot, ds_kernel_trial *trial, const ds_observed *hidden,
                            ds_error *err)
{
    if (!ds_trial_solve_observed(trial, err))
        return false;

    ds_squared_errors errors;
    if (!ds_misfit_measure(&errors, NULL, hidden, *trial->w, err))
        return false;
    double variance = job->all.pair_variation / (double)job->all.count;
    job->errors[slot] = errors.of_pairs / (double)hidden->count / variance;

    if (!ds_panels_new(&job->w[slot], job->kernel->rows, trial->w->width, &job->arena, err))
        return false;
    ds_panels_copy(job->w[slot], *trial->w);
    return true;
}

static bool run_fold(validation *job, size_t fold, ds_arena *arena, ds_error *err)
{
    const ds_holdout_request *request = job->request;
    const bool *marks = hide_fold(job, fold, arena, err);
    if (!marks)
        return false;

    ds_observed shown, hidden;
    if (!ds_observed_select(&shown, &job->all, marks, false, arena, err))
        return false;
    if (!ds_observed_select(&hidden, &job->all, marks, true, arena, err))
        return false;
    if (hidden.count == 0)
        return ds_fail(err, "too few pairs are observed to hide any");

    for (size_t i = 0; i < request->rank_count; i++) {
        ds_fit_options options = {
            .rank = request->ranks[i], .seeds = 1, .seed = request->seed * FOLDS + fold};
        ds_kernel_trial trial = {.kernel = job->kernel, .options = &options, .observed = &shown};
        bool ok = fit_and_predict(job, i * FOLDS + fold, &trial, &hidden, err);

        ds_arena_free(&trial.arena);
        if (!ok)
            return false;
    }
    return true;
}

static bool run_folds(validation *job, ds_error *err)
{
    const ds_holdout_request *request = job->request;
    job->w = ds_few(&job->arena, ds_panels, (request->rank_count * FOLDS));
    job->errors = ds_few(&job->arena, double, (request->rank_count * FOLDS));

    double work = 0;
    for (size_t i = 0; i < request->rank_count; i++)
        work += ds_plan_observed_work(job->kernel->rows, job->all.count, request->ranks[i]);

    for (size_t fold = 0; fold < FOLDS; fold++) {
        ds_progress part = ds_progress_part(job->progress, (double)fold / FOLDS, (double)(fold + 1) / FOLDS);
        job->meter = (ds_meter){&part, "predicting hidden pairs", work};

        ds_arena scratch = {0};
        bool ok = run_fold(job, fold, &scratch, err);
        ds_arena_free(&scratch);
        job->meter.progress = NULL;
        if (!ok)
            return false;
    }
    return true;
}

static double mean_of_folds(const double *values)
{
    double sum = 0;
    for (size_t fold = 0; fold < FOLDS; fold++)
        sum += values[fold];
    return sum / FOLDS;
}

static double standard_error_of_folds(const double *values)
{
    double mean = mean_of_folds(values);
    double squares = 0;

    for (size_t fold = 0; fold < FOLDS; fold++)
        squares += (values[fold] - mean) * (values[fold] - mean);
    return sqrt(squares / (FOLDS - 1) / FOLDS);
}

static size_t find_best(const ds_holdout_rank *ranks, size_t count)
{
    double least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = fmin(least, ranks[i].error);

    size_t best = 0;
    while (best + 1 < count && !(ranks[best].error <= least + DS_HOLDOUT_RESOLUTION))
        best++;
    return best;
}

static bool summarise(ds_holdout *result, validation *job, ds_arena *arena, ds_error *err)
{
    size_t count = job->request->rank_count;
    *result = (ds_holdout){job->kernel->rows, job->all.count, ds_few(arena, ds_holdout_rank, count)};

    for (size_t i = 0; i < count; i++) {
        ds_seed_agreement agreement;
        if (!ds_agreement_measure(&agreement, result->images, FOLDS, job->w + i * FOLDS, job->pool,
                                  &job->arena, err))
            return false;

        result->ranks[i] = (ds_holdout_rank){
            .rank = job->request->ranks[i],
            .error = mean_of_folds(job->errors + i * FOLDS),
            .standard_error = standard_error_of_folds(job->errors + i * FOLDS),
            .stability = agreement.stability,
        };
    }

    result->best = find_best(result->ranks, count);
    result->still_falling = count > 1 && result->best == count - 1;

    for (size_t i = 0; i < count; i++) {
        double gaps[FOLDS];
        for (size_t fold = 0; fold < FOLDS; fold++)
            gaps[fold] = job->errors[i * FOLDS + fold] - job->errors[result->best * FOLDS + fold];
        result->ranks[i].gap_error = standard_error_of_folds(gaps);
    }
    return true;
}

static bool check_ranks(const ds_holdout_request *request, size_t rows, ds_error *err)
{
    if (request->rank_count == 0)
        return ds_fail_usage(err, "the list of ranks is empty");

    size_t images = request->kind == DS_SOURCE_FEATURES ? DS_MIN(rows, request->most_images) : rows;
    for (size_t i = 0; i < request->rank_count; i++) {
        size_t rank = request->ranks[i];
        if (rank < 1 || rank > DS_MAX_RANK)
            return ds_fail_usage(err, "a rank must be from 1 to %d", DS_MAX_RANK);
        if (i > 0 && rank <= request->ranks[i - 1])
            return ds_fail_usage(err, "the ranks must rise");
        if (rank >= images)
            return ds_fail(err, "rank %zu is not below the number of items, %zu", rank, images);
    }
    return true;
}

static bool validate(ds_holdout *result, validation *job, const ds_feature_source *source, ds_arena *arena,
                     ds_error *err)
{
    job->kernel = make_kernel(job, source, err);
    if (!job->kernel)
        return false;

    if (!ds_observed_collect(&job->all, job->kernel, &job->arena, err))
        return false;
    if (!(job->all.pair_variation > 0))
        return ds_fail(err, "all pairs are equally similar, so there is nothing to predict");

    if (!run_folds(job, err))
        return false;
    return summarise(result, job, arena, err);
}

bool ds_holdout_run(ds_holdout *result, const ds_feature_source *source, const ds_holdout_request *request,
                    ds_pool *pool, const ds_progress *progress, ds_arena *arena, ds_error *err)
{
    if (!check_ranks(request, source->rows, err))
        return false;

    validation job = {.request = request, .pool = pool, .progress = progress};
    bool ok = validate(result, &job, source, arena, err);

    ds_distances_free(job.distances);
    ds_arena_free(&job.arena);
    return ok;
}
