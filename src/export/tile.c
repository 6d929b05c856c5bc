#include "export/tile.h"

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

bool ds_tiles_open(ds_tiles *tiles, const ds_study *study, const char *root, const ds_progress *progress,
                   ds_error *err)
{
    *tiles = (ds_tiles){.study = study, .progress = progress};
    if (!study->images->thumbnails.size)
        return ds_fail(err, "%s has no pictures; attach them with `dimscope import images DIR`",
                       ds_store_path(study->store));
    tiles->originals = ds_originals_open(study->images, root, root ? err : &tiles->unreached);
    return tiles->originals || !root;
}

void ds_tiles_close(ds_tiles *tiles)
{
    if (tiles->enlarged)
        ds_warn(tiles->progress, "%s of the tiles are enlarged from thumbnails: %s",
                ds_count_text(tiles->enlarged).text, tiles->unreached.message);
    ds_originals_close(tiles->originals);
    *tiles = (ds_tiles){0};
}

static void prefer_original(ds_tiles *tiles, size_t row, size_t side, ds_picture *picture, ds_arena *arena)
{
    size_t size = 0;
    ds_picture original;
    const void *bytes =
        tiles->originals ? ds_originals_load(tiles->originals, row, arena, &size, &tiles->unreached) : NULL;
    if (bytes && (ds_picture_decode(bytes, size, side, arena, &original, &tiles->unreached) ||
                  ds_fail_in(&tiles->unreached, "%s", tiles->study->images->paths[row])))
        *picture = original;
    else
        tiles->enlarged++;
}

bool ds_tile(ds_tiles *tiles, size_t row, size_t side, bool whole, ds_picture *tile, ds_arena *arena,
             ds_error *err)
{
    ds_picture picture;
    if (!ds_thumbnail_picture(tiles->study, row, &picture, arena, err))
        return false;
    if (!picture.width) {
        if (!ds_picture_new(side, side, arena, tile, err))
            return false;
        ds_picture_fill(tile, (ds_pixel){224, 224, 224, UINT8_MAX});
        return true;
    }
    size_t longer = DS_MAX(picture.width, picture.height), shorter = DS_MIN(picture.width, picture.height);
    /* A smaller thumbnail has every pixel of its original. */
    if (longer == DS_THUMBNAIL_SIDE && (whole ? longer : shorter) < side)
        prefer_original(tiles, row, side, &picture, arena);
    if (whole
            ? !ds_picture_fit(&picture, side, side, arena, tile, err)
            : !ds_picture_resample(&picture, ds_picture_centre(&picture, 1, 1), side, side, arena, tile, err))
        return false;
    ds_picture_flatten(tile, DS_PICTURE_MATTE);
    return true;
}
