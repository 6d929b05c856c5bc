/* What work may use of the machine when the user has not said, and how long it has yet to go. */
#ifndef DIMSCOPE_JOBS_ALLOWANCE_H
#define DIMSCOPE_JOBS_ALLOWANCE_H

#include <stddef.h>
#include <stdint.h>

#include "dimscope/base/error.h"

/* Most of what the machine allows. Fails if the threads leave no address space at all. */
bool ds_default_memory(size_t threads, uint64_t *bytes, ds_error *err);

/* From the pace so far and the estimate for the whole, which may be 0. NaN while it is too early to say. */
double ds_seconds_left(double fraction, double elapsed, double estimate);

#endif
