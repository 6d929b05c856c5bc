#include "analysis/common/labelling.h"

#include <math.h>

#include "analysis/needs.h"
#include "method/describe.h"
#include "table/stats.h"

/* Any two points lie on a line. */
enum { LEAST_AMOUNTS = 3 };

static ds_classes classes_of(const ds_image_label *label)
{
    return (ds_classes){label->labelling->class_count, label->labelling->of_row};
}

static bool read_amounts(ds_run *run, ds_image_label *label)
{
    size_t rows = run->study->images->count;
    label->amounts = ds_new(run->arena, double, rows, run->err);
    if (!label->amounts)
        return false;

    size_t labelled = 0;
    for (size_t row = 0; row < rows; row++) {
        const char *text = ds_labelling_class(label->labelling, row);
        label->amounts[row] = NAN;
        if (!text)
            continue;

        if (!ds_parse_number(text, &label->amounts[row]))
            return ds_fail(run->err,
                           "the label %s holds numbers, but %s has '%s': mend it, or take all values for "
                           "names with --categories",
                           label->name, run->study->images->filenames[row], text);
        labelled++;
    }

    if (labelled < LEAST_AMOUNTS)
        return ds_fail(run->err, "analyze %s needs three images with a value of %s",
                       run->request->analysis->name, label->name);
    label->chance = 1 / (double)(labelled - 1);
    return true;
}

bool ds_run_image_label(ds_run *run, ds_image_label *label)
{
    const ds_images_record *images = run->study->images;
    const char *name = ds_request_text(run->request, "by");
    *label = (ds_image_label){.name = name, .labelling = ds_images_labelling(images, name)};

    if (ds_request_correlates(run->request, images))
        return read_amounts(run, label);
    return ds_eta2_chance(images->count, classes_of(label), &label->chance, run->err);
}

static void correlate_columns(const ds_fit_record *fit, const float *w, const double *amounts, double *r,
                              ds_arena *arena)
{
    ds_moments of_label = ds_moments_of(amounts, fit->rows);
    ds_moments *of_dim = ds_few(arena, ds_moments, fit->width);
    double *products = ds_few(arena, double, fit->width);
    for (size_t row = 0; row < fit->rows; row++) {
        if (isnan(amounts[row]))
            continue;

        for (size_t k = 0; k < fit->width; k++) {
            double loading = w[row * fit->width + k];
            ds_moments_add(&of_dim[k], loading);
            products[k] += loading * (amounts[row] - of_label.mean);
        }
    }

    for (size_t k = 0; k < fit->width; k++) {
        double lengths = sqrt(of_dim[k].squares * of_label.squares);
        r[k] = lengths > 0 ? products[k] / lengths : NAN;
    }
}

/* `values` gets η² or, for amounts, r. */
static bool measure_model(ds_run *run, const ds_image_label *label, const ds_model *model, double *values,
                          ds_arena *arena)
{
    const ds_fit_record *fit = model->fit;
    bool is_stored = label->labelling == &run->study->images->categories && !model->description_stale;
    if (is_stored) {
        for (size_t k = 0; k < fit->width; k++)
            values[k] = fit->dims[k].eta2;
        return true;
    }

    const float *w = ds_fit_read(run->study->store, fit, 0, arena, run->err);
    if (!w)
        return false;

    if (!label->amounts)
        return ds_describe_classes(w, fit->rows, fit->width, classes_of(label), NULL, values, run->err);

    correlate_columns(fit, w, label->amounts, values, arena);
    return true;
}

bool ds_run_explain_dims(ds_run *run, const ds_image_label *label, ds_table *dims,
                         const ds_progress *progress)
{
    double *values = ds_few(run->arena, double, run->dim_count);
    for (size_t m = 0; m < run->model_count; m++) {
        if (!ds_progress_report(progress, (double)m / (double)run->model_count, run->err, "eta2"))
            return false;

        ds_arena arena = {0};
        bool ok = measure_model(run, label, run->models[m], values + run->first_dim[m], &arena);
        ds_arena_free(&arena);
        if (!ok)
            return false;
    }

    if (isnan(ds_mean(values, run->dim_count)))
        return ds_fail(run->err,
                       "analyze %s needs several images with one value of %s, and dimensions that vary",
                       run->request->analysis->name, label->name);

    if (label->amounts)
        ds_table_add_column(dims, &(ds_column)DS_NUMBER("r", "Pearson's, of its loadings with the label"));
    for (size_t i = 0; i < run->dim_count; i++) {
        ds_set_number(dims, i, "eta2", label->amounts ? values[i] * values[i] : values[i]);
        ds_set_number(dims, i, "r", values[i]);
    }
    return ds_table_check(dims, run->err);
}

void ds_run_note_label(ds_run *run, const ds_image_label *label)
{
    ds_run_measure(run, "chance", label->chance, "eta2 of random loadings");
    if (label->amounts)
        ds_run_note(run,
                    "The values of %s are numbers, so each dimension is correlated with them; --categories "
                    "takes them for names.",
                    label->name);
}
