/* What a list draws after a number: a bar, an interval, or the mark of a dimension that does not recur. */
#ifndef DIMSCOPE_TUI_PANE_DECORATION_H
#define DIMSCOPE_TUI_PANE_DECORATION_H

#include "tui/app.h"

/* That of one column, which is the same in all rows. */
typedef struct {
    size_t column;
    enum { UI_NO_MARK, UI_MARKS_DIM, UI_MARKS_OTHER_DIM } mark;
    bool has_interval;
    enum { UI_NO_BAR, UI_BAR_OF_LARGEST, UI_BAR_OF_ONE, UI_SPREAD } bar;
    int width; /* the mark needs none: it stands in the gap */
} ui_decoration;

ui_decoration ui_decoration_of(const ui_pane *pane, size_t column);
/* `room` starts right after the number, and reaches the pane's edge. */
void ui_draw_decoration(ui_app *app, const ui_pane *pane, size_t row, const ui_decoration *decoration,
                        ds_cell_area room, ui_role role);

#endif
