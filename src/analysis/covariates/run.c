/* A model's universality against its numeric metadata. */
#include <math.h>
#include <string.h>

#include "analysis/common/across.h"
#include "analysis/common/metadata.h"

/* False if some value is not a number. */
static bool read_numbers(const ds_run *run, const char *column, double *values)
{
    for (size_t m = 0; m < run->model_count; m++) {
        const char *text = ds_model_metadata(run->models[m]->record, column);
        values[m] = NAN;
        if (text && !ds_parse_number(text, &values[m]))
            return false;
    }
    return true;
}

/* Numbers of parameters, perhaps with a 0 for a model such as `pixels`. */
static bool is_size(const char *column, const double *values, size_t count)
{
    const double surely_a_count = 1000;
    double least = INFINITY, most = 0;
    for (size_t m = 0; m < count; m++) {
        least = fmin(least, values[m]);
        most = fmax(most, values[m]);
    }
    return strcasestr(column, "param") && (least > 0 || (least == 0 && most >= surely_a_count));
}

static bool add_covariate(ds_run *run, const char *column, ds_table *overall, ds_table *models)
{
    bool named = ds_request_text(run->request, "by") != NULL;
    double *values = ds_new(run->arena, double, run->model_count, run->err);
    const double *u = ds_run_numbers(run, models, "universality");
    if (!values || !u)
        return false;
    if (!read_numbers(run, column, values))
        return !named || ds_fail(run->err,
                                 "the metadata column '%s' is not all numbers; for groups, see `dimscope "
                                 "analyze compare --by`",
                                 column);
    bool logarithm = is_size(column, values, run->model_count);
    for (size_t m = 0; logarithm && m < run->model_count; m++)
        values[m] = values[m] > 0 ? log10(values[m]) : NAN;
    ds_relation relation;
    if (!ds_run_relate_models(run, u, values, &relation))
        return false;
    if (isnan(relation.spearman))
        return !named ||
               ds_fail(run->err, "analyze covariates needs 3 %s that differ in %s", ds_run_unit(run), column);

    ds_table_add_row(overall);
    ds_table_put_text(overall, column);
    ds_put_relation(overall, &relation);
    ds_table_put_text(overall, logarithm ? "log10" : "linear");
    const char *label = ds_run_text(run, "%s%s", column, logarithm ? " (log10)" : "");
    const char *name = ds_run_metadata_column(
        run, models, ds_run_text(run, "%s%s", logarithm ? "log10_" : "", column), DS_COLUMN_NUMBER);
    for (size_t m = 0; m < run->model_count; m++)
        ds_set_number(models, m, name, values[m]);
    const char *finding =
        ds_run_text(run, "ρ = %s (%s), r = %s (%s), n = %zu", ds_shown(relation.spearman).text,
                    ds_shown_p(relation.spearman_p).text, ds_shown(relation.pearson).text,
                    ds_shown_p(relation.pearson_p).text, relation.count);
    ds_run_note(run, "%s: %s.", label, finding);
    ds_run_chart(run, name, models,
                 (ds_chart){.kind = DS_CHART_SCATTER,
                            .title = ds_run_text(run, "%s against universality", label),
                            .note = finding,
                            .x = {"universality", "Model universality"},
                            .y = {name, label}});
    return true;
}

bool ds_analyze_covariates(ds_run *run)
{
    ds_table *overall = ds_run_table(run, "covariates", "Universality against numeric metadata",
                                     DS_COLUMNS(DS_TEXT("column", "of the metadata"), DS_RELATION_COLUMNS,
                                                DS_TEXT("scale", "on which r is taken")));
    ds_table *models = ds_run_models_table(run, "models", "Each model", NULL, 0);
    size_t count;
    const char **columns = ds_run_chosen_metadata(run, false, &count);
    if (!overall || !models || !columns)
        return false;
    for (size_t c = 0; c < count; c++)
        if (!add_covariate(run, columns[c], overall, models))
            return false;
    return overall->row_count ||
           ds_fail(run->err, "analyze covariates needs a metadata column of numbers that differ "
                             "among 3 models; see `dimscope import metadata TABLE`");
}
