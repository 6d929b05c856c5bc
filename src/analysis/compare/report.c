/* The tables, sentences and charts of the comparisons. */
#include <math.h>

#include "analysis/common/order.h"
#include "analysis/compare/compare.h"

typedef struct {
    ds_table *tests, *groups, *models, *dims;
} tables;

/* One comparison, as it is told. */
typedef struct {
    const ds_comparison *comparison;
    const char *name; /* of its columns, findings and charts */
    double corrected; /* NaN if it is not among the tests that are corrected */
    bool has_company; /* other tests are */
} account;

static const char *const PEER_NAMES[] = {
    [DS_PEERS_ALL] = "all", [DS_PEERS_UNGROUPED] = "ungrouped", [DS_PEERS_BALANCED] = "balanced"};

static bool is_tested(const ds_comparison *c)
{
    return !isnan(c->effect.test.p);
}

/* The paper leaves its test of spread out of the correction. */
static bool is_corrected(const ds_run *run, const ds_comparison *c)
{
    return is_tested(c) && !(run->as_published && c->is_of_singles);
}

static const char *test_name(const ds_comparison *c)
{
    if (c->is_of_singles)
        return "spread";
    return c->count == 2 ? "welch" : "anova";
}

static bool start_tables(ds_run *run, tables *t)
{
    t->tests = ds_run_table(
        run, "tests", "Controlled comparisons",
        DS_COLUMNS(
            DS_TEXT("column", "of the metadata"), DS_TEXT("test", "welch, anova or spread"),
            DS_NUMBER("statistic", "t of the first group minus the second, F, or the SD"),
            DS_SMALL_NUMBER("p", "uncorrected"),
            DS_SMALL_NUMBER("p_corrected", "by Bonferroni, over the tests"),
            DS_NUMBER("effect", "Hedges' g, or omega squared"),
            DS_NUMBER("low", "the lower end of its 95% interval"), DS_NUMBER("high", "its upper end"),
            DS_SMALL_NUMBER("df", "degrees of freedom"), DS_SMALL_NUMBER("df2", "those of F's denominator"),
            DS_INTEGER("groups", "how many were tested"), DS_INTEGER("n", "the models, or networks, in them"),
            DS_TEXT("peers", "what they are scored against: ungrouped, balanced or all")));
    t->groups = ds_run_table(run, "groups", "The groups",
                             DS_COLUMNS(DS_TEXT("column", "of the metadata"), DS_TEXT("group", "its value"),
                                        DS_INTEGER("n", "models, or networks"),
                                        DS_NUMBER("universality", "their mean"),
                                        DS_NUMBER("sd", "their standard deviation"),
                                        DS_NUMBER("score", "their mean against the test's peers"),
                                        DS_NUMBER("score_sd", "the standard deviation that the test uses")));
    t->models = ds_run_models_table(run, "models", "Each model's groups", NULL, 0);
    t->dims = ds_run_dims_table(run, "dims", "Each dimension's groups", NULL, 0);
    return t->tests && t->groups && t->models && t->dims;
}

static void add_rows(ds_run *run, const account *a, const tables *t)
{
    const ds_comparison *c = a->comparison;
    const double *u = ds_run_universalities(run);
    size_t networks = 0;

    for (size_t g = 0; g < c->count; g++) {
        size_t size;
        const double *values = ds_comparison_values(run, c, g, u, &size);
        ds_moments plain = ds_moments_of(values, size);
        networks += size;

        ds_table_add_row(t->groups);
        ds_table_put_text(t->groups, c->column);
        ds_table_put_text(t->groups, c->names[g]);
        DS_PUT_NUMBERS(t->groups, (double)size, plain.mean, ds_moments_deviation(plain), c->groups[g].mean,
                       ds_moments_deviation(c->groups[g]));
    }

    const ds_test *test = &c->effect.test;
    ds_table_add_row(t->tests);
    ds_table_put_text(t->tests, c->column);
    ds_table_put_text(t->tests, test_name(c));
    DS_PUT_NUMBERS(t->tests, test->statistic, test->p, a->corrected, test->effect, c->effect.interval.low,
                   c->effect.interval.high, test->df, test->df2, (double)c->count, (double)networks);
    ds_table_put_text(t->tests, PEER_NAMES[c->peers]);
}

static const char *effect_symbol(const ds_comparison *c)
{
    if (c->is_of_singles)
        return "SD";
    return c->count == 2 ? "g" : "ω²";
}

static ds_finding finding_of(ds_run *run, const account *a)
{
    const ds_comparison *c = a->comparison;
    const ds_effect *effect = &c->effect;

    if (c->is_of_singles)
        return (ds_finding){.measure = ds_run_text(run, "%s_sd", a->name),
                            .meaning = "the standard deviation of U among these",
                            .value = effect->test.statistic,
                            .low = NAN,
                            .high = NAN,
                            .p = effect->test.p,
                            .chance = c->chance};

    return (ds_finding){.measure = ds_run_text(run, "%s_effect", a->name),
                        .meaning = c->count == 2 ? "Hedges' g of the first group minus the second"
                                                 : "the share of the variance that lies between groups",
                        .value = effect->test.effect,
                        .low = effect->interval.low,
                        .high = effect->interval.high,
                        .p = effect->test.p,
                        .chance = 0};
}

