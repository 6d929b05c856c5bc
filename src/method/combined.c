#include "method/combined.h"

#include "base/random.h"
#include "base/small.h"
#include "table/stats.h"

enum { RESAMPLES = 1000, SPLITS = 100, LEAST_TESTED = 3 };

/* A metric with less than this share of its variance apart from accuracy gets no weight. */
static const double NOTHING_NEW = 1e-10;

typedef struct {
    const ds_networks *networks;
    uint32_t *order; /* the training networks first */
    size_t training;
    double *predicted, *actual;
} split;

static double co_moment(const split *s, const double *a, const double *b)
{
    double mean = 0;
    for (size_t i = 0; i < s->training; i++)
        mean += a[s->order[i]] / (double)s->training;

    /* About one of its values, so that a constant gives exactly 0. */
    double origin = b[s->order[0]];
    double sum = 0;
    for (size_t i = 0; i < s->training; i++)
        sum += (a[s->order[i]] - mean) * (b[s->order[i]] - origin);
    return sum;
}

/* Least squares on the training networks, and ρ on the others. */
static bool test_split(const split *s, bool with_metric, ds_moments *sum, ds_error *err)
{
    const ds_networks *n = s->networks;
    double of_accuracy = co_moment(s, n->accuracy, n->accuracy);
    double slope = 0;
    double overlap = 0;
    if (of_accuracy > 0) {
        slope = co_moment(s, n->score, n->accuracy) / of_accuracy;
        overlap = co_moment(s, n->metric, n->accuracy) / of_accuracy;
    }

    double of_metric = co_moment(s, n->metric, n->metric);
    double apart = of_metric - overlap * overlap * of_accuracy;
    double weight = 0;
    if (with_metric && apart > NOTHING_NEW * of_metric)
        weight = (co_moment(s, n->score, n->metric) - overlap * slope * of_accuracy) / apart;

    size_t tested = n->count - s->training;
    for (size_t i = 0; i < tested; i++) {
        size_t at = s->order[s->training + i];
        s->predicted[i] = (slope - weight * overlap) * n->accuracy[at] + weight * n->metric[at];
        s->actual[i] = n->score[at];
    }

    ds_correlation rho;
    if (!ds_spearman(s->predicted, s->actual, tested, &rho, err))
        return false;
    ds_moments_add(sum, rho.r);
    return true;
}

bool ds_combined_regression(const ds_networks *networks, uint64_t seed, ds_combined *result, ds_error *err)
{
    size_t count = networks->count;
    size_t tested = DS_MAX((count + 2) / 5, (size_t)LEAST_TESTED);
    ds_arena arena = {0};
    split s = {networks, ds_few(&arena, uint32_t, count), count - tested, ds_few(&arena, double, tested),
               ds_few(&arena, double, tested)};
    for (size_t i = 0; i < count; i++)
        s.order[i] = (uint32_t)i;

    ds_moments with = {0};
    ds_moments without = {0};
    ds_random random = ds_random_start(seed, 1);
    size_t splits = count >= DS_COMBINED_LEAST_NETWORKS ? SPLITS : 0;
    bool ok = true;
    for (size_t i = 0; ok && i < splits; i++) {
        ds_random_shuffle(&random, s.order, count);
        ok = test_split(&s, true, &with, err);
        if (ok)
            ok = test_split(&s, false, &without, err);
    }

    ds_arena_free(&arena);
    *result = (ds_combined){ds_moments_mean(with), ds_moments_mean(without)};
    return ok;
}

bool ds_bootstrap_rho(const ds_networks *networks, uint64_t seed, ds_interval *interval, ds_error *err)
{
    ds_arena arena = {0};
    double *x = ds_few(&arena, double, networks->count);
    double *y = ds_few(&arena, double, networks->count);
    double *values = ds_few(&arena, double, RESAMPLES);

    ds_random random = ds_random_start(seed, 0);
    bool ok = true;
    for (size_t r = 0; ok && r < RESAMPLES; r++) {
        for (size_t i = 0; i < networks->count; i++) {
            uint32_t drawn = ds_random_below(&random, (uint32_t)networks->count);
            x[i] = networks->metric[drawn];
            y[i] = networks->score[drawn];
        }
        ds_correlation rho = {0};
        ok = ds_spearman(x, y, networks->count, &rho, err);
        values[r] = rho.r;
    }

    size_t defined = ds_sort_numbers(values, RESAMPLES);
    *interval = (ds_interval){ds_quantile(values, defined, DS_ALPHA / 2),
                              ds_quantile(values, defined, 1 - DS_ALPHA / 2)};
    ds_arena_free(&arena);
    return ok;
}
