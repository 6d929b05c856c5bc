#include "render/cell_picture.h"

#include <math.h>

enum { OPAQUE_FROM = 128 };

static ds_ink ink_of(ds_pixel pixel, ds_color_depth depth)
{
    if (pixel.a < OPAQUE_FROM)
        return DS_NO_INK;
    return ds_ink_nearest((uint32_t)pixel.r << 16 | (uint32_t)pixel.g << 8 | pixel.b, depth);
}

static ds_glyph half_blocks(ds_pixel upper, ds_pixel lower, ds_color_depth depth)
{
    ds_ink top = ink_of(upper, depth), bottom = ink_of(lower, depth);
    if (top == bottom)
        return (ds_glyph){' ', DS_NO_INK, bottom, 0};
    /* Only a background can be the terminal's own. */
    if (top == DS_NO_INK)
        return (ds_glyph){U'▄', bottom, DS_NO_INK, 0};
    return (ds_glyph){U'▀', top, bottom, 0};
}

static ds_glyph ramp(ds_pixel pixel)
{
    static const char characters[] = " .:-=+*#%@";
    int brightness = (77 * pixel.r + 150 * pixel.g + 29 * pixel.b) * pixel.a / 255;
    return (ds_glyph){(uint32_t)characters[brightness * (sizeof characters - 1) >> 16], DS_NO_INK, DS_NO_INK,
                      0};
}

bool ds_cells_picture(ds_cells *cells, ds_cell_area area, const ds_picture *picture, ds_error *err)
{
    if (area.width < 1 || area.height < 1 || !picture->width)
        return true;
    ds_color_depth depth = cells->style.colors;
    bool has_colors = depth >= DS_COLORS_256, halves = has_colors && cells->style.charset != DS_CHARSET_ASCII;
    double scale = fmin(area.width / (double)picture->width, 2 * area.height / (double)picture->height);
    int width = (int)fmax(1, round(scale * (double)picture->width));
    int height = (int)fmax(1, round(scale * (double)picture->height / (halves ? 1 : 2)));
    int rows = halves ? (height + 1) / 2 : height;

    ds_arena arena = {0};
    ds_picture small;
    bool ok = ds_picture_resample(picture, ds_picture_whole(picture), width, height, &arena, &small, err);
    for (int y = 0; ok && y < rows; y++) {
        for (int x = 0; x < width; x++) {
            const ds_pixel *pixel = &small.pixels[(halves ? 2 * y : y) * width + x];
            ds_pixel lower = !halves ? *pixel : 2 * y + 1 < height ? pixel[width] : (ds_pixel){0};
            ds_cells_put(cells, area.x + (area.width - width) / 2 + x, area.y + (area.height - rows) / 2 + y,
                         has_colors ? half_blocks(*pixel, lower, depth) : ramp(*pixel));
        }
    }
    ds_arena_free(&arena);
    return ok;
}
