#include "cli/call.h"

static bool rename_in(ds_store *store, void *context, ds_error *err)
{
    ds_call *call = context;
    const char *name = call->operands[1];
    ds_model_record *other = NULL, *model = ds_model_require(store, call->operands[0], &call->arena, err);
    if (!model || !ds_model_find(store, name, &call->arena, &other, err))
        return false;
    if (other)
        return ds_fail(err, "there is a model %s already", name);
    model->name = name;
    return ds_record_put(store, &ds_model_type, model, err);
}

static bool rename_model(ds_call *call, ds_error *err)
{
    if (!ds_text_is_name(call->operands[1]) || *call->operands[1] == '-')
        return ds_fail_usage(err,
                             "'%s' cannot name a model: use letters, digits and . _ + -, and no - in front",
                             call->operands[1]);
    if (!ds_call_store(call, DS_WRITE, err) || !ds_store_write(call->store, rename_in, call, err))
        return false;
    ds_note(call->progress, "%s is now %s; `dimscope compute` brings the match up to date", call->operands[0],
            call->operands[1]);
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
