/* Words or sentences, from a list with one a line or from a column of a table. Nothing in a text is special:
 * a list has no header, comments or quotes, and a table has no comments below its header. */
#ifndef DIMSCOPE_FORMAT_TEXTS_H
#define DIMSCOPE_FORMAT_TEXTS_H

#include "format/sheet.h"

typedef struct {
    const ds_sheet *sheet; /* with at least one row; a list is a sheet of one column */
    size_t column;
    bool is_list;
} ds_texts;

/* `heading` is NULL, or says that the file is a table and which column to take. In the arena. */
bool ds_texts_read(const char *path, const char *heading, ds_arena *arena, ds_texts *texts, ds_error *err);

/* Whether a table's column of texts would be found by this heading. */
bool ds_is_heading_of_texts(const char *text);

#endif
