#include "base/small.h"
#include "cli/call.h"
#include "import/removal.h"
#include "study/upkeep.h"

static bool confirm_loss(ds_call *call, size_t labels, ds_error *err)
{
    char question[128];
    snprintf(question, sizeof question,
             "This drops %zu label%s for good (`dimscope export labels` saves %s).", labels,
             ds_plural(labels), labels == 1 ? "it" : "them");
    return ds_call_confirm(call, question, err);
}

static bool remove_operands(ds_call *call, ds_error *err)
{
    const char *const *names = (const char *const *)call->operands;
    size_t count = call->operand_count;
    if (ds_call_has(call, "recording"))
        return ds_upkeep_remove_recordings(call->store, names, count, err);

    size_t labels = 0;
    if (!ds_upkeep_count_labels(call->store, names, count, &labels, err))
        return false;
    if (labels && !confirm_loss(call, labels, err))
        return false;
    return ds_upkeep_remove_models(call->store, names, count, labels, err);
}

static bool remove_set(ds_call *call, ds_imported_set set, ds_error *err)
{
    const char *what = ds_imported_set_describe(call->store, set, &call->arena, err);
    if (!what || !ds_call_confirm(call, ds_format(&call->arena, "This drops %s.", what), err))
        return false;
    if (!ds_imported_set_remove(call->store, set, err))
        return false;

    ds_note(call->progress, "removed %s", what);
    return true;
}

static bool remove_named(ds_call *call, ds_error *err)
{
    if (!remove_operands(call, err))
        return false;

    for (size_t i = 0; i < call->operand_count; i++)
        ds_note(call->progress, "removed %s", call->operands[i]);
    return true;
}

static bool run(ds_call *call, ds_error *err)
{
    static const char *const flags[] = {
        [DS_SCENES] = "scenes", [DS_TRIPLETS] = "triplets", [DS_BEHAVIOR] = "behavior"};
    size_t requests = call->operand_count ? 1 : 0, set = DS_NONE;
    for (size_t i = 0; i < DS_COUNT(flags); i++) {
        if (ds_call_has(call, flags[i])) {
            requests++;
            set = i;
        }
    }
    if (requests != 1)
        return ds_fail_usage(err, "remove takes names, or one of --scenes, --triplets and --behavior");

    if (!ds_call_store(call, DS_WRITE, err))
        return false;
    if (set == DS_NONE)
        return remove_named(call, err);
    return remove_set(call, (ds_imported_set)set, err);
}

const ds_command ds_command_remove = {
    .operands = "[NAME...]",
    .least = 0,
    .most = DS_NONE,
    .details = "A model goes with its features, its fits at every rank and its labels; if it has labels, you "
               "are asked first. Scores that counted it are stale until the next `dimscope compute`.",
    .options =
        (const ds_option[]){{"recording", NULL, "the names are of recordings, not models", 0},
                            {"scenes", NULL, "remove the scenes, and the models' features for them", 0},
                            {"triplets", NULL, "remove the odd-one-out trials", 0},
                            {"behavior", NULL, "remove the trials of object recognition", 0},
                            DS_OPTION_YES,
                            {0}},
    .run = run,
};
