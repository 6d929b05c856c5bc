#include "analysis/needs.h"

const ds_analysis ds_analysis_cka = {
    .name = "cka",
    .question = DS_QUESTION_SHARED,
    .paper = DS_MAHNER_2026,
    .group = "validity",
    .method = 1,
    .is_long = true,
    .summary = "kernel alignment with the other models",
    .details =
        "Centred kernel alignment (the biased estimator) of RBF kernels on the features, with sigma the "
        "median distance. A model's score is the mean over the others.",
    .options = DS_OPTIONS({"images", "N", "with more images than this, use a sample of this many",
                           .fallback = "2000", DS_WHOLE(4, 1e6)},
                          DS_OPTION_SEED),
    .needs = DS_INPUT_FEATURES,
    .uses = DS_INPUT_SCORES,
    .least_models = 2,
};
