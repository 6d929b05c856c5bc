/* The loadings of new pictures on a model's dimensions. Worker only. */
#ifndef DIMSCOPE_COMPUTE_PROJECT_H
#define DIMSCOPE_COMPUTE_PROJECT_H

#include "dimscope/method/kernel.h"
#include "study/study.h"

/* fresh->rows × the fit's width, in `arena`. `origin` names the new features in messages. */
double *ds_model_project(const ds_study *study, const ds_model *model, const ds_feature_source *fresh,
                         const char *origin, ds_pool *pool, const ds_progress *progress, ds_arena *arena,
                         ds_error *err);
/* The same for the scenes, of which the model must have features. */
double *ds_model_project_scenes(const ds_study *study, const ds_model *model, ds_pool *pool,
                                const ds_progress *progress, ds_arena *arena, ds_error *err);

#endif
