#include "compute/project.h"

#include <math.h>

#include "compute/compute.h"
#include "method/projection.h"

static bool fail_without_sigma(const ds_model *model, ds_error *err)
{
    bool lacks_alpha = isnan(model->fit->alpha);
    return ds_fail(err,
                   "%s was imported, and its kernel's width is unknown; `dimscope compute %s --stage %s` %s",
                   model->name, model->name, lacks_alpha ? "symnmf" : "kernel",
                   lacks_alpha ? "fits it anew" : "finds it");
}

static bool check(const ds_study *study, const ds_model *model, size_t columns, const char *origin,
                  ds_error *err)
{
    if (!ds_study_need_fit(study, model, err))
        return false;
    if (model->input && !model->features)
        return ds_fail(err, "%s is a matrix of pairs, so it has no features to compare new pictures with",
                       model->name);
    if (!model->features)
        return ds_fail(err, "%s has no features to compare new pictures with; see `dimscope import features`",
                       model->name);

    if (model->fit_stale)
        return ds_fail(err, "the fit of %s is stale; run `dimscope compute`", model->name);
    if (isnan(ds_model_sigma(model)))
        return fail_without_sigma(model, err);

    if (columns != model->features->columns)
        return ds_fail(
            err, "%s has %zu columns, but %s was fitted on %zu; use the same network, layer and pooling",
            origin, columns, model->name, model->features->columns);
    return true;
}

double *ds_model_project(const ds_study *study, const ds_model *model, const ds_feature_source *fresh,
                         const char *origin, ds_pool *pool, const ds_progress *progress, ds_arena *arena,
                         ds_error *err)
{
    if (!check(study, model, fresh->columns, origin, err))
        return NULL;

    ds_arena scratch = {0};
    ds_stored_features fitted = {study->store, model->features};
    ds_projection projection = {ds_stored_features_source(&fitted),
                                ds_fit_read(study->store, model->fit, 0, &scratch, err), model->fit->width,
                                ds_model_sigma(model)};

    double *loadings = NULL;
    if (projection.w)
        loadings = ds_project(&projection, fresh, pool, progress, arena, err);
    ds_arena_free(&scratch);
    return loadings;
}

double *ds_model_project_scenes(const ds_study *study, const ds_model *model, ds_pool *pool,
                                const ds_progress *progress, ds_arena *arena, ds_error *err)
{
    ds_stored_features scenes = {study->store, model->scene_features};
    ds_feature_source fresh = ds_stored_features_source(&scenes);
    return ds_model_project(study, model, &fresh, scenes.features->source, pool, progress, arena, err);
}
