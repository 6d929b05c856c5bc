/* The loadings of the images beyond the core: for each, the non-negative least squares fit to its
 * similarities with the anchors. */
#ifndef DIMSCOPE_SOLVER_PLACING_H
#define DIMSCOPE_SOLVER_PLACING_H

#include "solver/operator.h"

/* Fills the rows from DS_CORE on of `count` matrices, which have the core's. `work` is for the meter. */
bool ds_place_images(const ds_operator *kernel, size_t count, const ds_panels *w, double work, ds_error *err);

#endif
