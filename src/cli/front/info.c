#include "study/info.h"
#include "cli/call.h"

static bool info(ds_call *call, ds_error *err)
{
    const ds_study *study = ds_call_study(call, DS_READ, err);
    if (!study)
        return false;
    if (!call->operand_count)
        return ds_call_print(call, ds_store_info_table(study, &call->arena, err), err);
    const ds_model *model = ds_study_model(study, call->operands[0], err);
    return model && ds_call_print(call, ds_model_info_table(study, model, &call->arena, err), err);
}

const ds_command ds_command_info = {
    .operands = "[MODEL]",
    .most = 1,
    .options = (const ds_option[]){DS_OPTION_RANK, DS_OPTION_FORMAT, {0}},
    .run = info,
};
