/* A matrix as text is read in three steps: a survey finds its header and what each column holds, the columns
 * are judged, and those of values are parsed into a temporary file of doubles. */
#ifndef DIMSCOPE_FORMAT_ARRAY_TEXT_H
#define DIMSCOPE_FORMAT_ARRAY_TEXT_H

#include "format/array/container.h"
#include "format/sheet.h"

typedef struct {
    const char *heading; /* NULL without a header */

    /* Of the rows that were surveyed. */
    size_t texts, numbers;
    size_t counting[2]; /* in how many it is the row's number, from 0 or from 1 */
    bool has_fractions, varies;
    double first_number;
    size_t vector_length; /* of its first cell, if that is "[1, 2, 3]" */

    bool holds_values;
} ds_text_column;

typedef struct {
    ds_container *container;
    size_t heading_rows; /* above the first of values */
    size_t first_line;   /* of that one */
    size_t rows;         /* that were surveyed: all, unless every column was plain before the end */
    size_t width;
    ds_text_column *columns;
} ds_text_table;

bool ds_text_survey(ds_text_table *table, ds_error *err);
/* Sets holds_values. */
bool ds_text_judge_columns(ds_text_table *table, ds_error *err);
/* "the values are 'f0' to 'f7'; left 'id', 'label'", or NULL if every column holds values. */
const char *ds_text_column_use(const ds_text_table *table);
/* "'label'", or "column 3". */
const char *ds_text_column_title(const ds_text_table *table, size_t column);

bool ds_text_column_is_text(const ds_text_column *column);
/* Without the empty cells that a separator at the end of each line makes. */
size_t ds_text_used_width(const ds_row *row, size_t least);
/* How many numbers a cell such as "[1, 2]" or "[1 2]" has, or 0. Stores up to `room` of them. */
size_t ds_text_parse_vector(const char *cell, double *values, size_t room);

#endif
