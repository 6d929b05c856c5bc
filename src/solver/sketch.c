#include "solver/sketch.h"

#include <math.h>

#include "base/random.h"
#include "math/blas.h"

static const double trusted_share = 1e-6;

/* `basis` becomes an orthonormal basis of S·basis. */
static bool power_step(ds_rbf *kernel, ds_panels *basis, ds_panels product, double *gram, ds_error *err)
{
    ds_pool *pool = kernel->distances->pool;
    product.width = basis->width;
    return ds_rbf_multiply(kernel, 1, &product, basis, err) &&
           ds_panels_cross(gram, product, product, pool, err) &&
           ds_inverse_root(gram, product.width, 0, trusted_share * trusted_share, &basis->width, err) &&
           ds_panels_mix(*basis, product, gram, false, pool, err);
}

/* The leading directions of the kernel of bandwidth `alpha`, from a random start. */
static bool find_basis(ds_panels *basis, ds_rbf *kernel, double alpha, ds_panels product, double *gram,
                       ds_error *err)
{
    ds_random random = ds_random_start(0, 0);
    for (size_t row = 0; row < kernel->distances->rows; row++)
        for (size_t j = 0; j < basis->width; j++)
            *ds_panels_at(*basis, row, j) = (float)(ds_random_uniform(&random) - 0.5);
    float own_scale = kernel->scale;
    kernel->scale = ds_rbf_scale(kernel->distances, alpha * kernel->median);
    bool ok = true;
    for (size_t step = 0; ok && step < DS_POWER_STEPS; step++)
        ok = power_step(kernel, basis, product, gram, err);
    kernel->scale = own_scale;
    return ok;
}

/* F = SQ·(QᵀSQ)^−½ for a basis Q, turned so that its columns are orthogonal. */
static bool finish_sketch(ds_sketch *sketch, ds_rbf *kernel, ds_panels basis, ds_panels product,
                          double *squares, ds_error *err)
{
    ds_pool *pool = kernel->distances->pool;
    size_t n = product.width = basis.width, kept = 0;
    double *root = squares, *gram = root + n * n, *half = gram + n * n;
    if (!ds_rbf_multiply(kernel, 1, &product, &basis, err) ||
        !ds_panels_cross(root, basis, product, pool, err) ||
        !ds_inverse_root(root, n, 0, trusted_share, &kept, err) ||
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

/* Every step pays for every column of F, and the corrections make up for faint ones. */
static void trim_sketch(ds_sketch *sketch, const ds_rbf *kernel, size_t rank)
{
    const double faint_share = 0.15;
    const double *values = sketch->values;
    sketch->flat = values[sketch->width - 1] > values[rank - 1] / 2 + sketch->noise;
    while (values[sketch->factor.width - 1] < faint_share * values[rank - 1])
        sketch->factor.width--;
    double seen = 0;
    for (size_t j = 0; j < sketch->factor.width; j++)
        seen += values[j] * values[j];
    sketch->unseen = (kernel->squares - seen) / kernel->variation;
}

bool ds_sketch_make(ds_sketch *sketch, ds_rbf *kernel, size_t rank, ds_shared_basis *shared, ds_arena *arena,
                    ds_error *err)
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
    bool sharing = kernel->alpha >= DS_SHARED_ALPHA;
    ds_panels *basis = sharing ? &shared->columns : &sketch->factor;
    if (!sharing)
        ok = ok && find_basis(basis, kernel, kernel->alpha, product, squares, err);
    else if (!basis->values)
        ok = ok && ds_panels_new(basis, rows, width, &shared->arena, err) &&
             find_basis(basis, kernel, DS_SHARED_ALPHA, product, squares, err);
    ok = ok && finish_sketch(sketch, kernel, *basis, product, squares, err);
    if (ok)
        trim_sketch(sketch, kernel, rank);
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
    ok =
        ok && ds_panels_cross(weights, w, product, pool, err) &&
        ds_inverse_root(weights, rank, resolved_share * sketch->noise * length, 0, &correction->width, err) &&
        ds_panels_mix(*correction, product, weights, false, pool, err);
    ds_arena_free(&arena);
    return ok;
}
