/* Finds the dimension that has taken the place of a labelled column. */
#include "labels/labels.h"

#include <math.h>

size_t ds_label_dim(const ds_label_record *label, const ds_fit_record *fit)
{
    if (fit && label->dim < fit->width && fit->dims[label->dim].hash == label->column)
        return label->dim;
    for (size_t dim = 0; fit && dim < fit->width; dim++)
        if (fit->dims[dim].hash == label->column)
            return dim;
    return DS_NONE;
}

typedef struct {
    const ds_study *study;
    const ds_fit_record *fit;
    ds_arena arena;
    float *w, *column;
    double *sums, *squares, *products; /* per dimension */
} matcher;

static bool start(matcher *m, ds_error *err)
{
    size_t rows = m->fit->rows, width = m->fit->width;
    if (!(m->w = ds_fit_read(m->study->store, m->fit, 0, &m->arena, err)) ||
        !(m->column = ds_new(&m->arena, float, rows, err)) ||
        !(m->sums = ds_new(&m->arena, double, 3 * width, err)))
        return false;
    m->squares = m->sums + width;
    m->products = m->squares + width;
    for (size_t row = 0; row < rows; row++)
        for (size_t k = 0; k < width; k++) {
            double value = m->w[row * width + k];
            m->sums[k] += value;
            m->squares[k] += value * value;
        }
    return true;
}

/* Centred, since any two dense non-negative columns have a high cosine. */
static void find_closest(matcher *m, ds_offer *offer)
{
    size_t rows = m->fit->rows, width = m->fit->width;
    double mean = 0, spread = 0;
    for (size_t row = 0; row < rows; row++)
        mean += m->column[row] / (double)rows;
    for (size_t k = 0; k < width; k++)
        m->products[k] = 0;
    for (size_t row = 0; row < rows; row++) {
        double value = m->column[row] - mean;
        spread += value * value;
        for (size_t k = 0; k < width; k++)
            m->products[k] += value * m->w[row * width + k];
    }
    offer->cos2 = 0;
    for (size_t k = 0; k < width; k++) {
        double scale = spread * (m->squares[k] - m->sums[k] * m->sums[k] / (double)rows);
        double cos2 = m->products[k] > 0 && scale > 0 ? fmin(m->products[k] * m->products[k] / scale, 1) : 0;
        if (cos2 > offer->cos2) {
            offer->cos2 = cos2;
            offer->dim = cos2 >= DS_OFFER_COS2 ? k : DS_NONE;
        }
    }
}

static bool compare_column(matcher *m, ds_offer *offer, ds_error *err)
{
    const ds_blob *copy = &offer->label->loadings;
    if (!m->fit || copy->size != m->fit->rows * sizeof(float))
        return true;
    if ((!m->w && !start(m, err)) || !ds_blob_read(m->study->store, copy, 0, copy->size, m->column, err))
        return false;
    find_closest(m, offer);
    return true;
}

static bool compare_all(const ds_study *study, const ds_model *model, ds_offer *offers, size_t count,
                        ds_error *err)
{
    matcher m = {.study = study, .fit = model->fit};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        if (i && offers[i - 1].label->column == offers[i].label->column && !isnan(offers[i - 1].cos2)) {
            offers[i].dim = offers[i - 1].dim;
            offers[i].cos2 = offers[i - 1].cos2;
        } else {
            ok = compare_column(&m, &offers[i], err);
        }
    }
    ds_arena_free(&m.arena);
    return ok;
}

/* After several refits one rater may have several old labels for a dimension; the latest speaks for them. */
static bool is_outranked(const ds_offer *offers, size_t count, size_t index)
{
    const ds_offer *own = &offers[index];
    for (const ds_offer *other = offers; other < offers + count; other++) {
        if (other->dim != own->dim || other->label->slot != own->label->slot)
            continue;
        if (other->label->time != own->label->time ? other->label->time > own->label->time
                                                   : other->cos2 > own->cos2)
            return true;
    }
    return false;
}

static void withdraw_superseded(const ds_label_list *labels, const ds_model *model, ds_offer *offers,
                                size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (offers[i].dim == DS_NONE)
            continue;
        ds_label_list since = ds_labels_of(labels, (ds_address){model, offers[i].dim});
        offers[i].superseded = ds_labels_by(&since, offers[i].label->rater, offers[i].label->trial) ||
                               is_outranked(offers, count, i);
    }
    for (size_t i = 0; i < count; i++)
        if (offers[i].superseded)
            offers[i].dim = DS_NONE;
}

bool ds_labels_offers(const ds_study *study, const ds_label_list *labels, const ds_model *model,
                      ds_arena *arena, ds_offer **offers, size_t *count, ds_error *err)
{
    ds_label_list own = ds_labels_of_model(labels, model->record->id);
    *count = 0;
    if (!(*offers = ds_new(arena, ds_offer, own.count, err)))
        return false;
    for (size_t i = 0; i < own.count; i++)
        if (own.records[i].rank == study->rank && ds_label_dim(&own.records[i], model->fit) == DS_NONE)
            (*offers)[(*count)++] = (ds_offer){.label = &own.records[i], .dim = DS_NONE, .cos2 = NAN};
    if (!compare_all(study, model, *offers, *count, err))
        return false;
    withdraw_superseded(labels, model, *offers, *count);
    return true;
}
