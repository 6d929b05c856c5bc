#include "format/picture/decode.h"

#include <setjmp.h>
#include <stdio.h>

#include <jerror.h>
#include <jpeglib.h>

/* Each scan of a progressive file costs a pass over the picture. Real ones have about ten. */
enum { SCAN_LIMIT = 200, FULL_COLOUR_QUALITY = 90 };

/* libjpeg reports a fatal error by calling a function that must not return. */
typedef struct {
    struct jpeg_error_mgr manager;
    jmp_buf escape;
    ds_error *err;
    const char *failure;
    bool damaged;
} error_trap;

static void on_error(j_common_ptr codec)
{
    error_trap *trap = (error_trap *)codec->err;
    char message[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, message);
    ds_error_set(trap->err, DS_FAILURE, "%s (%s)", trap->failure, message);
    longjmp(trap->escape, 1);
}

/* Most warnings are about harmless oddities; these mean that pixels were lost. */
static void on_message(j_common_ptr codec, int level)
{
    int code = codec->err->msg_code;
    bool is_warning = level < 0;
    bool loses_pixels = code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
                        code == JWRN_MUST_RESYNC;
    if (is_warning && loses_pixels)
        ((error_trap *)codec->err)->damaged = true;
}

static void on_progress(j_common_ptr codec)
{
    if (((j_decompress_ptr)codec)->input_scan_number <= SCAN_LIMIT)
        return;
    error_trap *trap = (error_trap *)codec->err;
    ds_error_set(trap->err, DS_FAILURE, "%s (more than %d scans)", trap->failure, SCAN_LIMIT);
    longjmp(trap->escape, 1);
}

static struct jpeg_error_mgr *set_trap(error_trap *trap, const char *failure, ds_error *err)
{
    *trap = (error_trap){.err = err, .failure = failure};
    jpeg_std_error(&trap->manager);
    trap->manager.error_exit = on_error;
    trap->manager.emit_message = on_message;
    return &trap->manager;
}

/* Files hold CMYK inverted, as Photoshop writes it: 255 is no ink. */
static void cmyk_to_rgb(ds_picture *picture)
{
    for (size_t i = 0; i < picture->width * picture->height; i++) {
        ds_pixel ink = picture->pixels[i];
        picture->pixels[i] = (ds_pixel){(ink.r * ink.a + 127) / 255, (ink.g * ink.a + 127) / 255,
                                        (ink.b * ink.a + 127) / 255, 255};
    }
}

static bool read_jpeg(struct jpeg_decompress_struct *codec, ds_decoding *decoding)
{
    jpeg_mem_src(codec, decoding->bytes, decoding->size);
    jpeg_save_markers(codec, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(codec, TRUE);
    if (!ds_picture_check_size(codec->image_width, codec->image_height, decoding->err))
        return false;
    for (jpeg_saved_marker_ptr marker = codec->marker_list; marker && !decoding->orientation;
         marker = marker->next)
        decoding->orientation = ds_exif_orientation(marker->data, marker->data_length);

    bool cmyk = codec->jpeg_color_space == JCS_CMYK || codec->jpeg_color_space == JCS_YCCK;
    codec->out_color_space = cmyk ? JCS_CMYK : JCS_EXT_RGBA;

    /* libjpeg can shrink by up to 8 as it decodes. */
    size_t shorter = DS_MIN(codec->image_width, codec->image_height);
    while (decoding->enough && codec->scale_denom < 8 && shorter / codec->scale_denom / 2 >= decoding->enough)
        codec->scale_denom *= 2;
    jpeg_start_decompress(codec);

    ds_picture *picture = &decoding->picture;
    if (!ds_picture_new(codec->output_width, codec->output_height, decoding->arena, picture, decoding->err))
        return false;
    while (codec->output_scanline < codec->output_height) {
        JSAMPROW row = (JSAMPROW)(picture->pixels + codec->output_scanline * picture->width);
        jpeg_read_scanlines(codec, &row, 1);
    }
    if (cmyk)
        cmyk_to_rgb(picture);
    return true;
}

/* Apart from its caller, so that nothing that longjmp may clobber is a local variable here. */
static bool try_reading(struct jpeg_decompress_struct *codec, struct jpeg_progress_mgr *progress,
                        ds_decoding *decoding)
{
    if (setjmp(((error_trap *)codec->err)->escape))
        return false;
    jpeg_create_decompress(codec);
    codec->progress = progress;
    return read_jpeg(codec, decoding);
}

bool ds_decode_jpeg(ds_decoding *decoding)
{
    error_trap trap;
    struct jpeg_decompress_struct codec = {.err = set_trap(&trap, "unreadable JPEG", decoding->err)};
    struct jpeg_progress_mgr progress = {.progress_monitor = on_progress};
    bool ok = try_reading(&codec, &progress, decoding);
    jpeg_destroy_decompress(&codec);
    decoding->picture.damaged = trap.damaged;
    return ok;
}

typedef struct {
    struct jpeg_destination_mgr manager;
    ds_buffer *out;
    JOCTET block[16384];
} destination;

static void start_block(j_compress_ptr codec)
{
    destination *to = (destination *)codec->dest;
    to->manager.next_output_byte = to->block;
    to->manager.free_in_buffer = sizeof to->block;
}

static boolean add_full_block(j_compress_ptr codec)
{
    destination *to = (destination *)codec->dest;
    ds_buffer_add(to->out, to->block, sizeof to->block);
    start_block(codec);
    return TRUE;
}

static void add_last_block(j_compress_ptr codec)
{
    destination *to = (destination *)codec->dest;
    ds_buffer_add(to->out, to->block, sizeof to->block - to->manager.free_in_buffer);
}

static bool try_writing(struct jpeg_compress_struct *codec, destination *to, const ds_picture *picture,
                        int quality)
{
    if (setjmp(((error_trap *)codec->err)->escape))
        return false;

    jpeg_create_compress(codec);
    codec->dest = &to->manager;
    codec->image_width = (JDIMENSION)picture->width;
    codec->image_height = (JDIMENSION)picture->height;
    codec->input_components = sizeof(ds_pixel);
    codec->in_color_space = JCS_EXT_RGBX;

    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, quality, TRUE);
    codec->optimize_coding = TRUE;
    if (quality >= FULL_COLOUR_QUALITY)
        codec->comp_info[0].h_samp_factor = codec->comp_info[0].v_samp_factor = 1;

    jpeg_start_compress(codec, TRUE);
    while (codec->next_scanline < codec->image_height) {
        JSAMPROW row = (JSAMPROW)(picture->pixels + codec->next_scanline * picture->width);
        jpeg_write_scanlines(codec, &row, 1);
    }
    jpeg_finish_compress(codec);
    return true;
}

bool ds_picture_encode_jpeg(const ds_picture *picture, int quality, ds_buffer *out, ds_error *err)
{
    error_trap trap;
    struct jpeg_compress_struct codec = {.err = set_trap(&trap, "cannot encode a JPEG", err)};
    destination to = {.manager = {.init_destination = start_block,
                                  .empty_output_buffer = add_full_block,
                                  .term_destination = add_last_block},
                      .out = out};
    bool ok = try_writing(&codec, &to, picture, quality);
    jpeg_destroy_compress(&codec);
    return ok && ds_buffer_check(out, err);
}
