/* Text and shapes on pixels, through FreeType. One thread at a time. */
#ifndef DIMSCOPE_RENDER_FONT_H
#define DIMSCOPE_RENDER_FONT_H

#include "format/picture.h"

typedef struct ds_font ds_font;

typedef struct {
    double x, y; /* y runs down */
} ds_xy;

/* $DIMSCOPE_FONT, or the font chosen at configure time. */
ds_font *ds_font_open(ds_error *err);
/* Takes NULL. */
void ds_font_close(ds_font *font);

/* `size` is the em, in any unit. */
double ds_font_width(ds_font *font, const char *text, double size);
/* How many bytes from the start of the text fit into `room`. */
size_t ds_font_fit(ds_font *font, const char *text, double size, double room);

/* `at` is the start of the baseline. Turned text reads upwards. */
void ds_font_draw(ds_font *font, ds_picture *picture, ds_xy at, const char *text, double size, bool turned,
                  ds_pixel color);

enum { DS_MAX_DRAWN_SIDE = 32000 /* pixels */ };
/* Antialiased. */
void ds_fill_polygon(ds_font *font, ds_picture *picture, const ds_xy *corners, size_t count, ds_pixel color);

#endif
