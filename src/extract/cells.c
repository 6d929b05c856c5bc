/* All cells would take gigabytes. So an even sample of the pictures goes first and is held whole; its mean
 * cells give each layer's directions, and every later picture is reduced as it arrives. */
#include "extract/cells.h"

#include <math.h>
#include <string.h>

#include "extract/recipe.h"
#include "extract/runner.h"
#include "math/blas.h"
#include "math/components.h"

/* The layers share the directions. */
enum { DIRECTIONS = 64, LARGEST_SAMPLE = 1024, SAMPLE_BYTES = 256 << 20 };
enum { REGION_VALUES = sizeof(ds_seen_region) / sizeof(float) };
enum { CELL_TAP, FEATURE_TAP, TAPS };

typedef struct {
    float *centre; /* width */
    float *axes;   /* directions × width */
    float scale;
} layer_basis;

typedef struct {
    const ds_cell_pass *pass;
    ds_heat_cells *cells;
    ds_tap taps[TAPS];
    ds_arena scratch;

    size_t count, width; /* of a picture's cells in one layer, and of each */
    size_t sample_size, arrived;
    bool checked;
    float *sample;  /* sample_size × layers × count × width */
    float *reduced; /* count × directions, of one layer of one picture */
    layer_basis bases[DS_MOST_HEAT_LAYERS];
} reduction;

/* By reversed bits, so that however many come first are spread evenly. */
static bool spread_feed(ds_feed *feed, ds_arena *scratch, ds_error *err)
{
    size_t *rows = ds_new(scratch, size_t, feed->count, err);
    if (!rows)
        return false;

    size_t bits = 0;
    while (((size_t)1 << bits) < feed->count)
        bits++;

    size_t listed = 0;
    for (size_t i = 0; listed < feed->count; i++) {
        size_t reversed = 0;
        for (size_t bit = 0; bit < bits; bit++)
            reversed = reversed << 1 | (i >> bit & 1);
        if (reversed < feed->count)
            rows[listed++] = reversed;
    }
    return ds_feed_choose(feed, rows, listed, NULL, 0, err);
}

static bool make_room(reduction *work, ds_arena *arena, ds_error *err)
{
    const ds_tap *tap = &work->taps[CELL_TAP];
    ds_heat_cells *cells = work->cells;
    if (!ds_heat_cells_arrange(cells, tap->cells) || tap->columns < REGION_VALUES + tap->cells)
        return ds_fail(err, "layer %s gives no square of cells", tap->layer);

    work->count = cells->side * cells->side;
    work->width = (tap->columns - REGION_VALUES) / tap->cells;
    size_t picture_size = tap->cells * work->width * sizeof(float);
    size_t affordable = DS_MAX(SAMPLE_BYTES / picture_size, DIRECTIONS);
    work->sample_size = DS_MIN(DS_MIN(affordable, LARGEST_SAMPLE), work->pass->feed->count);

    cells->rows = work->pass->feed->count;
    cells->directions = DS_MIN(DS_MIN(work->width, work->sample_size), DIRECTIONS / cells->layers);
    if (!ds_heat_cells_allocate(cells, arena, err))
        return false;

    for (layer_basis *basis = work->bases; basis < work->bases + cells->layers; basis++) {
        basis->centre = ds_new(&work->scratch, float, work->width, err);
        basis->axes = ds_arena_alloc(&work->scratch, cells->directions, work->width * sizeof(float), err);
        if (!basis->centre || !basis->axes)
            return false;
    }

    work->sample = ds_arena_alloc(&work->scratch, work->sample_size, picture_size, err);
    work->reduced = ds_arena_alloc(&work->scratch, work->count, cells->directions * sizeof(float), err);
    return work->sample && work->reduced;
}

static float *sampled(const reduction *work, size_t item, size_t layer)
{
    return work->sample + (item * work->cells->layers + layer) * work->count * work->width;
}

static void average_sample(reduction *work, size_t layer, double *means)
{
    size_t width = work->width;
    for (size_t item = 0; item < work->sample_size; item++) {
        const float *cells = sampled(work, item, layer);
        double *mean = means + item * width;

        for (size_t cell = 0; cell < work->count; cell++)
            for (size_t i = 0; i < width; i++)
                mean[i] += cells[cell * width + i] / (double)work->count;
        for (size_t i = 0; i < width; i++)
            work->bases[layer].centre[i] += (float)(mean[i] / (double)work->sample_size);
    }
}

static bool find_axes(reduction *work, size_t layer, ds_error *err)
{
    size_t rows = work->sample_size, width = work->width, directions = work->cells->directions;
    double *means = ds_arena_alloc(&work->scratch, rows, width * sizeof *means, err);
    double *scores = ds_arena_alloc(&work->scratch, rows, directions * sizeof *scores, err);
    double *axes = ds_arena_alloc(&work->scratch, directions, width * sizeof *axes, err);
    if (!means || !scores || !axes)
        return false;

    average_sample(work, layer, means);
    if (!ds_principal_components(means, rows, width, directions, DS_EXACT_COMPONENTS, scores, err))
        return false;
    ds_dgemm(DS_AT_B, directions, width, rows, 1, scores, directions, means, width, 0, axes, width);

    for (size_t k = 0; k < directions; k++) {
        double squares = 0;
        for (size_t i = 0; i < width; i++)
            squares += axes[k * width + i] * axes[k * width + i];
        for (size_t i = 0; squares > 0 && i < width; i++)
            work->bases[layer].axes[k * width + i] = (float)(axes[k * width + i] / sqrt(squares));
    }
    return true;
}

