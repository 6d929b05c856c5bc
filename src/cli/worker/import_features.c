#include "cli/arrays.h"

ds_array_import ds_call_array_import(const ds_call *call)
{
    static const ds_pooling poolings[] = {DS_POOL_MEAN, DS_POOL_FIRST, DS_POOL_FLATTEN};
    return (ds_array_import){
        .path_count = call->operand_count,
        .paths = call->operands,
        .name = ds_call_text(call, "name"),
        .rows = ds_call_text(call, "rows"),
        .pooling = ds_call_has(call, "pool") ? poolings[ds_call_choice(call, "pool", 0)] : DS_POOL_UNSET,
        .transpose = ds_call_has(call, "transpose"),
        .replace = ds_call_has(call, "replace"),
        .outside = ds_call_has(call, "outside"),
        .dry_run = ds_call_has(call, "dry-run"),
    };
}

static bool run(ds_call *call, ds_error *err)
{
    ds_array_import import = ds_call_array_import(call);
    ds_store *store = ds_call_store(call, import.dry_run ? DS_READ : DS_WRITE, err);
    return store && ds_import_features(store, &import, call->progress, err);
}

const ds_command ds_command_import_features = {
    .operands = "FILE|DIR...",
    .least = 1,
    .most = DS_NONE,
    .details =
        "Each file is one model, named after it, with a row for each image. It may be .npy, .npz, .mat, "
        "HDF5, .safetensors or text; FILE:NAME picks one of its arrays. A folder holds such files, or one "
        "model as shards or as a file for each image.\n\n"
        "Rows are joined to images by name, from --rows, from the file itself or from a file_names.txt "
        "beside it. Without names they must be in the order of `dimscope list images`. Either all the "
        "models are imported or none is.\n\n"
        "  dimscope import features features/ --rows rows.txt\n"
        "  dimscope import features vit.h5:block11 --pool first --name vit",
    .options = (const ds_option[]){DS_OPTIONS_ARRAY, DS_OPTION_POOL, DS_OPTION_OUTSIDE, {0}},
    .run = run,
};
