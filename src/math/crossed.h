/* Inference on points that belong to two kinds of group at once, as a dimension does to a network and to a
 * concept. Points of one group may be as alike as they please. NaN is a missing value. */
#ifndef DIMSCOPE_MATH_CROSSED_H
#define DIMSCOPE_MATH_CROSSED_H

#include <stddef.h>

#include "dimscope/base/memory.h"

/* With fewer groups of either kind, there is no interval and no p. */
enum { DS_LEAST_GROUPS = 3 };

/* Each point's groups, numbered below `count`. */
typedef struct {
    size_t count;
    const size_t *network_of, *concept_of;
} ds_crossing;

typedef struct {
    double value;
    double low, high; /* 95% */
    double p;         /* two-sided */
} ds_inferred;

/* One value of each for every point. */
typedef struct {
    const double *x, *y;
} ds_paired;

/* Pearson's r. `arena` is for scratch. */
ds_inferred ds_crossed_correlation(const ds_crossing *crossing, ds_paired pairs, ds_arena *arena);

/* How alike the values of two points of one group are, from 0 to 1: the intraclass correlation. */
typedef struct {
    double in_network, in_concept;
    double points, df; /* how many that is measured on, and the degrees of freedom that they give it */
} ds_resemblance;

ds_resemblance ds_crossed_resemblance(const ds_crossing *crossing, const double *values, ds_arena *arena);
/* The mean of values that are 0 or 1, with Wilson's interval for as many independent points as they are
 * worth. It has no p. */
ds_inferred ds_crossed_share(const ds_crossing *crossing, const double *values, ds_resemblance resemblance,
                             ds_arena *arena);

#endif
