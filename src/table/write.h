/* A table as aligned text, CSV or JSON. */
#ifndef DIMSCOPE_TABLE_WRITE_H
#define DIMSCOPE_TABLE_WRITE_H

#include <stdio.h>

#include "table/query.h"

typedef enum { DS_TABLE_ALIGNED, DS_TABLE_CSV, DS_TABLE_JSON } ds_table_format;

/* "table" (or NULL), "csv" or "json". Fails with DS_USAGE. */
bool ds_table_format_parse(const char *name, ds_table_format *format, ds_error *err);

/* Indices of columns, in the order to show them. */
typedef struct {
    size_t *columns;
    size_t count;
} ds_column_choice;

/* `names` is as "model,dim,universality"; NULL or "" is every column. Fails with DS_USAGE. */
bool ds_choose_columns(ds_column_choice *choice, const ds_table *table, const char *names, ds_arena *arena,
                       ds_error *err);

/* In aligned text: the blanks between columns, and the width of one with its name. */
enum { DS_COLUMN_GAP = 2 };
size_t ds_column_width(const ds_table *table, const ds_selection *rows, size_t column);

/* NULL for `rows` or `columns` means all. Aligned text is rounded, and shows a missing cell as "-".
 * CSV and JSON keep nine digits, and write it as an empty cell or null. */
bool ds_table_write(FILE *out, const ds_table *table, const ds_selection *rows,
                    const ds_column_choice *columns, ds_table_format format, ds_error *err);

/* A spreadsheet would run a CSV cell such as =1+1, so it is written with an apostrophe in front.
 * Returns the text without that apostrophe, pointing into `cell`. */
const char *ds_csv_unguard(const char *cell);

#endif
