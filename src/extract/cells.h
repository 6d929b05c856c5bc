/* The pass that heat maps need: a network's features of each cell of each picture. Worker only. */
#ifndef DIMSCOPE_EXTRACT_CELLS_H
#define DIMSCOPE_EXTRACT_CELLS_H

#include "extract/feed.h"
#include "store/heat.h"

typedef struct {
    const ds_extract_request *recipe; /* from ds_recipe_read */
    ds_feed *feed;                    /* open, and not run again afterwards */
    ds_store *store;
    const ds_features_record *features; /* NULL, or what the network must be found to give */
    ds_pool *pool;
    const ds_progress *progress;
} ds_cell_pass;

/* On the leading principal directions of a sample of the pictures. In `arena`. */
bool ds_cell_pass_run(const ds_cell_pass *pass, ds_heat_cells *cells, ds_arena *arena, ds_error *err);

#endif
