/* What a figure or a table is made from. Each call adds what it reads to the stamp. */
#ifndef DIMSCOPE_EXPORT_SOURCE_H
#define DIMSCOPE_EXPORT_SOURCE_H

#include "catalog/tables.h"
#include "export/export.h"
#include "export/stamp.h"

/* Start with a stamp and nothing else. */
typedef struct {
    ds_stamp stamp;
    const ds_table *table;
    const char *file;            /* that it was read from, or NULL */
    const ds_analysis *analysis; /* if it is not NULL, the next two are filled */
    ds_analysis_status status;
    ds_result result;
} ds_export_source;

bool ds_export_source_named(const ds_export *export, const ds_named_table *table, const char *const *operands,
                            size_t count, ds_export_source *source, ds_error *err);
bool ds_export_source_file(const ds_export *export, const char *path, ds_export_source *source,
                           ds_error *err);
/* Reads the status's result, and leaves the choice of a table to the caller. */
bool ds_export_source_result(const ds_export *export, const ds_analysis_status *status,
                             ds_export_source *source, ds_error *err);

/* As a user typed them; any may be NULL. For an analysis, `where` has chosen the models already. */
typedef struct {
    const char *where, *filter, *sort;
} ds_row_choice;

bool ds_export_source_narrow(const ds_export *export, ds_row_choice choice, ds_export_source *source,
                             ds_error *err);
/* Fails if the file that the user named must not be replaced, as the source's own must not. */
bool ds_export_check_output(const ds_export *export, const ds_export_source *source, const char *path,
                            ds_error *err);

/* Those columns, or for NULL all, as CSV. */
bool ds_export_table(const ds_export *export, const ds_export_source *source, const char *columns,
                     const char *path, ds_error *err);

#endif
