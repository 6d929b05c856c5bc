#include "cli/call.h"
#include "import/behavior.h"

static bool run(ds_call *call, ds_error *err)
{
    bool dry_run = ds_call_has(call, "dry-run");
    const ds_study *study = ds_call_study(call, dry_run ? DS_READ : DS_WRITE, err);
    if (!study || !ds_study_need_images(study, err) ||
        !ds_import_behavior(study->store, study->images, call->operands[0], dry_run, call->progress, err))
        return false;
    if (dry_run)
        ds_note(call->progress, DS_DRY_RUN_NOTE);
    return true;
}

const ds_command ds_command_import_behavior = {
    .operands = "TABLE",
    .least = 1,
    .most = 1,
    .details = "Each row is a trial, with the columns `filename`, `choice` and, if only two objects were on "
               "offer, `distractor`. Objects are the store's categories. The table replaces the trials that "
               "the store has. `dimscope analyze behavior` scores the models on them.",
    .options = (const ds_option[]){DS_OPTION_DRY_RUN, {0}},
    .run = run,
};