static void centre_cells(const reduction *work, size_t layer, float *cells)
{
    for (size_t cell = 0; cell < work->count; cell++)
        for (size_t i = 0; i < work->width; i++)
            cells[cell * work->width + i] -= work->bases[layer].centre[i];
}

static void reduce(reduction *work, size_t layer, const float *centred)
{
    size_t directions = work->cells->directions;
    ds_sgemm(DS_A_BT, work->count, directions, work->width, 1, centred, work->width, work->bases[layer].axes,
             work->width, 0, work->reduced, directions);
}

static void keep_reduced(const reduction *work, size_t item, size_t layer)
{
    size_t size = work->count * work->cells->directions;
    size_t square = work->pass->feed->rows[item] * work->cells->layers + layer;
    int8_t *kept = work->cells->values + square * size;

    float scale = work->bases[layer].scale;
    for (size_t i = 0; i < size; i++)
        kept[i] = (int8_t)lroundf(fminf(fmaxf(work->reduced[i] * scale, -INT8_MAX), INT8_MAX));
}

static bool finish_sample(reduction *work, size_t layer, ds_error *err)
{
    if (!find_axes(work, layer, err))
        return false;

    float largest = 0;
    for (size_t item = 0; item < work->sample_size; item++) {
        centre_cells(work, layer, sampled(work, item, layer));
        reduce(work, layer, sampled(work, item, layer));
        for (size_t i = 0; i < work->count * work->cells->directions; i++)
            largest = fmaxf(largest, fabsf(work->reduced[i]));
    }
    work->bases[layer].scale = largest > 0 ? INT8_MAX / largest : 0;

    for (size_t item = 0; item < work->sample_size; item++) {
        reduce(work, layer, sampled(work, item, layer));
        keep_reduced(work, item, layer);
    }
    return true;
}

static bool take_layer(reduction *work, size_t item, size_t layer, const float *values, ds_error *err)
{
    /* Once the sample is done with, its first place serves each picture in turn. */
    bool is_sampled = item < work->sample_size;
    float *cells = sampled(work, is_sampled ? item : 0, layer);
    memcpy(cells, values, work->count * work->width * sizeof *cells);
    if (item + 1 == work->sample_size)
        return finish_sample(work, layer, err);

    if (!is_sampled) {
        centre_cells(work, layer, cells);
        reduce(work, layer, cells);
        keep_reduced(work, item, layer);
    }
    return true;
}

static bool take_cells(reduction *work, const float *row, ds_error *err)
{
    size_t item = work->arrived++;
    memcpy(&work->cells->regions[work->pass->feed->rows[item]], row, sizeof(ds_seen_region));

    for (size_t layer = 0; layer < work->cells->layers; layer++) {
        if (!take_layer(work, item, layer, row + REGION_VALUES + layer * work->count * work->width, err))
            return false;
    }
    return true;
}

static bool take_row(void *context, size_t tap, const float *row, ds_error *err)
{
    reduction *work = context;
    const ds_cell_pass *pass = work->pass;
    if (tap == CELL_TAP)
        return take_cells(work, row, err);
    if (work->checked)
        return true;

    work->checked = true;
    return ds_recipe_check_row(pass->store, pass->features, pass->feed->rows[0], row, work->taps[tap].columns,
                               err);
}

bool ds_cell_pass_run(const ds_cell_pass *pass, ds_heat_cells *cells, ds_arena *arena, ds_error *err)
{
    const ds_extract_request *recipe = pass->recipe;
    reduction work = {.pass = pass, .cells = cells};
    work.taps[CELL_TAP] = (ds_tap){.layer = recipe->layers[0], .of_cells = true};
    work.taps[FEATURE_TAP] = (ds_tap){.layer = recipe->layers[0]};

    ds_runner runner = {
        .options = recipe,
        .network = recipe->networks[0],
        .weights = recipe->weight_count ? recipe->weights[0] : NULL,
        .tap_count = pass->features ? TAPS : 1,
        .taps = work.taps,
        .feed = pass->feed,
        .pool = pass->pool,
        .progress = pass->progress,
    };

    bool ok = spread_feed(pass->feed, &work.scratch, err);
    if (ok)
        ok = ds_runner_start(&runner, err);
    if (ok)
        ok = make_room(&work, arena, err);
    if (ok)
        ok = ds_runner_run(&runner, take_row, &work, err);

    ds_runner_stop(&runner);
    ds_arena_free(&work.scratch);
    return ok;
}
