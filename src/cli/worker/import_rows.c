#include "cli/worker/import_rows.h"

#include "jobs/allowance.h"
#include "meaning/naming.h"

/* Whatever another process is computing or showing would be of fewer rows than the store comes to have. */
static ds_access access_for(const ds_image_import *import)
{
    if (import->dry_run)
        return DS_READ;
    return import->append ? DS_ALONE : DS_CREATE;
}

static bool name_anew(ds_store *store, ds_pool *pool, const ds_progress *progress, ds_error *err)
{
    uint64_t memory = 0;
    if (!ds_default_memory(ds_pool_threads(pool), &memory, err))
        return false;
    return ds_names_renew(store, memory, pool, progress, err);
}

bool ds_call_import_rows(ds_call *call, ds_image_import import, ds_error *err)
{
    import.path = call->operands[0];
    import.replace = ds_call_has(call, "replace");
    import.append = ds_call_has(call, "append");
    import.dry_run = ds_call_has(call, "dry-run");
    if (import.append && import.replace)
        return ds_fail_usage(err, "--append leaves the store's rows as they are, so it takes no --replace");

    ds_store *store = NULL;
    if (!import.dry_run || import.append || ds_store_exists(call->store_path)) {
        store = ds_call_store(call, access_for(&import), err);
        if (!store)
            return false;
    }

    ds_pool *pool = ds_call_pool(call, err);
    if (!pool || !ds_import_images(store, &import, pool, call->progress, err))
        return false;

    if (import.dry_run) {
        ds_note(call->progress, DS_DRY_RUN_NOTE);
        return true;
    }

    if (!name_anew(store, pool, call->progress, err))
        return ds_fail_in(err, "the import is done, but the dimensions are not named anew");
    return true;
}
