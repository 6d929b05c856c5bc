/* Which properties of a representation go with its fit to brain and behaviour, across networks. */
#include <math.h>
#include <string.h>

#include "analysis/common/across.h"
#include "analysis/common/binning.h"
#include "analysis/common/groupings.h"
#include "base/random.h"
#include "store/behavior.h"
#include "store/recording.h"
#include "table/stats.h"

enum { RESAMPLES = 1000, SPLITS = 100, LEAST_TESTED = 3, LEAST_TRAINING = 4, STEPS = 5 };
enum { SCORE, METRIC, ACCURACY, SIDES };

typedef struct {
    ds_run *run;
    const ds_table *metrics;
    size_t parameter_count;
    const char **parameters;
    const double *accuracy; /* per model */
    ds_table *relations, *points;
} survey;

/* The networks that have all three sides. A model that was made of a recording is no network. */
typedef struct {
    size_t count;
    double *side[SIDES];
    double *x, *y; /* scratch */
    uint32_t *order;
} sample;

static bool take_sample(const survey *s, const double *const *per_model, const char *const *names, sample *p)
{
    ds_run *run = s->run;
    size_t networks = run->network_count;
    double *masked = ds_new(run->arena, double, run->model_count, run->err);
    *p = (sample){.x = ds_new(run->arena, double, networks, run->err),
                  .y = ds_new(run->arena, double, networks, run->err),
                  .order = ds_new(run->arena, uint32_t, networks, run->err)};
    if (!masked || !p->x || !p->y || !p->order)
        return false;
    for (size_t side = 0; side < SIDES; side++) {
        for (size_t m = 0; m < run->model_count; m++)
            masked[m] = run->models[m]->recording ||
                                isnan(per_model[SCORE][m] + per_model[METRIC][m] + per_model[ACCURACY][m])
                            ? NAN
                            : per_model[side][m];
        if (!(p->side[side] = ds_run_layer_means(run, masked)))
            return false;
    }
    for (size_t n = 0; n < networks; n++) {
        if (isnan(p->side[SCORE][n]))
            continue;
        ds_table_add_row(s->points);
        ds_table_put_text(s->points, ds_run_network_name(run, n));
        for (size_t i = 0; i < 3; i++)
            ds_table_put_text(s->points, names[i]);
        DS_PUT_NUMBERS(s->points, p->side[METRIC][n], p->side[SCORE][n]);
        for (size_t side = 0; side < SIDES; side++)
            p->side[side][p->count] = p->side[side][n];
        p->count++;
    }
    return true;
}

static bool bootstrap(const ds_run *run, const sample *p, ds_interval *interval)
{
    double values[RESAMPLES];
    ds_random random = ds_random_start(ds_run_seed(run), 0);
    for (size_t r = 0; r < RESAMPLES; r++) {
        ds_correlation rho;
        for (size_t i = 0; i < p->count; i++) {
            uint32_t drawn = ds_random_below(&random, (uint32_t)p->count);
            p->x[i] = p->side[METRIC][drawn];
            p->y[i] = p->side[SCORE][drawn];
        }
        if (!ds_spearman(p->x, p->y, p->count, &rho, run->err))
            return false;
        values[r] = rho.r;
    }
    ds_sorted sorted = {values, ds_sort_numbers(values, RESAMPLES)};
    *interval = (ds_interval){ds_sorted_at(sorted, 0.025), ds_sorted_at(sorted, 0.975)};
    return true;
}

/* Over the first `count` networks of p->order. */
static double co_moment(const sample *p, size_t a, size_t b, size_t count)
{
    double mean = 0, sum = 0, origin = p->side[b][p->order[0]];
    for (size_t i = 0; i < count; i++)
        mean += p->side[a][p->order[i]] / (double)count;
    for (size_t i = 0; i < count; i++)
        sum += (p->side[a][p->order[i]] - mean) * (p->side[b][p->order[i]] - origin);
    return sum;
}

/* Least squares on the training networks, and ρ on the others. A predictor that adds nothing gets no weight.
 */
static bool test_split(const sample *p, size_t training, bool with_metric, ds_moments *sum, ds_error *err)
{
    double aa = co_moment(p, ACCURACY, ACCURACY, training), mm = co_moment(p, METRIC, METRIC, training);
    double slope = aa > 0 ? co_moment(p, SCORE, ACCURACY, training) / aa : 0;
    double overlap = aa > 0 ? co_moment(p, METRIC, ACCURACY, training) / aa : 0,
           left = mm - overlap * overlap * aa;
    double weight = with_metric && left > 1e-10 * mm
                        ? (co_moment(p, SCORE, METRIC, training) - overlap * slope * aa) / left
                        : 0;
    for (size_t i = training; i < p->count; i++) {
        size_t n = p->order[i];
        p->x[i] = (slope - weight * overlap) * p->side[ACCURACY][n] + weight * p->side[METRIC][n];
        p->y[i] = p->side[SCORE][n];
    }
    ds_correlation rho;
    if (!ds_spearman(p->x + training, p->y + training, p->count - training, &rho, err))
        return false;
    ds_moments_add(sum, rho.r);
    return true;
}

