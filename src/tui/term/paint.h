/* Tiles as the bytes that show them, in whichever protocol the terminal has. */
#ifndef DIMSCOPE_TUI_TERM_PAINT_H
#define DIMSCOPE_TUI_TERM_PAINT_H

#include "tui/term/pictures.h"

/* Each appends what is to be sent, and keeps count of the pictures that kitty holds for us. */
bool ui_paint_pictures(ui_pictures *pictures, const ui_terminal *terminal, const ds_study *study,
                       ds_buffer *out, ds_error *err);
void ui_delete_uploads(ui_pictures *pictures, const ui_terminal *terminal, ds_buffer *out);

#endif
