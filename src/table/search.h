/* Looking for typed words, in any letter case, as parts of many texts. */
#ifndef DIMSCOPE_TABLE_SEARCH_H
#define DIMSCOPE_TABLE_SEARCH_H

#include "table/table.h"

typedef struct {
    size_t count;
    const char **words; /* as ds_fold spells them */
} ds_search;

/* For words between spaces. With none, everything is found. */
ds_search ds_search_for(const char *typed, ds_arena *arena);

/* Whether each word is in one of the texts. */
bool ds_search_texts(ds_search search, const char *const *texts, size_t count);
/* For each row, whether each word is in one of its text cells. */
bool *ds_search_rows(ds_search search, const ds_table *table, ds_arena *arena, ds_error *err);

#endif
