#include "cli/call.h"
#include "import/images/import.h"
#include "jobs/allowance.h"
#include "meaning/naming.h"

static bool name_anew(ds_store *store, ds_pool *pool, const ds_progress *progress, ds_error *err)
{
    uint64_t memory = 0;
    if (!ds_default_memory(ds_pool_threads(pool), &memory, err))
        return false;
    return ds_names_renew(store, memory, pool, progress, err);
}

static bool run(ds_call *call, ds_error *err)
{
    ds_image_import import = {.path = call->operands[0],
                              .root = ds_call_text(call, "root"),
                              .replace = ds_call_has(call, "replace"),
                              .dry_run = ds_call_has(call, "dry-run")};

    ds_store *store = NULL;
    if (!import.dry_run || ds_store_exists(call->store_path)) {
        store = ds_call_store(call, import.dry_run ? DS_READ : DS_CREATE, err);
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
        return ds_fail_in(err, "the images are imported, but the dimensions are not named anew");
    return true;
}

const ds_command ds_command_import_images = {
    .operands = "DIR|ZIP|TABLE",
    .least = 1,
    .most = 1,
    .details =
        "Creates the store from the pictures (JPEG, PNG, BMP, TIFF, WebP, GIF) in a folder or a zip: one "
        "folder for each category, or all in one. Folders such as train and val become the label `split`. "
        "Rows are in byte order of folder, then of file. Thumbnails go into the store.\n\n"
        "A table gives the rows in its own order. It has the column `filename` and, all optional, "
        "`category`, `path` and further labels. Its pictures are looked for beside it, or in --root; a study "
        "works without them.\n\n"
        "On a store that has its images, the rows stay as they are: pictures and labels are attached by "
        "name, and the dimensions are named anew.\n\n"
        "  dimscope import images photos/\n"
        "  dimscope import images images.csv --root photos.zip",
    .options =
        (const ds_option[]){{"root", "DIR|ZIP", "where the pictures of a table are", 0},
                            {"replace", NULL,
                             "take pictures that differ from the store's, and let empty cells erase labels",
                             0},
                            DS_OPTION_DRY_RUN,
                            DS_OPTION_THREADS,
                            {0}},
    .run = run,
};
