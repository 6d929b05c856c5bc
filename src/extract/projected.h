/* Pictures' files as loadings on the dimensions of a model that `extract` made. Worker only. */
#ifndef DIMSCOPE_EXTRACT_PROJECTED_H
#define DIMSCOPE_EXTRACT_PROJECTED_H

#include "import/arrays/new_pictures.h"

/* Runs the model's network over them. Set the study and the model first. */
bool ds_project_picture_files(ds_new_pictures *pictures, const char *const *files, size_t count,
                              ds_pool *pool, const ds_progress *progress, ds_arena *arena, ds_error *err);

#endif
