/* Describing the store's models with a table. */
#ifndef DIMSCOPE_IMPORT_METADATA_H
#define DIMSCOPE_IMPORT_METADATA_H

#include "format/sheet.h"
#include "store/model.h"

/* For ds_sheet_read. */
#define DS_METADATA_KEY "model|feature_uid"
/* What `extract` leaves in an output folder, with a row for each model; and its column of recipes. */
#define DS_EXTRACT_TABLE "metadata.csv"
#define DS_RECIPE_COLUMN "extracted"

typedef struct {
    size_t key;                      /* the column that names the models */
    size_t column_count;             /* of metadata */
    size_t described;                /* models */
    size_t unknown_count;            /* rows that name no model */
    size_t omitted_count;            /* models that no row names */
    char unknown[128], omitted[128]; /* the first of each */
} ds_metadata_outcome;

/* Sets the table's columns on the models that it names, and leaves their other columns. Fails if it names
 * none. Prints nothing, so it may be part of a larger transaction. */
bool ds_metadata_apply(ds_store *store, const ds_sheet *sheet, bool dry_run, ds_metadata_outcome *outcome,
                       ds_error *err);
/* Tells the user. */
void ds_metadata_report(const ds_sheet *sheet, const ds_metadata_outcome *outcome,
                        const ds_progress *progress);

#endif
