/* What finding the matrices of a file and loading them share. */
#ifndef DIMSCOPE_FORMAT_ARRAY_SQUARES_STATE_H
#define DIMSCOPE_FORMAT_ARRAY_SQUARES_STATE_H

#include "format/array/squares.h"

enum { DS_LEAST_SQUARE = 3 };

struct ds_squares_state {
    ds_arena arena;
    ds_array *array;
    double *values; /* as the array has them */

    bool condensed;
    size_t matrix_stride, pair_stride; /* among condensed values */
};

static inline size_t ds_pairs_of(size_t size)
{
    return size * (size - 1) / 2;
}

#endif
