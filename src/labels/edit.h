/* Changing labels. Each call is one transaction. */
#ifndef DIMSCOPE_LABELS_EDIT_H
#define DIMSCOPE_LABELS_EDIT_H

#include "labels/labels.h"

enum { DS_NOTE_LIMIT = 10000, DS_RATER_LIMIT = 200 }; /* bytes */

/* A class's name in any letter case, or "none". */
bool ds_label_class_parse(const char *text, ds_label_class *class, ds_error *err);

/* What is not set stays as it was. A label that is left with no class and no note is deleted. */
typedef struct {
    ds_address dim; /* not for a catch grid */
    ds_trial_kind trial;
    uint32_t grid;
    const char *rater;
    bool sets_class;
    ds_label_class class;
    const char *note;    /* or NULL */
    uint32_t difficulty; /* or 0 */
} ds_label_edit;

bool ds_label_set(const ds_study *study, const ds_label_edit *edit, ds_error *err);

/* Copies the offers for a dimension, or for all of a model's, onto the new columns. NULL is every rater. */
bool ds_labels_accept(const ds_study *study, ds_address where, const char *rater, size_t *count,
                      ds_error *err);
/* The labels of earlier fits: all of a model's, or those on offer for a dimension. In `arena`. */
bool ds_labels_left_over(const ds_study *study, ds_address where, const char *rater, ds_arena *arena,
                         ds_offer **offers, size_t *count, ds_error *err);
bool ds_labels_discard(ds_store *store, const ds_offer *offers, size_t count, ds_error *err);

#endif
