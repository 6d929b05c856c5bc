/* Controlled comparisons of universality between groups of models. */
#include <math.h>
#include <string.h>

#include "analysis/common/across.h"
#include "analysis/common/binning.h"
#include "analysis/common/metadata.h"
#include "base/hash.h"
#include "base/random.h"
#include "table/stats.h"

enum { RESAMPLES = 10000 };

typedef struct {
    const char *name;
    size_t index; /* among the column's groups */
    double *values;
    size_t count;
} sample;

typedef struct {
    const char *column;
    ds_groups groups;
    sample *samples; /* the groups that are tested */
    size_t count, units;
    bool singles; /* every group has one model */
    ds_test test;
    ds_interval interval;
} contrast;

/* One value per network. */
static bool gather(ds_run *run, const ds_groups *groups, size_t group, sample *out)
{
    double *u = ds_new(run->arena, double, run->model_count, run->err);
    for (size_t m = 0; u && m < run->model_count; m++)
        u[m] = !groups || groups->of_model[m] == group ? run->models[m]->universality : NAN;
    *out = (sample){groups ? groups->names[group] : "", group, u ? ds_run_network_means(run, u) : NULL, 0};
    if (out->values)
        out->count = ds_sort_numbers(out->values, run->network_count);
    return out->values != NULL;
}

static bool gather_groups(ds_run *run, contrast *c)
{
    if (!ds_run_groups(run, c->column, &c->groups) ||
        !(c->samples = ds_new(run->arena, sample, c->groups.count, run->err)))
        return false;
    c->singles = true;
    for (size_t g = 0; g < c->groups.count; g++) {
        if (!gather(run, &c->groups, g, &c->samples[g]))
            return false;
        c->singles = c->singles && c->samples[g].count == 1;
    }
    for (size_t g = 0; g < c->groups.count; g++)
        if (c->singles || c->samples[g].count > 1) {
            c->units += c->samples[g].count;
            c->samples[c->count++] = c->samples[g];
        }
    return true;
}

static ds_moments resample(const sample *from, size_t count, ds_random *random)
{
    ds_moments moments = {0};
    for (size_t i = 0; i < count; i++)
        ds_moments_add(&moments, from->values[ds_random_below(random, (uint32_t)from->count)]);
    return moments;
}

static bool test_means(ds_run *run, contrast *c, ds_random *random)
{
    ds_moments *groups = ds_new(run->arena, ds_moments, c->count, run->err);
    ds_sorted effects = {ds_new(run->arena, double, RESAMPLES, run->err), 0};
    if (!groups || !effects.values)
        return false;
    for (size_t g = 0; g < c->count; g++)
        groups[g] = ds_moments_of(c->samples[g].values, c->samples[g].count);
    c->test = c->count == 2 ? ds_welch_test(groups[0], groups[1]) : ds_anova_test(groups, c->count);
    for (size_t i = 0; i < RESAMPLES; i++) {
        for (size_t g = 0; g < c->count; g++)
            groups[g] = resample(&c->samples[g], c->samples[g].count, random);
        effects.values[i] =
            c->count == 2 ? ds_hedges_g(groups[0], groups[1]) : ds_omega_squared(groups, c->count);
    }
    effects.count = ds_sort_numbers(effects.values, RESAMPLES);
    c->interval = (ds_interval){ds_sorted_at(effects, 0.025), ds_sorted_at(effects, 0.975)};
    return true;
}

static bool test_spread(ds_run *run, contrast *c, ds_random *random)
{
    sample all;
    if (!gather(run, NULL, 0, &all))
        return false;
    /* A network whose models are in several groups could leave too few to draw from. */
    if (c->count >= all.count)
        return true;
    ds_moments observed = {0};
    for (size_t g = 0; g < c->count; g++)
        ds_moments_add(&observed, c->samples[g].values[0]);
    size_t as_small = 0;
    for (size_t i = 0; i < RESAMPLES; i++) {
        ds_moments drawn = {0};
        for (size_t j = 0; j < c->count; j++) {
            size_t pick = j + ds_random_below(random, (uint32_t)(all.count - j));
            double value = all.values[pick];
            all.values[pick] = all.values[j];
            ds_moments_add(&drawn, all.values[j] = value);
        }
        /* The same models in another order must count as a tie. */
        as_small += drawn.squares <= observed.squares * (1 + 1e-9);
    }
    c->test.statistic = ds_moments_deviation(observed);
    c->test.p = (double)(as_small + 1) / (RESAMPLES + 1);
    return true;
}

