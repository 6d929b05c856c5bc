#include "labels/private.h"

#include <string.h>
#include <strings.h>
#include <time.h>

bool ds_label_class_parse(const char *text, ds_label_class *class, ds_error *err)
{
    for (size_t c = 0; c <= DS_NO_CLASS; c++) {
        *class = c;
        if (!strcasecmp(text, c == DS_NO_CLASS ? "none" : ds_label_class_name(c)))
            return true;
    }
    return ds_fail(
        err, "'%.80s' is no class; write semantic, visual, both, neither or none, and other words as a note",
        text);
}

const char *ds_label_text(const char *text, const char *what, size_t limit, ds_arena *arena, ds_error *err)
{
    if (strlen(text) > limit) {
        ds_error_set(err, DS_FAILURE, "the %s is longer than the limit of %s bytes", what,
                     ds_count_text(limit).text);
        return NULL;
    }
    if (!ds_text_is_utf8(text)) {
        ds_error_set(err, DS_FAILURE, "the %s is not UTF-8; set the terminal's encoding to that", what);
        return NULL;
    }
    char *copy = ds_arena_text(arena, text, err), *end = copy;
    if (!copy)
        return NULL;
    for (; *text; text++)
        if (*text != '\r' || text[1] != '\n')
            *end++ = (char)(*text == '\r' ? '\n' : *text);
    *end = '\0';
    return ds_cell_trim(copy);
}

bool ds_label_keep_column(ds_store *store, const ds_fit_record *fit, const float *w, size_t dim,
                          ds_blob *blob, ds_error *err)
{
    ds_arena arena = {0};
    ds_label_record *others = NULL;
    size_t count = 0;
    float *column = NULL;
    bool ok = ds_record_list(store, &ds_label_type, DS_KEY(fit->model, fit->dims[dim].hash), 2, &arena,
                             &others, &count, err);
    *blob = (ds_blob){0};
    for (size_t i = 0; i < count && !blob->id; i++)
        *blob = others[i].loadings;
    if (ok && !blob->id && (ok = (column = ds_new(&arena, float, fit->rows, err)))) {
        for (size_t row = 0; row < fit->rows; row++)
            column[row] = w[row * fit->width + dim];
        ok = ds_blob_write(store, column, fit->rows * sizeof *column, blob, err);
    }
    ds_arena_free(&arena);
    return ok;
}

typedef struct {
    ds_arena arena;
    const ds_fit_record *fit; /* NULL for a catch grid */
    const float *w;
    ds_label_edit edit;
    const ds_offer *offers;
    size_t offer_count;
} change;

static bool put_on(ds_store *store, const change *c, size_t dim, ds_label_record *label, ds_error *err)
{
    label->column = c->fit->dims[dim].hash;
    label->rank = c->fit->rank;
    label->dim = dim;
    return ds_model_require_id(store, c->fit->model, err) &&
           ds_label_keep_column(store, c->fit, c->w, dim, &label->loadings, err) &&
           ds_record_put(store, &ds_label_type, label, err);
}

static bool apply_edit(ds_store *store, void *context, ds_error *err)
{
    change *c = context;
    const ds_label_edit *edit = &c->edit;
    uint64_t slot = ds_label_slot(edit->rater, edit->trial);
    ds_key key =
        c->fit ? DS_KEY(c->fit->model, c->fit->dims[edit->dim.dim].hash, slot) : DS_KEY(0, edit->grid, slot);
    ds_label_record *old = NULL;
    if (!ds_record_get(store, &ds_label_type, key, &c->arena, &old, err))
        return false;
    ds_label_record label = {
        .key = key, .rater = edit->rater, .trial = edit->trial, .class = DS_NO_CLASS, .note = ""};
    if (old)
        label = *old;
    if (edit->sets_class)
        label.class = edit->class;
    if (edit->note)
        label.note = edit->note;
    if (edit->difficulty && label.class == DS_NO_CLASS)
        return ds_fail_usage(err, "--difficulty goes with a class; give one too");
    if (edit->difficulty || label.class == DS_NO_CLASS)
        label.difficulty = edit->difficulty;
    label.time = (uint64_t)time(NULL);
    if (label.class == DS_NO_CLASS && !*label.note)
        return ds_record_delete(store, &ds_label_type, key, DS_KEY_PARTS, err);
    return c->fit ? put_on(store, c, edit->dim.dim, &label, err)
                  : ds_record_put(store, &ds_label_type, &label, err);
}

