/* What a list draws after a number: a bar, an interval, or the mark of a dimension that does not recur. */
#ifndef DIMSCOPE_TUI_PANE_DECORATION_H
#define DIMSCOPE_TUI_PANE_DECORATION_H

#include "tui/app.h"

/* The cells that the table's column needs for it. The mark needs none: it stands in the gap. */
int ui_decoration_width(const ui_pane *pane, size_t column);
/* `room` starts right after the number, and reaches the pane's edge. */
void ui_draw_decoration(ui_app *app, const ui_pane *pane, size_t row, size_t column, ds_cell_area room,
                        ui_role role);

#endif
