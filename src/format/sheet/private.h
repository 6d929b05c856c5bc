/* What the parts of the table reader share. */
#ifndef DIMSCOPE_FORMAT_SHEET_PRIVATE_H
#define DIMSCOPE_FORMAT_SHEET_PRIVATE_H

#include "format/sheet.h"
#include "table/table.h"

/* As ds_rows_open, but a comment needs a blank or another '#' after its '#': a file may be named "#1.jpg". */
ds_rows *ds_rows_open_sheet(ds_source *source, const char *names, ds_error *err);
/* Before reading: a line below the first row is no comment, whatever it starts with. */
void ds_rows_end_comments_at_first(ds_rows *rows);
/* ' ' for runs of blanks, and 0 for JSON. */
char ds_rows_separator(const ds_rows *rows);
/* Whether it is JSON of bare lists, which has no header. */
bool ds_rows_are_bare_json(const ds_rows *rows);

/* Adds text columns to a table until it has `count`, and `rows` rows, within the limits of a sheet. */
bool ds_sheet_make_room(ds_table *cells, size_t rows, size_t count, ds_error *err);

bool ds_text_is_json(const char *start);
/* Fills `cells`, header first unless *is_bare. */
bool ds_json_to_cells(ds_source *source, const char *names, ds_table *cells, bool *is_bare, ds_error *err);

typedef struct {
    size_t line;     /* 0 in JSON */
    uint32_t count;  /* cells */
    uint32_t extent; /* cells up to the last that is not empty */
} ds_row_shape;

/* All the rows of a file, before it is known which is the header. */
typedef struct {
    const char *name;
    ds_table *cells;
    ds_row_shape *shapes;
    char separator;
    bool is_bare_json;
    bool holds_texts;
    ds_row comment; /* as from ds_rows_comment; its count is 0 if there is none */
} ds_grid;

bool ds_grid_load(ds_source *source, const char *names, ds_arena *arena, ds_grid *grid, ds_error *err);
/* For cells that may say anything: a row that starts with '#', or a lone cell like the heading, is data. */
bool ds_grid_load_texts(ds_source *source, const char *names, ds_arena *arena, ds_grid *grid, ds_error *err);
ds_sheet *ds_grid_to_sheet(const ds_grid *grid, const char *names, ds_arena *arena, ds_error *err);

/* What nearly all the cells of a column are, in rising order of how well they could name something. */
typedef enum { DS_HOLDS_NOTHING, DS_HOLDS_NUMBERS, DS_HOLDS_TEXT, DS_HOLDS_PICTURES } ds_content;
/* Judged by some rows from `first` on. */
ds_content ds_grid_content(const ds_grid *grid, size_t first, size_t column);
/* Whether a cell of the row is a word above numbers or above pictures' names. */
bool ds_grid_row_stands_out(const ds_grid *grid, size_t row);

typedef struct {
    const char **cells; /* one for each column of the grid */
    size_t width;       /* the cells that a row may have */
    size_t row;         /* in the grid, or DS_NONE for a comment */
    size_t line;
    size_t first_below;
} ds_header;

ds_header ds_grid_find_header(const ds_grid *grid, const char *names, ds_arena *arena);

/* Gives sheet->cells their own copy of each column of numbers that needs respelling. */
bool ds_sheet_respell(ds_sheet *sheet, const char *names, char separator, ds_arena *arena, ds_error *err);

/* Of a spreadsheet's #DIV/0!, #NAME? or #N/A at the start of the text, or 0. */
size_t ds_error_cell_length(const char *text);

#endif
