/* A symmetric matrix with a row for each image is cut into square tiles, and only its upper triangle is used.
 * A block is the run of images along one side of a tile. */
#ifndef DIMSCOPE_SOLVER_TILES_H
#define DIMSCOPE_SOLVER_TILES_H

#include "solver/panels.h"

enum { DS_TILE = 256, DS_TILE_CELLS = DS_TILE * DS_TILE, DS_TILE_PANELS = DS_TILE / DS_LANES };

/* The two blocks of a tile. */
typedef struct {
    size_t down, across;
} ds_tile_place;

static inline size_t ds_block_count(size_t rows)
{
    return ds_pieces(rows, DS_TILE);
}

static inline size_t ds_block_rows(size_t rows, size_t block)
{
    return DS_MIN(DS_TILE, rows - block * DS_TILE);
}

static inline ds_panels ds_block_of(ds_panels matrix, size_t block)
{
    return ds_panels_part(matrix, block * DS_TILE_PANELS, DS_TILE_PANELS);
}

static inline bool ds_tile_is_diagonal(ds_tile_place place)
{
    return place.down == place.across;
}

/* Of a tile off the diagonal. */
static inline double ds_tile_pairs(size_t rows, ds_tile_place place)
{
    return (double)(ds_block_rows(rows, place.down) * ds_block_rows(rows, place.across));
}

/* For down ≤ across. */
static inline size_t ds_tile_index(ds_tile_place place)
{
    return place.across * (place.across + 1) / 2 + place.down;
}

static inline size_t ds_tile_count(size_t rows)
{
    return ds_tile_index((ds_tile_place){0, ds_block_count(rows)});
}

/* Another order of the triangle: the tiles next to the diagonal, then the other tiles of the first block, of
 * the second, and so on. */
static inline size_t ds_strip_index(size_t rows, ds_tile_place place)
{
    size_t blocks = ds_block_count(rows);
    if (place.across == place.down + 1)
        return place.down;

    size_t by_rows = place.down * blocks - place.down * (place.down + 1) / 2 + place.across;
    size_t moved_ahead = ds_tile_is_diagonal(place) ? place.down : place.down + 1;
    return blocks - 1 + by_rows - moved_ahead;
}

/* In all tiles of the triangle, stored end to end, for row ≤ column. */
static inline float *ds_tiles_cell(float *tiles, size_t row, size_t column)
{
    size_t tile = ds_tile_index((ds_tile_place){row / DS_TILE, column / DS_TILE});
    return tiles + tile * DS_TILE_CELLS + row % DS_TILE * DS_TILE + column % DS_TILE;
}

/* A band of tiles that has each block twice. If the images are in random order, it is a sample of the pairs.
 * There are as many as blocks, of which there must be three. */
static inline ds_tile_place ds_band_tile(size_t rows, size_t index)
{
    if (index + 1 == ds_block_count(rows))
        return (ds_tile_place){0, index};
    return (ds_tile_place){index, index + 1};
}

/* A stored tile has rows DS_TILE floats apart. This fills it up to whole panels with infinity, which stands
 * for "no such pair". */
void ds_tile_pad(float *cells, size_t rows, ds_tile_place place);

/* The upper triangle comes in as many rounds as there are blocks, and within a round no two tiles share a
 * block. So a task may add to the rows of both its blocks, and the order of those additions is fixed. */
typedef void ds_tile_task(void *context, ds_tile_place place, size_t thread);
void ds_tiles_round(size_t rows, size_t round, ds_pool *pool, ds_tile_task *task, void *context);

#endif
