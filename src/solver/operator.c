#include "solver/operator.h"

#include "solver/work.h"

enum { SQUARE = DS_LANES * DS_LANES, TILES_PER_THREAD = 2 };

bool ds_operator_start(ds_operator *kernel, ds_arena *arena, ds_error *err)
{
    size_t tiles = TILES_PER_THREAD * ds_pool_threads(kernel->pool);

    kernel->vectors = ds_vectors_choose();
    kernel->scratch = ds_new(arena, float, (tiles * DS_TILE_CELLS), err);
    return kernel->scratch != NULL;
}

/* S − shift, for down ≤ across, in the thread's first tile. */
static ds_panels upper_tile(const ds_operator *kernel, ds_tile_place place, float shift, ds_sums *sums,
                            size_t thread)
{
    ds_panels tile = {
        .values = kernel->scratch + TILES_PER_THREAD * thread * DS_TILE_CELLS,
        .count = ds_pieces(ds_block_rows(kernel->rows, place.across), DS_LANES),
        .width = ds_whole_lines(ds_block_rows(kernel->rows, place.down)),
        .stride = (size_t)DS_TILE * DS_LANES,
    };

    kernel->fill(kernel->source, &(ds_tile_request){place, shift, tile, sums}, thread);
    return tile;
}

/* The transpose of a thread's first tile, in its second. */
static ds_panels mirror_tile(const ds_operator *kernel, ds_panels tile)
{
    ds_panels mirror = {
        .values = tile.values + DS_TILE_CELLS,
        .count = tile.width / DS_LANES,
        .width = tile.count * DS_LANES,
        .stride = tile.stride,
    };

    for (size_t i = 0; i < mirror.count; i++)
        for (size_t j = 0; j < tile.count; j++)
            kernel->vectors->transpose(ds_panel(mirror, i) + j * SQUARE, ds_panel(tile, j) + i * SQUARE,
                                       DS_LANES);
    return mirror;
}

ds_panels ds_operator_tile(const ds_operator *kernel, ds_tile_place place, size_t thread)
{
    if (place.down <= place.across)
        return upper_tile(kernel, place, 0, NULL, thread);

    ds_tile_place upper = {.down = place.across, .across = place.down};
    return mirror_tile(kernel, upper_tile(kernel, upper, 0, NULL, thread));
}

void ds_operator_write(const ds_operator *kernel, float *out)
{
    size_t rows = kernel->rows;

    for (size_t down = 0; down < ds_block_count(rows); down++) {
        for (size_t across = 0; across < ds_block_count(rows); across++) {
            ds_panels tile = ds_operator_tile(kernel, (ds_tile_place){down, across}, 0);

            for (size_t i = 0; i < ds_block_rows(rows, down); i++) {
                float *row = out + ds_operator_image(kernel, down * DS_TILE + i) * rows;
                for (size_t j = 0; j < ds_block_rows(rows, across); j++)
                    row[ds_operator_image(kernel, across * DS_TILE + j)] = *ds_panels_at(tile, j, i);
            }
        }
    }
}

/* One pass over the upper triangle, which costs as much as a product with this many columns. */
static bool visit_tiles(const ds_operator *kernel, double columns, ds_tile_task *task, void *context,
                        ds_error *err)
{
    size_t rounds = ds_block_count(kernel->rows);
    double work = ds_plan_pass_work(kernel->rows, kernel->entry_work, columns);

    for (size_t round = 0; round < rounds; round++) {
        ds_tiles_round(kernel->rows, round, kernel->pool, task, context);
        if (!ds_meter_spend(kernel->meter, work / (double)rounds, err))
            return false;
    }
    return true;
}

typedef struct {
    const ds_operator *kernel;
    float shift;
    ds_sums *sums; /* one for each block, of S − shift */
} summing;

/* Returns the tile of S − shift. */
static ds_panels add_tile(const summing *job, ds_tile_place place, size_t thread)
{
    ds_sums sums = {0};
    ds_panels tile = upper_tile(job->kernel, place, job->shift, &sums, thread);

    double copies = ds_tile_is_diagonal(place) ? 1 : 2;
    job->sums[place.down].sum += copies * sums.sum;
    job->sums[place.down].squares += copies * sums.squares;
    return tile;
}

static void sum_tile(void *context, ds_tile_place place, size_t thread)
{
    (void)add_tile(context, place, thread);
}

ds_kernel_moments ds_kernel_moments_of(ds_sums about_typical, double typical, double entries)
{
    double mean = typical + about_typical.sum / entries;
    double variation = about_typical.squares - about_typical.sum * about_typical.sum / entries;

    return (ds_kernel_moments){about_typical, mean, variation + entries * mean * mean, variation};
}

