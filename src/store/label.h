/* What one rater said about one column of an embedding: the one thing in a store that cannot be recomputed.
 */
#ifndef DIMSCOPE_STORE_LABEL_H
#define DIMSCOPE_STORE_LABEL_H

#include "store/record.h"

/* These numbers are stored. */
typedef enum { DS_SEMANTIC, DS_VISUAL, DS_BOTH, DS_NEITHER, DS_NO_CLASS } ds_label_class;
enum { DS_CLASS_COUNT = DS_NO_CLASS, DS_HARDEST = 7 };

typedef enum {
    DS_TRIAL_FIRST,
    DS_TRIAL_REPEAT, /* a second showing, which tests the rater and is no vote */
    DS_TRIAL_CATCH,  /* a grid of random images: `model` is 0, and `column` is the grid's number */
} ds_trial_kind;

typedef struct {
    DS_KEYED_BY(model, column, slot); /* column: ds_dim_summary.hash. slot: ds_label_slot */
    const char *rater;
    uint32_t trial;      /* a ds_trial_kind */
    uint32_t class;      /* a ds_label_class */
    uint32_t difficulty; /* 1..DS_HARDEST, or 0 */
    const char *note;
    uint32_t rater_count;           /* of an imported majority; 0 for one rater's own label */
    uint32_t votes[DS_CLASS_COUNT]; /* likewise, where they are known */
    uint64_t time;                  /* seconds since 1970 */
    uint64_t rank, dim;             /* where the column was when it was labelled */
    ds_blob loadings; /* a copy of the column in float32; no blob if this store has never seen it */
} ds_label_record;

extern const ds_record_type ds_label_type;

uint64_t ds_label_slot(const char *rater, ds_trial_kind trial);

/* "semantic", "visual", "both", "neither" and "". */
const char *ds_label_class_name(ds_label_class class);
/* "first", "repeat" and "catch". */
const char *ds_trial_kind_name(ds_trial_kind trial);

#endif
