/* A new study of some of a study's images. */
#ifndef DIMSCOPE_IMPORT_SUBSET_SUBSET_H
#define DIMSCOPE_IMPORT_SUBSET_SUBSET_H

#include "study/study.h"

/* `where` is over the columns of `list images`. The store at `path` appears whole or not at all, and there
 * must be none yet. What is left out, or cut, is said to `progress`. */
bool ds_subset_make(const ds_study *study, const char *where, const char *path, const ds_progress *progress,
                    ds_error *err);

#endif
