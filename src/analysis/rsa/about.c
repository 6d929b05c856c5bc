#include "analysis/needs.h"

const ds_analysis ds_analysis_rsa = {
    .name = "rsa",
    .question = DS_QUESTION_BRAINS,
    .is_main = true,
    .paper = DS_LINDSEY_2024,
    .group = "biology",
    .method = 4,
    .is_long = true,
    .summary = "representational similarity to recordings",
    .details = "Spearman's rho, over pairs of images, between the dot products of a model's features and "
               "those of a recording's sites. A dissimilarity matrix is compared with 1 - Pearson's r of the "
               "features. Recordings of one region in several subjects get a noise ceiling. Intervals, and "
               "differences between models, resample the images. If runs are known, only pairs from "
               "different runs count.\n\nAs published, runs are ignored.",
    .options = DS_OPTIONS({"similarity", "dot|correlation", "for recordings of sites", .fallback = "dot"},
                          {"images", "N", "with more images than this, use a sample of this many",
                           .fallback = "2000", DS_WHOLE(4, 1e6)},
                          {"against", "MODEL", "give differences from this model, not from the best"},
                          DS_OPTION_SEED),
    .needs = DS_INPUT_FEATURES | DS_INPUT_RECORDINGS,
    .uses = DS_INPUT_SCORES,
    .least_models = 1,
};
