/* Measures of every pair of models, and of every pair of dimensions. */
#include "analysis/common/pairs.h"

#include <math.h>

#include "math/blas.h"
#include "math/lanes.h"
#include "math/linkage.h"

/* Images pass a slab at a time, so that memory does not depend on their number. */
enum { SLAB = 2048, TILE = 512, LANES = 4 };

/* A deviation below this share of the mean is the rounding of float32. */
static const double ROUNDING = 1e-7;

typedef struct {
    const ds_run *run;
    size_t m;
    ds_arena *arena;
    ds_peer_scores *scores;
} reading;

static bool read_scores(ds_store *store, void *context, ds_error *err)
{
    (void)store;
    const reading *r = context;
    const ds_run *run = r->run;

    for (size_t o = 0; o < run->model_count; o++)
        if (!ds_scores_against(run->study, run->models[r->m], run->models[o], r->arena, &r->scores[o], err))
            return false;
    return true;
}

ds_peer_scores *ds_run_scores_against(const ds_run *run, size_t m, ds_arena *arena)
{
    reading r = {run, m, arena, ds_few(arena, ds_peer_scores, run->model_count)};
    if (!ds_store_read(run->study->store, read_scores, &r, run->err))
        return NULL;
    return r.scores;
}

bool ds_run_likeness(const ds_run *run, size_t m, double *row)
{
    for (size_t o = 0; o < run->model_count; o++)
        row[o] = NAN;
    if (!run->models[m]->scores)
        return true;

    ds_arena scratch = {0};
    const ds_peer_scores *scores = ds_run_scores_against(run, m, &scratch);
    for (size_t o = 0; scores && o < run->model_count; o++)
        row[o] = scores[o].mean;

    ds_arena_free(&scratch);
    return scores != NULL;
}

bool ds_is_constant(const ds_dim_summary *dim)
{
    return !(dim->deviation > ROUNDING * dim->mean);
}

typedef struct {
    bool centred;
    size_t count, rows; /* of dimensions, and of images in the slab */
    float *buffer;      /* rows × the width of one model */
    float *slab;        /* count × rows */
    float *triangle;
} products;

/* What gives a dimension the length 1, or 0 if it has none. */
static double unit_scale(const ds_dim_summary *dim, size_t rows, bool centred)
{
    bool has_no_length = centred ? ds_is_constant(dim) : dim->dead;
    if (has_no_length)
        return 0;

    double size = centred ? dim->deviation : hypot(dim->deviation, dim->mean);
    return 1 / (size * sqrt((double)rows));
}

DS_VECTORISED static void shift_and_scale_rows(float *restrict w, size_t rows, size_t width,
                                               const double *restrict origins, const double *restrict scales)
{
    size_t whole = width / LANES * LANES;

    for (float *row = w; row < w + rows * width; row += width) {
        for (size_t k = 0; k < whole; k++)
            row[k] = (float)((row[k] - origins[k]) * scales[k]);
        for (size_t k = whole; k < width; k++)
            row[k] = (float)((row[k] - origins[k]) * scales[k]);
    }
}

bool ds_read_unit_rows(const ds_run *run, size_t m, bool centred, size_t first, size_t count, float *out)
{
    const ds_fit_record *fit = run->models[m]->fit;
    ds_arena scratch = {0};
    double *origins = ds_few(&scratch, double, fit->width);
    double *scales = ds_few(&scratch, double, fit->width);
    for (size_t k = 0; k < fit->width; k++) {
        origins[k] = centred ? fit->dims[k].mean : 0;
        scales[k] = unit_scale(&fit->dims[k], fit->rows, centred);
    }

    /* A slab is scaled while it is still in the cache. */
    size_t row_bytes = fit->width * sizeof *out;
    bool ok = true;
    for (size_t done = 0; ok && done < count; done += SLAB) {
        size_t rows = DS_MIN((size_t)SLAB, count - done);
        float *slab = out + done * fit->width;
        ok = ds_blob_read(run->study->store, &fit->w, (first + done) * row_bytes, rows * row_bytes, slab,
                          run->err);
        if (ok)
            shift_and_scale_rows(slab, rows, fit->width, origins, scales);
    }

    ds_arena_free(&scratch);
    return ok;
}

static bool load_slab(const ds_run *run, size_t first, const products *p)
{
    for (size_t m = 0; m < run->model_count; m++) {
        if (!ds_read_unit_rows(run, m, p->centred, first, p->rows, p->buffer))
            return false;

        size_t width = run->models[m]->fit->width;
        for (size_t k = 0; k < width; k++) {
            float *out = p->slab + (run->first_dim[m] + k) * p->rows;
            for (size_t i = 0; i < p->rows; i++)
                out[i] = p->buffer[i * width + k];
        }
    }
    return true;
}

static size_t tiles_across(size_t count)
{
    return (count + TILE - 1) / TILE;
}

static bool add_tile(void *context, size_t index, ds_arena *arena, ds_error *err)
{
    const products *p = context;
    size_t top = index / tiles_across(p->count) * TILE;
    size_t left = index % tiles_across(p->count) * TILE;
    if (left > top)
        return true;

    size_t height = DS_MIN((size_t)TILE, p->count - top);
    size_t width = DS_MIN((size_t)TILE, p->count - left);
    float *tile = ds_new(arena, float, (height * width), err);
    if (!tile)
        return false;
    ds_sgemm(DS_A_BT, height, width, p->rows, 1, p->slab + top * p->rows, p->rows, p->slab + left * p->rows,
             p->rows, 0, tile, width);

    for (size_t i = 0; i < height; i++) {
        float *out = p->triangle + ds_triangle_at(top + i, left);
        size_t before_diagonal = DS_MIN(width, top + i - left);

        for (size_t j = 0; j < before_diagonal; j++)
            out[j] += tile[i * width + j];
    }
    return true;
}

static bool add_slabs(ds_run *run, products *p, const ds_progress *progress)
{
    size_t images = run->study->images->count;
    size_t tiles = tiles_across(p->count) * tiles_across(p->count);

    for (size_t first = 0; first < images; first += SLAB) {
        p->rows = DS_MIN((size_t)SLAB, images - first);
        ds_progress part = ds_progress_part(progress, (double)first / (double)images,
                                            (double)(first + p->rows) / (double)images);

        if (!load_slab(run, first, p))
            return false;
        if (!ds_run_tasks(run, tiles, add_tile, p, &part, "comparing dimensions"))
            return false;
    }
    return true;
}

float *ds_run_cosines(ds_run *run, bool centred, size_t copies, const ds_progress *progress, ds_arena *arena)
{
    size_t count = run->dim_count;
    size_t pairs = ds_triangle_at(count, 0);
    size_t height = DS_MIN(run->study->images->count, (size_t)SLAB);
    if (!ds_run_check_memory(run, (double)(copies * pairs + height * count) * sizeof(float),
                             "choose fewer models with --where"))
        return NULL;

    ds_arena scratch = {0};
    products p = {
        .centred = centred,
        .count = count,
        .buffer = ds_new(&scratch, float, (height * run->widest), run->err),
        .slab = ds_new(&scratch, float, (height * count), run->err),
        .triangle = ds_new(arena, float, pairs, run->err),
    };

    bool ok = p.buffer && p.slab && p.triangle;
    if (ok)
        ok = add_slabs(run, &p, progress);

    ds_arena_free(&scratch);
    return ok ? p.triangle : NULL;
}
