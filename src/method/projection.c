#include "method/projection.h"

#include <math.h>

#include "math/blas.h"
#include "math/nnls.h"
#include "solver/centre.h"

enum { TASK_ROWS = 128, MOST_FITTED_ROWS = 1024, PIECE_VALUES = 1 << 24 };

/* Consecutive rows of a source, less the origin. */
typedef struct {
    size_t first, count, capacity;
    double *values, *norms;
} piece;

typedef struct {
    const ds_projection *projection;
    ds_bulk bulk; /* its centre is the origin, so that neither a large mean nor a stray row costs digits */
    piece fresh, fitted;
    double *w;
    double *kernels;  /* TASK_ROWS×MOST_FITTED_ROWS for each thread */
    double *products; /* Wᵀk for each new row */
} sweep;

static bool make_piece(piece *part, size_t most, size_t columns, ds_arena *arena, ds_error *err)
{
    part->capacity = DS_MIN(most, DS_MAX(PIECE_VALUES / columns, (size_t)1));
    part->values = ds_new(arena, double, (part->capacity * columns), err);
    part->norms = ds_new(arena, double, part->capacity, err);
    return part->values && part->norms;
}

static bool read_piece(piece *part, const ds_feature_source *source, size_t first, const double *origin,
                       ds_error *err)
{
    part->first = first;
    part->count = DS_MIN(part->capacity, source->rows - first);
    if (!source->read(source->context, first, part->count, part->values, err))
        return false;

    for (size_t i = 0; i < part->count; i++) {
        double *row = part->values + i * source->columns;
        double norm = 0;
        for (size_t k = 0; k < source->columns; k++) {
            row[k] -= origin[k];
            norm += row[k] * row[k];
        }
        part->norms[i] = norm;
    }
    return true;
}

/* From the rows' product, unless they are so much closer together than to the origin that this loses digits.
 */
static double squared_distance(const sweep *job, size_t fresh, size_t fitted, double product)
{
    const double close_share = 1e-6;
    double norms = job->fresh.norms[fresh] + job->fitted.norms[fitted];
    double squared = norms - 2 * product;
    if (squared > close_share * norms)
        return squared;

    size_t columns = job->projection->fitted.columns;
    const double *a = job->fresh.values + fresh * columns;
    const double *b = job->fitted.values + fitted * columns;

    squared = 0;
    for (size_t k = 0; k < columns; k++)
        squared += (a[k] - b[k]) * (a[k] - b[k]);
    return squared;
}

static void add_products(void *context, size_t index, size_t thread)
{
    const sweep *job = context;
    const ds_projection *projection = job->projection;
    size_t columns = projection->fitted.columns;
    size_t width = projection->width;
    size_t first = index * TASK_ROWS;
    size_t rows = DS_MIN((size_t)TASK_ROWS, job->fresh.count - first);
    size_t count = job->fitted.count;

    double *kernel = job->kernels + thread * TASK_ROWS * MOST_FITTED_ROWS;
    ds_dgemm(DS_A_BT, rows, count, columns, 1, job->fresh.values + first * columns, columns,
             job->fitted.values, columns, 0, kernel, count);

    double rate = -0.5 / (projection->sigma * projection->sigma);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < count; j++)
            kernel[i * count + j] = exp(rate * squared_distance(job, first + i, j, kernel[i * count + j]));

    ds_dgemm(DS_A_B, rows, width, count, 1, kernel, count, job->w + job->fitted.first * width, width, 1,
             job->products + (job->fresh.first + first) * width, width);
}

static bool find_products(sweep *job, const ds_feature_source *fresh, ds_pool *pool,
                          const ds_progress *progress, ds_error *err)
{
    const ds_feature_source *fitted = &job->projection->fitted;

    for (size_t i = 0; i < fresh->rows; i += job->fresh.count) {
        if (!read_piece(&job->fresh, fresh, i, job->bulk.centre, err))
            return false;

        for (size_t j = 0; j < fitted->rows; j += job->fitted.count) {
            double done = (double)i + (double)job->fresh.count * (double)j / (double)fitted->rows;
            if (!ds_progress_report(progress, done / (double)fresh->rows, err, "projecting"))
                return false;
            if (!read_piece(&job->fitted, fitted, j, job->bulk.centre, err))
                return false;

            ds_pool_run(pool, (job->fresh.count + TASK_ROWS - 1) / TASK_ROWS, add_products, job);
        }
    }
    return true;
}

static bool start_sweep(sweep *job, const ds_feature_source *fresh, size_t threads, ds_arena *arena,
                        ds_error *err)
{
    const ds_projection *projection = job->projection;
    size_t loadings = projection->fitted.rows * projection->width;

    job->w = ds_new(arena, double, loadings, err);
    job->kernels = ds_new(arena, double, (threads * TASK_ROWS * MOST_FITTED_ROWS), err);
    job->products = ds_new(arena, double, (fresh->rows * projection->width), err);
    if (!job->w || !job->kernels || !job->products)
        return false;

    for (size_t i = 0; i < loadings; i++)
        job->w[i] = projection->w[i];

    if (!make_piece(&job->fresh, fresh->rows, fresh->columns, arena, err))
        return false;
    if (!make_piece(&job->fitted, MOST_FITTED_ROWS, fresh->columns, arena, err))
        return false;
    return ds_bulk_find(&job->bulk, &projection->fitted, arena, err);
}

static bool find_loadings(double *loadings, const ds_projection *projection, const ds_feature_source *fresh,
                          ds_pool *pool, const ds_progress *progress, ds_arena *scratch, ds_error *err)
{
    size_t width = projection->width;
    double *gram = ds_new(scratch, double, (width * width), err);
    ds_nnls *nnls = ds_nnls_new(width, scratch, err);
    if (!gram || !nnls)
        return false;

    sweep job = {.projection = projection};
    if (!start_sweep(&job, fresh, ds_pool_threads(pool), scratch, err))
        return false;
    if (!find_products(&job, fresh, pool, progress, err))
        return false;

    ds_dgemm(DS_AT_B, width, width, projection->fitted.rows, 1, job.w, width, job.w, width, 0, gram, width);
    for (size_t i = 0; i < fresh->rows; i++)
        ds_nnls_solve(nnls, width, gram, job.products + i * width, loadings + i * width);
    return true;
}

double *ds_project(const ds_projection *projection, const ds_feature_source *fresh, ds_pool *pool,
                   const ds_progress *progress, ds_arena *arena, ds_error *err)
{
    double *loadings = ds_new(arena, double, (fresh->rows * projection->width), err);
    if (!loadings)
        return NULL;

    ds_arena scratch = {0};
    bool ok = find_loadings(loadings, projection, fresh, pool, progress, &scratch, err);

    ds_arena_free(&scratch);
    return ok ? loadings : NULL;
}
