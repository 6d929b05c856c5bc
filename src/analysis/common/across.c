#include "analysis/common/across.h"

#include <math.h>
#include <string.h>

#include "math/permutation.h"
#include "table/stats.h"

enum { FEWEST_POINTS = 3 };

const char *ds_run_unit(const ds_run *run)
{
    return run->network_count < run->model_count ? "networks" : "models";
}

bool ds_run_is_tested(const ds_run *run, size_t m)
{
    return run->as_published || run->models[m]->votes;
}

bool ds_run_is_peer(const ds_run *run, size_t m, size_t other)
{
    return run->network_of[other] != run->network_of[m] && run->models[other]->votes;
}

bool ds_run_need_peers(const ds_run *run)
{
    for (size_t m = 0; m < run->model_count; m++)
        for (size_t o = 0; o < run->model_count; o++)
            if (ds_run_is_peer(run, m, o))
                return true;

    return ds_fail(run->err,
                   "analyze %s needs models of two networks, one of them in the reference set; see "
                   "`dimscope reference add MODEL`",
                   run->request->analysis->name);
}

double *ds_run_network_means(ds_run *run, const double *per_model)
{
    ds_moments *sums = ds_few(run->arena, ds_moments, run->network_count);
    for (size_t m = 0; m < run->model_count; m++)
        ds_moments_add(&sums[run->network_of[m]], per_model[m]);

    double *means = ds_few(run->arena, double, run->network_count);
    for (size_t n = 0; n < run->network_count; n++)
        means[n] = ds_moments_mean(sums[n]);
    return means;
}

double *ds_run_tested_means(ds_run *run, const double *per_model)
{
    double *tested = ds_few(run->arena, double, run->model_count);
    for (size_t m = 0; m < run->model_count; m++)
        tested[m] = ds_run_is_tested(run, m) ? per_model[m] : NAN;
    return ds_run_network_means(run, tested);
}

static bool is_admitted(const ds_run *run, size_t m, size_t other, const bool *allowed)
{
    return ds_run_is_peer(run, m, other) && (!allowed || allowed[other]);
}

bool ds_run_peer_weights(const ds_run *run, size_t m, const bool *allowed, double *weights)
{
    /* Networks are numbered by their first models, so none has a number above those of its models. The front
     * of `weights` can thus count each network's peers, and be overwritten from the back. */
    double *peers_in = weights;
    memset(peers_in, 0, run->model_count * sizeof *peers_in);
    for (size_t o = 0; o < run->model_count; o++)
        peers_in[run->network_of[o]] += is_admitted(run, m, o, allowed);

    double networks = 0;
    for (size_t n = 0; n < run->network_count; n++)
        networks += peers_in[n] > 0;

    for (size_t o = run->model_count; o-- > 0;)
        weights[o] = is_admitted(run, m, o, allowed) ? 1 / (peers_in[run->network_of[o]] * networks) : 0;
    return networks > 0;
}

static size_t count_untested(const ds_run *run)
{
    size_t count = 0;
    for (size_t m = 0; m < run->model_count; m++)
        count += !ds_run_is_tested(run, m);
    return count;
}

void ds_run_note_untested(ds_run *run)
{
    size_t count = count_untested(run);
    size_t findings_before = run->finding_count;
    if (!count)
        return;

    const char *untested = ds_run_count(run, "models_untested", count, "that do not vote");
    bool is_news = run->finding_count > findings_before;
    if (is_news)
        ds_run_note(run,
                    "Tests across models leave out the %s without a vote: `dimscope reference add MODEL` "
                    "gives one.",
                    untested);
}

void ds_put_relation(ds_table *table, const ds_relation *relation)
{
    DS_PUT_NUMBERS(table, (double)relation->count, relation->spearman, relation->spearman_p,
                   relation->pearson, relation->pearson_p);
}

