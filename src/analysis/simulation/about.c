#include "analysis/needs.h"

const ds_analysis ds_analysis_simulation = {
    .name = "simulation",
    .question = DS_QUESTION_ROBUST,
    .paper = DS_LINDSEY_2024,
    .group = "factors",
    .method = 2,
    .summary = "what factorization does for a classifier",
    .details = "Ten random features of +1 or -1 lie on unit axes, which are orthogonal but for the last two. "
               "A linear support vector machine learns each of those two from 1 to 64 noisy examples of each "
               "class. It reads "
               "nothing from the store.",
    .options = DS_OPTIONS(
        {"noise", "SD", "of the Gaussian noise on each unit", .fallback = "0.5", .most = 100},
        {"draws", "N", "training sets for each point", .fallback = "100", DS_WHOLE(1, 1e4)}, DS_OPTION_SEED),
};
