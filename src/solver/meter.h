/* Turns work that was done into progress, when the work that is left can only be guessed. */
#ifndef DIMSCOPE_SOLVER_METER_H
#define DIMSCOPE_SOLVER_METER_H

#include "dimscope/base/progress.h"

/* Work is in the units of solver/plan.h. */
typedef struct {
    const ds_progress *progress;
    const char *activity;
    double expected, done;
} ds_meter;

/* Fails if the work was cancelled. A NULL meter counts nothing. */
bool ds_meter_spend(ds_meter *meter, double work, ds_error *err);
/* Corrects the guess of the work left, without moving the progress shown. */
void ds_meter_expect(ds_meter *meter, double work);

#endif
