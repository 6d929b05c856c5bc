#include "format/picture/decode.h"

#include <libexif/exif-data.h>

#include "format/file_type.h"

enum { THUMBNAIL_QUALITY = 85 };

int ds_exif_orientation(const uint8_t *bytes, size_t size)
{
    ExifData *data = exif_data_new_from_data(bytes, (unsigned)size);
    if (!data)
        return 0;
    const ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    int orientation = 0;
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->data && entry->size >= 2)
        orientation = exif_get_short(entry->data, exif_data_get_byte_order(data));
    exif_data_unref(data);
    return orientation <= 8 ? orientation : 0;
}

static bool turn_upright(const ds_picture *stored, int orientation, ds_arena *arena, ds_picture *upright,
                         ds_error *err)
{
    static const struct {
        bool transpose, from_right, from_bottom;
    } turns[] = {[2] = {0, 1, 0}, {0, 1, 1}, {0, 0, 1}, {1, 0, 0}, {1, 0, 1}, {1, 1, 1}, {1, 1, 0}};
    bool transpose = turns[orientation].transpose;
    size_t width = stored->width, height = stored->height;
    if (!ds_picture_new(transpose ? height : width, transpose ? width : height, arena, upright, err))
        return false;
    for (size_t y = 0; y < height; y++) {
        size_t down = turns[orientation].from_bottom ? height - 1 - y : y;
        for (size_t x = 0; x < width; x++) {
            size_t across = turns[orientation].from_right ? width - 1 - x : x;
            size_t to = transpose ? across * height + down : down * width + across;
            upright->pixels[to] = stored->pixels[y * width + x];
        }
    }
    upright->damaged = stored->damaged;
    return true;
}

bool ds_picture_decode(const void *bytes, size_t size, size_t enough, ds_arena *arena, ds_picture *picture,
                       ds_error *err)
{
    ds_file_type type = ds_file_type_of(bytes, size);
    if (type != DS_FILE_JPEG && type != DS_FILE_PNG)
        return ds_fail(err, "not a JPEG or PNG picture: it is %s%s", ds_file_type_name(type),
                       ds_file_type_advice(type));
    ds_decoding decoding = {.bytes = bytes, .size = size, .enough = enough, .arena = arena, .err = err};
    if (!(type == DS_FILE_JPEG ? ds_decode_jpeg(&decoding) : ds_decode_png(&decoding)))
        return false;
    if (decoding.orientation > 1)
        return turn_upright(&decoding.picture, decoding.orientation, arena, picture, err);
    *picture = decoding.picture;
    return true;
}

bool ds_picture_thumbnail(const void *bytes, size_t size, ds_buffer *out, bool *damaged, ds_error *err)
{
    ds_arena arena = {0};
    ds_picture picture;
    bool ok = ds_picture_decode(bytes, size, DS_THUMBNAIL_SIDE, &arena, &picture, err);
    if (ok && DS_MAX(picture.width, picture.height) > DS_THUMBNAIL_SIDE)
        ok = ds_picture_fit(&picture, DS_THUMBNAIL_SIDE, DS_THUMBNAIL_SIDE, &arena, &picture, err);
    if (ok) {
        *damaged = picture.damaged;
        ds_picture_flatten(&picture, DS_PICTURE_MATTE);
        ok = ds_picture_encode_jpeg(&picture, THUMBNAIL_QUALITY, out, err);
    }
    ds_arena_free(&arena);
    return ok;
}
