/* Choosing and ordering the rows of a table, the same way on the command line and in the explorer.
 * Whatever a user typed wrongly fails with DS_USAGE and leaves the selection as it was. */
#ifndef DIMSCOPE_TABLE_QUERY_H
#define DIMSCOPE_TABLE_QUERY_H

#include "table/table.h"

/* Indices of rows, in the order to show them. */
typedef struct {
    size_t *rows;
    size_t count;
} ds_selection;

bool ds_select_all(ds_selection *selection, const ds_table *table, ds_arena *arena, ds_error *err);
/* Selects every row again, in a selection that was made for this table. */
void ds_select_reset(ds_selection *selection, const ds_table *table);

/* Keeps the rows for which the expression holds. NULL or blanks keep all.
 *
 *     universality > 0.3 and (model_class = Transformer or not model ~ "resnet")
 *
 * A test is COLUMN followed by = != < <= > >= ~ (contains) or !~ and a value, by `in (VALUE, ...)`, or by
 * `is [not] missing`. Letter case is ignored. A missing cell fails every test but `is missing`. */
bool ds_select_where(ds_selection *selection, const ds_table *table, const char *expression, ds_error *err);

typedef struct {
    size_t column;
    bool descending;
} ds_sort_key;

/* Stable, with missing cells last in either direction. Texts are in natural order: "layer2", "layer10". */
bool ds_select_sort_by(ds_selection *selection, const ds_table *table, const ds_sort_key *keys, size_t count,
                       ds_error *err);
/* `keys` is as "-universality,model", where '-' means descending. NULL or "" changes nothing. */
bool ds_select_sort(ds_selection *selection, const ds_table *table, const char *keys, ds_error *err);

/* ds_select_all, ds_select_where and ds_select_sort in one. */
bool ds_select(ds_selection *selection, const ds_table *table, const char *where, const char *sort,
               ds_arena *arena, ds_error *err);

/* As strcmp, but letter case is ignored and runs of digits compare as numbers. */
int ds_compare_naturally(const char *a, const char *b);

#endif
