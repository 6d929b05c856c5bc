/* BMP, TIFF, WebP and GIF, through Leptonica. Of several pages or frames it gives the first. */
#include "format/picture/decode.h"

#include <allheaders.h>
#include <pthread.h>

static void ignore_message(const char *message)
{
    (void)message;
}

static void silence_leptonica(void)
{
    leptSetStderrHandler(ignore_message);
}

/* TIFF and WebP say their size without being decoded. Leptonica has its own limits for the other two. */
static bool check_size(const ds_decoding *decoding)
{
    l_int32 format = IFF_UNKNOWN, width = 0, height = 0;
    findFileFormatBuffer(decoding->bytes, &format);
    if (format == IFF_BMP || format == IFF_GIF)
        return true;

    if (pixReadHeaderMem(decoding->bytes, decoding->size, NULL, &width, &height, NULL, NULL, NULL))
        return true;
    return ds_picture_check_size((size_t)width, (size_t)height, decoding->err);
}

static void copy_pixels(PIX *pix, ds_picture *picture)
{
    bool has_alpha = pixGetSpp(pix) == 4;
    for (size_t y = 0; y < picture->height; y++) {
        const l_uint32 *words = pixGetData(pix) + y * (size_t)pixGetWpl(pix);
        for (size_t x = 0; x < picture->width; x++) {
            l_uint32 word = words[x];
            picture->pixels[y * picture->width + x] = (ds_pixel){
                (uint8_t)(word >> L_RED_SHIFT), (uint8_t)(word >> L_GREEN_SHIFT),
                (uint8_t)(word >> L_BLUE_SHIFT), has_alpha ? (uint8_t)(word >> L_ALPHA_SHIFT) : 255};
        }
    }
}

static bool take_picture(PIX *stored, ds_decoding *decoding)
{
    size_t width = (size_t)pixGetWidth(stored), height = (size_t)pixGetHeight(stored);
    if (!ds_picture_new(width, height, decoding->arena, &decoding->picture, decoding->err))
        return false;

    PIX *colours = pixConvertTo32(stored);
    if (!colours)
        return ds_fail(decoding->err, "out of memory");
    copy_pixels(colours, &decoding->picture);
    pixDestroy(&colours);
    return true;
}

bool ds_decode_other(ds_decoding *decoding)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, silence_leptonica);

    enum { SHORTEST_HEADER = 12 };
    if (decoding->size < SHORTEST_HEADER)
        return ds_fail(decoding->err, "the file is cut off");
    if (!check_size(decoding))
        return false;

    PIX *stored = pixReadMem(decoding->bytes, decoding->size);
    if (!stored)
        return ds_fail(decoding->err,
                       "it is damaged, or a rare kind of BMP, TIFF, WebP or GIF; convert it to PNG");

    bool ok = take_picture(stored, decoding);
    pixDestroy(&stored);
    return ok;
}
