/* Odd-one-out trials, by index or by name, from tables and arrays. */
#ifndef DIMSCOPE_IMPORT_TRIPLETS_IMPORT_H
#define DIMSCOPE_IMPORT_TRIPLETS_IMPORT_H

#include "store/images.h"

typedef struct {
    size_t path_count;
    const char *const *paths;
    const char *concepts; /* NULL, or a list of categories or images in the order of the indices */
    size_t base;          /* the first index */
    bool replace;         /* the trials may take the place of others */
    bool dry_run;
    const char *columns; /* "A,B,ODD" or "A,B,C,CHOICE", as headings or numbers from 1; may be NULL */
} ds_triplet_import;

/* Outside any transaction. */
bool ds_import_triplets(ds_store *store, const ds_images_record *images, const ds_triplet_import *import,
                        const ds_progress *progress, ds_error *err);

#endif
