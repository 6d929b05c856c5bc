/* The models that one import of matrices makes: staged one by one, and then published together. */
#ifndef DIMSCOPE_IMPORT_SIMILARITY_MODELS_H
#define DIMSCOPE_IMPORT_SIMILARITY_MODELS_H

#include "compute/matrix_model.h"
#include "import/arrays/pairing.h"

typedef struct {
    const char *name;
    ds_features_record matrix;
    uint64_t model_before, values_before; /* the id and hash that the store had under that name, or 0 */
    bool is_unchanged;
} ds_staged_matrix;

typedef struct {
    ds_store *store;
    const ds_array_import *import;
    const ds_progress *progress;
    ds_arena arena;
    ds_pairer pairer;
    const char *family; /* the network of those models that have another name */

    size_t count;
    ds_staged_matrix *staged;
} ds_matrix_models;

/* `origin` has the record's source, pairing and from_triplets. */
bool ds_matrix_models_stage(ds_matrix_models *models, const char *name, const ds_given_matrix *matrix,
                            ds_features_record origin, ds_error *err);
/* Also reports what was imported. A dry run only does that. */
bool ds_matrix_models_publish(ds_matrix_models *models, ds_error *err);

#endif
