/* libsixel chooses the palette and writes the bands. Its own mapping of pixels has no transparency. */
#include "render/cell_picture.h"

#ifdef HAVE_SIXEL
#include <limits.h>
#include <string.h>

#undef PACKAGE_VERSION /* sixel.h defines its own */
#include <sixel.h>

enum { CLEAR = SIXEL_PALETTE_MAX - 1, OPAQUE_FROM = 128, RGB_BYTES = 3 };
/* Colours that agree in the first bits of each channel share a look-up. */
enum { KEPT_BITS = 5, DROPPED_BITS = CHAR_BIT - KEPT_BITS, LOOK_UPS = 1 << 3 * KEPT_BITS };

typedef struct {
    int count;
    unsigned char colors[RGB_BYTES * SIXEL_PALETTE_MAX];
    unsigned char found[LOOK_UPS]; /* an index plus 1, or 0 */
} palette;

static int add_bytes(char *bytes, int size, void *out)
{
    ds_buffer_add(out, bytes, (size_t)size);
    return size;
}

/* `room` holds three bytes for each pixel. */
static SIXELSTATUS choose_palette(const ds_picture *picture, unsigned char *room, palette *chosen)
{
    int opaque = 0;
    for (size_t i = 0; i < picture->width * picture->height; i++) {
        if (picture->pixels[i].a >= OPAQUE_FROM) {
            memcpy(&room[RGB_BYTES * opaque], &picture->pixels[i], RGB_BYTES);
            opaque++;
        }
    }

    sixel_dither_t *dither = NULL;
    SIXELSTATUS status = sixel_dither_new(&dither, CLEAR, NULL);
    if (SIXEL_FAILED(status))
        return status;

    status = sixel_dither_initialize(dither, room, DS_MAX(opaque, 1), 1, SIXEL_PIXELFORMAT_RGB888,
                                     SIXEL_LARGE_AUTO, SIXEL_REP_AUTO, SIXEL_QUALITY_HIGH);
    if (SIXEL_SUCCEEDED(status)) {
        chosen->count = sixel_dither_get_num_of_palette_colors(dither);
        memcpy(chosen->colors, sixel_dither_get_palette(dither), RGB_BYTES * (size_t)chosen->count);
    }
    sixel_dither_unref(dither);
    return status;
}

static int nearest_color(const palette *among, ds_pixel pixel)
{
    int nearest = 0;
    int least = INT_MAX;
    for (int i = 0; i < among->count; i++) {
        const unsigned char *color = &among->colors[RGB_BYTES * i];
        int r = pixel.r - color[0], g = pixel.g - color[1], b = pixel.b - color[2];
        int distance = r * r + g * g + b * b;
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

/* Dithering would double the bytes to send. */
static unsigned char index_of(palette *among, ds_pixel pixel)
{
    if (pixel.a < OPAQUE_FROM)
        return CLEAR;

    int r = pixel.r >> DROPPED_BITS, g = pixel.g >> DROPPED_BITS, b = pixel.b >> DROPPED_BITS;
    unsigned char *found = &among->found[(r << KEPT_BITS | g) << KEPT_BITS | b];
    if (!*found)
        *found = (unsigned char)(nearest_color(among, pixel) + 1);
    return (unsigned char)(*found - 1);
}

static SIXELSTATUS write_bands(const ds_picture *picture, unsigned char *indices, palette *chosen,
                               ds_buffer *out)
{
    sixel_output_t *output = NULL;
    sixel_dither_t *dither = NULL;
    SIXELSTATUS status = sixel_output_new(&output, add_bytes, out, NULL);
    if (SIXEL_SUCCEEDED(status))
        status = sixel_dither_new(&dither, SIXEL_PALETTE_MAX, NULL);

    if (SIXEL_SUCCEEDED(status)) {
        sixel_dither_set_palette(dither, chosen->colors);
        sixel_dither_set_pixelformat(dither, SIXEL_PIXELFORMAT_PAL8);
        sixel_dither_set_transparent(dither, CLEAR);
        sixel_output_set_skip_dcs_envelope(output, 1);
        status = sixel_encode(indices, (int)picture->width, (int)picture->height, 1, dither, output);
    }

    if (dither)
        sixel_dither_unref(dither);
    if (output)
        sixel_output_unref(output);
    return status;
}

static SIXELSTATUS encode(ds_buffer *out, const ds_picture *picture, ds_arena *arena, ds_error *err)
{
    /* First for the colours, and then for their indices. */
    size_t count = picture->width * picture->height;
    unsigned char *room = ds_arena_alloc(arena, count, RGB_BYTES, err);
    palette *chosen = ds_new(arena, palette, 1, err);
    if (!room || !chosen)
        return SIXEL_BAD_ALLOCATION;

    SIXELSTATUS status = choose_palette(picture, room, chosen);
    if (SIXEL_FAILED(status))
        return status;
    for (size_t i = 0; i < count; i++)
        room[i] = index_of(chosen, picture->pixels[i]);

    /* The 1 leaves alone what is not painted. libsixel goes on from the q. */
    ds_buffer_text(out, "\033P0;1");
    status = write_bands(picture, room, chosen, out);
    ds_buffer_text(out, "\033\\");
    return status;
}

bool ds_sixel_picture(ds_buffer *out, const ds_picture *picture, ds_error *err)
{
    ds_arena arena = {0};
    SIXELSTATUS status = encode(out, picture, &arena, err);
    ds_arena_free(&arena);

    if (SIXEL_FAILED(status))
        return ds_fail(err, "sixel: %s", sixel_helper_format_error(status));
    return ds_buffer_check(out, err);
}
#else
bool ds_sixel_picture(ds_buffer *out, const ds_picture *picture, ds_error *err)
{
    (void)out;
    (void)picture;
    return ds_fail(err, "this build has no sixel pictures; install libsixel-dev and build again");
}
#endif
