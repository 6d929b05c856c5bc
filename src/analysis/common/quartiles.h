/* The distribution of a measure of dimensions, in words. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_QUARTILES_H
#define DIMSCOPE_ANALYSIS_COMMON_QUARTILES_H

#include "analysis/common/binning.h"

/* A sentence, and the findings least, lower_quartile, median, upper_quartile, most and measured. */
void ds_run_note_quartiles(ds_run *run, ds_sorted sorted, const char *of);

#endif
