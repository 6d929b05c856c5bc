/* The pictures of a single-page report: each dimension's grid, within a room that all share. */
#ifndef DIMSCOPE_EXPORT_REPORT_PICTURES_H
#define DIMSCOPE_EXPORT_REPORT_PICTURES_H

#include "export/page.h"

/* A small JPEG is in good part its header, which all share. So each is kept in base64, without the
 * characters that it has in common with the first. */
typedef struct {
    size_t shared;    /* the number of those characters */
    const char *rest; /* NULL if no grid shows the image, and "" if it has no picture */
} ds_page_jpeg;

typedef struct {
    size_t grid_count;
    ds_top_list *grids; /* of all dimensions, model by model */
    size_t tiles;       /* shown of each grid */
    size_t side;        /* in pixels */
    bool is_reduced;    /* for want of room */
    const char *first;
    ds_page_jpeg *jpegs; /* per image */
} ds_page_pictures;

/* Where the room is short, pictures get smaller, and then grids shorter. */
bool ds_page_choose_pictures(ds_page *page, ds_page_pictures *pictures, const ds_progress *progress,
                             ds_arena *arena, ds_error *err);

#endif
