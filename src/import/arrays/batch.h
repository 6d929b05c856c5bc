/* What importing features and importing embeddings share: each model is staged, and then all are published.
 */
#ifndef DIMSCOPE_IMPORT_ARRAYS_BATCH_H
#define DIMSCOPE_IMPORT_ARRAYS_BATCH_H

#include "import/arrays/inputs.h"
#include "import/arrays/order_check.h"
#include "store/fit.h"
#include "store/heat.h"

/* What the store had under a model's name when the import began. */
typedef struct {
    const ds_model_record *model; /* NULL for a new one */
    const char *records;          /* its records of the batch's type */
    size_t record_count;
    bool damaged;                      /* they could not be read */
    const ds_features_record *earlier; /* in an import of features: those from before an append, or NULL */
} ds_model_before;

typedef struct {
    const ds_input *input;
    const char *name, *source;
    ds_model_before before;
    ds_row_pairing pairing;
    bool unchanged;   /* the model has the same numbers already */
    size_t kept_rows; /* the array lacks so many first rows, which are those of before.earlier */
    ds_features_record features;
    ds_heat_record heat; /* its rows are 0 unless the features came with cells */
    ds_fit_record fit;
} ds_staged;

typedef struct ds_batch ds_batch;
struct ds_batch {
    ds_store *store;
    const ds_array_import *import;
    const ds_progress *progress;
    const ds_record_type *type; /* of what is imported */
    /* Checks the values, offers them to `order_check` and, unless it is a dry run, writes their blobs. */
    bool (*stage)(ds_batch *batch, ds_array *array, const ds_pairing *pairing, ds_staged *staged,
                  const ds_progress *progress, ds_error *err);
    /* In the transaction. Fails rather than undo what another command has written. */
    bool (*put)(ds_batch *batch, ds_staged *staged, uint64_t model, ds_error *err);
    void *context;

    /* Set by ds_batch_run. */
    ds_arena arena;
    ds_pairer pairer;
    ds_order_check *order_check;
    ds_staged *staged;
    size_t count;
};

bool ds_batch_run(ds_batch *batch, ds_error *err);
/* For `put`: fails if another command has written that record since the import began. */
bool ds_batch_require_unchanged(const ds_batch *batch, const ds_staged *staged, ds_key key, ds_error *err);

#endif
