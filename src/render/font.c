#include "render/font.h"

#include <math.h>
#include <stdlib.h>

#include <ft2build.h>
#include FT_ADVANCES_H
#include FT_FREETYPE_H
#include FT_OUTLINE_H

#include "base/parts.h"
#include "base/text.h"

/* FreeType counts places in 64ths of a pixel, and factors in 65,536ths. */
enum { PIXEL = 64, ONE = 0x10000 };

struct ds_font {
    FT_Library library;
    FT_Face face;
};

/* FreeType's calls return 0 for success. */
static bool load_face(ds_font *font, const char *path)
{
    if (FT_Init_FreeType(&font->library) != 0)
        return false;
    if (FT_New_Face(font->library, path, 0, &font->face) != 0)
        return false;
    return FT_IS_SCALABLE(font->face);
}

ds_font *ds_font_open(ds_error *err)
{
    const char *path = getenv("DIMSCOPE_FONT");
    if (!path || !*path)
        path = ds_part_path(DS_FONT_FILE);

    ds_font *font = calloc(1, sizeof *font);
    if (font && load_face(font, path))
        return font;

    ds_error_set(
        err, DS_FAILURE,
        "%s: cannot read this font; install fonts-dejavu-core, or set DIMSCOPE_FONT to a TrueType file",
        path);
    ds_font_close(font);
    return NULL;
}

void ds_font_close(ds_font *font)
{
    if (font && font->library)
        FT_Done_FreeType(font->library);
    free(font);
}

/* Takes one character off the text, and returns its width in ems. */
static double next_glyph(ds_font *font, const char **text, FT_UInt *glyph)
{
    FT_Fixed advance = 0;
    *glyph = FT_Get_Char_Index(font->face, ds_text_next(text));
    FT_Get_Advance(font->face, *glyph, FT_LOAD_NO_SCALE, &advance);
    return (double)advance / font->face->units_per_EM;
}

double ds_font_width(ds_font *font, const char *text, double size)
{
    double width = 0;
    for (FT_UInt glyph; *text;)
        width += next_glyph(font, &text, &glyph);
    return width * size;
}

size_t ds_font_fit(ds_font *font, const char *text, double size, double room)
{
    const double rounding = 1e-6; /* a text must fit into its own width */
    const char *end = text;
    while (*end) {
        const char *next = end;
        FT_UInt glyph;
        room -= size * next_glyph(font, &next, &glyph);
        if (room < -rounding)
            break;
        end = next;
    }
    return (size_t)(end - text);
}

typedef struct {
    ds_picture *picture;
    ds_pixel color;
} brush;

static void paint_spans(int y, int count, const FT_Span *spans, void *context)
{
    const brush *with = context;
    ds_pixel *row = &with->picture->pixels[(size_t)y * with->picture->width];

    for (const FT_Span *span = spans; span < spans + count; span++) {
        ds_pixel color = with->color;
        color.a = (uint8_t)(color.a * span->coverage / UINT8_MAX);
        for (int x = span->x; x < span->x + span->len; x++)
            row[x] = ds_pixel_over(color, row[x]);
    }
}

static void fill_outline(ds_font *font, ds_picture *picture, FT_Outline *outline, ds_pixel color)
{
    FT_BBox box;
    FT_Outline_Get_CBox(outline, &box);

    FT_Raster_Params parameters = {.flags = FT_RASTER_FLAG_AA | FT_RASTER_FLAG_DIRECT | FT_RASTER_FLAG_CLIP,
                                   .gray_spans = paint_spans,
                                   .user = &(brush){picture, color},
                                   .clip_box = {DS_MAX(box.xMin / PIXEL, 0), DS_MAX(box.yMin / PIXEL, 0),
                                                DS_MIN(box.xMax / PIXEL + 1, (FT_Pos)picture->width),
                                                DS_MIN(box.yMax / PIXEL + 1, (FT_Pos)picture->height)}};
    FT_Outline_Render(font->library, outline, &parameters);
}

static void draw_glyph(ds_font *font, ds_picture *picture, FT_UInt glyph, const FT_Matrix *matrix, ds_xy at,
                       ds_pixel color)
{
    if (FT_Load_Glyph(font->face, glyph, FT_LOAD_NO_SCALE) != 0)
        return;

    FT_Outline *outline = &font->face->glyph->outline;
    FT_Outline_Transform(outline, matrix);
    FT_Outline_Translate(outline, lround(at.x * PIXEL), lround(at.y * PIXEL));
    fill_outline(font, picture, outline, color);
}

void ds_font_draw(ds_font *font, ds_picture *picture, ds_xy at, const char *text, double size, bool turned,
                  ds_pixel color)
{
    /* A font's y runs up, and a picture's down. */
    FT_Fixed scale = lround(size * PIXEL * ONE / font->face->units_per_EM);
    FT_Matrix matrix = turned ? (FT_Matrix){0, -scale, -scale, 0} : (FT_Matrix){scale, 0, 0, -scale};

    /* A baseline on a pixel's edge keeps small text sharp. */
    if (turned)
        at.x = round(at.x);
    else
        at.y = round(at.y);

    while (*text) {
        FT_UInt glyph;
        double advance = size * next_glyph(font, &text, &glyph);
        draw_glyph(font, picture, glyph, &matrix, at, color);
        if (turned)
            at.y -= advance;
        else
            at.x += advance;
    }
}

void ds_fill_polygon(ds_font *font, ds_picture *picture, const ds_xy *corners, size_t count, ds_pixel color)
{
    FT_Outline outline;
    if (count < 3 || FT_Outline_New(font->library, (FT_UInt)count, 1, &outline))
        return;

    for (size_t i = 0; i < count; i++) {
        outline.points[i] = (FT_Vector){lround(corners[i].x * PIXEL), lround(corners[i].y * PIXEL)};
        outline.tags[i] = FT_CURVE_TAG_ON;
    }
    outline.contours[0] = (short)(count - 1);

    fill_outline(font, picture, &outline, color);
    FT_Outline_Done(font->library, &outline);
}
