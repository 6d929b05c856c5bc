#include "solver/plan.h"

#include "solver/centre.h"
#include "solver/tiles.h"

enum { MIB = 1 << 20, VALUES_READ_AT_ONCE = 1 << 19, TYPICAL_ROUNDS = 3 };

static const uint64_t TILE_BYTES = DS_TILE_CELLS * sizeof(float);

/* What distances take besides their tiles and the features. */
static uint64_t fixed_bytes(size_t rows, size_t columns, size_t threads, size_t read_run)
{
    const size_t rows_of_statistics = 4;
    size_t wide_rows = DS_MAX(read_run, (size_t)DS_BULK_PROBES) + rows_of_statistics;

    return wide_rows * columns * sizeof(double) + rows * sizeof(float) + threads * TILE_BYTES;
}

bool ds_plan_is_shuffled(size_t rows, size_t columns)
{
    return rows > DS_MOST_UNSHUFFLED && columns > 0 && 2 * columns <= rows;
}

size_t ds_plan_landmarks(size_t rows, size_t rank)
{
    const size_t per_column = 8;
    size_t wanted = ds_block_count(per_column * ds_plan_sketch_width(rows, rank)) * DS_TILE;

    return DS_MIN(rows, DS_MAX(wanted, (size_t)DS_LANDMARKS));
}

static size_t wanted_tiles(size_t rows, size_t columns, bool many_passes)
{
    /* With more columns, computing the core's distances again would take most of a fit's time. */
    const size_t most_cheap_columns = 1024;
    size_t core = DS_MIN(rows, (size_t)DS_CORE);

    if (many_passes || columns > most_cheap_columns)
        return ds_tile_count(core);

    size_t next_block = DS_LANDMARKS / DS_TILE;
    return ds_strip_index(core, (ds_tile_place){next_block, next_block});
}

/* Either the whole triangle is kept, which can be made from two blocks of features at a time, or all features
 * are, with any number of tiles. */
ds_tile_plan ds_plan_tiles(size_t rows, size_t columns, size_t threads, uint64_t memory, bool many_passes)
{
    const uint64_t roomy_band = 768ULL * MIB;
    ds_tile_plan plan = {
        .tiles = ds_tile_count(rows),
        .band = ds_block_count(rows),
        .read_run = DS_MIN(rows, ds_pieces(VALUES_READ_AT_ONCE, columns + 1)),
    };

    uint64_t fixed = fixed_bytes(rows, columns, threads, plan.read_run);
    uint64_t features = rows * columns * sizeof(float);
    if (ds_plan_is_shuffled(rows, columns)) {
        plan.least_bytes = fixed + features + rows * sizeof(uint32_t);
        size_t room = (DS_MAX(memory, plan.least_bytes) - plan.least_bytes) / TILE_BYTES;
        plan.kept = DS_MIN(room, wanted_tiles(rows, columns, many_passes));
        plan.bytes = plan.least_bytes + plan.kept * TILE_BYTES;
        return plan;
    }

    uint64_t block = DS_TILE * DS_MAX(columns, 1) * sizeof(float);
    uint64_t triangle = fixed + plan.tiles * TILE_BYTES;
    uint64_t least_with_triangle = triangle + DS_MIN(features, 2 * block);

    plan.least_bytes = DS_MIN(least_with_triangle, fixed + features);
    memory = DS_MAX(memory, plan.least_bytes);

    if (memory < least_with_triangle) {
        plan.kept = (memory - fixed - features) / TILE_BYTES;
        plan.bytes = fixed + features + plan.kept * TILE_BYTES;
        return plan;
    }

    uint64_t room = DS_MIN(memory - triangle, DS_MAX(roomy_band, 2 * block));
    if (room < features)
        plan.band = room / block - 1;
    plan.kept = plan.tiles;
    plan.bytes = triangle + DS_MIN(features, (plan.band + 1) * block);
    return plan;
}

size_t ds_plan_sketch_width(size_t images, size_t rank)
{
    return DS_MIN(images, DS_MAX(100, 2 * rank + 40));
}

