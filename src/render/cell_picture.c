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
    enum { RED = 77, GREEN = 150, BLUE = 29 }; /* luma, in 256ths (BT.601) */
    enum { BRIGHTNESS_LIMIT = 1 << 16 };

    int brightness = (RED * pixel.r + GREEN * pixel.g + BLUE * pixel.b) * pixel.a / UINT8_MAX;
    char character = characters[brightness * (sizeof characters - 1) / BRIGHTNESS_LIMIT];
    return (ds_glyph){(uint32_t)character, DS_NO_INK, DS_NO_INK, 0};
}

/* Half blocks put two pixels in a cell, one above the other. */
static int pixels_in_cell(ds_cell_style style)
{
    return style.colors >= DS_COLORS_256 && style.charset != DS_CHARSET_ASCII ? 2 : 1;
}

/* Clear below the last row. */
static ds_pixel pixel_at(const ds_picture *picture, int x, int y)
{
    if ((size_t)y >= picture->height)
        return (ds_pixel){0};
    return picture->pixels[y * picture->width + x];
}

static void put_centred(ds_cells *cells, ds_cell_area area, const ds_picture *picture)
{
    int each = pixels_in_cell(cells->style);
    int columns = (int)picture->width;
    int rows = ((int)picture->height + each - 1) / each;
    int left = area.x + (area.width - columns) / 2;
    int top = area.y + (area.height - rows) / 2;

    ds_color_depth depth = cells->style.colors;
    for (int y = 0; y < rows; y++) {
        for (int x = 0; x < columns; x++) {
            ds_pixel upper = pixel_at(picture, x, each * y);
            ds_pixel lower = pixel_at(picture, x, each * y + each - 1);
            ds_glyph glyph = depth >= DS_COLORS_256 ? half_blocks(upper, lower, depth) : ramp(upper);
            ds_cells_put(cells, left + x, top + y, glyph);
        }
    }
}

bool ds_cells_picture(ds_cells *cells, ds_cell_area area, const ds_picture *picture, ds_error *err)
{
    if (area.width < 1 || area.height < 1 || !picture->width)
        return true;

    /* A cell is about twice as high as it is wide. */
    double scale = fmin(area.width / (double)picture->width, 2 * area.height / (double)picture->height);
    double lines = scale * (double)picture->height / 2;
    int width = (int)fmax(1, round(scale * (double)picture->width));
    int height = (int)fmax(1, round(lines * pixels_in_cell(cells->style)));

    ds_arena arena = {0};
    ds_picture small;
    bool ok = ds_picture_resample(picture, ds_picture_whole(picture), width, height, &arena, &small, err);
    if (ok)
        put_centred(cells, area, &small);
    ds_arena_free(&arena);
    return ok;
}
