#include <malloc.h>

#include "cli/call.h"
#include "import/release/import.h"

/* Every model needs the same few large buffers. Getting their pages anew would take a fifth of the time. */
static void keep_freed_memory(void)
{
#ifdef M_TRIM_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
}

static bool run(ds_call *call, ds_error *err)
{
    ds_release_import import = {.path = call->operands[0],
                                .dataset = ds_call_text(call, "dataset"),
                                .replace = ds_call_has(call, "replace"),
                                .no_features = ds_call_has(call, "no-features"),
                                .dry_run = ds_call_has(call, "dry-run")};
    if (!ds_call_count(call, "rank", 1, DS_MAX_RANK, &import.rank, err))
        return false;

    keep_freed_memory();
    ds_store *store = ds_call_store(call, DS_CREATE, err);
    if (!store || !ds_import_release(store, &import, call->progress, err))
        return false;
    if (import.dry_run)
        ds_note(call->progress, DS_DRY_RUN_NOTE);
    return true;
}

const ds_command ds_command_import_release = {
    .operands = "ZIP|DIR",
    .least = 1,
    .most = 1,
    .details = "Reads the archive of Mahner et al. (2026) without unpacking it, their working tree, or what "
               "`export release` wrote: the list of images, each model's selected embedding, and whatever it "
               "has of bandwidths, metadata, ratings, other seeds and features. Then `compute` matches the "
               "models, and `import images` attaches the pictures.\n\n"
               "Models that you add afterwards start outside the reference set, so they are scored against "
               "the release and change none of its scores.",
    .options = (const ds_option[]){{"dataset", "NAME", "which set of images, if there are several", 0},
                                   {"rank", "R", "which rank, if there are several (default: 50)", 0},
                                   {"no-features", NULL, "leave out a working tree's features", 0},
                                   {"replace", NULL, "replace other embeddings of the same models", 0},
                                   DS_OPTION_DRY_RUN,
                                   {0}},
    .run = run,
};
