/* A result's charts and tables, as the panes of its view. */
#ifndef DIMSCOPE_TUI_VIEW_RESULT_PANES_H
#define DIMSCOPE_TUI_VIEW_RESULT_PANES_H

#include "tui/view/view.h"

/* The charts and tables have the panes before these. */
enum { UI_RESULT_PREVIEW = UI_HEADING - 1, UI_RESULT_ABOUT = UI_RESULT_PREVIEW - 1 };

/* `stale_from` is as in ui_content. */
bool ui_fill_result_panes(ui_view *view, const ds_analysis *analysis, const ds_result *result,
                          uint64_t stale_from, ds_error *err);
void ui_lay_out_result(ui_view *view, ds_cell_area area);

#endif
