#include "format/picture/decode.h"

#include <math.h>
#include <png.h>
#include <string.h>

#include "base/unicode.h"

typedef struct {
    ds_decoding *decoding;
    size_t offset, rows_read;
} reader;

static void on_error(png_structp png, png_const_charp message)
{
    ds_error_set(png_get_error_ptr(png), DS_FAILURE, "%s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

static void read_bytes(png_structp png, png_bytep out, size_t size)
{
    reader *from = png_get_io_ptr(png);
    if (size > from->decoding->size - from->offset)
        png_error(png, "the file is cut off");
    memcpy(out, from->decoding->bytes + from->offset, size);
    from->offset += size;
}

static bool read_orientation(png_structp png, png_infop info, ds_decoding *decoding)
{
    png_uint_32 size = 0;
    png_bytep exif = NULL;
    if (!png_get_eXIf_1(png, info, &size, &exif))
        return true;

    ds_buffer data = {0};
    ds_buffer_add(&data, DS_EXIF_SIGNATURE, sizeof DS_EXIF_SIGNATURE);
    ds_buffer_add(&data, exif, size);
    bool ok = ds_buffer_check(&data, decoding->err);
    if (ok)
        decoding->orientation = ds_exif_orientation((const uint8_t *)data.data, data.size);
    ds_buffer_free(&data);
    return ok;
}

/* Gamma and colour profiles are ignored, as the libraries that feed networks ignore them. */
static bool read_png(png_structp png, png_infop info, reader *from)
{
    ds_decoding *decoding = from->decoding;
    ds_picture *picture = &decoding->picture;
    png_set_read_fn(png, from, read_bytes);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, (png_const_bytep) "zTXt\0iTXt\0iCCP", 3);
    png_read_info(png, info);
    if (!read_orientation(png, info, decoding))
        return false;

    size_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    if (!ds_picture_new(width, height, decoding->arena, picture, decoding->err))
        return false;

    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < picture->height; y++, from->rows_read++)
            png_read_row(png, NULL, (png_bytep)(picture->pixels + y * picture->width));
    return true;
}

static bool try_reading(png_structp png, png_infop info, reader *from)
{
    if (!setjmp(png_jmpbuf(png)))
        return read_png(png, info, from);

    if (!from->rows_read)
        return ds_fail_in(from->decoding->err, "unreadable PNG");
    from->decoding->picture.damaged = true;
    return true;
}

bool ds_decode_png(ds_decoding *decoding)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, decoding->err, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    reader from = {.decoding = decoding};
    bool ok = info ? try_reading(png, info, &from) : ds_fail(decoding->err, "out of memory");
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

static void write_bytes(png_structp png, png_bytep bytes, size_t size)
{
    ds_buffer_add(png_get_io_ptr(png), bytes, size);
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static void write_png(png_structp png, png_infop info, const ds_picture *picture,
                      const ds_picture_note *notes, size_t note_count)
{
    bool opaque = ds_picture_is_opaque(picture);
    png_set_IHDR(png, info, (png_uint_32)picture->width, (png_uint_32)picture->height, 8,
                 opaque ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGB_ALPHA, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_uint_32 per_metre = (png_uint_32)lround(picture->dpi * 1000 / 25.4);
    if (picture->dpi > 0)
        png_set_pHYs(png, info, per_metre, per_metre, PNG_RESOLUTION_METER);

    /* A third of the default level's time, for a few percent more bytes. */
    png_set_compression_level(png, 3);

    for (size_t i = 0; i < note_count; i++) {
        /* More programs read tEXt than iTXt, but it is Latin-1. */
        png_text text = {.compression = ds_is_ascii(notes[i].text) ? PNG_TEXT_COMPRESSION_NONE
                                                                   : PNG_ITXT_COMPRESSION_NONE,
                         .key = (png_charp)notes[i].key,
                         .text = (png_charp)notes[i].text};
        png_set_text(png, info, &text, 1);
    }

    png_write_info(png, info);
    if (opaque)
        png_set_filler(png, 0, PNG_FILLER_AFTER);
    for (size_t y = 0; y < picture->height; y++)
        png_write_row(png, (png_const_bytep)(picture->pixels + y * picture->width));
    png_write_end(png, NULL);
}

static bool try_writing(png_structp png, png_infop info, const ds_picture *picture,
                        const ds_picture_note *notes, size_t note_count)
{
    if (setjmp(png_jmpbuf(png)))
        return ds_fail_in(png_get_error_ptr(png), "cannot encode a PNG");
    write_png(png, info, picture, notes, note_count);
    return true;
}

bool ds_picture_encode_png(const ds_picture *picture, const ds_picture_note *notes, size_t note_count,
                           ds_buffer *out, ds_error *err)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, err, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, out, write_bytes, flush_nothing);
    bool ok = info ? try_writing(png, info, picture, notes, note_count) : ds_fail(err, "out of memory");
    png_destroy_write_struct(&png, &info);
    return ok && ds_buffer_check(out, err);
}
