/* Delimited text, row by row. libcsv splits the fields; it is fed line by line, so that lines can be counted.
 */
#ifndef DIMSCOPE_FORMAT_SHEET_DELIMITED_H
#define DIMSCOPE_FORMAT_SHEET_DELIMITED_H

#include <csv.h>

#include "format/sheet.h"
#include "format/sheet/lines.h"

typedef struct {
    ds_lines lines;
    char separator;        /* ' ' for runs of blanks */
    bool hash_needs_blank; /* to start a comment: a picture may be named "#1.jpg" */
    bool comments_end;     /* at the first row, below which any line is data */
    ds_buffer comment;     /* the last above the first row, without its '#' */

    struct csv_parser parser;
    ds_buffer text;  /* the row's cells, each ended by a zero byte */
    ds_buffer cells; /* pointers to them */
    size_t count;
    size_t previous_count; /* 0 before the first row */
    bool row_ended;
} ds_delimited;

/* Takes the lines. */
void ds_delimited_start(ds_delimited *reader, ds_lines lines, char separator, bool hash_needs_blank);
void ds_delimited_stop(ds_delimited *reader);
/* A failure's message has no place; that is row->line. */
bool ds_delimited_next(ds_delimited *reader, ds_row *row, ds_error *err);

/* The one that splits the most rows at the start of the text, and most evenly. */
char ds_find_separator(const ds_lines *lines, bool hash_needs_blank);

#endif
