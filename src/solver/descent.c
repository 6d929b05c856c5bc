/* A step from W, with k steps since the last restart:
 *   Y = max(W + k/(k+3)·(W − W before), tiny), G = YᵀY, g = YG − SY, H = 1.6·G;
 *   each row moves by a d that reduces g·d + ½dᵀHd over Y + d ≥ 0;
 *   k returns to 0 if the move went uphill (O'Donoghue and Candès 2015).
 * That takes three passes over the images. A calm seed on a sketch makes them one, a chunk at a time while it
 * is in the cache, on the guess that neither H nor k will need mending. */
#include "solver/descent.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "solver/work.h"

enum { CHUNK_PANELS = 8, DAMPED_STEPS = 10 };

/* Near a minimum the curvature is at most 2G, and steps with momentum stay stable down to ¾ of that. */
static const float CURVATURE = 1.6F;
/* A row or column at exactly 0 would never return. */
static const float TINY = 1e-9F;

/* Some seeds at the same point of a step. A task is one seed, or one chunk of one seed. */
typedef struct {
    const ds_descent *descent;
    const ds_vectors *vectors;
    ds_seed *seeds;
    size_t count, rank, chunks;
    bool has_next_step;
} group;

static ds_panels chunk_of(ds_panels matrix, size_t chunk)
{
    return ds_panels_part(matrix, chunk * CHUNK_PANELS, CHUNK_PANELS);
}

static bool has_sketch(const ds_descent *descent)
{
    return descent->factor.width > 0;
}

/* Of F and E together. In `weights` and `crossed` their rows come first, and then those of G. */
static size_t sketch_width(const group *job, const ds_seed *seed)
{
    return job->descent->factor.width + seed->correction.width;
}

static float *gram_of(const group *job, const ds_seed *seed)
{
    return seed->weights + sketch_width(job, seed) * job->rank;
}

/* Makes a chunk of Y, and its part of FᵀY, EᵀY and G. */
static void look_ahead(const group *job, const ds_seed *seed, size_t chunk, size_t momentum_steps)
{
    size_t rank = job->rank;

    ds_panels ahead = chunk_of(seed->ahead, chunk);
    ds_panels w = chunk_of(seed->w, chunk);
    size_t drag = job->descent->is_eager ? 1 : 3;
    float momentum = (float)momentum_steps / (float)(momentum_steps + drag);
    for (size_t i = 0; i < ahead.count; i++)
        job->vectors->extrapolate(ds_panel(ahead, i), ds_panel(w, i), rank, momentum, TINY);

    ds_panels factor = chunk_of(job->descent->factor, chunk);
    float *crossed = seed->crossed + chunk * (sketch_width(job, seed) + rank) * rank;
    job->vectors->cross(crossed, factor, ahead, false);
    job->vectors->cross(crossed + factor.width * rank, chunk_of(seed->correction, chunk), ahead, false);
    job->vectors->cross(crossed + sketch_width(job, seed) * rank, ahead, ahead, true);
}

static void first_pass(void *context, size_t index, size_t thread)
{
    (void)thread;
    const group *job = context;
    const ds_seed *seed = &job->seeds[index / job->chunks];

    if (!seed->is_ahead)
        look_ahead(job, seed, index % job->chunks, seed->momentum_steps);
}

/* Adds up the chunks, a line of weights at a time. */
static void gather_weights(void *context, size_t index, size_t thread)
{
    (void)thread;
    const group *job = context;
    const ds_seed *seed = &job->seeds[index];
    size_t rank = job->rank;
    size_t negative = sketch_width(job, seed) * rank;
    size_t cells = negative + rank * rank;

    for (size_t first = 0; first < cells; first += DS_LANES) {
        double sums[DS_LANES] = {0};
        for (size_t chunk = 0; chunk < job->chunks; chunk++)
            for (size_t i = 0; i < DS_LANES; i++)
                sums[i] += seed->crossed[chunk * cells + first + i];

        for (size_t i = 0; i < DS_LANES; i++)
            seed->weights[first + i] = (float)(first + i < negative ? -sums[i] : sums[i]);
    }

    float *gram = gram_of(job, seed);
    for (size_t i = 0; i < rank; i++)
        for (size_t j = 0; j < i; j++)
            gram[j * rank + i] = gram[i * rank + j];
}

