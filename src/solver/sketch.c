#include "solver/sketch.h"

#include <math.h>

#include "base/random.h"
#include "base/small.h"
#include "math/blas.h"
#include "solver/plan.h"

/* Of the largest eigenvalue. */
static const double TRUSTED_SHARE = 1e-6;
/* An eigenvalue that is this many times the noise below 0 is truly negative. */
static const double NEGATIVE_NOISES = 10;

typedef struct {
    ds_panels product;          /* as wide as the sketch */
    double *root, *gram, *half; /* squares of that width */
} workspace;

static bool make_workspace(workspace *work, size_t rows, size_t width, ds_arena *arena, ds_error *err)
{
    size_t cells = width * width;
    work->root = ds_new(arena, double, 3 * cells, err);
    if (!work->root)
        return false;

    work->gram = work->root + cells;
    work->half = work->gram + cells;
    return ds_panels_new(&work->product, rows, width, arena, err);
}

/* `in` may lack later rows, which count as 0. */
static bool multiply(const ds_operator *kernel, ds_panels out, ds_panels in, ds_error *err)
{
    size_t panels = ds_pieces(kernel->rows, DS_LANES);

    if (in.count == panels && out.count == panels)
        return ds_operator_multiply(kernel, 1, &out, &in, err);
    return ds_operator_multiply_corner(kernel, out, in, err);
}

/* `basis` becomes an orthonormal basis of the first `panels` of S·basis. */
static bool power_step(const ds_operator *kernel, ds_panels *basis, size_t panels, workspace work,
                       ds_error *err)
{
    work.product.width = basis->width;
    work.product.count = panels;
    if (!multiply(kernel, work.product, *basis, err))
        return false;

    if (!ds_panels_cross(work.gram, work.product, work.product, kernel->pool, err))
        return false;
    ds_spectrum spectrum;
    if (!ds_inverse_root(work.gram, work.product.width, 0, TRUSTED_SHARE * TRUSTED_SHARE, &spectrum, err))
        return false;

    basis->width = spectrum.kept;
    basis->count = panels;
    return ds_panels_mix(*basis, work.product, work.gram, false, kernel->pool, err);
}

/* The basis of a kernel in random order ends with rows for its landmarks alone. */
static bool find_basis(const ds_operator *kernel, ds_panels *basis, size_t rank, workspace work,
                       ds_error *err)
{
    size_t rows = kernel->order ? ds_plan_landmarks(kernel->rows, rank) : kernel->rows;
    size_t all_panels = basis->count;
    size_t panels = ds_pieces(rows, DS_LANES);

    ds_random random = ds_random_start(0, 0);
    basis->count = panels;
    for (size_t row = 0; row < rows; row++)
        for (size_t j = 0; j < basis->width; j++)
            *ds_panels_at(*basis, row, j) = (float)(ds_random_uniform(&random) - 0.5);

    for (size_t step = 0; step < DS_POWER_STEPS; step++)
        if (!power_step(kernel, basis, panels, work, err))
            return false;
    if (panels == all_panels)
        return true;

    /* By way of all rows, a group counts by its size, however few of the landmarks it has. */
    if (!power_step(kernel, basis, all_panels, work, err))
        return false;
    return power_step(kernel, basis, panels, work, err);
}

static bool find_shared_basis(ds_shared_basis *shared, size_t rank, workspace work, ds_error *err)
{
    if (shared->columns.values)
        return true;

    if (!ds_panels_new(&shared->columns, shared->guide->rows, work.product.width, &shared->arena, err))
        return false;
    return find_basis(shared->guide, &shared->columns, rank, work, err);
}

/* F = SQ·(QᵀSQ)^−½ for a basis Q, turned so that its columns are orthogonal. `work` holds SQ. */
static bool factor_of_product(ds_sketch *sketch, const ds_operator *kernel, ds_panels basis, workspace work,
                              ds_error *err)
{
    size_t n = basis.width;

    ds_spectrum spectrum;
    if (!ds_panels_cross(work.root, basis, work.product, kernel->pool, err))
        return false;
    if (!ds_inverse_root(work.root, n, 0, TRUSTED_SHARE, &spectrum, err))
        return false;
    size_t kept = spectrum.kept;

    /* −FᵀF before the turn, whose rising eigenvalues are the wanted ones falling. */
    if (!ds_panels_cross(work.gram, work.product, work.product, kernel->pool, err))
        return false;
    ds_dgemm(DS_A_B, kept, n, n, 1, work.root, n, work.gram, n, 0, work.half, n);
    ds_dgemm(DS_A_BT, kept, kept, n, -1, work.half, n, work.root, n, 0, work.gram, kept);
    if (!ds_symmetric_eigen(kept, work.gram, sketch->values, err))
        return false;

    for (size_t i = 0; i < kept; i++)
        sketch->values[i] = -sketch->values[i];
    sketch->noise = TRUSTED_SHARE * sketch->values[0];
    sketch->indefinite = !kernel->semidefinite && spectrum.lowest < -NEGATIVE_NOISES * sketch->noise;

    sketch->factor.width = kept;
    ds_dgemm(DS_A_B, kept, n, kept, 1, work.gram, kept, work.root, n, 0, work.half, n);
    return ds_panels_mix(sketch->factor, work.product, work.half, false, kernel->pool, err);
}