/* Samples that grow threefold from no fewer than `fewest_rows`. */
static ds_search_plan growing_samples(size_t images, size_t fewest_rows, size_t most_stages,
                                      size_t steps_on_next)
{
    enum { GROWTH = 3, STEPS_FROM_RANDOM = 350, STEPS_ON_ALL = 30 };

    ds_search_plan plan = {.stages = 1};
    for (size_t rows = images / GROWTH; rows >= fewest_rows && plan.stages < most_stages; rows /= GROWTH)
        plan.stages++;

    size_t rows = images;
    for (size_t i = plan.stages; i > 0; i--) {
        plan.rows[i - 1] = rows;
        plan.steps[i - 1] = steps_on_next;
        rows /= GROWTH;
    }

    plan.steps[plan.stages - 1] = STEPS_ON_ALL;
    plan.steps[0] = STEPS_FROM_RANDOM;
    return plan;
}

ds_search_plan ds_plan_search(size_t images, size_t rank)
{
    enum { STEPS_ON_NEXT = 100, STEPS_ON_NEXT_IF_LARGE = 60, FIRST_STEPS = 100, SECOND_STEPS = 200 };
    if (images <= DS_MOST_UNSHUFFLED)
        return growing_samples(images, DS_MAX(1000, 30 * rank), DS_MOST_STAGES, STEPS_ON_NEXT);

    ds_search_plan plan =
        growing_samples(images, DS_MAX(1500, 12 * rank), DS_MOST_STAGES - 1, STEPS_ON_NEXT_IF_LARGE);
    if (plan.stages == 1)
        return plan;

    /* The first sample comes in two parts, so that hopeless bandwidths can be dropped between them. */
    for (size_t i = plan.stages; i > 0; i--) {
        plan.rows[i] = plan.rows[i - 1];
        plan.steps[i] = plan.steps[i - 1];
    }
    plan.stages++;
    plan.steps[0] = FIRST_STEPS;
    plan.steps[1] = SECOND_STEPS;
    return plan;
}

size_t ds_plan_search_width(size_t rank)
{
    return DS_MAX(64, 8 * rank / 5);
}

/* A look costs about as much as a step for every 500 images. */
size_t ds_plan_round_steps(size_t images)
{
    return DS_MIN(25 + images / 500, 100);
}

double ds_plan_entry_work(size_t rows, size_t columns, size_t kept)
{
    const double distance = 200;
    double recomputed = 1 - (double)kept / (double)ds_tile_count(rows);

    return DS_STORED_ENTRY_WORK + recomputed * ((double)columns + distance);
}

double ds_plan_pass_work(size_t rows, double entry_work, double vectors)
{
    return (double)rows * (double)rows * (entry_work + 2 * vectors);
}

double ds_plan_step_work(size_t rows, size_t rank, size_t width)
{
    const double per_entry = 200;
    return (double)rows * (double)rank * (4.0 * (double)width + 9.0 * (double)rank + per_entry);
}

double ds_plan_sweep_work(size_t rows, double entry_work, size_t rank)
{
    const double root = 3000, per_column = 40;
    double products = 2 * ds_plan_pass_work(rows, entry_work, (double)rank / 2);

    return products + (double)rows * (double)rank * (root + per_column * (double)rank);
}

double ds_plan_pairs_work(size_t pairs, size_t rank)
{
    const double per_pair = 200, per_register = 250;
    return (double)pairs * (per_pair + per_register * (double)ds_pieces(rank, DS_WIDEST_REGISTER));
}

double ds_plan_observed_work(size_t rows, size_t pairs, size_t rank)
{
    const double typical_steps = 250;
    return typical_steps * (ds_plan_pairs_work(pairs, rank) + ds_plan_step_work(rows, rank, 0));
}

/* A product with all seeds, or with a share of one. */
static double look_work(size_t rows, double entry_work, const ds_fit_options *options, double share)
{
    return ds_plan_pass_work(rows, entry_work, share * (double)(options->seeds * options->rank));
}

double ds_plan_flat_work(size_t rows, double entry_work, const ds_fit_options *options)
{
    double steps = DS_FLAT_SEARCH_STEPS + TYPICAL_ROUNDS * (double)ds_plan_round_steps(rows);
    double step = (double)options->seeds * ds_plan_step_work(rows, options->rank, 0);

    return steps * (step + look_work(rows, entry_work, options, 1)) +
           look_work(rows, entry_work, options, 0.5);
}

