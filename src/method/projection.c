#include "method/projection.h"

#include <math.h>

#include "math/blas.h"
#include "math/nnls.h"

enum { TILE = 128, MOST_FITTED_ROWS = 1024, PIECE_VALUES = 1 << 24 };

typedef struct {
    size_t first, count, capacity;
    double *values, *norms;
} piece;

typedef struct {
    const ds_projection *p;
    piece fresh, fitted;
    double *origin; /* a fitted row, subtracted from all so that a large mean costs no digits */
    double *w, *kernels;
    double *products; /* Wᵀk for each new row */
} sweep;

static bool make_piece(piece *part, size_t most, size_t columns, ds_arena *arena, ds_error *err)
{
    part->capacity = DS_MIN(most, DS_MAX(PIECE_VALUES / columns, (size_t)1));
    return (part->values = ds_new(arena, double, (part->capacity * columns), err)) &&
           (part->norms = ds_new(arena, double, part->capacity, err));
}

static bool read_piece(piece *part, const ds_feature_source *source, size_t first, const double *origin,
                       ds_error *err)
{
    part->first = first;
    part->count = DS_MIN(part->capacity, source->rows - first);
    if (!source->read(source->context, first, part->count, part->values, err))
        return false;
    for (size_t i = 0; i < part->count; i++) {
        double *row = part->values + i * source->columns, norm = 0;
        for (size_t k = 0; k < source->columns; k++) {
            row[k] -= origin[k];
            norm += row[k] * row[k];
        }
        part->norms[i] = norm;
    }
    return true;
}

static void add_tile(void *context, size_t index, size_t thread)
{
    const sweep *s = context;
    size_t first = index * TILE, rows = DS_MIN((size_t)TILE, s->fresh.count - first), count = s->fitted.count,
           columns = s->p->fitted.columns, width = s->p->width;
    double *kernel = s->kernels + thread * TILE * MOST_FITTED_ROWS, rate = -0.5 / (s->p->sigma * s->p->sigma);
    ds_dgemm(DS_A_BT, rows, count, columns, -2, s->fresh.values + first * columns, columns, s->fitted.values,
             columns, 0, kernel, count);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < count; j++)
            kernel[i * count + j] =
                exp(rate * fmax(kernel[i * count + j] + s->fresh.norms[first + i] + s->fitted.norms[j], 0));
    ds_dgemm(DS_A_B, rows, width, count, 1, kernel, count, s->w + s->fitted.first * width, width, 1,
             s->products + (s->fresh.first + first) * width, width);
}

static bool find_products(sweep *s, const ds_feature_source *fresh, ds_pool *pool,
                          const ds_progress *progress, ds_error *err)
{
    const ds_feature_source *fitted = &s->p->fitted;
    if (!fitted->read(fitted->context, 0, 1, s->origin, err))
        return false;
    for (size_t i = 0; i < fresh->rows; i += s->fresh.count) {
        if (!read_piece(&s->fresh, fresh, i, s->origin, err))
            return false;
        for (size_t j = 0; j < fitted->rows; j += s->fitted.count) {
            double done = (double)i + (double)s->fresh.count * (double)j / (double)fitted->rows;
            if (!ds_progress_report(progress, done / (double)fresh->rows, err, "projecting") ||
                !read_piece(&s->fitted, fitted, j, s->origin, err))
                return false;
            ds_pool_run(pool, (s->fresh.count + TILE - 1) / TILE, add_tile, s);
        }
    }
    return true;
}

double *ds_project(const ds_projection *projection, const ds_feature_source *fresh, ds_pool *pool,
                   const ds_progress *progress, ds_arena *arena, ds_error *err)
{
    ds_arena scratch = {0};
    size_t width = projection->width, rows = projection->fitted.rows, columns = fresh->columns;
    sweep s = {.p = projection,
               .origin = ds_new(&scratch, double, columns, err),
               .w = ds_new(&scratch, double, (rows * width), err),
               .kernels = ds_new(&scratch, double, (ds_pool_threads(pool) * TILE * MOST_FITTED_ROWS), err),
               .products = ds_new(&scratch, double, (fresh->rows * width), err)};
    double *gram = ds_new(&scratch, double, (width * width), err);
    double *loadings = ds_new(arena, double, (fresh->rows * width), err);
    ds_nnls *nnls = ds_nnls_new(width, &scratch, err);
    bool ok = s.origin && s.w && s.kernels && s.products && gram && loadings && nnls &&
              make_piece(&s.fresh, fresh->rows, columns, &scratch, err) &&
              make_piece(&s.fitted, MOST_FITTED_ROWS, columns, &scratch, err);
    for (size_t i = 0; ok && i < rows * width; i++)
        s.w[i] = projection->w[i];
    ok = ok && find_products(&s, fresh, pool, progress, err);
    if (ok)
        ds_dgemm(DS_AT_B, width, width, rows, 1, s.w, width, s.w, width, 0, gram, width);
    for (size_t i = 0; ok && i < fresh->rows; i++)
        ds_nnls_solve(nnls, width, gram, s.products + i * width, loadings + i * width);
    ds_arena_free(&scratch);
    return ok ? loadings : NULL;
}
