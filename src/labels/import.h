/* Labels from a table: the authors' ratings, or what `export labels` wrote. */
#ifndef DIMSCOPE_LABELS_IMPORT_H
#define DIMSCOPE_LABELS_IMPORT_H

#include "format/sheet.h"
#include "labels/labels.h"

/* For ds_sheet_read. */
#define DS_RATINGS_KEY "dim_id|dim|dimension"
#define DS_RATINGS_NOTE "note|notes|comment|description"
#define DS_RATINGS_RATER "rater|rater_id|participant|participant_id|subject"

typedef struct {
    const char *model; /* its name; NULL for a catch grid */
    ds_label_record record;
    const ds_label_record *seen; /* the label that it was merged with, or NULL */
} ds_rating;

typedef struct {
    ds_rating *items;
    size_t count;
} ds_ratings;

/* Sets *fit to the model's fit at `rank` (0: the default), which may be staged only, or to NULL. */
typedef bool ds_fit_finder(void *context, const char *model, size_t rank, const ds_fit_record **fit,
                           ds_error *err);

/* Outside any transaction: checks the table, and stages a copy of each rated column. Rows of models that
 * `find` does not know are counted in a warning. `rater` is for rows that name none, and may be NULL. */
bool ds_ratings_stage(ds_store *store, const ds_sheet *sheet, const char *rater, ds_fit_finder *find,
                      void *context, const ds_progress *progress, ds_arena *arena, ds_ratings *ratings,
                      ds_error *err);
/* The models must be in the store by now. A label that has changed since the staging stays. May be part of a
 * larger transaction. */
bool ds_ratings_publish(ds_store *store, const ds_ratings *ratings, ds_error *err);

/* Both steps, for the fits in a store. Rows that give no rank are of the study's. */
bool ds_import_ratings(const ds_study *study, const char *path, const char *rater, bool dry_run,
                       const ds_progress *progress, ds_error *err);

#endif
