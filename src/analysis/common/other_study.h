/* The run's universality against that of the same models in another snapshot: at another rank, or in another
 * store. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_OTHER_STUDY_H
#define DIMSCOPE_ANALYSIS_COMMON_OTHER_STUDY_H

#include "analysis/run.h"

typedef struct {
    ds_table *overall, *models;
    ds_finding order;
} ds_study_agreement;

/* How many of the run's models that are tested have a universality in the other. */
size_t ds_run_count_shared(const ds_run *run, const ds_study *other);

bool ds_agreement_start(ds_run *run, ds_study_agreement *agreement);
/* A row of `overall`, and a column of `models`, findings and a chart, all named `column`. `where` is as
 * "at rank 20". */
bool ds_agreement_add(ds_run *run, ds_study_agreement *agreement, const ds_study *other, const char *column,
                      const char *where);
void ds_agreement_finish(ds_run *run, const ds_study_agreement *agreement);

#endif
