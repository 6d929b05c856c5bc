#include "solver/plan.h"

#include "solver/centre.h"
#include "solver/tiles.h"

enum { MIB = 1 << 20, VALUES_READ_AT_ONCE = 1 << 19 };

static const uint64_t TILE_BYTES = DS_TILE_CELLS * sizeof(float);

/* What distances take besides their tiles and the features. */
static uint64_t fixed_bytes(size_t rows, size_t columns, size_t threads, size_t read_run)
{
    const size_t rows_of_statistics = 4;
    size_t wide_rows = DS_MAX(read_run, (size_t)DS_BULK_PROBES) + rows_of_statistics;

    return wide_rows * columns * sizeof(double) + rows * sizeof(float) +
           DS_SPARE_TILES * threads * TILE_BYTES;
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

size_t ds_plan_wanted_tiles(size_t rows, size_t columns, bool many_passes)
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
        plan.kept = DS_MIN(room, ds_plan_wanted_tiles(rows, columns, many_passes));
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

bool ds_plan_shares_basis(double alpha, bool is_shuffled)
{
    /* A sketch from landmarks is renewed before it ends the fit. */
    const double least_if_renewed = 0.4;
    return alpha >= (is_shuffled ? least_if_renewed : DS_SHARED_ALPHA);
}

size_t ds_plan_sketch_width(size_t images, size_t rank)
{
    return DS_MIN(images, DS_MAX(100, 2 * rank + 40));
}

enum { SAMPLE_GROWTH = 3 };

static void add_leg(ds_search_plan *plan, size_t rows, size_t steps)
{
    plan->rows[plan->legs] = rows;
    plan->steps[plan->legs] = steps;
    plan->legs++;
}

/* Samples of …, a ninth and a third of the images, as far as they suit the rank. */
static ds_search_plan ordered_search(size_t images, size_t rank)
{
    enum { STEPS_FROM_RANDOM = 350, STEPS_ON_NEXT = 100, STEPS_ON_ALL = 30 };
    size_t fewest_rows = DS_MAX(1000, 30 * rank);

    size_t divisor = 1;
    for (size_t legs = 0; legs < DS_MOST_LEGS && images / (SAMPLE_GROWTH * divisor) >= fewest_rows; legs++)
        divisor *= SAMPLE_GROWTH;

    ds_search_plan plan = {0};
    for (; divisor > 1; divisor /= SAMPLE_GROWTH)
        add_leg(&plan, images / divisor, plan.legs == 0 ? STEPS_FROM_RANDOM : STEPS_ON_NEXT);

    plan.steps_on_all = plan.legs == 0 ? STEPS_FROM_RANDOM : STEPS_ON_ALL;
    return plan;
}

/* Two samples, in several legs so that hopeless bandwidths can be dropped between them. */
static ds_search_plan shuffled_search(size_t images, size_t rank)
{
    enum { STEPS_ON_ALL = 2 };
    static const size_t steps[DS_MOST_LEGS] = {50, 50, 150, 150, 50, 200};

    size_t fewest_rows = DS_MAX(2048, 12 * rank);
    size_t first = DS_MIN(images, DS_MAX(images / SAMPLE_GROWTH / SAMPLE_GROWTH, fewest_rows));

    /* A sample of most images would add noise, and save little. */
    size_t second = SAMPLE_GROWTH * first;
    if (2 * second > images)
        second = images;

    ds_search_plan plan = {.steps_on_all = STEPS_ON_ALL};
    for (size_t leg = 0; leg < DS_MOST_LEGS; leg++)
        add_leg(&plan, leg < DS_FIRST_LEGS ? first : second, steps[leg]);
    return plan;
}

ds_search_plan ds_plan_search(size_t images, size_t rank, bool is_shuffled)
{
    return is_shuffled ? shuffled_search(images, rank) : ordered_search(images, rank);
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
