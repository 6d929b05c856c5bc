/* A concept is an image, or a category and the image that stands for it: its picture *_01b.*, which is the
 * one that THINGS showed to people, or else its first. */
#ifndef DIMSCOPE_IMPORT_CONCEPTS_H
#define DIMSCOPE_IMPORT_CONCEPTS_H

#include "format/names.h"
#include "store/images.h"

typedef struct {
    const ds_images_record *images;
    const char **image_names;
    ds_name_index *by_image, *by_category, *by_plain_category;
    size_t *image_of_category;
} ds_concept_finder;

/* In the arena. */
bool ds_concept_finder_start(const ds_images_record *images, ds_arena *arena, ds_concept_finder *finder,
                             ds_error *err);
/* *image is DS_NONE if the name fits nothing. Fails if it is ambiguous. */
bool ds_concept_find(const ds_concept_finder *finder, const char *name, size_t *image, ds_error *err);

#endif
