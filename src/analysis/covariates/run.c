/* A model's universality against its numeric metadata. */
#include <math.h>
#include <string.h>

#include "analysis/common/metadata.h"
#include "analysis/common/order.h"

typedef struct {
    const char *column;
    double *values; /* per model */
    bool is_logarithm;
    ds_relation relation;
} covariate;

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

    if (!strcasestr(column, "param"))
        return false;

    double least = INFINITY, most = 0;
    for (size_t m = 0; m < count; m++) {
        least = fmin(least, values[m]);
        most = fmax(most, values[m]);
    }
    return least > 0 || (least == 0 && most >= surely_a_count);
}

/* A column that does not suit is left with a ρ of NaN, or is an error if --by names it. */
static bool test_column(ds_run *run, const char *column, covariate *c)
{
    bool is_named = ds_request_text(run->request, "by") != NULL;
    *c = (covariate){column, ds_few(run->arena, double, run->model_count), .relation.spearman = NAN};

    if (!read_numbers(run, column, c->values)) {
        if (!is_named)
            return true;
        return ds_fail(run->err,
                       "the metadata column '%s' is not all numbers; for groups, see `dimscope analyze "
                       "compare --by`",
                       column);
    }

    c->is_logarithm = is_size(column, c->values, run->model_count);
    for (size_t m = 0; c->is_logarithm && m < run->model_count; m++)
        c->values[m] = c->values[m] > 0 ? log10(c->values[m]) : NAN;

    if (!ds_run_relate_models(run, ds_run_universalities(run), c->values, &c->relation))
        return false;
    if (is_named && isnan(c->relation.spearman))
        return ds_fail(run->err, "analyze covariates needs 3 %s that vote, and differ in %s",
                       ds_run_unit(run), column);
    return true;
}

static void report(ds_run *run, const covariate *c, size_t tests, ds_table *overall, ds_table *models)
{
    ds_relation corrected = c->relation;
    corrected.spearman_p = fmin(corrected.spearman_p * (double)tests, 1);

    ds_table_add_row(overall);
    ds_table_put_text(overall, c->column);
    ds_put_relation(overall, &c->relation);
    ds_table_put_text(overall, c->is_logarithm ? "log10" : "linear");
    DS_PUT_NUMBERS(overall, c->relation.low, c->relation.high, corrected.spearman_p);

    const char *label = c->is_logarithm ? ds_run_text(run, "%s (log10)", c->column) : c->column;
    const char *heading = c->is_logarithm ? ds_run_text(run, "log10_%s", c->column) : c->column;
    const char *name = ds_run_metadata_column(run, models, heading, DS_COLUMN_NUMBER);
    for (size_t m = 0; m < run->model_count; m++)
        ds_set_number(models, m, name, c->values[m]);

    const char *findings = ds_run_relation_findings(run, name, &c->relation);
    const char *correction = "";
    if (tests > 1)
        correction = ds_run_text(run, "; for ρ, %s", ds_run_corrected_p(run, name, corrected.spearman_p));
    ds_run_note(run, "Universality %s %s: %s%s.", ds_relation_verdict(&corrected), label, findings,
                correction);

    ds_chart chart = {.title = ds_run_text(run, "%s against universality", label),
                      .x = {"universality", "Model universality"},
                      .y = {name, label}};
    ds_run_relation_chart(run, name, models, chart, &c->relation);
}

bool ds_analyze_covariates(ds_run *run)
{
    ds_table *overall =
        ds_run_table(run, "covariates", "Universality against numeric metadata",
                     DS_COLUMNS(DS_TEXT("column", "of the metadata"), DS_RELATION_COLUMNS,
                                DS_TEXT("scale", "on which r is taken"),
                                DS_NUMBER("low", "the lower end of rho's 95% interval"),
                                DS_NUMBER("high", "its upper end"),
                                DS_SMALL_NUMBER("p_corrected", "rho's p, by Bonferroni over the columns")));
    ds_table *models = ds_run_models_table(run, "models", "Each model", NULL, 0);
    if (!overall || !models)
        return false;

    size_t count;
    const char **columns = ds_run_chosen_metadata(run, false, &count);
    covariate *tested = ds_few(run->arena, covariate, count);
    size_t tests = 0;
    for (size_t c = 0; c < count; c++) {
        if (!test_column(run, columns[c], &tested[tests]))
            return false;
        tests += !isnan(tested[tests].relation.spearman);
    }
    if (!tests)
        return ds_fail(run->err, "analyze covariates needs a metadata column of numbers that differ among 3 "
                                 "models that vote; see `dimscope import metadata TABLE`");

    /* The paper corrects nothing here. */
    for (size_t c = 0; c < tests; c++)
        report(run, &tested[c], run->as_published ? 1 : tests, overall, models);
    ds_run_note_untested(run);
    return true;
}
