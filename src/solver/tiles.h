/* The upper triangle of squared distances, cut into square tiles. */
#ifndef DIMSCOPE_SOLVER_TILES_H
#define DIMSCOPE_SOLVER_TILES_H

#include "dimscope/method/kernel.h"
#include "solver/panels.h"
#include "solver/plan.h"

struct ds_distances {
    ds_arena arena;
    ds_pool *pool;
    const ds_vectors *vectors;
    size_t rows, columns;
    size_t blocks; /* tiles along a side */
    int exponent;  /* the features were divided by 2 to this power, to suit float32 */
    size_t kept;   /* how many tiles `tiles` holds; the others come from `features` */
    float *tiles;
    float *features; /* centred and scaled; NULL when every tile is kept */
    float *norms;    /* the rows' sums of squares */
    float *spare;    /* a tile for each thread */
};

/* How many images a block has. */
static inline size_t ds_block_rows(const ds_distances *distances, size_t block)
{
    return DS_MIN(DS_TILE, distances->rows - block * DS_TILE);
}

static inline ds_panels ds_block_of(ds_panels matrix, size_t block)
{
    return ds_panels_part(matrix, block * (DS_TILE / DS_LANES), DS_TILE / DS_LANES);
}

/* For down ≤ across: rows DS_TILE floats apart, filled up to whole panels with infinity. Exactly the pairs of
 * identical images are 0. Valid until the thread's next call. */
const float *ds_distances_tile(const ds_distances *distances, size_t down, size_t across, size_t thread);

/* The tiles come in `blocks` rounds, within which no two tiles share a block. So a task may add to the rows
 * of both its blocks, and the order of those additions is fixed. */
typedef void ds_tile_task(void *context, size_t down, size_t across, size_t thread);
void ds_distances_round(const ds_distances *distances, size_t round, ds_tile_task *task, void *context);

#endif
