/* The image that stands for each index of the trials. */
#ifndef DIMSCOPE_IMPORT_TRIPLETS_CONCEPTS_H
#define DIMSCOPE_IMPORT_TRIPLETS_CONCEPTS_H

#include "store/images.h"

typedef struct {
    size_t index_count;
    size_t *of_index; /* the concept, or DS_NONE if the store has no image for it */
    size_t count;
    uint32_t *rows;     /* per concept */
    const char *origin; /* for messages: "the store's categories" */
} ds_triplet_concepts;

/* Without a list they are the store's categories or, if it has none, its images. Says which it took. */
bool ds_concepts_find(const ds_images_record *images, const char *list, const ds_progress *progress,
                      ds_arena *arena, ds_triplet_concepts *concepts, ds_error *err);

#endif
