/* What the files of compute share. */
#ifndef DIMSCOPE_PIPELINE_COMPUTE_PRIVATE_H
#define DIMSCOPE_PIPELINE_COMPUTE_PRIVATE_H

#include "dimscope/pipeline/compute.h"

/* The recipe points into the options. */
ds_fit_recipe ds_recipe_of(const ds_fit_options *options);
uint64_t ds_options_hash(const ds_fit_options *options);

/* `again` of a ds_match_request on this study, in `arena`. */
bool *ds_plan_again_flags(const ds_compute_plan *plan, const ds_study *study, ds_arena *arena, ds_error *err);

/* Sets *unfit if the fault lies with the model's features, and other models need not suffer from it. */
bool ds_model_work_run(const ds_study *study, const ds_model_work *work, ds_pool *pool,
                       const ds_progress *progress, bool *unfit, ds_error *err);

#endif
