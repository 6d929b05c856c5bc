/* The features of pictures that the store does not have, as loadings on a model's dimensions. Worker only. */
#ifndef DIMSCOPE_IMPORT_ARRAYS_NEW_PICTURES_H
#define DIMSCOPE_IMPORT_ARRAYS_NEW_PICTURES_H

#include "dimscope/base/pool.h"
#include "import/arrays/features.h"
#include "study/study.h"
#include "table/table.h"

typedef struct {
    const ds_study *study;
    const ds_model *model;
    size_t count;
    const double *loadings; /* count × the model's width */
    ds_names names;         /* their count is 0 if the rows have none */
} ds_new_pictures;

/* Of the request, only one path and how to read it count. Set the study and the model first. */
bool ds_new_pictures_project(ds_new_pictures *pictures, const ds_array_import *features, bool wants_names,
                             ds_pool *pool, const ds_progress *progress, ds_arena *arena, ds_error *err);

/* Each picture's `top` highest loadings, the highest first. */
ds_table *ds_new_pictures_table(const ds_new_pictures *pictures, size_t top, ds_arena *arena, ds_error *err);
/* As float32. */
bool ds_new_pictures_write(const ds_new_pictures *pictures, const char *npy, ds_error *err);

#endif
