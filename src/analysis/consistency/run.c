/* What goes with a dimension's universality: its consistency within categories, and its part in the kernel.
 */
#include <math.h>

#include "analysis/common/across.h"
#include "analysis/common/binning.h"
#include "method/describe.h"
#include "table/stats.h"

enum { DECILES = 10 };

static const ds_column ETA2 = DS_NUMBER("eta2", "the share of loading variance between classes");

static bool fill_eta2(ds_run *run, ds_table *dims)
{
    const ds_images_record *images = run->study->images;
    const ds_labelling *labelling = ds_images_labelling(images, ds_request_text(run->request, "by"));
    ds_classes classes = {labelling->class_count, labelling->of_row};
    double *eta2 = ds_new(run->arena, double, run->dim_count, run->err), chance;
    if (!eta2 || !ds_eta2_chance(images->count, classes, &chance, run->err))
        return false;
    for (size_t m = 0; m < run->model_count; m++) {
        const ds_model *model = run->models[m];
        double *out = eta2 + run->first_dim[m];
        if (labelling == &images->categories && !model->description_stale) {
            for (size_t k = 0; k < model->fit->width; k++)
                out[k] = model->fit->dims[k].eta2;
            continue;
        }
        ds_arena arena = {0};
        const float *w = ds_fit_read(run->study->store, model->fit, 0, &arena, run->err);
        bool ok = w &&
                  ds_describe_classes(w, images->count, model->fit->width, classes, NULL, out, run->err) &&
                  ds_progress_report(run->resources.progress, (double)m / (double)run->model_count, run->err,
                                     "eta2");
        ds_arena_free(&arena);
        if (!ok)
            return false;
    }
    if (isnan(ds_mean(eta2, run->dim_count)))
        return ds_fail(run->err,
                       "analyze %s needs several images with one value of %s, and dimensions that vary",
                       run->request->analysis->name, ds_request_text(run->request, "by"));
    for (size_t i = 0; i < run->dim_count; i++)
        ds_set_number(dims, i, "eta2", eta2[i]);
    ds_run_measure(run, "chance", chance, "eta2 of random loadings");
    return true;
}

bool ds_analyze_variance(ds_run *run)
{
    ds_table *deciles = ds_run_table(
        run, "deciles", "Loading variance by decile of universality",
        DS_COLUMNS(DS_INTEGER("decile", "1 is the least universal"), DS_INTEGER("dims", "how many are in it"),
                   DS_NUMBER("universality", "their mean"), DS_NUMBER("between", "their mean eta2"),
                   DS_NUMBER("within", "1 - between")));
    ds_table *dims = ds_run_dims_table(run, "dims", "Every dimension",
                                       DS_COLUMNS(ETA2, DS_INTEGER("decile", "of universality, from 1")));
    ds_sorted sorted;
    if (!deciles || !dims || !fill_eta2(run, dims) || !ds_run_sorted(run, dims, "universality", &sorted))
        return false;
    ds_moments u[DECILES] = {{0}}, eta2[DECILES] = {{0}};
    for (size_t i = 0; i < run->dim_count; i++) {
        double value = ds_get_number(dims, i, "universality");
        size_t bin = ds_sorted_bin(sorted, DECILES, value);
        ds_set_number(dims, i, "decile", (double)bin + 1);
        ds_moments_add(&u[bin], value);
        ds_moments_add(&eta2[bin], ds_get_number(dims, i, "eta2"));
    }
    for (size_t bin = 0; bin < DECILES; bin++) {
        if (!eta2[bin].count)
            continue;
        ds_table_add_row(deciles);
        DS_PUT_NUMBERS(deciles, (double)bin + 1, (double)u[bin].count, u[bin].mean, eta2[bin].mean,
                       1 - eta2[bin].mean);
    }
    if (!ds_table_check(deciles, run->err))
        return false;
    const char *by = ds_request_text(run->request, "by");
    ds_run_note(run,
                "In the most universal decile, %s of the variance lies between values of %s; in the least, "
                "%s lies within them.",
                ds_shown_percent(ds_get_number(deciles, deciles->row_count - 1, "between")).text, by,
                ds_shown_percent(ds_get_number(deciles, 0, "within")).text);
    ds_run_chart(run, "deciles", deciles,
                 (ds_chart){.kind = DS_CHART_BARS,
                            .title = ds_run_text(run, "Variance between and within values of %s", by),
                            .x = {"decile", "Decile of universality"},
                            .y = {"between,within", "Share of loading variance", 0, 1},
                            .stacked = true});
    return true;
}

