/* The concepts of the trials, and which of them each index or name stands for. */
#ifndef DIMSCOPE_IMPORT_TRIPLETS_NUMBERING_H
#define DIMSCOPE_IMPORT_TRIPLETS_NUMBERING_H

#include "import/concepts.h"

typedef struct {
    ds_concept_finder finder;
    size_t count;
    uint32_t *rows;   /* the image of each concept */
    size_t *of_image; /* the concept of each image, or DS_NONE */

    size_t index_count;
    size_t *of_index;   /* NULL until they are numbered; DS_NONE if the store has no image for one */
    const char *origin; /* for messages: "the store's categories" */
} ds_numbering;

/* With no concepts yet. All of it is in the arena. */
bool ds_numbering_start(const ds_images_record *images, ds_arena *arena, ds_numbering *numbering,
                        ds_error *err);
/* An index is a name of that list. */
bool ds_numbering_follow_list(ds_numbering *numbering, const char *path, const ds_progress *progress,
                              ds_arena *arena, ds_error *err);
/* An index counts the store's categories or, if it has none, its images. Warns of that. */
bool ds_numbering_follow_store(ds_numbering *numbering, const ds_progress *progress, ds_arena *arena,
                               ds_error *err);
/* The image's concept, which may be new; DS_NONE for DS_NONE. */
size_t ds_numbering_add(ds_numbering *numbering, size_t image);

#endif
