#include <math.h>

#include "analysis/needs.h"
#include "base/hash.h"

static bool refine(const ds_study *study, const ds_request *request, ds_inputs *inputs, ds_arena *arena,
                   ds_error *err)
{
    (void)request, (void)arena, (void)err;

    /* A published embedding gains the measure later, and keeps its hash. */
    for (size_t m = 0; m < study->model_count; m++) {
        const ds_fit_record *fit = study->models[m].fit;
        if (fit && !isnan(fit->dims[0].delta_r2))
            inputs->other = ds_hash_bytes(inputs->other, &fit->dims[0].delta_r2, sizeof(double));
    }

    if (!inputs->other)
        ds_lack(inputs, "delta_r2, of a fit or a published embedding", "compute");
    return true;
}

const ds_analysis ds_analysis_importance = {
    .name = "importance",
    .question = DS_QUESTION_SHARED,
    .paper = DS_MAHNER_2026,
    .group = "content",
    .method = 2,
    .summary = "reconstruction against universality",
    .details =
        "Spearman's rho of u and delta R2, the explained variance that is lost without a dimension, pooled "
        "and within each model. Only models that have features can have delta R2.",
    .options = DS_NO_OPTIONS,
    .needs = DS_INPUT_FEATURES | DS_INPUT_SCORES,
    .least_models = 1,
    .refine = refine,
};
