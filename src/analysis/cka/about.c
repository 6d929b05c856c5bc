#include "analysis/needs.h"

const ds_analysis ds_analysis_cka = {
    .name = "cka",
    .question = DS_QUESTION_SHARED,
    .paper = DS_MAHNER_2026,
    .group = "validity",
    .method = 2,
    .is_long = true,
    .summary = "kernel alignment with the other models",
    .details =
        "Centred kernel alignment of RBF kernels on the features, with sigma the median distance. The "
        "estimator is the unbiased one, which gives 0 by chance; the paper's is biased upwards. A model's "
        "score is the mean over the other networks, and its relation to U is tested as in `ranks`.",
    .options = DS_OPTIONS({"images", "N", "with more images than this, use a sample of this many",
                           .fallback = "2000", DS_WHOLE(4, 1e6)},
                          DS_OPTION_SEED),
    .needs = DS_INPUT_FEATURES,
    .uses = DS_INPUT_SCORES,
    .least_models = 2,
};
