/* What the frame of a figure shares with its marks. Lengths are in points. */
#ifndef DIMSCOPE_RENDER_FIGURE_MARKS_H
#define DIMSCOPE_RENDER_FIGURE_MARKS_H

#include "render/figure.h"

typedef struct {
    ds_canvas *canvas;
    const ds_plot *plot;
    double em, rule; /* the size of text and the thickness of an axis, which all other sizes follow */
    ds_region area;  /* inside the axes */
} ds_figure_frame;

/* Of two fractions of the axes, held to the area. */
ds_xy ds_figure_place(const ds_figure_frame *frame, double x, double y);

bool ds_figure_marks(const ds_figure_frame *frame, ds_arena *arena, ds_error *err);
/* With more points than this, none is named. */
enum { DS_MOST_NAMED = 200 };
/* Beside points of that radius, wherever a name covers no point, line or other name. */
void ds_figure_names(const ds_figure_frame *frame, double radius);
/* A series' entry in the legend. */
void ds_figure_swatch(const ds_figure_frame *frame, size_t series, ds_xy centre);

#endif
