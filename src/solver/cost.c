#include "solver/cost.h"

#include "solver/panels.h"
#include "solver/plan.h"

/* Everything but the distances. */
static uint64_t other_bytes(const ds_workload *workload)
{
    const uint64_t mib = 1 << 20, program = 20 * mib, per_thread = 4 * mib;
    uint64_t bytes = program + workload->threads * per_thread;
    if (!workload->fit)
        return bytes;
    /* A seed has its iterate, step, gradient, correction and partial sums, and a place in the result and in a
     * checkpoint. */
    const uint64_t copies_per_seed = 8, copies_of_sketch = 4, small_matrices = 16;
    uint64_t rows = ds_pieces(workload->images, DS_LANES) * DS_LANES, rank = workload->fit->rank;
    uint64_t width = ds_plan_sketch_width(workload->images, rank);
    return bytes +
           rows * sizeof(float) *
               (copies_per_seed * workload->fit->seeds * (rank + 4) + copies_of_sketch * width) +
           (small_matrices * width + 4 * workload->fit->seeds * rank) * width * sizeof(double);
}

uint64_t ds_distance_budget(const ds_workload *workload)
{
    return workload->memory - DS_MIN(workload->memory, other_bytes(workload));
}

ds_cost ds_cost_estimate(const ds_workload *workload)
{
    const double typical_rate = 5e10, per_value_read = 600, per_pair_counted = 500;
    size_t rows = workload->images, columns = workload->columns;
    ds_tile_plan plan = ds_plan_tiles(rows, columns, workload->threads, ds_distance_budget(workload));
    double rate = workload->rate > 0 ? workload->rate : typical_rate;
    /* A thread needs about a block of images to itself, and each further one adds a little less. */
    double threads = (double)DS_MAX(DS_MIN(workload->threads, ds_pieces(rows, DS_TILE)), 1);
    double shared_rate = rate * threads / (1 + 0.03 * (threads - 1));

    double all_kept = ds_plan_pass_work(rows, columns, plan.tiles, 0);
    double recomputing = ds_plan_pass_work(rows, columns, plan.kept, 0) - all_kept;
    double keeping = ds_plan_pass_work(rows, columns, 0, 0) - all_kept - recomputing;
    double bands = (double)ds_pieces(ds_pieces(rows, DS_TILE), DS_MAX(plan.band, 1));
    double reading = per_value_read * (double)rows * (double)columns * (3 + bands) / 4;
    ds_cost cost = {
        .distance_seconds = reading / rate + keeping / shared_rate,
        .summary_seconds =
            (2 * recomputing + per_pair_counted * (double)rows * (double)rows / 2) / shared_rate,
        .peak_bytes = other_bytes(workload) + plan.bytes,
        .least_bytes = other_bytes(workload) + plan.least_bytes,
    };
    for (size_t i = 0; workload->fit && i < workload->fit->alpha_count; i++)
        cost.fit_seconds +=
            ds_plan_alpha_work(rows, columns, plan.kept, workload->fit, workload->fit->alphas[i]) /
            shared_rate;
    return cost;
}
