/* The squared distances between two blocks of features. */
#ifndef DIMSCOPE_SOLVER_SQUARED_H
#define DIMSCOPE_SOLVER_SQUARED_H

#include "solver/tiles.h"

typedef struct {
    size_t rows, columns;
    const float *values; /* row by row */
    const float *norms;  /* the rows' sums of squares */
} ds_feature_block;

/* Writes rows DS_TILE floats apart, in whole lines. Exactly the pairs of identical rows are 0, and a pair has
 * the same bits in either order. `room` is as large as a tile. */
void ds_squared_distances(float *tile, ds_feature_block down, ds_feature_block across, float *room,
                          const ds_vectors *vectors);

#endif
