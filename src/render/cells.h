/* A rectangle of character cells: what is drawn for a terminal, with no terminal in it. */
#ifndef DIMSCOPE_RENDER_CELLS_H
#define DIMSCOPE_RENDER_CELLS_H

#include <stdint.h>

#include "base/buffer.h"
#include "dimscope/base/memory.h"

typedef enum { DS_CHARSET_ASCII, DS_CHARSET_BLOCKS, DS_CHARSET_BRAILLE } ds_charset;
typedef enum { DS_COLORS_NONE, DS_COLORS_8, DS_COLORS_256, DS_COLORS_DIRECT } ds_color_depth;

/* What the terminal can show. */
typedef struct {
    ds_charset charset;
    ds_color_depth colors;
} ds_cell_style;

/* A colour as ncurses takes it at that depth: -1 is the terminal's own and 0..7 are the ANSI colours. Above
 * that it is an index into xterm's 256 or, at DS_COLORS_DIRECT, 0xRRGGBB. */
typedef int32_t ds_ink;
enum { DS_NO_INK = -1 };
ds_ink ds_ink_nearest(uint32_t rgb, ds_color_depth depth);

enum { DS_GLYPH_BOLD = 1, DS_GLYPH_DIM = 2, DS_GLYPH_REVERSE = 4 };

typedef struct {
    uint32_t code; /* a printable code point, or 0 in the second cell of a wide one */
    ds_ink fore, back;
    unsigned attributes;
} ds_glyph;

typedef struct {
    int width, height;
    ds_glyph *glyphs; /* row by row */
    ds_cell_style style;
} ds_cells;

typedef struct {
    int x, y, width, height;
} ds_cell_area;

/* Blank, in `arena`. A size below 0 counts as 0. */
ds_cells *ds_cells_new(int width, int height, ds_cell_style style, ds_arena *arena, ds_error *err);
/* Anything outside is dropped. */
void ds_cells_put(ds_cells *cells, int x, int y, ds_glyph glyph);
/* Writes at most `room` cells of text, in the colours of `pen`, and returns how many. Control characters
 * become '?', and in ASCII so does whatever has no spelling there. Widths follow the current locale. */
int ds_cells_text(ds_cells *cells, int x, int y, int room, const char *text, ds_glyph pen);
int ds_cells_text_width(const ds_cells *cells, const char *text);

/* Appends a histogram of values between `from` and `to` as `width` characters of UTF-8. */
void ds_sparkline(ds_buffer *out, const double *values, size_t count, double from, double to, int width,
                  ds_charset charset);

#endif
