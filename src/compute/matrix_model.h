/* Storing a matrix of pairs as what a model is fitted from. */
#ifndef DIMSCOPE_COMPUTE_MATRIX_MODEL_H
#define DIMSCOPE_COMPUTE_MATRIX_MODEL_H

#include "dimscope/method/kernel.h"
#include "store/images.h"
#include "store/model.h"

typedef struct {
    ds_source_kind kind;
    /* Symmetric, in the order of the images, and NaN where unobserved. Distances have 0 on the diagonal. */
    ds_feature_source values;
    const ds_images_record *images; /* to name them in messages */
} ds_given_matrix;

/* Outside any transaction. Fails with the cause unless the matrix can be fitted. Then sets the record's kind,
 * shape, dtype, values, observed_pairs and fingerprint. With a NULL store, it writes no values. */
bool ds_matrix_model_write(ds_store *store, const ds_given_matrix *matrix, ds_features_record *record,
                           ds_error *err);

#endif
