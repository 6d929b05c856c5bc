/* Finding the same network under two names, even through rounding or another preprocessing. */
#ifndef DIMSCOPE_IMPORT_ARRAYS_TWINS_H
#define DIMSCOPE_IMPORT_ARRAYS_TWINS_H

#include "store/model.h"

enum { DS_SKETCH_ROWS = 24, DS_SKETCH_COLUMNS = 128 };

/* Evenly spaced values of evenly spaced rows. */
typedef struct {
    const char *name, *network;
    uint64_t fingerprint;
    size_t rows, columns; /* of the features */
    double values[DS_SKETCH_ROWS][DS_SKETCH_COLUMNS];
} ds_twin_sketch;

/* Start with the store and the arena set. */
typedef struct {
    ds_store *store;
    ds_arena *arena;
    bool loaded;
    ds_twin_sketch **known;
    size_t count;
} ds_twins;

/* Offer it every row. */
void ds_sketch_row(ds_twin_sketch *sketch, size_t row, const double *values);
/* Warns if the sketch, which is in the arena, is like that of a stored model or of one checked before. */
bool ds_twins_check(ds_twins *twins, ds_twin_sketch *sketch, const ds_progress *progress, ds_error *err);

/* `likeness` is "the same features" or the like. */
void ds_twins_warn(const ds_progress *progress, const char *name, const char *other, const char *likeness);

#endif
