#include "analysis/needs.h"

const ds_analysis ds_analysis_ranks = {
    .name = "ranks",
    .question = DS_QUESTION_ROBUST,
    .is_main = true,
    .paper = DS_MAHNER_2026,
    .group = "validity",
    .method = 3,
    .summary = "agreement between ranks",
    .details = "Spearman's rho of U at this rank and at each other one, over the networks that have both. "
               "Its p is the larger of two: from permuting the networks, and from a test that they differ by "
               "more than the noise of single matches.",
    .options = DS_NO_OPTIONS,
    .needs = DS_INPUT_SCORES | DS_INPUT_OTHER_RANKS,
    .least_models = 3,
};
