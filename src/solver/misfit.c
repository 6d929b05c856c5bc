#include "solver/misfit.h"

#include <math.h>
#include <string.h>

bool ds_misfit_start(ds_misfit *misfit, const ds_observed *observed, size_t rank, ds_arena *arena,
                     ds_error *err)
{
    size_t rows = observed->kernel->rows;
    size_t stride = ds_pieces(rank, DS_WIDEST_REGISTER) * DS_WIDEST_REGISTER;

    *misfit = (ds_misfit){.observed = observed, .stride = stride};
    misfit->w = ds_new(arena, float, (rows * stride), err);
    misfit->gradient = ds_new(arena, float, (rows * stride), err);
    misfit->squares = ds_new(arena, double, ds_block_count(rows), err);
    misfit->penalties = ds_new(arena, double, ds_block_count(rows), err);
    return misfit->w && misfit->gradient && misfit->squares && misfit->penalties;
}

static void copy_rows(float *out, size_t stride, ds_panels w, size_t first, size_t end)
{
    for (size_t row = first; row < end; row++)
        for (size_t j = 0; j < w.width; j++)
            out[row * stride + j] = *ds_panels_at(w, row, j);
}

static double diagonal_error(const ds_operator *kernel, size_t row, const float *loadings, size_t rank)
{
    if (isinf(kernel->diagonal[row]))
        return 0;

    double error = -kernel->diagonal[row];
    for (size_t j = 0; j < rank; j++)
        error += (double)loadings[j] * loadings[j];
    return error;
}

/* A dimension on items whose pairs are all unobserved would fill their diagonal at no cost, and say that they
 * are alike. So in a row with gaps the diagonal is only an upper bound. */
static double fitted_diagonal_error(const ds_observed *observed, size_t row, const float *loadings,
                                    size_t rank)
{
    double error = diagonal_error(observed->kernel, row, loadings, rank);
    bool has_gaps = observed->per_row[row] < observed->kernel->rows;

    return has_gaps ? fmax(error, 0) : error;
}

typedef struct {
    const ds_misfit *misfit;
    ds_panels w, gradient;
    double caution;
    double noise; /* the errors' root mean square */
} gradient_job;

static void start_block(void *context, size_t block, size_t thread)
{
    (void)thread;
    const gradient_job *job = context;
    const ds_misfit *misfit = job->misfit;
    const ds_operator *kernel = misfit->observed->kernel;
    size_t first = block * DS_TILE;
    size_t end = first + ds_block_rows(kernel->rows, block);

    copy_rows(misfit->w, misfit->stride, job->w, first, end);

    misfit->squares[block] = 0;
    for (size_t row = first; row < end; row++) {
        const float *loadings = misfit->w + row * misfit->stride;
        float error = (float)fitted_diagonal_error(misfit->observed, row, loadings, job->w.width);

        misfit->squares[block] += error * error;
        for (size_t j = 0; j < job->w.width; j++)
            misfit->gradient[row * misfit->stride + j] = error * loadings[j];
    }
}

static void add_tile(void *context, ds_tile_place place, size_t thread)
{
    (void)thread;
    const ds_misfit *misfit = ((const gradient_job *)context)->misfit;
    size_t down = place.down * DS_TILE * misfit->stride;
    size_t across = place.across * DS_TILE * misfit->stride;

    ds_pair_rows rows = {
        .stride = misfit->stride,
        .w_down = misfit->w + down,
        .w_across = misfit->w + across,
        .gradient_down = misfit->gradient + down,
        .gradient_across = misfit->gradient + across,
    };
    const ds_vectors *vectors = misfit->observed->kernel->vectors;
    misfit->squares[place.down] += 2 * vectors->pull(ds_observed_tile(misfit->observed, place), rows);
}

/* A row with m of n entries sees m random rows of W, whose Gram matrix is at most about (√m + √rank)²/n times
 * the whole (Marchenko and Pastur 1967), and never above it. */
static double curvature_share(const gradient_job *job, size_t row)
{
    const ds_observed *observed = job->misfit->observed;
    double reach = sqrt((double)observed->per_row[row]) + sqrt((double)job->w.width);

    return fmin(1, job->caution * reach * reach / (double)observed->kernel->rows);
}

