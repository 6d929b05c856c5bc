/* Principal components. */
#ifndef DIMSCOPE_MATH_COMPONENTS_H
#define DIMSCOPE_MATH_COMPONENTS_H

#include <stddef.h>

#include "dimscope/base/error.h"

/* With both more rows and more columns than this, the components come from seeded subspace iteration. */
enum { DS_EXACT_COMPONENTS = 4096 };

/* Centres the columns of x in place, and fills `scores` (rows × count) with its coordinates on the `count`
 * leading axes, the longest first. `count` is at most the smaller side; axes beyond x's rank score 0. Up to
 * a smaller side of `exact`, which is DS_EXACT_COMPONENTS outside tests, nothing is approximated. */
bool ds_principal_components(double *x, size_t rows, size_t columns, size_t count, size_t exact,
                             double *scores, ds_error *err);
/* What that allocates. */
double ds_components_bytes(size_t rows, size_t columns, size_t count);

#endif
