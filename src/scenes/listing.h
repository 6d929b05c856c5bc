/* The table that says which parameter and group each picture of a set of scenes belongs to. */
#ifndef DIMSCOPE_SCENES_LISTING_H
#define DIMSCOPE_SCENES_LISTING_H

#include "store/images.h"

/* A set without an id, in the arena. Says which columns it used. */
bool ds_scenes_read_listing(const char *path, const ds_progress *progress, ds_arena *arena,
                            ds_images_record *scenes, ds_error *err);

#endif
