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
    .method = 4,
    .is_long = true,
    .summary = "prediction of neural responses",
    .details =
        "Ridge regression from a model's dimensions to each site, with the penalty by leave-one-out from 20 "
        "steps between 1e-2 and 1e6. The score is the mean of each fold's held-out r, averaged over sites. "
        "Folds hold whole runs if those are known. The universal half of the dimensions is tested against "
        "the specific half, with halves by the variance of loadings as a control. Tests and intervals "
        "resample the images for all models at once. With --from features, the predictors are the features' "
        "300 leading principal components, and no fit is needed.\n\nAs published, there are 5 folds of "
        "images, r is of their pooled predictions, and the halves have a paired t test over models.",
    .options = DS_OPTIONS(
        {"from", "dims|features", "what to predict from", .fallback = "dims"},
        {"recording", "NAME", "only the recordings of this name, import, subject or region"},
        {"folds", "images|runs", "what to deal into folds (default: runs, if they are known)"},
        {"reliability", "R", "leave out sites that are no more reliable", .fallback = "0.3", .least = -1,
         .most = 1},
        {"against", "MODEL", "give differences from this model, not from the best"}, DS_OPTION_SEED),
    .needs = DS_INPUT_RECORDINGS,
    .uses = DS_INPUT_SCORES,
    .least_models = 1,
    .refine = refine,
};
