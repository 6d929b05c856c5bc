#include <string.h>

#include "cli/call.h"
#include "study/reference.h"

static bool run(ds_call *call, ds_error *err)
{
    const char *verb = call->operands[0];
    if (strcmp(verb, "add") != 0 && strcmp(verb, "remove") != 0)
        return ds_fail_usage(err, "say add or remove, not %s", verb);

    ds_reference_move move = {
        .names = (const char *const *)call->operands + 1,
        .name_count = call->operand_count - 1,
        .outside = strcmp(verb, "remove") == 0,
    };
    const ds_study *study = ds_call_study(call, DS_WRITE, err);
    if (!study || !ds_reference_change(study, &move, err))
        return false;

    const char *outcome = move.moved ? "; `dimscope compute` updates the scores" : ", as before";
    ds_note(call->progress, "the reference set has %zu of %zu models%s", move.voting, study->model_count,
            outcome);
    return true;
}

const ds_command ds_command_reference = {
    .operands = "add|remove MODEL...",
    .least = 2,
    .most = DS_NONE,
    .details = "Every model is scored against the reference set. One that is outside it gets scores too, but "
               "counts in no other model's. In a store made from a release, new models start outside.\n\n"
               "`add` also gives its vote to a model whose unnamed rows look out of order.",
    .run = run,
};
