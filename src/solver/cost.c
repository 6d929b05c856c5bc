#include "solver/cost.h"

#include <math.h>

#include "solver/holdout.h"
#include "solver/plan.h"
#include "solver/tiles.h"
#include "solver/work.h"

enum { MIB = 1 << 20, WORK_PER_VALUE_READ = 600, WORK_PER_ENTRY_COUNTED = 250 };

static uint64_t solver_bytes(size_t images, const ds_fit_options *fit)
{
    /* A seed has its iterate, step, gradient, correction and partial sums, and a place in the result and in a
     * checkpoint. */
    const uint64_t copies_per_seed = 8, copies_of_sketch = 4, small_matrices = 16;
    uint64_t width = ds_plan_sketch_width(images, fit->rank);

    uint64_t tall_columns = copies_per_seed * fit->seeds * (fit->rank + 4) + copies_of_sketch * width;
    uint64_t small_rows = small_matrices * width + 4 * fit->seeds * fit->rank;
    return ds_whole_lines(images) * tall_columns * sizeof(float) + small_rows * width * sizeof(double);
}

/* Any number of bandwidths may stay in the race until its larger sample. */
static uint64_t race_bytes(size_t core, size_t threads, const ds_fit_options *fit)
{
    /* A seed has its iterate, step and gradient, and partial sums for each chunk of the sample. */
    const uint64_t copies_per_seed = 3, rows_in_chunk = 512, operator_tiles = 2;
    uint64_t rank = fit->rank;
    uint64_t width = ds_plan_search_width(rank);
    uint64_t sample = ds_plan_search(core, rank, true).rows[DS_MOST_LEGS - 1];

    uint64_t per_seed =
        sample * copies_per_seed * (rank + 4) + (sample / rows_in_chunk + 3) * (width + rank) * rank;
    uint64_t sketches = core * (ds_plan_sketch_width(core, rank) + 4) + sample * (width + 4);
    uint64_t per_trial = sketches + fit->seeds * per_seed + threads * operator_tiles * DS_TILE_CELLS;

    /* One more stands for the shared basis, and for a trial that is being measured or is changing samples. */
    return (fit->alpha_count + 1) * per_trial * sizeof(float);
}

/* The Gram matrix of the seeds and the sketch side by side, with its partial sums and eigenvectors. */
static uint64_t look_bytes(size_t core, const ds_fit_options *fit)
{
    const uint64_t copies = 10;
    uint64_t width =
        DS_MIN(fit->seeds, (size_t)DS_MOST_SEEDS_IN_LOOK) * fit->rank + ds_plan_sketch_width(core, fit->rank);

    return copies * width * width * sizeof(double);
}

static uint64_t landmark_solver_bytes(const ds_workload *workload)
{
    const ds_fit_options *fit = workload->fit;
    size_t core = DS_MIN(workload->images, (size_t)DS_CORE);
    uint64_t finishing = solver_bytes(core, fit) + look_bytes(core, fit);

    /* An image beyond the core has a place in the trial and in the result, and with several α in a
     * checkpoint. */
    uint64_t copies = fit->alpha_count > 1 && !fit->may_skip ? 3 : 2;
    finishing += (workload->images - core) * copies * fit->seeds * fit->rank * sizeof(float);

    if (!fit->may_skip)
        return finishing;
    return DS_MAX(finishing, race_bytes(core, workload->threads, fit));
}

/* Everything but the distances. */
static uint64_t other_bytes(const ds_workload *workload)
{
    const uint64_t program = 20ULL * MIB, per_thread = 4ULL * MIB;
    uint64_t bytes = program + workload->threads * per_thread;

    const ds_fit_options *fit = workload->fit;
    if (!fit)
        return bytes;

    bool is_shuffled =
        workload->kind == DS_SOURCE_FEATURES && ds_plan_is_shuffled(workload->images, workload->columns);
    if (is_shuffled && fit->solver == DS_SOLVER_FAST)
        return bytes + landmark_solver_bytes(workload);
    return bytes + solver_bytes(workload->images, fit);
}

uint64_t ds_distance_budget(const ds_workload *workload)
{
    return workload->memory - DS_MIN(workload->memory, other_bytes(workload));
}

