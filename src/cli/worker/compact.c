#include "cli/call.h"
#include "store/check.h"

static bool compact(ds_call *call, ds_error *err)
{
    if (!ds_call_store(call, DS_ALONE, err))
        return false;

    uint64_t before = ds_store_bytes(call->store);
    if (!ds_store_compact(call->store, err))
        return false;

    ds_note(call->progress, "%s: from %s to %s", call->store_path, ds_size_text(before).text,
            ds_size_text(ds_store_bytes(call->store)).text);
    return true;
}

const ds_command ds_command_compact = {
    .details =
        "A store reuses the space of what was replaced or removed, but does not shrink by itself. This "
        "needs room for a copy, and no explorer or job on the store. It is safe to interrupt.",
    .run = compact,
};
