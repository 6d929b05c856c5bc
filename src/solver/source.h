/* What the rows of a model's ds_feature_source hold. solver/matrix.h has the rules for the last two. */
#ifndef DIMSCOPE_SOLVER_SOURCE_H
#define DIMSCOPE_SOLVER_SOURCE_H

/* These values are stored. */
typedef enum { DS_SOURCE_FEATURES, DS_SOURCE_DISTANCES, DS_SOURCE_SIMILARITIES } ds_source_kind;

#endif