/* g = −F·FᵀY − E·EᵀY + YG */
static void gradient_from_sketch(const group *job, const ds_seed *seed, size_t panel)
{
    const ds_panels parts[] = {job->descent->factor, seed->correction, seed->ahead};
    float *out = ds_panel(seed->gradient, panel);
    ds_weights weights = {seed->weights, 1, job->rank};

    for (size_t i = 0; i < DS_COUNT(parts); i++) {
        if (parts[i].width > 0)
            job->vectors->combine(out, job->rank, ds_panel(parts[i], panel), parts[i].width, weights, i > 0);
        weights.values += parts[i].width * job->rank;
    }
}

/* g = −SY + YG, where `gradient` holds SY. */
static void gradient_from_product(const group *job, const ds_seed *seed, size_t panel)
{
    float *out = ds_panel(seed->gradient, panel);
    for (size_t i = 0; i < job->rank * DS_LANES; i++)
        out[i] = -out[i];

    ds_weights gram = {gram_of(job, seed), 1, job->rank};
    job->vectors->combine(out, job->rank, ds_panel(seed->ahead, panel), job->rank, gram, true);
}

static void find_gradient(const group *job, const ds_seed *seed, size_t chunk)
{
    size_t rank = job->rank;

    double *sums = seed->by_column + chunk * 2 * rank;
    memset(sums, 0, 2 * rank * sizeof *sums);

    size_t first = chunk * CHUNK_PANELS;
    for (size_t panel = first; panel < first + chunk_of(seed->w, chunk).count; panel++) {
        if (has_sketch(job->descent))
            gradient_from_sketch(job, seed, panel);
        else if (!job->descent->observed)
            gradient_from_product(job, seed, panel);

        const float *gradient = ds_panel(seed->gradient, panel);
        job->vectors->pair(sums, gradient, ds_panel(seed->ahead, panel), rank);
        job->vectors->pair(sums + rank, gradient, gradient, rank);
    }
}

static void second_pass(void *context, size_t index, size_t thread)
{
    (void)thread;
    const group *job = context;
    const ds_seed *seed = &job->seeds[index / job->chunks];

    if (!seed->is_calm)
        find_gradient(job, seed, index % job->chunks);
}

static double total_of_chunks(const group *job, const ds_seed *seed, size_t entry)
{
    double sum = 0;
    for (size_t chunk = 0; chunk < job->chunks; chunk++)
        sum += seed->by_column[chunk * 2 * job->rank + entry];
    return sum;
}

/* A column that moves far beside its own length diverges when the rank is above that of S. */
static double curvature_for_safe_step(const group *job, const ds_seed *seed, size_t column)
{
    const double lengths_per_step = 0.25;
    double squares = gram_of(job, seed)[column * job->rank + column];

    return sqrt(total_of_chunks(job, seed, job->rank + column) / squares) / lengths_per_step;
}

static void make_hessian(const group *job, const ds_seed *seed)
{
    const double least_curvature = 1e-9;
    size_t rank = job->rank;
    const float *gram = gram_of(job, seed);

    for (size_t i = 0; i < rank * rank; i++)
        seed->hessian[i] = CURVATURE * gram[i];

    for (size_t j = 0; j < rank; j++) {
        double squares = gram[j * rank + j];
        double diagonal = CURVATURE * squares + least_curvature;

        if (seed->steps > 0 && !seed->is_calm)
            diagonal = fmax(diagonal, curvature_for_safe_step(job, seed, j));

        /* Full steps from a random start leave dead columns. */
        if (seed->steps < DAMPED_STEPS)
            diagonal += squares * (double)(DAMPED_STEPS - seed->steps) / 2;

        seed->hessian[j * rank + j] = (float)diagonal;
    }
}

static void move_chunk(const group *job, const ds_seed *seed, size_t chunk, size_t thread)
{
    size_t first = chunk * CHUNK_PANELS;

    double uphill = 0;
    for (size_t i = first; i < first + chunk_of(seed->w, chunk).count; i++) {
        ds_descent_panel panel = {
            .w = ds_panel(seed->w, i),
            .ahead = ds_panel(seed->ahead, i),
            .gradient = ds_panel(seed->gradient, i),
            .scratch = job->descent->scratch + thread * 2 * job->rank * DS_LANES,
        };
        uphill += job->vectors->relax(panel, seed->hessian, job->rank);
    }
    seed->uphill[chunk] = uphill;
}

static void third_pass(void *context, size_t index, size_t thread)
{
    const group *job = context;
    const ds_seed *seed = &job->seeds[index / job->chunks];
    size_t chunk = index % job->chunks;

    if (seed->is_calm)
        find_gradient(job, seed, chunk);
    move_chunk(job, seed, chunk, thread);
    if (seed->is_calm && job->has_next_step)
        look_ahead(job, seed, chunk, seed->momentum_steps + 1);
}

