/* Which images a dimension's grid shows. */
#ifndef DIMSCOPE_STUDY_GRID_H
#define DIMSCOPE_STUDY_GRID_H

#include "study/study.h"

typedef enum {
    DS_NO_CAP,
    /* The paper's, unless that would hide the dimension: it is loosened until each image has at least half
     * the loading of the one that would stand in its place with no cap. */
    DS_FITTING_CAP,
    DS_PAPER_CAP, /* one image of each category, or as few as fill the grid */
} ds_cap_rule;

typedef struct {
    ds_top_list top;
    size_t cap; /* per category; 0 for none */
    bool loosened;
} ds_grid;

/* `shown` is how many of its 64 images will be looked at. */
bool ds_study_grid(const ds_study *study, ds_address dim, ds_cap_rule rule, size_t shown, ds_grid *grid,
                   ds_error *err);
/* With the fitting cap, of any loadings: one for each image. */
bool ds_grid_of_loadings(const float *loadings, const ds_images_record *images, size_t shown, ds_grid *grid,
                         ds_error *err);

/* "at most 3 per category" or "no cap per category". Empty in a study without categories. */
ds_short_text ds_cap_text(const ds_study *study, const ds_grid *grid);
/* For a caption: two digits, or all of those before the point. */
ds_short_text ds_loading_text(double loading);

/* The cap keeps like pictures of one category from filling a grid. Each text says something of its own. */
bool ds_grids_are_capped(const ds_images_record *images);

#endif
