#include "render/cells.h"

#include <math.h>
#include <string.h>
#include <wchar.h>

#include "base/text.h"

enum { ANSI_COLORS = 8, CUBE_START = 16, GREYS_START = 232, GREY_COUNT = 24, MOST_SPARKS = 256 };

static int cube_step(int level)
{
    return level < 48 ? 0 : level < 115 ? 1 : (level - 35) / 40;
}

/* The nearer of xterm's colour cube and its ramp of greys. */
static ds_ink nearest_of_256(const int levels[3])
{
    int grey = DS_MIN(DS_MAX((levels[0] + levels[1] + levels[2] - 9) / 30, 0), GREY_COUNT - 1);
    int cube = 0, cube_error = 0, grey_error = 0;
    for (int i = 0; i < 3; i++) {
        int step = cube_step(levels[i]);
        int off_cube = levels[i] - (step ? 55 + 40 * step : 0), off_grey = levels[i] - (8 + 10 * grey);
        cube = 6 * cube + step;
        cube_error += off_cube * off_cube;
        grey_error += off_grey * off_grey;
    }
    return grey_error < cube_error ? GREYS_START + grey : CUBE_START + cube;
}

ds_ink ds_ink_nearest(uint32_t rgb, ds_color_depth depth)
{
    const int levels[] = {rgb >> 16 & 0xFF, rgb >> 8 & 0xFF, rgb & 0xFF};
    if (depth == DS_COLORS_DIRECT)
        return (ds_ink)DS_MAX(rgb, ANSI_COLORS);
    if (depth == DS_COLORS_256)
        return nearest_of_256(levels);
    if (depth == DS_COLORS_NONE)
        return DS_NO_INK;
    /* By hue. Black or white may be the background, so a grey is the terminal's own colour. */
    int brightest = DS_MAX(levels[0], DS_MAX(levels[1], levels[2])), ansi = 0;
    for (int i = 0; i < 3; i++)
        ansi |= (100 * levels[i] >= 66 * brightest) << i;
    return ansi == ANSI_COLORS - 1 ? DS_NO_INK : ansi;
}

ds_cells *ds_cells_new(int width, int height, ds_cell_style style, ds_arena *arena, ds_error *err)
{
    ds_cells *cells = ds_new(arena, ds_cells, 1, err);
    if (!cells)
        return NULL;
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
    uint32_t code;
    int total = 0;
    for (int width; (width = next_character(&from, &code));)
        total += width;
    return total;
}

int ds_cells_text(ds_cells *cells, int x, int y, int room, const char *text, ds_glyph pen)
{
    room = DS_MIN(room, cells->width - x);
    speller from = {text, "", cells->style.charset == DS_CHARSET_ASCII};
    bool is_cut = room > 1 && ds_cells_text_width(cells, text) > room;
    int used = 0;
    for (int width; (width = next_character(&from, &pen.code)) && used + width <= room - is_cut;) {
        if (x + used >= 0) {
            ds_cells_put(cells, x + used, y, pen);
            pen.code = 0;
            if (width > 1)
                ds_cells_put(cells, x + used + 1, y, pen);
        }
        used += width;
    }
    if (is_cut) {
        pen.code = from.ascii ? '~' : U'…';
        ds_cells_put(cells, x + used++, y, pen);
    }
    return used;
}

void ds_sparkline(ds_buffer *out, const double *values, size_t count, double from, double to, int width,
                  ds_charset charset)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char ascii[] = " ..::||##";
    size_t bins[MOST_SPARKS] = {0}, highest = 1;
    width = DS_MIN(width, MOST_SPARKS);
    for (size_t i = 0; i < count && width > 0; i++) {
        if (isnan(values[i]))
            continue;
        double place = to > from ? (values[i] - from) / (to - from) * width : 0;
        size_t *bin = &bins[(int)fmin(fmax(place, 0), width - 1)];
        ++*bin;
        highest = DS_MAX(highest, *bin);
    }
    for (int i = 0; i < width; i++) {
        size_t level = (8 * bins[i] + highest - 1) / highest;
        if (charset == DS_CHARSET_ASCII)
            ds_buffer_add(out, &ascii[level], 1);
        else
            ds_buffer_text(out, blocks[level]);
    }
}
