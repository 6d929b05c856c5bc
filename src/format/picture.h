/* Pictures: files to pixels, pixels to JPEG and PNG, and resampling. Threads may call all of this at once,
 * each with its own arena. Messages do not name the file: put it in front with ds_fail_in. */
#ifndef DIMSCOPE_FORMAT_PICTURE_H
#define DIMSCOPE_FORMAT_PICTURE_H

#include <stdint.h>

#include "base/buffer.h"
#include "dimscope/base/memory.h"
#include "format/file_type.h"

enum {
    DS_PICTURE_PIXEL_LIMIT = 1 << 27, /* width × height */
    DS_PICTURE_FILE_LIMIT = 1 << 29,  /* bytes, for ds_source_load */
    DS_THUMBNAIL_SIDE = 128,
};

/* sRGB. Alpha is not multiplied in; 255 is opaque. */
typedef struct {
    uint8_t r, g, b, a;
} ds_pixel;

/* What shows through transparent pictures, in thumbnails and to networks. */
#define DS_PICTURE_MATTE ((ds_pixel){255, 255, 255, 255})

typedef struct {
    size_t width, height; /* at least 1 */
    ds_pixel *pixels;     /* row by row from the top, without padding */
    bool damaged;         /* its file was cut off or corrupt, and this is what could be read */
    double dpi;           /* its size in print, which a PNG records; 0 if it has none */
} ds_picture;

/* A rectangle in pixels, whose edges may lie between them. */
typedef struct {
    double left, top, width, height;
} ds_region;

/* Transparent black. */
bool ds_picture_new(size_t width, size_t height, ds_arena *arena, ds_picture *picture, ds_error *err);
void ds_picture_fill(ds_picture *picture, ds_pixel colour);
bool ds_picture_is_opaque(const ds_picture *picture);

bool ds_picture_can_decode(ds_file_type type);
/* Turned upright as its EXIF data says. With `enough` above 0 a JPEG may come out smaller, and much faster,
 * but keeps that many pixels on each side. */
bool ds_picture_decode(const void *bytes, size_t size, size_t enough, ds_arena *arena, ds_picture *picture,
                       ds_error *err);

ds_region ds_picture_whole(const ds_picture *picture);
/* The largest centred region with the proportions of width × height. */
ds_region ds_picture_centre(const ds_picture *picture, size_t width, size_t height);

/* Crops to `region`, which lies within the picture, and scales that to width × height: bicubic, antialiased
 * and weighted by alpha. Whole pixels at their own size are copied exactly. `out` may be `picture`. */
bool ds_picture_resample(const ds_picture *picture, ds_region region, size_t width, size_t height,
                         ds_arena *arena, ds_picture *out, ds_error *err);
/* The whole picture, in proportion, as large as fits in width × height. */
bool ds_picture_fit(const ds_picture *picture, size_t width, size_t height, ds_arena *arena, ds_picture *out,
                    ds_error *err);

/* `over` laid on `under`. */
ds_pixel ds_pixel_over(ds_pixel over, ds_pixel under);
/* Lays `picture` on `canvas`, with its top left corner there. What falls outside is dropped. */
void ds_picture_paste(ds_picture *canvas, const ds_picture *picture, long left, long top);
/* Lays the picture on a plain colour. */
void ds_picture_flatten(ds_picture *picture, ds_pixel matte);

/* A PNG text chunk. The key is 1 to 79 ASCII characters; the text is UTF-8. */
typedef struct {
    const char *key, *text;
} ds_picture_note;

/* These append to `out`. JPEG ignores alpha, and `quality` is 1 to 100. An opaque PNG is written as RGB. */
bool ds_picture_encode_jpeg(const ds_picture *picture, int quality, ds_buffer *out, ds_error *err);
bool ds_picture_encode_png(const ds_picture *picture, const ds_picture_note *notes, size_t note_count,
                           ds_buffer *out, ds_error *err);

/* From a picture's file to the bytes that a store keeps, appended to `out`: in proportion, on the matte, and
 * at most DS_THUMBNAIL_SIDE on each side. */
bool ds_picture_thumbnail(const void *bytes, size_t size, ds_buffer *out, bool *damaged, ds_error *err);
/* Whether two thumbnails are of one picture, though two builds of the JPEG library may have made them. */
bool ds_thumbnails_compare(const void *a, size_t a_size, const void *b, size_t b_size, bool *alike,
                           ds_error *err);

#endif
