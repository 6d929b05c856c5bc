#ifndef DIMSCOPE_IMPORT_IMAGES_PRIVATE_H
#define DIMSCOPE_IMPORT_IMAGES_PRIVATE_H

#include "format/names.h"
#include "import/images/import.h"

/* `texts` has one for each row, and "" for none. Classes come out in byte order. */
bool ds_labelling_make(const char *name, const char *const *texts, size_t count, ds_arena *arena,
                       ds_labelling *labelling, ds_error *err);
/* Such classes stay apart, since A and a may be two letters. */
bool ds_labelling_warn_of_case(const ds_labelling *labelling, const char *origin, const ds_progress *progress,
                               ds_arena *arena, ds_error *err);
/* A main set of `count` rows whose names and paths are all "". Refuses a count past the limit. */
bool ds_images_new(size_t count, const char *origin, ds_arena *arena, ds_images_record *images,
                   ds_error *err);
/* The path itself, or a copy in which Windows' slashes are turned. */
const char *ds_path_with_slashes(const char *text, ds_arena *arena, ds_error *err);
/* One row for each path, with the first folder in which the paths differ as its category. */
bool ds_images_from_paths(const ds_names *paths, const ds_progress *progress, ds_arena *arena,
                          ds_images_record *images, ds_error *err);
/* Fails if two rows cannot be told apart. */
bool ds_images_check_distinct(const ds_images_record *images, const char *origin, ds_arena *arena,
                              ds_error *err);

/* Gives the rows of `images` the categories and labels of the rows of `from` that are joined to them. */
bool ds_images_take_labels(ds_images_record *images, const ds_images_record *from, const size_t *row_of_image,
                           ds_arena *arena, ds_error *err);

/* Stages a thumbnail for each row that has a path. A row without a path keeps its thumbnail in `old`, which
 * may be NULL. */
bool ds_thumbnails_stage(ds_store *store, ds_images_record *images, const ds_images_record *old,
                         ds_pool *pool, const ds_progress *progress, ds_arena *arena, ds_error *err);

#endif
