/* The picture of one image of a study, at the size wanted. */
#ifndef DIMSCOPE_EXPORT_TILE_H
#define DIMSCOPE_EXPORT_TILE_H

#include "dimscope/format/picture.h"
#include "dimscope/study/study.h"

/* The stored thumbnail, decoded into `arena`. Its width is 0 if the row has none. */
bool ds_thumbnail_picture(const ds_study *study, size_t row, ds_picture *picture, ds_arena *arena,
                          ds_error *err);

#endif
