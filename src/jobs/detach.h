/* A worker that outlives whoever started it. For the engine. */
#ifndef DIMSCOPE_JOBS_DETACH_H
#define DIMSCOPE_JOBS_DETACH_H

#include "store/job.h"

/* Starts `dimscope-worker jobs work ID`, and hands it `life`, which is closed here either way. */
bool ds_job_detach(const ds_store *store, uint64_t id, int life, ds_error *err);
/* In that worker: lowers its priority, and returns the life that it was handed, or -1. */
int ds_job_settle_in(void);

#endif
