/* The study's own tables, by name: for `list`, `export table`, plots, help and completion. */
#ifndef DIMSCOPE_CATALOG_TABLES_H
#define DIMSCOPE_CATALOG_TABLES_H

#include "study/study.h"
#include "table/table.h"

enum { DS_MOST_TABLE_OPERANDS = 2 };

typedef enum { DS_OPERAND_WORD, DS_OPERAND_MODEL, DS_OPERAND_DIM } ds_operand_kind;

/* What a table is of. */
typedef struct {
    const ds_study *study;
    size_t count;
    ds_address of[DS_MOST_TABLE_OPERANDS]; /* fitted models, or dimensions */
    const char *word;                      /* in their place, an image's row or a category */
} ds_table_subject;

typedef struct {
    const char *name;
    const char *operands; /* as in a usage line */
    const char *summary;
    size_t least, most;
    ds_operand_kind takes;
    ds_table *(*make)(const ds_table_subject *subject, ds_arena *arena, ds_error *err);
} ds_named_table;

/* Ended by a NULL name. */
extern const ds_named_table ds_named_tables[];
/* NULL if there is none. */
const ds_named_table *ds_named_table_find(const char *name);

/* From the words that a user typed after the table's name. */
bool ds_table_subject_parse(const ds_study *study, const ds_named_table *table, const char *const *words,
                            size_t count, ds_table_subject *subject, ds_error *err);

#endif
