#include "analysis/needs.h"
#include "base/hash.h"

static bool refine(const ds_study *study, const ds_request *request, ds_inputs *inputs, ds_arena *arena,
                   ds_error *err)
{
    (void)request, (void)arena, (void)err;
    for (size_t m = 0; m < study->model_count; m++)
        if (ds_model_projects_scenes(&study->models[m]))
            inputs->other = ds_hash_text(inputs->other, study->models[m].name);

    if (!inputs->other)
        ds_lack(inputs, "a model with both a current fit of its features, and scenes",
                "import scenes TABLE FILE...");
    return true;
}

const ds_analysis ds_analysis_sensitivity = {
    .name = "sensitivity",
    .question = DS_QUESTION_MEANING,
    .group = "factors",
    .method = 2,
    .is_long = true,
    .summary = "what each dimension ignores, against universality",
    .details =
        "Extends each fit to the scenes, as `dimscope project` does. A parameter's share is the sum of "
        "squares of a dimension's loadings within its groups, over that of all the scenes. The shares also "
        "become columns of `list dims` and the explorer.",
    .options = DS_NO_OPTIONS,
    .needs = DS_INPUT_FEATURES | DS_INPUT_FIT | DS_INPUT_SCENES,
    .uses = DS_INPUT_SCORES,
    .least_models = 1,
    .refine = refine,
    .dim_suffix = "_share",
};
