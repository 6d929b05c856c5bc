/* Factorization and invariance by network, before and after training, and their charts. */
#include <math.h>
#include <string.h>

#include "analysis/factorization/parts.h"
#include "table/stats.h"

/* Of the first two metrics. */
static const char *const LABELS[] = {"Factorization", "Invariance"};
enum { CHIEF_METRICS = DS_COUNT(LABELS) };

/* Whether `twin` is NETWORK.untrained, NETWORK_untrained3 or the like. */
static bool is_twin(const char *network, const char *twin)
{
    if (!ds_text_starts(twin, network))
        return false;
    const char *rest = twin + strlen(network);
    return *rest && strchr("._-", *rest) && ds_text_starts(rest + 1, "untrained");
}

static const char *state_change(ds_run *run, const char *parameter, size_t metric, ds_moments changes)
{
    const char *measure = ds_run_text(run, "training_%s_%s", ds_metric_columns[metric].name, parameter);
    ds_finding finding =
        ds_finding_of(measure, ds_moments_mean(changes), "trained less untrained, over networks");
    finding.chance = 0;
    if (!run->as_published) {
        finding.low = changes.mean - ds_moments_margin(changes);
        finding.high = changes.mean + ds_moments_margin(changes);
        finding.p = ds_paired_test(changes).p;
    }
    return ds_run_finding(run, finding);
}

static void report_training(ds_run *run, const char *parameter, const ds_moments *changes)
{
    size_t count = changes[DS_INVARIANCE].count;
    if (!count)
        return;

    const char *factorization = state_change(run, parameter, DS_FACTORIZATION, changes[DS_FACTORIZATION]);
    const char *invariance = state_change(run, parameter, DS_INVARIANCE, changes[DS_INVARIANCE]);
    const char *networks = ds_run_count(run, ds_run_text(run, "training_n_%s", parameter), count,
                                        "networks with an untrained twin");
    ds_run_note(run, "For %s, training changes factorization by %s and invariance by %s, over %s %s.",
                parameter, factorization, invariance, networks, count == 1 ? "network" : "networks");
}

/* A row for each of the network's twins. However many they are, it adds one change to each metric's. */
static void add_twins(ds_run *run, size_t n, const char *parameter, double *const *means, ds_table *training,
                      ds_moments *changes)
{
    const char *network = ds_run_network_name(run, n);
    ds_moments untrained[CHIEF_METRICS] = {{0}};
    for (size_t twin = 0; twin < run->network_count; twin++) {
        if (isnan(means[DS_INVARIANCE][twin]) || !is_twin(network, ds_run_network_name(run, twin)))
            continue;

        ds_table_add_row(training);
        ds_table_put_text(training, network);
        ds_table_put_text(training, parameter);
        for (size_t i = 0; i < CHIEF_METRICS; i++) {
            DS_PUT_NUMBERS(training, means[i][twin], means[i][n]);
            ds_moments_add(&untrained[i], means[i][twin]);
        }
    }

    for (size_t i = 0; i < CHIEF_METRICS; i++)
        ds_moments_add(&changes[i], means[i][n] - ds_moments_mean(untrained[i]));
}

static void add_networks(ds_run *run, const ds_table *scores, const char *parameter, ds_table *networks,
                         ds_table *training)
{
    double *means[DS_SHOWN_METRICS];
    for (size_t i = 0; i < DS_SHOWN_METRICS; i++)
        means[i] = ds_run_layer_means(
            run, ds_run_per_model(run, scores, ds_metric_columns[i].name, "parameter", parameter));

    ds_moments changes[CHIEF_METRICS] = {{0}};
    for (size_t n = 0; n < run->network_count; n++) {
        if (isnan(means[DS_INVARIANCE][n]))
            continue;

        ds_table_add_row(networks);
        ds_table_put_text(networks, ds_run_network_name(run, n));
        ds_table_put_text(networks, parameter);
        for (size_t i = 0; i < DS_SHOWN_METRICS; i++)
            ds_table_put_number(networks, means[i][n]);
        add_twins(run, n, parameter, means, training, changes);
    }
    report_training(run, parameter, changes);
}

