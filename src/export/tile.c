#include "export/tile.h"

static const ds_pixel NO_PICTURE = {224, 224, 224, UINT8_MAX};

bool ds_thumbnail_picture(const ds_study *study, size_t row, ds_picture *picture, ds_arena *arena,
                          ds_error *err)
{
    void *bytes = NULL;
    size_t size = 0;
    *picture = (ds_picture){0};
    if (!ds_thumbnail_read(study->store, study->images, row, arena, &bytes, &size, err))
        return false;

    if (size && !ds_picture_decode(bytes, size, 0, arena, picture, err))
        return ds_fail_in(err, "the thumbnail of %s", study->images->filenames[row]);
    return true;
}

bool ds_tiles_open(ds_tiles *tiles, const ds_study *study, const char *root, const ds_progress *progress,
                   ds_error *err)
{
    *tiles = (ds_tiles){.study = study, .progress = progress};
    if (study->images->are_texts)
        return true;
    if (!study->images->thumbnails.size)
        return ds_fail(err, "%s has no pictures; attach them with `dimscope import images DIR`",
                       ds_store_path(study->store));

    tiles->originals = ds_originals_of(study->store, study->images, root, &tiles->unreached);
    if (root && !tiles->originals) {
        *err = tiles->unreached;
        return false;
    }
    return true;
}

void ds_tiles_close(ds_tiles *tiles)
{
    if (tiles->enlarged)
        ds_warn(tiles->progress, "%s of the tiles are enlarged from thumbnails: %s",
                ds_count_text(tiles->enlarged).text, tiles->unreached.message);

    ds_originals_close(tiles->originals);
    *tiles = (ds_tiles){0};
}

/* Puts it in the thumbnail's place, or says in tiles->unreached why not. */
static bool load_original(ds_tiles *tiles, size_t row, size_t side, ds_picture *picture, ds_arena *arena)
{
    ds_error *why = &tiles->unreached;
    if (!tiles->originals)
        return false;

    size_t size = 0;
    const void *bytes = ds_originals_load(tiles->originals, row, arena, &size, why);
    if (!bytes)
        return false;

    ds_picture original;
    if (!ds_picture_decode(bytes, size, side, arena, &original, why))
        return ds_fail_in(why, "%s", tiles->study->images->paths[row]);

    *picture = original;
    return true;
}

static bool needs_original(const ds_picture *thumbnail, size_t side, bool whole)
{
    size_t longer = DS_MAX(thumbnail->width, thumbnail->height);
    size_t shorter = DS_MIN(thumbnail->width, thumbnail->height);

    /* A smaller thumbnail has every pixel of its original. */
    if (longer != DS_THUMBNAIL_SIDE)
        return false;
    return (whole ? longer : shorter) < side;
}

static bool scale(const ds_picture *picture, size_t side, bool whole, ds_picture *tile, ds_arena *arena,
                  ds_error *err)
{
    if (whole)
        return ds_picture_fit(picture, side, side, arena, tile, err);
    return ds_picture_resample(picture, ds_picture_centre(picture, 1, 1), side, side, arena, tile, err);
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
        ds_picture_fill(tile, NO_PICTURE);
        return true;
    }

    if (needs_original(&picture, side, whole) && !load_original(tiles, row, side, &picture, arena))
        tiles->enlarged++;
    if (tiles->heat && !ds_heat_paint(tiles->heat, row, &picture, err))
        return false;
    if (!scale(&picture, side, whole, tile, arena, err))
        return false;

    ds_picture_flatten(tile, DS_PICTURE_MATTE);
    return true;
}
