#include "dimscope/export/tile.h"

bool ds_thumbnail_picture(const ds_study *study, size_t row, ds_picture *picture, ds_arena *arena,
                          ds_error *err)
{
    void *bytes = NULL;
    size_t size = 0;
    *picture = (ds_picture){0};
    if (!ds_thumbnail_read(study->store, study->images, row, arena, &bytes, &size, err))
        return false;
    return !size || ds_picture_decode(bytes, size, 0, arena, picture, err) ||
           ds_fail_in(err, "the thumbnail of %s", study->images->filenames[row]);
}
