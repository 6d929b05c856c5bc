#include "cli/call.h"
#include "import/metadata.h"

static bool run(ds_call *call, ds_error *err)
{
    ds_metadata_mode mode = {.dry_run = ds_call_has(call, "dry-run"), .erase = ds_call_has(call, "replace")};
    ds_store *store = ds_call_store(call, mode.dry_run ? DS_READ : DS_WRITE, err);
    if (!store)
        return false;

    if (!ds_import_metadata(store, call->operands[0], ds_call_text(call, "where"), mode, call->progress, err))
        return false;
    if (mode.dry_run)
        ds_note(call->progress, DS_DRY_RUN_NOTE);
    return true;
}

const ds_command ds_command_import_metadata = {
    .operands = "TABLE",
    .least = 1,
    .most = 1,
    .details =
        "The table has a row for each model, named in the column `model` or `feature_uid`, or else in the "
        "one that names most. Every other column becomes a column of `dimscope list models`, to sort, filter "
        "and "
        "compare by. What the table lacks, or leaves empty, stays as it is.\n\n"
        "Models with the same value in a column `network`, such as layers of one network, do not count "
        "in each other's universality.\n\n"
        "  dimscope import metadata models.csv",
    .options = (const ds_option[]){DS_OPTION_WHERE,
                                   {"replace", NULL, "let empty cells erase the models' values", 0},
                                   DS_OPTION_DRY_RUN,
                                   {0}},
    .run = run,
};
