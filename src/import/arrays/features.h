/* Importing models' features and ready-made embeddings from array files. Worker only. */
#ifndef DIMSCOPE_IMPORT_ARRAYS_FEATURES_H
#define DIMSCOPE_IMPORT_ARRAYS_FEATURES_H

#include "format/array.h"
#include "store/images.h"
#include "store/model.h"

/* The order that the user says the rows are in, whatever names the file has. */
typedef enum { DS_ORDER_UNSAID, DS_ORDER_STORE, DS_ORDER_NATURAL, DS_ORDER_BYTE, DS_ORDER_LIST } ds_row_order;

/* {0} but for the paths is a plain import into the main set. */
typedef struct {
    size_t path_count;
    const char *const *paths; /* FILE, FILE:VARIABLE or a folder of them */
    const char *name;         /* NULL: each model is named after its file */

    const char *rows;          /* NULL, or a list that names the image of each row */
    const ds_names *row_names; /* NULL, or such a list that is read already */
    ds_row_order order;
    bool in_order; /* the caller has made the rows itself, in the set's order */

    ds_pooling pooling;
    bool transpose;
    const char *axes, *values; /* as in ds_array_options */

    bool replace, outside, dry_run;
    const char *source;    /* NULL, or what to record in place of the file's path: "timm/resnet18.a1_in1k" */
    size_t metadata_count; /* set on each model */
    const ds_metadatum *metadata;

    const ds_images_record *images; /* NULL for the main set. It need not be in the store yet */
    ds_transaction *also;           /* NULL, or more to do in the transaction that publishes */
    void *context;                  /* for `also` */
} ds_array_import;

/* Outside any transaction. All the models appear at once, or none. What was found and how its rows were
 * paired goes to `progress`. Features that a model has already are no error; others need `replace`. */
bool ds_import_features(ds_store *store, const ds_array_import *import, const ds_progress *progress,
                        ds_error *err);
/* Likewise, for the main set. Rank 0 is each embedding's own width. */
bool ds_import_embeddings(ds_store *store, const ds_array_import *import, size_t rank,
                          const ds_progress *progress, ds_error *err);

/* A fingerprint goes on from 0 with this of each row. Turns the row's -0 into 0. */
uint64_t ds_feature_row_hash(double *values, size_t columns);

/* For other importers: all of an embedding as float32, in `arena`, with row i taken from row row_of_image[i]
 * of the array (NULL: in order). Refuses NaN and negative loadings; clamps rounding noise, and says so. */
float *ds_embedding_load(ds_array *array, const size_t *row_of_image, size_t images, ds_arena *arena,
                         const ds_progress *progress, ds_error *err);

#endif
