#ifndef DIMSCOPE_LABELS_PRIVATE_H
#define DIMSCOPE_LABELS_PRIVATE_H

#include "labels/edit.h"
#include "labels/import.h"

/* A copy as a table would give it back: trimmed, with plain line ends. Refuses what a table cannot hold. */
const char *ds_label_text(const char *text, const char *what, size_t limit, ds_arena *arena, ds_error *err);

/* Inside a write transaction: the blob of a dimension's loadings, shared with any label that has it already.
 * `w` is all of the fit's embedding. */
bool ds_label_keep_column(ds_store *store, const ds_fit_record *fit, const float *w, size_t dim,
                          ds_blob *blob, ds_error *err);

/* A row of a table of ratings, not yet tied to a fit. */
typedef struct {
    ds_rating rating; /* record.rank is 0 for the default, and record.dim may be DS_NONE */
    size_t row;
    const char *fit; /* the FIT of MODEL:K@FIT, or "" */
    bool has_hash, has_time;
} ds_rating_row;

typedef struct {
    ds_rating_row *rows;
    size_t count;
    bool has_classes, has_notes, has_difficulties, has_raters, has_trials; /* as columns */
} ds_rating_rows;

/* Rows that say nothing are left out. */
bool ds_rating_rows_read(const ds_sheet *sheet, const char *rater, ds_arena *arena, ds_rating_rows *rows,
                         ds_error *err);

#endif
