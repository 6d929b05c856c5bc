#include "cli/call.h"
#include "labels/import.h"

static bool run(ds_call *call, ds_error *err)
{
    bool dry_run = ds_call_has(call, "dry-run");
    const ds_study *study = ds_call_study(call, dry_run ? DS_READ : DS_WRITE, err);
    if (!study)
        return false;

    const char *rater = ds_call_text(call, "rater");
    if (!ds_import_ratings(study, call->operands[0], rater, dry_run, call->progress, err))
        return false;

    if (dry_run)
        ds_note(call->progress, DS_DRY_RUN_NOTE);
    return true;
}

const ds_command ds_command_import_ratings = {
    .operands = "TABLE",
    .least = 1,
    .most = 1,
    .details =
        "Reads what `dimscope export labels` wrote, the authors' ratings, or a table of your own. That names "
        "a dimension in the column `dim_id` (MODEL:K or MODEL__dK) or in `model` and `dim`, and has `label` "
        "or `note`; `rater` and `difficulty` are optional.\n\n"
        "A row replaces the same rater's label of that dimension, unless the label is newer than the row. An "
        "empty cell changes nothing. Once a model has been refitted, its rows must say which fit they rate, "
        "as "
        "those of `list dims` and `export table` do.\n\n"
        "  dimscope import ratings labels.csv",
    .options =
        (const ds_option[]){
            {"rater", "NAME", "the rater of rows that name none", 0}, DS_OPTION_RANK, DS_OPTION_DRY_RUN, {0}},
    .run = run,
};
