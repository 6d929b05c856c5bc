#include "analysis/common/within.h"

#include <math.h>

#include "table/stats.h"

enum { LEAST_DIMS = 3 };

bool ds_within_start(ds_run *run, const ds_column *column, const char *label, ds_within *within)
{
    within->measure = (ds_dim_measure){column->name, label, NULL};
    within->overall = ds_run_table(run, "overall", ds_run_text(run, "%s against universality", label),
                                   DS_COLUMNS(DS_INTEGER("dims", "how many have both"),
                                              DS_NUMBER("rho", "Spearman's, pooled over models"),
                                              DS_SMALL_NUMBER("p", "its two-sided p"),
                                              DS_NUMBER("median_within", "the median of the models' own rho"),
                                              DS_NUMBER("low", "the lower end of rho's 95% interval"),
                                              DS_NUMBER("high", "its upper end")));
    within->models =
        ds_run_models_table(run, "models", "Within each model",
                            DS_COLUMNS(*column, DS_NUMBER("rho", "Spearman's, over its dimensions")));
    within->dims = ds_run_dims_table(run, "dims", "Every dimension", column, 1);
    return within->overall && within->models && within->dims;
}

bool ds_within_relate(ds_run *run, ds_within *within)
{
    ds_crossing crossing;
    if (!ds_run_crossing(run, &crossing))
        return false;

    const char *column = within->measure.column;
    ds_paired pairs = {ds_run_pooled(run, within->dims, "universality"),
                       ds_run_pooled(run, within->dims, column)};
    if (!ds_relate_dims(run, &crossing, pairs, &within->pooled))
        return false;

    if (isnan(within->pooled.spearman.value))
        return ds_fail(run->err, "analyze %s needs 3 dimensions that differ in universality and in %s",
                       run->request->analysis->name, column);
    return true;
}

/* `pooled` gets the ρ of the models that count. */
static bool relate_each(ds_run *run, const ds_within *within, ds_sorted *pooled)
{
    const double *u = ds_run_numbers(run, within->dims, "universality");
    const double *y = ds_run_numbers(run, within->dims, within->measure.column);
    if (!u || !y)
        return false;

    pooled->values = ds_few(run->arena, double, run->model_count);
    for (size_t m = 0; m < run->model_count; m++) {
        size_t first = run->first_dim[m];
        size_t width = run->models[m]->fit->width;
        ds_correlation ranked;
        if (!ds_spearman(u + first, y + first, width, &ranked, run->err))
            return false;

        double rho = ranked.count >= LEAST_DIMS ? ranked.r : NAN;
        ds_set_number(within->models, m, within->measure.column, ds_mean(y + first, width));
        ds_set_number(within->models, m, "rho", rho);
        pooled->values[m] = ds_run_pools_model(run, m) ? rho : NAN;
    }
    pooled->count = ds_sort_numbers(pooled->values, run->model_count);
    return true;
}

bool ds_within_report(ds_run *run, const ds_within *within)
{
    ds_sorted each;
    if (!relate_each(run, within, &each))
        return false;
    if (!ds_report_dim_relation(run, within->dims, within->measure, &within->pooled))
        return false;

    ds_inferred rho = within->pooled.spearman;
    double median = ds_sorted_at(each, 0.5);
    ds_table_add_row(within->overall);
    DS_PUT_NUMBERS(within->overall, (double)within->pooled.count, rho.value, rho.p, median, rho.low,
                   rho.high);
    ds_run_note_unpooled(run);
    if (!each.count)
        return true;

    ds_run_note(run, "Within models, the median ρ is %s.",
                ds_run_measure(run, "median_within", median, "the median of the models' own rho"));
    ds_run_chart(
        run, "within", within->models,
        (ds_chart){.kind = DS_CHART_HISTOGRAM, .title = "Within each model", .x = {"rho", "Spearman's ρ"}});
    return true;
}
