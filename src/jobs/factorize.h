/* From networks to a store that the analysis of factorization can read: scenes are rendered, the networks are
 * run on them, and their features are imported. Each step skips what is done. Worker only. */
#ifndef DIMSCOPE_JOBS_FACTORIZE_H
#define DIMSCOPE_JOBS_FACTORIZE_H

#include "extract/extract.h"

typedef struct {
    const char *folder;                /* which has, or is to have, the scenes */
    const char *objects, *backgrounds; /* to render them from; may be NULL if they are there */
    bool twins;                        /* each network also with random weights */

    /* For every network. With no layers, some evenly spaced blocks of each are taken. `images` is not read,
     * and `output` may be NULL. */
    ds_extract_request extract;
} ds_factorize_request;

/* Makes the files, and needs no store. */
bool ds_factorize_prepare(const ds_factorize_request *request, ds_pool *pool, const ds_progress *progress,
                          ds_error *err);
bool ds_factorize_import(ds_store *store, const ds_factorize_request *request, const ds_progress *progress,
                         ds_error *err);

#endif
