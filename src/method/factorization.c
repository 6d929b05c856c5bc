/* On principal axes the total covariance T is diagonal and Wc = T − B, so a grouping costs only its means. */
#include "method/factorization.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "math/blas.h"
#include "math/components.h"
#include "math/inference.h"

/* A variance below this share of the total is rounding. */
static const double NEGLIGIBLE = 1e-9;

bool ds_responses_make(ds_responses *responses, double *values, size_t rows, size_t units,
                       const uint32_t *group_of, size_t groups, ds_arena *arena, ds_error *err)
{
    size_t axes = DS_MIN(rows, units);
    double *x = ds_new(arena, double, (rows * axes), err);
    double *variances = ds_new(arena, double, axes, err);
    if (!x || !variances || !ds_principal_components(values, rows, units, axes, axes, x, err))
        return false;

    for (size_t i = 0; i < rows; i++)
        for (size_t k = 0; k < axes; k++)
            variances[k] += x[i * axes + k] * x[i * axes + k] / (double)rows;
    *responses = (ds_responses){rows, axes, units, x, variances, groups, group_of};
    return true;
}

bool ds_responses_shuffle(const ds_responses *responses, ds_random *random, ds_responses *shuffled,
                          ds_arena *arena, ds_error *err)
{
    uint32_t *labels = ds_arena_copy(arena, responses->group_of, responses->rows * sizeof *labels, err);
    if (!labels)
        return false;

    ds_random_shuffle(random, labels, responses->rows);
    *shuffled = *responses;
    shuffled->group_of = labels;
    return true;
}

void ds_keep_columns(double *x, size_t rows, size_t columns, size_t count)
{
    for (size_t i = 1; i < rows; i++)
        memmove(x + i * count, x + i * columns, count * sizeof *x);
}

void ds_responses_truncate(ds_responses *responses, size_t count)
{
    if (count >= responses->axes)
        return;

    ds_keep_columns(responses->x, responses->rows, responses->axes, count);
    responses->axes = count;
    responses->units = count;
}

double ds_responses_bytes(size_t rows, size_t units)
{
    /* There are fewer groups than rows, so what is kept for each group is counted for each row. */
    double axes = (double)DS_MIN(rows, units);
    double of_rows = (double)rows * ((double)units + 4 * axes + 4);
    double blocks = DS_RESPONSES_BLOCK * (axes + DS_RESPONSES_BLOCK);
    return (of_rows + 6 * axes * axes + blocks) * sizeof(double);
}

void ds_group_means(const ds_responses *responses, const uint32_t *fold_of, uint32_t fold, double *means,
                    double *sizes)
{
    size_t axes = responses->axes;
    memset(means, 0, responses->groups * axes * sizeof *means);
    memset(sizes, 0, responses->groups * sizeof *sizes);

    for (size_t i = 0; i < responses->rows; i++) {
        if (fold_of && fold_of[i] == fold)
            continue;
        size_t group = responses->group_of[i];
        sizes[group]++;
        for (size_t k = 0; k < axes; k++)
            means[group * axes + k] += responses->x[i * axes + k];
    }

    for (size_t group = 0; group < responses->groups; group++)
        for (size_t k = 0; sizes[group] > 0 && k < axes; k++)
            means[group * axes + k] /= sizes[group];
}

typedef struct {
    double *means;
    double *z;       /* groups × axes, such that B = ZᵀZ */
    size_t count;    /* of eigenpairs */
    double *values;  /* rising */
    double *vectors; /* count × axes, of any length */
} between;

