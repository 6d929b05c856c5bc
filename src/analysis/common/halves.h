/* A model's more and less universal dimensions. The middle one of an odd number is in neither. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_HALVES_H
#define DIMSCOPE_ANALYSIS_COMMON_HALVES_H

#include "analysis/run.h"

/* How many are in each; 0 without scores. */
size_t ds_half_width(const ds_model *model);
/* Per model, a hash of `inputs`, its fit and its halves. */
uint64_t *ds_run_halves_inputs(ds_run *run, uint64_t inputs);
/* Some rows of W, with the universal half first and the specific half last. */
double *ds_load_halves(const ds_study *study, const ds_model *model, const uint32_t *rows, size_t count,
                       ds_arena *arena, ds_error *err);
/* For a table from ds_run_models_table with the columns `universal_half` and `specific_half`: the paired t
 * test, a note and a chart. */
bool ds_run_compare_halves(ds_run *run, const ds_table *table, const char *label);

#endif
