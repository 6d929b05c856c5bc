/* A renewed sketch is exact on its basis Q: with E = S − FFᵀ, EQ = 0. So for a column w, and r the part of it
 * outside Q, wᵀSw = ‖Fᵀw‖² + rᵀEr. The last term is tiny, and only its pairs off the diagonal are sampled. */
#include "solver/remainder.h"

#include <math.h>

#include "base/small.h"

enum { SQUARE = DS_LANES * DS_LANES };

typedef struct {
    const ds_operator *kernel;
    ds_panels factor;
    size_t count, rank, tiles;
    ds_panels *outside; /* r, for each embedding */
    ds_panels room;     /* a panel for each thread */
    double *of_tiles;   /* for each sampled tile, embedding and column: its part of −rᵀEr */
} remainder_sums;

/* Sets ‖Fᵀw‖² for each column. */
static bool find_sketched_forms(const remainder_sums *job, ds_panels w, double *forms, double *products,
                                ds_error *err)
{
    size_t width = job->factor.width;
    if (!ds_panels_cross(products, w, job->factor, job->kernel->pool, err))
        return false;

    for (size_t j = 0; j < job->rank; j++) {
        forms[j] = 0;
        for (size_t k = 0; k < width; k++)
            forms[j] += products[j * width + k] * products[j * width + k];
    }
    return true;
}

static bool find_outside(ds_panels outside, ds_panels w, ds_panels basis, double *products, ds_pool *pool,
                         ds_error *err)
{
    if (!ds_panels_cross(products, w, basis, pool, err))
        return false;
    for (size_t i = 0; i < w.width * basis.width; i++)
        products[i] = -products[i];

    ds_panels_copy(outside, w);
    return ds_panels_mix(outside, basis, products, true, pool, err);
}

static void add_diagonal(const remainder_sums *job, double *forms)
{
    for (size_t row = 0; row < job->kernel->rows; row++) {
        double lacking = job->kernel->diagonal[row];
        for (size_t k = 0; k < job->factor.width; k++)
            lacking -= pow(*ds_panels_at(job->factor, row, k), 2);

        for (size_t i = 0; i < job->count; i++)
            for (size_t j = 0; j < job->rank; j++)
                forms[i * job->rank + j] += lacking * pow(*ds_panels_at(job->outside[i], row, j), 2);
    }
}

/* One square of a tile, by the panels of its two sides. */
static void sum_square(const remainder_sums *job, const float *entries, size_t down, size_t across,
                       double *sums, float *room)
{
    const ds_vectors *vectors = job->kernel->vectors;
    float *excess = room; /* −E */
    float *applied = room + SQUARE;

    for (size_t k = 0; k < SQUARE; k++)
        excess[k] = -entries[k];
    ds_weights by_image = {ds_panel(job->factor, down), 1, DS_LANES};
    vectors->combine(excess, DS_LANES, ds_panel(job->factor, across), job->factor.width, by_image, true);

    for (size_t i = 0; i < job->count; i++) {
        ds_weights by_column = {ds_panel(job->outside[i], down), DS_LANES, 1};
        vectors->combine(applied, job->rank, excess, DS_LANES, by_column, false);
        vectors->pair(sums + i * job->rank, applied, ds_panel(job->outside[i], across), job->rank);
    }
}

/* One tile in each block of rows, spread over the square by the golden ratio. The band along the diagonal
 * would have too many pairs of two landmarks, which the embeddings fit differently. */
static ds_tile_place spread_tile(const remainder_sums *job, size_t index)
{
    const double golden = 0.6180339887498949;
    size_t ahead = 1 + (size_t)(fmod(golden * (double)(index + 1), 1) * (double)(job->tiles - 1));

    return (ds_tile_place){index, (index + ahead) % job->tiles};
}

