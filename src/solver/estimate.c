/* Explained variance and ΔR² from the band of tiles. Each is a ratio of sums over tiles, and its standard
 * error comes from their scatter. That overstates it, since the band leaves no image out. */
#include <math.h>

#include "base/small.h"
#include "solver/quality.h"

typedef struct {
    const ds_operator *kernel;
    size_t count, rank, tiles;
    const ds_panels *w;
    size_t first;    /* of the tiles at hand */
    ds_panels room;  /* a panel for each thread */
    ds_sums *values; /* for each tile, of S − typical */
    double *misfits; /* for each tile: the embeddings' mean of Σ(S − WWᵀ)² */
    double *gains;   /* for each embedding, column and tile: how much that grows without the column */
    double *sums;    /* for each thread, of the kinds below by column */
} band;

enum { FORMS, DOWN_SQUARES, ACROSS_SQUARES, SUM_KINDS };

static void add_column_squares(const band *job, double *squares, ds_panels block)
{
    for (size_t i = 0; i < block.count; i++)
        job->kernel->vectors->pair(squares, ds_panel(block, i), ds_panel(block, i), job->rank);
}

/* Returns the sum of squares of WWᵀ − S on a tile, and adds the columns' forms in it to `forms`. */
static double tile_errors(const band *job, ds_panels tile, ds_panels down, ds_panels across, double *forms,
                          size_t thread)
{
    const ds_vectors *vectors = job->kernel->vectors;
    float *errors = ds_panel(job->room, thread);
    float *applied = errors + (size_t)DS_LANES * DS_LANES;
    double squares[DS_LANES] = {0};

    for (size_t j = 0; j < across.count; j++) {
        for (size_t i = 0; i < down.count; i++) {
            const float *entries = ds_panel(tile, j) + i * DS_LANES * DS_LANES;
            for (size_t k = 0; k < (size_t)DS_LANES * DS_LANES; k++)
                errors[k] = -entries[k];

            ds_weights by_image = {ds_panel(down, i), 1, DS_LANES};
            vectors->combine(errors, DS_LANES, ds_panel(across, j), job->rank, by_image, true);
            vectors->pair(squares, errors, errors, DS_LANES);

            ds_weights by_column = {ds_panel(down, i), DS_LANES, 1};
            vectors->combine(applied, job->rank, errors, DS_LANES, by_column, false);
            vectors->pair(forms, applied, ds_panel(across, j), job->rank);
        }
    }

    double sum = 0;
    for (size_t i = 0; i < DS_LANES; i++)
        sum += squares[i];
    return sum;
}

static ds_sums tile_values(const ds_operator *kernel, ds_panels tile, ds_tile_place place)
{
    ds_sums sums = {0};

    for (size_t i = 0; i < ds_block_rows(kernel->rows, place.down); i++) {
        for (size_t j = 0; j < ds_block_rows(kernel->rows, place.across); j++) {
            double value = (double)*ds_panels_at(tile, j, i) - kernel->typical;
            sums.sum += value;
            sums.squares += value * value;
        }
    }
    return sums;
}

static void measure_tile(void *context, size_t offset, size_t thread)
{
    const band *job = context;
    size_t index = job->first + offset;
    size_t rank = job->rank;
    ds_tile_place place = ds_band_tile(job->kernel->rows, index);
    ds_panels tile = ds_operator_tile(job->kernel, place, thread);
    double *sums = job->sums + thread * SUM_KINDS * rank;

    job->values[index] = tile_values(job->kernel, tile, place);

    for (size_t i = 0; i < job->count; i++) {
        ds_panels down = ds_block_of(job->w[i], place.down);
        ds_panels across = ds_block_of(job->w[i], place.across);
        for (size_t j = 0; j < SUM_KINDS * rank; j++)
            sums[j] = 0;

        job->misfits[index] += tile_errors(job, tile, down, across, sums, thread) / (double)job->count;
        add_column_squares(job, sums + DOWN_SQUARES * rank, down);
        add_column_squares(job, sums + ACROSS_SQUARES * rank, across);

        for (size_t j = 0; j < rank; j++) {
            double own = sums[DOWN_SQUARES * rank + j] * sums[ACROSS_SQUARES * rank + j];
            job->gains[(i * rank + j) * job->tiles + index] = own - 2 * sums[FORMS * rank + j];
        }
    }
}

