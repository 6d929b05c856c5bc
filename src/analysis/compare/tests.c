/* The test of one comparison: of its groups' means or, if each has one network, of their spread. */
#include <math.h>

#include "analysis/common/across.h"
#include "analysis/compare/compare.h"
#include "base/hash.h"
#include "base/random.h"
#include "table/stats.h"

enum { RESAMPLES = 10000 };

/* The same values in another order must count as a tie. */
static const double TIE = 1e-9;

typedef struct {
    double *values;
    size_t count;
} sample;

static ds_moments resample(sample from, ds_random *random)
{
    ds_moments moments = {0};
    for (size_t i = 0; i < from.count; i++)
        ds_moments_add(&moments, from.values[ds_random_below(random, (uint32_t)from.count)]);
    return moments;
}

/* The paper's: equal variances for F, and an interval from resampling within groups. */
static bool test_as_published(ds_run *run, ds_comparison *c, const sample *samples, ds_random *random)
{
    bool is_of_two = c->count == 2;
    if (is_of_two)
        c->effect.test = ds_welch_test(c->groups[0], c->groups[1]);
    else
        c->effect.test = ds_anova_test(c->groups, c->count);

    ds_moments *drawn = ds_few(run->arena, ds_moments, c->count);
    double *effects = ds_new(run->arena, double, RESAMPLES, run->err);
    if (!effects)
        return false;

    for (size_t i = 0; i < RESAMPLES; i++) {
        for (size_t g = 0; g < c->count; g++)
            drawn[g] = resample(samples[g], random);
        effects[i] = is_of_two ? ds_hedges_g(drawn[0], drawn[1]) : ds_omega_squared(drawn, c->count);
    }

    size_t count = ds_sort_numbers(effects, RESAMPLES);
    c->effect.interval =
        (ds_interval){ds_quantile(effects, count, 0.025), ds_quantile(effects, count, 0.975)};
    return true;
}

/* Reorders the values. */
static ds_moments draw_without_replacement(sample from, size_t count, ds_random *random)
{
    ds_moments drawn = {0};
    for (size_t i = 0; i < count; i++) {
        size_t pick = i + ds_random_below(random, (uint32_t)(from.count - i));
        double value = from.values[pick];

        from.values[pick] = from.values[i];
        from.values[i] = value;
        ds_moments_add(&drawn, value);
    }
    return drawn;
}

static void test_spread(ds_run *run, ds_comparison *c, ds_random *random)
{
    sample all = {ds_run_tested_means(run, c->scores)};
    all.count = ds_sort_numbers(all.values, run->network_count);
    if (c->count >= all.count)
        return;

    ds_moments observed = {0};
    for (size_t g = 0; g < c->count; g++)
        ds_moments_add(&observed, c->groups[g].mean);

    size_t as_small = 0;
    ds_moments deviations = {0};
    for (size_t i = 0; i < RESAMPLES; i++) {
        ds_moments drawn = draw_without_replacement(all, c->count, random);
        as_small += drawn.squares <= observed.squares * (1 + TIE);
        ds_moments_add(&deviations, ds_moments_deviation(drawn));
    }

    c->effect.test.statistic = ds_moments_deviation(observed);
    c->effect.test.p = (double)(as_small + 1) / (RESAMPLES + 1);
    c->chance = deviations.mean;
}

bool ds_comparison_test(ds_run *run, ds_comparison *comparison)
{
    comparison->effect = (ds_effect){{NAN, NAN, NAN, NAN, NAN}, {NAN, NAN}};
    if (comparison->count < 2)
        return true;

    sample *samples = ds_few(run->arena, sample, comparison->count);
    comparison->groups = ds_few(run->arena, ds_moments, comparison->count);
    for (size_t g = 0; g < comparison->count; g++) {
        size_t size;
        const double *influences = ds_comparison_values(run, comparison, g, comparison->influences, &size);
        samples[g].values = ds_comparison_values(run, comparison, g, comparison->scores, &samples[g].count);

        comparison->groups[g] = ds_moments_of(samples[g].values, samples[g].count);
        comparison->groups[g].squares = ds_moments_of(influences, size).squares;
    }

    ds_random random = ds_random_start(ds_run_seed(run), ds_hash_text(0, comparison->column));
    if (comparison->is_of_singles)
        test_spread(run, comparison, &random);
    else if (run->as_published)
        return test_as_published(run, comparison, samples, &random);
    else
        comparison->effect = ds_compare_means(comparison->groups, comparison->count);
    return true;
}
