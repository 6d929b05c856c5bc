/* A step from W, with k steps since the last restart:
 *   Y = max(W + k/(k+3)·(W − W before), tiny), G = YᵀY, g = YG − SY, H = 1.6·G;
 *   each row moves by a d that reduces g·d + ½dᵀHd over Y + d ≥ 0;
 *   k returns to 0 if the move went uphill (O'Donoghue and Candès 2015). */
#include "solver/descent.h"

#include <math.h>
#include <string.h>

enum { CHUNK_PANELS = 8, DAMPED_STEPS = 10 };

/* Near a minimum the curvature is at most 2G, and steps with momentum stay stable down to ¾ of that. */
static const float curvature = 1.6F;

/* Some seeds at the same point of a step. A task is one seed, or one chunk of one seed. */
typedef struct {
    const ds_descent *descent;
    const ds_vectors *vectors;
    ds_seed *seeds;
    size_t rank, chunks;
} group;

static ds_panels chunk_of(ds_panels matrix, size_t chunk)
{
    return ds_panels_part(matrix, chunk * CHUNK_PANELS, CHUNK_PANELS);
}

/* The rows of `weights` and `crossed`: F, then E, then Y. */
static size_t gram_row(const group *job, const ds_seed *seed)
{
    return job->descent->factor.width + seed->correction.width;
}

static void look_ahead(void *context, size_t index, size_t thread)
{
    (void)thread;
    /* A row or column at exactly 0 would never return. */
    const float tiny = 1e-9F;
    const group *job = context;
    const ds_seed *seed = &job->seeds[index / job->chunks];
    size_t chunk = index % job->chunks, rank = job->rank;
    ds_panels ahead = chunk_of(seed->ahead, chunk), w = chunk_of(seed->w, chunk);
    float momentum = (float)seed->momentum_steps / (float)(seed->momentum_steps + 3);
    for (size_t i = 0; i < ahead.count; i++)
        job->vectors->extrapolate(ds_panel(ahead, i), ds_panel(w, i), rank, momentum, tiny);
    float *crossed = seed->crossed + chunk * (gram_row(job, seed) + rank) * rank;
    job->vectors->cross(crossed, chunk_of(job->descent->factor, chunk), ahead, false);
    job->vectors->cross(crossed + job->descent->factor.width * rank, chunk_of(seed->correction, chunk), ahead,
                        false);
    job->vectors->cross(crossed + gram_row(job, seed) * rank, ahead, ahead, true);
}

/* Adds up the chunks, a line of weights at a time. */
static void gather_weights(void *context, size_t index, size_t thread)
{
    (void)thread;
    const group *job = context;
    const ds_seed *seed = &job->seeds[index];
    size_t rank = job->rank, negative = gram_row(job, seed) * rank, cells = negative + rank * rank;
    for (size_t first = 0; first < cells; first += DS_LANES) {
        double sums[DS_LANES] = {0};
        for (size_t chunk = 0; chunk < job->chunks; chunk++)
            for (size_t i = 0; i < DS_LANES; i++)
                sums[i] += seed->crossed[chunk * cells + first + i];
        for (size_t i = 0; i < DS_LANES; i++)
            seed->weights[first + i] = (float)(first + i < negative ? -sums[i] : sums[i]);
    }
    float *gram = seed->weights + negative;
    for (size_t i = 0; i < rank; i++)
        for (size_t j = 0; j < i; j++)
            gram[j * rank + i] = gram[i * rank + j];
}