/* A thread needs about a block of images to itself, and each further one adds a little less. */
static double speed_up(const ds_workload *workload)
{
    const double loss_per_thread = 0.03;
    double threads = (double)DS_MAX(DS_MIN(workload->threads, ds_block_count(workload->images)), 1);

    return threads / (1 + loss_per_thread * (threads - 1));
}

static double rate_of(const ds_workload *workload)
{
    const double typical_rate = 5e10;
    return workload->rate > 0 ? workload->rate : typical_rate;
}

static uint64_t triangle_bytes(size_t rows)
{
    return ds_tile_count(rows) * DS_TILE_CELLS * sizeof(float);
}

static double matrix_fit_work(const ds_workload *workload, ds_luck luck)
{
    const ds_fit_options *fit = workload->fit;
    size_t rows = workload->images;
    size_t kernels = workload->kind == DS_SOURCE_DISTANCES ? fit->alpha_count : 1;

    if (workload->observed_pairs > 0)
        return (double)(kernels * fit->seeds) *
               ds_plan_observed_work(rows, workload->observed_pairs, fit->rank);
    if (workload->kind == DS_SOURCE_SIMILARITIES && fit->solver == DS_SOLVER_FAST)
        return ds_plan_flat_work(rows, DS_STORED_ENTRY_WORK, fit);

    double work = 0;
    for (size_t i = 0; i < kernels; i++)
        work += ds_plan_alpha_work(rows, DS_STORED_ENTRY_WORK, fit, fit->alphas[i], luck);
    return work;
}

static ds_cost matrix_cost(const ds_workload *workload, ds_luck luck)
{
    double entries = (double)workload->images * (double)workload->images;
    double shared_rate = rate_of(workload) * speed_up(workload);
    uint64_t bytes =
        other_bytes(workload) + triangle_bytes(workload->images) + workload->observed_pairs * sizeof(ds_pair);

    ds_cost cost = {
        .distance_seconds = 2 * WORK_PER_VALUE_READ * entries / rate_of(workload),
        .peak_bytes = bytes,
        .least_bytes = bytes,
    };
    if (workload->kind == DS_SOURCE_DISTANCES)
        cost.summary_seconds = WORK_PER_ENTRY_COUNTED * entries / shared_rate;
    if (workload->fit)
        cost.fit_seconds = matrix_fit_work(workload, luck) / shared_rate;
    return cost;
}

static bool needs_many_passes(const ds_fit_options *fit, ds_luck luck)
{
    if (!fit)
        return false;

    bool any_flat = false;
    for (size_t i = 0; i < fit->alpha_count; i++)
        any_flat |= !fit->may_skip && ds_plan_is_flat(fit->alphas[i], fit->rank, luck);
    return any_flat || fit->solver == DS_SOLVER_BSUM;
}

static double shuffled_fit_work(const ds_workload *workload, size_t kept, ds_luck luck)
{
    const ds_fit_options *fit = workload->fit;
    size_t rows = workload->images;
    size_t columns = workload->columns;

    double work = 2 * (double)(kept * DS_TILE_CELLS) * ds_plan_entry_work(rows, columns, 0);
    if (fit->solver == DS_SOLVER_FAST && fit->may_skip)
        return work + ds_plan_race_work(rows, fit) + ds_plan_search_work(rows, fit, DS_MOST_LEGS - 1) +
               ds_plan_finish_work(rows, columns, fit, false);

    for (size_t i = 0; i < fit->alpha_count; i++) {
        double alpha = fit->alphas[i];

        if (fit->solver == DS_SOLVER_BSUM)
            work += ds_plan_alpha_work(rows, ds_plan_entry_work(rows, columns, kept), fit, alpha, luck);
        else
            work += ds_plan_search_work(rows, fit, 0) +
                    ds_plan_finish_work(rows, columns, fit, ds_plan_is_flat(alpha, fit->rank, luck));
    }
    return work;
}

