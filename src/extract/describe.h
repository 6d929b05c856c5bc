/* Runs an image-text model over a study's items and a vocabulary, and keeps its features. Worker only. */
#ifndef DIMSCOPE_EXTRACT_DESCRIBE_H
#define DIMSCOPE_EXTRACT_DESCRIBE_H

#include "extract/extract.h"

#define DS_DEFAULT_DESCRIBER "google/siglip-base-patch16-224"

typedef struct {
    const char *network; /* NULL for the one that described the store, or else the default */
    size_t given_count;
    const char *const *given; /* each value of --words */
    const char *from;         /* NULL, or a folder of features to take in place of running anything */
    ds_extract_request run;   /* its images, root, output, replace, program, device, half and batch count */
} ds_words_request;

/* Finds whatever is wrong short of loading the network, or reading arrays. `store` may be NULL with `images`.
 */
bool ds_words_check(ds_store *store, const ds_words_request *request, ds_error *err);
/* What the store has already from the same network is not computed again. */
bool ds_words_make(ds_store *store, const ds_words_request *request, ds_pool *pool,
                   const ds_progress *progress, ds_error *err);

#endif
