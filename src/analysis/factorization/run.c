/* Factorization and invariance, by layer and by network. */
#include <math.h>
#include <string.h>

#include "analysis/common/groupings.h"
#include "table/stats.h"

#define METRIC_COLUMNS                                                                                       \
    DS_NUMBER("factorization", "the share of the variance within groups that lies outside their subspace"),  \
        DS_NUMBER("invariance", "the share of all variance that does not come from the parameter"),          \
        DS_NUMBER("subspace_invariance", "the same inside the subspace of the groups"),                      \
        DS_NUMBER("covariance_factorization",                                                                \
                  "1 - the cosine of the covariances within and between groups"),                            \
    {                                                                                                        \
        "dimensionality", "the participation ratio of the total covariance", DS_COLUMN_NUMBER, 1             \
    }
const ds_column ds_metric_columns[DS_SHOWN_METRICS] = {METRIC_COLUMNS};

static const char *const LABELS[] = {"Factorization", "Invariance"};

/* With many groups a shuffle takes seconds, and its result hardly varies. */
static size_t count_shuffles(const ds_run *run, size_t groups)
{
    double asked = ds_request_number(run->request, "shuffles");
    return !isnan(asked) ? (size_t)asked : groups > 500 ? 5 : 100;
}

static bool compute(const ds_run *run, const ds_responses *responses, double *values, ds_arena *arena,
                    ds_error *err)
{
    (void)arena;
    double share = ds_request_number(run->request, "variance");
    return ds_factorization(responses, share, values, err) &&
           ds_factorization_shuffled(responses, share, count_shuffles(run, responses->groups),
                                     ds_run_seed(run), values + DS_METRIC_COUNT, err);
}

/* One row at a time, so this does all of the work. */
static void *sum_variances(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const ds_run *run = context;
    const ds_features_record *features = run->models[m]->scene_features;
    double *row = ds_new(arena, double, features->columns, err), *total = ds_new(arena, double, 1, err);
    ds_moments *units = ds_new(arena, ds_moments, features->columns, err);
    if (!row || !total || !units)
        return NULL;
    for (size_t i = 0; i < features->rows; i++) {
        if (!ds_features_read(run->study->store, features, i, 1, row, err))
            return NULL;
        for (size_t k = 0; k < features->columns; k++)
            ds_moments_add(&units[k], row[k]);
    }
    for (size_t k = 0; k < features->columns; k++)
        *total += units[k].squares / (double)features->rows;
    return total;
}

/* Per model with scenes, in `narrow`: the variance over the rows of all parameters. */
static double **scene_variances(ds_run *run, ds_run *narrow)
{
    uint64_t *inputs = ds_new(run->arena, uint64_t, run->model_count, run->err);
    if (!inputs || !ds_run_narrowed(run, ds_model_has_scenes, narrow))
        return NULL;
    for (size_t m = 0; m < narrow->model_count; m++)
        inputs[m] = narrow->models[m]->scene_features->fingerprint;
    ds_progress end = ds_progress_part(run->resources.progress, 1, 1);
    ds_model_numbers work = {"all scenes", inputs, 1, .context = narrow, .load = sum_variances};
    return ds_run_each_model(narrow, &work, &end);
}

static void put_metrics(ds_table *table, const double *metrics, double all_scenes)
{
    double within = (1 - metrics[DS_INVARIANCE]) * metrics[DS_TOTAL_VARIANCE];
    for (size_t i = 0; i < DS_SHOWN_METRICS; i++)
        ds_table_put_number(table,
                            i == DS_INVARIANCE && all_scenes > 0 ? 1 - within / all_scenes : metrics[i]);
}

static ds_table *score_layers(ds_run *run)
{
    const ds_request *request = run->request;
    const char *shuffles = ds_request_text(request, "shuffles");
    ds_measure measure = {ds_run_text(run, " (variance %g, %s shuffles, seed %.0f)",
                                      ds_request_number(request, "variance"), shuffles ? shuffles : "default",
                                      ds_request_number(request, "seed")),
                          (size_t)2 * DS_METRIC_COUNT, compute};
    ds_table *scores = ds_run_table(
        run, "scores", "Factorization and invariance",
        DS_COLUMNS(DS_MODEL_COLUMN, DS_PARAMETER_COLUMN, METRIC_COLUMNS,
                   DS_NUMBER("shuffled", "factorization with the groups' labels permuted"),
                   DS_INTEGER("subspace", "the axes that the subspace has"), DS_MEASURED_COLUMNS));
    ds_table *shuffled = ds_run_table(run, "shuffled", "The same with the groups' labels permuted",
                                      DS_COLUMNS(DS_MODEL_COLUMN, DS_PARAMETER_COLUMN, METRIC_COLUMNS));
    size_t count = 0, above = 0, compared = 0;
    ds_run narrow;
    const ds_measured *all = scores && shuffled ? ds_run_measure_groups(run, &measure, &count) : NULL;
    double **totals = all ? scene_variances(run, &narrow) : NULL;
    if (!totals)
        return NULL;
    for (const ds_measured *at = all; at < all + count; at++) {
        double total = at->of_scenes ? *totals[ds_run_find_model(&narrow, at->name)] : 0;
        const double *control = at->values + DS_METRIC_COUNT;
        ds_start_measured(scores, at);
        put_metrics(scores, at->values, total);
        DS_PUT_NUMBERS(scores, control[DS_FACTORIZATION], at->values[DS_SUBSPACE_SIZE]);
        ds_end_measured(scores, at);
        ds_start_measured(shuffled, at);
        put_metrics(shuffled, control, total);
        above += at->values[DS_FACTORIZATION] > control[DS_FACTORIZATION];
        compared += !isnan(at->values[DS_FACTORIZATION] - control[DS_FACTORIZATION]);
    }
    if (compared)
        ds_run_note(run, "Factorization is above its shuffle control in %zu of %zu rows.", above, compared);
    return ds_table_check(scores, run->err) ? scores : NULL;
}

