/* Removing what a store has one set of. */
#ifndef DIMSCOPE_IMPORT_REMOVAL_H
#define DIMSCOPE_IMPORT_REMOVAL_H

#include "dimscope/base/memory.h"
#include "store/store.h"

typedef enum { DS_SCENES, DS_TRIPLETS, DS_BEHAVIOR } ds_imported_set;

/* "500 odd-one-out trials". Fails if the store has none. */
const char *ds_imported_set_describe(ds_store *store, ds_imported_set set, ds_arena *arena, ds_error *err);
/* In one transaction. Scenes go with every model's features for them. */
bool ds_imported_set_remove(ds_store *store, ds_imported_set set, ds_error *err);

/* How many models have features for that set of scenes. */
bool ds_scenes_count_models(ds_store *store, uint64_t scenes, size_t *count, ds_error *err);

#endif
