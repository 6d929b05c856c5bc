#include "solver/agreement.h"

#include <math.h>

#include "base/small.h"
#include "math/assign.h"

typedef struct {
    size_t rows, seeds, rank;
    const ds_panels *w;
    ds_pool *pool;
    double *means, *scales; /* seeds×rank; a scale is 1 over the centred column's length, or 0 */
    double *correlations;   /* rank×rank, of the last pair of seeds */
    ds_assigner *assigner;
} comparison;

static void describe_seed(void *context, size_t seed, size_t thread)
{
    (void)thread;
    const double rounding = 1e-13;
    const comparison *job = context;

    for (size_t j = 0; j < job->rank; j++) {
        double sum = 0, squares = 0;
        for (size_t row = 0; row < job->rows; row++) {
            double value = *ds_panels_at(job->w[seed], row, j);
            sum += value;
            squares += value * value;
        }

        double mean = sum / (double)job->rows;
        double centred = squares - sum * mean;
        job->means[seed * job->rank + j] = mean;
        job->scales[seed * job->rank + j] = centred > rounding * squares ? 1 / sqrt(centred) : 0;
    }
}

static double within(double value, double limit)
{
    return fmin(fmax(value, -limit), limit);
}

/* Pearson's r between the columns of two seeds. */
static bool correlate(const comparison *job, size_t a, size_t b, ds_error *err)
{
    size_t rank = job->rank;
    if (!ds_panels_cross(job->correlations, job->w[a], job->w[b], job->pool, err))
        return false;

    for (size_t i = 0; i < rank; i++) {
        for (size_t j = 0; j < rank; j++) {
            double *cell = &job->correlations[i * rank + j];
            double centred = *cell - (double)job->rows * job->means[a * rank + i] * job->means[b * rank + j];
            *cell = within(centred * job->scales[a * rank + i] * job->scales[b * rank + j], 1);
        }
    }
    return true;
}

/* For each column of seed a, its column of seed b. */
static bool match_columns(const comparison *job, size_t a, size_t b, int32_t *partner, ds_error *err)
{
    if (!correlate(job, a, b, err))
        return false;

    ds_assign(job->assigner, job->rank, job->rank, job->correlations, partner, NULL);
    return true;
}

static bool find_central(const comparison *job, size_t *central, ds_arena *arena, ds_error *err)
{
    double *totals = ds_few(arena, double, job->seeds);
    int32_t *partner = ds_few(arena, int32_t, job->rank);

    for (size_t a = 0; a < job->seeds; a++) {
        for (size_t b = 0; b < a; b++) {
            if (!match_columns(job, a, b, partner, err))
                return false;

            for (size_t i = 0; i < job->rank; i++) {
                double r = job->correlations[i * job->rank + (size_t)partner[i]];
                totals[a] += r;
                totals[b] += r;
            }
        }
    }

    *central = 0;
    for (size_t a = 1; a < job->seeds; a++)
        if (totals[a] > totals[*central])
            *central = a;
    return true;
}

static bool align_with_central(const comparison *job, const ds_seed_agreement *agreement, ds_error *err)
{
    for (size_t seed = 0; seed < job->seeds; seed++) {
        int32_t *partner = agreement->partner + seed * job->rank;

        if (seed == agreement->central) {
            for (size_t i = 0; i < job->rank; i++)
                partner[i] = (int32_t)i;
        } else if (!match_columns(job, agreement->central, seed, partner, err)) {
            return false;
        }
    }
    return true;
}

/* Per column the Fisher-z mean over all pairs of seeds, then the plain mean over columns. */
static bool find_stability(const comparison *job, ds_seed_agreement *agreement, ds_arena *arena,
                           ds_error *err)
{
    const double highest_r = 1 - 1e-7;
    size_t rank = job->rank;
    size_t pairs = job->seeds * (job->seeds - 1) / 2;
    if (pairs == 0)
        return true;

    double *z = ds_few(arena, double, rank);
    for (size_t a = 0; a < job->seeds; a++) {
        for (size_t b = 0; b < a; b++) {
            if (!correlate(job, a, b, err))
                return false;

            const int32_t *of_a = agreement->partner + a * rank;
            const int32_t *of_b = agreement->partner + b * rank;
            for (size_t i = 0; i < rank; i++)
                z[i] += atanh(within(job->correlations[(size_t)of_a[i] * rank + (size_t)of_b[i]], highest_r));
        }
    }

    agreement->stability = 0;
    for (size_t i = 0; i < rank; i++)
        agreement->stability += tanh(z[i] / (double)pairs) / (double)rank;
    return true;
}

static bool compare_seeds(comparison *job, ds_seed_agreement *agreement, ds_arena *arena, ds_error *err)
{
    job->correlations = ds_new(arena, double, (job->rank * job->rank), err);
    job->assigner = ds_assigner_new(job->rank, arena, err);
    if (!job->correlations || !job->assigner)
        return false;

    job->means = ds_few(arena, double, (job->seeds * job->rank));
    job->scales = ds_few(arena, double, (job->seeds * job->rank));
    ds_pool_run(job->pool, job->seeds, describe_seed, job);

    if (!find_central(job, &agreement->central, arena, err))
        return false;
    if (!align_with_central(job, agreement, err))
        return false;
    return find_stability(job, agreement, arena, err);
}

bool ds_agreement_measure(ds_seed_agreement *agreement, size_t rows, size_t seeds, const ds_panels *w,
                          ds_pool *pool, ds_arena *arena, ds_error *err)
{
    *agreement = (ds_seed_agreement){.stability = NAN, .partner = ds_few(arena, int32_t, (seeds * w->width))};

    ds_arena scratch = {0};
    comparison job = {.rows = rows, .seeds = seeds, .rank = w->width, .w = w, .pool = pool};
    bool ok = compare_seeds(&job, agreement, &scratch, err);

    ds_arena_free(&scratch);
    return ok;
}

double ds_harmonic_mean(double stability, double explained)
{
    if (isnan(stability))
        return NAN;
    if (stability > 0 && explained > 0)
        return 2 * stability * explained / (stability + explained);
    return 0;
}