static const char *describe(ds_run *run, const contrast *c, double corrected)
{
    const ds_test *test = &c->test;
    if (c->singles)
        return ds_run_text(run, "SD = %s, %s that %zu drawn at random vary as little",
                           ds_shown(test->statistic).text, ds_shown_p(test->p).text, c->count);
    const char *statistic = c->count == 2 ? ds_run_text(run, "t(%.1f)", test->df)
                                          : ds_run_text(run, "F(%.0f, %.0f)", test->df, test->df2);
    return ds_run_text(run, "%s = %.2f, corrected %s, %s = %s", statistic, test->statistic,
                       ds_shown_p(corrected).text, c->count == 2 ? "g" : "ω²", ds_shown(test->effect).text);
}

static void add_test(ds_table *tests, const contrast *c, double corrected)
{
    ds_table_add_row(tests);
    ds_table_put_text(tests, c->column);
    ds_table_put_text(tests, c->singles ? "spread" : c->count == 2 ? "welch" : "anova");
    DS_PUT_NUMBERS(tests, c->test.statistic, c->test.p, corrected, c->test.effect, c->interval.low,
                   c->interval.high, c->test.df, c->test.df2, (double)c->count, (double)c->units);
}

static void add_groups(ds_table *groups, const contrast *c)
{
    for (const sample *s = c->samples; s < c->samples + c->count; s++) {
        ds_moments moments = ds_moments_of(s->values, s->count);
        ds_table_add_row(groups);
        ds_table_put_text(groups, c->column);
        ds_table_put_text(groups, s->name);
        DS_PUT_NUMBERS(groups, (double)s->count, moments.mean, ds_moments_deviation(moments));
    }
}

static void add_boxes(ds_run *run, const contrast *c, const char *finding, ds_table *models, ds_table *dims)
{
    const char *name = ds_run_metadata_column(run, dims, c->column, DS_COLUMN_TEXT);
    ds_table_add_column(models, &(ds_column)DS_TEXT(name, "from the metadata"));
    size_t of_dims = ds_table_find(dims, name), of_models = ds_table_find(models, name);
    for (const sample *s = c->samples; s < c->samples + c->count; s++)
        for (size_t m = 0; m < run->model_count; m++) {
            if (c->groups.of_model[m] != s->index)
                continue;
            ds_table_set_text(models, m, of_models, s->name);
            for (size_t row = run->first_dim[m]; row < run->first_dim[m + 1]; row++)
                ds_table_set_text(dims, row, of_dims, s->name);
        }
    ds_moments all = {0};
    for (const sample *s = c->samples; s < c->samples + c->count; s++)
        for (size_t i = 0; i < s->count; i++)
            ds_moments_add(&all, s->values[i]);
    const char *of_means = ds_run_text(run, "%s.models", name);
    ds_chart chart = {.kind = DS_CHART_BOXES,
                      .title = c->column,
                      .note = finding,
                      .x = {name, c->column},
                      .y = {"universality", "Universality of dimensions"},
                      .names = "model"};
    ds_run_chart(run, name, dims, chart);
    chart.names = NULL;
    chart.y.label = "Universality of models";
    if (!c->singles)
        ds_run_chart(run, of_means, models, chart);
    ds_run_level(run, name, "mean U ± SD", all.mean, ds_moments_deviation(all));
    ds_run_level(run, of_means, "mean U ± SD", all.mean, ds_moments_deviation(all));
}

