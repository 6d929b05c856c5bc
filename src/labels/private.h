#ifndef DIMSCOPE_LABELS_PRIVATE_H
#define DIMSCOPE_LABELS_PRIVATE_H

#include "labels/edit.h"
#include "labels/import.h"

/* edit.c */
/* A copy as a table would give it back: trimmed, with plain line ends. Refuses what a table cannot hold. */
const char *ds_label_text(const char *text, const char *what, size_t limit, ds_arena *arena, ds_error *err);
/* Inside a write transaction: the blob of a dimension's loadings, shared with any label that has it already.
 * `w` is all of the fit's embedding. */
bool ds_label_keep_column(ds_store *store, const ds_fit_record *fit, const float *w, size_t dim,
                          ds_blob *blob, ds_error *err);
/* In class, difficulty and note. */
bool ds_labels_say_the_same(const ds_label_record *a, const ds_label_record *b);
/* Whether the store's label under that key is still `seen`, which is NULL if there was none. */
bool ds_label_is_as_seen(ds_store *store, ds_key key, const ds_label_record *seen, bool *is_as_seen,
                         ds_error *err);

/* rows.c */
/* A row of a table of ratings, not yet tied to a fit. */
typedef struct {
    ds_rating rating; /* record.rank is 0 for the default, and record.dim may be DS_NONE */
    size_t row;
    const char *fit; /* the FIT of MODEL:K@FIT, or "" */
    bool has_hash, has_time, has_class;
} ds_rating_row;

typedef struct {
    ds_rating_row *rows;
    size_t count;
    bool has_raters, has_trials; /* as columns */
    const char *exported_fits;   /* the " MODEL@FIT" words that `export table` stamped it with, or "" */
} ds_rating_rows;

/* Rows that say nothing are left out. */
bool ds_rating_rows_read(const ds_sheet *sheet, const char *rater, const ds_progress *progress,
                         ds_arena *arena, ds_rating_rows *rows, ds_error *err);

/* place.c */
/* Ties a row to a column of `fit`, which may be NULL, or refuses it. With `fit_is_given`, the table came with
 * that very fit, as a release's does. */
bool ds_rating_row_place(ds_rating_row *row, const ds_rating_rows *table, const ds_fit_record *fit,
                         bool fit_is_given, ds_error *err);

/* publish.c */
/* As ds_ratings_publish, with the number of labels that stayed. */
bool ds_ratings_publish_counting(ds_store *store, const ds_ratings *ratings, size_t *overtaken,
                                 ds_error *err);

#endif