static bool find_factor(ds_sketch *sketch, const ds_operator *kernel, ds_panels basis, workspace work,
                        ds_error *err)
{
    work.product.width = basis.width;
    if (!multiply(kernel, work.product, basis, err))
        return false;
    return factor_of_product(sketch, kernel, basis, work, err);
}

/* Every step pays for every column of F, and the corrections make up for faint ones. */
static void trim(ds_sketch *sketch, const ds_kernel_moments *moments, size_t rank)
{
    const double faint_share = 0.15;
    const double *values = sketch->values;
    double last_needed = values[rank - 1];

    sketch->flat = values[sketch->width - 1] > last_needed / 2 + sketch->noise;

    while (values[sketch->factor.width - 1] < faint_share * last_needed)
        sketch->factor.width--;

    double seen = 0;
    for (size_t j = 0; j < sketch->factor.width; j++)
        seen += values[j] * values[j];
    sketch->unseen = (moments->squares - seen) / moments->variation;
}

static bool fill_sketch(ds_sketch *sketch, const ds_operator *kernel, size_t rank, ds_shared_basis *shared,
                        ds_arena *scratch, ds_error *err)
{
    workspace work;
    if (!make_workspace(&work, kernel->rows, sketch->width, scratch, err))
        return false;

    if (shared) {
        if (!find_shared_basis(shared, rank, work, err))
            return false;
        return find_factor(sketch, kernel, shared->columns, work, err);
    }

    /* The basis is done with before F takes its place. */
    ds_panels basis = sketch->factor;
    if (!find_basis(kernel, &basis, rank, work, err))
        return false;
    return find_factor(sketch, kernel, basis, work, err);
}

bool ds_sketch_make(ds_sketch *sketch, const ds_operator *kernel, size_t rank, ds_shared_basis *shared,
                    ds_arena *arena, ds_error *err)
{
    size_t width = ds_plan_sketch_width(kernel->rows, rank);
    *sketch = (ds_sketch){.width = width, .values = ds_few(arena, double, width)};
    if (!ds_panels_new(&sketch->factor, kernel->rows, width, arena, err))
        return false;

    ds_arena scratch = {0};
    bool ok = fill_sketch(sketch, kernel, rank, shared, &scratch, err);
    ds_arena_free(&scratch);

    if (ok && !sketch->indefinite)
        trim(sketch, &kernel->moments, rank);
    return ok;
}

/* Copies the columns of `part` into `joint` from the column `first` on. */
static void join_columns(ds_panels joint, size_t first, ds_panels part, float weight)
{
    for (size_t i = 0; i < part.count; i++)
        for (size_t j = 0; j < part.width * DS_LANES; j++)
            ds_panel(joint, i)[first * DS_LANES + j] = weight * ds_panel(part, i)[j];
}

/* The embeddings' leading directions, and those of F where they leave room. */
static bool find_joint_basis(ds_sketch *sketch, size_t count, const ds_panels *w, ds_pool *pool,
                             ds_arena *arena, ds_error *err)
{
    const float old_weight = 0.3F;
    count = DS_MIN(count, (size_t)DS_MOST_SEEDS_IN_LOOK);
    size_t width = count * w->width + sketch->factor.width;

    ds_panels joint;
    double *gram = ds_new(arena, double, (width * width), err);
    if (!gram || !ds_panels_new(&joint, w->count * DS_LANES, width, arena, err))
        return false;

    for (size_t i = 0; i < count; i++)
        join_columns(joint, i * w->width, w[i], 1);
    join_columns(joint, count * w->width, sketch->factor, old_weight);

    ds_spectrum spectrum;
    if (!ds_panels_cross(gram, joint, joint, pool, err))
        return false;
    if (!ds_inverse_root(gram, width, 0, TRUSTED_SHARE * TRUSTED_SHARE, &spectrum, err))
        return false;

    sketch->basis.width = DS_MIN(spectrum.kept, sketch->width);
    return ds_panels_mix(sketch->basis, joint, gram, false, pool, err);
}

