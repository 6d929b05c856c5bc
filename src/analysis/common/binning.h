/* Quantiles of a column, and bins of equal shares. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_BINNING_H
#define DIMSCOPE_ANALYSIS_COMMON_BINNING_H

#include "analysis/run.h"

typedef struct {
    double *values;
    size_t count; /* without the missing ones */
} ds_sorted;

bool ds_run_sorted(ds_run *run, const ds_table *table, const char *column, ds_sorted *sorted);
double ds_sorted_at(ds_sorted sorted, double share);
/* Which of `bins` equal shares a value is in. A bin includes its upper edge, as in pandas.qcut. */
size_t ds_sorted_bin(ds_sorted sorted, size_t bins, double value);

#endif
