#include "solver/distances.h"

#include <stdlib.h>

#include "base/pages.h"
#include "base/random.h"
#include "base/small.h"
#include "base/text.h"
#include "solver/centre.h"
#include "solver/plan.h"
#include "solver/squared.h"

static ds_feature_block block_of(const ds_distances *distances, size_t block, const float *features)
{
    return (ds_feature_block){ds_block_rows(distances->rows, block), distances->columns, features,
                              distances->norms + block * DS_TILE};
}

static float *spare_tile(const ds_distances *distances, size_t thread)
{
    return distances->spare + DS_SPARE_TILES * thread * DS_TILE_CELLS;
}

/* `down` and `across` are the features of the two blocks. */
static void compute_tile(const ds_distances *distances, ds_tile_place place, const float *down,
                         const float *across, float *tile, size_t thread)
{
    float *room = spare_tile(distances, thread) + DS_TILE_CELLS;

    ds_squared_distances(tile, block_of(distances, place.down, down),
                         block_of(distances, place.across, across), room, distances->vectors);
    ds_tile_pad(tile, distances->rows, place);
}

static void compute_from_features(const ds_distances *distances, ds_tile_place place, float *tile,
                                  size_t thread)
{
    size_t block = DS_TILE * distances->columns;
    compute_tile(distances, place, distances->features + place.down * block,
                 distances->features + place.across * block, tile, thread);
}

static bool has_strips(const ds_distances *distances)
{
    return ds_plan_is_shuffled(distances->rows, distances->columns);
}

/* Where a tile is, if it is among the kept ones. */
static size_t slot_of(const ds_distances *distances, ds_tile_place place)
{
    if (!has_strips(distances))
        return ds_tile_index(place);

    size_t core = DS_MIN(distances->rows, (size_t)DS_CORE);
    return place.across < ds_block_count(core) ? ds_strip_index(core, place) : DS_NONE;
}

const float *ds_distances_tile(const ds_distances *distances, ds_tile_place place, size_t thread)
{
    size_t slot = slot_of(distances, place);
    if (slot < distances->kept)
        return distances->tiles + slot * DS_TILE_CELLS;

    float *tile = spare_tile(distances, thread);
    compute_from_features(distances, place, tile, thread);
    return tile;
}

/* The kept tiles are made a band of blocks at a time, so that wide features need not all be in memory. */
typedef struct {
    ds_distances *distances;
    const ds_feature_source *source;
    const ds_progress *progress;
    ds_tile_plan plan;
    ds_feature_frame frame;
    double *run; /* rows as they are read */
    size_t tiles_done;

    size_t first; /* the band's first block */
    float *band;  /* the features of its blocks, and room for one more */
    size_t across;
    const float *across_features;
} builder;

static bool report(const builder *build, ds_error *err)
{
    double fraction = (double)build->tiles_done / (double)DS_MAX(build->plan.kept, 1);
    return ds_progress_report(build->progress, fraction, err, "distances");
}

static bool load_blocks(const builder *build, size_t block, size_t blocks, float *out, ds_error *err)
{
    const ds_feature_source *source = build->source;
    size_t columns = source->columns;
    size_t end = DS_MIN(source->rows, (block + blocks) * DS_TILE);

    for (size_t first = block * DS_TILE; first < end; first += build->plan.read_run) {
        size_t count = DS_MIN(build->plan.read_run, end - first);
        if (!report(build, err))
            return false;
        if (!source->read(source->context, first, count, build->run, err))
            return false;

        for (size_t i = 0; i < count; i++) {
            const double *row = build->run + i * columns;
            build->distances->norms[first + i] = ds_feature_frame_apply(&build->frame, columns, row, out);
            out += columns;
        }
    }
    return true;
}

static void keep_tile(void *context, size_t index, size_t thread)
{
    const builder *build = context;
    const ds_distances *distances = build->distances;
    ds_tile_place place = {build->first + index, build->across};

    compute_tile(distances, place, build->band + index * DS_TILE * distances->columns, build->across_features,
                 distances->tiles + ds_tile_index(place) * DS_TILE_CELLS, thread);
}