static bool has_calmed(const group *job, const ds_seed *seed)
{
    const double margin = 4;
    if (!has_sketch(job->descent) || seed->steps < DAMPED_STEPS)
        return false;

    for (size_t j = 0; j < job->rank; j++) {
        double curvature = CURVATURE * gram_of(job, seed)[j * job->rank + j];
        if (!(margin * curvature_for_safe_step(job, seed, j) < curvature))
            return false;
    }
    return true;
}

/* ‖S − YYᵀ‖² = ‖S‖² + 2g·Y − ‖G‖² */
static double residual_ahead(const group *job, const ds_seed *seed)
{
    const float *gram = gram_of(job, seed);
    double residual = job->descent->kernel->moments.squares;

    for (size_t j = 0; j < job->rank; j++)
        residual += 2 * total_of_chunks(job, seed, j);
    for (size_t i = 0; i < job->rank * job->rank; i++)
        residual -= (double)gram[i] * gram[i];
    return residual;
}

static void end_step(const group *job, ds_seed *seed)
{
    const ds_descent *descent = job->descent;
    if (descent->observed)
        seed->explained = 1 - seed->misfit.squares / descent->observed->moments.variation;
    else
        seed->explained = 1 - residual_ahead(job, seed) / descent->kernel->moments.variation;

    double uphill = 0;
    for (size_t chunk = 0; chunk < job->chunks; chunk++)
        uphill += seed->uphill[chunk];

    if (seed->steps < DAMPED_STEPS || uphill > 0)
        seed->momentum_steps = 0;
    else
        seed->momentum_steps++;
    seed->steps++;

    /* What the caller does between two runs of steps may end the calm. */
    seed->is_ahead = job->has_next_step && seed->is_calm && seed->momentum_steps > 0;
    seed->is_calm = job->has_next_step && has_calmed(job, seed);
}

static bool multiply_ahead(const group *job, ds_error *err)
{
    ds_panels in[DS_MAX_SEEDS], out[DS_MAX_SEEDS];
    for (size_t i = 0; i < job->count; i++) {
        in[i] = job->seeds[i].ahead;
        out[i] = job->seeds[i].gradient;
    }
    return ds_operator_multiply(job->descent->kernel, job->count, out, in, err);
}

/* Pairs that were not observed at random can make a row's curvature far higher than guessed. Steps then swing
 * to and fro, which only a rise of the objective shows. */
static bool find_misfits(const group *job, ds_error *err)
{
    const double more_caution = 1.5, rounding_share = 1e-5;
    const ds_descent *descent = job->descent;
    const ds_observed *observed = descent->observed;
    double rounding = rounding_share * sqrt(observed->moments.variation / (double)observed->entries);

    for (size_t i = 0; i < job->count; i++) {
        ds_seed *seed = &job->seeds[i];
        double before = seed->misfit.objective;
        seed->misfit = ds_misfit_gradient(&descent->misfit, seed->ahead, seed->gradient, seed->caution);

        if (seed->steps > 0 && seed->misfit.objective > before + rounding) {
            seed->caution *= more_caution;
            seed->momentum_steps = 0;
        }
    }

    double work = ds_plan_pairs_work(observed->count, job->rank);
    return ds_meter_spend(descent->kernel->meter, (double)job->count * work, err);
}

/* Puts in `gradient` what the kernel itself must supply. */
static bool consult_kernel(const group *job, ds_error *err)
{
    if (job->descent->observed)
        return find_misfits(job, err);
    if (!has_sketch(job->descent))
        return multiply_ahead(job, err);
    return true;
}

static bool step_group(group *job, ds_error *err)
{
    const ds_operator *kernel = job->descent->kernel;
    size_t tasks = job->count * job->chunks;

    ds_pool_run(kernel->pool, tasks, first_pass, job);
    ds_pool_run(kernel->pool, job->count, gather_weights, job);
    if (!consult_kernel(job, err))
        return false;
    ds_pool_run(kernel->pool, tasks, second_pass, job);

    for (size_t i = 0; i < job->count; i++)
        make_hessian(job, &job->seeds[i]);
    ds_pool_run(kernel->pool, tasks, third_pass, job);
    for (size_t i = 0; i < job->count; i++)
        end_step(job, &job->seeds[i]);

    double work = ds_plan_step_work(job->seeds->w.count * DS_LANES, job->rank, sketch_width(job, job->seeds));
    return ds_meter_spend(kernel->meter, (double)job->count * work, err);
}

