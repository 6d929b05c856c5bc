#include "cli/arrays.h"
#include "import/similarity/import.h"

static bool check_trials_options(const ds_call *call, ds_error *err)
{
    static const char *const for_files[] = {"distances", "similarities", "rows",    "order",
                                            "pool",      "subject",      "columns", "region"};
    if (call->operand_count)
        return ds_fail_usage(
            err, "--triplets takes the store's trials, and no FILE; see `dimscope import triplets`");

    for (size_t i = 0; i < DS_COUNT(for_files); i++)
        if (ds_call_has(call, for_files[i]))
            return ds_fail_usage(err, "--%s is for a file, and not for --triplets", for_files[i]);
    return true;
}

static bool check_options(const ds_call *call, ds_error *err)
{
    if (ds_call_has(call, "triplets"))
        return check_trials_options(call, err);

    if (!call->operand_count)
        return ds_fail_usage(err, "import similarity needs a FILE, or --triplets");
    if (ds_call_has(call, "distances") && ds_call_has(call, "similarities"))
        return ds_fail_usage(err, "the values are either --distances or --similarities");
    return true;
}

static bool run(ds_call *call, ds_error *err)
{
    if (!check_options(call, err))
        return false;

    ds_similarity_import import = {.array = ds_call_array_import(call),
                                   .subject = ds_call_text(call, "subject"),
                                   .region = ds_call_text(call, "region"),
                                   .columns = ds_call_text(call, "columns")};
    if (ds_call_has(call, "distances"))
        import.claim = DS_SAID_DISTANCES;
    if (ds_call_has(call, "similarities"))
        import.claim = DS_SAID_SIMILARITIES;

    ds_store *store = ds_call_store(call, import.array.dry_run ? DS_READ : DS_WRITE, err);
    return store && ds_import_similarity(store, &import, call->progress, err);
}

static const ds_option OPTIONS[] = {
    {"distances", NULL, "the values are distances or dissimilarities, for the RBF kernel", 0},
    {"similarities", NULL, "they are similarities, even if they look like distances", 0},
    {"triplets", NULL, "in place of a file, the similarities of the store's odd-one-out trials", 0},
    {"name", "NAME", "call it this, not after its file", 0},
    {"rows", "LIST", "the image of each row and column: one name a line, or a table of `filename`", 0},
    {"order", "store|natural|byte|list", "the rows are in this order, whatever names the file has", 0},
    {"pool", "mean", "make one model of the mean of a stack, not one of each subject", 0},
    {"subject", "NAME", "whose the matrix is, or which of a stack's subjects to take", 0},
    {"region", "NAME", "likewise, the brain region", 0},
    {"columns", "ROLE=HEADING,...", "which of the file's lists is the subject or region; ROLE= for none", 0},
    {"replace", NULL, "replace the matrix that the store has under that name", 0},
    DS_OPTION_OUTSIDE,
    DS_OPTION_DRY_RUN,
    {0},
};

const ds_command ds_command_import_similarity = {
    .operands = "[FILE]",
    .most = 1,
    .details =
        "The file has a value for each pair of images: a symmetric square, one triangle, or condensed as by "
        "pdist, in any form that `import features` reads. A stack gives a model NAME.SUBJECT of each, and "
        "they "
        "share a network. NaN is an unobserved pair, which the fit leaves out.\n\n"
        "Similarities are factorized as given, with their diagonal and any negative values, and have no "
        "alpha. "
        "Distances go through the RBF kernel, as those of features do. Beside vision networks, the model "
        "starts outside the reference set.\n\n"
        "  dimscope import similarity ratings.npy --rows rows.txt --name people\n"
        "  dimscope import similarity rdms.mat --distances --pool mean\n"
        "  dimscope import similarity --triplets",
    .options = OPTIONS,
    .run = run,
};
