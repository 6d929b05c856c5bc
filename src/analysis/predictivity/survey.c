#include "analysis/predictivity/survey.h"

#include <math.h>

#include "analysis/common/across.h"
#include "analysis/common/groupings.h"
#include "math/permutation.h"
#include "method/combined.h"
#include "table/stats.h"

enum { LEAST_NETWORKS = 3 };
enum { SCORE, METRIC, ACCURACY, SIDES };

#define NAMING_COLUMNS                                                                                       \
    DS_TEXT("score", "encoding.RECORDING, rsa.RECORDING, i1 or i2"), DS_PARAMETER_COLUMN,                    \
        DS_TEXT("metric", "a column of `analyze factorization`, or the accuracy of decoding")

/* The metrics that enough networks have together with one score. */
typedef struct {
    const char *name;
    size_t count;
    const ds_surveyed_metric **metrics;
    ds_networks *samples;
    double *metric_ranks, *score_ranks; /* count × the run's networks */
    ds_permuted_correlation *tests;
} family;

bool ds_survey_start(ds_run *run, ds_survey *survey)
{
    *survey = (ds_survey){.run = run};
    survey->relations = ds_run_table(
        run, "metrics", "Each metric against each score, across networks",
        DS_COLUMNS(NAMING_COLUMNS, DS_INTEGER("n", "the number of networks"),
                   DS_NUMBER("rho", "Spearman's correlation"),
                   DS_NUMBER("low", "the lower end of its 95% interval"), DS_NUMBER("high", "its upper end"),
                   DS_NUMBER("combined", "held-out rho of a regression on accuracy and the metric"),
                   DS_NUMBER("accuracy_alone", "the same without the metric"),
                   DS_NUMBER("gain", "their difference"),
                   DS_SMALL_NUMBER("p", "of rho, two-sided, allowing for the score's other metrics")));
    survey->points =
        ds_run_table(run, "networks", "Means over each network's last layers",
                     DS_COLUMNS(DS_NETWORK_COLUMN, NAMING_COLUMNS, DS_NUMBER("value", "of the metric"),
                                DS_NUMBER("predictivity", "the value of the score")));
    return survey->relations && survey->points;
}

/* A model that was made of a recording is no network. */
static bool is_surveyed(const ds_run *run, size_t m)
{
    return !run->models[m]->recording && ds_run_is_tested(run, m);
}

/* Of one side, over the layers that have all three. */
static double *network_means(ds_run *run, const double *const *per_model, size_t side)
{
    double *masked = ds_few(run->arena, double, run->model_count);
    for (size_t m = 0; m < run->model_count; m++) {
        bool has_all = !isnan(per_model[SCORE][m] + per_model[METRIC][m] + per_model[ACCURACY][m]);
        masked[m] = has_all && is_surveyed(run, m) ? per_model[side][m] : NAN;
    }
    return ds_run_layer_means(run, masked);
}

static void put_names(ds_table *table, const char *score, const ds_surveyed_metric *metric)
{
    ds_table_put_text(table, score);
    ds_table_put_text(table, metric->parameter);
    ds_table_put_text(table, metric->name);
}

static bool add_metric(const ds_survey *s, const ds_surveyed_metric *metric, const double *score, family *f)
{
    ds_run *run = s->run;
    const double *per_model[SIDES] = {score, metric->values, s->accuracy};
    ds_networks sample = {.score = network_means(run, per_model, SCORE),
                          .metric = network_means(run, per_model, METRIC),
                          .accuracy = network_means(run, per_model, ACCURACY)};

    size_t networks = run->network_count;
    if (!ds_ranks(sample.metric, networks, f->metric_ranks + f->count * networks, run->err) ||
        !ds_ranks(sample.score, networks, f->score_ranks + f->count * networks, run->err))
        return false;

    for (size_t n = 0; n < networks; n++) {
        if (isnan(sample.score[n]))
            continue;
        ds_table_add_row(s->points);
        ds_table_put_text(s->points, ds_run_network_name(run, n));
        put_names(s->points, f->name, metric);
        DS_PUT_NUMBERS(s->points, sample.metric[n], sample.score[n]);

        sample.score[sample.count] = sample.score[n];
        sample.metric[sample.count] = sample.metric[n];
        sample.accuracy[sample.count] = sample.accuracy[n];
        sample.count++;
    }

    if (sample.count >= LEAST_NETWORKS) {
        f->metrics[f->count] = metric;
        f->samples[f->count++] = sample;
    }
    return true;
}

