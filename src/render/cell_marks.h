/* What the frame of a chart in cells shares with its marks. */
#ifndef DIMSCOPE_RENDER_CELL_MARKS_H
#define DIMSCOPE_RENDER_CELL_MARKS_H

#include "render/cell_chart.h"

enum { DS_DENSITY_LEVELS = 4 };

/* A place this near to the edge of a cell is on it, whichever way it was rounded. */
#define DS_CELL_SLACK 1e-6

/* How many points a cell needs for each shade; least[0] is 0 if no cell is shaded. */
typedef struct {
    size_t least[DS_DENSITY_LEVELS];
} ds_density_key;

/* In cells from the top left of the frame's area, and within a cell's width of it. */
double ds_frame_x(const ds_chart_frame *frame, double value);
double ds_frame_y(const ds_chart_frame *frame, double value);
/* The cell of that place, among `size` cells. */
int ds_cell_at(double place, int size);

ds_glyph ds_series_glyph(const ds_cells *cells, const ds_plot *plot, size_t series);
ds_glyph ds_scale_glyph(const ds_cells *cells, double fraction);
uint32_t ds_density_code(const ds_cells *cells, size_t level);

bool ds_cells_points(ds_cells *cells, const ds_chart_frame *frame, ds_density_key *key, ds_error *err);
/* Bars, boxes and tiles. */
bool ds_cells_shapes(ds_cells *cells, const ds_chart_frame *frame, ds_error *err);
/* A mark's interval, across whatever is drawn there. */
void ds_cells_interval(ds_cells *cells, const ds_chart_frame *frame, const ds_mark *mark, ds_ink ink);

#endif