/* The kept tiles in the rows of one band. */
static bool keep_band(builder *build, ds_error *err)
{
    const ds_distances *distances = build->distances;
    size_t band = build->plan.band;

    if (!load_blocks(build, build->first, band, build->band, err))
        return false;

    for (size_t across = build->first; across < ds_block_count(distances->rows); across++) {
        size_t first_tile = ds_tile_index((ds_tile_place){build->first, across});
        if (first_tile >= distances->kept)
            break;

        size_t offset = across - build->first;
        float *features = build->band + DS_MIN(offset, band) * DS_TILE * distances->columns;
        if (offset >= band && !load_blocks(build, across, 1, features, err))
            return false;

        size_t count = DS_MIN(DS_MIN(offset + 1, band), distances->kept - first_tile);
        build->across = across;
        build->across_features = features;
        ds_pool_run(distances->pool, count, keep_tile, build);

        build->tiles_done += count;
        if (!report(build, err))
            return false;
    }
    return true;
}

static void keep_strip_tile(void *context, ds_tile_place place, size_t thread)
{
    const ds_distances *distances = context;
    size_t slot = slot_of(distances, place);

    if (slot < distances->kept)
        compute_from_features(distances, place, distances->tiles + slot * DS_TILE_CELLS, thread);
}

static void forget_strips(ds_distances *distances)
{
    ds_arena_free(&distances->strips);
    distances->tiles = NULL;
    distances->kept = 0;
}

static bool fill_strips(ds_distances *distances, const ds_progress *progress, ds_error *err)
{
    size_t core = DS_MIN(distances->rows, (size_t)DS_CORE);

    distances->tiles = ds_new(&distances->strips, float, (distances->kept * DS_TILE_CELLS), err);
    if (!distances->tiles)
        return false;
    ds_ask_for_large_pages(distances->tiles, distances->kept * DS_TILE_CELLS * sizeof(float));

    for (size_t round = 0; round < ds_block_count(core); round++) {
        if (!ds_progress_report(progress, 0, err, "distances"))
            return false;
        ds_tiles_round(core, round, distances->pool, keep_strip_tile, distances);
    }
    return true;
}

bool ds_distances_keep(ds_distances *distances, bool many_passes, const ds_progress *progress, ds_error *err)
{
    if (!has_strips(distances))
        return true;

    size_t threads = ds_pool_threads(distances->pool);
    ds_tile_plan plan =
        ds_plan_tiles(distances->rows, distances->columns, threads, distances->memory, many_passes);
    if (plan.kept <= distances->kept)
        return true;

    forget_strips(distances);
    distances->kept = plan.kept;
    if (fill_strips(distances, progress, err))
        return true;

    forget_strips(distances);
    return false;
}

void ds_distances_swap(ds_distances *distances, size_t a, size_t b)
{
    forget_strips(distances);

    float *row_a = distances->features + a * distances->columns;
    float *row_b = distances->features + b * distances->columns;

    for (size_t j = 0; j < distances->columns; j++) {
        float value = row_a[j];
        row_a[j] = row_b[j];
        row_b[j] = value;
    }

    float norm = distances->norms[a];
    distances->norms[a] = distances->norms[b];
    distances->norms[b] = norm;

    uint32_t image = distances->order[a];
    distances->order[a] = distances->order[b];
    distances->order[b] = image;
}

bool ds_distances_arrange(ds_distances *distances, bool shuffled, ds_error *err)
{
    enum { SHUFFLE_STREAM = 4 };
    bool is_shuffled = distances->order != NULL;
    if (!has_strips(distances) || shuffled == is_shuffled)
        return true;
    forget_strips(distances);

    if (!shuffled) {
        for (size_t row = 0; row < distances->rows; row++)
            while (distances->order[row] != row)
                ds_distances_swap(distances, row, distances->order[row]);
        distances->order = NULL;
        return true;
    }

    distances->order = ds_new(&distances->arena, uint32_t, distances->rows, err);
    if (!distances->order)
        return false;

    ds_random random = ds_random_start(0, SHUFFLE_STREAM);
    for (uint32_t row = 0; row < distances->rows; row++) {
        distances->order[row] = row;
        ds_distances_swap(distances, row, ds_random_below(&random, row + 1));
    }
    return true;
}