static void chart_parameter(ds_run *run, const ds_table *scores, const char *parameter)
{
    const double *depths = ds_run_per_model(run, scores, "depth", "parameter", parameter);
    bool has_depth = ds_deviation(depths, run->model_count) > 0;
    const char *where = ds_run_text(run, "parameter = '%s'", parameter);
    ds_run_chart(run, ds_run_text(run, "plane_%s", parameter), scores,
                 (ds_chart){.kind = DS_CHART_SCATTER,
                            .title = ds_run_text(run, "Factorization against invariance: %s", parameter),
                            .where = where,
                            .x = {"invariance", "Invariance"},
                            .y = {"factorization", "Factorization"},
                            .color = has_depth ? "depth" : "kind",
                            .names = "model"});

    for (size_t i = 0; has_depth && i < CHIEF_METRICS; i++)
        ds_run_chart(run, ds_run_text(run, "%s_%s", ds_metric_columns[i].name, parameter), scores,
                     (ds_chart){.kind = DS_CHART_LINES,
                                .title = ds_run_text(run, "%s along depth: %s", LABELS[i], parameter),
                                .where = where,
                                .x = {"depth", "Depth"},
                                .y = {ds_metric_columns[i].name, LABELS[i]},
                                .color = "network"});
}

static void chart_all(ds_run *run, const ds_table *scores, const ds_table *training)
{
    ds_chart chart = {.kind = DS_CHART_SCATTER,
                      .title = "Factorization against invariance",
                      .x = {"invariance", "Invariance"},
                      .y = {"factorization", "Factorization"},
                      .color = "parameter"};
    ds_run_chart(run, "plane", scores, chart);

    chart.diagonal = true;
    chart.title = "Factorization against its shuffle control";
    chart.note = "the line is chance";
    chart.x = (ds_chart_axis){.columns = "shuffled", .label = "With shuffled labels"};
    if (ds_request_number(run->request, "shuffles") != 0)
        ds_run_chart(run, "shuffled", scores, chart);

    chart.note = NULL;
    chart.names = "network";
    for (size_t i = 0; training->row_count && i < CHIEF_METRICS; i++) {
        const char *metric = ds_metric_columns[i].name;
        chart.title = ds_run_text(run, "%s before and after training", LABELS[i]);
        chart.x = (ds_chart_axis){.columns = ds_run_text(run, "untrained_%s", metric), .label = "Untrained"};
        chart.y = (ds_chart_axis){.columns = metric, .label = "Trained"};
        ds_run_chart(run, ds_run_text(run, "trained_%s", metric), training, chart);
    }
}

bool ds_analyze_factorization(ds_run *run)
{
    const ds_table *scores = ds_factorize_layers(run);
    if (!scores)
        return false;

    ds_table *networks = ds_run_table(run, "networks", "Means over each network's last layers",
                                      DS_COLUMNS(DS_NETWORK_COLUMN, DS_PARAMETER_COLUMN, DS_METRIC_COLUMNS));
    ds_table *training = ds_run_table(
        run, "training", "Each network and its untrained twin",
        DS_COLUMNS(DS_NETWORK_COLUMN, DS_PARAMETER_COLUMN, DS_NUMBER("untrained_factorization", "the twin's"),
                   ds_metric_columns[DS_FACTORIZATION], DS_NUMBER("untrained_invariance", "the twin's"),
                   ds_metric_columns[DS_INVARIANCE]));
    if (!networks || !training)
        return false;

    size_t count = 0;
    const char **parameters = ds_run_distinct(run, scores, "parameter", &count);
    for (size_t p = 0; p < count; p++)
        add_networks(run, scores, parameters[p], networks, training);

    chart_all(run, scores, training);
    for (size_t p = 0; p < count; p++)
        chart_parameter(run, scores, parameters[p]);
    return true;
}
