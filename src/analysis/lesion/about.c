#include "analysis/needs.h"

const ds_analysis ds_analysis_lesion = {
    .name = "lesion",
    .question = DS_QUESTION_STANDING,
    .paper = DS_LINDSEY_2024,
    .group = "factors",
    .method = 3,
    .is_long = true,
    .summary = "decoding with factorization taken away",
    .details =
        "Turns the group means onto the leading axes of the variance within groups, which lowers "
        "factorization and keeps invariance. What that does to the groups' separation is measured on "
        "pictures that did not choose the axes, and the real pictures are decoded with their groups that "
        "much closer. --as-published turns the pictures themselves, which lowers decoding of noise too.",
    .options = DS_OPTIONS(DS_OPTIONS_GROUPS, DS_OPTION_VARIANCE),
    .uses = DS_GROUP_INPUTS,
    .refine = ds_refine_groups,
};
