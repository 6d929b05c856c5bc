/* The upper triangle of squared distances between a model's images. */
#ifndef DIMSCOPE_SOLVER_DISTANCES_H
#define DIMSCOPE_SOLVER_DISTANCES_H

#include "dimscope/method/kernel.h"
#include "solver/tiles.h"

struct ds_distances {
    ds_arena arena;
    ds_pool *pool;
    const ds_vectors *vectors;
    size_t rows, columns; /* of the features; a given matrix has no columns */
    bool has_gaps;        /* a given matrix has unobserved entries, which are infinite */
    int exponent;         /* distances are divided by 2 to this power, to suit float32 */
    size_t kept;          /* how many tiles `tiles` holds; the others come from `features` */
    float *tiles;
    float *features; /* centred and scaled; NULL when every tile is kept */
    float *norms;    /* the rows' sums of squares */
    uint32_t *order; /* NULL, or the image in each row; see ds_plan_is_shuffled */
    uint64_t memory; /* the budget */
    ds_arena strips; /* holds the tiles of a set that may be shuffled: its core's, by ds_strip_index */
    float *spare;    /* DS_SPARE_TILES for each thread */
};

/* A padded tile, for down ≤ across. Exactly the pairs of identical images are 0. Valid until the thread's
 * next call. */
const float *ds_distances_tile(const ds_distances *distances, ds_tile_place place, size_t thread);

/* For a set that ds_plan_is_shuffled; any other is left as it is. */

/* Keeps as many tiles as are worth it, and as the budget holds. */
bool ds_distances_keep(ds_distances *distances, bool many_passes, const ds_progress *progress, ds_error *err);
/* Exchanges two rows of a shuffled set, and forgets the kept tiles. */
void ds_distances_swap(ds_distances *distances, size_t a, size_t b);
/* Puts the rows in their fixed random order, or in that of the images. */
bool ds_distances_arrange(ds_distances *distances, bool shuffled, ds_error *err);

#endif
