#include "import/subset/subset.h"

#include "cli/call.h"

static bool run(ds_call *call, ds_error *err)
{
    const char *where = ds_call_text(call, "where");
    const char *path = ds_call_text(call, "output");
    if (!where || !*where)
        return ds_fail_usage(err, "subset needs --where EXPRESSION, which chooses the images");
    if (!path || !*path)
        return ds_fail_usage(err, "subset needs -o STORE, the name of the new store");

    const ds_study *study = ds_call_study(call, DS_READ, err);
    if (!study)
        return false;
    return ds_subset_make(study, where, path, call->progress, err);
}

const ds_command ds_command_subset = {
    .details = "Makes a new store of the images that `dimscope list images --where` lists, with their "
               "features, imported embeddings, recordings, trials and metadata. This store is left as it is. "
               "`dimscope compute` then fits the new one, where labels are offered on the dimensions that "
               "are like the labelled ones.\n\n"
               "  dimscope subset --where 'category in (cat, dog, fox)' -o animals.dims\n"
               "  dimscope compute -s animals.dims",
    .options = (const ds_option[]){{"where", "EXPRESSION", "keep the images for which this holds", 0},
                                   {"output", "STORE", "the new store", 'o'},
                                   {0}},
    .run = run,
};
