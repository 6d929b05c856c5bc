/* A group of images that resembles no others pulls on no column once its loadings have shrunk to 0, so steps
 * find it only by the luck of the start. This gives it the column that is worth least. */
#ifndef DIMSCOPE_SOLVER_RESCUE_H
#define DIMSCOPE_SOLVER_RESCUE_H

#include "solver/panels.h"

/* Changes `w` only if a group explains more of FFᵀ than that column. The other columns then need some steps
 * to stand in for it. */
bool ds_rescue_group(ds_panels w, ds_panels factor, bool *rescued, ds_pool *pool, ds_error *err);

#endif
