/* Measures of every pair of models, and of every pair of dimensions. */
#include <math.h>

#include "analysis/common/pairs.h"
#include "math/blas.h"
#include "math/linkage.h"
#include "method/score.h"
#include "study/tables.h"

typedef struct {
    const ds_run *run;
    size_t m;
    double *row;
} likeness_row;

static bool read_likeness(ds_store *store, void *context, ds_error *err)
{
    (void)store;
    const likeness_row *job = context;
    const ds_model *model = job->run->models[job->m];
    ds_arena arena = {0};
    bool ok = true;
    for (size_t o = 0; ok && o < job->run->model_count; o++) {
        ds_pair_side side = {0};
        ok = o == job->m || ds_study_pair(job->run->study, model, job->run->models[o], &arena, &side, err);
        double sum = 0;
        for (size_t k = 0; ok && side.partner && k < side.width; k++)
            sum += ds_adjusted_score(side.cos2[k], model->scores->threshold[k]);
        job->row[o] = ok && side.partner ? sum / (double)side.width : NAN;
    }
    ds_arena_free(&arena);
    return ok;
}

bool ds_run_likeness(const ds_run *run, size_t m, double *row)
{
    return ds_store_read(run->study->store, read_likeness, &(likeness_row){run, m, row}, run->err);
}

bool ds_is_constant(const ds_dim_summary *dim)
{
    return !(dim->deviation > 1e-7 * dim->mean);
}

/* Images pass a slab at a time, so that memory does not depend on their number. */
enum { SLAB = 2048, TILE = 512 };

typedef struct {
    size_t count, rows; /* of dimensions, and of images in the slab */
    float *slab;        /* count × rows */
    float *triangle;
} products;

static bool load_slab(const ds_run *run, bool centred, size_t first, const products *p, float *buffer)
{
    for (size_t m = 0; m < run->model_count; m++) {
        const ds_fit_record *fit = run->models[m]->fit;
        size_t row_bytes = fit->width * sizeof *buffer;
        if (!ds_blob_read(run->study->store, &fit->w, first * row_bytes, p->rows * row_bytes, buffer,
                          run->err))
            return false;
        for (size_t k = 0; k < fit->width; k++) {
            const ds_dim_summary *dim = &fit->dims[k];
            double size = centred ? dim->deviation : hypot(dim->deviation, dim->mean),
                   origin = centred ? dim->mean : 0;
            double scale =
                (centred ? ds_is_constant(dim) : dim->dead) ? 0 : 1 / (size * sqrt((double)fit->rows));
            float *out = p->slab + (run->first_dim[m] + k) * p->rows;
            for (size_t i = 0; i < p->rows; i++)
                out[i] = (float)((buffer[i * fit->width + k] - origin) * scale);
        }
    }
    return true;
}

static bool add_tile(void *context, size_t index, ds_arena *arena, ds_error *err)
{
    const products *p = context;
    size_t tiles = (p->count + TILE - 1) / TILE, top = index / tiles * TILE, left = index % tiles * TILE;
    if (left > top)
        return true;
    size_t height = DS_MIN((size_t)TILE, p->count - top), width = DS_MIN((size_t)TILE, p->count - left);
    float *tile = ds_new(arena, float, (height * width), err);
    if (!tile)
        return false;
    ds_sgemm(DS_A_BT, height, width, p->rows, 1, p->slab + top * p->rows, p->rows, p->slab + left * p->rows,
             p->rows, 0, tile, width);
    for (size_t i = 0; i < height; i++) {
        float *out = p->triangle + ds_triangle_at(top + i, left);
        for (size_t j = 0, end = DS_MIN(width, top + i - left); j < end; j++)
            out[j] += tile[i * width + j];
    }
    return true;
}

float *ds_run_cosines(ds_run *run, bool centred, size_t copies, const ds_progress *progress, ds_arena *arena)
{
    size_t images = run->study->images->count, count = run->dim_count, tiles = (count + TILE - 1) / TILE;
    size_t pairs = ds_triangle_at(count, 0), height = DS_MIN(images, (size_t)SLAB);
    if (!ds_run_check_memory(run, (double)(copies * pairs + height * count) * sizeof(float),
                             "choose fewer models with --where"))
        return NULL;
    ds_arena scratch = {0};
    products p = {.count = count};
    float *buffer = ds_new(&scratch, float, height * run->widest, run->err);
    bool ok = buffer && (p.slab = ds_new(&scratch, float, (height * count), run->err)) &&
              (p.triangle = ds_new(arena, float, pairs, run->err));
    for (size_t first = 0; ok && first < images; first += SLAB) {
        p.rows = DS_MIN(height, images - first);
        ds_progress part = ds_progress_part(progress, (double)first / (double)images,
                                            (double)(first + p.rows) / (double)images);
        ok = load_slab(run, centred, first, &p, buffer) &&
             ds_run_tasks(run, tiles * tiles, add_tile, &p, &part, "comparing dimensions");
    }
    ds_arena_free(&scratch);
    return ok ? p.triangle : NULL;
}