static const char *verdict(ds_run *run, const account *a)
{
    const ds_comparison *c = a->comparison;
    bool is_clear = fmax(c->effect.test.p, a->corrected) < DS_ALPHA;

    if (c->is_of_singles)
        return ds_run_text(run, "these %s vary %s than as many drawn at random", ds_run_unit(run),
                           is_clear ? "less" : "not clearly less");
    if (c->count > 2)
        return is_clear ? "the groups differ" : "the groups do not clearly differ";
    if (!is_clear)
        return ds_run_text(run, "%s and %s do not clearly differ", c->names[0], c->names[1]);

    const char *side = c->effect.test.statistic > 0 ? "higher" : "lower";
    return ds_run_text(run, "%s scores %s than %s", c->names[0], side, c->names[1]);
}

static const char *word_peers(ds_run *run, const account *a)
{
    const ds_comparison *c = a->comparison;
    if (c->peers == DS_PEERS_ALL)
        return "";

    if (c->peers == DS_PEERS_UNGROUPED) {
        const char *count =
            ds_run_count(run, ds_run_text(run, "%s_peers", a->name), c->ungrouped, "networks in no group");
        return ds_run_text(run, " Scores are against the %s %s in no group.", count, ds_run_unit(run));
    }

    bool is_only_within = c->count == 2 && c->ungrouped == 0;
    return ds_run_text(run,
                       " Too few %s are in no group to score against, so each group weighs the same: %s.",
                       ds_run_unit(run),
                       is_only_within ? "this compares how well each agrees within itself"
                                      : "how well a group agrees within itself is part of its score");
}

static const char *word_statistic(ds_run *run, const account *a)
{
    const ds_test *test = &a->comparison->effect.test;
    ds_run_measure(run, ds_run_text(run, "%s_statistic", a->name), test->statistic, "t or F");
    ds_run_measure(run, ds_run_text(run, "%s_df", a->name), test->df, "its degrees of freedom");
    if (a->comparison->count == 2)
        return ds_run_text(run, "t(%.1f) = %.2f", test->df, test->statistic);

    ds_run_measure(run, ds_run_text(run, "%s_df2", a->name), test->df2, "those of F's denominator");
    return ds_run_text(run, "F(%.1f, %.1f) = %.2f", test->df, test->df2, test->statistic);
}

/* Returns the numbers alone, for the charts. */
static const char *add_sentence(ds_run *run, const account *a)
{
    const ds_comparison *c = a->comparison;
    const char *numbers =
        ds_run_text(run, "%s = %s", effect_symbol(c), ds_run_finding(run, finding_of(run, a)));
    if (!c->is_of_singles)
        numbers = ds_run_text(run, "%s, %s", numbers, word_statistic(run, a));
    if (a->has_company && !isnan(a->corrected))
        numbers = ds_run_text(run, "%s, %s", numbers, ds_run_corrected_p(run, a->name, a->corrected));

    ds_run_note(run, "%s: %s: %s.%s", c->column, verdict(run, a), numbers, word_peers(run, a));
    return numbers;
}

static void note_shared_networks(ds_run *run, const ds_comparison *c)
{
    size_t *group_of_network = ds_few(run->arena, size_t, run->network_count);
    for (size_t n = 0; n < run->network_count; n++)
        group_of_network[n] = DS_NONE;

    for (size_t m = 0; m < run->model_count; m++) {
        size_t *known = &group_of_network[run->network_of[m]];
        if (c->group_of[m] == DS_NONE || !ds_run_is_tested(run, m))
            continue;

        if (*known != DS_NONE && *known != c->group_of[m]) {
            ds_run_note(run,
                        "%s: the test takes its groups as independent, but the network %s counts in several.",
                        c->column, run->models[m]->network);
            return;
        }
        *known = c->group_of[m];
    }
}

/* A model that is not in the test gets a box of its own. */
static void add_memberships(ds_run *run, const account *a, const tables *t)
{
    const ds_comparison *c = a->comparison;
    size_t in_dims = ds_table_find(t->dims, a->name);
    size_t in_models = ds_table_add_column(t->models, &(ds_column)DS_TEXT(a->name, "from the metadata"));

    for (size_t m = 0; m < run->model_count; m++) {
        if (c->group_of[m] == DS_NONE)
            continue;

        const char *group = c->names[c->group_of[m]];
        if (!ds_run_is_tested(run, m))
            group = ds_run_text(run, "%s (no vote)", group);

        ds_table_set_text(t->models, m, in_models, group);
        for (size_t row = run->first_dim[m]; row < run->first_dim[m + 1]; row++)
            ds_table_set_text(t->dims, row, in_dims, group);
    }
}

