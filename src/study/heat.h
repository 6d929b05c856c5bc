/* Where in a picture a dimension is. The loadings are regressed on the pictures' mean cells, and a cell's
 * heat is what that regression makes of it. This needs no network, so any later fit has heat maps. */
#ifndef DIMSCOPE_STUDY_HEAT_H
#define DIMSCOPE_STUDY_HEAT_H

#include "format/picture.h"
#include "store/heat.h"
#include "study/study.h"

#define DS_HEAT_LEGEND "yellow drives it"

typedef struct {
    ds_store *store;
    const ds_heat_record *record;
    double weights[DS_MOST_HEAT_LAYERS][DS_MOST_HEAT_DIRECTIONS];
} ds_heat;

/* Whether its cells are stored. A record that cannot be read counts as none. */
bool ds_model_has_heat(const ds_study *study, const ds_model *model);
/* Whether its metadata says that `extract` made it by running a network over pictures. */
bool ds_model_is_of_network(const ds_model_record *model);

/* In `arena`. Fails unless ds_model_has_heat. */
ds_heat *ds_heat_of(const ds_study *study, ds_address dim, ds_arena *arena, ds_error *err);
/* Lays an image's map over its whole picture, of any size. What the network did not see turns grey. */
bool ds_heat_paint(const ds_heat *heat, size_t row, ds_picture *picture, ds_error *err);

#endif
