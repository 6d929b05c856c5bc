/* A measure of each dimension against u, pooled and within each model. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_WITHIN_H
#define DIMSCOPE_ANALYSIS_COMMON_WITHIN_H

#include "analysis/common/dimensions.h"

typedef struct {
    ds_dim_measure measure;
    ds_table *overall, *models, *dims;
    ds_dim_relation pooled;
} ds_within;

/* Adds the three tables. The caller then fills the column in `dims`. */
bool ds_within_start(ds_run *run, const ds_column *column, const char *label, ds_within *within);
/* Sets `pooled`, and fails if there is no such correlation. */
bool ds_within_relate(ds_run *run, ds_within *within);
/* Fills the other tables, and adds the findings, of which `rho` is the first, and the charts. */
bool ds_within_report(ds_run *run, const ds_within *within);

#endif
