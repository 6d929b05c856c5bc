/* Gives a model that `extract` made the cells that its heat maps need. Worker only.
 * Of each request, the places and the device and batch count. */
#ifndef DIMSCOPE_EXTRACT_HEAT_H
#define DIMSCOPE_EXTRACT_HEAT_H

#include "extract/target.h"

/* Finds whatever is wrong short of loading the network. */
bool ds_heat_check(ds_store *store, const ds_model_record *model, const ds_extract_request *request,
                   ds_error *err);
/* Does nothing for a model that has them. */
bool ds_heat_make(ds_store *store, const ds_model_record *model, const ds_extract_request *request,
                  ds_pool *pool, const ds_progress *progress, ds_error *err);
/* The same for a model of the target, be that a store or a folder. `pixels` is passed over. */
bool ds_heat_make_in(ds_target *target, const char *name, ds_pool *pool, const ds_progress *progress,
                     ds_error *err);

#endif