static void find_gradient(void *context, size_t index, size_t thread)
{
    (void)thread;
    const group *job = context;
    const ds_seed *seed = &job->seeds[index / job->chunks];
    size_t chunk = index % job->chunks, rank = job->rank;
    ds_panels gradient = chunk_of(seed->gradient, chunk);
    const ds_panels parts[] = {job->descent->factor, seed->correction, seed->ahead};
    double *sums = memset(seed->by_column + chunk * 2 * rank, 0, 2 * rank * sizeof(double));
    for (size_t i = 0; i < gradient.count; i++) {
        float *out = ds_panel(gradient, i);
        ds_weights weights = {seed->weights, 1, rank};
        /* With no sketch, `out` holds SY. */
        for (size_t j = 0; parts[0].width == 0 && j < rank * DS_LANES; j++)
            out[j] = -out[j];
        for (size_t p = 0; p < DS_COUNT(parts); p++) {
            if (parts[p].width)
                job->vectors->combine(out, rank, ds_panel(chunk_of(parts[p], chunk), i), parts[p].width,
                                      weights, p > 0);
            weights.values += parts[p].width * rank;
        }
        job->vectors->pair(sums, out, ds_panel(chunk_of(seed->ahead, chunk), i), rank);
        job->vectors->pair(sums + rank, out, out, rank);
    }
}

static double column_total(const group *job, const ds_seed *seed, size_t column)
{
    double sum = 0;
    for (size_t chunk = 0; chunk < job->chunks; chunk++)
        sum += seed->by_column[chunk * 2 * job->rank + column];
    return sum;
}

static void make_hessian(const group *job, const ds_seed *seed)
{
    size_t rank = job->rank;
    const float *gram = seed->weights + gram_row(job, seed) * rank;
    for (size_t i = 0; i < rank * rank; i++)
        seed->hessian[i] = curvature * gram[i];
    for (size_t j = 0; j < rank; j++) {
        double squares = gram[j * rank + j], diagonal = curvature * squares + 1e-9;
        /* A column that moves far beside its own length diverges when the rank is above that of S. */
        if (seed->steps > 0)
            diagonal = fmax(diagonal, 4 * sqrt(column_total(job, seed, rank + j) / squares));
        /* Full steps from a random start leave dead columns. */
        if (seed->steps < DAMPED_STEPS)
            diagonal += squares * (double)(DAMPED_STEPS - seed->steps) / 2;
        seed->hessian[j * rank + j] = (float)diagonal;
    }
}

static void move_chunk(void *context, size_t index, size_t thread)
{
    const group *job = context;
    const ds_seed *seed = &job->seeds[index / job->chunks];
    size_t chunk = index % job->chunks, rank = job->rank, first = chunk * CHUNK_PANELS;
    double uphill = 0;
    for (size_t i = first; i < first + chunk_of(seed->w, chunk).count; i++) {
        ds_descent_panel panel = {ds_panel(seed->w, i), ds_panel(seed->ahead, i), ds_panel(seed->gradient, i),
                                  job->descent->scratch + thread * 2 * rank * DS_LANES};
        uphill += job->vectors->relax(panel, seed->hessian, rank);
    }
    seed->uphill[chunk] = uphill;
}

static void end_step(const group *job, ds_seed *seed)
{
    size_t rank = job->rank;
    const float *gram = seed->weights + gram_row(job, seed) * rank;
    /* ‖S − YYᵀ‖² = ‖S‖² + 2g·Y − ‖G‖² */
    const ds_rbf *kernel = job->descent->kernel;
    double residual = kernel->squares, uphill = 0;
    for (size_t j = 0; j < rank; j++)
        residual += 2 * column_total(job, seed, j);
    for (size_t i = 0; i < rank * rank; i++)
        residual -= (double)gram[i] * gram[i];
    seed->explained = 1 - residual / kernel->variation;
    for (size_t chunk = 0; chunk < job->chunks; chunk++)
        uphill += seed->uphill[chunk];
    bool restart = seed->steps < DAMPED_STEPS || uphill > 0;
    seed->momentum_steps = restart ? 0 : seed->momentum_steps + 1;
    seed->steps++;
}

double ds_descent_explained(const ds_descent *descent)
{
    double sum = 0;
    for (size_t i = 0; i < descent->count; i++)
        sum += descent->seeds[i].explained;
    return sum / (double)descent->count;
}

