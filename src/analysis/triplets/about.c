#include "analysis/needs.h"

const ds_analysis ds_analysis_triplets = {
    .name = "triplets",
    .question = DS_QUESTION_BRAINS,
    .paper = DS_MAHNER_2026,
    .group = "biology",
    .method = 2,
    .is_long = true,
    .summary = "prediction of odd-one-out choices",
    .details =
        "The share of trials in which the pair that people left has the highest cosine; a tie counts as a "
        "guess. The universal half of the dimensions is tested against the specific half, with halves by the "
        "variance of loadings as a control. Tests and intervals resample the concepts and the trials for all "
        "models at once.\n\nAs published, a tie is wrong, and the halves have a paired t test over models.",
    .options = DS_NO_OPTIONS,
    .needs = DS_INPUT_FIT | DS_INPUT_TRIPLETS,
    .uses = DS_INPUT_SCORES,
    .least_models = 1,
};
