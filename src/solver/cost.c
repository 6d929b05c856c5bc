#include "solver/cost.h"

#include "solver/plan.h"
#include "solver/tiles.h"

enum { MIB = 1 << 20 };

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

/* Everything but the distances. */
static uint64_t other_bytes(const ds_workload *workload)
{
    const uint64_t program = 20ULL * MIB, per_thread = 4ULL * MIB;
    uint64_t bytes = program + workload->threads * per_thread;

    if (workload->fit)
        bytes += solver_bytes(workload->images, workload->fit);
    return bytes;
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

ds_cost ds_cost_estimate(const ds_workload *workload)
{
    const double typical_rate = 5e10, per_value_read = 150, per_entry_counted = 250;
    size_t rows = workload->images;
    size_t columns = workload->columns;
    double entries = (double)rows * (double)rows;
    double rate = workload->rate > 0 ? workload->rate : typical_rate;
    double shared_rate = rate * speed_up(workload);

    ds_tile_plan plan = ds_plan_tiles(rows, columns, workload->threads, ds_distance_budget(workload));
    double entry_work = ds_plan_entry_work(rows, columns, plan.kept);
    double keeping = ds_plan_entry_work(rows, columns, 0) - entry_work;
    double recomputing = entry_work - ds_plan_entry_work(rows, columns, plan.tiles);

    double bands = (double)ds_pieces(ds_block_count(rows), DS_MAX(plan.band, 1));
    double reading = per_value_read * (double)rows * (double)columns * (3 + bands);

    ds_cost cost = {
        .distance_seconds = reading / rate + entries * keeping / shared_rate,
        .summary_seconds = entries * (2 * recomputing + per_entry_counted) / shared_rate,
        .peak_bytes = other_bytes(workload) + plan.bytes,
        .least_bytes = other_bytes(workload) + plan.least_bytes,
    };

    const ds_fit_options *fit = workload->fit;
    for (size_t i = 0; fit && i < fit->alpha_count; i++)
        cost.fit_seconds += ds_plan_alpha_work(rows, entry_work, fit, fit->alphas[i]) / shared_rate;
    return cost;
}
