#include "meaning/shares.h"

#include <math.h>

#include "base/small.h"
#include "math/blas.h"
#include "meaning/blocks.h"

/* The images that each predictor takes. Together they always leave some degrees of freedom. */
enum { ROWS_PER_MEASURE = 2, ROWS_PER_GROUP = 3, ROWS_PER_COMPONENT = 10, MOST_COMPONENTS = 64 };

/* A mixture of predictors of unit length whose sum of squares is below this repeats the others. */
static const double LEAST_SQUARES = 1e-4;

/* Mixtures of the columns of x, each of unit length over the images. */
typedef struct {
    size_t count;
    double *weights; /* count × columns */
} predictors;

static bool add_components(predictors *chosen, const ds_candidates *candidates, ds_arena *scratch,
                           ds_error *err)
{
    size_t size = candidates->feature_count;
    double *axes = ds_new(scratch, double, (size * size), err);
    double *squares = ds_few(scratch, double, size);
    if (!axes)
        return false;

    for (size_t i = 0; i < size * size; i++)
        axes[i] = candidates->word_basis.products[i];
    if (!ds_symmetric_eigen(size, axes, squares, err))
        return false;

    size_t wanted = DS_MIN(candidates->rows / ROWS_PER_COMPONENT, DS_MIN(size, (size_t)MOST_COMPONENTS));
    for (size_t axis = size - wanted; axis < size; axis++) {
        if (squares[axis] <= LEAST_SQUARES * squares[size - 1])
            continue;

        double *weights = chosen->weights + chosen->count * candidates->columns + candidates->measure_count;
        for (size_t i = 0; i < size; i++)
            weights[i] = axes[axis * size + i] / sqrt(squares[axis]);
        chosen->count++;
    }
    return true;
}

/* The categories that have images, and one more group for the images that have none. */
static bool make_groups(ds_regression *fit, const ds_labelling *categories, size_t rows, ds_arena *arena,
                        ds_error *err)
{
    size_t most = categories->class_count + 1;
    uint32_t *number_of_class = ds_new(arena, uint32_t, most, err);
    fit->group_sizes = ds_new(arena, double, most, err);
    fit->group_of_row = ds_new(arena, uint32_t, rows, err);
    if (!number_of_class || !fit->group_sizes || !fit->group_of_row)
        return false;

    for (size_t row = 0; categories->class_count && row < rows; row++) {
        uint32_t *number = &number_of_class[categories->of_row[row] - DS_UNLABELLED];
        if (!*number)
            *number = (uint32_t)++fit->group_count;

        fit->group_of_row[row] = *number - 1;
        fit->group_sizes[*number - 1]++;
    }

    if (fit->group_count < 2 || fit->group_count * ROWS_PER_GROUP > rows)
        fit->group_count = 0;
    return true;
}

/* `values` is rows × width, from the row `first` on. */
static void add_to_groups(const ds_regression *fit, const float *values, size_t first, size_t rows,
                          size_t width, double *sums)
{
    for (size_t row = 0; fit->group_count && row < rows; row++) {
        double *of_group = sums + fit->group_of_row[first + row] * width;
        for (size_t i = 0; i < width; i++)
            of_group[i] += values[row * width + i];
    }
}

/* group_count × columns. */
static double *group_sums_of_x(const ds_regression *fit, const ds_candidates *candidates, ds_arena *scratch,
                               ds_error *err)
{
    double *sums = ds_new(scratch, double, (fit->group_count * candidates->columns), err);
    if (!sums)
        return NULL;

    for (ds_block block = {0}; fit->group_count && !ds_block_is_last(candidates, &block);) {
        if (!ds_block_next(candidates, &block, scratch, err))
            return NULL;
        add_to_groups(fit, block.x, block.first, block.rows, candidates->columns, sums);
    }
    return sums;
}

/* A·Bᵀ, where A has m rows and B has n, each of k numbers. */
static double *product(const double *a, size_t m, const double *b, size_t n, size_t k, ds_arena *arena,
                       ds_error *err)
{
    double *result = ds_new(arena, double, (m * n), err);

    if (result && m && n)
        ds_dgemm(DS_A_BT, m, n, k, 1, a, k, b, k, 0, result, n);
    return result;
}

/* count × count: the predictors' cross products about the means of their groups. */
static double *products_within(const ds_regression *fit, const predictors *chosen,
                               const ds_candidates *candidates, const double *sums_of_x, ds_arena *scratch,
                               ds_error *err)
{
    size_t count = chosen->count, columns = candidates->columns;
    const double *half =
        product(chosen->weights, count, candidates->products, columns, columns, scratch, err);
    if (!half)
        return NULL;

    double *within = product(half, count, chosen->weights, count, columns, scratch, err);
    const double *sums = product(sums_of_x, fit->group_count, chosen->weights, count, columns, scratch, err);
    if (!within || !sums)
        return NULL;

    for (size_t group = 0; group < fit->group_count; group++) {
        const double *sum = sums + group * count;
        for (size_t i = 0; i < count; i++) {
            for (size_t j = 0; j < count; j++)
                within[i * count + j] -= sum[i] * sum[j] / fit->group_sizes[group];
        }
    }
    return within;
}

static void add_mixture(ds_regression *fit, const predictors *chosen, size_t columns, const double *axis,
                        double squares)
{
    double *mixture = fit->mixtures + fit->count * columns;

    ds_dgemm(DS_A_B, 1, columns, chosen->count, 1 / sqrt(squares), axis, chosen->count, chosen->weights,
             columns, 0, mixture, columns);
    fit->count++;
}

