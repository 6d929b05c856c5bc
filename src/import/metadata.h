/* Describing the store's models with a table. */
#ifndef DIMSCOPE_IMPORT_METADATA_H
#define DIMSCOPE_IMPORT_METADATA_H

#include "format/sheet.h"
#include "store/model.h"
#include "study/extraction.h"

/* For ds_sheet_read. */
#define DS_METADATA_KEY "model|feature_uid"
/* What `extract` leaves in an output folder, with a row for each model. */
#define DS_EXTRACT_TABLE "metadata.csv"

typedef struct {
    bool dry_run;
    bool erase; /* an empty cell removes the value that the model has */
} ds_metadata_mode;

typedef struct {
    size_t count;
    char first[128];
} ds_metadata_examples;

typedef struct {
    size_t key;                   /* the column that names the models */
    size_t column_count;          /* of metadata */
    size_t described;             /* models */
    size_t kept;                  /* values that only `erase` would have removed */
    ds_metadata_examples unknown; /* rows that name no model */
    ds_metadata_examples omitted; /* models that no row names */
} ds_metadata_outcome;

/* Reads, applies and reports. `where` is NULL, or chooses among the table's rows. */
bool ds_import_metadata(ds_store *store, const char *path, const char *where, ds_metadata_mode mode,
                        const ds_progress *progress, ds_error *err);

/* Sets the table's columns on the models that it names, and leaves their other columns. Fails if it names
 * none. Prints nothing, so it may be part of a larger transaction. */
bool ds_metadata_apply(ds_store *store, const ds_sheet *sheet, ds_metadata_mode mode,
                       ds_metadata_outcome *outcome, ds_error *err);
/* Tells the user. */
void ds_metadata_report(const ds_sheet *sheet, const ds_metadata_outcome *outcome,
                        const ds_progress *progress);

#endif
