/* The column that a rater saw. A label lands on it, whatever has become of its fit since. */
#ifndef DIMSCOPE_LABELS_SHOWN_H
#define DIMSCOPE_LABELS_SHOWN_H

#include <limits.h>

#include "study/study.h"

typedef struct {
    uint64_t model, rank, dim;
    uint64_t hash;
    size_t rows; /* 0 if the loadings could not be had: the label is then kept, but never offered */
    float *loadings;
} ds_shown_column;

/* Without its loadings. */
ds_shown_column ds_shown_column_at(ds_address dim);
/* With them, in `arena`. */
bool ds_shown_column_read(const ds_study *study, ds_address dim, ds_arena *arena, ds_shown_column *column,
                          ds_error *err);

/* From the explorer to the worker, by way of a private temporary file, which the taker removes. */
bool ds_shown_column_hand_over(const ds_shown_column *column, char path[PATH_MAX], ds_error *err);
bool ds_shown_column_take_over(const char *path, ds_arena *arena, ds_shown_column *column, ds_error *err);

#endif
