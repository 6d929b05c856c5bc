#include "cli/call.h"
#include "study/repair.h"

static bool repair(ds_call *call, ds_store_audit *audit, size_t lost, ds_error *err)
{
    bool discard = ds_call_has(call, "discard");
    if (discard && lost && !ds_call_confirm(call, "This gives up damaged data for good.", err))
        return false;

    size_t found = audit->count;
    if (!ds_repair(call->store, audit, discard, &call->arena, call->progress, err))
        return false;

    if (audit->count < found)
        ds_note(call->progress, "dealt with %zu of %zu; `dimscope compute` makes what is now missing",
                found - audit->count, found);
    if (audit->count)
        return ds_fail(err,
                       "%s is still damaged where nothing can be recomputed; the table gives the remedies",
                       call->store_path);
    return true;
}

static bool print_damage(ds_call *call, const ds_store_audit *audit, size_t *lost, ds_error *err)
{
    /* A script that asks for a format gets a table even if it is empty. */
    if (!audit->count && !ds_call_has(call, "format"))
        return true;

    ds_table *table = ds_damage_table(call->store, audit, lost, &call->arena, err);
    if (!ds_call_print(call, table, err))
        return false;

    fflush(stdout);
    return true;
}

static bool check(ds_call *call, ds_error *err)
{
    bool repairs = ds_call_has(call, "repair") || ds_call_has(call, "discard");
    if (!ds_call_store(call, repairs ? DS_ALONE : DS_READ, err))
        return false;

    ds_store_audit audit;
    size_t lost = 0;
    if (!ds_store_check(call->store, &audit, &call->arena, call->progress, err))
        return false;
    if (!print_damage(call, &audit, &lost, err))
        return false;

    if (!audit.count) {
        ds_note(call->progress, "%s is sound: %s records and %s checked", call->store_path,
                ds_count_text(audit.records).text, ds_size_text(audit.bytes).text);
        return true;
    }
    if (repairs)
        return repair(call, &audit, lost, err);
    return ds_fail(err, "%s is damaged; copy it, then see the table's remedies for `dimscope check`",
                   call->store_path);
}

const ds_command ds_command_check = {
    .details = "Verifies every checksum, names what is damaged, and exits with 1 if anything is. What a "
               "killed command left unfinished is no damage.",
    .options =
        (const ds_option[]){
            {"repair", NULL, "drop the damaged results that can be recomputed, and nothing else", 0},
            {"discard", NULL, "repair, and also give up damaged data that cannot be recomputed", 0},
            DS_OPTION_YES,
            DS_OPTION_FORMAT,
            {0},
        },
    .run = check,
};