/* Permuting networks cannot tell a relation from one that a single draw of noise in the responses gives them
 * all. So their scores must first be clear of that noise. */
static bool is_within_noise(ds_run *run, const double *low)
{
    ds_moments lows = {0};
    for (size_t m = 0; m < run->model_count; m++)
        if (is_surveyed(run, m))
            ds_moments_add(&lows, low[m]);
    return ds_moments_mean(lows) <= 0;
}

static bool test_family(ds_run *run, family *f, bool is_noise)
{
    size_t networks = run->network_count;
    if (!run->as_published && !is_noise)
        return ds_permute_correlations(f->metric_ranks, f->score_ranks, f->count, networks, f->tests,
                                       run->err);

    for (size_t i = 0; i < f->count; i++) {
        double rho = ds_pearson(f->metric_ranks + i * networks, f->score_ranks + i * networks, networks).r;
        f->tests[i] = (ds_permuted_correlation){rho, NAN, {NAN, NAN}};
        if (run->as_published &&
            !ds_bootstrap_rho(&f->samples[i], ds_run_seed(run), &f->tests[i].interval, run->err))
            return false;
    }
    return true;
}

static bool add_rows(const ds_survey *s, const family *f)
{
    for (size_t i = 0; i < f->count; i++) {
        ds_combined held_out;
        if (!ds_combined_regression(&f->samples[i], ds_run_seed(s->run), &held_out, s->run->err))
            return false;

        const ds_permuted_correlation *test = &f->tests[i];
        ds_table_add_row(s->relations);
        put_names(s->relations, f->name, f->metrics[i]);
        DS_PUT_NUMBERS(s->relations, (double)f->samples[i].count, test->r, test->interval.low,
                       test->interval.high, held_out.combined, held_out.alone,
                       held_out.combined - held_out.alone, test->p);
    }
    return ds_table_check(s->relations, s->run->err);
}

/* The paper asks which rises most; the test, which is the least likely by chance. DS_NONE if none has a ρ. */
static size_t find_strongest(const ds_run *run, const family *f)
{
    size_t best = DS_NONE;
    double most = -INFINITY;
    for (size_t i = 0; i < f->count; i++) {
        double strength = f->tests[i].r;
        if (!run->as_published)
            strength = fabs(strength) * sqrt((double)f->samples[i].count - 1);
        if (strength > most) {
            most = strength;
            best = i;
        }
    }
    return best;
}

static void report_strongest(ds_run *run, const family *f, size_t best)
{
    const ds_permuted_correlation *test = &f->tests[best];
    const ds_surveyed_metric *metric = f->metrics[best];
    const char *with = ds_run_text(run, "%s (%s)", metric->name, metric->parameter);
    ds_finding finding = {.measure = ds_run_text(run, "%s_rho", f->name),
                          .meaning = ds_run_text(run, "the strongest ρ, which is with %s", with),
                          .value = test->r,
                          .low = test->interval.low,
                          .high = test->interval.high,
                          .p = test->p,
                          .chance = 0};
    const char *rho = ds_run_finding(run, finding);
    const char *networks =
        ds_run_count(run, ds_run_text(run, "%s_n", f->name), f->samples[best].count, "networks in that");
    const char *tried =
        ds_run_count(run, ds_run_text(run, "%s_metrics", f->name), f->count, "of which it is the strongest");

    if (test->p >= DS_ALPHA) {
        ds_run_note(run,
                    "%s goes clearly with none of %s metrics. The strongest is %s: ρ = %s over %s networks.",
                    f->name, tried, with, rho, networks);
        return;
    }
    const char *way = test->r < 0 && !run->as_published ? "falls" : "rises";
    ds_run_note(run, "Of %s metrics, %s %s most with %s: ρ = %s over %s networks.", tried, f->name, way, with,
                rho, networks);
}

