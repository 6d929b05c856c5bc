/* Accepting and discarding the labels of earlier fits. */
#include "labels/private.h"

#include <string.h>

#include "base/unicode.h"

bool ds_leftover_labels_find(const ds_study *study, ds_address where, const char *rater, ds_arena *arena,
                             ds_leftover_labels *leftovers, ds_error *err)
{
    ds_label_list labels;
    if (!ds_labels_load(study, arena, &labels, err))
        return false;

    ds_offer *offers = NULL;
    size_t count = 0;
    if (!ds_labels_offers(study, &labels, where.model, arena, &offers, &count, err))
        return false;

    *leftovers = (ds_leftover_labels){.model = where.model, .offers = offers};
    for (size_t i = 0; i < count; i++) {
        bool is_there = where.dim == DS_NONE || offers[i].dim == where.dim;
        bool is_theirs = !rater || ds_same_name(rater, offers[i].label->rater);
        if (is_there && is_theirs)
            offers[leftovers->count++] = offers[i];
    }
    return true;
}

static bool require_as_seen(ds_store *store, const ds_label_record *label, ds_error *err)
{
    bool is_as_seen = false;
    if (!ds_label_is_as_seen(store, label->key, label, &is_as_seen, err))
        return false;
    if (!is_as_seen)
        return ds_fail(err, "a label by %s was changed meanwhile, so nothing was done; run this again",
                       label->rater);
    return true;
}

typedef struct {
    const ds_leftover_labels *leftovers;
    const float *w;
    ds_arena arena;
} settling;

static bool accept_offer(ds_store *store, settling *work, const ds_offer *offer, ds_error *err)
{
    const ds_fit_record *fit = work->leftovers->model->fit;
    if (!require_as_seen(store, offer->label, err))
        return false;

    ds_label_record label = *offer->label;
    label.column = fit->dims[offer->dim].hash;
    label.rank = fit->rank;
    label.dim = offer->dim;

    /* What the rater has said of the new column since stands. */
    ds_label_record *since = NULL;
    if (!ds_record_get(store, &ds_label_type, label.key, &work->arena, &since, err))
        return false;
    if (since)
        return true;

    if (!ds_label_keep_column(store, fit, work->w, offer->dim, &label.loadings, err))
        return false;
    return ds_record_put(store, &ds_label_type, &label, err);
}

static bool accept_all(ds_store *store, void *context, ds_error *err)
{
    settling *work = context;
    if (!ds_model_require_id(store, work->leftovers->model->record->id, err))
        return false;

    for (size_t i = 0; i < work->leftovers->count; i++) {
        const ds_offer *offer = &work->leftovers->offers[i];
        if (offer->dim != DS_NONE && !accept_offer(store, work, offer, err))
            return false;
    }
    return true;
}

bool ds_leftover_labels_accept(ds_store *store, const ds_leftover_labels *leftovers, size_t *count,
                               ds_error *err)
{
    *count = 0;
    for (size_t i = 0; i < leftovers->count; i++)
        *count += leftovers->offers[i].dim != DS_NONE;
    if (!*count)
        return true;

    settling work = {.leftovers = leftovers};
    work.w = ds_fit_read(store, leftovers->model->fit, 0, &work.arena, err);
    bool ok = work.w && ds_store_write(store, accept_all, &work, err);

    ds_arena_free(&work.arena);
    return ok;
}

static bool discard_all(ds_store *store, void *context, ds_error *err)
{
    const settling *work = context;
    for (size_t i = 0; i < work->leftovers->count; i++) {
        const ds_label_record *label = work->leftovers->offers[i].label;
        if (!require_as_seen(store, label, err))
            return false;
        if (!ds_record_delete(store, &ds_label_type, label->key, DS_KEY_PARTS, err))
            return false;
    }
    return true;
}

bool ds_leftover_labels_discard(ds_store *store, const ds_leftover_labels *leftovers, ds_error *err)
{
    return ds_store_write(store, discard_all, &(settling){.leftovers = leftovers}, err);
}
