#include "render/cells.h"

#include <math.h>
#include <string.h>
#include <wchar.h>

#include "base/small.h"
#include "base/text.h"

/* xterm's 256 colours: the ANSI ones, a cube with six steps to a side, and a ramp of greys. */
enum { ANSI_COLORS = 8, CUBE_START = 16, CUBE_SIDE = 6, GREYS_START = 232, GREY_COUNT = 24 };
enum { DARKEST_GREY = 8, GREY_STEP = 10 };
static const int cube_levels[CUBE_SIDE] = {0, 95, 135, 175, 215, 255};

enum { MOST_SPARKS = 256 };

static int cube_step(int level)
{
    int step = 0;
    while (step + 1 < CUBE_SIDE && 2 * level >= cube_levels[step] + cube_levels[step + 1])
        step++;
    return step;
}

/* The nearer of xterm's colour cube and its ramp of greys. */
static ds_ink nearest_of_256(const int levels[3])
{
    int mean = (levels[0] + levels[1] + levels[2]) / 3;
    int grey = (mean - DARKEST_GREY + GREY_STEP / 2) / GREY_STEP;
    grey = DS_MIN(DS_MAX(grey, 0), GREY_COUNT - 1);

    int cube = 0, cube_error = 0, grey_error = 0;
    for (int i = 0; i < 3; i++) {
        int step = cube_step(levels[i]);
        int off_cube = levels[i] - cube_levels[step];
        int off_grey = levels[i] - (DARKEST_GREY + GREY_STEP * grey);

        cube = CUBE_SIDE * cube + step;
        cube_error += off_cube * off_cube;
        grey_error += off_grey * off_grey;
    }
    return grey_error < cube_error ? GREYS_START + grey : CUBE_START + cube;
}

/* By hue. Black or white may be the background, so a grey is the terminal's own colour. */
static ds_ink nearest_of_8(const int levels[3])
{
    enum { LIT_PERCENT = 66, WHITE = ANSI_COLORS - 1 };
    int brightest = DS_MAX(levels[0], DS_MAX(levels[1], levels[2]));

    int ansi = 0;
    for (int i = 0; i < 3; i++) {
        if (100 * levels[i] >= LIT_PERCENT * brightest)
            ansi |= 1 << i;
    }
    return ansi == WHITE ? DS_NO_INK : ansi;
}

ds_ink ds_ink_nearest(uint32_t rgb, ds_color_depth depth)
{
    const int levels[] = {rgb >> 16 & 0xFF, rgb >> 8 & 0xFF, rgb & 0xFF};
    switch (depth) {
    case DS_COLORS_DIRECT:
        return (ds_ink)DS_MAX(rgb, ANSI_COLORS); /* the darkest blues would be taken for ANSI colours */
    case DS_COLORS_256:
        return nearest_of_256(levels);
    case DS_COLORS_8:
        return nearest_of_8(levels);
    default:
        return DS_NO_INK;
    }
}

ds_cells *ds_cells_new(int width, int height, ds_cell_style style, ds_arena *arena, ds_error *err)
{
    ds_cells *cells = ds_one(arena, ds_cells);
    *cells = (ds_cells){.width = DS_MAX(width, 0), .height = DS_MAX(height, 0), .style = style};

    size_t count = (size_t)cells->width * (size_t)cells->height;
    cells->glyphs = ds_new(arena, ds_glyph, count, err);
    if (!cells->glyphs)
        return NULL;

    for (size_t i = 0; i < count; i++)
        cells->glyphs[i] = (ds_glyph){' ', DS_NO_INK, DS_NO_INK, 0};
    return cells;
}

void ds_cells_put(ds_cells *cells, int x, int y, ds_glyph glyph)
{
    if (x < 0 || y < 0 || x >= cells->width || y >= cells->height)
        return;

    /* Half of a wide character cannot stand alone. */
    ds_glyph *cell = &cells->glyphs[y * cells->width + x];
    if (!cell->code && x > 0 && glyph.code)
        cell[-1].code = ' ';
    if (x + 1 < cells->width && !cell[1].code)
        cell[1].code = ' ';
    *cell = glyph;
}

