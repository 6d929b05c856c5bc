/* Ten features of ±1 on unit axes. The last two are the targets, and only their axes are not orthogonal. */
#ifndef DIMSCOPE_METHOD_SIMULATION_H
#define DIMSCOPE_METHOD_SIMULATION_H

#include "base/random.h"
#include "dimscope/base/error.h"

enum { DS_MOST_EXAMPLES = 64 };

typedef struct {
    double alignment; /* the cosine between the targets' axes */
    double noise;     /* the deviation of the Gaussian noise on each unit */
    size_t examples;  /* positive ones to train on, and as many negative */
} ds_simulation;

/* Call it first, on one thread: it silences liblinear, and fails in a build without that. */
bool ds_simulation_prepare(ds_error *err);
/* Trains a linear support vector machine for each target, and gives their mean accuracy on new examples. */
double ds_simulation_accuracy(const ds_simulation *simulation, ds_random *random);
/* The metrics of method/factorization.h without noise, grouped by one target while only the other varies. */
bool ds_simulation_metrics(double alignment, double *metrics, ds_error *err);

#endif
