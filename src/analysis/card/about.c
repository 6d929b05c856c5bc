#include "analysis/common/holders.h"
#include "analysis/needs.h"

static bool refine(const ds_study *study, const ds_request *request, ds_inputs *inputs, ds_arena *arena,
                   ds_error *err)
{
    (void)err;
    ds_need_scored_model(study, ds_request_text(request, "model"), inputs, arena);
    ds_use_presence_and_names(study, inputs);
    return true;
}

const ds_analysis ds_analysis_card = {
    .name = "card",
    .question = DS_QUESTION_STANDING,
    .is_main = true,
    .group = "atlas",
    .method = 3,
    .is_long = true,
    .summary = "one model's report card",
    .details =
        "Where a model stands among the reference set, the models nearest to it, the universal concepts "
        "that it lacks, and the dimensions that recur in it and that no other network holds, even in pieces. "
        "What is near a threshold is not claimed.",
    .options = DS_OPTIONS({"model", "MODEL", "the model to report on", .required = true}, DS_OPTION_CUT,
                          DS_OPTION_UNIVERSAL),
    .needs = DS_INPUT_SCORES,
    .uses = DS_INPUT_CATEGORIES,
    .least_models = 2,
    .refine = refine,
    .tables_first = true,
};
