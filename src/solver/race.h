/* When a bandwidth has lost the race on samples. Trials are compared after the same leg of their search. */
#ifndef DIMSCOPE_SOLVER_RACE_H
#define DIMSCOPE_SOLVER_RACE_H

#include "solver/trial.h"

/* The harmonic mean that a trial is heading for, or 0 if it is no mark for the others. */
double ds_race_mark(const ds_kernel_trial *trial);
/* `best` is the highest mark. */
bool ds_race_is_lost(const ds_kernel_trial *trial, double best);

#endif