static const char *ascii_spelling(uint32_t code)
{
    static const struct {
        uint32_t code;
        const char *text;
    } spellings[] = {{U'α', "alpha"}, {U'η', "eta"}, {U'ρ', "rho"}, {U'σ', "sigma"}, {U'ω', "omega"},
                     {U'Δ', "d"},     {U'²', "2"},   {U'×', "x"},   {U'·', "-"},     {U'–', "-"},
                     {U'−', "-"},     {U'…', "~"},   {U'≥', ">="},  {U'≤', "<="},    {U'±', "+-"}};

    for (size_t i = 0; i < DS_COUNT(spellings); i++) {
        if (spellings[i].code == code)
            return spellings[i].text;
    }
    return "?";
}

/* Steps through a text as the cells that it takes. */
typedef struct {
    const char *text, *spelling;
    bool ascii;
} speller;

/* Returns the next character's width, or 0 at the end. Those of no width are left out. */
static int next_character(speller *from, uint32_t *code)
{
    while (*from->spelling || *from->text) {
        *code = ds_text_next(*from->spelling ? &from->spelling : &from->text);
        int width = from->ascii && *code > '~' ? -1 : wcwidth((wchar_t)*code);

        if (width > 0)
            return width;
        if (width < 0)
            from->spelling = ascii_spelling(*code);
    }
    return 0;
}

int ds_cells_text_width(const ds_cells *cells, const char *text)
{
    speller from = {text, "", cells->style.charset == DS_CHARSET_ASCII};
    int total = 0;
    for (;;) {
        uint32_t code;
        int width = next_character(&from, &code);
        if (!width)
            return total;
        total += width;
    }
}

static void put_character(ds_cells *cells, int x, int y, int width, ds_glyph glyph)
{
    if (x < 0)
        return;

    ds_cells_put(cells, x, y, glyph);
    if (width > 1) {
        glyph.code = 0;
        ds_cells_put(cells, x + 1, y, glyph);
    }
}

int ds_cells_text(ds_cells *cells, int x, int y, int room, const char *text, ds_glyph pen)
{
    room = DS_MIN(room, cells->width - x);
    bool is_cut = room > 1 && ds_cells_text_width(cells, text) > room;
    if (is_cut)
        room--;

    speller from = {text, "", cells->style.charset == DS_CHARSET_ASCII};
    int used = 0;
    for (;;) {
        int width = next_character(&from, &pen.code);
        if (!width || used + width > room)
            break;
        put_character(cells, x + used, y, width, pen);
        used += width;
    }
    if (!is_cut)
        return used;

    pen.code = from.ascii ? '~' : U'…';
    ds_cells_put(cells, x + used, y, pen);
    return used + 1;
}

void ds_sparkline(ds_buffer *out, const double *values, size_t count, double from, double to, int width,
                  ds_charset charset)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char ascii[] = " ..::||##";
    const size_t full = DS_COUNT(blocks) - 1;
    width = DS_MIN(width, MOST_SPARKS);

    size_t bins[MOST_SPARKS] = {0};
    size_t highest = 1;
    for (size_t i = 0; i < count && width > 0; i++) {
        if (isnan(values[i]))
            continue;
        double place = to > from ? (values[i] - from) / (to - from) * width : 0;
        int bin = (int)fmin(fmax(place, 0), width - 1);
        bins[bin]++;
        highest = DS_MAX(highest, bins[bin]);
    }

    /* Rounded up, so that only an empty bin is blank. */
    for (int i = 0; i < width; i++) {
        size_t level = (full * bins[i] + highest - 1) / highest;
        if (charset == DS_CHARSET_ASCII)
            ds_buffer_add(out, &ascii[level], 1);
        else
            ds_buffer_text(out, blocks[level]);
    }
}