/* Whether `twin` is NETWORK.untrained, NETWORK_untrained3 or the like. */
static bool is_twin(const char *network, const char *twin)
{
    const char *rest = ds_text_starts(twin, network) ? twin + strlen(network) : "";
    return *rest && strchr("._-", *rest) && ds_text_starts(rest + 1, "untrained");
}

static void add_twins(ds_run *run, ds_table *training, const char *parameter, double *const *means)
{
    size_t pairs = 0, raised[2] = {0, 0};
    for (size_t n = 0; n < run->network_count; n++) {
        for (size_t twin = 0; twin < run->network_count; twin++) {
            if (isnan(means[DS_INVARIANCE][n] + means[DS_INVARIANCE][twin]) ||
                !is_twin(ds_run_network_name(run, n), ds_run_network_name(run, twin)))
                continue;
            ds_table_add_row(training);
            ds_table_put_text(training, ds_run_network_name(run, n));
            ds_table_put_text(training, parameter);
            for (size_t i = 0; i < DS_COUNT(raised); i++) {
                DS_PUT_NUMBERS(training, means[i][twin], means[i][n]);
                raised[i] += means[i][n] > means[i][twin];
            }
            pairs++;
        }
    }
    if (pairs)
        ds_run_note(run, "For %s, training raises factorization in %zu of %zu pairs, and invariance in %zu.",
                    parameter, raised[0], pairs, raised[1]);
}

static bool add_networks(ds_run *run, const ds_table *scores, const char *parameter, ds_table *networks,
                         ds_table *training)
{
    double *means[DS_SHOWN_METRICS];
    for (size_t i = 0; i < DS_SHOWN_METRICS; i++)
        if (!(means[i] = ds_run_layer_means(
                  run, ds_run_per_model(run, scores, ds_metric_columns[i].name, "parameter", parameter))))
            return false;
    for (size_t n = 0; n < run->network_count; n++) {
        if (isnan(means[DS_INVARIANCE][n]))
            continue;
        ds_table_add_row(networks);
        ds_table_put_text(networks, ds_run_network_name(run, n));
        ds_table_put_text(networks, parameter);
        for (size_t i = 0; i < DS_SHOWN_METRICS; i++)
            ds_table_put_number(networks, means[i][n]);
    }
    add_twins(run, training, parameter, means);
    return true;
}

static void chart_parameter(ds_run *run, const ds_table *scores, const char *parameter, bool has_depth)
{
    const char *where = ds_run_text(run, "parameter = '%s'", parameter);
    ds_run_chart(run, ds_run_text(run, "plane_%s", parameter), scores,
                 (ds_chart){.kind = DS_CHART_SCATTER,
                            .title = ds_run_text(run, "Factorization against invariance: %s", parameter),
                            .where = where,
                            .x = {"invariance", "Invariance"},
                            .y = {"factorization", "Factorization"},
                            .color = has_depth ? "depth" : "kind",
                            .names = "model"});
    for (size_t i = 0; has_depth && i < DS_COUNT(LABELS); i++)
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
    chart.x = (ds_chart_axis){.columns = "shuffled", .label = "With shuffled labels"};
    if (count_shuffles(run, 0))
        ds_run_chart(run, "shuffled", scores, chart);
    chart.names = "network";
    for (size_t i = 0; training->row_count && i < DS_COUNT(LABELS); i++) {
        const char *metric = ds_metric_columns[i].name;
        chart.title = ds_run_text(run, "%s before and after training", LABELS[i]);
        chart.x = (ds_chart_axis){.columns = ds_run_text(run, "untrained_%s", metric), .label = "Untrained"};
        chart.y = (ds_chart_axis){.columns = metric, .label = "Trained"};
        ds_run_chart(run, ds_run_text(run, "trained_%s", metric), training, chart);
    }
}

bool ds_analyze_factorization(ds_run *run)
{
    const ds_table *scores = score_layers(run);
    if (!scores)
        return false;
    ds_table *networks = ds_run_table(run, "networks", "Means over each network's last layers",
                                      DS_COLUMNS(DS_NETWORK_COLUMN, DS_PARAMETER_COLUMN, METRIC_COLUMNS));
    ds_table *training = ds_run_table(
        run, "training", "Each network and its untrained twin",
        DS_COLUMNS(DS_NETWORK_COLUMN, DS_PARAMETER_COLUMN, DS_NUMBER("untrained_factorization", "the twin's"),
                   ds_metric_columns[DS_FACTORIZATION], DS_NUMBER("untrained_invariance", "the twin's"),
                   ds_metric_columns[DS_INVARIANCE]));
    size_t count = 0;
    const char **parameters = ds_run_distinct(run, scores, "parameter", &count);
    if (!networks || !training || !parameters)
        return false;
    for (size_t p = 0; p < count; p++)
        if (!add_networks(run, scores, parameters[p], networks, training))
            return false;
    chart_all(run, scores, training);
    for (size_t p = 0; p < count; p++) {
        const double *depths = ds_run_per_model(run, scores, "depth", "parameter", parameters[p]);
        if (!depths)
            return false;
        chart_parameter(run, scores, parameters[p], ds_deviation(depths, run->model_count) > 0);
    }
    return true;
}
