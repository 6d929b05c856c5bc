/* What the values of a matrix in a file are, and what becomes of its diagonal. */
#ifndef DIMSCOPE_IMPORT_SIMILARITY_VALUES_H
#define DIMSCOPE_IMPORT_SIMILARITY_VALUES_H

#include "dimscope/method/kernel.h"
#include "format/array/squares.h"
#include "import/similarity/import.h"

/* A square, seen in the order of the store's images. */
typedef struct {
    const char *title; /* for messages */
    ds_square square;
    size_t size; /* of the square */
    size_t images;
    const size_t *row_of_image;

    /* Set by ds_values_settle. */
    ds_source_kind kind;
    double mean; /* of the observed pairs */
    uint64_t observed, negative;
    bool drops_diagonal;
} ds_matrix_values;

/* Fails if they look like the other kind, and otherwise sets the square's diagonal to what is to be fitted.
 */
bool ds_values_settle(ds_matrix_values *values, ds_matrix_claim claim, ds_error *err);
/* `values` must outlive the result. */
ds_feature_source ds_values_source(ds_matrix_values *values);

#endif
