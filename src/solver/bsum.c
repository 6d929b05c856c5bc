/* The paper's solver: sBSUM (Shi, Sun, Lu, Hong and Razaviyayn 2017) with pysrf's stopping rule. Entries move
 * in double; their products with S are taken in float32. A sweep moves each entry once, and the error is
 * judged after each batch of sweeps. */
#include <math.h>

#include "base/small.h"
#include "solver/trial.h"
#include "solver/work.h"

enum { BATCH_SWEEPS = 100, MOST_BATCHES = 20, BATCHES_COMPARED = 10 };

typedef struct {
    ds_panels w; /* `exact`, rounded */
    double *exact, *gram;
    ds_panels product; /* S·w for one block of images */
    double largest_change;
    bool resting, done; /* for this batch; for good */
    size_t sweeps;
    double errors[MOST_BATCHES]; /* ‖S − WWᵀ‖/‖S‖ after each batch */
} bsum_seed;

typedef struct {
    const ds_operator *kernel;
    size_t count, rank;
    bsum_seed *seeds;
    size_t block; /* of images */
} sweep;

/* The real root of t³ + p·t = q, for p ≥ 0 and q > 0: Cardano's, in a form that subtracts nothing. */
static double cubic_root(double p, double q)
{
    double u = cbrt(q / 2 + sqrt(q * q / 4 + p * p * p / 27));
    double v = p / (3 * u);
    return q / (u * u + p / 3 + v * v);
}

static double dot(const double *a, const double *b, size_t count)
{
    enum { LANES = 4 };
    double sums[LANES] = {0};

    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];

    return sums[0] + sums[1] + sums[2] + sums[3];
}

/* Moves entry j of the row `w`, and keeps WᵀW up to date. */
static void set_entry(double *gram, size_t rank, double *w, size_t j, double next)
{
    double change = next - w[j];

    for (size_t k = 0; k < rank; k++) {
        double partner = k == j ? w[j] + next : w[k];
        gram[j * rank + k] += change * partner;
        gram[k * rank + j] = gram[j * rank + k];
    }
    w[j] = next;
}

/* `row` counts within the block. Sets `changes`, and leaves `product` as it was. */
static void move_row(const sweep *job, bsum_seed *seed, size_t row, float *changes)
{
    size_t rank = job->rank;
    size_t image = job->block * DS_TILE + row;
    double diagonal = job->kernel->diagonal[image];
    double *w = seed->exact + image * rank;
    double squares = dot(w, w, rank);

    for (size_t j = 0; j < rank; j++) {
        const double *gram = seed->gram + j * rank;
        double x = w[j];
        double p = fmax(squares - diagonal + gram[j] - 2 * x * x, 0);
        double q = x * x * x + p * x - dot(w, gram, rank) + *ds_panels_at(seed->product, row, j);
        double next = q > 0 ? cubic_root(p, q) : 0;

        double change = next - x;
        changes[j] = (float)change;
        if (change == 0)
            continue;

        set_entry(seed->gram, rank, w, j, next);
        squares += change * (x + next);
        *ds_panels_at(seed->w, image, j) = (float)next;
        seed->largest_change = fmax(seed->largest_change, fabs(change));
    }
}

/* Fills `product`. Returns the tile on the diagonal, which is why that comes last. */
static ds_panels multiply_block(const sweep *job, const bsum_seed *seed, size_t thread)
{
    size_t blocks = ds_block_count(job->kernel->rows);
    ds_panels tile = {0};

    ds_panels_clear(seed->product);
    for (size_t i = 1; i <= blocks; i++) {
        ds_tile_place place = {.down = (job->block + i) % blocks, .across = job->block};
        tile = ds_operator_tile(job->kernel, place, thread);
        ds_operator_apply(job->kernel, seed->product, tile, ds_block_of(seed->w, place.down));
    }
    return tile;
}

static void sweep_block(void *context, size_t index, size_t thread)
{
    const sweep *job = context;
    bsum_seed *seed = &job->seeds[index];
    if (seed->resting)
        return;

    ds_panels tile = multiply_block(job, seed, thread);

    float changes[DS_MAX_RANK];
    for (size_t row = 0; row < ds_block_rows(job->kernel->rows, job->block); row++) {
        move_row(job, seed, row, changes);

        /* The rows after it in the block see the change. */
        for (size_t i = row / DS_LANES; i < tile.count; i++) {
            const float *similarities = ds_panel(tile, i) + row * DS_LANES;
            job->kernel->vectors->combine(ds_panel(seed->product, i), job->rank, similarities, 1,
                                          (ds_weights){changes, 1, 0}, true);
        }
    }
}

