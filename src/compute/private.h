/* What the files of compute share. */
#ifndef DIMSCOPE_COMPUTE_PRIVATE_H
#define DIMSCOPE_COMPUTE_PRIVATE_H

#include "compute/compute.h"

/* The recipe points into the options. */
ds_fit_recipe ds_recipe_of(const ds_fit_options *options);

/* `again` of a ds_match_request on this study, in `arena`. */
bool *ds_plan_again_flags(const ds_compute_plan *plan, const ds_study *study, ds_arena *arena);

/* Sets *unfit if the fault lies with the model's features, and other models need not suffer from it. */
bool ds_model_work_run(const ds_study *study, const ds_model_work *work, ds_pool *pool,
                       const ds_progress *progress, bool *unfit, ds_error *err);

/* Whether the model has an imported embedding of a known α, and features that it is not yet measured on. */
bool ds_imported_is_unmeasured(const ds_model *model);
ds_workload ds_imported_workload(const ds_model *model, size_t threads, uint64_t memory);
/* Gives σ and ΔR² to each such embedding whose kernel stage is up to date. */
bool ds_imported_measure(const ds_study *study, uint64_t memory, ds_pool *pool, const ds_progress *progress,
                         ds_error *err);

#endif
