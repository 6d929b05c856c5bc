#include "solver/panels.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "math/blas.h"

bool ds_panels_new(ds_panels *matrix, size_t rows, size_t width, ds_arena *arena, ds_error *err)
{
    /* Panels a large power of two apart would compete for the same few sets of the cache. */
    size_t lines = width % 8 == 0 ? width + 4 : width;

    *matrix = (ds_panels){.count = ds_pieces(rows, DS_LANES), .width = width, .stride = lines * DS_LANES};
    matrix->values = ds_new(arena, float, (matrix->count * matrix->stride), err);
    return matrix->values != NULL;
}

ds_panels *ds_panels_new_set(size_t count, size_t rows, size_t width, ds_arena *arena, ds_error *err)
{
    ds_panels *set = ds_few(arena, ds_panels, count);

    for (size_t i = 0; i < count; i++)
        if (!ds_panels_new(&set[i], rows, width, arena, err))
            return NULL;
    return set;
}

void ds_panels_clear(ds_panels matrix)
{
    for (size_t i = 0; i < matrix.count; i++)
        memset(ds_panel(matrix, i), 0, matrix.width * DS_LANES * sizeof(float));
}

void ds_panels_copy(ds_panels out, ds_panels in)
{
    for (size_t i = 0; i < in.count; i++)
        memcpy(ds_panel(out, i), ds_panel(in, i), in.width * DS_LANES * sizeof(float));
}

/* A fixed number of partial sums, so that the order of additions does not depend on the threads. */
enum { MOST_SLICES = 8, FEWEST_PANELS_IN_SLICE = 4 };

typedef struct {
    ds_panels a, b;
    size_t slices;
    double *sums;    /* a.width×b.width for each slice */
    double *widened; /* a panel of each matrix for each slice */
} crossing;

static void widen(double *restrict out, const float *restrict panel, size_t lines)
{
    for (size_t line = 0; line < lines; line++)
        for (size_t i = 0; i < DS_LANES; i++)
            out[line * DS_LANES + i] = panel[line * DS_LANES + i];
}

static void cross_slice(void *context, size_t slice, size_t thread)
{
    (void)thread;
    const crossing *job = context;
    size_t m = job->a.width;
    size_t n = job->b.width;
    double *a = job->widened + slice * (m + n) * DS_LANES;
    double *b = a + m * DS_LANES;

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
    crossing job = {
        .a = a, .b = b, .slices = DS_MIN(MOST_SLICES, ds_pieces(a.count, FEWEST_PANELS_IN_SLICE))};
    job.sums = ds_new(&arena, double, (job.slices * cells), err);
    job.widened = ds_new(&arena, double, (job.slices * (a.width + b.width) * DS_LANES), err);
    if (!job.sums || !job.widened) {
        ds_arena_free(&arena);
        return false;
    }

    ds_pool_run(pool, job.slices, cross_slice, &job);

    memcpy(out, job.sums, cells * sizeof *out);
    for (size_t slice = 1; slice < job.slices; slice++)
        for (size_t i = 0; i < cells; i++)
            out[i] += job.sums[slice * cells + i];

    ds_arena_free(&arena);
    return true;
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
    size_t cells = out.width * in.width;
    ds_arena arena = {0};
    float *narrowed = ds_new(&arena, float, cells, err);
    if (!narrowed)
        return false;

    for (size_t i = 0; i < cells; i++)
        narrowed[i] = (float)weights[i];

    mixing job = {ds_vectors_choose(), out, in, {narrowed, in.width, 1}, add};
    ds_pool_run(pool, out.count, mix_panel, &job);

    ds_arena_free(&arena);
    return true;
}

/* `values` rise, and `vectors` has a row for each. Returns the count of rows written. */
static size_t scale_leading(double *out, size_t n, const double *values, const double *vectors, double least)
{
    size_t kept = 0;

    while (kept < n && values[n - 1 - kept] > least) {
        size_t from = n - 1 - kept;
        double scale = 1 / sqrt(values[from]);
        for (size_t j = 0; j < n; j++)
            out[kept * n + j] = vectors[from * n + j] * scale;
        kept++;
    }
    return kept;
}

bool ds_inverse_root(double *matrix, size_t n, double least, double share, ds_spectrum *spectrum,
                     ds_error *err)
{
    *spectrum = (ds_spectrum){0};
    if (n == 0)
        return true;

    ds_arena arena = {0};
    double *vectors = ds_new(&arena, double, (n * n), err);
    if (!vectors)
        return false;

    /* Rounding leaves the matrix not quite symmetric. */
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            vectors[i * n + j] = (matrix[i * n + j] + matrix[j * n + i]) / 2;

    double *values = ds_few(&arena, double, n);
    bool ok = ds_symmetric_eigen(n, vectors, values, err);
    if (ok) {
        spectrum->kept = scale_leading(matrix, n, values, vectors, fmax(least, share * values[n - 1]));
        spectrum->lowest = values[0];
    }

    ds_arena_free(&arena);
    return ok;
}
