#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/text.h"
#include "math/blas.h"
#include "solver/tiles.h"

static size_t tile_index(size_t down, size_t across)
{
    return across * (across + 1) / 2 + down;
}

/* `a` and `b` are the features of the two blocks. */
static void compute_tile(const ds_distances *distances, size_t down, const float *a, size_t across,
                         const float *b, float *tile)
{
    /* The Gram trick loses the digits of a pair that is far closer together than to the centre. */
    const float close = 1.0F / 256;
    size_t m = ds_block_rows(distances, down), n = ds_block_rows(distances, across), k = distances->columns;
    const float *a_norms = distances->norms + down * DS_TILE, *b_norms = distances->norms + across * DS_TILE;
    ds_sgemm(DS_A_BT, m, n, k, -2, a, k, b, k, 0, tile, DS_TILE);
    for (size_t i = 0; i < m; i++) {
        float *row = tile + i * DS_TILE;
        size_t first = down == across ? i : 0;
        for (size_t j = 0; j < first; j++)
            row[j] = tile[j * DS_TILE + i];
        for (size_t j = first; j < n; j++) {
            float norms = a_norms[i] + b_norms[j];
            row[j] += norms;
            if (row[j] <= close * norms)
                row[j] = distances->vectors->squared_distance(a + i * k, b + j * k, k);
        }
    }
    for (size_t i = 0; i < ds_pieces(m, DS_LANES) * DS_LANES; i++)
        for (size_t j = i < m ? n : 0; j < ds_pieces(n, DS_LANES) * DS_LANES; j++)
            tile[i * DS_TILE + j] = INFINITY;
}

const float *ds_distances_tile(const ds_distances *distances, size_t down, size_t across, size_t thread)
{
    if (tile_index(down, across) < distances->kept)
        return distances->tiles + tile_index(down, across) * DS_TILE_CELLS;
    float *tile = distances->spare + thread * DS_TILE_CELLS;
    size_t block = DS_TILE * distances->columns;
    compute_tile(distances, down, distances->features + down * block, across,
                 distances->features + across * block, tile);
    return tile;
}

typedef struct {
    size_t blocks, round;
    ds_tile_task *task;
    void *context;
} tile_round;

static void visit_tile(void *context, size_t down, size_t thread)
{
    const tile_round *job = context;
    size_t across = (job->round + job->blocks - down) % job->blocks;
    if (down <= across)
        job->task(job->context, down, across, thread);
}

void ds_distances_round(const ds_distances *distances, size_t round, ds_tile_task *task, void *context)
{
    tile_round job = {distances->blocks, round, task, context};
    ds_pool_run(distances->pool, distances->blocks, visit_tile, &job);
}

typedef struct {
    ds_distances *distances;
    const ds_feature_source *source;
    const ds_progress *progress;
    ds_tile_plan plan;
    double *run, *means;
    size_t tiles_done;
    float *band; /* the features of the blocks from `first` on */
    size_t first, across;
    const float *across_features;
} builder;

static bool report(const builder *build, ds_error *err)
{
    double fraction = (double)build->tiles_done / (double)DS_MAX(build->plan.kept, 1);
    return ds_progress_report(build->progress, fraction, err, "distances");
}

static bool find_centre(builder *build, ds_arena *arena, ds_error *err)
{
    size_t rows = build->source->rows, columns = build->source->columns;
    double *lows = ds_new(arena, double, 2 * columns, err);
    if (!lows)
        return false;
    double *highs = lows + columns, share = 1 / (double)rows;
    for (size_t first = 0; first < rows; first += build->plan.read_run) {
        size_t count = DS_MIN(build->plan.read_run, rows - first);
        if (!report(build, err) ||
            !build->source->read(build->source->context, first, count, build->run, err))
            return false;
        for (size_t i = 0; i < count; i++) {
            for (size_t j = 0; j < columns; j++) {
                double value = build->run[i * columns + j];
                build->means[j] += value * share;
                lows[j] = first + i == 0 ? value : DS_MIN(lows[j], value);
                highs[j] = first + i == 0 ? value : DS_MAX(highs[j], value);
            }
        }
    }
    double half_range = 0;
    for (size_t j = 0; j < columns; j++) {
        /* Whatever the rounding, a constant column must become exactly 0. */
        build->means[j] = fmin(fmax(build->means[j], lows[j]), highs[j]);
        half_range = fmax(half_range, highs[j] / 2 - lows[j] / 2);
    }
    if (half_range > 1e300)
        return ds_fail(err, "the features are too large to measure distances between; rescale them");
    (void)frexp(fmax(half_range, 1e-300), &build->distances->exponent);
    return true;
}