/* One seed alone stays in the cache. Several go together to share S, or to give every thread work. */
static size_t seeds_in_group(const ds_descent *descent, size_t chunks)
{
    const size_t chunks_per_thread = 8;
    size_t threads = ds_pool_threads(descent->kernel->pool);

    if (!has_sketch(descent))
        return descent->count;
    if (threads > 1 && chunks < chunks_per_thread * threads)
        return descent->count;
    return 1;
}

bool ds_descent_advance(ds_descent *descent, size_t steps, ds_error *err)
{
    ds_panels shape = descent->seeds->w;
    group job = {
        .descent = descent,
        .vectors = descent->kernel->vectors,
        .rank = shape.width,
        .chunks = ds_pieces(shape.count, CHUNK_PANELS),
    };
    job.count = seeds_in_group(descent, job.chunks);

    for (size_t first = 0; first < descent->count; first += job.count) {
        job.seeds = descent->seeds + first;
        for (size_t step = 0; step < steps; step++) {
            job.has_next_step = step + 1 < steps;
            if (!step_group(&job, err))
                return false;
        }
    }
    return true;
}

double ds_descent_explained(const ds_descent *descent)
{
    double sum = 0;
    for (size_t i = 0; i < descent->count; i++)
        sum += descent->seeds[i].explained;
    return sum / (double)descent->count;
}

bool ds_descent_multiply(const ds_descent *descent, ds_error *err)
{
    ds_panels in[DS_MAX_SEEDS], out[DS_MAX_SEEDS];
    for (size_t i = 0; i < descent->count; i++) {
        in[i] = descent->seeds[i].w;
        out[i] = descent->seeds[i].gradient;
    }
    return ds_operator_multiply(descent->kernel, descent->count, out, in, err);
}

void ds_descent_drop_sketch(ds_descent *descent)
{
    descent->factor.width = 0;
    for (size_t i = 0; i < descent->count; i++)
        descent->seeds[i].correction.width = 0;
}

static bool allocate_seed(ds_seed *seed, size_t factor_width, ds_arena *arena, ds_error *err)
{
    size_t rank = seed->w.width;
    size_t chunks = ds_pieces(seed->w.count, CHUNK_PANELS);

    const ds_panels *like_w = ds_panels_new_set(3, seed->w.count * DS_LANES, rank, arena, err);
    if (!like_w)
        return false;
    seed->ahead = like_w[0];
    seed->gradient = like_w[1];
    seed->correction = like_w[2];
    seed->correction.width = 0;

    /* Weights are gathered in whole lines, which reach past their end. */
    size_t cells = (factor_width + 2 * rank) * rank;
    seed->crossed = ds_new(arena, float, (chunks * cells + DS_LANES), err);
    seed->weights = ds_new(arena, float, cells + DS_LANES, err);
    seed->hessian = ds_new(arena, float, (rank * rank), err);
    seed->by_column = ds_new(arena, double, (2 * rank * chunks), err);
    seed->uphill = ds_new(arena, double, chunks, err);
    return seed->crossed && seed->weights && seed->hessian && seed->by_column && seed->uphill;
}

bool ds_descent_start(ds_descent *descent, const ds_panels *w, size_t steps, ds_arena *arena, ds_error *err)
{
    size_t threads = ds_pool_threads(descent->kernel->pool);
    descent->scratch = ds_new(arena, float, (threads * 2 * w->width * DS_LANES), err);
    if (!descent->scratch)
        return false;

    if (descent->observed && !ds_misfit_start(&descent->misfit, descent->observed, w->width, arena, err))
        return false;

    descent->seeds = ds_few(arena, ds_seed, descent->count);
    for (size_t i = 0; i < descent->count; i++) {
        descent->seeds[i] = (ds_seed){.w = w[i], .steps = steps, .caution = 1};
        if (!allocate_seed(&descent->seeds[i], descent->factor.width, arena, err))
            return false;
    }
    return true;
}

bool ds_descent_run(ds_descent descent, const ds_panels *w, size_t steps_before, size_t steps, ds_error *err)
{
    size_t count = descent.count;
    bool ok = true;
    descent.count = 1;

    for (size_t seed = 0; ok && seed < count; seed++) {
        ds_arena arena = {0};
        ok = ds_descent_start(&descent, &w[seed], steps_before, &arena, err);
        if (ok)
            ok = ds_descent_advance(&descent, steps, err);
        ds_arena_free(&arena);
    }
    return ok;
}
