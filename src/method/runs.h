/* The runs of a recording. Responses drift from one run to the next, and a model that can tell the runs'
 * images apart must not get credit for that. */
#ifndef DIMSCOPE_METHOD_RUNS_H
#define DIMSCOPE_METHOD_RUNS_H

#include <stdint.h>

#include "dimscope/base/memory.h"

/* With this many, runs can be what is resampled. With fewer, their offsets have to be kept out of a score. */
enum { DS_MANY_RUNS = 20 };

typedef struct {
    size_t count;     /* of those that have rows; 0 if they are not known */
    uint32_t *of_row; /* numbered in order of appearance */
    size_t *sizes;
    size_t rows;
} ds_runs;

/* Each entry of `run_of` is below `run_count`, which is 0 if runs are not known. */
bool ds_runs_make(ds_runs *runs, const uint32_t *run_of, size_t run_count, size_t rows, ds_arena *arena,
                  ds_error *err);
/* Whether enough is left when any one run is set aside. */
bool ds_runs_can_be_held_out(const ds_runs *runs);
/* Shifts each run's responses (rows × sites) so that their mean is that of all. */
bool ds_runs_level(const ds_runs *runs, double *responses, size_t sites, ds_error *err);

#endif
