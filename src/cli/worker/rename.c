#include "cli/call.h"
#include "study/upkeep.h"

static bool rename_model(ds_call *call, ds_error *err)
{
    const char *name = call->operands[0];
    const char *new_name = call->operands[1];
    if (!ds_upkeep_check_name(new_name, err))
        return false;

    if (!ds_call_store(call, DS_WRITE, err))
        return false;
    if (!ds_upkeep_rename_model(call->store, name, new_name, err))
        return false;

    ds_note(call->progress, "%s is now %s; `dimscope compute` brings the match up to date", name, new_name);
    return true;
}

const ds_command ds_command_rename = {
    .operands = "MODEL NAME",
    .least = 2,
    .most = 2,
    .details =
        "Fits and labels are kept. Scores become stale, since names order the pairs and seed the null.",
    .run = rename_model,
};
