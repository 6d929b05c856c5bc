/* The evidence on one dimension. Needs no BLAS. */
#ifndef DIMSCOPE_MEANING_EXPLAIN_H
#define DIMSCOPE_MEANING_EXPLAIN_H

#include "study/study.h"
#include "table/table.h"

/* source, term, strength: its note; the best terms of each source, the strongest first; the two shares; and
 * the dimensions that are most like it at each of the model's other ranks. */
ds_table *ds_explanation_table(const ds_study *study, ds_address dim, ds_arena *arena, ds_error *err);

/* One line, such as `bird (words, r = 0.52)`, or why it has no name. */
const char *ds_explain_name(const ds_study *study, ds_address dim, ds_arena *arena);

#endif
