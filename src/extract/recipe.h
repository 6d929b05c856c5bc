/* Running a model's network again, from the words that made it. */
#ifndef DIMSCOPE_EXTRACT_RECIPE_H
#define DIMSCOPE_EXTRACT_RECIPE_H

#include "extract/extract.h"
#include "store/model.h"

/* The reverse of ds_recipe_for: a request, in `arena`, with one network and one layer. */
bool ds_recipe_read(const char *recipe, ds_extract_request *request, ds_arena *arena, ds_error *err);

/* Fails unless `row`, which a network has just given for an image, is all but the model's stored one. Weights
 * may have changed, or features have been replaced, since the recipe was written. */
bool ds_recipe_check_row(ds_store *store, const ds_features_record *features, size_t image, const float *row,
                         size_t columns, ds_error *err);

#endif
