/* Whether two models are copies of one: the distances among a few images do not change when features are
 * rotated, shifted or scaled, and hardly with a little noise. Needs no BLAS. */
#ifndef DIMSCOPE_METHOD_LIKENESS_H
#define DIMSCOPE_METHOD_LIKENESS_H

#include <stdbool.h>
#include <stddef.h>

enum { DS_LIKENESS_ROWS = 64, DS_LIKENESS_PAIRS = DS_LIKENESS_ROWS * (DS_LIKENESS_ROWS - 1) / 2 };

/* Twins reach this in the correlation of their distances or, without features, in their columns' mean r². */
#define DS_TWINS_FROM 0.98

/* Adds to the squared distance of each pair of `rows` rows, in the order (0,1), (0,2), (1,2), (0,3)... */
void ds_add_squared_distances(const double *values, size_t rows, size_t columns, double *squared);
/* From those to distances with a mean of 1, or all 0. */
void ds_relative_distances(const double *squared, size_t pairs, float *distances);

/* For two such lists of up to DS_LIKENESS_PAIRS. */
bool ds_distances_are_alike(const float *a, const float *b, size_t pairs);

#endif
