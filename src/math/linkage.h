/* Hierarchical clustering with complete linkage. */
#ifndef DIMSCOPE_MATH_LINKAGE_H
#define DIMSCOPE_MATH_LINKAGE_H

#include <stddef.h>

#include "dimscope/base/error.h"

/* Where the pair i > j stands in a triangle stored row by row without its diagonal. Row n starts where a
 * triangle of n items ends. */
static inline size_t ds_triangle_at(size_t i, size_t j)
{
    return i * (i - 1) / 2 + j;
}

/* The clusters within which no two items are further apart than `cut`. `distances` is such a triangle, and is
 * overwritten. Clusters are numbered in the order of their first items. Takes quadratic time. */
bool ds_complete_linkage(float *distances, size_t count, double cut, size_t *cluster_of,
                         size_t *cluster_count, ds_error *err);

#endif
