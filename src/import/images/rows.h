/* Image sets made of the rows of others. What comes back is in the arena, or points into those. */
#ifndef DIMSCOPE_IMPORT_IMAGES_ROWS_H
#define DIMSCOPE_IMPORT_IMAGES_ROWS_H

#include "store/images.h"

/* Those rows, without the classes that none of them has. The thumbnails are left to the caller. */
bool ds_images_pick(const ds_images_record *images, const size_t *rows, size_t count, ds_arena *arena,
                    ds_images_record *picked, ds_error *err);
/* The rows of `first` and then those of `second`, with the label columns of both and the root of the first.
 * The thumbnails' ends are those of the two blobs end to end, which the caller writes. */
bool ds_images_concatenate(const ds_images_record *first, const ds_images_record *second, ds_arena *arena,
                           ds_images_record *both, ds_error *err);

/* For each of `texts`, the place of the first of `among` that is equal to it, or DS_NONE. */
size_t *ds_find_equal_texts(const char *const *texts, size_t count, const char *const *among,
                            size_t among_count, ds_arena *arena, ds_error *err);

#endif
