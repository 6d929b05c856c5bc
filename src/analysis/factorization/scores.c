/* The metrics of each layer and recording, and their shuffle control. */
#include <math.h>
#include <string.h>

#include "analysis/factorization/parts.h"
#include "table/stats.h"

const ds_column ds_metric_columns[DS_SHOWN_METRICS] = {
    DS_NUMBER("factorization", "the share of the variance within groups that lies outside their subspace"),
    DS_NUMBER("invariance", "the share of all variance that does not come from the parameter"),
    DS_NUMBER("subspace_invariance", "the same inside the subspace of the groups"),
    DS_NUMBER("covariance_factorization", "1 - the cosine of the covariances within and between groups"),
    {"dimensionality", "the participation ratio of the total covariance", DS_COLUMN_NUMBER, 1},
};

/* A row's numbers are the metrics, their means under the shuffles, and the factorization in each shuffle. */
enum { CONTROL = DS_METRIC_COUNT, EACH = 2 * DS_METRIC_COUNT };

/* With many groups a shuffle takes seconds, and its result hardly varies. */
enum { SHUFFLES = 100, MANY_GROUPS = 500, SHUFFLES_OF_MANY = 5 };
/* Fewer cannot give a p below 0.05. */
enum { LEAST_TESTING_SHUFFLES = 20 };
/* What the authors' code, hchau630/nn-analysis, keeps of a layer. */
enum { PUBLISHED_COMPONENTS = 300 };

/* Factorizations that differ by less are one number, rounded differently. */
static const double TIE = 1e-9;

static size_t count_shuffles(const ds_run *run, size_t groups)
{
    double asked = ds_request_number(run->request, "shuffles");
    if (!isnan(asked))
        return (size_t)asked;
    return groups > MANY_GROUPS ? SHUFFLES_OF_MANY : SHUFFLES;
}

static bool compute(const ds_run *run, const ds_responses *responses, double *values, ds_arena *arena,
                    ds_error *err)
{
    (void)arena;
    double total = ds_mean(responses->variances, responses->axes) * (double)responses->axes;
    ds_responses kept = *responses;
    if (run->as_published)
        ds_responses_truncate(&kept, PUBLISHED_COMPONENTS);

    double share = ds_request_number(run->request, "variance");
    if (!ds_factorization(&kept, share, values, err))
        return false;
    if (!ds_factorization_shuffled(&kept, share, count_shuffles(run, kept.groups), ds_run_seed(run),
                                   values + CONTROL, values + EACH, err))
        return false;

    /* This is set against the variance of all scenes, from which no component is dropped. */
    values[DS_TOTAL_VARIANCE] = total;
    values[CONTROL + DS_TOTAL_VARIANCE] = total;
    return true;
}

/* One row at a time, so this does all of the work. */
static void *sum_variances(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const ds_run *run = context;
    const ds_features_record *features = run->models[m]->scene_features;
    double *row = ds_new(arena, double, features->columns, err);
    ds_moments *units = ds_new(arena, ds_moments, features->columns, err);
    if (!row || !units)
        return NULL;

    for (size_t i = 0; i < features->rows; i++) {
        if (!ds_features_read(run->study->store, features, i, 1, row, err))
            return NULL;
        for (size_t k = 0; k < features->columns; k++)
            ds_moments_add(&units[k], row[k]);
    }

    double *total = ds_one(arena, double);
    for (size_t k = 0; k < features->columns; k++)
        *total += units[k].squares / (double)features->rows;
    return total;
}

/* Per model of a run in which all have scenes: the variance over the rows of all parameters. */
static double **scene_variances(ds_run *run)
{
    uint64_t *inputs = ds_few(run->arena, uint64_t, run->model_count);
    for (size_t m = 0; m < run->model_count; m++)
        inputs[m] = run->models[m]->scene_features->fingerprint;

    ds_progress end = ds_progress_part(run->resources.progress, 1, 1);
    ds_model_numbers work = {"all scenes", inputs, 1, .context = run, .load = sum_variances};
    return ds_run_each_model(run, &work, &end);
}

static void put_metrics(ds_table *table, const double *metrics, double all_scenes)
{
    double shown[DS_SHOWN_METRICS];
    memcpy(shown, metrics, sizeof shown);
    if (all_scenes > 0)
        shown[DS_INVARIANCE] = 1 - (1 - metrics[DS_INVARIANCE]) * metrics[DS_TOTAL_VARIANCE] / all_scenes;
    ds_put_numbers(table, shown, DS_SHOWN_METRICS);
}

/* Two-sided. The real labels count as one more shuffle, which makes it exact. */
static double shuffle_p(const ds_run *run, double real, const double *each, size_t shuffles)
{
    ds_moments all = ds_moments_of(each, shuffles);
    if (run->as_published || isnan(real) || all.count < LEAST_TESTING_SHUFFLES)
        return NAN;

    ds_moments_add(&all, real);
    size_t as_far = 1;
    for (size_t s = 0; s < shuffles; s++)
        as_far += fabs(each[s] - all.mean) >= fabs(real - all.mean) - TIE;
    return (double)as_far / (double)all.count;
}

static const char *verdict(ds_finding finding)
{
    if (isnan(finding.p))
        return "";
    if (finding.p >= DS_ALPHA)
        return ", which is not clearly different from shuffled labels";
    return finding.value > finding.chance ? ", which is above shuffled labels"
                                          : ", which is below shuffled labels";
}

/* Of the rows' mean. They are of the same pictures and had the same shuffles, so the test allows for all that
 * the models have in common. */
