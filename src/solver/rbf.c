#include "solver/rbf.h"

#include <float.h>
#include <math.h>

#include "base/small.h"
#include "solver/plan.h"
#include "solver/work.h"

typedef struct {
    const ds_distances *distances;
    float rate; /* S = 2^(rate·squared distance) */
} rbf;

static void fill_tile(const void *source, const ds_tile_request *request, size_t thread)
{
    const rbf *kernel = source;
    const float *squared = ds_distances_tile(kernel->distances, request->place, thread);
    ds_panels tile = request->values;

    for (size_t i = 0; i < tile.count; i++)
        kernel->distances->vectors->decay(ds_panel(tile, i), squared + i * DS_LANES, tile.width, DS_TILE,
                                          kernel->rate, request->shift, request->sums);
}

static float rate_of_width(const ds_distances *distances, double sigma)
{
    double scaled = ldexp(sigma, -distances->exponent);
    return (float)-fmin(M_LOG2E / (2 * scaled * scaled), FLT_MAX);
}

double ds_rbf_entry_work(const ds_distances *distances)
{
    size_t rows = distances->order ? DS_MIN(distances->rows, (size_t)DS_CORE) : distances->rows;
    return ds_plan_entry_work(rows, distances->columns, distances->kept);
}

ds_operator *ds_rbf_new(const ds_distances *distances, double alpha, double median, ds_meter *meter,
                        ds_arena *arena, ds_error *err)
{
    float *diagonal = ds_new(arena, float, distances->rows, err);
    if (!diagonal)
        return NULL;

    for (size_t row = 0; row < distances->rows; row++) {
        bool unobserved = distances->has_gaps && isinf(*ds_tiles_cell(distances->tiles, row, row));
        diagonal[row] = unobserved ? INFINITY : 1;
    }

    rbf *source = ds_one(arena, rbf);
    *source = (rbf){distances, rate_of_width(distances, alpha * median)};

    ds_operator *kernel = ds_one(arena, ds_operator);
    *kernel = (ds_operator){
        .rows = distances->rows,
        .order = distances->order,
        .fill = fill_tile,
        .source = source,
        .diagonal = diagonal,
        .gaps = distances->has_gaps ? distances->tiles : NULL,
        .semidefinite = distances->columns > 0,
        .typical = (float)exp(-0.5 / (alpha * alpha)),
        .entry_work = ds_rbf_entry_work(distances),
        .pool = distances->pool,
        .meter = meter,
    };
    return ds_operator_start(kernel, arena, err) ? kernel : NULL;
}

bool ds_distances_kernel(ds_distances *distances, double sigma, float *out, ds_error *err)
{
    ds_arena arena = {0};
    const ds_operator *kernel = ds_rbf_new(distances, 1, sigma, NULL, &arena, err);
    if (kernel)
        ds_operator_write(kernel, out);

    ds_arena_free(&arena);
    return kernel != NULL;
}
