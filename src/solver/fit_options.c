#include "dimscope/method/fit_options.h"

ds_fit_options ds_fit_defaults(void)
{
    return (ds_fit_options){
        .rank = 50,
        .seeds = 5,
        .solver = DS_SOLVER_FAST,
        .alpha_count = 8,
        .alphas = {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0},
        .may_skip = true,
    };
}

static bool check_alphas(const ds_fit_options *options, ds_error *err)
{
    /* Beyond these the kernel is the identity, or constant, to the precision of float32. */
    const double smallest = 0.001, largest = 100;

    if (options->alpha_count < 1 || options->alpha_count > DS_MAX_ALPHAS)
        return ds_fail_usage(err, "--alpha takes 1 to %d values", DS_MAX_ALPHAS);

    for (size_t i = 0; i < options->alpha_count; i++) {
        double alpha = options->alphas[i];
        if (!(alpha >= smallest && alpha <= largest))
            return ds_fail_usage(err, "--alpha %g is outside %g to %g (the paper uses 0.1 to 1)", alpha,
                                 smallest, largest);

        for (size_t j = 0; j < i; j++)
            if (options->alphas[j] == alpha)
                return ds_fail_usage(err, "--alpha lists %g twice", alpha);
    }
    return true;
}

bool ds_fit_options_check(const ds_fit_options *options, size_t images, ds_error *err)
{
    if (options->rank >= images)
        return ds_fail(err, "rank %zu is not below the number of images, %zu; choose a smaller --rank",
                       options->rank, images);
    if (options->rank < 1 || options->rank > DS_MAX_RANK)
        return ds_fail_usage(err, "--rank must be from 1 to %d", DS_MAX_RANK);
    if (options->seeds < 1 || options->seeds > DS_MAX_SEEDS)
        return ds_fail_usage(err, "--seeds must be from 1 to %d", DS_MAX_SEEDS);

    if (!check_alphas(options, err))
        return false;
    if (options->seeds == 1 && options->alpha_count > 1)
        return ds_fail_usage(err, "one seed has no stability by which to choose a bandwidth; "
                                  "give a single --alpha, or at least 2 --seeds");
    return true;
}
