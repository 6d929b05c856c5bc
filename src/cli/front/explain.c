/* `explain`: the evidence on one dimension. */
#include "meaning/explain.h"

#include "cli/call.h"
#include "study/names.h"

static void introduce(ds_call *call, ds_address dim)
{
    const ds_study *study = call->study;
    ds_note(call->progress, "%s:%zu: %s", dim.model->name, dim.dim,
            ds_explain_name(study, dim, &call->arena));

    if (ds_model_awaits_names(study, dim.model))
        ds_warn(call->progress, "its evidence is missing or stale; run `dimscope compute --rank %zu`",
                study->rank);
    else if (!dim.model->meaning)
        ds_note(call->progress, "the study has no labels, pictures or words to explain it by");
    else if (ds_name_of(study, dim).text == ds_unclear)
        ds_note(call->progress, "no term both reaches r = %.1f and beats shuffled images", DS_LEAST_STRENGTH);
}

static bool run(ds_call *call, ds_error *err)
{
    const ds_study *study = ds_call_study(call, DS_READ, err);
    ds_address dim;
    if (!study || !ds_address_parse_dim(study, call->operands[0], &dim, err))
        return false;

    introduce(call, dim);
    return ds_call_print(call, ds_explanation_table(study, dim, &call->arena, err), err);
}

const ds_command ds_command_explain = {
    .operands = "MODEL:K",
    .least = 1,
    .most = 1,
    .details = "Lists the categories, labels, looks and words that correlate best with the dimension's "
               "loadings. Then come the share of its variance that look explains, the further share that "
               "meaning (categories and words) does, and the dimensions that are most like it at the model's "
               "other ranks.\n\n"
               "  dimscope explain resnet18:3",
    .options = (const ds_option[]){DS_OPTION_RANK, DS_OPTIONS_TABLE, {0}},
    .run = run,
};
