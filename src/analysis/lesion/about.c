#include "analysis/needs.h"

const ds_analysis ds_analysis_lesion = {
    .name = "lesion",
    .question = DS_QUESTION_STANDING,
    .paper = DS_LINDSEY_2024,
    .group = "factors",
    .method = 2,
    .is_long = true,
    .summary = "decoding with factorization taken away",
    .details = "Turns the group means onto the leading axes of the variance within groups, which lowers "
               "factorization and keeps invariance, and decodes the group before and after.",
    .options = DS_OPTIONS(DS_OPTIONS_GROUPS, DS_OPTION_VARIANCE),
    .uses = DS_GROUP_INPUTS,
    .refine = ds_refine_groups,
};