/* A seed sits out the rest of a batch once no entry moves. Returns how many go on. */
static size_t end_sweep(const sweep *job)
{
    const double no_change = 1e-6;
    size_t moving = 0;

    for (size_t i = 0; i < job->count; i++) {
        bsum_seed *seed = &job->seeds[i];
        if (!seed->resting)
            seed->sweeps++;

        seed->resting = seed->largest_change < no_change;
        seed->largest_change = 0;
        if (!seed->resting)
            moving++;
    }
    return moving;
}

static bool run_batch(sweep *job, ds_error *err)
{
    const ds_operator *kernel = job->kernel;
    size_t blocks = ds_block_count(kernel->rows);
    double block_work = ds_plan_sweep_work(kernel->rows, kernel->entry_work, job->rank) / (double)blocks;

    size_t moving = job->count;
    for (size_t done = 0; done < BATCH_SWEEPS && moving > 0; done++) {
        for (job->block = 0; job->block < blocks; job->block++) {
            ds_pool_run(kernel->pool, job->count, sweep_block, job);
            if (!ds_meter_spend(kernel->meter, block_work * (double)moving, err))
                return false;
        }
        moving = end_sweep(job);
    }
    return true;
}

static bool judge(const sweep *job, bsum_seed *seed, size_t batch, ds_error *err)
{
    const double tolerance = 1e-4;
    const ds_operator *kernel = job->kernel;

    double forms[DS_MAX_RANK];
    if (!ds_operator_forms(kernel, 1, &seed->w, forms, NULL, err))
        return false;

    double error = sqrt(ds_operator_residual(kernel, job->rank, forms, seed->gram) / kernel->moments.squares);
    seed->errors[batch] = error;

    double earlier = seed->errors[batch - DS_MIN(batch, BATCHES_COMPARED)];
    bool stalled = batch > 0 && fabs(earlier - error) <= tolerance * fmax(1, error);
    seed->done = stalled || error <= tolerance;
    return true;
}

static bool start_seed(const sweep *job, bsum_seed *seed, ds_panels w, ds_arena *arena, ds_error *err)
{
    size_t rows = job->kernel->rows;
    size_t rank = job->rank;

    seed->w = w;
    seed->exact = ds_new(arena, double, (rows * rank), err);
    seed->gram = ds_new(arena, double, (rank * rank), err);
    if (!seed->exact || !seed->gram)
        return false;
    if (!ds_panels_new(&seed->product, DS_TILE, rank, arena, err))
        return false;

    for (size_t row = 0; row < rows; row++)
        for (size_t j = 0; j < rank; j++)
            seed->exact[row * rank + j] = *ds_panels_at(w, row, j);
    return ds_panels_cross(seed->gram, w, w, job->kernel->pool, err);
}

/* A seed that outlasts its first comparison goes on for most of the batches. */
static void expect_long_run(const sweep *job)
{
    const ds_operator *kernel = job->kernel;

    size_t going = 0;
    for (size_t i = 0; i < job->count; i++)
        going += !job->seeds[i].done;

    double sweeps = (double)going * (DS_USUAL_SWEEPS - 2 * BATCH_SWEEPS);
    if (going > 0)
        ds_meter_expect(kernel->meter,
                        sweeps * ds_plan_sweep_work(kernel->rows, kernel->entry_work, job->rank));
}

static bool solve(sweep *job, ds_kernel_trial *trial, ds_arena *arena, ds_error *err)
{
    job->seeds = ds_few(arena, bsum_seed, job->count);
    for (size_t i = 0; i < job->count; i++)
        if (!start_seed(job, &job->seeds[i], trial->w[i], arena, err))
            return false;

    for (size_t batch = 0; batch < MOST_BATCHES; batch++) {
        if (!run_batch(job, err))
            return false;

        for (size_t i = 0; i < job->count; i++) {
            bsum_seed *seed = &job->seeds[i];
            if (!seed->done && !judge(job, seed, batch, err))
                return false;
            seed->resting = seed->done;
        }

        if (batch == 1)
            expect_long_run(job);
    }

    trial->result.steps = 0;
    for (size_t i = 0; i < job->count; i++)
        trial->result.steps += (double)job->seeds[i].sweeps / (double)job->count;
    return true;
}

bool ds_solve_bsum(ds_kernel_trial *trial, ds_error *err)
{
    ds_arena arena = {0};
    sweep job = {.kernel = trial->kernel, .count = trial->options->seeds, .rank = trial->options->rank};
    bool ok = solve(&job, trial, &arena, err);

    ds_arena_free(&arena);
    return ok;
}
