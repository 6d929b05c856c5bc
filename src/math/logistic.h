/* Multinomial logistic regression. It minimises the summed log loss plus half the squared weights, and leaves
 * the intercepts free, as scikit-learn's LogisticRegression(C=1) does. */
#ifndef DIMSCOPE_MATH_LOGISTIC_H
#define DIMSCOPE_MATH_LOGISTIC_H

#include <stdint.h>

#include "dimscope/base/memory.h"

typedef struct {
    size_t rows, columns, classes;
    const double *x; /* the last column is all 1. Uncorrelated columns make the fit quick */
    const uint32_t *class_of;
} ds_logistic;

/* The weights, columns × classes, in `arena`. */
double *ds_logistic_fit(const ds_logistic *problem, ds_arena *arena, ds_error *err);

#endif
