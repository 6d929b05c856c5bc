#include "cli/arrays.h"

static bool run(ds_call *call, ds_error *err)
{
    ds_array_import import = ds_call_array_import(call);
    size_t rank = 0;
    if (!ds_call_count(call, "rank", 1, DS_MAX_RANK, &rank, err))
        return false;

    ds_store *store = ds_call_store(call, import.dry_run ? DS_READ : DS_WRITE, err);
    return store && ds_import_embeddings(store, &import, rank, call->progress, err);
}

const ds_command ds_command_import_embedding = {
    .operands = "FILE|DIR...",
    .least = 1,
    .most = DS_NONE,
    .details =
        "Each file is one model's W: a row for each image and a column for each dimension, with no negative "
        "loadings. Files and rows are as for `import features`. The columns keep their order, and `compute` "
        "then matches them with the other models of that rank.\n\n"
        "  dimscope import embedding spose66.txt --rows concepts.txt --rank 50 --outside",
    .options =
        (const ds_option[]){DS_OPTIONS_ARRAY,
                            {"rank", "R", "set it among the models of this rank (default: its own width)", 0},
                            DS_OPTION_OUTSIDE,
                            {0}},
    .run = run,
};
