/* Where extracted features go: into the store, or into a folder that `import` reads. */
#ifndef DIMSCOPE_EXTRACT_TARGET_H
#define DIMSCOPE_EXTRACT_TARGET_H

#include <stdio.h>

#include "extract/feed.h"
#include "format/dtype.h"
#include "store/model.h"

/* One model to be made. */
typedef struct {
    const char *name, *layer;
    const char *recipe;        /* the words that make it; a model with the same has been made already */
    ds_model_record described; /* only its metadata */
    size_t columns;
    FILE *rows; /* NULL, or a .npy file without a name, which a kill cannot leave behind */
} ds_product;

typedef struct {
    const ds_extract_request *request;
    ds_store *store;
    const ds_feed *feed;
    ds_arena *arena;
} ds_target;

/* Fails if the folder's features are of other pictures. */
bool ds_target_check(const ds_target *target, ds_error *err);
/* Fails if its name is taken by a model that was made otherwise. */
bool ds_target_has(const ds_target *target, const ds_product *product, bool *made, ds_error *err);

/* Opens product->rows, for the caller to append to and close. */
bool ds_target_begin(const ds_target *target, ds_product *product, ds_dtype type, ds_error *err);
bool ds_target_keep(const ds_target *target, ds_product *product, const ds_progress *progress, ds_error *err);

#endif
