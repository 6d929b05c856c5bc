/* Pictures for a terminal: as character cells, or as the bytes of a graphics protocol. The caller finds out
 * what the terminal supports, places the cursor and sends the bytes. */
#ifndef DIMSCOPE_RENDER_CELL_PICTURE_H
#define DIMSCOPE_RENDER_CELL_PICTURE_H

#include "format/picture.h"
#include "render/cells.h"

/* Fits the picture into the area, centred, taking a cell to be twice as high as it is wide. It is drawn in
 * half blocks, as coloured blanks in ASCII, and as a ramp of characters with fewer than 256 colours. */
bool ds_cells_picture(ds_cells *cells, ds_cell_area area, const ds_picture *picture, ds_error *err);

/* Each of these appends to `out`. With `tmux`, sequences are wrapped for its allow-passthrough. */

/* Kitty: upload once, then draw placeholder cells whose foreground is colour `id` (16..255) of the 256.
 * The picture is fitted into columns × rows cells, neither above DS_KITTY_MAX_CELLS. With 0 columns it is
 * drawn at the cursor instead, pixel for pixel, which kitty could do before it had placeholders. */
enum { DS_KITTY_MAX_CELLS = 256 };
bool ds_kitty_upload(ds_buffer *out, const ds_picture *picture, unsigned id, int columns, int rows, bool tmux,
                     ds_error *err);
void ds_kitty_delete(ds_buffer *out, unsigned id, bool tmux);
/* U+10EEEE and the two combining marks of that cell of the picture. */
void ds_kitty_placeholder(int column, int row, uint32_t codes[3]);

/* iTerm2: drawn at the cursor, fitted into columns × rows cells. */
bool ds_iterm_picture(ds_buffer *out, const ds_picture *picture, int columns, int rows, bool tmux,
                      ds_error *err);

/* Sixel: drawn at the cursor, pixel for pixel, with holes where it is transparent. Fails in a build without
 * HAVE_SIXEL. */
bool ds_sixel_picture(ds_buffer *out, const ds_picture *picture, ds_error *err);

#endif
