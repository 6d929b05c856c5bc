#include "solver/panels.h"

#include <math.h>
#include <string.h>

#include "math/blas.h"

bool ds_panels_new(ds_panels *matrix, size_t rows, size_t width, ds_arena *arena, ds_error *err)
{
    /* Panels a large power of two apart would compete for the same few sets of the cache. */
    size_t lines = width % 8 == 0 ? width + 4 : width;
    *matrix = (ds_panels){.count = ds_pieces(rows, DS_LANES), .width = width, .stride = lines * DS_LANES};
    matrix->values = ds_new(arena, float, matrix->count * matrix->stride, err);
    return matrix->values != NULL;
}

void ds_panels_clear(ds_panels matrix)
{
    for (size_t i = 0; i < matrix.count; i++)
        memset(ds_panel(matrix, i), 0, matrix.width * DS_LANES * sizeof(float));
}

/* A fixed number of partial sums, so that the order of additions does not depend on the threads. */
enum { SLICES = 8 };

typedef struct {
    ds_panels a, b;
    size_t slices;
    double *sums, *widened;
} crossing;

static void widen(double *out, const float *panel, size_t lines)
{
    for (size_t i = 0; i < lines * DS_LANES; i++)
        out[i] = panel[i];
}

static void cross_slice(void *context, size_t slice, size_t thread)
{
    (void)thread;
    const crossing *job = context;
    size_t m = job->a.width, n = job->b.width;
    double *a = job->widened + slice * (m + n) * DS_LANES, *b = a + m * DS_LANES;
    for (size_t i = slice; i < job->a.count; i += job->slices) {
        widen(a, ds_panel(job->a, i), m);
        widen(b, ds_panel(job->b, i), n);
        ds_dgemm(DS_A_BT, m, n, DS_LANES, 1, a, DS_LANES, b, DS_LANES, 1, job->sums + slice * m * n, n);
    }
}

bool ds_panels_cross(double *out, ds_panels a, ds_panels b, ds_pool *pool, ds_error *err)
{
    size_t cells = a.width * b.width;
    if (cells == 0)
        return true;
    ds_arena arena = {0};
    crossing job = {.a = a, .b = b, .slices = DS_MIN(SLICES, ds_pieces(a.count, 4))};
    bool ok = (job.sums = ds_new(&arena, double, job.slices *cells, err)) &&
              (job.widened = ds_new(&arena, double, job.slices *(a.width + b.width) * DS_LANES, err));
    if (ok) {
        ds_pool_run(pool, job.slices, cross_slice, &job);
        memcpy(out, job.sums, cells * sizeof *out);
        for (size_t slice = 1; slice < job.slices; slice++)
            for (size_t i = 0; i < cells; i++)
                out[i] += job.sums[slice * cells + i];
    }
    ds_arena_free(&arena);
    return ok;
}

typedef struct {
    const ds_vectors *vectors;
    ds_panels out, in;
    ds_weights weights;
    bool add;
} mixing;

static void mix_panel(void *context, size_t index, size_t thread)
{
    (void)thread;
    const mixing *job = context;
    job->vectors->combine(ds_panel(job->out, index), job->out.width, ds_panel(job->in, index), job->in.width,
                          job->weights, job->add);
}

bool ds_panels_mix(ds_panels out, ds_panels in, const double *weights, bool add, ds_pool *pool, ds_error *err)
{
    ds_arena arena = {0};
    float *narrowed = ds_new(&arena, float, out.width *in.width, err);
    if (!narrowed)
        return false;
    for (size_t i = 0; i < out.width * in.width; i++)
        narrowed[i] = (float)weights[i];
    mixing job = {ds_vectors_choose(), out, in, {narrowed, in.width, 1}, add};
    ds_pool_run(pool, out.count, mix_panel, &job);
    ds_arena_free(&arena);
    return true;
}

bool ds_inverse_root(double *matrix, size_t n, double least, double share, size_t *kept, ds_error *err)
{
    ds_arena arena = {0};
    double *values = ds_new(&arena, double, n, err);
    double *vectors = values ? ds_new(&arena, double, (n * n), err) : NULL;
    for (size_t i = 0; vectors && i < n; i++)
        for (size_t j = 0; j < n; j++)
            vectors[i * n + j] = (matrix[i * n + j] + matrix[j * n + i]) / 2;
    bool ok = vectors && ds_symmetric_eigen(n, vectors, values, err);
    for (*kept = 0; ok && *kept < n; ++*kept) {
        size_t from = n - 1 - *kept;
        if (!(values[from] > fmax(least, share * values[n - 1])))
            break;
        double scale = 1 / sqrt(values[from]);
        for (size_t j = 0; j < n; j++)
            matrix[*kept * n + j] = vectors[from * n + j] * scale;
    }
    ds_arena_free(&arena);
    return ok;
}
