/* Importing trials of object recognition. */
#ifndef DIMSCOPE_IMPORT_BEHAVIOR_H
#define DIMSCOPE_IMPORT_BEHAVIOR_H

#include "store/images.h"

/* The table's trials replace those that the store has. */
bool ds_import_behavior(ds_store *store, const ds_images_record *images, const char *path, bool dry_run,
                        const ds_progress *progress, ds_error *err);

#endif
