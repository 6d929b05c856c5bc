#include "solver/plan.h"

#include "solver/panels.h"

enum { MIB = 1 << 20 };

ds_tile_plan ds_plan_tiles(size_t rows, size_t columns, size_t threads, uint64_t memory)
{
    const uint64_t tile = DS_TILE_CELLS * sizeof(float), roomy_band = 768ULL * MIB;
    size_t blocks = ds_pieces(rows, DS_TILE);
    ds_tile_plan plan = {.tiles = blocks * (blocks + 1) / 2, .band = blocks};
    plan.read_run = DS_MIN(rows, ds_pieces(MIB / 2, columns + 1));
    uint64_t row = columns * sizeof(float), features = rows * row, block = DS_TILE * row + 1;
    uint64_t fixed = (plan.read_run + 3) * columns * sizeof(double) + rows * sizeof(float) + threads * tile;
    /* Either the whole triangle, made from two blocks of features at a time, or all features and any tiles.
     */
    uint64_t triangle = fixed + plan.tiles * tile, streamed = triangle + DS_MIN(features, 2 * block);
    plan.least_bytes = DS_MIN(streamed, fixed + features);
    memory = DS_MAX(memory, plan.least_bytes);
    if (memory >= streamed) {
        uint64_t room = DS_MIN(memory - triangle, DS_MAX(roomy_band, 2 * block));
        plan.kept = plan.tiles;
        plan.band = room >= features ? blocks : room / block - 1;
        plan.bytes = triangle + DS_MIN(features, (plan.band + 1) * block);
    } else {
        plan.kept = (memory - fixed - features) / tile;
        plan.bytes = fixed + features + plan.kept * tile;
    }
    return plan;
}

size_t ds_plan_sketch_width(size_t images, size_t rank)
{
    return DS_MIN(images, DS_MAX(100, 2 * rank + 40));
}

ds_search_plan ds_plan_search(size_t images, size_t rank)
{
    const size_t growth = 3, fewest_rows = DS_MAX(1000, 30 * rank);
    const size_t from_random = 350, on_next_sample = 100, on_all = 30;
    ds_search_plan plan = {.stages = 1};
    for (size_t rows = images / growth; rows >= fewest_rows && plan.stages < DS_MOST_STAGES; rows /= growth)
        plan.stages++;
    for (size_t i = plan.stages, rows = images; i-- > 0; rows /= growth) {
        plan.rows[i] = rows;
        plan.steps[i] = i == 0 ? from_random : rows < images ? on_next_sample : on_all;
    }
    return plan;
}

/* A look costs about as much as a step for every 500 images. */
size_t ds_plan_round_steps(size_t images)
{
    return DS_MIN(25 + images / 500, 100);
}

double ds_plan_pass_work(size_t rows, size_t columns, size_t kept, double vectors)
{
    const double exponential = 60, distance = 200;
    size_t blocks = ds_pieces(rows, DS_TILE), tiles = blocks * (blocks + 1) / 2;
    double recomputed = 1 - (double)kept / (double)tiles;
    return (double)rows * (double)rows *
           (exponential + 2 * vectors + recomputed * ((double)columns + distance));
}

double ds_plan_step_work(size_t rows, size_t rank, size_t width)
{
    return (double)rows * (double)rank * (4.0 * (double)width + 9.0 * (double)rank + 200);
}

double ds_plan_sweep_work(size_t rows, size_t columns, size_t kept, size_t rank)
{
    const double root = 3000;
    return 2 * ds_plan_pass_work(rows, columns, kept, (double)rank / 2) +
           (double)rows * (double)rank * (root + 40.0 * (double)rank);
}

double ds_plan_solve_work(size_t rows, size_t columns, size_t kept, const ds_fit_options *options, bool flat,
                          double rounds)
{
    size_t rank = options->rank, width = ds_plan_sketch_width(rows, rank);
    double seeds = (double)options->seeds, steps = rounds * (double)ds_plan_round_steps(rows);
    double look = ds_plan_pass_work(rows, columns, kept, seeds * (double)rank);
    double work = ds_plan_pass_work(rows, columns, kept, seeds * (double)rank / 2);
    if (flat)
        return work + (DS_FLAT_SEARCH_STEPS + steps) * (look + seeds * ds_plan_step_work(rows, rank, 0));
    ds_search_plan search = ds_plan_search(rows, rank);
    for (size_t i = 0; i < search.stages; i++)
        work += seeds * (double)search.steps[i] * ds_plan_step_work(search.rows[i], rank, width);
    return work + rounds * look + seeds * steps * ds_plan_step_work(rows, rank, width + rank);
}

/* On the networks tried, the spectrum is flat up to α = 0.2, the default grid skips up to 0.3, and it stops
 * early from 0.6. */
double ds_plan_alpha_work(size_t rows, size_t columns, size_t kept, const ds_fit_options *options,
                          double alpha)
{
    size_t rank = options->rank;
    if (options->solver == DS_SOLVER_BSUM)
        return (double)options->seeds * (alpha < 0.35 ? 200 : 1800) *
               ds_plan_sweep_work(rows, columns, kept, rank);
    double sums = ds_plan_pass_work(rows, columns, kept, 0);
    double sketch = (alpha > DS_SHARED_ALPHA ? 1 : 1 + DS_POWER_STEPS) *
                    ds_plan_pass_work(rows, columns, kept, (double)ds_plan_sketch_width(rows, rank));
    if (options->may_skip && alpha < 0.35)
        return sums + (alpha < 0.25 ? 0 : sketch);
    double rounds = options->may_skip && alpha > 0.55 ? 0.5 : DS_TYPICAL_ROUNDS;
    return sums + sketch + ds_plan_solve_work(rows, columns, kept, options, alpha < 0.25, rounds);
}
