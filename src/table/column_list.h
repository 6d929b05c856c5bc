#ifndef DIMSCOPE_TABLE_COLUMN_LIST_H
#define DIMSCOPE_TABLE_COLUMN_LIST_H

#include "dimscope/base/memory.h"

/* The trimmed names between the commas of `list`, which may be NULL. */
const char **ds_split_column_list(const char *list, size_t *count, ds_arena *arena);

#endif
