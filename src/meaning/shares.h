/* How much of a dimension look explains, and how much more meaning does: the adjusted R² of its regression on
 * the measures of look, and the rise in that when the categories and the leading components of the
 * image-text model's features are added. Look goes first because both of those carry look too. */
#ifndef DIMSCOPE_MEANING_SHARES_H
#define DIMSCOPE_MEANING_SHARES_H

#include "meaning/candidates.h"

/* A regression on mixtures of the columns of x, with a mean for each group of images. */
typedef struct {
    size_t group_count;     /* 0: only the overall mean */
    uint32_t *group_of_row; /* no group is empty */
    double *group_sizes;
    size_t count;        /* of mixtures, which are orthonormal within the groups */
    double *mixtures;    /* count × columns */
    double *group_means; /* group_count × count: of the mixtures */
} ds_regression;

typedef struct {
    bool has_look, has_meaning;
    ds_regression look, both;
} ds_share_model;

bool ds_share_model_make(const ds_candidates *candidates, const ds_labelling *categories, ds_arena *arena,
                         ds_share_model *model, ds_error *err);

/* Sets the two shares of each of `dims`, from `y` and its correlations. A share is NaN without its source, or
 * with too few images for it. Threads may call it at once. */
bool ds_shares_measure(const ds_share_model *model, const ds_candidates *candidates, const float *y,
                       const ds_correlations *correlations, ds_dim_meaning *dims, ds_arena *scratch,
                       ds_error *err);

#endif
