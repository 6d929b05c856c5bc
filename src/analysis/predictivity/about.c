#include "analysis/needs.h"
#include "store/behavior.h"
#include "store/recording.h"

static bool refine(const ds_study *study, const ds_request *request, ds_inputs *inputs, ds_arena *arena,
                   ds_error *err)
{
    if (!ds_refine_groups(study, request, inputs, arena, err))
        return false;

    ds_key *keys;
    size_t recordings = 0;
    size_t trials = 0;
    if (!ds_record_keys(study->store, &ds_recording_type, arena, &keys, &recordings, err))
        return false;
    if (!ds_record_keys(study->store, &ds_behavior_type, arena, &keys, &trials, err))
        return false;

    if (!recordings && !trials)
        ds_lack(inputs, "a recording or behavior", "import neural FILE");
    return true;
}

const ds_analysis ds_analysis_predictivity = {
    .name = "predictivity",
    .question = DS_QUESTION_BRAINS,
    .paper = DS_LINDSEY_2024,
    .group = "factors",
    .method = 3,
    .is_long = true,
    .summary = "which metrics go with brain and behavior",
    .details =
        "Spearman's rho, across networks, of each metric of `factorization` with each score of `encoding "
        "--from features`, `rsa` and `behavior`, tested by permuting networks against the strongest of a "
        "score's metrics (--as-published: a bootstrap of each). The combined regression adds the metric to "
        "the accuracy of `decoding`, and is tested on a fifth of the networks in 100 splits.",
    .options =
        DS_OPTIONS(DS_OPTION_LABELS, DS_OPTION_VARIANCE, DS_OPTION_SHUFFLES, DS_OPTION_LAST, DS_OPTION_SEED),
    .needs = DS_INPUT_FEATURES,
    .uses = DS_GROUP_INPUTS | DS_INPUT_BEHAVIOR,
    .least_models = 3,
    .refine = refine,
};
