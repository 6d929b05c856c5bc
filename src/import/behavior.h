/* Importing trials of object recognition. */
#ifndef DIMSCOPE_IMPORT_BEHAVIOR_H
#define DIMSCOPE_IMPORT_BEHAVIOR_H

#include "store/images.h"

typedef struct {
    const char *path;
    const char *where; /* NULL, or chooses among the table's rows */
    bool replace;      /* the trials may take the place of others */
    bool dry_run;
} ds_behavior_import;

/* Outside any transaction. */
bool ds_import_behavior(ds_store *store, const ds_images_record *images, const ds_behavior_import *import,
                        const ds_progress *progress, ds_error *err);

#endif
