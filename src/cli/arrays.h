/* What the commands that import arrays share. Worker only. */
#ifndef DIMSCOPE_CLI_ARRAYS_H
#define DIMSCOPE_CLI_ARRAYS_H

#include "cli/call.h"
#include "import/arrays/features.h"

// clang-format off
#define DS_OPTION_AXES {"axes", "WORDS", "what each axis is: images, repeats, sites, features or mean", 0}
#define DS_OPTION_VALUES {"values", "FIRST:LAST", "a table's columns of values, by heading or from 1; or `all`", 0}
#define DS_OPTIONS_ARRAY                                                                                     \
    {"name", "NAME", "call it this, not after its file", 0},                                                 \
    {"rows", "LIST", "the image of each row: one name a line, or a table of `filename`", 0},                 \
    {"order", "store|natural|byte|list", "the rows are in this order, whatever names the file has", 0},      \
    {"transpose", NULL, "the file has a column, not a row, for each image", 0},                              \
    DS_OPTION_AXES,                                                                                          \
    DS_OPTION_VALUES,                                                                                        \
    {"replace", NULL, "replace what the store has under that name", 0},                                      \
    DS_OPTION_DRY_RUN
#define DS_OPTION_POOL {"pool", "mean|first|flatten", "what to do with tokens (N x T x D) or maps (N x C x H x W)", 0}
#define DS_OPTION_OUTSIDE {"outside", NULL, "keep the models out of the reference set", 0}
// clang-format on

/* Every operand as a path, with whichever of those options the command has. */
ds_array_import ds_call_array_import(const ds_call *call);

#endif