/* Σ tops / Σ bottoms */
static double ratio_of_sums(const double *tops, const double *bottoms, size_t count, double *error)
{
    double top = 0, bottom = 0;
    for (size_t i = 0; i < count; i++) {
        top += tops[i];
        bottom += bottoms[i];
    }

    double ratio = top / bottom;
    double scatter = 0;
    for (size_t i = 0; i < count; i++)
        scatter += pow(tops[i] - ratio * bottoms[i], 2);

    *error = sqrt(scatter * (double)count / (double)(count - 1)) / bottom;
    return ratio;
}

/* The mean squares of the diagonal's errors, and of its distance from the pairs' mean. */
static void measure_diagonal(const band *job, double mean, double *misfit, double *variation)
{
    const ds_operator *kernel = job->kernel;

    for (size_t row = 0; row < kernel->rows; row++) {
        *variation += pow(kernel->diagonal[row] - mean, 2) / (double)kernel->rows;

        for (size_t i = 0; i < job->count; i++) {
            double error = kernel->diagonal[row];
            for (size_t j = 0; j < job->rank; j++) {
                double loading = *ds_panels_at(job->w[i], row, j);
                error -= loading * loading;
            }
            *misfit += error * error / (double)(kernel->rows * job->count);
        }
    }
}

static double pairs_of(const band *job, size_t index)
{
    return ds_tile_pairs(job->kernel->rows, ds_band_tile(job->kernel->rows, index));
}

/* `variations` has room for a value for each tile. */
static void summarise(ds_quality *quality, const band *job, size_t images, double *variations)
{
    double sum = 0, pairs = 0;
    for (size_t i = 0; i < job->tiles; i++) {
        sum += job->values[i].sum;
        pairs += pairs_of(job, i);
    }

    double mean = sum / pairs;
    for (size_t i = 0; i < job->tiles; i++)
        variations[i] = job->values[i].squares - mean * (2 * job->values[i].sum - mean * pairs_of(job, i));

    for (size_t j = 0; j < job->count * job->rank; j++) {
        double error = 0;
        quality->delta_r2[j] = ratio_of_sums(job->gains + j * job->tiles, variations, job->tiles, &error);
        quality->delta_r2_error = fmax(quality->delta_r2_error, error);
    }

    /* Each tile takes its share of the diagonal. */
    double misfit = 0, variation = 0;
    measure_diagonal(job, job->kernel->typical + mean, &misfit, &variation);
    for (size_t i = 0; i < job->tiles; i++) {
        double entries = pairs_of(job, i) / (double)(images - 1);
        job->misfits[i] += entries * misfit;
        variations[i] += entries * variation;
    }
    quality->explained = 1 - ratio_of_sums(job->misfits, variations, job->tiles, &quality->explained_error);
}

static bool estimate(ds_quality *quality, band *job, size_t images, ds_arena *arena, ds_error *err)
{
    const size_t tiles_at_once = 256;
    const ds_operator *kernel = job->kernel;
    size_t threads = ds_pool_threads(kernel->pool);

    double *variations = ds_new(arena, double, job->tiles, err);
    job->values = ds_new(arena, ds_sums, job->tiles, err);
    job->misfits = ds_new(arena, double, job->tiles, err);
    job->gains = ds_new(arena, double, (job->count * job->rank * job->tiles), err);
    job->sums = ds_new(arena, double, (threads * SUM_KINDS * job->rank), err);
    if (!variations || !job->values || !job->misfits || !job->gains || !job->sums)
        return false;
    if (!ds_panels_new(&job->room, threads * DS_LANES, DS_LANES + job->rank, arena, err))
        return false;

    for (; job->first < job->tiles; job->first += tiles_at_once) {
        if (!ds_meter_spend(kernel->meter, 0, err))
            return false;
        ds_pool_run(kernel->pool, DS_MIN(tiles_at_once, job->tiles - job->first), measure_tile, job);
    }

    summarise(quality, job, images, variations);
    return true;
}

bool ds_quality_estimate(ds_quality *quality, const ds_operator *kernel, size_t images, size_t count,
                         const ds_panels *w, ds_arena *arena, ds_error *err)
{
    *quality = (ds_quality){.delta_r2 = ds_few(arena, double, (count * w->width))};
    band job = {
        .kernel = kernel, .count = count, .rank = w->width, .tiles = ds_block_count(kernel->rows), .w = w};

    ds_arena scratch = {0};
    bool ok = estimate(quality, &job, images, &scratch, err);

    ds_arena_free(&scratch);
    return ok;
}
