/* Wide lists, cut to the terminal. */
#ifndef DIMSCOPE_CLI_FRONT_BRIEF_H
#define DIMSCOPE_CLI_FRONT_BRIEF_H

#include "cli/call.h"

/* As ds_call_print_first. But a terminal that is too narrow for those columns, with neither --format nor
 * --columns given, gets the `chief` ones, those of --sort, and as many others as fit. */
bool ds_call_print_brief(ds_call *call, const ds_table *table, size_t count, const char *chief,
                         ds_error *err);

#endif
