/* What the commands that export figures share. */
#ifndef DIMSCOPE_CLI_FRONT_EXPORT_H
#define DIMSCOPE_CLI_FRONT_EXPORT_H

#include "dimscope/cli/call.h"
#include "dimscope/export/montage.h"

// clang-format off
#define DS_OPTION_ROOT {"root", "DIR|ZIP", "where the original pictures have moved to", 0}
#define DS_OPTIONS_MONTAGE \
    {"tile", "PIXELS", "the side of each picture (default: 128 in a single grid, else 64)", 0}, \
    {"top", "N", "pictures in each grid, up to 64", 0}, \
    {"across", "N", "grids in each row of a sheet", 0}, \
    {"plain", NULL, "bare pictures, with no text", 0}, \
    {"whole", NULL, "show all of each picture, not its central square", 0}, \
    DS_OPTION_ROOT
// clang-format on

bool ds_call_montage_format(const ds_call *call, ds_montage_format *format, ds_error *err);

/* Adds the options that were given, but for --store, --rank, --output and the names in `skipped`, which is
 * NULL or ends with NULL. */
void ds_stamp_call(ds_stamp *stamp, const ds_call *call, const char *const *skipped);

bool ds_is_figure_path(const char *path);
/* Lists a file that was written, on stdout. */
void ds_call_wrote(const ds_call *call, const char *path);

#endif