static ds_kernel_moments total_moments(const summing *job)
{
    const ds_operator *kernel = job->kernel;
    ds_sums all = {0};
    for (size_t i = 0; i < ds_block_count(kernel->rows); i++) {
        all.sum += job->sums[i].sum;
        all.squares += job->sums[i].squares;
    }

    double entries = (double)kernel->rows * (double)kernel->rows;
    double gap = (double)job->shift - kernel->typical;
    ds_sums about_typical = {all.sum + entries * gap, all.squares + gap * (2 * all.sum + entries * gap)};
    return ds_kernel_moments_of(about_typical, kernel->typical, entries);
}

bool ds_operator_find_moments(ds_operator *kernel, ds_error *err)
{
    ds_arena arena = {0};
    summing job = {kernel, kernel->typical, ds_new(&arena, ds_sums, ds_block_count(kernel->rows), err)};
    if (!job.sums)
        return false;

    bool ok = visit_tiles(kernel, 0, sum_tile, &job, err);
    if (ok)
        kernel->moments = total_moments(&job);

    ds_arena_free(&arena);
    return ok;
}

static void sum_band_tile(void *context, size_t index, size_t thread)
{
    const summing *job = context;
    ds_tile_place place = ds_band_tile(job->kernel->rows, index);
    (void)upper_tile(job->kernel, place, job->shift, &job->sums[index], thread);
}

bool ds_operator_estimate_moments(ds_operator *kernel, ds_error *err)
{
    size_t rows = kernel->rows;
    ds_arena arena = {0};
    summing job = {kernel, kernel->typical, ds_new(&arena, ds_sums, ds_block_count(rows), err)};
    if (!job.sums)
        return false;
    ds_pool_run(kernel->pool, ds_block_count(rows), sum_band_tile, &job);

    double pairs = 0;
    for (size_t i = 0; i < ds_block_count(rows); i++)
        pairs += ds_tile_pairs(rows, ds_band_tile(rows, i));

    double n = (double)rows;
    double scale = n * (n - 1) / pairs;
    ds_sums band = total_moments(&job).about_typical;
    ds_sums all = {scale * band.sum, scale * band.squares};
    for (size_t row = 0; row < rows; row++) {
        double value = kernel->diagonal[row] - kernel->typical;
        all.sum += value;
        all.squares += value * value;
    }

    kernel->moments = ds_kernel_moments_of(all, kernel->typical, n * n);
    ds_arena_free(&arena);
    return true;
}

/* `out` is one panel; it becomes, or gains, the block of `in` times that panel of the tile. */
static void apply_panel(const ds_vectors *vectors, float *out, const float *tile_panel, ds_panels in,
                        bool add)
{
    for (size_t i = 0; i < in.count; i++) {
        ds_weights weights = {ds_panel(in, i), DS_LANES, 1};
        vectors->combine(out, in.width, tile_panel + i * SQUARE, DS_LANES, weights, add || i > 0);
    }
}

void ds_operator_apply(const ds_operator *kernel, ds_panels out, ds_panels tile, ds_panels in)
{
    for (size_t j = 0; j < tile.count; j++)
        apply_panel(kernel->vectors, ds_panel(out, j), ds_panel(tile, j), in, true);
}

typedef struct {
    const ds_operator *kernel;
    size_t count;
    const ds_panels *out, *in;
    summing entries; /* without sums, if the moments are not wanted */
} product;

static void apply_to_all(const product *job, ds_panels tile, size_t from, size_t to)
{
    for (size_t i = 0; i < job->count; i++)
        ds_operator_apply(job->kernel, ds_block_of(job->out[i], to), tile, ds_block_of(job->in[i], from));
}

static void multiply_tile(void *context, ds_tile_place place, size_t thread)
{
    const product *job = context;
    ds_panels tile = job->entries.sums ? add_tile(&job->entries, place, thread)
                                       : upper_tile(job->kernel, place, 0, NULL, thread);

    apply_to_all(job, tile, place.down, place.across);
    if (!ds_tile_is_diagonal(place))
        apply_to_all(job, mirror_tile(job->kernel, tile), place.across, place.down);
}

bool ds_operator_multiply(const ds_operator *kernel, size_t count, const ds_panels *out, const ds_panels *in,
                          ds_error *err)
{
    size_t columns = 0;
    for (size_t i = 0; i < count; i++) {
        ds_panels_clear(out[i]);
        columns += in[i].width;
    }

    product job = {kernel, count, out, in};
    return visit_tiles(kernel, (double)columns, multiply_tile, &job, err);
}

bool ds_operator_multiply_and_sum(ds_operator *kernel, ds_panels out, ds_panels in, ds_error *err)
{
    ds_arena arena = {0};
    product job = {
        kernel, 1, &out, &in, {kernel, 0, ds_new(&arena, ds_sums, ds_block_count(kernel->rows), err)}};
    if (!job.entries.sums)
        return false;

    ds_panels_clear(out);
    bool ok = visit_tiles(kernel, (double)in.width, multiply_tile, &job, err);
    if (ok)
        kernel->moments = total_moments(&job.entries);

    ds_arena_free(&arena);
    return ok;
}