static bool regress(const ds_run *run, const sample *p, double *combined, double *alone)
{
    size_t tested = DS_MAX((p->count + 2) / 5, (size_t)LEAST_TESTED);
    ds_moments with = {0}, without = {0};
    ds_random random = ds_random_start(ds_run_seed(run), 1);
    for (size_t i = 0; i < p->count; i++)
        p->order[i] = (uint32_t)i;
    for (size_t split = 0; p->count >= tested + LEAST_TRAINING && split < SPLITS; split++) {
        ds_random_shuffle(&random, p->order, p->count);
        if (!test_split(p, p->count - tested, true, &with, run->err) ||
            !test_split(p, p->count - tested, false, &without, run->err))
            return false;
    }
    *combined = ds_moments_mean(with);
    *alone = ds_moments_mean(without);
    return true;
}

/* `names` are the score's, the parameter's and the metric's. */
static bool add_relation(const survey *s, const char *const *names, const double *score, const double *metric)
{
    ds_run *run = s->run;
    sample p;
    ds_relation relation;
    ds_interval interval;
    double combined, alone;
    if (!metric || !take_sample(s, (const double *[SIDES]){score, metric, s->accuracy}, names, &p))
        return false;
    if (p.count < 3)
        return true;
    if (!ds_relate(p.side[METRIC], p.side[SCORE], p.count, &relation, run->err) ||
        !bootstrap(run, &p, &interval) || !regress(run, &p, &combined, &alone))
        return false;
    ds_table_add_row(s->relations);
    for (size_t i = 0; i < 3; i++)
        ds_table_put_text(s->relations, names[i]);
    DS_PUT_NUMBERS(s->relations, (double)p.count, relation.spearman, interval.low, interval.high, combined,
                   alone, combined - alone);
    return true;
}

