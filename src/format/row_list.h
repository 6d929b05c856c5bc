/* Lists of names in every form: a name a line, `path label` lines, a column of a table, JSON, or an array.
 * Worker only: arrays link HDF5. */
#ifndef DIMSCOPE_FORMAT_ROW_LIST_H
#define DIMSCOPE_FORMAT_ROW_LIST_H

#include "format/names.h"
#include "format/sheet.h"

typedef struct {
    ds_names names;
    size_t column;      /* in the file, or DS_NONE for whole lines */
    bool may_be_headed; /* nothing in the file tells whether the first name is a heading */
} ds_list_reading;

/* The ways to read a file as a list, for a caller that knows what the names should fit. */
typedef struct {
    ds_list_reading *readings; /* the likeliest first */
    size_t count;
    bool is_sure;              /* the first is headed as the names, or holds pictures */
    const ds_sheet *sheet;     /* NULL unless the file has a header */
    const char *const *labels; /* NULL, or what follows each of the first reading's pictures */
} ds_row_list;

/* `path` may be FILE:NAME. All of it is in the arena. */
bool ds_row_list_read(const char *path, ds_arena *arena, ds_row_list *list, ds_error *err);
bool ds_row_list_load(ds_source *source, ds_arena *arena, ds_row_list *list, ds_error *err);

#endif