/* The papers' test: p from Student's t, which is far too small for few points, and no interval. */
static bool relate_plainly(const double *x, const double *y, size_t count, ds_relation *relation,
                           ds_error *err)
{
    ds_correlation pearson = ds_pearson(x, y, count);
    *relation = (ds_relation){pearson.count, NAN, NAN, NAN, NAN, NAN, NAN};
    if (pearson.count < FEWEST_POINTS)
        return true;

    ds_correlation spearman;
    if (!ds_spearman(x, y, count, &spearman, err))
        return false;

    relation->pearson = pearson.r;
    relation->pearson_p = ds_correlation_p(pearson.r, pearson.count);
    relation->spearman = spearman.r;
    relation->spearman_p = ds_correlation_p(spearman.r, spearman.count);
    return true;
}

bool ds_run_relate(ds_run *run, const double *x, const double *y, size_t count, ds_relation *relation)
{
    if (!relate_plainly(x, y, count, relation, run->err))
        return false;
    if (run->as_published || isnan(relation->spearman))
        return true;

    double *xs = ds_few(run->arena, double, count);
    double *ys = ds_few(run->arena, double, count);
    size_t points = 0;
    for (size_t i = 0; i < count; i++) {
        xs[points] = x[i];
        ys[points] = y[i];
        points += !isnan(x[i]) && !isnan(y[i]);
    }

    ds_permuted_correlation of_values;
    if (!ds_permute_correlation(xs, ys, points, &of_values, run->err))
        return false;

    ds_permuted_correlation of_ranks;
    if (!ds_ranks(xs, points, xs, run->err) || !ds_ranks(ys, points, ys, run->err))
        return false;
    if (!ds_permute_correlation(xs, ys, points, &of_ranks, run->err))
        return false;

    relation->pearson_p = of_values.p;
    relation->spearman_p = of_ranks.p;
    relation->low = of_ranks.interval.low;
    relation->high = of_ranks.interval.high;
    return true;
}

/* Per network, the mean over its tested models that have the other value too. */
static double *paired_means(ds_run *run, const double *values, const double *other)
{
    double *paired = ds_few(run->arena, double, run->model_count);
    for (size_t m = 0; m < run->model_count; m++)
        paired[m] = isnan(other[m]) ? NAN : values[m];
    return ds_run_tested_means(run, paired);
}

bool ds_run_relate_models(ds_run *run, const double *x, const double *y, ds_relation *relation)
{
    return ds_run_relate(run, paired_means(run, x, y), paired_means(run, y, x), run->network_count, relation);
}

void ds_relation_require(ds_relation *relation, double p)
{
    if (isnan(p) || isnan(relation->spearman_p))
        return;

    relation->spearman_p = fmax(relation->spearman_p, p);
    relation->pearson_p = fmax(relation->pearson_p, p);
    if (p < DS_ALPHA || isnan(relation->low))
        return;

    relation->low = fmin(relation->low, 0);
    relation->high = fmax(relation->high, 0);
}

static const char *measure_name(ds_run *run, const char *name, const char *suffix)
{
    return *name ? ds_run_text(run, "%s_%s", name, suffix) : suffix;
}

static ds_finding rho_finding(const char *measure, const ds_relation *relation)
{
    return (ds_finding){.measure = measure,
                        .meaning = "Spearman's rank correlation over networks",
                        .value = relation->spearman,
                        .low = relation->low,
                        .high = relation->high,
                        .p = relation->spearman_p,
                        .chance = 0};
}

const char *ds_run_relation_findings(ds_run *run, const char *name, const ds_relation *relation)
{
    ds_finding pearson =
        ds_finding_of(measure_name(run, name, "r"), relation->pearson, "Pearson's correlation over networks");
    pearson.p = relation->pearson_p;
    pearson.chance = 0;

    const char *rho = ds_run_finding(run, rho_finding(measure_name(run, name, "rho"), relation));
    const char *r = ds_run_finding(run, pearson);
    const char *count = ds_run_count(run, measure_name(run, name, "n"), relation->count, "networks in those");
    return ds_run_text(run, "ρ = %s and r = %s over %s %s", rho, r, count, ds_run_unit(run));
}

static void add_point(ds_table *points, const char *name, const char *role, double x, double y)
{
    if (isnan(x) || isnan(y))
        return;

    ds_table_add_row(points);
    ds_table_put_text(points, name);
    ds_table_put_text(points, role);
    DS_PUT_NUMBERS(points, x, y);
}

