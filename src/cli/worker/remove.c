#include "cli/call.h"
#include "labels/labels.h"
#include "store/recording.h"

typedef struct {
    ds_call *call;
    size_t labels; /* that the user has agreed to lose */
} removal;

static bool count_labels(ds_store *store, void *context, ds_error *err)
{
    removal *work = context;
    ds_call *call = work->call;
    work->labels = 0;
    for (size_t i = 0; i < call->operand_count; i++) {
        const ds_model_record *model = ds_model_require(store, call->operands[i], &call->arena, err);
        size_t count = 0;
        if (!model || !ds_labels_count(store, model->id, &count, err))
            return false;
        work->labels += count;
    }
    return true;
}

static bool remove_models(ds_store *store, void *context, ds_error *err)
{
    const removal *agreed = context;
    ds_call *call = agreed->call;
    removal now = {.call = call};
    if (!count_labels(store, &now, err))
        return false;
    if (now.labels > agreed->labels)
        return ds_fail(err, "labels were added meanwhile; nothing was removed");
    for (size_t i = 0; i < call->operand_count; i++) {
        ds_model_record *model = NULL;
        if (!ds_model_find(store, call->operands[i], &call->arena, &model, err) ||
            (model && !ds_record_delete_model(store, model->id, err)))
            return false;
    }
    return true;
}

static bool confirm_and_remove(ds_call *call, ds_error *err)
{
    removal work = {.call = call};
    if (!ds_store_read(call->store, count_labels, &work, err))
        return false;
    char question[128];
    snprintf(question, sizeof question,
             "This drops %zu label%s for good (`dimscope export labels` saves %s).", work.labels,
             ds_plural(work.labels), work.labels == 1 ? "it" : "them");
    return (!work.labels || ds_call_confirm(call, question, err)) &&
           ds_store_write(call->store, remove_models, &work, err);
}

static bool remove_recordings(ds_store *store, void *context, ds_error *err)
{
    ds_call *call = context;
    for (size_t i = 0; i < call->operand_count; i++) {
        const ds_recording_record *recording =
            ds_recording_require(store, DS_MAIN_SET, call->operands[i], &call->arena, err);
        if (!recording || !ds_record_delete(store, &ds_recording_type, recording->key, DS_KEY_PARTS, err))
            return false;
    }
    return true;
}

static bool remove_named(ds_call *call, ds_error *err)
{
    bool recordings = ds_call_has(call, "recording");
    if (!ds_call_store(call, DS_WRITE, err) ||
        !(recordings ? ds_store_write(call->store, remove_recordings, call, err)
                     : confirm_and_remove(call, err)))
        return false;
    for (size_t i = 0; i < call->operand_count; i++)
        ds_note(call->progress, "removed %s", call->operands[i]);
    return true;
}

const ds_command ds_command_remove = {
    .operands = "NAME...",
    .least = 1,
    .most = DS_NONE,
    .details = "A model goes with its features, its fits at every rank and its labels; if it has labels, you "
               "are asked first. Scores that counted it are stale until the next `dimscope compute`.",
    .options = (const ds_option[]){{"recording", NULL, "the names are of recordings, not models", 0},
                                   DS_OPTION_YES,
                                   {0}},
    .run = remove_named,
};