static bool allocate(builder *build, ds_arena *scratch, ds_error *err)
{
    ds_distances *distances = build->distances;
    ds_arena *own = &distances->arena;
    size_t band_rows = DS_MIN(distances->rows, (build->plan.band + 1) * DS_TILE);
    size_t band_values = band_rows * distances->columns;

    /* Tiles that are not kept need all the features, which then are the one band. */
    if (distances->kept == build->plan.tiles) {
        build->band = ds_new(scratch, float, band_values, err);
    } else {
        distances->features = ds_new(own, float, band_values, err);
        build->band = distances->features;
    }

    build->run = ds_new(scratch, double, (build->plan.read_run * distances->columns), err);
    distances->norms = ds_new(own, float, distances->rows, err);
    distances->spare =
        ds_new(own, float, (DS_SPARE_TILES * ds_pool_threads(distances->pool) * DS_TILE_CELLS), err);
    distances->tiles = ds_new(own, float, (distances->kept * DS_TILE_CELLS), err);
    return build->band && build->run && distances->norms && distances->spare && distances->tiles;
}

static bool build_tiles(builder *build, ds_arena *scratch, ds_error *err)
{
    ds_distances *distances = build->distances;
    ds_progress at_start = ds_progress_part(build->progress, 0, 0);

    if (!ds_feature_frame_find(&build->frame, build->source, build->plan.read_run, &at_start, scratch, err))
        return false;
    distances->exponent = build->frame.exponent;

    if (!allocate(build, scratch, err))
        return false;
    ds_ask_for_large_pages(distances->tiles, distances->kept * DS_TILE_CELLS * sizeof(float));

    for (; build->first < ds_block_count(distances->rows); build->first += build->plan.band)
        if (!keep_band(build, err))
            return false;
    return ds_distances_arrange(distances, true, err);
}

static bool check_request(const ds_feature_source *features, ds_tile_plan plan, uint64_t memory,
                          ds_error *err)
{
    if (features->rows < 2 || features->columns < 1)
        return ds_fail(err, "distances need at least two images and one feature");
    if (memory < plan.least_bytes)
        return ds_fail(err, "the distances of %s images with %s features need %s more memory; raise --memory",
                       ds_count_text(features->rows).text, ds_count_text(features->columns).text,
                       ds_size_text(plan.least_bytes - memory).text);
    return true;
}

ds_distances *ds_distances_new(const ds_feature_source *features, uint64_t memory, ds_pool *pool,
                               const ds_progress *progress, ds_error *err)
{
    ds_tile_plan plan =
        ds_plan_tiles(features->rows, features->columns, ds_pool_threads(pool), memory, false);
    if (!check_request(features, plan, memory, err))
        return NULL;

    ds_arena own = {0};
    ds_distances *distances = ds_one(&own, ds_distances);
    *distances = (ds_distances){
        .arena = own,
        .pool = pool,
        .vectors = ds_vectors_choose(),
        .rows = features->rows,
        .columns = features->columns,
        .memory = memory,
    };

    /* Strips are made when a fit asks for them. */
    if (!has_strips(distances))
        distances->kept = plan.kept;

    ds_arena scratch = {0};
    builder build = {.distances = distances, .source = features, .progress = progress, .plan = plan};
    bool ok = build_tiles(&build, &scratch, err);
    ds_arena_free(&scratch);

    if (!ok) {
        ds_distances_free(distances);
        return NULL;
    }
    return distances;
}

void ds_distances_free(ds_distances *distances)
{
    if (!distances)
        return;

    forget_strips(distances);
    ds_arena_free(&distances->arena);
}
