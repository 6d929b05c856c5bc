#include "sketch.h"

#include <math.h>

#include "dimscope/base/random.h"
#include "dimscope/math/blas.h"

enum { POWER_STEPS = 2 };
static const double trusted_share = 1e-6;

/* Replaces a symmetric n×n matrix by `*kept` rows: its eigenvectors by falling eigenvalue, each divided by
 * the root of that. Leaves out eigenvalues up to `least`, or up to `share` of the largest. */
static bool inverse_root(double *matrix, size_t n, double least, double share, size_t *kept, ds_error *err)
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

/* `basis` becomes an orthonormal basis of S·basis. */
static bool power_step(ds_rbf *kernel, ds_panels *basis, ds_panels product, double *gram, ds_error *err)
{
    ds_pool *pool = kernel->distances->pool;
    product.width = basis->width;
    return ds_rbf_multiply(kernel, 1, &product, basis, err) &&
           ds_panels_cross(gram, product, product, pool, err) &&
           inverse_root(gram, product.width, 0, trusted_share * trusted_share, &basis->width, err) &&
           ds_panels_mix(*basis, product, gram, false, pool, err);
}

/* From the basis Q in sketch->factor: F = SQ·(QᵀSQ)^−½, turned so that its columns are orthogonal. */
static bool finish_sketch(ds_sketch *sketch, ds_rbf *kernel, ds_panels product, double *squares,
                          ds_error *err)
{
    ds_pool *pool = kernel->distances->pool;
    size_t n = product.width = sketch->factor.width, kept = 0;
    double *root = squares, *gram = root + n * n, *half = gram + n * n;
    if (!ds_rbf_multiply(kernel, 1, &product, &sketch->factor, err) ||
        !ds_panels_cross(root, sketch->factor, product, pool, err) ||
        !inverse_root(root, n, 0, trusted_share, &kept, err) ||
        !ds_panels_cross(gram, product, product, pool, err))
        return false;
    /* Negated, so that its rising eigenvalues are the wanted ones falling. */
    ds_dgemm(DS_A_B, kept, n, n, 1, root, n, gram, n, 0, half, n);
    ds_dgemm(DS_A_BT, kept, kept, n, -1, half, n, root, n, 0, gram, kept);
    if (!ds_symmetric_eigen(kept, gram, sketch->values, err))
        return false;
    for (size_t i = 0; i < kept; i++)
        sketch->values[i] = -sketch->values[i];
    sketch->noise = trusted_share * sketch->values[0];
    sketch->factor.width = kept;
    ds_dgemm(DS_A_B, kept, n, kept, 1, gram, kept, root, n, 0, half, n);
    return ds_panels_mix(sketch->factor, product, half, false, pool, err);
}

bool ds_sketch_make(ds_sketch *sketch, ds_rbf *kernel, size_t rank, ds_arena *arena, ds_error *err)
{
    size_t rows = kernel->distances->rows, width = ds_plan_sketch_width(rows, rank);
    *sketch = (ds_sketch){.width = width};
    ds_arena scratch = {0};
    ds_panels product;
    double *squares = NULL;
    bool ok = (sketch->values = ds_new(arena, double, width, err)) &&
              ds_panels_new(&sketch->factor, rows, width, arena, err) &&
              ds_panels_new(&product, rows, width, &scratch, err) &&
              (squares = ds_new(&scratch, double, 3 * width * width, err));
    ds_random random = ds_random_start(0, 0);
    for (size_t row = 0; ok && row < rows; row++)
        for (size_t j = 0; j < width; j++)
            *ds_cell(sketch->factor, row, j) = (float)(ds_random_uniform(&random) - 0.5);
    for (size_t step = 0; ok && step < POWER_STEPS; step++)
        ok = power_step(kernel, &sketch->factor, product, squares, err);
    ok = ok && finish_sketch(sketch, kernel, product, squares, err);
    ds_arena_free(&scratch);
    return ok;
}

/* The error of the best matrix of rank r is the sum of the squares of all later eigenvalues. Both figures
 * here are at most that sum: the sketch's eigenvalues are below the kernel's, and the first r of the kernel's
 * add up to no more than r + √(r·‖S − I‖²), out of a trace of N. */
double ds_variance_bound(const ds_rbf *kernel, const ds_sketch *sketch, size_t rank)
{
    double n = (double)kernel->distances->rows, r = (double)rank, tail = 0;
    for (size_t i = rank; sketch && i < sketch->width; i++)
        tail += sketch->values[i] * sketch->values[i];
    tail = fmax(tail, n - r - 2 * sqrt(r * fmax(kernel->squares - n, 0)));
    return fmax(0, 1 - tail / kernel->variation);
}

/* The Nyström approximation of S − FFᵀ on the span of w. The remainder is shifted by the noise level, since
 * rounding leaves it slightly indefinite. */
bool ds_sketch_correct(const ds_sketch *sketch, ds_panels w, ds_panels product, ds_panels *correction,
                       ds_pool *pool, ds_error *err)
{
    const double resolved_share = 1e-4;
    size_t rank = w.width, width = sketch->factor.width;
    ds_arena arena = {0};
    double *weights = ds_new(&arena, double, (rank * DS_MAX(rank, width)), err), length = 0;
    bool ok = weights && ds_panels_cross(weights, w, sketch->factor, pool, err);
    for (size_t i = 0; ok && i < rank * width; i++)
        weights[i] = -weights[i];
    ok = ok && ds_panels_mix(product, sketch->factor, weights, true, pool, err);
    for (size_t i = 0; ok && i < w.count; i++) {
        for (size_t j = 0; j < rank * DS_LANES; j++) {
            double value = ds_panel(w, i)[j];
            ds_panel(product, i)[j] += (float)(sketch->noise * value);
            length += value * value;
        }
    }
    ok = ok && ds_panels_cross(weights, w, product, pool, err) &&
         inverse_root(weights, rank, resolved_share * sketch->noise * length, 0, &correction->width, err) &&
         ds_panels_mix(*correction, product, weights, false, pool, err);
    ds_arena_free(&arena);
    return ok;
}
