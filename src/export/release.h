/* A study at one rank, in the layout of the authors' release. */
#ifndef DIMSCOPE_EXPORT_RELEASE_H
#define DIMSCOPE_EXPORT_RELEASE_H

#include "study/study.h"

/* Writes a zip if `path` ends in .zip, else a new folder. Either appears whole or not at all. `dataset` names
 * the image set within it. */
bool ds_export_release(const ds_study *study, const char *path, const char *dataset,
                       const ds_progress *progress, ds_error *err);

#endif
