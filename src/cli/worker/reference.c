#include <string.h>

#include "cli/call.h"

typedef struct {
    ds_call *call;
    bool outside;
    size_t moved, inside;
} move;

static bool move_models(ds_store *store, void *context, ds_error *err)
{
    move *request = context;
    ds_call *call = request->call;
    request->moved = request->inside = 0;
    for (size_t i = 1; i < call->operand_count; i++) {
        const ds_model *model = ds_study_model(call->study, call->operands[i], err);
        ds_model_record *record = NULL;
        if (!model || !ds_record_get(store, &ds_model_type, model->record->key, &call->arena, &record, err))
            return false;
        if (!record || record->outside == request->outside)
            continue;
        record->outside = request->outside;
        request->moved++;
        if (!ds_record_put(store, &ds_model_type, record, err))
            return false;
    }
    ds_model_record *all = NULL;
    size_t count = 0;
    if (!ds_record_list(store, &ds_model_type, DS_KEY(0), 0, &call->arena, &all, &count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        request->inside += !all[i].outside;
    return true;
}

static bool run(ds_call *call, ds_error *err)
{
    move request = {.call = call, .outside = strcmp(call->operands[0], "remove") == 0};
    if (!request.outside && strcmp(call->operands[0], "add") != 0)
        return ds_fail_usage(err, "say add or remove, not %s", call->operands[0]);
    const ds_study *study = ds_call_study(call, DS_WRITE, err);
    if (!study || !ds_store_write(study->store, move_models, &request, err))
        return false;
    ds_note(call->progress, "the reference set has %zu of %zu models%s", request.inside, study->model_count,
            request.moved ? "; `dimscope compute` updates the scores" : ", as before");
    return true;
}

const ds_command ds_command_reference = {
    .operands = "add|remove MODEL...",
    .least = 2,
    .most = DS_NONE,
    .details = "Every model is scored against the reference set. One that is outside it gets scores too, but "
               "counts in no other model's. In a store made from a release, new models start outside.",
    .run = run,
};
