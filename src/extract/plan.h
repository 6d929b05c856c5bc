/* Which models a request still lacks, and the passes that make them. */
#ifndef DIMSCOPE_EXTRACT_PLAN_H
#define DIMSCOPE_EXTRACT_PLAN_H

#include "extract/pass.h"

/* Start with {0}, and do not move it. */
typedef struct {
    ds_arena arena;
    ds_feed feed;
    ds_target target;
    size_t pass_count;
    ds_pass *passes;

    const ds_progress *progress; /* hears of the models that are skipped or redone */
    size_t name_count;
    const char **names; /* of all models, made already or not */
    size_t model_count;
    ds_model_record *models; /* the store's; none if the target is a folder */
} ds_extract_plan;

bool ds_extract_plan_make(ds_extract_plan *plan, ds_store *store, const ds_extract_request *request,
                          const ds_progress *progress, ds_error *err);
/* Also after a failure. */
void ds_extract_plan_free(ds_extract_plan *plan);

#endif
