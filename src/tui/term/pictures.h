/* Pictures are written past ncurses, over blanks that it leaves alone. So blocks have 24-bit colour whatever
 * terminfo says, and every protocol is placed and removed the same way. */
#ifndef DIMSCOPE_TUI_TERM_PICTURES_H
#define DIMSCOPE_TUI_TERM_PICTURES_H

#include "study/study.h"
#include "tui/term/terminal.h"

enum { UI_MAX_TILES = 240 }; /* kitty's ids are 16..255 */

typedef struct {
    size_t row;
    ds_cell_area area;
    uint64_t model; /* 0, or it is a top image of this model's dimension */
    size_t dim;
} ui_tile;

typedef struct {
    size_t count; /* of the tiles that this frame wants */
    ui_tile tiles[UI_MAX_TILES];
    bool with_heat;
    bool waiting; /* they have been held back */

    /* Private. */
    uint64_t shown;
    ui_images shown_as;
    size_t uploaded;
} ui_pictures;

void ui_pictures_want(ui_pictures *pictures, ui_tile tile);
/* Drops the tiles that reach line `y`. */
void ui_pictures_keep_above(ui_pictures *pictures, int y);
/* Shows the frame. Pictures that are not on the screen yet are sent only if `settled`. */
bool ui_pictures_show(ui_pictures *pictures, const ui_terminal *terminal, const ds_study *study,
                      ds_cells *screen, int cursor, bool settled, ds_error *err);
/* Takes back what the terminal is keeping for us. */
void ui_pictures_withdraw(ui_pictures *pictures, const ui_terminal *terminal);

#endif
