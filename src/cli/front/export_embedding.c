#include "cli/front/export.h"

static bool run(ds_call *call, ds_error *err)
{
    if (!ds_call_study(call, DS_READ, err))
        return false;

    const ds_model *model = ds_study_model(call->study, call->operands[0], err);
    if (!model)
        return false;
    return ds_export_embedding(ds_call_export(call), model, ds_call_text(call, "output"), err);
}

const ds_command ds_command_export_embedding = {
    .operands = "MODEL",
    .least = 1,
    .most = 1,
    .details =
        "Writes W as float32. Its rows are in the order of `dimscope list images`, and column K is the "
        "dimension MODEL:K.",
    .options = (const ds_option[]){{"output", "PATH", "write here (default: MODEL.w.npy)", 'o'},
                                   DS_OPTION_RANK,
                                   {0}},
    .run = run,
};
