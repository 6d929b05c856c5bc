/* The steps of `analyze factorization`. */
#ifndef DIMSCOPE_ANALYSIS_FACTORIZATION_PARTS_H
#define DIMSCOPE_ANALYSIS_FACTORIZATION_PARTS_H

#include "analysis/common/groupings.h"

#define DS_METRIC_COLUMNS                                                                                    \
    ds_metric_columns[DS_FACTORIZATION], ds_metric_columns[DS_INVARIANCE],                                   \
        ds_metric_columns[DS_SUBSPACE_INVARIANCE], ds_metric_columns[DS_COVARIANCE_FACTORIZATION],           \
        ds_metric_columns[DS_DIMENSIONALITY]

/* Adds the tables `scores`, which it returns, and `shuffled`, with a sentence for each parameter. */
const ds_table *ds_factorize_layers(ds_run *run);

#endif