static bool factor_of_basis(ds_sketch *sketch, ds_operator *kernel, ds_arena *scratch, ds_error *err)
{
    workspace work;
    if (!make_workspace(&work, kernel->rows, sketch->basis.width, scratch, err))
        return false;
    if (!ds_operator_multiply_and_sum(kernel, work.product, sketch->basis, err))
        return false;

    for (size_t i = 0; i < sketch->width; i++)
        sketch->values[i] = 0;
    return factor_of_product(sketch, kernel, sketch->basis, work, err);
}

bool ds_sketch_renew(ds_sketch *sketch, ds_operator *kernel, size_t count, const ds_panels *w,
                     ds_arena *arena, ds_error *err)
{
    if (!sketch->basis.values && !ds_panels_new(&sketch->basis, kernel->rows, sketch->width, arena, err))
        return false;

    ds_arena scratch = {0};
    bool ok = find_joint_basis(sketch, count, w, kernel->pool, &scratch, err);
    ds_arena_free(&scratch);

    if (ok)
        ok = factor_of_basis(sketch, kernel, &scratch, err);
    ds_arena_free(&scratch);
    return ok;
}

/* With c the diagonal's mean, the first r eigenvalues add up to no more than rc + √(r·‖S − cI‖²). That leaves
 * at least this much in the squares of the others. */
static double tail_from_trace(const ds_operator *kernel, size_t rank)
{
    double n = (double)kernel->rows;
    double r = (double)rank;

    double trace = 0;
    for (size_t row = 0; row < kernel->rows; row++)
        trace += kernel->diagonal[row];

    double c = fmax(trace / n, 0);
    double off_identity = fmax(kernel->moments.squares - n * c * c, 0);
    return (n - r) * c * c - 2 * c * sqrt(r * off_identity);
}

/* The error of the best matrix of rank r is the sum of the squares of all later eigenvalues, and those of the
 * sketch are below the kernel's. */
double ds_variance_bound(const ds_operator *kernel, const ds_sketch *sketch, size_t rank)
{
    double tail = 0;
    if (sketch && !sketch->indefinite)
        for (size_t i = rank; i < sketch->width; i++)
            tail += sketch->values[i] * sketch->values[i];

    tail = fmax(tail, tail_from_trace(kernel, rank));
    return fmax(0, 1 - tail / kernel->moments.variation);
}

/* Adds shift·w to `product`, and returns ‖w‖². */
static double add_shift(ds_panels product, ds_panels w, double shift)
{
    double squares = 0;

    for (size_t i = 0; i < w.count; i++) {
        for (size_t j = 0; j < w.width * DS_LANES; j++) {
            double value = ds_panel(w, i)[j];
            ds_panel(product, i)[j] += (float)(shift * value);
            squares += value * value;
        }
    }
    return squares;
}

/* The Nyström approximation of S − FFᵀ on the span of w. */
static bool sketch_remainder(ds_sketch *sketch, const ds_operator *kernel, ds_panels w, ds_panels product,
                             ds_panels *correction, double *weights, ds_error *err)
{
    const double resolved_share = 1e-4;
    ds_pool *pool = kernel->pool;

    if (!ds_panels_cross(weights, w, sketch->factor, pool, err))
        return false;
    for (size_t i = 0; i < w.width * sketch->factor.width; i++)
        weights[i] = -weights[i];
    if (!ds_panels_mix(product, sketch->factor, weights, true, pool, err))
        return false;

    /* Rounding leaves the remainder slightly indefinite. */
    double squares = add_shift(product, w, sketch->noise);
    double unresolved = resolved_share * sketch->noise * squares;

    if (!ds_panels_cross(weights, w, product, pool, err))
        return false;
    ds_spectrum spectrum;
    if (!ds_inverse_root(weights, w.width, unresolved, 0, &spectrum, err))
        return false;
    if (!kernel->semidefinite && spectrum.lowest < -unresolved)
        sketch->indefinite = true;

    correction->width = spectrum.kept;
    return ds_panels_mix(*correction, product, weights, false, pool, err);
}

bool ds_sketch_correct(ds_sketch *sketch, const ds_operator *kernel, ds_panels w, ds_panels product,
                       ds_panels *correction, ds_error *err)
{
    ds_arena arena = {0};
    double *weights = ds_new(&arena, double, (w.width * DS_MAX(w.width, sketch->factor.width)), err);
    if (!weights)
        return false;

    bool ok = sketch_remainder(sketch, kernel, w, product, correction, weights, err);
    ds_arena_free(&arena);
    return ok;
}
