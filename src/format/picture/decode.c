#include "format/picture/decode.h"

#include <libexif/exif-data.h>

#include "format/file_type.h"

enum { LAST_ORIENTATION = 8 };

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
    return orientation <= LAST_ORIENTATION ? orientation : 0;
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

bool ds_picture_can_decode(ds_file_type type)
{
    return type == DS_FILE_JPEG || type == DS_FILE_PNG || type == DS_FILE_OTHER_PICTURE;
}

static bool decode_as_stored(ds_decoding *decoding)
{
    ds_file_type type = ds_file_type_of(decoding->bytes, decoding->size);
    switch (type) {
    case DS_FILE_JPEG:
        return ds_decode_jpeg(decoding);
    case DS_FILE_PNG:
        return ds_decode_png(decoding);
    case DS_FILE_OTHER_PICTURE:
        return ds_decode_other(decoding);
    default:
        return ds_fail(decoding->err, "not a picture that can be read: it is %s%s", ds_file_type_name(type),
                       ds_file_type_advice(type));
    }
}

bool ds_picture_decode(const void *bytes, size_t size, size_t enough, ds_arena *arena, ds_picture *picture,
                       ds_error *err)
{
    ds_decoding decoding = {.bytes = bytes, .size = size, .enough = enough, .arena = arena, .err = err};
    if (!decode_as_stored(&decoding))
        return false;

    if (decoding.orientation > 1)
        return turn_upright(&decoding.picture, decoding.orientation, arena, picture, err);
    *picture = decoding.picture;
    return true;
}
