/* The small copies of pictures that a store keeps. */
#include <stdlib.h>
#include <string.h>

#include "format/picture.h"

enum { THUMBNAIL_QUALITY = 85 };

/* How far, in levels of 255, rounding in another build of libjpeg may move a channel: at most, and on
 * average.
 */
enum { MOST_ROUNDING = 16, MEAN_ROUNDING = 1 };

static bool make_thumbnail(const void *bytes, size_t size, ds_arena *arena, ds_buffer *out, bool *damaged,
                           ds_error *err)
{
    ds_picture picture;
    if (!ds_picture_decode(bytes, size, DS_THUMBNAIL_SIDE, arena, &picture, err))
        return false;

    bool is_larger = DS_MAX(picture.width, picture.height) > DS_THUMBNAIL_SIDE;
    if (is_larger && !ds_picture_fit(&picture, DS_THUMBNAIL_SIDE, DS_THUMBNAIL_SIDE, arena, &picture, err))
        return false;

    *damaged = picture.damaged;
    ds_picture_flatten(&picture, DS_PICTURE_MATTE);
    return ds_picture_encode_jpeg(&picture, THUMBNAIL_QUALITY, out, err);
}

bool ds_picture_thumbnail(const void *bytes, size_t size, ds_buffer *out, bool *damaged, ds_error *err)
{
    ds_arena arena = {0};
    bool ok = make_thumbnail(bytes, size, &arena, out, damaged, err);
    ds_arena_free(&arena);
    return ok;
}

static bool differ_by_rounding(const ds_picture *a, const ds_picture *b)
{
    if (a->width != b->width || a->height != b->height)
        return false;

    size_t count = a->width * a->height, sum = 0;
    for (size_t i = 0; i < count; i++) {
        ds_pixel p = a->pixels[i], q = b->pixels[i];
        int red = abs(p.r - q.r), green = abs(p.g - q.g), blue = abs(p.b - q.b);
        if (red > MOST_ROUNDING || green > MOST_ROUNDING || blue > MOST_ROUNDING)
            return false;
        sum += (size_t)(red + green + blue);
    }
    return sum < 3 * count * MEAN_ROUNDING;
}

bool ds_thumbnails_compare(const void *a, size_t a_size, const void *b, size_t b_size, bool *alike,
                           ds_error *err)
{
    *alike = a_size == b_size && memcmp(a, b, a_size) == 0;
    if (*alike)
        return true;

    ds_arena arena = {0};
    ds_picture first, second;
    bool ok = ds_picture_decode(a, a_size, 0, &arena, &first, err);
    if (ok)
        ok = ds_picture_decode(b, b_size, 0, &arena, &second, err);
    if (ok)
        *alike = differ_by_rounding(&first, &second);
    ds_arena_free(&arena);
    return ok;
}
