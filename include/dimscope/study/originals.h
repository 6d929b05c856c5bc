/* The pictures that a store's thumbnails were made from. */
#ifndef DIMSCOPE_STUDY_ORIGINALS_H
#define DIMSCOPE_STUDY_ORIGINALS_H

#include "dimscope/store/images.h"

typedef struct ds_originals ds_originals;

/* `root` is the folder or zip that they have moved to, or NULL for the recorded one. Fails if that cannot be
 * reached, or the store has no pictures. `images` must outlive the result. */
ds_originals *ds_originals_open(const ds_images_record *images, const char *root, ds_error *err);
/* Takes NULL. */
void ds_originals_close(ds_originals *originals);

/* A row's file as it is, in `arena`. Several threads may call it at once, each with its own arena. */
void *ds_originals_load(ds_originals *originals, size_t row, ds_arena *arena, size_t *size, ds_error *err);

#endif
