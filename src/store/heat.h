/* What heat maps are made from: a network's features of each cell of each picture, on a few directions. */
#ifndef DIMSCOPE_STORE_HEAT_H
#define DIMSCOPE_STORE_HEAT_H

#include "store/model.h"

enum { DS_LARGEST_HEAT_SIDE = 32, DS_MOST_HEAT_LAYERS = 2, DS_MOST_HEAT_DIRECTIONS = 256 };

/* The part of a picture that its cells cover, in shares of its sides. Stored as it stands. */
typedef struct {
    float left, top, width, height;
} ds_seen_region;

/* In memory, for all images of the main set. */
typedef struct {
    size_t rows, layers, side, directions;
    /* rows × layers × side² cells, line by line × directions. Each layer is on one scale, about a mean of 0.
     */
    int8_t *values;
    ds_seen_region *regions;
} ds_heat_cells;

typedef struct {
    DS_KEYED_BY(model);
    ds_provenance made; /* inputs: of the features that the same network gave */
    size_t rows, layers, side, directions;
    ds_blob values, regions;
    ds_blob means; /* float32, rows × layers × directions: each picture's mean cell */
} ds_heat_record;

extern const ds_record_type ds_heat_type;

/* Sets the layers and the side from the number of a picture's cells. False if they are not one square or two.
 */
bool ds_heat_cells_arrange(ds_heat_cells *cells, size_t count);
/* Room for the values and regions, once the sizes are set. */
bool ds_heat_cells_allocate(ds_heat_cells *cells, ds_arena *arena, ds_error *err);
/* Writes the blobs, outside any transaction, and fills the record for the caller to put. */
bool ds_heat_stage(ds_store *store, const ds_heat_cells *cells, const ds_features_record *features,
                   ds_heat_record *record, ds_error *err);
/* *record is in `arena`, or NULL if the model has none that goes with these features, which may be NULL. */
bool ds_heat_get(ds_store *store, const ds_features_record *features, ds_arena *arena,
                 ds_heat_record **record, ds_error *err);

#endif
