/* From the Gram matrix of the smaller side. Where even that is large, the columns are first reduced to a few
 * more than are wanted by subspace iteration (Halko, Martinsson and Tropp 2011, algorithm 4.4). */
#include "math/components.h"

#include <float.h>
#include <math.h>

#include "base/random.h"
#include "dimscope/base/memory.h"
#include "math/blas.h"

enum { PANEL = 256, ITERATIONS = 6 };

typedef struct {
    const double *values;
    size_t rows, columns;
} matrix;

static size_t sketch_width(size_t count)
{
    return count + DS_MAX(count / 2, (size_t)10);
}

static void centre(double *x, size_t rows, size_t columns, double *means)
{
    /* About the first row, so that a constant column becomes exactly 0. */
    for (size_t i = rows; i-- > 0;)
        for (size_t j = 0; j < columns; j++)
            means[j] += x[i * columns + j] -= x[j];
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++)
            x[i * columns + j] -= means[j] / (double)rows;
}

/* The lower triangle of XᵀX, or of XXᵀ if x is wide. */
static void fill_gram(matrix x, size_t side, double *gram)
{
    for (size_t first = 0; first < side; first += PANEL) {
        size_t height = DS_MIN((size_t)PANEL, side - first);
        if (side == x.columns)
            ds_dgemm(DS_AT_B, height, first + height, x.rows, 1, x.values + first, x.columns, x.values,
                     x.columns, 0, gram + first * side, side);
        else
            ds_dgemm(DS_A_BT, height, first + height, x.columns, 1, x.values + first * x.columns, x.columns,
                     x.values, x.columns, 0, gram + first * side, side);
    }
}

/* With `unit`, each column of scores has length 1 or 0. */
static bool exact_scores(matrix x, size_t count, bool unit, double *scores, ds_error *err)
{
    size_t side = DS_MIN(x.rows, x.columns);
    bool tall = side == x.columns;
    ds_arena arena = {0};
    double *gram = ds_new(&arena, double, (side * side), err), *lengths = ds_new(&arena, double, side, err);
    double *axes = tall ? ds_new(&arena, double, (side * count), err) : scores;
    bool ok = gram && lengths && axes;
    if (ok) {
        fill_gram(x, side, gram);
        ok = ds_symmetric_eigen(side, gram, lengths, err);
    }
    for (size_t k = 0; ok && k < count; k++) {
        size_t a = side - 1 - k;
        double scale = pow(lengths[a], (tall ? 0 : 0.5) - (unit ? 0.5 : 0));
        bool real = lengths[a] > lengths[side - 1] * (double)side * DBL_EPSILON;
        for (size_t j = 0; j < side; j++)
            axes[j * count + k] = real ? gram[a * side + j] * scale : 0;
    }
    if (ok && tall)
        ds_dgemm(DS_A_B, x.rows, count, side, 1, x.values, side, axes, count, 0, scores, count);
    ds_arena_free(&arena);
    return ok;
}

/* x on `width` orthonormal axes that nearly span its leading ones, in `arena`. */
static double *reduce(matrix x, size_t width, ds_arena *arena, ds_error *err)
{
    double *axes = ds_new(arena, double, (x.columns * width), err);
    double *reduced = ds_new(arena, double, (x.rows * width), err);
    double *product = ds_new(arena, double, (DS_MAX(x.rows, x.columns) * width), err);
    if (!axes || !reduced || !product)
        return NULL;
    ds_random random = ds_random_start(0, 0);
    for (size_t i = 0; i < x.columns * width; i++)
        axes[i] = ds_random_normal(&random);
    for (size_t i = 0; i < ITERATIONS; i++) {
        ds_dgemm(DS_A_B, x.rows, width, x.columns, 1, x.values, x.columns, axes, width, 0, product, width);
        if (!exact_scores((matrix){product, x.rows, width}, width, true, reduced, err))
            return NULL;
        ds_dgemm(DS_AT_B, x.columns, width, x.rows, 1, x.values, x.columns, reduced, width, 0, product,
                 width);
        if (!exact_scores((matrix){product, x.columns, width}, width, true, axes, err))
            return NULL;
    }
    ds_dgemm(DS_A_B, x.rows, width, x.columns, 1, x.values, x.columns, axes, width, 0, reduced, width);
    return reduced;
}

bool ds_principal_components(double *x, size_t rows, size_t columns, size_t count, size_t exact,
                             double *scores, ds_error *err)
{
    ds_arena arena = {0};
    double *means = ds_new(&arena, double, columns, err);
    if (!means)
        return false;
    centre(x, rows, columns, means);
    matrix centred = {x, rows, columns};
    size_t width = sketch_width(count);
    if (DS_MIN(rows, columns) > DS_MAX(exact, width))
        centred = (matrix){reduce(centred, width, &arena, err), rows, width};
    bool ok = centred.values && exact_scores(centred, count, false, scores, err);
    ds_arena_free(&arena);
    return ok;
}

double ds_components_bytes(size_t rows, size_t columns, size_t count)
{
    /* LAPACK's workspace is twice the Gram matrix. */
    size_t side = DS_MIN(rows, columns);
    size_t numbers = side <= DS_EXACT_COMPONENTS ? 3 * side * side + side * count
                                                 : 2 * (rows + columns) * sketch_width(count);
    return (double)(numbers * sizeof(double));
}