static bool find_between(const ds_responses *r, between *b, ds_arena *arena, ds_error *err)
{
    size_t axes = r->axes;
    size_t groups = r->groups;
    size_t count = DS_MIN(axes, groups);
    bool is_wide = groups < axes;
    double *sizes = ds_new(arena, double, groups, err);
    double *gram = ds_new(arena, double, (count * count), err);
    *b = (between){.means = ds_new(arena, double, (groups * axes), err),
                   .z = ds_new(arena, double, (groups * axes), err),
                   .count = count,
                   .values = ds_new(arena, double, count, err),
                   .vectors = is_wide ? ds_new(arena, double, (count * axes), err) : gram};
    if (!sizes || !gram || !b->means || !b->z || !b->values || !b->vectors)
        return false;

    ds_group_means(r, NULL, 0, b->means, sizes);
    for (size_t group = 0; group < groups; group++) {
        double weight = sqrt(sizes[group] / (double)r->rows);
        for (size_t k = 0; k < axes; k++)
            b->z[group * axes + k] = weight * b->means[group * axes + k];
    }

    ds_dgemm(is_wide ? DS_A_BT : DS_AT_B, count, count, DS_MAX(axes, groups), 1, b->z, axes, b->z, axes, 0,
             gram, count);
    if (!ds_symmetric_eigen(count, gram, b->values, err))
        return false;
    if (is_wide)
        ds_dgemm(DS_A_B, count, axes, groups, 1, gram, count, b->z, axes, 0, b->vectors, axes);
    return true;
}

/* Σ weights[k]·v[k]², with weights of 1 for NULL. */
static double squares(const double *v, const double *weights, size_t count)
{
    double sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += (weights ? weights[k] : 1) * v[k] * v[k];
    return sum;
}

static double clamp_share(double value)
{
    return isnan(value) ? NAN : fmin(fmax(value, 0), 1);
}

typedef struct {
    size_t size;
    double of_means, of_rows; /* B's and T's variance in it */
} subspace;

static subspace find_subspace(const ds_responses *r, const between *b, double wanted)
{
    subspace found = {0};
    do {
        size_t next = b->count - 1 - found.size;
        const double *vector = b->vectors + next * r->axes;
        found.of_means += b->values[next];
        found.of_rows += squares(vector, r->variances, r->axes) / squares(vector, NULL, r->axes);
        found.size++;
    } while (found.size < b->count && found.of_means < wanted);
    return found;
}

/* Of Wc and B. */
static double covariance_cosine(const ds_responses *r, const between *b)
{
    double t_dot_b = 0;
    for (size_t group = 0; group < r->groups; group++)
        t_dot_b += squares(b->z + group * r->axes, r->variances, r->axes);

    double t_dot_t = squares(r->variances, NULL, r->axes);
    double b_dot_b = squares(b->values, NULL, b->count);
    return (t_dot_b - b_dot_b) / sqrt((t_dot_t - 2 * t_dot_b + b_dot_b) * b_dot_b);
}

static void measure(const ds_responses *r, const between *b, double share, double *metrics)
{
    double trace = squares(b->z, NULL, r->groups * r->axes);
    double total = 0;
    for (size_t k = 0; k < r->axes; k++)
        total += r->variances[k];

    for (size_t i = 0; i < DS_METRIC_COUNT; i++)
        metrics[i] = NAN;
    metrics[DS_INVARIANCE] = clamp_share(trace / total);
    metrics[DS_DIMENSIONALITY] = total * total / squares(r->variances, NULL, r->axes);
    metrics[DS_SUBSPACE_SIZE] = 0;
    metrics[DS_TOTAL_VARIANCE] = total;
    if (trace <= NEGLIGIBLE * total)
        return;

    subspace inside = find_subspace(r, b, (share - NEGLIGIBLE) * trace);
    metrics[DS_SUBSPACE_SIZE] = (double)inside.size;
    metrics[DS_SUBSPACE_INVARIANCE] = clamp_share(inside.of_means / inside.of_rows);
    if (total - trace <= NEGLIGIBLE * total)
        return;

    metrics[DS_FACTORIZATION] = clamp_share(1 - (inside.of_rows - inside.of_means) / (total - trace));
    metrics[DS_COVARIANCE_FACTORIZATION] = clamp_share(1 - covariance_cosine(r, b));
}