static bool orthonormalise(ds_regression *fit, const predictors *chosen, const ds_candidates *candidates,
                           ds_arena *arena, ds_arena *scratch, ds_error *err)
{
    size_t count = chosen->count, columns = candidates->columns;
    if (count == 0)
        return true;

    const double *sums_of_x = group_sums_of_x(fit, candidates, scratch, err);
    fit->mixtures = ds_new(arena, double, (count * columns), err);
    if (!sums_of_x || !fit->mixtures)
        return false;

    double *axes = products_within(fit, chosen, candidates, sums_of_x, scratch, err);
    double *squares = ds_few(scratch, double, count);
    if (!axes || !ds_symmetric_eigen(count, axes, squares, err))
        return false;

    for (size_t i = 0; i < count; i++) {
        if (squares[i] > LEAST_SQUARES)
            add_mixture(fit, chosen, columns, axes + i * count, squares[i]);
    }

    fit->group_means = product(sums_of_x, fit->group_count, fit->mixtures, fit->count, columns, arena, err);
    if (!fit->group_means)
        return false;
    for (size_t i = 0; i < fit->group_count * fit->count; i++)
        fit->group_means[i] /= fit->group_sizes[i / fit->count];
    return true;
}

static bool make_model(ds_share_model *model, const ds_candidates *candidates, const ds_labelling *categories,
                       ds_arena *arena, ds_arena *scratch, ds_error *err)
{
    size_t columns = candidates->columns, most = candidates->look_count + MOST_COMPONENTS;
    predictors chosen = {.weights = ds_new(scratch, double, (most * columns), err)};
    if (!chosen.weights)
        return false;

    model->has_look = candidates->look_count && candidates->rows >= ROWS_PER_MEASURE * candidates->look_count;
    for (; model->has_look && chosen.count < candidates->look_count; chosen.count++)
        chosen.weights[chosen.count * columns + chosen.count] = 1;
    if (!orthonormalise(&model->look, &chosen, candidates, arena, scratch, err))
        return false;

    size_t of_look = chosen.count;
    if (candidates->feature_count && !add_components(&chosen, candidates, scratch, err))
        return false;
    if (!make_groups(&model->both, categories, candidates->rows, arena, err))
        return false;

    model->has_meaning = model->both.group_count || chosen.count > of_look;
    return orthonormalise(&model->both, &chosen, candidates, arena, scratch, err);
}

bool ds_share_model_make(const ds_candidates *candidates, const ds_labelling *categories, ds_arena *arena,
                         ds_share_model *model, ds_error *err)
{
    ds_arena scratch = {0};

    *model = (ds_share_model){0};
    bool ok = make_model(model, candidates, categories, arena, &scratch, err);

    ds_arena_free(&scratch);
    return ok;
}

/* Adds to R² what lies between the groups, and leaves the coordinates with what lies within them. */
static void take_out_groups(const ds_regression *fit, const double *sums, size_t width, double *coordinates,
                            double *r2)
{
    for (size_t group = 0; group < fit->group_count; group++) {
        for (size_t k = 0; k < width; k++)
            r2[k] += sums[group * width + k] * sums[group * width + k] / fit->group_sizes[group];
    }

    if (fit->group_count && fit->count)
        ds_dgemm(DS_AT_B, width, fit->count, fit->group_count, -1, sums, width, fit->group_means, fit->count,
                 1, coordinates, fit->count);
}

/* For each column of y. */
static double *adjusted_r2(const ds_regression *fit, const ds_candidates *candidates, const float *y,
                           const double *with_x, size_t width, ds_arena *scratch, ds_error *err)
{
    double *coordinates =
        product(with_x, width, fit->mixtures, fit->count, candidates->columns, scratch, err);
    double *sums = ds_new(scratch, double, (fit->group_count * width), err);
    if (!coordinates || !sums)
        return NULL;
    add_to_groups(fit, y, 0, candidates->rows, width, sums);

    double *r2 = ds_few(scratch, double, width);
    take_out_groups(fit, sums, width, coordinates, r2);

    size_t total = candidates->rows - 1;
    size_t left = candidates->rows - fit->count - DS_MAX(fit->group_count, 1);
    for (size_t k = 0; k < width; k++) {
        for (size_t i = 0; i < fit->count; i++)
            r2[k] += coordinates[k * fit->count + i] * coordinates[k * fit->count + i];

        double adjusted = 1 - (1 - r2[k]) * (double)total / (double)left;
        r2[k] = fmax(0, fmin(adjusted, 1));
    }
    return r2;
}

bool ds_shares_measure(const ds_share_model *model, const ds_candidates *candidates, const float *y,
                       const ds_correlations *correlations, ds_dim_meaning *dims, ds_arena *scratch,
                       ds_error *err)
{
    size_t width = correlations->width;
    double *with_x = ds_new(scratch, double, (width * candidates->columns), err);
    if (!with_x)
        return false;
    for (size_t i = 0; i < width * candidates->columns; i++)
        with_x[i] = correlations->with_x[i];

    const double *look = adjusted_r2(&model->look, candidates, y, with_x, width, scratch, err);
    const double *both = adjusted_r2(&model->both, candidates, y, with_x, width, scratch, err);
    if (!look || !both)
        return false;

    for (size_t k = 0; k < width; k++) {
        dims[k].look_share = model->has_look ? look[k] : NAN;
        dims[k].meaning_share = model->has_meaning ? fmax(both[k] - look[k], 0) : NAN;
    }
    return true;
}
