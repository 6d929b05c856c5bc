/* All that is known of each dimension, as one table. */
#ifndef DIMSCOPE_CATALOG_DIMS_H
#define DIMSCOPE_CATALOG_DIMS_H

#include "study/tables.h"

extern const size_t ds_dim_column_count; /* before any metadata */
/* Of one model or, for NULL, of all, in order. Ends with the models' metadata columns if `with_metadata`. */
ds_table *ds_dims_table(const ds_study *study, const ds_model *model, bool with_metadata, ds_arena *arena,
                        ds_error *err);

#endif