static void multiply_block(void *context, size_t block, size_t thread)
{
    const product *job = context;

    for (size_t down = 0; down < ds_pieces(job->in->count, DS_TILE_PANELS); down++)
        apply_to_all(job, ds_operator_tile(job->kernel, (ds_tile_place){down, block}, thread), down, block);
}

bool ds_operator_multiply_corner(const ds_operator *kernel, ds_panels out, ds_panels in, ds_error *err)
{
    ds_panels_clear(out);
    product job = {kernel, 1, &out, &in};
    ds_pool_run(kernel->pool, ds_pieces(out.count, DS_TILE_PANELS), multiply_block, &job);

    double entries = (double)(out.count * in.count) * SQUARE;
    return ds_meter_spend(kernel->meter, entries * (DS_STORED_ENTRY_WORK + 2 * (double)in.width), err);
}

typedef struct {
    const ds_operator *kernel;
    size_t count;
    const ds_panels *w;
    summing entries;
    ds_panels products; /* a panel for each thread */
    double *halves;     /* for each block and column, half its part of wᵀ(S − typical)w */
} forming;

static void halve(ds_panels tile)
{
    for (size_t i = 0; i < tile.count; i++)
        for (size_t j = 0; j < tile.width * DS_LANES; j++)
            ds_panel(tile, i)[j] /= 2;
}

static void form_tile(void *context, ds_tile_place place, size_t thread)
{
    const forming *job = context;
    const ds_vectors *vectors = job->kernel->vectors;
    size_t width = job->products.width;
    float *applied = ds_panel(job->products, thread);

    /* Each other tile stands for its mirror image too. */
    ds_panels tile = add_tile(&job->entries, place, thread);
    if (ds_tile_is_diagonal(place))
        halve(tile);

    for (size_t i = 0; i < job->count; i++) {
        ds_panels down = ds_block_of(job->w[i], place.down);
        ds_panels across = ds_block_of(job->w[i], place.across);
        double *halves = job->halves + (place.down * job->count + i) * width;

        for (size_t j = 0; j < tile.count; j++) {
            apply_panel(vectors, applied, ds_panel(tile, j), down, false);
            vectors->pair(halves, applied, ds_panel(across, j), width);
        }
    }
}

static double total_form(const forming *job, size_t matrix, size_t column)
{
    size_t rows = job->kernel->rows;
    size_t width = job->products.width;

    double sum = 0;
    for (size_t row = 0; row < rows; row++)
        sum += *ds_panels_at(job->w[matrix], row, column);

    double form = job->kernel->typical * sum * sum;
    for (size_t block = 0; block < ds_block_count(rows); block++)
        form += 2 * job->halves[(block * job->count + matrix) * width + column];
    return form;
}

static bool find_forms(forming *job, double *forms, ds_arena *arena, ds_error *err)
{
    const ds_operator *kernel = job->kernel;
    size_t width = job->w->width;
    size_t columns = job->count * width;

    job->halves = ds_new(arena, double, (ds_block_count(kernel->rows) * columns), err);
    job->entries =
        (summing){kernel, kernel->typical, ds_new(arena, ds_sums, ds_block_count(kernel->rows), err)};
    if (!job->halves || !job->entries.sums)
        return false;
    if (!ds_panels_new(&job->products, ds_pool_threads(kernel->pool) * DS_LANES, width, arena, err))
        return false;

    if (!visit_tiles(kernel, (double)columns / 2, form_tile, job, err))
        return false;

    for (size_t i = 0; i < job->count; i++)
        for (size_t j = 0; j < width; j++)
            forms[i * width + j] = total_form(job, i, j);
    return true;
}

bool ds_operator_forms(const ds_operator *kernel, size_t count, const ds_panels *w, double *forms,
                       ds_kernel_moments *moments, ds_error *err)
{
    ds_arena arena = {0};
    forming job = {.kernel = kernel, .count = count, .w = w};
    bool ok = find_forms(&job, forms, &arena, err);
    if (ok && moments)
        *moments = total_moments(&job.entries);

    ds_arena_free(&arena);
    return ok;
}

double ds_operator_residual(const ds_operator *kernel, size_t rank, const double *forms, const double *gram)
{
    double residual = kernel->moments.squares;
    for (size_t j = 0; j < rank; j++)
        residual -= 2 * forms[j];
    for (size_t i = 0; i < rank * rank; i++)
        residual += gram[i] * gram[i];

    /* Not fmax, which would hide a NaN. */
    return residual < 0 ? 0 : residual;
}
