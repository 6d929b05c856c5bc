/* What importing features and importing embeddings share: each model is staged, and then all are published.
 */
#ifndef DIMSCOPE_IMPORT_ARRAYS_BATCH_H
#define DIMSCOPE_IMPORT_ARRAYS_BATCH_H

#include "import/arrays/inputs.h"
#include "store/fit.h"

typedef struct {
    const ds_input *input;
    const char *name, *source;
    bool unchanged; /* the model has the same numbers already */
    ds_features_record features;
    ds_fit_record fit;
} ds_staged;

typedef struct ds_batch ds_batch;
struct ds_batch {
    ds_store *store;
    const ds_array_import *import;
    const ds_progress *progress;
    /* Checks the values and, unless it is a dry run, writes their blobs. `model` is NULL for a new one. */
    bool (*stage)(ds_batch *batch, ds_array *array, const ds_pairing *pairing, const ds_model_record *model,
                  ds_staged *staged, const ds_progress *progress, ds_error *err);
    /* In the transaction. */
    bool (*put)(ds_batch *batch, ds_staged *staged, uint64_t model, ds_error *err);
    void *context;

    /* Set by ds_batch_run. */
    ds_arena arena;
    ds_pairer pairer;
    ds_staged *staged;
    size_t count;
};

bool ds_batch_run(ds_batch *batch, ds_error *err);

#endif
