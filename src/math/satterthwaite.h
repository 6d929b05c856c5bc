/* Student's test of an estimate whose error has several independent sources. */
#ifndef DIMSCOPE_MATH_SATTERTHWAITE_H
#define DIMSCOPE_MATH_SATTERTHWAITE_H

#include "math/crossed.h"

/* One that is NaN is left out. */
typedef struct {
    double variance;
    double freedom; /* of that variance's own estimate */
} ds_error_source;

/* Against 0, with the degrees of freedom of Satterthwaite (1946). Without any variance, the interval is the
 * value itself, and only a value of 0 has a p. */
ds_inferred ds_satterthwaite_test(double value, const ds_error_source *sources, size_t count);

#endif
