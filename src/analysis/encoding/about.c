#include <string.h>

#include "analysis/needs.h"

static bool refine(const ds_study *study, const ds_request *request, ds_inputs *inputs, ds_arena *arena,
                   ds_error *err)
{
    (void)study, (void)arena, (void)err;
    bool from_dims = strcmp(ds_request_text(request, "from"), "dims") == 0;
    inputs->needs |= from_dims ? DS_INPUT_FIT : DS_INPUT_FEATURES;
    return true;
}

const ds_analysis ds_analysis_encoding = {
    .name = "encoding",
    .question = DS_QUESTION_BRAINS,
    .is_main = true,
    .paper = DS_MAHNER_2026,
    .group = "biology",
    .method = 2,
    .is_long = true,
    .summary = "prediction of neural responses",
    .details =
        "Ridge regression from a model's dimensions to each site, and from their universal and specific "
        "half: 5 folds, the penalty by leave-one-out from 20 steps between 1e-2 and 1e6. The score is "
        "Pearson's r of the pooled held-out predictions, averaged over sites. Intervals come from "
        "resampling images. With --from features, the predictors are the features' 300 leading principal "
        "components, and no fit is needed.",
    .options = DS_OPTIONS(
        {"from", "dims|features", "what to predict from", .fallback = "dims"},
        {"recording", "NAME", "only the recordings of this name, import, subject or region"},
        {"folds", "images|runs", "what to deal into folds", .fallback = "images"},
        {"reliability", "R", "leave out sites that are no more reliable", .fallback = "0.3", .least = -1,
         .most = 1},
        {"against", "MODEL", "give differences from this model, not from the best"}, DS_OPTION_SEED),
    .needs = DS_INPUT_RECORDINGS,
    .uses = DS_INPUT_SCORES,
    .least_models = 1,
    .refine = refine,
};
