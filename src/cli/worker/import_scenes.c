#include "cli/arrays.h"
#include "scenes/import.h"

static bool run(ds_call *call, ds_error *err)
{
    ds_array_import features = ds_call_array_import(call);
    features.paths++;
    features.path_count--;

    /* A store that stays empty is removed again. */
    bool reads = features.dry_run && ds_store_exists(call->store_path);
    ds_store *store = ds_call_store(call, reads ? DS_READ : DS_CREATE, err);
    if (!store)
        return false;
    return ds_import_scenes(store, call->operands[0], &features, call->progress, err);
}

const ds_command ds_command_import_scenes = {
    .operands = "TABLE FILE|DIR...",
    .least = 2,
    .most = DS_NONE,
    .details =
        "The table has a row for each picture, with the columns `filename`, `parameter` (what varies) and "
        "`group` (the base scene, object or movie). The files hold each model's features for those pictures, "
        "as for `import features`; rows without names are in the table's order. A folder that `extract` "
        "wrote also gives each model's network and depth.\n\n"
        "A store has one set of scenes, and needs no other images. Later imports with the same table add "
        "models. Another table needs --replace, and drops the earlier scenes.\n\n"
        "  dimscope import scenes scenes/scenes.csv scene-features",
    .options = (const ds_option[]){DS_OPTIONS_ARRAY, DS_OPTION_POOL, {0}},
    .run = run,
};
