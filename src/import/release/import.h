/* The authors' published archive or working tree, or what `export release` wrote. Worker only. */
#ifndef DIMSCOPE_IMPORT_RELEASE_IMPORT_H
#define DIMSCOPE_IMPORT_RELEASE_IMPORT_H

#include <stddef.h>

#include "store/store.h"

typedef struct {
    const char *path;    /* a zip or a folder */
    const char *dataset; /* NULL if there is only one */
    size_t rank;         /* 0: the only one, or else the paper's */
    bool replace;        /* other embeddings and features of the same models */
    bool no_features, dry_run;
} ds_release_import;

/* Outside any transaction. Holds one embedding in memory at a time; all of it appears at once, or nothing.
 * If the store has images already, the release's rows are joined to them by name. */
bool ds_import_release(ds_store *store, const ds_release_import *import, const ds_progress *progress,
                       ds_error *err);

#endif
