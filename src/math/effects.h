/* Whether the means of groups differ, where the groups may be small, and unequal in size and in variance. */
#ifndef DIMSCOPE_MATH_EFFECTS_H
#define DIMSCOPE_MATH_EFFECTS_H

#include "math/inference.h"

typedef struct {
    ds_test test;
    ds_interval interval; /* 95%, of the effect. It never leaves out 0 unless p < 0.05. */
} ds_effect;

/* For two groups, Welch's t of the first minus the second, with Hedges' g. For more, Brown and Forsythe's F,
 * with ω² (at least 0). Each group needs two values. */
ds_effect ds_compare_means(const ds_moments *groups, size_t count);

#endif
