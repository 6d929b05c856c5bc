/* Models in groups, by their metadata. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_METADATA_H
#define DIMSCOPE_ANALYSIS_COMMON_METADATA_H

#include "analysis/run.h"

/* The columns that --by lists or, without it, those that are (or are not) named compare_*. */
const char **ds_run_chosen_metadata(ds_run *run, bool comparisons, size_t *count);
/* Adds a column, and returns its name: one word, new to the table, that is as like `column` as may be. */
const char *ds_run_metadata_column(ds_run *run, ds_table *table, const char *column, ds_column_type type);
/* Adds the finding NAME_p_corrected, for a p that allows for the other columns: "corrected p = 0.040". */
const char *ds_run_corrected_p(ds_run *run, const char *name, double p);

typedef struct {
    size_t count;
    const char **names; /* in strcmp order */
    size_t *of_model;   /* DS_NONE for a model without a value */
} ds_groups;

/* By a metadata column. For NULL, no model is in any. */
bool ds_run_groups(ds_run *run, const char *column, ds_groups *groups);

#endif
