/* A plot as a figure for print. */
#ifndef DIMSCOPE_RENDER_FIGURE_H
#define DIMSCOPE_RENDER_FIGURE_H

#include "chart/plot.h"
#include "render/canvas.h"

typedef struct {
    double width, height; /* in millimetres; 0 is one journal column, or more if the categories need it */
    double font_size;     /* in points */
    double dpi;           /* of a PNG; 0 for an SVG */
} ds_figure_format;

enum { DS_DEFAULT_FONT_SIZE = 7, DS_DEFAULT_DPI = 600 };

/* Appends the file to `out`. Fails with DS_USAGE if the text leaves no room for the plot. */
bool ds_figure_draw(const ds_plot *plot, ds_figure_format format, ds_font *font, const ds_picture_note *notes,
                    size_t note_count, ds_buffer *out, ds_error *err);

#endif
