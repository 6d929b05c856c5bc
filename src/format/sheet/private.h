/* What the parts of the table reader share. */
#ifndef DIMSCOPE_FORMAT_SHEET_PRIVATE_H
#define DIMSCOPE_FORMAT_SHEET_PRIVATE_H

#include "format/sheet.h"
#include "table/table.h"

/* As ds_rows_open, but a comment needs a blank or another '#' after its '#': a file may be named "#1.jpg". */
ds_rows *ds_rows_open_sheet(ds_source *source, ds_error *err);
/* ' ' for runs of blanks. */
char ds_rows_separator(const ds_rows *rows);
bool ds_rows_hold_json(const ds_rows *rows);

/* Adds text columns to a table until it has `count`, and `rows` rows, within the limits of a sheet. */
bool ds_sheet_make_room(ds_table *cells, size_t rows, size_t count, ds_error *err);

/* Fills `grid`, header first. */
bool ds_sheet_parse_json(ds_source *source, const char *names, ds_table *grid, ds_error *err);

/* Gives sheet->cells their own copy of each column of numbers that needs respelling. */
bool ds_sheet_respell(ds_sheet *sheet, const char *names, char separator, ds_arena *arena, ds_error *err);

/* Of a spreadsheet's #DIV/0!, #NAME? or #N/A at the start of the text, or 0. */
size_t ds_error_cell_length(const char *text);

#endif
