/* Importing matrices of similarities or distances as models. Worker only. */
#ifndef DIMSCOPE_IMPORT_SIMILARITY_IMPORT_H
#define DIMSCOPE_IMPORT_SIMILARITY_IMPORT_H

#include "import/arrays/features.h"

/* What the user says that the values are. */
typedef enum { DS_SAID_NOTHING, DS_SAID_SIMILARITIES, DS_SAID_DISTANCES } ds_matrix_claim;

typedef struct {
    ds_array_import array; /* with no path, the matrix is made from the store's odd-one-out trials */
    ds_matrix_claim claim;
    const char *subject, *region, *columns; /* for a stack, as in ds_neural_import */
} ds_similarity_import;

/* Outside any transaction. All the models appear at once, or none. */
bool ds_import_similarity(ds_store *store, const ds_similarity_import *import, const ds_progress *progress,
                          ds_error *err);

#endif