/* What the fast solver takes once it has its sketch, if it polishes for this many rounds. */
static double sketched_work(size_t rows, double entry_work, const ds_fit_options *options, double rounds)
{
    size_t rank = options->rank;
    size_t width = ds_plan_sketch_width(rows, rank);

    ds_search_plan search = ds_plan_search(rows, rank);
    double per_seed =
        rounds * (double)ds_plan_round_steps(rows) * ds_plan_step_work(rows, rank, width + rank);
    for (size_t i = 0; i < search.stages; i++)
        per_seed += (double)search.steps[i] * ds_plan_step_work(search.rows[i], rank, width);

    double looks =
        rounds * look_work(rows, entry_work, options, 1) + look_work(rows, entry_work, options, 0.5);
    return (double)options->seeds * per_seed + looks;
}

double ds_plan_placing_work(size_t rows, size_t columns, const ds_fit_options *options)
{
    const double packing_and_solving = 750;
    double per_anchor = 2 * (double)(columns + options->seeds * options->rank) + packing_and_solving;

    return (double)rows * DS_ANCHORS * per_anchor;
}

double ds_plan_race_work(size_t rows, const ds_fit_options *options, size_t stages)
{
    const double strip_products = 2, steps_to_measure = 3;
    size_t core = DS_MIN(rows, (size_t)DS_CORE);
    size_t rank = options->rank;
    size_t width = ds_plan_sketch_width(core, rank);
    ds_search_plan search = ds_plan_search(core, rank);

    double per_seed = 0;
    for (size_t i = 0; i < stages && i + 1 < search.stages; i++) {
        per_seed +=
            (double)search.steps[i] * ds_plan_step_work(search.rows[i], rank, ds_plan_search_width(rank));
        per_seed += steps_to_measure * ds_plan_step_work(core, rank, width);
    }

    double strip = (double)core * (double)ds_plan_landmarks(core, rank);
    return (double)options->seeds * per_seed +
           strip_products * strip * (DS_STORED_ENTRY_WORK + 2 * (double)width);
}

double ds_plan_grid_race_work(size_t rows, const ds_fit_options *options)
{
    const double finalists = 2, skipped = rows > DS_CORE ? 0 : 2;
    double dropped = DS_MAX((double)options->alpha_count - finalists - skipped, 0);

    return dropped * ds_plan_race_work(rows, options, 1) +
           finalists * ds_plan_race_work(rows, options, DS_MOST_STAGES);
}

double ds_plan_finish_work(size_t rows, size_t columns, const ds_fit_options *options, double alpha)
{
    size_t core = DS_MIN(rows, (size_t)DS_CORE);
    size_t width = ds_plan_sketch_width(core, options->rank);
    double placing = ds_plan_placing_work(rows - core, columns, options);
    if (alpha < DS_FLAT_ALPHA)
        return placing + ds_plan_flat_work(core, DS_STORED_ENTRY_WORK, options);

    double entry_work = ds_plan_entry_work(core, columns, wanted_tiles(rows, columns, false));
    double steps = DS_STEPS_BEFORE_LOOK + DS_STEPS_AFTER_LOOK;
    double stepping = steps * (double)options->seeds * ds_plan_step_work(core, options->rank, width);

    return placing + stepping + ds_plan_pass_work(core, entry_work, (double)width) +
           look_work(core, entry_work, options, 0.5);
}

/* On the networks tried, the spectrum is flat up to α = 0.2, the default grid skips up to 0.3, and it stops
 * early from 0.6. */
double ds_plan_alpha_work(size_t rows, double entry_work, const ds_fit_options *options, double alpha)
{
    bool flat = alpha < DS_FLAT_ALPHA;
    bool narrow = alpha < 0.35;
    bool wide = alpha > 0.55;

    if (options->solver == DS_SOLVER_BSUM) {
        double sweeps = narrow ? 200 : 1800;
        return (double)options->seeds * sweeps * ds_plan_sweep_work(rows, entry_work, options->rank);
    }

    double moments = ds_plan_pass_work(rows, entry_work, 0);
    if (options->may_skip && flat)
        return moments;

    double passes = alpha > DS_SHARED_ALPHA ? 1 : 1 + DS_POWER_STEPS;
    double width = (double)ds_plan_sketch_width(rows, options->rank);
    double sketched = moments + passes * ds_plan_pass_work(rows, entry_work, width);
    if (options->may_skip && narrow)
        return sketched;
    if (flat)
        return sketched + ds_plan_flat_work(rows, entry_work, options);

    double rounds = options->may_skip && wide ? 0.5 : TYPICAL_ROUNDS;
    return sketched + sketched_work(rows, entry_work, options, rounds);
}
