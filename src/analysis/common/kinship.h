/* Which dimensions count in a statistic over all models, and which of them are no independent evidence. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_KINSHIP_H
#define DIMSCOPE_ANALYSIS_COMMON_KINSHIP_H

#include "analysis/common/binning.h"
#include "math/crossed.h"

/* Whether model m's dimensions count: it votes, or no model of the run does, or the run is as published. */
bool ds_run_pools_model(const ds_run *run, size_t m);
/* If some models do not count, a sentence that says so. It is said once. */
void ds_run_note_unpooled(ds_run *run);
/* A number for each dimension of the run, from a table with the columns `model` and `dim`. It is NaN without
 * a row, and for the models that do not count. */
double *ds_run_pooled(ds_run *run, const ds_table *dims, const char *column);
/* Those numbers, sorted. */
ds_sorted ds_run_sorted_pool(ds_run *run, const ds_table *dims, const char *column);

/* The network and the concept of each dimension of the run. Concepts come from the stored matches, so this
 * reads no embedding. As published, each dimension is taken to stand alone. */
bool ds_run_crossing(ds_run *run, ds_crossing *crossing);

#endif
