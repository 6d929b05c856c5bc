/* The paper's solver: sBSUM (Shi, Sun, Lu, Hong and Razaviyayn 2017) with pysrf's stopping rule. Entries move
 * in double; their products with S are taken in float32. */
#include <math.h>
#include <string.h>

#include "solver/solvers.h"

enum { BLOCK_SWEEPS = 100, MOST_BLOCKS = 20, WINDOW = 10 };

typedef struct {
    ds_panels w; /* `exact`, rounded */
    double *exact, *gram;
    ds_panels product; /* S·w for one block of images */
    double largest_change;
    bool resting, done; /* for this block of sweeps; for good */
    size_t sweeps;
    double errors[MOST_BLOCKS]; /* ‖S − WWᵀ‖/‖S‖ after each block */
} bsum_seed;

typedef struct {
    ds_rbf *kernel;
    size_t count, rank;
    bsum_seed *seeds;
    size_t block; /* of images */
} sweep;

/* The real root of t³ + p·t = q, for p ≥ 0 and q > 0: Cardano's, in a form that subtracts nothing. */
static double cubic_root(double p, double q)
{
    double u = cbrt(q / 2 + sqrt(q * q / 4 + p * p * p / 27)), v = p / (3 * u);
    return q / (u * u + p / 3 + v * v);
}

static double dot(const double *a, const double *b, size_t count)
{
    double sums[4] = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

/* `row` counts within the block. Sets `changes`, and leaves `product` as it was. */
static void move_row(const sweep *job, bsum_seed *seed, size_t row, float *changes)
{
    size_t rank = job->rank, image = job->block * DS_TILE + row;
    double *w = seed->exact + image * rank, length = dot(w, w, rank);
    for (size_t j = 0; j < rank; j++) {
        double *gram = seed->gram + j * rank, x = w[j];
        double p = fmax(length - 1 + gram[j] - 2 * x * x, 0);
        double q = x * x * x + p * x - dot(w, gram, rank) + *ds_panels_at(seed->product, row, j);
        double next = q > 0 ? cubic_root(p, q) : 0, change = next - x;
        changes[j] = (float)change;
        if (change == 0)
            continue;
        for (size_t k = 0; k < rank; k++)
            seed->gram[k * rank + j] = gram[k] += change * (k == j ? x + next : w[k]);
        length += change * (x + next);
        w[j] = next;
        *ds_panels_at(seed->w, image, j) = (float)next;
        seed->largest_change = fmax(seed->largest_change, fabs(change));
    }
}

static void sweep_block(void *context, size_t index, size_t thread)
{
    const sweep *job = context;
    const ds_distances *distances = job->kernel->distances;
    bsum_seed *seed = &job->seeds[index];
    if (seed->resting)
        return;
    /* The tile on the diagonal comes last, and then carries each row's change to the rows after it. */
    ds_panels tile = {0};
    ds_panels_clear(seed->product);
    for (size_t i = 1; i <= distances->blocks; i++) {
        size_t down = (job->block + i) % distances->blocks;
        tile = ds_rbf_tile(job->kernel, down, job->block, thread);
        ds_rbf_apply(job->kernel, seed->product, tile, ds_block_of(seed->w, down));
    }
    float changes[DS_MAX_RANK];
    for (size_t row = 0; row < ds_block_rows(distances, job->block); row++) {
        move_row(job, seed, row, changes);
        for (size_t i = row / DS_LANES; i < tile.count; i++)
            distances->vectors->combine(ds_panel(seed->product, i), job->rank,
                                        ds_panel(tile, i) + row * DS_LANES, 1, (ds_weights){changes, 1, 0},
                                        true);
    }
}

/* A seed sits out the rest of a block of sweeps once no entry moves. */
static bool run_sweeps(sweep *job, ds_error *err)
{
    const double no_change = 1e-6;
    const ds_distances *distances = job->kernel->distances;
    double work = ds_plan_sweep_work(distances->rows, distances->columns, distances->kept, job->rank);
    for (size_t done = 0, moving = job->count; done < BLOCK_SWEEPS && moving > 0; done++) {
        for (job->block = 0; job->block < distances->blocks; job->block++) {
            ds_pool_run(distances->pool, job->count, sweep_block, job);
            if (!ds_rbf_spend(job->kernel, work * (double)moving / (double)distances->blocks, err))
                return false;
        }
        moving = 0;
        for (bsum_seed *seed = job->seeds; seed < job->seeds + job->count; seed++) {
            seed->sweeps += !seed->resting;
            seed->resting = seed->largest_change < no_change;
            seed->largest_change = 0;
            moving += !seed->resting;
        }
    }
    return true;
}

static bool judge(const sweep *job, bsum_seed *seed, size_t block, ds_error *err)
{
    const double tolerance = 1e-4;
    double forms[DS_MAX_RANK];
    if (!ds_rbf_forms(job->kernel, 1, &seed->w, forms, err))
        return false;
    double error = sqrt(ds_rbf_residual(job->kernel, job->rank, forms, seed->gram) / job->kernel->squares);
    seed->errors[block] = error;
    double earlier = seed->errors[block - DS_MIN(block, WINDOW)];
    seed->done = error <= tolerance || (block > 0 && fabs(earlier - error) <= tolerance * fmax(1, error));
    return true;
}

static bool start_seed(const sweep *job, bsum_seed *seed, ds_panels w, ds_arena *arena, ds_error *err)
{
    size_t rows = job->kernel->distances->rows, rank = job->rank;
    seed->w = w;
    if (!(seed->exact = ds_new(arena, double, (rows * rank), err)) ||
        !(seed->gram = ds_new(arena, double, (rank * rank), err)) ||
        !ds_panels_new(&seed->product, DS_TILE, rank, arena, err))
        return false;
    for (size_t row = 0; row < rows; row++)
        for (size_t j = 0; j < rank; j++)
            seed->exact[row * rank + j] = *ds_panels_at(w, row, j);
    return ds_panels_cross(seed->gram, w, w, job->kernel->distances->pool, err);
}

bool ds_solve_bsum(ds_alpha_trial *trial, ds_error *err)
{
    size_t count = trial->options->seeds;
    ds_arena arena = {0};
    sweep job = {&trial->kernel, count, trial->options->rank, ds_new(&arena, bsum_seed, count, err), 0};
    bool ok = job.seeds != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = start_seed(&job, &job.seeds[i], trial->w[i], &arena, err);
    for (size_t block = 0; ok && block < MOST_BLOCKS; block++) {
        ok = run_sweeps(&job, err);
        for (bsum_seed *seed = job.seeds; ok && seed < job.seeds + count; seed++) {
            ok = seed->done || judge(&job, seed, block, err);
            seed->resting = seed->done;
        }
    }
    trial->result.steps = 0;
    for (size_t i = 0; ok && i < count; i++)
        trial->result.steps += (double)job.seeds[i].sweeps / (double)count;
    ds_arena_free(&arena);
    return ok;
}