/* λ for each unit of noise. The root is the spread of a sum of m of the row's n errors. */
static double ridge_of(const ds_observed *observed, size_t row)
{
    const double strength = 0.6;
    double m = (double)observed->per_row[row];

    return strength * sqrt(m * (1 - m / (double)observed->kernel->rows));
}

static void end_block(void *context, size_t block, size_t thread)
{
    (void)thread;
    const gradient_job *job = context;
    const ds_misfit *misfit = job->misfit;
    size_t first = block * DS_TILE;

    misfit->penalties[block] = 0;
    for (size_t row = first; row < first + ds_block_rows(misfit->observed->kernel->rows, block); row++) {
        const float *loadings = misfit->w + row * misfit->stride;
        const float *pulls = misfit->gradient + row * misfit->stride;
        double ridge = ridge_of(misfit->observed, row);
        float shrinking = (float)(ridge * job->noise);
        float scale = (float)(1 / curvature_share(job, row));

        float squares = 0;
        for (size_t j = 0; j < job->w.width; j++) {
            *ds_panels_at(job->gradient, row, j) = scale * (pulls[j] + shrinking * loadings[j]);
            squares += loadings[j] * loadings[j];
        }
        misfit->penalties[block] += ridge * squares;
    }
}

static double total_of_blocks(const double *values, size_t blocks)
{
    double sum = 0;
    for (size_t block = 0; block < blocks; block++)
        sum += values[block];
    return sum;
}

ds_misfit_value ds_misfit_gradient(const ds_misfit *misfit, ds_panels w, ds_panels gradient, double caution)
{
    const ds_operator *kernel = misfit->observed->kernel;
    size_t blocks = ds_block_count(kernel->rows);
    gradient_job job = {misfit, w, gradient, caution};

    ds_pool_run(kernel->pool, blocks, start_block, &job);
    for (size_t round = 0; round < blocks; round++)
        ds_tiles_round(kernel->rows, round, kernel->pool, add_tile, &job);

    double entries = (double)misfit->observed->entries;
    double squares = total_of_blocks(misfit->squares, blocks);
    job.noise = sqrt(squares / entries);
    ds_pool_run(kernel->pool, blocks, end_block, &job);

    return (ds_misfit_value){squares, job.noise + total_of_blocks(misfit->penalties, blocks) / entries};
}

typedef struct {
    const ds_observed *observed;
    size_t rank;
    const float *w;
    double squares, *gains;
} measuring;

static void measure_pair(void *context, size_t index, size_t row, size_t column)
{
    measuring *job = context;
    const float *a = job->w + row * job->rank;
    const float *b = job->w + column * job->rank;

    double unexplained = job->observed->pairs[index].value;
    for (size_t j = 0; j < job->rank; j++)
        unexplained -= (double)a[j] * b[j];
    job->squares += unexplained * unexplained;

    for (size_t j = 0; job->gains && j < job->rank; j++) {
        double part = (double)a[j] * b[j];
        job->gains[j] += part * (2 * unexplained + part);
    }
}

bool ds_misfit_measure(ds_squared_errors *errors, double *gains, const ds_observed *observed, ds_panels w,
                       ds_error *err)
{
    const ds_operator *kernel = observed->kernel;
    ds_arena arena = {0};
    float *rows = ds_new(&arena, float, (kernel->rows * w.width), err);
    if (!rows)
        return false;
    copy_rows(rows, w.width, w, 0, kernel->rows);

    if (gains)
        memset(gains, 0, w.width * sizeof *gains);
    measuring job = {.observed = observed, .rank = w.width, .w = rows, .gains = gains};
    ds_observed_visit(observed, measure_pair, &job);

    *errors = (ds_squared_errors){.of_pairs = job.squares};
    for (size_t row = 0; row < kernel->rows; row++) {
        double error = diagonal_error(kernel, row, rows + row * w.width, w.width);
        errors->of_diagonal += error * error;
    }

    ds_arena_free(&arena);
    return true;
}
