/* Finds the dimension that has taken the place of a labelled column. */
#include "labels/labels.h"

#include <math.h>
#include <string.h>

#include "base/small.h"

enum { LEAST_SHARED_ROWS = 10 };

size_t ds_label_dim(const ds_label_record *label, const ds_fit_record *fit)
{
    if (!fit)
        return DS_NONE;
    if (label->dim < fit->width && fit->dims[label->dim].hash == label->column)
        return label->dim;

    for (size_t dim = 0; dim < fit->width; dim++) {
        if (fit->dims[dim].hash == label->column)
            return dim;
    }
    return DS_NONE;
}

/* Compares old columns with a fit, whose embedding is read when the first needs it. */
typedef struct {
    const ds_study *study;
    const ds_fit_record *fit;
    ds_arena arena;
    float *w, *column;
    size_t rows; /* the column's: the first ones, if images have been appended since it was labelled */
    double *sums, *squares, *products; /* per dimension, over those rows */
} column_matcher;

static bool read_embedding(column_matcher *matcher, ds_error *err)
{
    size_t rows = matcher->fit->rows;
    size_t width = matcher->fit->width;
    matcher->w = ds_fit_read(matcher->study->store, matcher->fit, 0, &matcher->arena, err);
    if (!matcher->w)
        return false;
    matcher->column = ds_new(&matcher->arena, float, rows, err);
    if (!matcher->column)
        return false;

    matcher->sums = ds_few(&matcher->arena, double, width);
    matcher->squares = ds_few(&matcher->arena, double, width);
    matcher->products = ds_few(&matcher->arena, double, width);
    return true;
}

static void sum_first_rows(column_matcher *matcher, size_t rows)
{
    size_t width = matcher->fit->width;
    matcher->rows = rows;
    memset(matcher->sums, 0, width * sizeof *matcher->sums);
    memset(matcher->squares, 0, width * sizeof *matcher->squares);

    for (size_t row = 0; row < rows; row++) {
        for (size_t k = 0; k < width; k++) {
            double value = matcher->w[row * width + k];
            matcher->sums[k] += value;
            matcher->squares[k] += value * value;
        }
    }
}

/* Multiplies the centred column with each dimension, and returns its own sum of squares. */
static double multiply_centred(column_matcher *matcher)
{
    size_t rows = matcher->rows;
    size_t width = matcher->fit->width;

    double mean = 0;
    for (size_t row = 0; row < rows; row++)
        mean += matcher->column[row] / (double)rows;

    double spread = 0;
    for (size_t k = 0; k < width; k++)
        matcher->products[k] = 0;
    for (size_t row = 0; row < rows; row++) {
        double value = matcher->column[row] - mean;
        spread += value * value;
        for (size_t k = 0; k < width; k++)
            matcher->products[k] += value * matcher->w[row * width + k];
    }
    return spread;
}

/* Centred, since any two dense non-negative columns have a high cosine. */
static void find_closest(column_matcher *matcher, ds_offer *offer)
{
    double spread = multiply_centred(matcher);
    double rows = (double)matcher->rows;

    offer->cos2 = 0;
    for (size_t k = 0; k < matcher->fit->width; k++) {
        double product = matcher->products[k];
        double scale = spread * (matcher->squares[k] - matcher->sums[k] * matcher->sums[k] / rows);
        if (product <= 0 || scale <= 0)
            continue;

        double cos2 = fmin(product * product / scale, 1);
        if (cos2 > offer->cos2) {
            offer->cos2 = cos2;
            offer->dim = cos2 >= DS_OFFER_COS2 ? k : DS_NONE;
        }
    }
}

static bool compare_column(column_matcher *matcher, ds_offer *offer, ds_error *err)
{
    const ds_blob *copy = &offer->label->loadings;
    size_t rows = copy->size / sizeof(float);
    if (!matcher->fit || rows > matcher->fit->rows)
        return true;

    /* On fewer rows than the fit has dimensions, one of those would be like the column by chance. */
    if (rows < matcher->fit->rows && rows <= DS_MAX(matcher->fit->width, (size_t)LEAST_SHARED_ROWS))
        return true;

    if (!matcher->w && !read_embedding(matcher, err))
        return false;
    if (!ds_blob_read(matcher->study->store, copy, 0, copy->size, matcher->column, err))
        return false;

    if (rows != matcher->rows)
        sum_first_rows(matcher, rows);
    find_closest(matcher, offer);
    return true;
}

static bool compare_all(const ds_study *study, const ds_model *model, ds_offer *offers, size_t count,
                        ds_error *err)
{
    column_matcher matcher = {.study = study, .fit = model->fit};
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        bool shares_column = i > 0 && offers[i - 1].label->column == offers[i].label->column;
        if (shares_column && !isnan(offers[i - 1].cos2)) {
            offers[i].dim = offers[i - 1].dim;
            offers[i].cos2 = offers[i - 1].cos2;
        } else {
            ok = compare_column(&matcher, &offers[i], err);
        }
    }

    ds_arena_free(&matcher.arena);
    return ok;
}

/* After several refits one rater may have several old labels for a dimension; the latest speaks for them. */
static bool outranks(const ds_offer *other, const ds_offer *own)
{
    if (other->dim != own->dim || other->label->slot != own->label->slot)
        return false;
    if (other->label->time != own->label->time)
        return other->label->time > own->label->time;
    return other->cos2 > own->cos2;
}

static void withdraw_superseded(const ds_label_list *labels, const ds_model *model, ds_offer *offers,
                                size_t count)
{
    for (ds_offer *offer = offers; offer < offers + count; offer++) {
        if (offer->dim == DS_NONE)
            continue;

        ds_label_list since = ds_labels_of(labels, (ds_address){model, offer->dim});
        offer->superseded = ds_labels_by(&since, offer->label->rater, offer->label->trial) != NULL;
        for (size_t i = 0; i < count && !offer->superseded; i++)
            offer->superseded = outranks(&offers[i], offer);
    }

    for (size_t i = 0; i < count; i++) {
        if (offers[i].superseded)
            offers[i].dim = DS_NONE;
    }
}

bool ds_labels_offers(const ds_study *study, const ds_label_list *labels, const ds_model *model,
                      ds_arena *arena, ds_offer **offers, size_t *count, ds_error *err)
{
    ds_label_list own = ds_labels_of_model(labels, model->record->id);
    *count = 0;
    *offers = ds_new(arena, ds_offer, own.count, err);
    if (!*offers)
        return false;

    for (size_t i = 0; i < own.count; i++) {
        const ds_label_record *label = &own.records[i];
        if (label->rank == study->rank && ds_label_dim(label, model->fit) == DS_NONE)
            (*offers)[(*count)++] = (ds_offer){.label = label, .dim = DS_NONE, .cos2 = NAN};
    }

    if (!compare_all(study, model, *offers, *count, err))
        return false;
    withdraw_superseded(labels, model, *offers, *count);
    return true;
}
