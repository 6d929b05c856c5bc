/* The request for a model's heat maps, which `export grid --heat` and the explorer make. */
#ifndef DIMSCOPE_JOBS_KINDS_HEAT_H
#define DIMSCOPE_JOBS_KINDS_HEAT_H

#include "jobs/request.h"
#include "study/study.h"

typedef struct {
    uint64_t model;
    const char *root; /* NULL, or where the pictures have moved to */
} ds_heat_job;

extern const ds_job_form ds_heat_form;

ds_job_request ds_heat_job_new(const ds_model *model, const char *root, ds_arena *arena);

#endif
