/* The request of `analyze`. A job that runs here leaves a ds_analysis_outcome as its outcome. */
#ifndef DIMSCOPE_JOBS_KINDS_ANALYSIS_H
#define DIMSCOPE_JOBS_KINDS_ANALYSIS_H

#include "analysis/analysis.h"
#include "jobs/request.h"

typedef struct {
    const char *name;
    const char *where; /* may be NULL */
    size_t setting_count;
    ds_setting *settings;
    bool again; /* even if the stored result holds */

    ds_buffer *packed; /* not stored: NULL, or takes the result in place of the store, at once */
} ds_analysis_job;

extern const ds_job_form ds_analysis_form;

/* It points into `request`. */
ds_job_request ds_analysis_job_new(const ds_request *request, bool again, ds_arena *arena);
/* The same, with its words, for a caller that has no command line to show. */
bool ds_analysis_job_at_rank(ds_job_request *job, const ds_request *request, size_t rank, ds_arena *arena,
                             ds_error *err);

#endif
