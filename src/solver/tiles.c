#include "solver/tiles.h"

#include <math.h>

void ds_tile_pad(float *cells, size_t rows, ds_tile_place place)
{
    size_t height = ds_block_rows(rows, place.down);
    size_t width = ds_block_rows(rows, place.across);

    for (size_t i = 0; i < ds_whole_lines(height); i++) {
        size_t filled = i < height ? width : 0;
        for (size_t j = filled; j < ds_whole_lines(width); j++)
            cells[i * DS_TILE + j] = INFINITY;
    }
}

typedef struct {
    size_t blocks, round;
    ds_tile_task *task;
    void *context;
} tile_round;

/* The blocks of a tile add up to the number of its round, modulo the count of blocks. */
static void visit_tile(void *context, size_t down, size_t thread)
{
    const tile_round *job = context;
    size_t across = (job->round + job->blocks - down) % job->blocks;

    if (down <= across)
        job->task(job->context, (ds_tile_place){down, across}, thread);
}

void ds_tiles_round(size_t rows, size_t round, ds_pool *pool, ds_tile_task *task, void *context)
{
    tile_round job = {ds_block_count(rows), round, task, context};
    ds_pool_run(pool, job.blocks, visit_tile, &job);
}
