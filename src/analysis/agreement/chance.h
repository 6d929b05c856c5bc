/* How well raters would agree if their answers had nothing to do with the dimensions. */
#ifndef DIMSCOPE_ANALYSIS_AGREEMENT_CHANCE_H
#define DIMSCOPE_ANALYSIS_AGREEMENT_CHANCE_H

#include "analysis/run.h"
#include "labels/labels.h"

typedef struct {
    double agreement, split_half;
    double p; /* of an agreement as high as the real one */
} ds_chance_agreement;

/* Over the rows of `dims`, which has the columns `model` and `dim`. */
bool ds_agreement_by_chance(ds_run *run, const ds_label_list *labels, const ds_table *dims,
                            ds_chance_agreement *chance);

#endif