static void chart_score(const survey *s, const char *name)
{
    ds_run *run = s->run;
    const char *where = ds_run_text(run, "score = '%s'", name);
    ds_chart bars = {.kind = DS_CHART_BARS,
                     .title = ds_run_text(run, "Each metric against %s, with 95%% intervals", name),
                     .where = where,
                     .x = {"parameter", "Parameter"},
                     .y = {"rho", "Spearman's ρ across networks"},
                     .color = "metric",
                     .low = "low",
                     .high = "high"};
    ds_run_chart(run, name, s->relations, bars);
    bars.title = ds_run_text(run, "What each metric adds to accuracy in predicting %s", name);
    bars.y = (ds_chart_axis){.columns = "gain", .label = "Gain in held-out ρ"};
    bars.low = bars.high = NULL;
    if (!isnan(ds_get_number(s->relations, s->relations->row_count - 1, "gain")))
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

static bool add_score(const survey *s, const char *name, const double *score)
{
    ds_table *table = s->relations;
    size_t first = table->row_count, best = first;
    bool ok = score != NULL;
    for (size_t p = 0; ok && p < s->parameter_count; p++) {
        for (size_t i = 0; ok && i < DS_SHOWN_METRICS; i++) {
            const char *metric = ds_metric_columns[i].name, *names[] = {name, s->parameters[p], metric};
            ok = add_relation(s, names, score,
                              ds_run_per_model(s->run, s->metrics, metric, "parameter", names[1]));
        }
    }
    ok = ok && add_relation(s, (const char *[]){name, "object", "accuracy"}, score, s->accuracy) &&
         ds_table_check(table, s->run->err);
    if (!ok || table->row_count == first)
        return ok;
    for (size_t row = first; row < table->row_count; row++)
        best = ds_get_number(table, row, "rho") > ds_get_number(table, best, "rho") ? row : best;
    ds_run_note(s->run, "%s rises most with %s (%s): ρ = %s, from %s to %s, over %.0f networks.", name,
                ds_table_text(table, best, 2), ds_table_text(table, best, 1),
                ds_shown(ds_get_number(table, best, "rho")).text,
                ds_shown(ds_get_number(table, best, "low")).text,
                ds_shown(ds_get_number(table, best, "high")).text, ds_get_number(table, best, "n"));
    chart_score(s, name);
    return true;
}

static const ds_table *first_table(ds_run *run, const char *analysis, const ds_setting *settings, size_t step)
{
    ds_progress part =
        ds_progress_part(run->resources.progress, (double)step / STEPS, (double)(step + 1) / STEPS);
    ds_result result;
    return ds_run_other(run, ds_analysis_find(analysis, run->err), settings, &part, &result)
               ? result.tables->table
               : NULL;
}

static bool add_recordings(const survey *s, const char *analysis, const char *column, const ds_table *table)
{
    size_t count = 0;
    const char **names = table ? ds_run_distinct(s->run, table, "recording", &count) : NULL;
    for (size_t i = 0; i < count; i++)
        if (!add_score(s, ds_run_text(s->run, "%s.%s", analysis, names[i]),
                       ds_run_per_model(s->run, table, column, "recording", names[i])))
            return false;
    return names != NULL;
}

static bool add_scores(const survey *s)
{
    ds_run *run = s->run;
    ds_recording_record *recordings;
    ds_behavior_record *behavior;
    size_t count = 0, with_sites = 0, matrices = 0;
    if (!ds_recordings_list(run->study->store, DS_MAIN_SET, run->arena, &recordings, &count, run->err) ||
        !ds_record_get(run->study->store, &ds_behavior_type, DS_KEY(0), run->arena, &behavior, run->err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (recordings[i].rdm)
            matrices++;
        else if (ds_recording_is_reliable(&recordings[i]))
            with_sites++;
        else
            ds_run_note(run, "%s is left out: it has no reliable site.", recordings[i].name);
    }
    const ds_setting from_features[] = {{"from", "features"}, {0}}, *none = from_features + 1;
    if ((with_sites &&
         !add_recordings(s, "encoding", "score", first_table(run, "encoding", from_features, 2))) ||
        ((with_sites || matrices) && !add_recordings(s, "rsa", "rho", first_table(run, "rsa", none, 3))))
        return false;
    const ds_table *table = behavior ? first_table(run, "behavior", none, 4) : NULL;
    return !behavior || (table && add_score(s, "i1", ds_run_per_model(run, table, "i1", NULL, NULL)) &&
                         add_score(s, "i2", ds_run_per_model(run, table, "i2", NULL, NULL)));
}

static bool measure(survey *s)
{
    ds_run *run = s->run;
    const ds_setting settings[] = {{"variance", NULL}, {"shuffles", NULL}, {"by", NULL}, {0}};
    if (!(s->metrics = first_table(run, "factorization", settings, 0)) ||
        !(s->parameters = ds_run_distinct(run, s->metrics, "parameter", &s->parameter_count)))
        return false;
    const ds_table *decoding = first_table(run, "decoding", settings + 2, 1);
    bool of_category =
        decoding && ds_table_find_row(decoding, ds_table_find(decoding, "parameter"), "category") != DS_NONE;
    return decoding && (s->accuracy = ds_run_per_model(run, decoding, "accuracy",
                                                       of_category ? "parameter" : NULL, "category"));
}

#define NAMING_COLUMNS                                                                                       \
    DS_TEXT("score", "encoding.RECORDING, rsa.RECORDING, i1 or i2"), DS_PARAMETER_COLUMN,                    \
        DS_TEXT("metric", "a column of `analyze factorization`, or the accuracy of decoding")

bool ds_analyze_predictivity(ds_run *run)
{
    survey s = {.run = run};
    s.relations = ds_run_table(
        run, "metrics", "Each metric against each score, across networks",
        DS_COLUMNS(NAMING_COLUMNS, DS_INTEGER("n", "the number of networks"),
                   DS_NUMBER("rho", "Spearman's correlation"),
                   DS_NUMBER("low", "the lower end of its 95% interval"), DS_NUMBER("high", "its upper end"),
                   DS_NUMBER("combined", "held-out rho of a regression on accuracy and the metric"),
                   DS_NUMBER("accuracy_alone", "the same without the metric"),
                   DS_NUMBER("gain", "their difference")));
    s.points = ds_run_table(run, "networks", "Means over each network's last layers",
                            DS_COLUMNS(DS_NETWORK_COLUMN, NAMING_COLUMNS, DS_NUMBER("value", "of the metric"),
                                       DS_NUMBER("predictivity", "the value of the score")));
    if (!s.relations || !s.points || !measure(&s) || !add_scores(&s))
        return false;
    if (!s.relations->row_count)
        return ds_fail(
            run->err,
            "analyze predictivity needs three or more networks that have both a metric and a score");
    if (run->network_count < LEAST_TESTED + LEAST_TRAINING)
        ds_run_note(run, "The combined regression needs %d networks.", LEAST_TESTED + LEAST_TRAINING);
    ds_run_note(run, "The intervals are not corrected for the number of metrics.");
    return true;
}
