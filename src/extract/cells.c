/* All cells would take gigabytes. So an even sample of the pictures goes first and is held whole; its mean
 * cells give the directions, and every later picture is reduced as it arrives. */
#include "extract/cells.h"

#include <math.h>
#include <string.h>

#include "extract/recipe.h"
#include "extract/runner.h"
#include "math/blas.h"
#include "math/components.h"

enum { DIRECTIONS = 64, LARGEST_SAMPLE = 1024, SAMPLE_BYTES = 256 << 20 };
enum { REGION_VALUES = sizeof(ds_seen_region) / sizeof(float) };
enum { CELL_TAP, FEATURE_TAP, TAPS };

typedef struct {
    const ds_cell_pass *pass;
    ds_heat_cells *cells;
    ds_tap taps[TAPS];
    ds_arena scratch;

    size_t count, width; /* of a picture's cells, and of each */
    size_t sample_size, arrived;
    bool checked;
    float *sample;  /* sample_size × count × width */
    float *centre;  /* width */
    float *axes;    /* directions × width */
    float *reduced; /* count × directions, of one picture */
    float scale;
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
    size_t side = (size_t)lround(sqrt((double)tap->cells));
    if (!side || side > DS_LARGEST_HEAT_SIDE || side * side != tap->cells ||
        tap->columns < REGION_VALUES + tap->cells)
        return ds_fail(err, "layer %s gives no square of cells", tap->layer);

    work->count = tap->cells;
    work->width = (tap->columns - REGION_VALUES) / work->count;
    size_t picture_size = work->count * work->width * sizeof(float);
    size_t affordable = DS_MAX(SAMPLE_BYTES / picture_size, DIRECTIONS);
    work->sample_size = DS_MIN(DS_MIN(affordable, LARGEST_SAMPLE), work->pass->feed->count);

    cells->rows = work->pass->feed->count;
    cells->side = side;
    cells->directions = DS_MIN(DS_MIN(work->width, work->sample_size), DIRECTIONS);
    if (!ds_heat_cells_allocate(cells, arena, err))
        return false;

    work->sample = ds_arena_alloc(&work->scratch, work->sample_size, picture_size, err);
    work->centre = ds_new(&work->scratch, float, work->width, err);
    work->axes = ds_arena_alloc(&work->scratch, cells->directions, work->width * sizeof(float), err);
    work->reduced = ds_arena_alloc(&work->scratch, work->count, cells->directions * sizeof(float), err);
    return work->sample && work->centre && work->axes && work->reduced;
}

static float *sampled(const reduction *work, size_t item)
{
    return work->sample + item * work->count * work->width;
}

static void average_sample(reduction *work, double *means)
{
    size_t width = work->width;
    for (size_t cell = 0; cell < work->sample_size * work->count; cell++)
        for (size_t i = 0; i < width; i++)
            means[cell / work->count * width + i] += work->sample[cell * width + i] / (double)work->count;

    for (size_t item = 0; item < work->sample_size; item++)
        for (size_t i = 0; i < width; i++)
            work->centre[i] += (float)(means[item * width + i] / (double)work->sample_size);
}

static bool find_axes(reduction *work, ds_error *err)
{
    size_t rows = work->sample_size, width = work->width, directions = work->cells->directions;
    double *means = ds_arena_alloc(&work->scratch, rows, width * sizeof *means, err);
    double *scores = ds_arena_alloc(&work->scratch, rows, directions * sizeof *scores, err);
    double *axes = ds_arena_alloc(&work->scratch, directions, width * sizeof *axes, err);
    if (!means || !scores || !axes)
        return false;

    average_sample(work, means);
    if (!ds_principal_components(means, rows, width, directions, DS_EXACT_COMPONENTS, scores, err))
        return false;
    ds_dgemm(DS_AT_B, directions, width, rows, 1, scores, directions, means, width, 0, axes, width);

    for (size_t k = 0; k < directions; k++) {
        double squares = 0;
        for (size_t i = 0; i < width; i++)
            squares += axes[k * width + i] * axes[k * width + i];
        for (size_t i = 0; squares > 0 && i < width; i++)
            work->axes[k * width + i] = (float)(axes[k * width + i] / sqrt(squares));
    }
    return true;
}

static void centre_cells(const reduction *work, float *cells)
{
    for (size_t cell = 0; cell < work->count; cell++)
        for (size_t i = 0; i < work->width; i++)
            cells[cell * work->width + i] -= work->centre[i];
}

static void reduce(reduction *work, const float *centred)
{
    size_t directions = work->cells->directions;
    ds_sgemm(DS_A_BT, work->count, directions, work->width, 1, centred, work->width, work->axes, work->width,
             0, work->reduced, directions);
}

static void keep_reduced(const reduction *work, size_t item)
{
    size_t size = work->count * work->cells->directions;
    int8_t *kept = work->cells->values + work->pass->feed->rows[item] * size;
    for (size_t i = 0; i < size; i++)
        kept[i] = (int8_t)lroundf(fminf(fmaxf(work->reduced[i] * work->scale, -INT8_MAX), INT8_MAX));
}

static bool finish_sample(reduction *work, ds_error *err)
{
    if (!find_axes(work, err))
        return false;

    float largest = 0;
    for (size_t item = 0; item < work->sample_size; item++) {
        centre_cells(work, sampled(work, item));
        reduce(work, sampled(work, item));
        for (size_t i = 0; i < work->count * work->cells->directions; i++)
            largest = fmaxf(largest, fabsf(work->reduced[i]));
    }
    work->scale = largest > 0 ? INT8_MAX / largest : 0;

    for (size_t item = 0; item < work->sample_size; item++) {
        reduce(work, sampled(work, item));
        keep_reduced(work, item);
    }
    return true;
}

static bool take_cells(reduction *work, const float *row, ds_error *err)
{
    size_t item = work->arrived++;
    memcpy(&work->cells->regions[work->pass->feed->rows[item]], row, sizeof(ds_seen_region));

    /* Once the sample is done with, its first place serves each picture in turn. */
    bool is_sampled = item < work->sample_size;
    float *cells = sampled(work, is_sampled ? item : 0);
    memcpy(cells, row + REGION_VALUES, work->count * work->width * sizeof *cells);
    if (work->arrived == work->sample_size)
        return finish_sample(work, err);

    if (!is_sampled) {
        centre_cells(work, cells);
        reduce(work, cells);
        keep_reduced(work, item);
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
