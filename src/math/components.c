/* From the Gram matrix of the smaller side. Where even that is large, the columns are first reduced to a few
 * more than are wanted by subspace iteration (Halko, Martinsson and Tropp 2011, algorithm 4.4). */
#include "math/components.h"

#include <float.h>
#include <math.h>

#include "base/random.h"
#include "dimscope/base/memory.h"
#include "math/blas.h"

enum { PANEL = 256, ITERATIONS = 6, LEAST_OVERSAMPLING = 10 };

typedef struct {
    const double *values;
    size_t rows, columns;
} matrix;

static size_t sketch_width(size_t count)
{
    return count + DS_MAX(count / 2, (size_t)LEAST_OVERSAMPLING);
}

static void centre(double *x, size_t rows, size_t columns, double *sums)
{
    /* First about the first row, which therefore comes last, so that a constant column becomes exactly 0. */
    for (size_t i = rows; i-- > 0;) {
        double *row = x + i * columns;
        for (size_t j = 0; j < columns; j++) {
            row[j] -= x[j];
            sums[j] += row[j];
        }
    }

    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < columns; j++)
            x[i * columns + j] -= sums[j] / (double)rows;
    }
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

/* The leading eigenvectors as the columns of `axes`, each times a power of its eigenvalue. Those of
 * eigenvalues that are only rounding are 0. */
static void take_leading(const double *vectors, const double *values, size_t side, size_t count, double power,
                         double *axes)
{
    double rounding = values[side - 1] * (double)side * DBL_EPSILON;
    for (size_t k = 0; k < count; k++) {
        size_t a = side - 1 - k;
        double scale = pow(values[a], power);
        for (size_t j = 0; j < side; j++)
            axes[j * count + k] = values[a] > rounding ? vectors[a * side + j] * scale : 0;
    }
}

static bool score_by_gram(matrix x, size_t count, bool unit, double *scores, ds_arena *arena, ds_error *err)
{
    size_t side = DS_MIN(x.rows, x.columns);
    double *gram = ds_new(arena, double, (side * side), err);
    double *values = ds_new(arena, double, side, err);
    if (!gram || !values)
        return false;

    fill_gram(x, side, gram);
    if (!ds_symmetric_eigen(side, gram, values, err))
        return false;

    /* The eigenvectors of XXᵀ are unit scores already. */
    if (side < x.columns) {
        take_leading(gram, values, side, count, unit ? 0 : 0.5, scores);
        return true;
    }

    /* Those of XᵀX are the axes to project on. */
    double *axes = ds_new(arena, double, (side * count), err);
    if (!axes)
        return false;
    take_leading(gram, values, side, count, unit ? -0.5 : 0, axes);
    ds_dgemm(DS_A_B, x.rows, count, side, 1, x.values, side, axes, count, 0, scores, count);
    return true;
}

/* With `unit`, each column of scores has length 1 or 0. */
static bool exact_scores(matrix x, size_t count, bool unit, double *scores, ds_error *err)
{
    ds_arena arena = {0};
    bool ok = score_by_gram(x, count, unit, scores, &arena, err);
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

    /* Each product is made orthonormal, or all its columns would turn towards the first axis. */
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
    double *sums = ds_new(&arena, double, columns, err);
    if (!sums)
        return false;
    centre(x, rows, columns, sums);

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
