/* A table in memory: what lists, analyses, the explorer and exports all pass around. */
#ifndef DIMSCOPE_TABLE_TABLE_H
#define DIMSCOPE_TABLE_TABLE_H

#include "base/buffer.h"
#include "dimscope/base/memory.h"

/* These values are stored. */
typedef enum { DS_COLUMN_NUMBER, DS_COLUMN_INTEGER, DS_COLUMN_TEXT } ds_column_type;

typedef struct {
    const char *name;
    const char *help; /* one line; NULL becomes "" */
    ds_column_type type;
    int digits; /* of a NUMBER as people read it: decimals, or with 0 four significant digits */
} ds_column;

/* A missing number is NaN, and a missing text is "". Integers are held as doubles. */
typedef union {
    double number;
    const char *text;
} ds_cell;

/* A text that is empty, and so missing, but that people are shown as DS_UNCLEAR_WORD: an answer that was
 * looked for in vain. It is known by its address, which a table keeps. */
extern const char ds_unclear[];
#define DS_UNCLEAR_WORD "unclear"

/* Everything in it, texts included, is a copy that lives as long as the arena. Running out of memory is
 * remembered, and later changes are ignored: build the whole table, then call ds_table_check once. */
typedef struct {
    ds_column *columns;
    size_t column_count, row_count;
    ds_cell **cells; /* [column][row] */
    bool failed;

    /* Private. */
    ds_arena *arena;
    size_t row_capacity, next_column;
    char *spare_text;
    size_t spare_size;
} ds_table;

/* The arena must stay at its address while the table is being built. */
ds_table *ds_table_new(ds_arena *arena, const ds_column *columns, size_t count, ds_error *err);
bool ds_table_check(const ds_table *table, ds_error *err);

/* Each returns the new index. The new cells are missing. */
size_t ds_table_add_column(ds_table *table, const ds_column *column);
size_t ds_table_add_row(ds_table *table);
/* The index is that of the first. Unless the table has failed, the caller may fill their `cells` itself. */
size_t ds_table_add_rows(ds_table *table, size_t count);
/* Makes room for so many rows in all, which saves the memory and the time of growing step by step. */
void ds_table_reserve(ds_table *table, size_t rows);

/* Fill the newest row from left to right. NaN, an infinity, NULL and "" all mean missing. */
void ds_table_put_number(ds_table *table, double number);
void ds_table_put_text(ds_table *table, const char *text);

/* A value of the wrong type for the column, or a column of DS_NONE, is ignored. */
void ds_table_set_number(ds_table *table, size_t row, size_t column, double number);
void ds_table_set_text(ds_table *table, size_t row, size_t column, const char *text);
void ds_table_copy_cell(ds_table *table, size_t row, size_t column, const ds_table *from, size_t from_row,
                        size_t from_column);

/* A column of the other type, or of DS_NONE, reads as missing. */
double ds_table_number(const ds_table *table, size_t row, size_t column);
const char *ds_table_text(const ds_table *table, size_t row, size_t column);
bool ds_table_is_missing(const ds_table *table, size_t row, size_t column);

/* Appends the cell as people read it: rounded, safe for a terminal, and nothing if it is missing. */
void ds_table_show(ds_buffer *out, const ds_table *table, size_t row, size_t column);

/* The column of that name, else one that differs in letter case only, else DS_NONE. */
size_t ds_table_find(const ds_table *table, const char *name);
/* The same for a name that a user typed, who may also give the start of just one column's name.
 * Fails with DS_USAGE and a message that lists the columns. */
bool ds_table_require(const ds_table *table, const char *name, size_t *column, ds_error *err);
/* The first row whose cell is this name, or DS_NONE. Takes linear time. */
size_t ds_table_find_row(const ds_table *table, size_t column, const char *text);

/* Cuts blanks, no-break spaces included, off both ends of a cell that a user typed. Points into `text`. */
char *ds_cell_trim(char *text);

#endif