typedef bool dims_filler(ds_run *run, ds_table *dims);

/* A measure of each dimension against u, pooled and within each model. */
static bool pooled_and_within(ds_run *run, const ds_column *column, const char *label, dims_filler *fill)
{
    ds_table *overall =
        ds_run_table(run, "overall", ds_run_text(run, "%s against universality", label),
                     DS_COLUMNS(DS_INTEGER("dims", "how many have both"),
                                DS_NUMBER("rho", "Spearman's, pooled over models"),
                                DS_SMALL_NUMBER("p", "its two-sided p"),
                                DS_NUMBER("median_within", "the median of the models' own rho")));
    ds_table *models =
        ds_run_models_table(run, "models", "Within each model",
                            DS_COLUMNS(*column, DS_NUMBER("rho", "Spearman's, over its dimensions")));
    ds_table *dims = ds_run_dims_table(run, "dims", "Every dimension", column, 1);
    if (!overall || !models || !dims || !fill(run, dims))
        return false;
    const double *u = ds_run_numbers(run, dims, "universality"), *y = ds_run_numbers(run, dims, column->name);
    ds_relation pooled, within;
    if (!u || !y || !ds_relate(u, y, run->dim_count, &pooled, run->err))
        return false;
    if (isnan(pooled.spearman))
        return ds_fail(run->err, "analyze %s needs 3 dimensions that differ in universality and in %s",
                       run->request->analysis->name, column->name);
    for (size_t m = 0; m < run->model_count; m++) {
        size_t first = run->first_dim[m], width = run->models[m]->fit->width;
        if (!ds_relate(u + first, y + first, width, &within, run->err))
            return false;
        ds_set_number(models, m, column->name, ds_mean(y + first, width));
        ds_set_number(models, m, "rho", within.spearman);
    }
    ds_sorted rho;
    if (!ds_run_sorted(run, models, "rho", &rho) ||
        !ds_run_against_universality(run, dims, column->name, label))
        return false;
    ds_table_add_row(overall);
    DS_PUT_NUMBERS(overall, (double)pooled.count, pooled.spearman, pooled.spearman_p, ds_sorted_at(rho, 0.5));
    if (rho.count) {
        ds_run_note(run, "Within models, the median ρ is %s.", ds_shown(ds_sorted_at(rho, 0.5)).text);
        ds_run_chart(run, "within", models,
                     (ds_chart){.kind = DS_CHART_HISTOGRAM,
                                .title = "Within each model",
                                .x = {"rho", "Spearman's ρ"}});
    }
    return true;
}

bool ds_analyze_consistency(ds_run *run)
{
    const char *label = ds_run_text(run, "Consistency by %s (η²)", ds_request_text(run->request, "by"));
    return pooled_and_within(run, &ETA2, label, fill_eta2);
}

static bool fill_delta_r2(ds_run *run, ds_table *dims)
{
    for (size_t m = 0; m < run->model_count; m++) {
        const ds_fit_record *fit = run->models[m]->fit;
        for (size_t k = 0; k < fit->width; k++)
            ds_set_number(dims, run->first_dim[m] + k, "delta_r2", fit->dims[k].delta_r2);
    }
    return true;
}

bool ds_analyze_importance(ds_run *run)
{
    const ds_column column = {"delta_r2", "the explained variance that is lost without it", DS_COLUMN_NUMBER,
                              4};
    return pooled_and_within(run, &column, "Importance (ΔR²)", fill_delta_r2);
}
