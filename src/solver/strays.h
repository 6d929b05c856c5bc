/* A sketch cannot see a distinct group of images that has no landmark. Chance leaves one in 170 of the groups
 * with 0.2% of the images so. */
#ifndef DIMSCOPE_SOLVER_STRAYS_H
#define DIMSCOPE_SOLVER_STRAYS_H

#include "solver/distances.h"

/* Makes landmarks of a few rows of each such group in the core of a shuffled set, if it is further from them
 * than half the `median` distance. Any change of the order drops the kept tiles. */
bool ds_adopt_strays(ds_distances *distances, double median, ds_error *err);

#endif
