/* A plot in character cells, and the way back from a cell to its marks and rows. */
#ifndef DIMSCOPE_RENDER_CELL_CHART_H
#define DIMSCOPE_RENDER_CELL_CHART_H

#include "chart/plot.h"
#include "render/cells.h"

/* Where a plot was drawn. */
typedef struct {
    const ds_plot *plot;
    ds_cell_area area; /* inside the axes; its width is 0 if there was no room to draw */
} ds_chart_frame;

/* Fills blank cells with the note, legend, axes and marks. The title is left to the caller's border. */
bool ds_cells_chart(ds_cells *cells, const ds_plot *plot, ds_chart_frame *frame, ds_error *err);

/* The cells that a mark covers: show them in reverse video for a cursor. */
ds_cell_area ds_frame_mark_area(const ds_chart_frame *frame, size_t mark);
/* The mark nearest to a cell, or DS_NONE if there are none. */
size_t ds_frame_nearest(const ds_chart_frame *frame, int x, int y);
/* The next mark in a direction (dx or dy is -1 or 1; dy = 1 is down), or `mark` itself if there is none. */
size_t ds_frame_step(const ds_chart_frame *frame, size_t mark, int dx, int dy);
/* What a cursor on the mark stands for: its rows and, for a point, those of all points in its cell.
 * They are in `arena`, or are the plot's own. */
bool ds_frame_rows(const ds_chart_frame *frame, size_t mark, ds_selection *rows, ds_arena *arena,
                   ds_error *err);
/* The data's range under some cells, for ds_plot_rows_in and ds_chart_zoom. */
ds_extent ds_frame_region(const ds_chart_frame *frame, ds_cell_area area);

#endif
