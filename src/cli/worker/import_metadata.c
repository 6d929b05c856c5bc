#include "cli/call.h"
#include "import/metadata.h"

static bool run(ds_call *call, ds_error *err)
{
    bool dry_run = ds_call_has(call, "dry-run");
    ds_store *store = ds_call_store(call, dry_run ? DS_READ : DS_WRITE, err);
    const ds_sheet *sheet =
        store ? ds_sheet_read(call->operands[0], DS_METADATA_KEY, &call->arena, err) : NULL;
    ds_metadata_outcome outcome;
    if (!sheet || !ds_metadata_apply(store, sheet, dry_run, &outcome, err))
        return false;
    ds_metadata_report(sheet, &outcome, call->progress);
    if (dry_run)
        ds_note(call->progress, DS_DRY_RUN_NOTE);
    return true;
}

const ds_command ds_command_import_metadata = {
    .operands = "TABLE",
    .least = 1,
    .most = 1,
    .details =
        "The table has a row for each model, named in the column `model` or `feature_uid`, or else in the "
        "first. Every other column becomes a column of `dimscope list models`, to sort, filter and "
        "compare by. Columns that the table lacks stay as they are.\n\n"
        "Models with the same value in a column `network`, such as layers of one network, do not count "
        "in each other's universality.\n\n"
        "  dimscope import metadata models.csv",
    .options = (const ds_option[]){DS_OPTION_DRY_RUN, {0}},
    .run = run,
};
