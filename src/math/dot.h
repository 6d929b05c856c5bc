/* Dot products of vectors too short to be worth a call to BLAS. They sum in order, and in double. */
#ifndef DIMSCOPE_MATH_DOT_H
#define DIMSCOPE_MATH_DOT_H

#include <stddef.h>

static inline double ds_dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static inline double ds_dot_floats(const float *a, const float *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

#endif
