#include "cli/arrays.h"

ds_array_import ds_call_array_import(const ds_call *call)
{
    static const ds_pooling poolings[] = {DS_POOL_MEAN, DS_POOL_FIRST, DS_POOL_FLATTEN};
    static const ds_row_order orders[] = {DS_ORDER_STORE, DS_ORDER_NATURAL, DS_ORDER_BYTE, DS_ORDER_LIST};

    ds_array_import import = {
        .path_count = call->operand_count,
        .paths = call->operands,
        .name = ds_call_text(call, "name"),
        .rows = ds_call_text(call, "rows"),
        .transpose = ds_call_has(call, "transpose"),
        .axes = ds_call_text(call, "axes"),
        .values = ds_call_text(call, "values"),
        .replace = ds_call_has(call, "replace"),
        .outside = ds_call_has(call, "outside"),
        .dry_run = ds_call_has(call, "dry-run"),
    };
    if (ds_call_has(call, "pool"))
        import.pooling = poolings[ds_call_choice(call, "pool", 0)];
    if (ds_call_has(call, "order"))
        import.order = orders[ds_call_choice(call, "order", 0)];
    return import;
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
        "HDF5, .safetensors, .pt, Parquet or text; FILE:NAME picks one of its arrays. A folder holds such "
        "files, or one model as shards or as a file for each image.\n\n"
        "Rows are joined to images by any list that names them: in the file, from --rows, or in a "
        "file_names.txt beside it. Such lists must agree. With none, the rows must be in the order of "
        "`dimscope list images`. Either all the models are imported or none is.\n\n"
        "  dimscope import features features/ --rows rows.txt\n"
        "  dimscope import features vit.h5:block11 --pool first --name vit",
    .options = (const ds_option[]){DS_OPTIONS_ARRAY, DS_OPTION_POOL, DS_OPTION_OUTSIDE, {0}},
    .run = run,
};
