/* The rows of a new image set, and how paths give them. */
#ifndef DIMSCOPE_IMPORT_IMAGES_LISTING_H
#define DIMSCOPE_IMPORT_IMAGES_LISTING_H

#include "format/names.h"
#include "store/images.h"

/* A main set of `count` rows whose names and paths are all "". Refuses a count past the limit. */
bool ds_images_new(size_t count, const char *origin, ds_arena *arena, ds_images_record *images,
                   ds_error *err);
/* The path itself, or a copy in which Windows' slashes are turned. */
const char *ds_path_with_slashes(const char *text, ds_arena *arena, ds_error *err);
/* One row for each path. The first folder in which the paths differ is its category; but folders such as
 * train and val become the label `split`, and the category is looked for below them. */
bool ds_images_from_paths(const ds_names *paths, const ds_progress *progress, ds_arena *arena,
                          ds_images_record *images, ds_error *err);
/* Fails if two rows cannot be told apart. */
bool ds_images_check_distinct(const ds_images_record *images, const char *origin, ds_arena *arena,
                              ds_error *err);

#endif
