/* Describing the store's models with a table. */
#ifndef DIMSCOPE_PIPELINE_IMPORT_METADATA_H
#define DIMSCOPE_PIPELINE_IMPORT_METADATA_H

#include "dimscope/format/sheet.h"
#include "dimscope/store/model.h"

/* For ds_sheet_read. */
#define DS_METADATA_KEY "model|feature_uid"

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
