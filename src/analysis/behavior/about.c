#include "analysis/needs.h"

const ds_analysis ds_analysis_behavior = {
    .name = "behavior",
    .question = DS_QUESTION_BRAINS,
    .paper = DS_LINDSEY_2024,
    .group = "biology",
    .method = 2,
    .is_long = true,
    .summary = "agreement with object recognition: I1 and I2",
    .details = "Pearson's r between the subjects' d' and that of logistic regression on a model's features, "
               "for each image (I1) and for each image and distractor (I2). Images without trials train the "
               "classifier; if an object has fewer than two, it is cross-validated. Tests and intervals "
               "resample the images, for these objects.",
    .options = DS_NO_OPTIONS,
    .needs = DS_INPUT_FEATURES | DS_INPUT_CATEGORIES | DS_INPUT_BEHAVIOR,
    .uses = DS_INPUT_SCORES,
    .least_models = 1,
};
