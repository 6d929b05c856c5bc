/* Importing a table of scenes, and models' features for them. Worker only. */
#ifndef DIMSCOPE_SCENES_IMPORT_H
#define DIMSCOPE_SCENES_IMPORT_H

#include "import/arrays/features.h"

/* A store has one set of scenes. Another table needs features->replace, and drops the old scenes' features.
 */
bool ds_import_scenes(ds_store *store, const char *table, const ds_array_import *features,
                      const ds_progress *progress, ds_error *err);

#endif
