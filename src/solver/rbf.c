#include "solver/rbf.h"

#include <float.h>
#include <math.h>

enum { SQUARE = DS_LANES * DS_LANES };

/* The number of steps is not known beforehand, so the last part of the bar is approached, not reached. */
static const double linear_share = 0.75;

bool ds_rbf_spend(ds_rbf *kernel, double work, ds_error *err)
{
    kernel->work_done += work;
    double share = kernel->work_done / kernel->work_expected;
    if (share > linear_share)
        share = 1 - (1 - linear_share) * (1 - linear_share) / (share + 1 - 2 * linear_share);
    return ds_progress_report(kernel->progress, share, err, "symNMF at alpha %g", kernel->alpha);
}

void ds_rbf_expect(ds_rbf *kernel, double work)
{
    double share = kernel->work_done / kernel->work_expected;
    if (share >= linear_share)
        return;
    kernel->work_expected = work / (1 - share);
    kernel->work_done = share * kernel->work_expected;
}

float ds_rbf_scale(const ds_distances *distances, double sigma)
{
    double scaled = ldexp(sigma, -distances->exponent);
    return (float)-fmin(M_LOG2E / (2 * scaled * scaled), FLT_MAX);
}

/* S − shift, for down ≤ across. */
static ds_panels upper_tile(const ds_rbf *kernel, size_t down, size_t across, float shift, ds_sums *sums,
                            size_t thread)
{
    const ds_distances *distances = kernel->distances;
    const float *squared = ds_distances_tile(distances, down, across, thread);
    ds_panels tile = {
        .values = kernel->scratch + 2 * thread * DS_TILE_CELLS,
        .count = ds_pieces(ds_block_rows(distances, across), DS_LANES),
        .width = ds_pieces(ds_block_rows(distances, down), DS_LANES) * DS_LANES,
        .stride = (size_t)DS_TILE * DS_LANES,
    };
    for (size_t i = 0; i < tile.count; i++)
        distances->vectors->decay(ds_panel(tile, i), squared + i * DS_LANES, tile.width, DS_TILE,
                                  kernel->scale, shift, sums);
    return tile;
}

static ds_panels mirror_tile(const ds_rbf *kernel, ds_panels tile)
{
    ds_panels mirror = {tile.values + DS_TILE_CELLS, tile.width / DS_LANES, tile.count * DS_LANES,
                        tile.stride};
    for (size_t i = 0; i < mirror.count; i++)
        for (size_t j = 0; j < tile.count; j++)
            kernel->distances->vectors->transpose(ds_panel(mirror, i) + j * SQUARE,
                                                  ds_panel(tile, j) + i * SQUARE);
    return mirror;
}

ds_panels ds_rbf_tile(const ds_rbf *kernel, size_t down, size_t across, size_t thread)
{
    ds_panels upper = upper_tile(kernel, DS_MIN(down, across), DS_MAX(down, across), 0, NULL, thread);
    return down <= across ? upper : mirror_tile(kernel, upper);
}

static bool visit_tiles(ds_rbf *kernel, double columns, ds_tile_task *task, void *context, ds_error *err)
{
    const ds_distances *distances = kernel->distances;
    double work = ds_plan_pass_work(distances->rows, distances->columns, distances->kept, columns);
    for (size_t round = 0; round < distances->blocks; round++) {
        ds_distances_round(distances, round, task, context);
        if (!ds_rbf_spend(kernel, work / (double)distances->blocks, err))
            return false;
    }
    return true;
}

typedef struct {
    const ds_rbf *kernel;
    ds_sums *sums; /* one for each block */
} summing;

static void sum_tile(void *context, size_t down, size_t across, size_t thread)
{
    const summing *job = context;
    ds_sums sums = {0};
    (void)upper_tile(job->kernel, down, across, job->kernel->typical, &sums, thread);
    double copies = down == across ? 1 : 2;
    job->sums[down].sum += copies * sums.sum;
    job->sums[down].squares += copies * sums.squares;
}

bool ds_rbf_start(ds_rbf *kernel, ds_arena *arena, ds_error *err)
{
    const ds_distances *distances = kernel->distances;
    kernel->scale = ds_rbf_scale(distances, kernel->alpha * kernel->median);
    kernel->typical = (float)exp(-0.5 / (kernel->alpha * kernel->alpha));
    summing job = {.kernel = kernel};
    if (!(kernel->scratch =
              ds_new(arena, float, 2 * ds_pool_threads(distances->pool) * DS_TILE_CELLS, err)) ||
        !(job.sums = ds_new(arena, ds_sums, distances->blocks, err)) ||
        !visit_tiles(kernel, 0, sum_tile, &job, err))
        return false;
    ds_sums all = {0};
    for (size_t i = 0; i < distances->blocks; i++) {
        all.sum += job.sums[i].sum;
        all.squares += job.sums[i].squares;
    }
    double cells = (double)distances->rows * (double)distances->rows;
    kernel->about_typical = all;
    kernel->mean = kernel->typical + all.sum / cells;
    kernel->variation = all.squares - all.sum * all.sum / cells;
    kernel->squares = kernel->variation + cells * kernel->mean * kernel->mean;
    return true;
}