bool ds_descent_multiply(ds_descent *descent, bool ahead, ds_error *err)
{
    ds_panels in[DS_MAX_SEEDS], out[DS_MAX_SEEDS];
    for (size_t i = 0; i < descent->count; i++) {
        in[i] = ahead ? descent->seeds[i].ahead : descent->seeds[i].w;
        out[i] = descent->seeds[i].gradient;
    }
    return ds_rbf_multiply(descent->kernel, descent->count, out, in, err);
}

static bool step_group(ds_descent *descent, group *job, size_t count, ds_error *err)
{
    ds_pool *pool = descent->kernel->distances->pool;
    ds_pool_run(pool, count * job->chunks, look_ahead, job);
    ds_pool_run(pool, count, gather_weights, job);
    if (descent->factor.width == 0 && !ds_descent_multiply(descent, true, err))
        return false;
    ds_pool_run(pool, count * job->chunks, find_gradient, job);
    for (size_t i = 0; i < count; i++)
        make_hessian(job, &job->seeds[i]);
    ds_pool_run(pool, count * job->chunks, move_chunk, job);
    for (size_t i = 0; i < count; i++)
        end_step(job, &job->seeds[i]);
    double work = ds_plan_step_work(job->seeds->w.count * DS_LANES, job->rank, gram_row(job, job->seeds));
    return ds_rbf_spend(descent->kernel, (double)count * work, err);
}

bool ds_descent_advance(ds_descent *descent, size_t steps, ds_error *err)
{
    const ds_distances *distances = descent->kernel->distances;
    ds_panels shape = descent->seeds->w;
    group job = {descent, distances->vectors, NULL, shape.width, ds_pieces(shape.count, CHUNK_PANELS)};
    /* One seed alone stays in the cache. Several go together to share S, or to give every thread work. */
    size_t threads = ds_pool_threads(distances->pool);
    bool alone = descent->factor.width > 0 && (threads == 1 || job.chunks >= 8 * threads);
    size_t together = alone ? 1 : descent->count;
    for (size_t first = 0; first < descent->count; first += together) {
        job.seeds = descent->seeds + first;
        for (size_t step = 0; step < steps; step++)
            if (!step_group(descent, &job, together, err))
                return false;
    }
    return true;
}

bool ds_descent_start(ds_descent *descent, const ds_panels *w, size_t steps, ds_arena *arena, ds_error *err)
{
    size_t rank = w->width, rows = w->count * DS_LANES, chunks = ds_pieces(w->count, CHUNK_PANELS);
    size_t cells = (descent->factor.width + 2 * rank) * rank, count = descent->count;
    size_t threads = ds_pool_threads(descent->kernel->distances->pool);
    if (!(descent->seeds = ds_new(arena, ds_seed, count, err)) ||
        !(descent->scratch = ds_new(arena, float, threads * 2 * rank * DS_LANES, err)))
        return false;
    for (size_t i = 0; i < count; i++) {
        ds_seed *seed = &descent->seeds[i];
        *seed = (ds_seed){.w = w[i], .steps = steps};
        if (!ds_panels_new(&seed->ahead, rows, rank, arena, err) ||
            !ds_panels_new(&seed->gradient, rows, rank, arena, err) ||
            !ds_panels_new(&seed->correction, rows, rank, arena, err) ||
            !(seed->crossed = ds_new(arena, float, (chunks * cells) + DS_LANES, err)) ||
            !(seed->weights = ds_new(arena, float, cells + DS_LANES, err)) ||
            !(seed->hessian = ds_new(arena, float, (rank * rank), err)) ||
            !(seed->by_column = ds_new(arena, double, 2 * rank * chunks, err)) ||
            !(seed->uphill = ds_new(arena, double, chunks, err)))
            return false;
        seed->correction.width = 0;
    }
    return true;
}
