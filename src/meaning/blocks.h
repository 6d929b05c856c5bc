/* The candidates' matrix x, some rows at a time. Where memory is short, the image-text model's features are
 * read from the store at each use. The blocks are the same either way, and so is every sum over them. */
#ifndef DIMSCOPE_MEANING_BLOCKS_H
#define DIMSCOPE_MEANING_BLOCKS_H

#include "meaning/candidates.h"

enum { DS_BLOCK_ROWS = 1024 };

/* Zeroed, it stands before the first. */
typedef struct {
    size_t first, rows;
    const float *x;      /* rows × columns */
    float *room, *items; /* for reading */
} ds_block;

bool ds_block_is_last(const ds_candidates *candidates, const ds_block *block);
/* Threads may call it at once only if the candidates hold x. */
bool ds_block_next(const ds_candidates *candidates, ds_block *block, ds_arena *scratch, ds_error *err);

/* Once there are measures: finds the mean of any features, and holds x if the sources allow it. */
bool ds_blocks_prepare(ds_candidates *candidates, ds_arena *arena, ds_arena *scratch, ds_error *err);

#endif
