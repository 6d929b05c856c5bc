#include "cli/call.h"
#include "import/behavior.h"

static bool run(ds_call *call, ds_error *err)
{
    ds_behavior_import import = {.path = call->operands[0],
                                 .where = ds_call_text(call, "where"),
                                 .replace = ds_call_has(call, "replace"),
                                 .dry_run = ds_call_has(call, "dry-run")};
    const ds_study *study = ds_call_study(call, import.dry_run ? DS_READ : DS_WRITE, err);
    if (!study || !ds_study_need_images(study, err))
        return false;

    if (!ds_import_behavior(study->store, study->images, &import, call->progress, err))
        return false;
    if (import.dry_run)
        ds_note(call->progress, DS_DRY_RUN_NOTE);
    return true;
}

const ds_command ds_command_import_behavior = {
    .operands = "TABLE",
    .least = 1,
    .most = 1,
    .details = "Each row is a trial, with the columns `filename`, `choice` and, if only two objects were on "
               "offer, `distractor`. Objects are the store's categories. A store has one set of "
               "trials. `dimscope analyze behavior` scores the models on them.",
    .options = (const ds_option[]){DS_OPTION_WHERE,
                                   {"replace", NULL, "drop the trials that the store has", 0},
                                   DS_OPTION_DRY_RUN,
                                   {0}},
    .run = run,
};
