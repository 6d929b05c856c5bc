/* Each model's error on hidden pairs, rank by rank. */
#ifndef DIMSCOPE_ANALYSIS_HOLDOUT_CURVES_H
#define DIMSCOPE_ANALYSIS_HOLDOUT_CURVES_H

#include "analysis/run.h"

/* Both are stored as they stand, so they hold only doubles. */
typedef struct {
    double error;
    double margin;     /* half its 95% interval */
    double gap_margin; /* the same of its difference from the best rank's */
    double stability;
} ds_holdout_point;

typedef struct {
    double images, pairs; /* that were used */
    double alpha;         /* NaN for similarities */
    double best;          /* an index */
    ds_holdout_point points[];
} ds_holdout_curve;

/* How many of the study's images a model's curve is of. */
size_t ds_holdout_images(const ds_run *run, const ds_model *model);
/* One for each model of the run, in its arena. The ranks rise. */
const ds_holdout_curve **ds_holdout_curves(ds_run *run, const size_t *ranks, size_t rank_count);

#endif
