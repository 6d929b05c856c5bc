#include "solver/agreement.h"

#include <math.h>

#include "math/assign.h"

typedef struct {
    size_t rows, seeds, rank;
    const ds_panels *w;
    ds_pool *pool;
    double *means, *scales; /* seeds×rank; a scale is 1 over the centred column's length, or 0 */
    double *correlations;   /* rank×rank, of the last pair */
    double *totals;         /* per seed, and then per column */
    ds_assigner *assigner;
} comparison;

static void describe_seed(void *context, size_t seed, size_t thread)
{
    (void)thread;
    const comparison *job = context;
    for (size_t j = 0; j < job->rank; j++) {
        double sum = 0, squares = 0;
        for (size_t row = 0; row < job->rows; row++) {
            double value = *ds_panels_at(job->w[seed], row, j);
            sum += value;
            squares += value * value;
        }
        double mean = sum / (double)job->rows, centred = squares - sum * mean;
        job->means[seed * job->rank + j] = mean;
        job->scales[seed * job->rank + j] = centred > 1e-13 * squares ? 1 / sqrt(centred) : 0;
    }
}

/* Pearson's r between the columns of two seeds. With `partner`, their best assignment too. */
static bool correlate(const comparison *job, size_t a, size_t b, int32_t *partner, ds_error *err)
{
    size_t rank = job->rank;
    if (!ds_panels_cross(job->correlations, job->w[a], job->w[b], job->pool, err))
        return false;
    for (size_t i = 0; i < rank; i++) {
        for (size_t j = 0; j < rank; j++) {
            double *r = &job->correlations[i * rank + j];
            *r -= (double)job->rows * job->means[a * rank + i] * job->means[b * rank + j];
            *r = fmin(fmax(*r * job->scales[a * rank + i] * job->scales[b * rank + j], -1), 1);
        }
    }
    if (partner)
        ds_assign(job->assigner, rank, rank, job->correlations, partner, NULL);
    return true;
}

static bool find_central(const comparison *job, ds_seed_agreement *agreement, ds_error *err)
{
    for (size_t a = 0; a < job->seeds; a++) {
        for (size_t b = 0; b < a; b++) {
            if (!correlate(job, a, b, agreement->partner, err))
                return false;
            for (size_t i = 0; i < job->rank; i++) {
                double r = job->correlations[i * job->rank + (size_t)agreement->partner[i]];
                job->totals[a] += r;
                job->totals[b] += r;
            }
        }
    }
    for (size_t a = 0; a < job->seeds; a++)
        if (job->totals[a] > job->totals[agreement->central])
            agreement->central = a;
    for (size_t a = 0; a < job->seeds; a++) {
        int32_t *partner = agreement->partner + a * job->rank;
        for (size_t i = 0; i < job->rank; i++)
            partner[i] = (int32_t)i;
        if (a != agreement->central && !correlate(job, agreement->central, a, partner, err))
            return false;
    }
    return true;
}

/* Per column the Fisher-z mean over all pairs of seeds, then the plain mean over columns. */
static bool find_stability(const comparison *job, ds_seed_agreement *agreement, ds_error *err)
{
    const double most = 1 - 1e-7;
    size_t rank = job->rank, pairs = job->seeds * (job->seeds - 1) / 2;
    double *z = job->totals + job->seeds;
    for (size_t a = 0; a < job->seeds; a++) {
        for (size_t b = 0; b < a; b++) {
            if (!correlate(job, a, b, NULL, err))
                return false;
            const int32_t *of_a = agreement->partner + a * rank, *of_b = agreement->partner + b * rank;
            for (size_t i = 0; i < rank; i++)
                z[i] += atanh(
                    fmin(fmax(job->correlations[(size_t)of_a[i] * rank + (size_t)of_b[i]], -most), most));
        }
    }
    agreement->stability = pairs ? 0 : NAN;
    for (size_t i = 0; pairs && i < rank; i++)
        agreement->stability += tanh(z[i] / (double)pairs) / (double)rank;
    return true;
}

bool ds_agreement_measure(ds_seed_agreement *agreement, size_t rows, size_t seeds, const ds_panels *w,
                          ds_pool *pool, ds_arena *arena, ds_error *err)
{
    size_t rank = w->width, columns = seeds * rank;
    comparison job = {.rows = rows, .seeds = seeds, .rank = rank, .w = w, .pool = pool};
    *agreement = (ds_seed_agreement){.partner = ds_new(arena, int32_t, columns, err)};
    ds_arena scratch = {0};
    bool ok = agreement->partner && (job.means = ds_new(&scratch, double, columns, err)) &&
              (job.scales = ds_new(&scratch, double, columns, err)) &&
              (job.correlations = ds_new(&scratch, double, (rank * rank), err)) &&
              (job.totals = ds_new(&scratch, double, seeds + rank, err)) &&
              (job.assigner = ds_assigner_new(rank, &scratch, err));
    if (ok)
        ds_pool_run(pool, seeds, describe_seed, &job);
    ok = ok && find_central(&job, agreement, err) && find_stability(&job, agreement, err);
    ds_arena_free(&scratch);
    return ok;
}

double ds_harmonic_mean(double stability, double explained)
{
    if (isnan(stability))
        return NAN;
    return stability > 0 && explained > 0 ? 2 * stability * explained / (stability + explained) : 0;
}
