#include "analysis/needs.h"

const ds_analysis ds_analysis_holdout = {
    .name = "holdout",
    .question = DS_QUESTION_ROBUST,
    .group = "validity",
    .method = 1,
    .is_long = true,
    .only_on_request = true,
    .summary = "which rank predicts hidden pairs",
    .details =
        "Hides a fifth of the pairs of a model's kernel, fits each rank to the others, and predicts the "
        "hidden "
        "ones; five times, so that each pair is hidden once. The error is a share of the pairs' variance: 1 "
        "is "
        "no better than their mean. It needs no fit, and changes none.\n\n"
        "Noisy data, such as judgements, have a best rank. A network's kernel has no noise, so its error may "
        "fall at every rank; then choose by stability.",
    .options =
        DS_OPTIONS({"ranks", "LIST", "such as 5,10,20 (default: 2 to 30, and to 50 from 400 images up)"},
                   {"alpha", "A", "the bandwidth, except for similarities (default: the fit's, else 0.5)",
                    .least = 0.01, .most = 100},
                   {"images", "N", "of features, use a sample of this many; a matrix is used whole",
                    .fallback = "400", DS_WHOLE(10, 30000)},
                   DS_OPTION_SEED),
    .needs = DS_INPUT_KERNEL,
};
