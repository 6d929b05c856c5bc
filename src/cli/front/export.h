/* What the commands that export share. */
#ifndef DIMSCOPE_CLI_FRONT_EXPORT_H
#define DIMSCOPE_CLI_FRONT_EXPORT_H

#include "cli/call.h"
#include "export/montage.h"
#include "export/source.h"

// clang-format off
#define DS_OPTION_ROOT {"root", "DIR|ZIP", "where the original pictures have moved to", 0}
#define DS_OPTIONS_MONTAGE \
    {"tile", "PIXELS", "the side of each picture (default: 128 in a single grid, else 64)", 0}, \
    {"top", "N", "pictures in each grid, up to 64", 0}, \
    {"across", "N", "grids in each row of a sheet", 0}, \
    {"plain", NULL, "bare pictures, with no text", 0}, \
    {"whole", NULL, "show all of each picture, not its central square", 0}, \
    DS_OPTION_ROOT
#define DS_OPTIONS_SOURCE \
    {"table", "NAME", "use this table of an analysis, not its first", 0}, \
    {"where", "EXPRESSION", "keep these rows or, for an analysis, use only these models", 0}, \
    {"filter", "EXPRESSION", "keep these rows, of an analysis too", 0}, \
    DS_OPTION_SORT
// clang-format on

/* export.c */
/* Of the call's study as it is now. It lists the files that it writes on stdout. */
const ds_export *ds_call_export(ds_call *call);
bool ds_call_montage_format(const ds_call *call, ds_montage_format *format, ds_error *err);
/* Adds the options that were given, but for --store, --rank and --output. */
void ds_stamp_call(ds_stamp *stamp, const ds_call *call);

/* export_source.c */
/* The table that the operands from `first` on name. */
bool ds_call_source(ds_call *call, size_t first, ds_export_source *source, ds_error *err);
/* The result of the analysis that the last operand names, computed if need be. */
bool ds_call_analysis(ds_call *call, size_t operand, ds_export_source *source, ds_error *err);
/* Narrows and orders the table as the options say. */
bool ds_call_narrow(ds_call *call, ds_export_source *source, ds_error *err);
/* Fails if other operands follow that one. */
bool ds_call_check_last(const ds_call *call, size_t operand, ds_error *err);
/* Fails if an option of an analysis was given. */
bool ds_call_check_no_analysis(const ds_call *call, const char *name, ds_error *err);
/* For --help. */
void ds_print_choice(FILE *out, const char *name, const char *operands, const char *summary);
void ds_print_sources(FILE *out);

/* export_analysis.c */
/* Has the worker compute the status's request, and renews the status. A writable store keeps the result,
 * and the call's study is then a fresh one. */
bool ds_call_analyze(ds_call *call, ds_analysis_status *status, ds_error *err);

#endif