static void sum_tile(void *context, size_t index, size_t thread)
{
    const remainder_sums *job = context;
    ds_tile_place place = spread_tile(job, index);
    ds_panels tile = ds_operator_tile(job->kernel, place, thread);
    double *sums = job->of_tiles + index * job->count * job->rank;

    for (size_t j = 0; j < tile.count; j++)
        for (size_t i = 0; i < tile.width / DS_LANES; i++)
            sum_square(job, ds_panel(tile, j) + i * SQUARE, place.down * DS_TILE_PANELS + i,
                       place.across * DS_TILE_PANELS + j, sums, ds_panel(job->room, thread));
}

/* The sum over the tiles of the columns from `first` to `end`, and its standard error. */
static double sum_tiles(const remainder_sums *job, size_t first, size_t end, double *error)
{
    double sum = 0, squares = 0;

    for (size_t tile = 0; tile < job->tiles; tile++) {
        double of_tile = 0;
        for (size_t j = first; j < end; j++)
            of_tile += job->of_tiles[tile * job->count * job->rank + j];
        sum += of_tile;
        squares += of_tile * of_tile;
    }

    double tiles = (double)job->tiles;
    *error = sqrt(fmax(squares - sum * sum / tiles, 0) * tiles / (tiles - 1));
    return sum;
}

static void add_pairs(const remainder_sums *job, ds_form_estimates *forms)
{
    double pairs = 0;
    for (size_t i = 0; i < job->tiles; i++)
        pairs += ds_tile_pairs(job->kernel->rows, spread_tile(job, i));

    double rows = (double)job->kernel->rows;
    double scale = rows * (rows - 1) / pairs;
    size_t columns = job->count * job->rank;
    double error = 0;

    for (size_t j = 0; j < columns; j++) {
        forms->values[j] -= scale * sum_tiles(job, j, j + 1, &error);
        forms->column_error = fmax(forms->column_error, scale * error);
    }

    (void)sum_tiles(job, 0, columns, &error);
    forms->total_error = scale * error / (double)job->count;
}

static double mean_total(const remainder_sums *job, const double *forms)
{
    double sum = 0;
    for (size_t j = 0; j < job->count * job->rank; j++)
        sum += forms[j];
    return sum / (double)job->count;
}

static bool estimate(remainder_sums *job, ds_form_estimates *forms, ds_panels basis, const ds_panels *w,
                     ds_arena *arena, ds_error *err)
{
    ds_pool *pool = job->kernel->pool;
    double *products = ds_new(arena, double, (job->rank * DS_MAX(basis.width, job->factor.width)), err);
    job->outside = ds_panels_new_set(job->count, job->kernel->rows, job->rank, arena, err);
    job->of_tiles = ds_new(arena, double, (job->tiles * job->count * job->rank), err);
    if (!products || !job->outside || !job->of_tiles)
        return false;
    if (!ds_panels_new(&job->room, ds_pool_threads(pool) * DS_LANES, DS_LANES + job->rank, arena, err))
        return false;

    for (size_t i = 0; i < job->count; i++) {
        if (!find_sketched_forms(job, w[i], forms->values + i * job->rank, products, err))
            return false;
        if (!find_outside(job->outside[i], w[i], basis, products, pool, err))
            return false;
    }

    double sketched = mean_total(job, forms->values);
    add_diagonal(job, forms->values);
    ds_pool_run(pool, job->tiles, sum_tile, job);
    add_pairs(job, forms);

    forms->unseen = 2 * (mean_total(job, forms->values) - sketched) / job->kernel->moments.variation;
    return true;
}

bool ds_remainder_forms(ds_form_estimates *forms, const ds_operator *kernel, const ds_sketch *sketch,
                        size_t count, const ds_panels *w, ds_arena *arena, ds_error *err)
{
    remainder_sums job = {kernel, sketch->factor, count, w->width, ds_block_count(kernel->rows)};
    *forms = (ds_form_estimates){.values = ds_few(arena, double, (count * w->width))};

    ds_arena scratch = {0};
    bool ok = estimate(&job, forms, sketch->basis, w, &scratch, err);

    ds_arena_free(&scratch);
    return ok;
}