static ds_cost shuffled_cost(const ds_workload *workload, ds_luck luck)
{
    size_t rows = workload->images;
    size_t columns = workload->columns;
    double shared_rate = rate_of(workload) * speed_up(workload);
    ds_tile_plan plan = ds_plan_tiles(rows, columns, workload->threads, ds_distance_budget(workload),
                                      needs_many_passes(workload->fit, luck));

    double band = 2 * (double)rows * DS_TILE;
    ds_cost cost = {
        .distance_seconds = WORK_PER_VALUE_READ * (double)rows * (double)columns / rate_of(workload),
        .summary_seconds =
            band * (2 * ds_plan_entry_work(rows, columns, 0) + WORK_PER_ENTRY_COUNTED) / shared_rate,
        .peak_bytes = other_bytes(workload) + plan.least_bytes,
        .least_bytes = other_bytes(workload) + plan.least_bytes,
    };

    if (workload->fit) {
        cost.fit_seconds = shuffled_fit_work(workload, plan.kept, luck) / shared_rate;
        cost.peak_bytes = other_bytes(workload) + plan.bytes;
    }
    return cost;
}

static ds_cost features_cost(const ds_workload *workload, ds_luck luck)
{
    size_t rows = workload->images;
    size_t columns = workload->columns;
    double entries = (double)rows * (double)rows;
    double rate = rate_of(workload);
    double shared_rate = rate * speed_up(workload);

    ds_tile_plan plan = ds_plan_tiles(rows, columns, workload->threads, ds_distance_budget(workload), false);
    double entry_work = ds_plan_entry_work(rows, columns, plan.kept);
    double keeping = ds_plan_entry_work(rows, columns, 0) - entry_work;
    double recomputing = entry_work - ds_plan_entry_work(rows, columns, plan.tiles);

    double bands = (double)ds_pieces(ds_block_count(rows), DS_MAX(plan.band, 1));
    double reading = WORK_PER_VALUE_READ * (double)rows * (double)columns * (3 + bands) / 4;

    ds_cost cost = {
        .distance_seconds = reading / rate + entries * keeping / shared_rate,
        .summary_seconds = entries * (2 * recomputing + WORK_PER_ENTRY_COUNTED) / shared_rate,
        .peak_bytes = other_bytes(workload) + plan.bytes,
        .least_bytes = other_bytes(workload) + plan.least_bytes,
    };

    const ds_fit_options *fit = workload->fit;
    for (size_t i = 0; fit && i < fit->alpha_count; i++)
        cost.fit_seconds += ds_plan_alpha_work(rows, entry_work, fit, fit->alphas[i], luck) / shared_rate;
    return cost;
}

static ds_cost cost_by_luck(const ds_workload *workload, ds_luck luck)
{
    if (workload->kind != DS_SOURCE_FEATURES)
        return matrix_cost(workload, luck);
    if (ds_plan_is_shuffled(workload->images, workload->columns))
        return shuffled_cost(workload, luck);
    return features_cost(workload, luck);
}

ds_cost ds_cost_estimate(const ds_workload *workload)
{
    ds_cost cost = cost_by_luck(workload, DS_UNLUCKY);
    double lucky = cost_by_luck(workload, DS_LUCKY).fit_seconds;

    /* On few images, steps on the kernel itself can be the quicker way. */
    cost.least_fit_seconds = fmin(lucky, cost.fit_seconds);
    cost.most_fit_seconds = fmax(lucky, cost.fit_seconds);
    cost.fit_seconds = sqrt(cost.least_fit_seconds * cost.most_fit_seconds);
    return cost;
}

uint64_t ds_holdout_bytes(size_t rows, size_t columns, uint64_t observed_pairs,
                          const ds_holdout_request *request)
{
    uint64_t bytes = 0;
    if (request->kind == DS_SOURCE_FEATURES) {
        rows = DS_MIN(rows, request->most_images);
        bytes += rows * columns * sizeof(float);
    }

    /* All pairs, and a fold's copy of them with its marks. */
    uint64_t pairs = observed_pairs > 0 ? observed_pairs : rows * rows / 2;
    bytes += triangle_bytes(rows) + pairs * (2 * sizeof(ds_pair) + sizeof(bool));

    const uint64_t copies_at_work = 8;
    for (size_t i = 0; i < request->rank_count; i++) {
        uint64_t copies = DS_HOLDOUT_FOLDS + (i + 1 == request->rank_count ? copies_at_work : 0);
        bytes += copies * ds_whole_lines(rows) * (request->ranks[i] + 4) * sizeof(float);
    }
    return bytes;
}
