/* One set of drawing calls, for pixels or for SVG. Running out of memory shows when it is finished. */
#ifndef DIMSCOPE_RENDER_CANVAS_H
#define DIMSCOPE_RENDER_CANVAS_H

#include "render/font.h"

typedef struct {
    ds_font *font;
    double width, height; /* in the units of the calls below: points, in an SVG */
    double scale;         /* pixels to a unit; 0 for an SVG */
    ds_picture picture;
    ds_buffer svg;
} ds_canvas;

typedef struct {
    uint32_t rgb;
    double opacity;
} ds_paint;

typedef enum { DS_ANCHOR_START, DS_ANCHOR_MIDDLE, DS_ANCHOR_END } ds_anchor;

typedef struct {
    double size;
    ds_anchor anchor;
    uint32_t rgb;
    double room; /* longer text is cut and ends with an ellipsis; 0 is no limit */
    bool turned; /* it reads upwards */
} ds_text_style;

/* Fails if so many pixels cannot be drawn. */
bool ds_canvas_check_size(double across, double down, ds_error *err);
/* White, with its pixels in `arena`. */
bool ds_canvas_start(ds_canvas *canvas, ds_font *font, double width, double height, double scale,
                     ds_arena *arena, ds_error *err);
/* Ends every started canvas, and appends its PNG or SVG file, with the notes, to `out`. */
bool ds_canvas_finish(ds_canvas *canvas, const ds_picture_note *notes, size_t note_count, ds_buffer *out,
                      ds_error *err);

/* Its edges fall on pixels, so that neighbours leave no seam. */
void ds_canvas_box(ds_canvas *canvas, ds_region box, ds_paint paint);
enum { DS_MAX_CORNERS = 80 };
void ds_canvas_polygon(ds_canvas *canvas, const ds_xy *corners, size_t count, ds_paint paint);
/* A ring of that thickness or, for 0, a disc. */
void ds_canvas_circle(ds_canvas *canvas, ds_xy centre, double radius, double thickness, ds_paint paint);
void ds_canvas_line(ds_canvas *canvas, const ds_xy *points, size_t count, double thickness, ds_paint paint);
/* An opaque picture, a pixel to a unit, on a canvas whose scale is 1 or 0. An SVG holds it as a JPEG. */
bool ds_canvas_picture(ds_canvas *canvas, ds_xy corner, const ds_picture *picture, ds_error *err);
/* `at` is on the baseline. Any text is safe. */
void ds_canvas_text(ds_canvas *canvas, ds_xy at, const char *text, ds_text_style style);
/* The same, but text that is a little too long for its room is made smaller. Takes NULL. */
void ds_canvas_text_within(ds_canvas *canvas, ds_xy at, const char *text, ds_text_style style);

/* Appends any text as the content of an element or quoted attribute, in XML or HTML. */
void ds_markup_text(ds_buffer *out, const char *text);

#endif
