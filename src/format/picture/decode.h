/* The decoders behind ds_picture_decode. They leave the picture as it is stored. */
#ifndef DIMSCOPE_FORMAT_PICTURE_DECODE_H
#define DIMSCOPE_FORMAT_PICTURE_DECODE_H

#include "format/picture.h"

typedef struct {
    const uint8_t *bytes;
    size_t size, enough;
    ds_arena *arena;
    ds_error *err;

    ds_picture picture;
    int orientation; /* EXIF's 1 to 8, or 0 */
} ds_decoding;

/* What precedes EXIF data in a JPEG, and is what libexif looks for. */
#define DS_EXIF_SIGNATURE "Exif\0"

bool ds_picture_check_size(size_t width, size_t height, ds_error *err);
bool ds_decode_jpeg(ds_decoding *decoding);
bool ds_decode_png(ds_decoding *decoding);
bool ds_decode_other(ds_decoding *decoding);
/* 0 if the data, which start with the signature, give none. */
int ds_exif_orientation(const uint8_t *bytes, size_t size);

#endif
