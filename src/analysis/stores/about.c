#include "analysis/needs.h"
#include "store/last_write.h"

static bool refine(const ds_study *study, const ds_request *request, ds_inputs *inputs, ds_arena *arena,
                   ds_error *err)
{
    (void)study, (void)arena, (void)err;
    const char *other = ds_request_text(request, "with");
    if (other)
        inputs->other = ds_store_last_write(other);

    inputs->never_reused = true;
    return true;
}

const ds_analysis ds_analysis_stores = {
    .name = "stores",
    .question = DS_QUESTION_ROBUST,
    .paper = DS_MAHNER_2026,
    .group = "validity",
    .method = 3,
    .summary = "agreement with another store's images",
    .details =
        "Spearman's rho of U here and in another store, over the networks that have the same name in "
        "both, tested as in `ranks`. The other store is read at this rank or, if it lacks that, at its "
        "default. Any write to it makes the result stale.",
    .options = DS_OPTIONS({"with", "STORE", "the other store", .required = true}),
    .needs = DS_INPUT_SCORES,
    .least_models = 3,
    .refine = refine,
};
