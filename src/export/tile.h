/* The picture of one image of a study, at the size wanted. */
#ifndef DIMSCOPE_EXPORT_TILE_H
#define DIMSCOPE_EXPORT_TILE_H

#include "dimscope/base/progress.h"
#include "format/picture.h"
#include "study/heat.h"
#include "study/originals.h"
#include "study/study.h"

/* The stored thumbnail, decoded into `arena`. Its width is 0 if the row has none. */
bool ds_thumbnail_picture(const ds_study *study, size_t row, ds_picture *picture, ds_arena *arena,
                          ds_error *err);

/* Where tiles come from: a thumbnail if that is large enough, else the original if it can be reached. */
typedef struct {
    const ds_study *study;
    const ds_progress *progress;
    const ds_heat *heat;     /* NULL, or what to lay over each tile */
    ds_originals *originals; /* NULL if they cannot be reached */
    ds_error unreached;      /* the latest reason why one could not */
    size_t enlarged;         /* thumbnails that stood in for an original */
} ds_tiles;

/* Fails if the store has neither pictures nor texts, or `root`, which is NULL or where the originals have
 * moved to, cannot be reached. */
bool ds_tiles_open(ds_tiles *tiles, const ds_study *study, const char *root, const ds_progress *progress,
                   ds_error *err);
/* Warns if thumbnails were enlarged. */
void ds_tiles_close(ds_tiles *tiles);

/* The central square of the picture or, with `whole`, all of it within such a square; opaque, and in `arena`.
 * Plain grey for a row without a picture. */
bool ds_tile(ds_tiles *tiles, size_t row, size_t side, bool whole, ds_picture *tile, ds_arena *arena,
             ds_error *err);

#endif
