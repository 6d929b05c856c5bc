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
    const char *recipe; /* the words that make it; a model with the same has been made already */
    bool replaces, outside;
    const ds_features_record *earlier; /* NULL, or its first rows, to which the rest are added */
    size_t metadata_count;
    ds_metadatum *metadata;
    size_t columns;
    FILE *rows; /* NULL, or a .npy file without a name, which a kill cannot leave behind */
} ds_product;

/* Sets a column of its metadata to a copy of the value. */
void ds_product_describe(ds_product *product, const char *column, const char *value, ds_arena *arena);

/* What has a product's name so far. */
typedef struct {
    const ds_model_record *model;      /* NULL if there is none */
    const char *recipe;                /* where its features are from; NULL if it has none */
    const ds_features_record *earlier; /* those features, if images have been appended since */
} ds_namesake;

typedef struct {
    const ds_extract_request *request;
    ds_store *store;
    ds_feed *feed;
    ds_arena *arena;
    const char *mark; /* see folder.c; NULL until it is needed */
} ds_target;

/* Fails if the folder's features are of other pictures, or its files are not ours to replace. */
bool ds_target_check(ds_target *target, ds_error *err);
bool ds_target_find(ds_target *target, const char *name, ds_namesake *namesake, ds_error *err);

/* Opens product->rows, for the caller to append to and close. */
bool ds_target_begin(ds_target *target, ds_product *product, ds_dtype type, ds_error *err);
bool ds_target_keep(ds_target *target, ds_product *product, const ds_progress *progress, ds_error *err);

#endif