/* A row for each network of the test, then one for each model that is not in it. NULL for want of memory. */
static ds_table *list_points(ds_run *run, const char *name, const ds_table *models, const ds_chart *chart)
{
    const double *x = ds_run_numbers(run, models, chart->x.columns);
    const double *y = ds_run_numbers(run, models, chart->y.columns);
    ds_table *points = ds_run_table(run, ds_run_text(run, "%s_points", name), chart->title,
                                    DS_COLUMNS(DS_TEXT("network", "or a model that does not vote"),
                                               DS_TEXT("role", "whether it is in the test"),
                                               DS_NUMBER(chart->x.columns, "the mean over its models"),
                                               DS_NUMBER(chart->y.columns, "the mean over its models")));
    if (!x || !y || !points)
        return NULL;

    const double *x_means = paired_means(run, x, y);
    const double *y_means = paired_means(run, y, x);
    size_t next = 0;
    for (size_t m = 0; m < run->model_count; m++) {
        if (run->network_of[m] != next)
            continue;
        add_point(points, run->models[m]->network, "tested", x_means[next], y_means[next]);
        next++;
    }

    for (size_t m = 0; m < run->model_count; m++)
        if (!ds_run_is_tested(run, m))
            add_point(points, run->models[m]->name, "does not vote", x[m], y[m]);
    return points;
}

static const char *chart_note(ds_run *run, const ds_relation *relation)
{
    if (isnan(relation->spearman))
        return NULL;

    const char *interval = "";
    if (!isnan(relation->low))
        interval = ds_run_text(run, " [%.2f, %.2f]", relation->low, relation->high);
    return ds_run_text(run, "ρ = %.2f%s, %s, %zu %s", relation->spearman, interval,
                       ds_shown_p(relation->spearman_p).text, relation->count, ds_run_unit(run));
}

void ds_run_relation_chart(ds_run *run, const char *name, const ds_table *table, ds_chart chart,
                           const ds_relation *relation)
{
    chart.kind = DS_CHART_SCATTER;
    const char *remark = chart.note;
    chart.note = chart_note(run, relation);
    if (remark)
        ds_run_remark(run, &chart, remark);

    bool has_untested = count_untested(run) > 0;
    if (!has_untested && run->network_count == run->model_count) {
        ds_run_chart(run, name, table, chart);
        return;
    }

    const ds_table *points = list_points(run, name, table, &chart);
    chart.color = has_untested ? "role" : NULL;
    chart.trend = chart.trend && !has_untested;
    if (chart.names)
        chart.names = "network";
    ds_run_chart(run, name, points ? points : table, chart);
}

static bool add_correlation(ds_run *run, const char *column, const ds_relation *relation)
{
    if (!run->correlations)
        run->correlations = ds_table_new(run->arena,
                                         DS_COLUMNS(DS_TEXT("column", "what is set against universality"),
                                                    DS_TEXT("over", "what a point is"), DS_RELATION_COLUMNS),
                                         run->err);
    if (!run->correlations)
        return false;

    ds_table_add_row(run->correlations);
    ds_table_put_text(run->correlations, column);
    ds_table_put_text(run->correlations, ds_run_unit(run));
    ds_put_relation(run->correlations, relation);
    return true;
}

const char *ds_relation_verdict(const ds_relation *relation)
{
    if (!(relation->spearman_p < DS_ALPHA))
        return "shows no clear relation to";
    return relation->spearman > 0 ? "rises with" : "falls with";
}

bool ds_run_report_relation(ds_run *run, const ds_table *table, const char *column, const char *label,
                            const ds_relation *relation)
{
    const char *title = ds_run_text(run, "%s against universality", label);
    if (isnan(relation->spearman))
        ds_run_withhold(run, title,
                        ds_run_text(run, "three %s that vote, and differ in both", ds_run_unit(run)));
    else
        ds_run_note(run, "%s %s universality: %s.", label, ds_relation_verdict(relation),
                    ds_run_relation_findings(run, column, relation));
    ds_run_note_untested(run);
    if (relation->count < FEWEST_POINTS)
        return true;

    ds_chart chart = {.title = title,
                      .x = {"universality", "Model universality"},
                      .y = {column, label},
                      .names = "model",
                      .trend = true};
    ds_run_relation_chart(run, column, table, chart, relation);
    return add_correlation(run, column, relation);
}
