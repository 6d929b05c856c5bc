/* Rivals of u: other ways to score a dimension in the other models. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_RIVALS_H
#define DIMSCOPE_ANALYSIS_COMMON_RIVALS_H

#include "analysis/run.h"

typedef struct {
    ds_column column;
    const char *label; /* for people */
    double *scores;    /* per dimension of the run */
    double chance;     /* of their mean */
} ds_rival;

/* The tables `models` and `dims`, the findings and the chart. */
bool ds_run_report_rival(ds_run *run, const ds_rival *rival);

#endif