bool ds_factorization(const ds_responses *responses, double share, double *metrics, ds_error *err)
{
    ds_arena arena = {0};
    between b;
    bool ok = find_between(responses, &b, &arena, err);
    if (ok)
        measure(responses, &b, share, metrics);
    ds_arena_free(&arena);
    return ok;
}

bool ds_factorization_shuffled(const ds_responses *responses, double share, size_t shuffles, uint64_t seed,
                               double *metrics, double *each, ds_error *err)
{
    ds_moments sums[DS_METRIC_COUNT] = {{0}};
    ds_random random = ds_random_start(seed, 0);
    ds_responses shuffled = *responses;
    ds_arena last = {0}; /* holds the labels, which each shuffle takes from the one before */

    bool ok = true;
    for (size_t s = 0; ok && s < shuffles; s++) {
        ds_arena next = {0};
        ok = ds_responses_shuffle(&shuffled, &random, &shuffled, &next, err);
        ds_arena_free(&last);
        last = next;

        if (ok)
            ok = ds_factorization(&shuffled, share, metrics, err);
        each[s] = metrics[DS_FACTORIZATION];
        for (size_t i = 0; ok && i < DS_METRIC_COUNT; i++)
            ds_moments_add(&sums[i], metrics[i]);
    }
    ds_arena_free(&last);

    for (size_t i = 0; i < DS_METRIC_COUNT; i++)
        metrics[i] = ds_moments_mean(sums[i]);
    return ok;
}

/* To length 1, or to 0 for an eigenvalue that is rounding. */
static void normalise_vectors(const between *b, size_t axes)
{
    for (size_t j = 0; j < b->count; j++) {
        double *vector = b->vectors + j * axes;
        bool is_real = b->values[j] > b->values[b->count - 1] * (double)axes * DBL_EPSILON;
        double scale = is_real ? 1 / sqrt(squares(vector, NULL, axes)) : 0;
        for (size_t k = 0; k < axes; k++)
            vector[k] *= scale;
    }
}

static double *turn_means(const ds_responses *r, ds_arena *arena, ds_error *err)
{
    size_t axes = r->axes;
    size_t groups = r->groups;
    between b;
    if (!find_between(r, &b, arena, err))
        return NULL;
    normalise_vectors(&b, axes);

    double *within = ds_new(arena, double, (axes * axes), err);
    double *values = ds_new(arena, double, axes, err);
    double *scores = ds_new(arena, double, (groups * b.count), err);
    double *x = ds_arena_copy(arena, r->x, r->rows * axes * sizeof *x, err);
    if (!within || !values || !scores || !x)
        return NULL;

    for (size_t k = 0; k < axes; k++)
        within[k * axes + k] = r->variances[k];
    ds_dgemm(DS_AT_B, axes, axes, groups, -1, b.z, axes, b.z, axes, 1, within, axes);
    if (!ds_symmetric_eigen(axes, within, values, err))
        return NULL;

    /* Both lists of eigenvectors rise, so their ends correspond. The means become their own change. */
    ds_dgemm(DS_A_BT, groups, b.count, axes, 1, b.means, axes, b.vectors, axes, 0, scores, b.count);
    ds_dgemm(DS_A_B, groups, axes, b.count, 1, scores, b.count, within + (axes - b.count) * axes, axes, -1,
             b.means, axes);
    for (size_t i = 0; i < r->rows; i++)
        for (size_t k = 0; k < axes; k++)
            x[i * axes + k] += b.means[r->group_of[i] * axes + k];
    return x;
}

bool ds_lesion(const ds_responses *responses, ds_responses *lesioned, ds_arena *arena, ds_error *err)
{
    ds_arena scratch = {0};
    double *x = turn_means(responses, &scratch, err);
    bool ok = x && ds_responses_make(lesioned, x, responses->rows, responses->axes, responses->group_of,
                                     responses->groups, arena, err);
    lesioned->units = responses->units;
    ds_arena_free(&scratch);
    return ok;
}
