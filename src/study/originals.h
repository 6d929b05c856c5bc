/* The pictures that a store's thumbnails were made from. */
#ifndef DIMSCOPE_STUDY_ORIGINALS_H
#define DIMSCOPE_STUDY_ORIGINALS_H

#include "format/names.h"
#include "store/images.h"

/* The pictures in a folder or a zip, known by their content or their extension. */
typedef struct {
    ds_names paths;             /* in the order of ds_tree_open; at least one */
    size_t hidden, other_count; /* files that were left out */
    const char *other;          /* the first that is no picture */
} ds_picture_files;

bool ds_picture_files_list(const char *root, ds_arena *arena, ds_picture_files *files, ds_error *err);
/* ds_names_join for the rows of a set. */
bool ds_images_join(const ds_images_record *images, const ds_names *names, ds_arena *arena, ds_join *join,
                    ds_error *err);

typedef struct ds_originals ds_originals;

/* `root` is the folder or zip that they have moved to, or NULL for the recorded one. Fails if that cannot be
 * reached, or the store has no pictures. `images` must outlive the result. */
ds_originals *ds_originals_open(const ds_images_record *images, const char *root, ds_error *err);
/* Takes NULL. */
void ds_originals_close(ds_originals *originals);

/* A row's file as it is, in `arena`. Several threads may call it at once, each with its own arena. */
void *ds_originals_load(ds_originals *originals, size_t row, ds_arena *arena, size_t *size, ds_error *err);

#endif
