/* The models of each network, in order. */
#ifndef DIMSCOPE_ANALYSIS_TRAJECTORY_STEPS_H
#define DIMSCOPE_ANALYSIS_TRAJECTORY_STEPS_H

#include "analysis/run.h"

typedef struct {
    size_t m;          /* among the run's models */
    const char *label; /* its checkpoint, its layer or its name; no two in a track are equal */
} ds_step;

/* A network or, where several of its layers were taken at each checkpoint, one layer of it. */
typedef struct {
    const char *name;
    bool of_checkpoints;
    size_t count; /* at least 2 */
    ds_step *steps;
} ds_track;

/* Reads --network and --along. */
ds_track *ds_run_tracks(ds_run *run, size_t *count);

#endif
