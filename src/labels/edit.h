/* Changing labels. Each call is one transaction. */
#ifndef DIMSCOPE_LABELS_EDIT_H
#define DIMSCOPE_LABELS_EDIT_H

#include "labels/labels.h"
#include "labels/shown.h"

enum { DS_NOTE_LIMIT = 10000, DS_RATER_LIMIT = 200 }; /* bytes */

/* In the order of ds_label_class. */
#define DS_LABEL_CLASSES "semantic|visual|both|neither|none"

/* A class's name in any letter case, or "none". */
bool ds_label_class_parse(const char *text, ds_label_class *class, ds_error *err);
/* The first of DS_LABEL_CLASSES that starts so, or "". */
ds_short_text ds_label_class_complete(const char *start);

/* What is not set stays as it was. A label that is left with no class and no note is deleted. */
typedef struct {
    ds_trial_kind trial;
    ds_shown_column column; /* not for a catch grid */
    uint32_t grid;          /* only for that */
    const char *rater;      /* NULL for ds_default_rater */
    bool sets_class;
    ds_label_class class;
    const char *note;    /* or NULL */
    uint32_t difficulty; /* or 0 */
} ds_label_edit;

bool ds_label_set(ds_store *store, const ds_label_edit *edit, ds_error *err);

/* The labels of earlier fits: all of a model's, or those on offer for a dimension. */
typedef struct {
    const ds_model *model;
    size_t count;
    ds_offer *offers;
} ds_leftover_labels;

/* A NULL rater is every rater. Finding none is no failure. */
bool ds_leftover_labels_find(const ds_study *study, ds_address where, const char *rater, ds_arena *arena,
                             ds_leftover_labels *leftovers, ds_error *err);
/* These two fail, and change nothing, if one of the labels has changed since it was found. The first copies
 * those on offer onto their new columns, and counts them. */
bool ds_leftover_labels_accept(ds_store *store, const ds_leftover_labels *leftovers, size_t *count,
                               ds_error *err);
bool ds_leftover_labels_discard(ds_store *store, const ds_leftover_labels *leftovers, ds_error *err);

#endif
