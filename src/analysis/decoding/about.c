#include "analysis/needs.h"

const ds_analysis ds_analysis_decoding = {
    .name = "decoding",
    .question = DS_QUESTION_STANDING,
    .paper = DS_LINDSEY_2024,
    .group = "factors",
    .method = 3,
    .is_long = true,
    .summary = "linear decoding of the scene or category",
    .details = "The accuracy with which a linear discriminant names a picture's group, in 5 folds. The "
               "interval and p of the highest accuracy allow for its being chosen.",
    .options = DS_OPTIONS(DS_OPTIONS_GROUPS),
    .uses = DS_GROUP_INPUTS,
    .refine = ds_refine_groups,
};