static bool load_blocks(const builder *build, size_t block, size_t blocks, float *out, ds_error *err)
{
    size_t columns = build->source->columns, end = DS_MIN(build->source->rows, (block + blocks) * DS_TILE);
    double scale = ldexp(1, -build->distances->exponent);
    for (size_t first = block * DS_TILE; first < end; first += build->plan.read_run) {
        size_t count = DS_MIN(build->plan.read_run, end - first);
        if (!report(build, err) ||
            !build->source->read(build->source->context, first, count, build->run, err))
            return false;
        for (size_t i = 0; i < count; i++, out += columns) {
            double norm = 0;
            for (size_t j = 0; j < columns; j++) {
                out[j] = (float)((build->run[i * columns + j] - build->means[j]) * scale);
                norm += (double)out[j] * out[j];
            }
            build->distances->norms[first + i] = (float)norm;
        }
    }
    return true;
}

static void keep_tile(void *context, size_t index, size_t thread)
{
    (void)thread;
    const builder *build = context;
    const ds_distances *distances = build->distances;
    size_t down = build->first + index;
    compute_tile(distances, down, build->band + index * DS_TILE * distances->columns, build->across,
                 build->across_features, distances->tiles + tile_index(down, build->across) * DS_TILE_CELLS);
}

/* The kept tiles in the rows of one band. Blocks beyond the band pass through one more block of memory. */
static bool keep_band(builder *build, ds_error *err)
{
    const ds_distances *distances = build->distances;
    size_t band = build->plan.band, block = DS_TILE * distances->columns;
    if (!load_blocks(build, build->first, band, build->band, err))
        return false;
    for (build->across = build->first; build->across < distances->blocks; build->across++) {
        size_t offset = build->across - build->first, start = tile_index(build->first, build->across);
        if (start >= distances->kept)
            break;
        float *features = build->band + DS_MIN(offset, band) * block;
        if (offset >= band && !load_blocks(build, build->across, 1, features, err))
            return false;
        size_t count = DS_MIN(DS_MIN(offset + 1, band), distances->kept - start);
        build->across_features = features;
        ds_pool_run(distances->pool, count, keep_tile, build);
        build->tiles_done += count;
        if (!report(build, err))
            return false;
    }
    return true;
}

/* Faults on small pages would cost a tenth as much as the distances themselves. A refusal does no harm. */
static void ask_for_large_pages(float *values, size_t count)
{
    const size_t page = 2 << 20;
    size_t skipped = -(uintptr_t)values % page, bytes = count * sizeof *values;
    if (bytes > skipped + page)
        (void)madvise((char *)values + skipped, (bytes - skipped) / page * page, MADV_HUGEPAGE);
}

static bool build_tiles(builder *build, ds_arena *scratch, ds_error *err)
{
    ds_distances *distances = build->distances;
    ds_arena *own = &distances->arena;
    bool all_kept = build->plan.kept == build->plan.tiles;
    size_t columns = distances->columns,
           band_rows = DS_MIN(distances->rows, (build->plan.band + 1) * DS_TILE);
    if (!(build->run = ds_new(scratch, double, build->plan.read_run *columns, err)) ||
        !(build->means = ds_new(scratch, double, columns, err)) ||
        !(build->band = ds_new(all_kept ? scratch : own, float, band_rows *columns, err)) ||
        !(distances->norms = ds_new(own, float, distances->rows, err)) ||
        !(distances->spare = ds_new(own, float, ds_pool_threads(distances->pool) * DS_TILE_CELLS, err)) ||
        !(distances->tiles = ds_new(own, float, distances->kept *DS_TILE_CELLS, err)) ||
        !find_centre(build, scratch, err))
        return false;
    ask_for_large_pages(distances->tiles, distances->kept * DS_TILE_CELLS);
    distances->features = all_kept ? NULL : build->band;
    for (; build->first < distances->blocks; build->first += build->plan.band)
        if (!keep_band(build, err))
            return false;
    return true;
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
    ds_tile_plan plan = ds_plan_tiles(features->rows, features->columns, ds_pool_threads(pool), memory);
    ds_arena own = {0}, scratch = {0};
    ds_distances *distances =
        check_request(features, plan, memory, err) ? ds_new(&own, ds_distances, 1, err) : NULL;
    if (!distances)
        return NULL;
    *distances = (ds_distances){
        .arena = own,
        .pool = pool,
        .vectors = ds_vectors_choose(),
        .rows = features->rows,
        .columns = features->columns,
        .blocks = ds_pieces(features->rows, DS_TILE),
        .kept = plan.kept,
    };
    builder build = {.distances = distances, .source = features, .progress = progress, .plan = plan};
    bool ok = build_tiles(&build, &scratch, err);
    ds_arena_free(&scratch);
    if (ok)
        return distances;
    ds_distances_free(distances);
    return NULL;
}

void ds_distances_free(ds_distances *distances)
{
    if (distances)
        ds_arena_free(&distances->arena);
}