bool ds_label_set(const ds_study *study, const ds_label_edit *edit, ds_error *err)
{
    change c = {.edit = *edit, .fit = edit->trial == DS_TRIAL_CATCH ? NULL : edit->dim.model->fit};
    bool ok =
        (c.edit.rater = ds_label_text(edit->rater, "rater's name", DS_RATER_LIMIT, &c.arena, err)) &&
        (*c.edit.rater || ds_fail_usage(err, "the rater's name is empty")) &&
        (!edit->note || (c.edit.note = ds_label_text(edit->note, "note", DS_NOTE_LIMIT, &c.arena, err))) &&
        (!c.fit || (c.w = ds_fit_read(study->store, c.fit, 0, &c.arena, err))) &&
        ds_store_write(study->store, apply_edit, &c, err);
    ds_arena_free(&c.arena);
    return ok;
}

bool ds_labels_left_over(const ds_study *study, ds_address where, const char *rater, ds_arena *arena,
                         ds_offer **offers, size_t *count, ds_error *err)
{
    ds_label_list labels;
    size_t all = 0;
    if (!ds_labels_load(study, arena, &labels, err) ||
        !ds_labels_offers(study, &labels, where.model, arena, offers, &all, err))
        return false;
    *count = 0;
    for (const ds_offer *offer = *offers; offer < *offers + all; offer++)
        if ((where.dim == DS_NONE || offer->dim == where.dim) &&
            (!rater || !strcmp(rater, offer->label->rater)))
            (*offers)[(*count)++] = *offer;
    return true;
}

static bool accept_offers(ds_store *store, void *context, ds_error *err)
{
    change *c = context;
    for (const ds_offer *offer = c->offers; offer < c->offers + c->offer_count; offer++) {
        if (offer->dim == DS_NONE)
            continue;
        ds_label_record label = *offer->label, *since = NULL;
        ds_key key = DS_KEY(label.model, c->fit->dims[offer->dim].hash, label.slot);
        if (!ds_record_get(store, &ds_label_type, key, &c->arena, &since, err) ||
            (!since && !put_on(store, c, offer->dim, &label, err)))
            return false;
    }
    return true;
}

bool ds_labels_accept(const ds_study *study, ds_address where, const char *rater, size_t *count,
                      ds_error *err)
{
    change c = {.fit = where.model->fit};
    ds_offer *offers = NULL;
    bool ok = ds_labels_left_over(study, where, rater, &c.arena, &offers, &c.offer_count, err);
    c.offers = offers;
    *count = 0;
    for (size_t i = 0; ok && i < c.offer_count; i++)
        *count += offers[i].dim != DS_NONE;
    if (ok && *count)
        ok = (c.w = ds_fit_read(study->store, c.fit, 0, &c.arena, err)) &&
             ds_store_write(study->store, accept_offers, &c, err);
    ds_arena_free(&c.arena);
    return ok;
}

static bool discard_offers(ds_store *store, void *context, ds_error *err)
{
    const change *c = context;
    for (size_t i = 0; i < c->offer_count; i++)
        if (!ds_record_delete(store, &ds_label_type, c->offers[i].label->key, DS_KEY_PARTS, err))
            return false;
    return true;
}

bool ds_labels_discard(ds_store *store, const ds_offer *offers, size_t count, ds_error *err)
{
    return ds_store_write(store, discard_offers, &(change){.offers = offers, .offer_count = count}, err);
}
