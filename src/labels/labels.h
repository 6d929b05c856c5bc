/* Labels and notes, as they stand to a study's present fits. A label belongs to the very column that was
 * labelled. After a refit it is kept, and offered on the matching new dimension until someone accepts it. */
#ifndef DIMSCOPE_LABELS_LABELS_H
#define DIMSCOPE_LABELS_LABELS_H

#include "store/label.h"
#include "study/study.h"
#include "table/table.h"

/* The least cos² between the centred old and new columns for an offer. */
#define DS_OFFER_COS2 0.5
/* In tables, for strftime and strptime. */
#define DS_LABEL_TIME_FORMAT "%Y-%m-%dT%H:%M:%SZ"

typedef struct {
    size_t count;
    ds_label_record *records; /* of every rank, in key order */
} ds_label_list;

/* Reads small records only. */
bool ds_labels_load(const ds_study *study, ds_arena *arena, ds_label_list *labels, ds_error *err);

/* Those on one dimension, as a part of `labels`. Takes logarithmic time. */
ds_label_list ds_labels_of(const ds_label_list *labels, ds_address dim);
/* Likewise by a model's id and a column's hash. Catch grids are under the id 0. */
ds_label_list ds_labels_of_model(const ds_label_list *labels, uint64_t model);
ds_label_list ds_labels_of_column(const ds_label_list *labels, uint64_t model, uint64_t column);
/* Among those of one dimension. NULL if there is none. */
const ds_label_record *ds_labels_by(const ds_label_list *of_dim, const char *rater, ds_trial_kind trial);

/* What the raters of one dimension say together. */
typedef struct {
    ds_label_class class; /* the commonest, and of several the latest; DS_NO_CLASS if nobody gave one */
    bool tied;
    size_t votes[DS_CLASS_COUNT]; /* an imported majority is one vote */
    const char *note;             /* the latest, or "" */
} ds_verdict;

/* The `label` column is ds_label_class_name(ds_labels_verdict(&labels, dim).class). */
ds_verdict ds_labels_verdict(const ds_label_list *labels, ds_address dim);

/* $DIMSCOPE_RATER, else the login name. */
const char *ds_default_rater(void);

/* The dimension whose column was labelled, or DS_NONE. `fit` may be NULL. */
size_t ds_label_dim(const ds_label_record *label, const ds_fit_record *fit);

/* A label whose column a refit has replaced, and the dimension that is most like that column. */
typedef struct {
    const ds_label_record *label;
    size_t dim;      /* DS_NONE if none is close enough, or the rater has labelled that one since */
    double cos2;     /* NaN if it cannot be compared */
    bool superseded; /* one is close enough, but the rater has a later label for it */
} ds_offer;

/* One for each such label of the model at the study's rank. Reads W only if there are any. */
bool ds_labels_offers(const ds_study *study, const ds_label_list *labels, const ds_model *model,
                      ds_arena *arena, ds_offer **offers, size_t *count, ds_error *err);

/* model, dim, label, note, rater, state (current, offered, superseded or unplaced), cos2, old_dim,
 * difficulty, trial, time and more: the labels at the study's rank, of one model or, for NULL, of all. */
ds_table *ds_labels_table(const ds_study *study, const ds_model *model, ds_arena *arena, ds_error *err);
/* The same columns for every rank, with no offers: all that `import ratings` needs to restore them. */
ds_table *ds_labels_export_table(const ds_study *study, const ds_model *model, ds_arena *arena,
                                 ds_error *err);

#endif
