/* The one reader of users' tables: delimited UTF-8 text as spreadsheets, pandas, R and NumPy save it; JSON
 * and JSON Lines; and, through Python, .xlsx and Parquet. Every error names the file and the line. */
#ifndef DIMSCOPE_FORMAT_SHEET_H
#define DIMSCOPE_FORMAT_SHEET_H

#include "dimscope/base/progress.h"
#include "format/source.h"

enum {
    DS_LINE_LIMIT = 64 << 20, /* bytes in one row */
    DS_ROW_CELL_LIMIT = 1 << 22,
    DS_SHEET_BYTE_LIMIT = 512 << 20,
    DS_SHEET_JSON_LIMIT = 64 << 20,
    DS_SHEET_COLUMN_LIMIT = 10000,
    DS_SHEET_CELL_LIMIT = 20000000,
};

/* Row by row, for files of any length. The separator is a comma, a semicolon, a tab, a bar or runs of blanks.
 * Empty rows are skipped, as are lines that start with '#'. */
typedef struct ds_rows ds_rows;

typedef struct {
    const char *const *cells; /* unquoted and trimmed; valid until the next row is read */
    size_t count;             /* 0 at the end of the file */
    size_t line;              /* where it starts, from 1 */
} ds_row;

bool ds_file_is_table(ds_file_type type);
/* Starts at the first byte. The source must outlive the reader. */
ds_rows *ds_rows_open(ds_source *source, ds_error *err);
/* Takes NULL. */
void ds_rows_close(ds_rows *rows);
bool ds_rows_next(ds_rows *rows, ds_row *row, ds_error *err);
/* Once the first row has been read: the comment above it, if that has as many cells, else NULL. It is the
 * header, as numpy.savetxt writes it, unless the row is one itself. Valid until the reader is closed. */
const ds_row *ds_rows_comment(const ds_rows *rows);
/* How much of the source has been read, from 0 to 1. */
double ds_rows_fraction(const ds_rows *rows);
/* A cell as a number, with a decimal point or comma. "nan" and "inf" are numbers here; "" is not. */
bool ds_cell_number(const char *cell, double *value);
/* Whether it is a number whose point or comma could mark either decimals or thousands, as in 1,234. */
bool ds_cell_is_doubtful(const char *cell);
/* Which of the two marks decimals in such a cell, if nothing else in the file tells. */
char ds_rows_usual_mark(const ds_rows *rows);
/* "", or a word for a missing value: NA, N/A, NaN, null, or a spreadsheet's #N/A or #DIV/0!. */
bool ds_cell_is_missing(const char *cell);
/* The cell, or "" if it is missing. Among words "none" is a value: no augmentation, no occlusion. */
const char *ds_cell_as_group(const char *cell);

/* A whole table under a header, in an arena. Titles above the header and columns with nothing in them are
 * left out, and short rows are padded. In a column of numbers, each is respelled with a decimal point and no
 * grouping, and a missing one is "". All text is composed (NFC). */
typedef struct {
    const char *name; /* of the file */
    size_t column_count, row_count;
    const char **header; /* all different, but any number may be "" */
    const char ***cells; /* [column][row]: a column can serve as the items of a ds_names */
    const char ***typed; /* the same without the respelling, for names and notes */
    size_t *lines;       /* per row; 0 in JSON */
} ds_sheet;

/* `names`, here and below, are the spellings of one column, best first: "filename|file|image". They match in
 * any letter case, and with or without blanks, '_', '-' and '.'. Here they help to tell the header from a
 * title, and may be NULL; the column need not be there. */
ds_sheet *ds_sheet_read(const char *path, const char *names, ds_arena *arena, ds_error *err);
ds_sheet *ds_sheet_load(ds_source *source, const char *names, ds_arena *arena, ds_error *err);

/* A copy in the order of that column, if it numbers all rows from 0 or 1 in another order than theirs. Else
 * the sheet itself, which may be a failure's NULL. */
const ds_sheet *ds_sheet_in_order(const ds_sheet *sheet, const char *names, const ds_progress *progress,
                                  ds_arena *arena, ds_error *err);

/* A copy with those rows. */
const ds_sheet *ds_sheet_of_rows(const ds_sheet *sheet, const size_t *rows, size_t count, ds_arena *arena,
                                 ds_error *err);
/* The rows, at least one, for which an expression as for --where holds. NULL keeps all. */
const ds_sheet *ds_sheet_where(const ds_sheet *sheet, const char *expression, ds_arena *arena, ds_error *err);
/* For advice: an expression, quoted for a shell, that holds for the row `kept` and others, but not for
 * `dropped`. NULL if there is none. */
const char *ds_sheet_test_between(const ds_sheet *sheet, size_t kept, size_t dropped, ds_arena *arena);

/* Whether a header's cell is one of the spellings in `names`, and if so which, from 0. Else DS_NONE. */
size_t ds_sheet_match(const char *cell, const char *names);
/* DS_NONE if there is none. */
size_t ds_sheet_find(const ds_sheet *sheet, const char *names);
/* Fails with a message that lists the header. */
bool ds_sheet_require(const ds_sheet *sheet, const char *names, size_t *column, ds_error *err);

/* Whether most of its cells end as pictures' names do. */
bool ds_sheet_holds_pictures(const ds_sheet *sheet, size_t column);
/* As the two above, but with no such heading they take the one column that holds pictures. */
size_t ds_sheet_find_pictures(const ds_sheet *sheet, const char *names);
bool ds_sheet_require_pictures(const ds_sheet *sheet, const char *names, size_t *column, ds_error *err);

typedef struct {
    size_t column;       /* may be DS_NONE */
    const char *purpose; /* "the image" */
} ds_column_use;

/* Notes which columns were used for what, and which were left. */
void ds_sheet_report(const ds_sheet *sheet, const ds_column_use *uses, size_t count,
                     const ds_progress *progress);

/* Names the first cell that makes text of a column of mostly numbers, which then can be neither plotted nor
 * correlated. */
void ds_sheet_warn_of_stray_word(const ds_sheet *sheet, size_t column, const ds_progress *progress);

/* A column of DS_NONE reads as missing: "" or NaN. */
const char *ds_sheet_text(const ds_sheet *sheet, size_t row, size_t column);
const char *ds_sheet_typed(const ds_sheet *sheet, size_t row, size_t column);
bool ds_sheet_number(const ds_sheet *sheet, size_t row, size_t column, double *value, ds_error *err);
/* A whole number from 0 to 2^32 - 1, or DS_NONE if missing. */
bool ds_sheet_count(const ds_sheet *sheet, size_t row, size_t column, size_t *value, ds_error *err);
/* Puts the file and the row's line in front of err's message, and returns false. */
bool ds_sheet_fail_in(const ds_sheet *sheet, size_t row, ds_error *err);

#endif
