/* What the columns of a table of trials, of sites or of matrices are for. */
#ifndef DIMSCOPE_IMPORT_NEURAL_COLUMNS_H
#define DIMSCOPE_IMPORT_NEURAL_COLUMNS_H

#include "format/array.h"
#include "format/sheet.h"

typedef enum {
    DS_ROLE_IMAGE,
    DS_ROLE_SUBJECT,
    DS_ROLE_SESSION,
    DS_ROLE_RUN,
    DS_ROLE_REPEAT,
    DS_ROLE_ROW,
    DS_ROLE_REGION,
    DS_ROLE_SITE,
    DS_ROLE_RELIABILITY,
    DS_ROLE_COUNT,
} ds_column_role;

/* What --columns says. */
typedef struct {
    const char *heading[DS_ROLE_COUNT]; /* NULL if it says nothing, and "" if no column has that role */
    bool found[DS_ROLE_COUNT];          /* in some table */
} ds_column_choices;

/* "subject=Subj,region=", or NULL. */
bool ds_column_choices_parse(const char *text, ds_arena *arena, ds_column_choices *choices, ds_error *err);
/* Fails if a heading was in none of the tables. */
bool ds_column_choices_check(const ds_column_choices *choices, ds_error *err);

typedef struct {
    const ds_sheet *sheet;
    bool is_in_file; /* it is made of the lists in the array's file, and so is in the array's order */
    size_t column[DS_ROLE_COUNT]; /* DS_NONE if none has that role */
} ds_role_table;

/* The usual headings of a role, for ds_sheet_find. */
const char *ds_role_headings(ds_column_role role);
/* Finds the columns for some roles, which end with DS_ROLE_COUNT. */
ds_role_table ds_role_table_of(const ds_sheet *sheet, const ds_column_role *roles, ds_column_choices *choices,
                               ds_arena *arena);
/* Of those of the lists that can be read and are the array's own; it may have no columns. */
const ds_sheet *ds_sheet_of_lists(const char *name, const ds_array_lists *lists, size_t length,
                                  ds_arena *arena, ds_error *err);

/* "" if the table has no such column. */
const char *ds_role_cell(const ds_role_table *table, size_t row, ds_column_role role);
bool ds_role_table_uses(const ds_role_table *table, size_t column);
/* Notes which columns were used for what, and which were left. */
void ds_role_table_report(const ds_role_table *table, const ds_progress *progress);

enum { DS_GROUP_LIMIT = 100 };

/* How a column's values divide the rows. */
typedef struct {
    size_t count; /* 0 if there are more than DS_GROUP_LIMIT values, or fractions */
    uint8_t *of_row;
    bool are_texts;
    bool are_blocks; /* each value's rows are together */
    bool are_equal;  /* in size */
} ds_row_groups;

bool ds_group_rows(const ds_sheet *sheet, size_t column, ds_arena *arena, ds_row_groups *groups,
                   ds_error *err);
/* Whether it numbers all the rows, from 0 or 1, in another order than theirs. */
bool ds_column_reorders(const ds_sheet *sheet, size_t column, ds_arena *arena, bool *reorders, ds_error *err);
/* What --columns takes for it: its heading, or else its number from 1. */
const char *ds_column_word(const ds_sheet *sheet, size_t column, ds_arena *arena);

#endif