/* `out` is one panel; it becomes, or gains, the block of `in` times that panel of the tile. */
static void apply_panel(const ds_vectors *vectors, float *out, const float *tile_panel, ds_panels in,
                        bool add)
{
    for (size_t i = 0; i < in.count; i++)
        vectors->combine(out, in.width, tile_panel + i * SQUARE, DS_LANES,
                         (ds_weights){ds_panel(in, i), DS_LANES, 1}, add || i > 0);
}

void ds_rbf_apply(const ds_rbf *kernel, ds_panels out, ds_panels tile, ds_panels in)
{
    for (size_t j = 0; j < tile.count; j++)
        apply_panel(kernel->distances->vectors, ds_panel(out, j), ds_panel(tile, j), in, true);
}

typedef struct {
    const ds_rbf *kernel;
    size_t count;
    const ds_panels *out, *in;
} product;

static void apply_tile(const product *job, ds_panels tile, size_t down, size_t across)
{
    for (size_t i = 0; i < job->count; i++)
        ds_rbf_apply(job->kernel, ds_block_of(job->out[i], across), tile, ds_block_of(job->in[i], down));
}

static void multiply_tile(void *context, size_t down, size_t across, size_t thread)
{
    const product *job = context;
    ds_panels tile = upper_tile(job->kernel, down, across, 0, NULL, thread);
    apply_tile(job, tile, down, across);
    if (down != across)
        apply_tile(job, mirror_tile(job->kernel, tile), across, down);
}

bool ds_rbf_multiply(ds_rbf *kernel, size_t count, const ds_panels *out, const ds_panels *in, ds_error *err)
{
    size_t columns = 0;
    for (size_t i = 0; i < count; i++) {
        ds_panels_clear(out[i]);
        columns += in[i].width;
    }
    product job = {kernel, count, out, in};
    return visit_tiles(kernel, (double)columns, multiply_tile, &job, err);
}

typedef struct {
    const ds_rbf *kernel;
    size_t count;
    const ds_panels *w;
    ds_panels products; /* a panel for each thread */
    double *halves;     /* count×width for each block */
} forming;

static void form_tile(void *context, size_t down, size_t across, size_t thread)
{
    const forming *job = context;
    const ds_vectors *vectors = job->kernel->distances->vectors;
    ds_panels tile = upper_tile(job->kernel, down, across, job->kernel->typical, NULL, thread);
    /* Each other tile stands for its mirror image too. */
    for (size_t i = 0; down == across && i < tile.count; i++)
        for (size_t j = 0; j < tile.width * DS_LANES; j++)
            ds_panel(tile, i)[j] /= 2;
    float *applied = ds_panel(job->products, thread);
    size_t width = job->products.width;
    for (size_t i = 0; i < job->count; i++) {
        for (size_t j = 0; j < tile.count; j++) {
            apply_panel(vectors, applied, ds_panel(tile, j), ds_block_of(job->w[i], down), false);
            vectors->pair(job->halves + (down * job->count + i) * width, applied,
                          ds_panel(ds_block_of(job->w[i], across), j), width);
        }
    }
}

bool ds_rbf_forms(ds_rbf *kernel, size_t count, const ds_panels *w, double *forms, ds_error *err)
{
    const ds_distances *distances = kernel->distances;
    size_t width = w->width, columns = count * width;
    ds_arena arena = {0};
    forming job = {.kernel = kernel, .count = count, .w = w};
    bool ok = ds_panels_new(&job.products, ds_pool_threads(distances->pool) * DS_LANES, width, &arena, err) &&
              (job.halves = ds_new(&arena, double, distances->blocks *columns, err)) &&
              visit_tiles(kernel, (double)columns / 2, form_tile, &job, err);
    for (size_t j = 0; ok && j < columns; j++) {
        double sum = 0;
        for (size_t row = 0; row < distances->rows; row++)
            sum += *ds_panels_at(w[j / width], row, j % width);
        forms[j] = kernel->typical * sum * sum;
        for (size_t block = 0; block < distances->blocks; block++)
            forms[j] += 2 * job.halves[block * columns + j];
    }
    ds_arena_free(&arena);
    return ok;
}

double ds_rbf_residual(const ds_rbf *kernel, size_t rank, const double *forms, const double *gram)
{
    double residual = kernel->squares;
    for (size_t j = 0; j < rank; j++)
        residual -= 2 * forms[j];
    for (size_t i = 0; i < rank * rank; i++)
        residual += gram[i] * gram[i];
    return residual < 0 ? 0 : residual;
}

bool ds_distances_kernel(ds_distances *distances, double sigma, float *out, ds_error *err)
{
    size_t rows = distances->rows;
    ds_arena arena = {0};
    ds_rbf kernel = {.distances = distances, .scale = ds_rbf_scale(distances, sigma)};
    if (!(kernel.scratch = ds_new(&arena, float, 2 * DS_TILE_CELLS, err)))
        return false;
    for (size_t down = 0; down < distances->blocks; down++) {
        for (size_t across = 0; across < distances->blocks; across++) {
            ds_panels tile = ds_rbf_tile(&kernel, down, across, 0);
            for (size_t i = 0; i < ds_block_rows(distances, down); i++)
                for (size_t j = 0; j < ds_block_rows(distances, across); j++)
                    out[(down * DS_TILE + i) * rows + across * DS_TILE + j] = *ds_panels_at(tile, j, i);
        }
    }
    ds_arena_free(&arena);
    return true;
}