/* Returns the column that has the scores of the test. */
static const char *add_scores(ds_run *run, const account *a, const tables *t)
{
    const ds_comparison *c = a->comparison;
    if (c->peers == DS_PEERS_ALL)
        return "universality";

    const char *name = ds_run_text(run, "%s_score", a->name);
    while (ds_table_find(t->dims, name) != DS_NONE)
        name = ds_run_text(run, "%s_", name);

    ds_column column = DS_NUMBER(name, "its universality against that test's peers");
    size_t in_models = ds_table_add_column(t->models, &column);
    size_t in_dims = ds_table_add_column(t->dims, &column);

    for (size_t m = 0; m < run->model_count; m++) {
        if (c->group_of[m] == DS_NONE)
            continue;

        ds_table_set_number(t->models, m, in_models, c->scores[m]);
        for (size_t row = run->first_dim[m]; row < run->first_dim[m + 1]; row++)
            ds_table_set_number(t->dims, row, in_dims, c->dim_scores[row]);
    }
    return name;
}

static ds_moments pool_scores(ds_run *run, const ds_comparison *c)
{
    ds_moments all = {0};
    for (size_t g = 0; g < c->count; g++) {
        size_t size;
        const double *values = ds_comparison_values(run, c, g, c->scores, &size);
        for (size_t i = 0; i < size; i++)
            ds_moments_add(&all, values[i]);
    }
    return all;
}

static void add_boxes(ds_run *run, const account *a, const char *numbers, const tables *t)
{
    static const char *const AGAINST[] = {[DS_PEERS_ALL] = "",
                                          [DS_PEERS_UNGROUPED] = " (peers in no group)",
                                          [DS_PEERS_BALANCED] = " (balanced peers)"};
    const ds_comparison *c = a->comparison;
    ds_moments all = pool_scores(run, c);

    add_memberships(run, a, t);
    ds_chart chart = {.kind = DS_CHART_BOXES,
                      .title = c->column,
                      .note = numbers,
                      .x = {a->name, c->column},
                      .y = {add_scores(run, a, t), ds_run_text(run, "u of dimensions%s", AGAINST[c->peers])},
                      .names = "model"};
    ds_run_chart(run, a->name, t->dims, chart);
    ds_run_level(run, a->name, "mean U ± SD", all.mean, ds_moments_deviation(all));
    if (c->is_of_singles)
        return;

    const char *of_models = ds_run_text(run, "%s.models", a->name);
    chart.names = NULL;
    chart.y.label = ds_run_text(run, "U of models%s", AGAINST[c->peers]);
    ds_run_chart(run, of_models, t->models, chart);
    ds_run_level(run, of_models, "mean U ± SD", all.mean, ds_moments_deviation(all));
}

/* The dot keeps the name apart from those of columns. */
static void add_effects_chart(ds_run *run, const ds_table *tests)
{
    ds_run_chart(run, "all.effects", tests,
                 (ds_chart){.kind = DS_CHART_SCATTER,
                            .title = "Effects, with 95% intervals",
                            .where = "test != spread",
                            .x = {"column", "Comparison"},
                            .y = {"effect", "Hedges' g (welch) or ω² (anova)"},
                            .color = "test",
                            .low = "low",
                            .high = "high"});
    ds_run_level(run, "all.effects", "chance", 0, 0);
}

static const char *what_a_test_takes(ds_run *run)
{
    if (run->as_published)
        return ds_run_text(run, "two groups of two or more %s that vary in universality", ds_run_unit(run));
    return ds_run_text(run,
                       "two groups of three or more %s that vote and vary in universality (or of two, with "
                       "three more in no group)",
                       ds_run_unit(run));
}

static void note_omissions(ds_run *run, const ds_comparison *c, const char *name)
{
    note_shared_networks(run, c);
    if (!c->dropped)
        return;

    const char *count = ds_run_count(run, ds_run_text(run, "%s_dropped", name), c->dropped, "groups");
    ds_run_note(run, "%s: too small to test, and so dropped: %s of its groups.", c->column, count);
}

bool ds_comparisons_report(ds_run *run, const ds_comparison *comparisons, size_t count)
{
    tables t;
    if (!start_tables(run, &t))
        return false;

    size_t family = 0;
    for (const ds_comparison *c = comparisons; c < comparisons + count; c++)
        family += is_corrected(run, c);

    bool has_effects = false;
    for (const ds_comparison *c = comparisons; c < comparisons + count; c++) {
        if (!is_tested(c))
            continue;

        account a = {c, ds_run_metadata_column(run, t.dims, c->column, DS_COLUMN_TEXT), NAN, family > 1};
        if (is_corrected(run, c))
            a.corrected = fmin(c->effect.test.p * (double)family, 1);

        add_rows(run, &a, &t);
        add_boxes(run, &a, add_sentence(run, &a), &t);
        note_omissions(run, c, a.name);
        has_effects |= !c->is_of_singles;
    }
    if (!t.tests->row_count)
        return ds_fail(run->err, "analyze compare needs %s, and found none in %s", what_a_test_takes(run),
                       count == 1 ? comparisons->column : "any column");

    for (const ds_comparison *c = comparisons; c < comparisons + count; c++)
        if (!is_tested(c))
            ds_run_withhold(run, ds_run_text(run, "A test of %s", c->column), what_a_test_takes(run));
    ds_run_note_untested(run);

    if (has_effects)
        add_effects_chart(run, t.tests);
    return true;
}
