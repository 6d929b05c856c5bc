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
/* The rows of a set, to be found by name. In the arena. */
ds_name_index *ds_images_index(const ds_images_record *images, ds_arena *arena, ds_error *err);
/* ds_names_join for the rows of a set. */
bool ds_images_join(const ds_images_record *images, const ds_names *names, ds_arena *arena, ds_join *join,
                    ds_error *err);

/* An absolute path may lead into a zip whose name ends so, as those of appended pictures do. */
#define DS_ZIP_ENDING ".zip"

typedef struct ds_originals ds_originals;

/* `root` is the folder or zip that they have moved to, or NULL for the recorded one. Fails if that cannot be
 * reached, or the store has no pictures. `images` must outlive the result. `store` may be NULL
 * for pictures that are in none. */
ds_originals *ds_originals_of(ds_store *store, const ds_images_record *images, const char *root,
                              ds_error *err);
/* Takes NULL. */
void ds_originals_close(ds_originals *originals);

/* What the store keeps of a picture's file to know it again. Never 0. */
uint64_t ds_original_hash(const void *bytes, size_t size);

/* A row's file as it is, in `arena`. Fails unless it is the picture that was imported: by its hash or, if the
 * row has none, by its thumbnail. Several threads may call it at once, each with its own arena, while no
 * other uses the store. */
void *ds_originals_load(ds_originals *originals, size_t row, ds_arena *arena, size_t *size, ds_error *err);

#endif
