/* Every metric against one score, across networks. */
#ifndef DIMSCOPE_ANALYSIS_PREDICTIVITY_SURVEY_H
#define DIMSCOPE_ANALYSIS_PREDICTIVITY_SURVEY_H

#include "analysis/run.h"

typedef struct {
    const char *parameter, *name;
    const double *values; /* per model */
} ds_surveyed_metric;

typedef struct {
    ds_run *run;
    size_t metric_count;
    ds_surveyed_metric *metrics;
    const double *accuracy; /* per model */
    ds_table *relations, *points;
} ds_survey;

/* Adds the run's tables `metrics` and `networks`. */
bool ds_survey_start(ds_run *run, ds_survey *survey);
/* Adds rows, a sentence and charts for a score. `low` is the lower end of each model's interval. */
bool ds_survey_score(const ds_survey *survey, const char *name, const double *score, const double *low);

#endif