static void report(ds_run *run, const family *f, bool is_noise)
{
    const char *what = ds_run_text(run, "The metric that goes with %s", f->name);
    size_t best = find_strongest(run, f);
    if (is_noise)
        ds_run_withhold(run, what, "scores that are clearly above chance");
    else if (best == DS_NONE)
        ds_run_withhold(run, what, "networks that differ in it");
    else if (!run->as_published && isnan(f->tests[best].interval.low))
        ds_run_withhold(run, what, "more networks, since with these even a perfect order could be chance");
    else
        report_strongest(run, f, best);
}

static void chart(const ds_survey *s, const family *f)
{
    ds_run *run = s->run;
    const char *name = f->name;
    const char *where = ds_run_text(run, "score = '%s'", name);
    bool has_intervals = false;
    bool has_gains = false;
    for (size_t i = 0; i < f->count; i++) {
        has_intervals |= !isnan(f->tests[i].interval.low);
        has_gains |= f->samples[i].count >= DS_COMBINED_LEAST_NETWORKS;
    }

    ds_chart bars = {.kind = DS_CHART_BARS,
                     .title = ds_run_text(run, "Each metric against %s", name),
                     .note = run->as_published ? "95% intervals" : "95% intervals, for all bars at once",
                     .where = where,
                     .x = {"parameter", "Parameter"},
                     .y = {"rho", "Spearman's ρ across networks"},
                     .color = "metric",
                     .low = "low",
                     .high = "high"};
    if (!has_intervals)
        bars.note = "not tested: any of these may be chance";
    ds_run_chart(run, name, s->relations, bars);

    bars.title = ds_run_text(run, "What each metric adds to accuracy in predicting %s", name);
    bars.note = "not tested";
    bars.y = (ds_chart_axis){.columns = "gain", .label = "Gain in held-out ρ"};
    bars.low = NULL;
    bars.high = NULL;
    if (has_gains)
        ds_run_chart(run, ds_run_text(run, "%s.gain", name), s->relations, bars);

    for (size_t i = DS_FACTORIZATION; i <= DS_INVARIANCE; i++) {
        const char *metric = ds_metric_columns[i].name;
        ds_run_chart(run, ds_run_text(run, "%s.%s", name, metric), s->points,
                     (ds_chart){.kind = DS_CHART_SCATTER,
                                .title = ds_run_text(run, "%s against %s", name, metric),
                                .where = ds_run_text(run, "%s and metric = %s", where, metric),
                                .x = {"value", metric},
                                .y = {"predictivity", name},
                                .color = "parameter",
                                .names = "network"});
    }
}

bool ds_survey_score(const ds_survey *survey, const char *name, const double *score, const double *low)
{
    ds_run *run = survey->run;
    size_t most = survey->metric_count;
    family f = {.name = name,
                .metrics = ds_few(run->arena, const ds_surveyed_metric *, most),
                .samples = ds_few(run->arena, ds_networks, most),
                .metric_ranks = ds_few(run->arena, double, (most * run->network_count)),
                .score_ranks = ds_few(run->arena, double, (most * run->network_count)),
                .tests = ds_few(run->arena, ds_permuted_correlation, most)};
    for (size_t i = 0; i < most; i++)
        if (!add_metric(survey, &survey->metrics[i], score, &f))
            return false;
    if (!f.count)
        return true;

    bool is_noise = !run->as_published && is_within_noise(run, low);
    if (!test_family(run, &f, is_noise) || !add_rows(survey, &f))
        return false;

    report(run, &f, is_noise);
    chart(survey, &f);
    return true;
}