static void note_shared_networks(ds_run *run, const contrast *c)
{
    for (size_t m = 0; m < run->model_count; m++)
        for (size_t o = 0; c->groups.of_model[m] != DS_NONE && o < m; o++)
            if (run->network_of[o] == run->network_of[m] && c->groups.of_model[o] != DS_NONE &&
                c->groups.of_model[o] != c->groups.of_model[m]) {
                ds_run_note(
                    run,
                    "%s: the test takes its groups as independent, but the network %s counts in several.",
                    c->column, run->models[m]->network);
                return;
            }
}

static bool report(ds_run *run, const contrast *contrasts, size_t count, size_t family)
{
    ds_table *tests = ds_run_table(
        run, "tests", "Controlled comparisons",
        DS_COLUMNS(DS_TEXT("column", "of the metadata"), DS_TEXT("test", "welch, anova or spread"),
                   DS_NUMBER("statistic", "t of the first group minus the second, F, or the SD"),
                   DS_SMALL_NUMBER("p", "uncorrected"),
                   DS_SMALL_NUMBER("p_corrected", "by Bonferroni, over the t and F tests"),
                   DS_NUMBER("effect", "Hedges' g, or omega squared"),
                   DS_NUMBER("low", "the lower end of its 95% interval"), DS_NUMBER("high", "its upper end"),
                   DS_SMALL_NUMBER("df", "degrees of freedom"), DS_INTEGER("df2", "those of F's denominator"),
                   DS_INTEGER("groups", "how many were tested"),
                   DS_INTEGER("n", "the models, or networks, in them")));
    ds_table *groups = ds_run_table(
        run, "groups", "The groups",
        DS_COLUMNS(DS_TEXT("column", "of the metadata"), DS_TEXT("group", "its value"),
                   DS_INTEGER("n", "models, or networks"), DS_NUMBER("universality", "their mean"),
                   DS_NUMBER("sd", "their standard deviation")));
    ds_table *models = ds_run_models_table(run, "models", "Each model's groups", NULL, 0);
    ds_table *dims = ds_run_dims_table(run, "dims", "Each dimension's groups", NULL, 0);
    if (!tests || !groups || !models || !dims)
        return false;
    for (const contrast *c = contrasts; c < contrasts + count; c++) {
        if (isnan(c->test.p))
            continue;
        double corrected = c->singles ? NAN : fmin(1, c->test.p * (double)family);
        const char *finding = describe(run, c, corrected);
        ds_run_note(run, "%s: %s.", c->column, finding);
        note_shared_networks(run, c);
        add_test(tests, c, corrected);
        add_groups(groups, c);
        add_boxes(run, c, finding, models, dims);
    }
    for (const contrast *c = contrasts; c < contrasts + count; c++)
        if (isnan(c->test.p))
            ds_run_note(run, "%s was not tested: it needs two groups of two or more %s that vary.", c->column,
                        ds_run_unit(run));
        else if (c->count < c->groups.count)
            ds_run_note(run, "%s: %zu of its groups had one member and were dropped.", c->column,
                        c->groups.count - c->count);
    return tests->row_count || ds_fail(run->err,
                                       "analyze compare needs two groups of two or more %s that vary in "
                                       "universality, and found none in %s",
                                       ds_run_unit(run), count == 1 ? contrasts->column : "any column");
}

bool ds_analyze_compare(ds_run *run)
{
    size_t count, family = 0;
    const char **columns = ds_run_chosen_metadata(run, true, &count);
    contrast *contrasts = columns ? ds_new(run->arena, contrast, count, run->err) : NULL;
    if (!contrasts)
        return false;
    for (size_t i = 0; i < count; i++) {
        contrast *c = &contrasts[i];
        *c = (contrast){.column = columns[i], .test = {NAN, NAN, NAN, NAN, NAN}, .interval = {NAN, NAN}};
        ds_random random = ds_random_start(ds_run_seed(run), ds_hash_text(0, c->column));
        if (!gather_groups(run, c) ||
            (c->count > 1 && !(c->singles ? test_spread : test_means)(run, c, &random)))
            return false;
        family += !c->singles && !isnan(c->test.p);
    }
    return report(run, contrasts, count, family);
}