static bool report_mean(ds_run *run, const ds_measured *const *rows, size_t count, const char *measure,
                        const char *whose)
{
    size_t shuffles = count_shuffles(run, rows[0]->groups);
    double *each = ds_new(run->arena, double, shuffles, run->err);
    if (!each)
        return false;

    double real = 0;
    for (size_t i = 0; i < count; i++) {
        real += rows[i]->values[DS_FACTORIZATION] / (double)count;
        for (size_t s = 0; s < shuffles; s++)
            each[s] += rows[i]->values[EACH + s] / (double)count;
    }

    ds_finding finding = ds_finding_of(measure, real, ds_run_text(run, "the factorization %s", whose));
    finding.chance = ds_mean(each, shuffles);
    finding.p = shuffle_p(run, real, each, shuffles);
    ds_run_note(run, "For %s, the factorization %s is %s%s.", rows[0]->parameter, whose,
                ds_run_finding(run, finding), verdict(finding));
    if (!run->as_published && shuffles < LEAST_TESTING_SHUFFLES)
        ds_run_withhold(run, "Its p", "--shuffles 20 or more");
    return true;
}

static bool report_parameter(ds_run *run, const ds_measured *all, size_t count, const char *parameter)
{
    const ds_measured **rows = ds_few(run->arena, const ds_measured *, count);
    size_t defined = 0;
    size_t models = 0; /* which come first */
    for (const ds_measured *at = all; at < all + count; at++) {
        if (strcmp(at->parameter, parameter) != 0 || isnan(at->values[DS_FACTORIZATION]))
            continue;
        rows[defined++] = at;
        models += at->model != NULL;
    }

    const char *measure = ds_run_text(run, "factorization_%s", parameter);
    if (!defined)
        ds_run_withhold(run, ds_run_text(run, "The factorization for %s", parameter),
                        "variance both within and between groups");
    if (models) {
        const char *whose = models > 1 ? "of the average model" : ds_run_text(run, "of %s", rows[0]->name);
        if (!report_mean(run, rows, models, measure, whose))
            return false;
    }

    for (size_t i = models; i < defined; i++)
        if (!report_mean(run, rows + i, 1, ds_run_text(run, "%s.%s", measure, rows[i]->name),
                         ds_run_text(run, "of the recording %s", rows[i]->name)))
            return false;
    return true;
}

static const ds_measured *measure_layers(ds_run *run, size_t *count)
{
    const ds_request *request = run->request;
    const char *shuffles = ds_request_text(request, "shuffles");
    const char *variant =
        ds_run_text(run, " (variance %g, %s shuffles, seed %.0f)", ds_request_number(request, "variance"),
                    shuffles ? shuffles : "default", ds_request_number(request, "seed"));
    return ds_run_measure_groups(run, &(ds_measure){variant, EACH + count_shuffles(run, 0), compute}, count);
}

static bool fill_tables(ds_run *run, const ds_measured *all, size_t count, ds_table *scores,
                        ds_table *shuffled)
{
    ds_run with_scenes = ds_run_narrowed(run, ds_model_has_scenes);
    double **totals = scene_variances(&with_scenes);
    if (!totals)
        return false;

    for (const ds_measured *at = all; at < all + count; at++) {
        double total = at->of_scenes ? *totals[ds_run_find_model(&with_scenes, at->name)] : 0;
        const double *values = at->values;
        ds_start_measured(scores, at);
        put_metrics(scores, values, total);
        DS_PUT_NUMBERS(scores, values[CONTROL + DS_FACTORIZATION], values[DS_SUBSPACE_SIZE]);
        ds_end_measured(scores, at);
        ds_table_put_number(
            scores, shuffle_p(run, values[DS_FACTORIZATION], values + EACH, count_shuffles(run, at->groups)));

        ds_start_measured(shuffled, at);
        put_metrics(shuffled, values + CONTROL, total);
    }
    return ds_table_check(scores, run->err);
}

const ds_table *ds_factorize_layers(ds_run *run)
{
    ds_table *scores =
        ds_run_table(run, "scores", "Factorization and invariance",
                     DS_COLUMNS(DS_MODEL_COLUMN, DS_PARAMETER_COLUMN, DS_METRIC_COLUMNS,
                                DS_NUMBER("shuffled", "factorization with the groups' labels permuted"),
                                DS_INTEGER("subspace", "the axes that the subspace has"), DS_MEASURED_COLUMNS,
                                DS_SMALL_NUMBER("p", "two-sided, of factorization against the shuffles")));
    ds_table *shuffled = ds_run_table(run, "shuffled", "The same with the groups' labels permuted",
                                      DS_COLUMNS(DS_MODEL_COLUMN, DS_PARAMETER_COLUMN, DS_METRIC_COLUMNS));
    if (!scores || !shuffled)
        return NULL;

    size_t count = 0;
    const ds_measured *all = measure_layers(run, &count);
    if (!all || !fill_tables(run, all, count, scores, shuffled))
        return NULL;

    size_t parameter_count = 0;
    const char **parameters = ds_run_distinct(run, scores, "parameter", &parameter_count);
    for (size_t p = 0; p < parameter_count; p++)
        if (!report_parameter(run, all, count, parameters[p]))
            return NULL;

    if (run->as_published)
        ds_run_note(run, "The metrics are of at most %s principal components.",
                    ds_run_count(run, "components", PUBLISHED_COMPONENTS, "the most that are kept"));
    return scores;
}
