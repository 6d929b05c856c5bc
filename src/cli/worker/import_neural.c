#include "cli/arrays.h"
#include "import/neural/import.h"

static bool run(ds_call *call, ds_error *err)
{
    ds_neural_import import = {.array = ds_call_array_import(call),
                               .trials = ds_call_text(call, "trials"),
                               .sites = ds_call_text(call, "sites"),
                               .columns = ds_call_text(call, "columns"),
                               .reliability = ds_call_text(call, "reliability"),
                               .subject = ds_call_text(call, "subject"),
                               .region = ds_call_text(call, "region"),
                               .has_base = ds_call_has(call, "base"),
                               .base = ds_call_choice(call, "base", 0),
                               .rdm = ds_call_has(call, "rdm")};
    if (import.rdm && (import.trials || import.sites || import.reliability))
        return ds_fail_usage(err, "a dissimilarity matrix has no --trials, --sites or --reliability");
    if (import.rdm && (import.array.axes || import.array.values))
        return ds_fail_usage(err, "a dissimilarity matrix has no --axes or --values");
    if (import.rdm && import.array.pooling && import.array.pooling != DS_POOL_MEAN)
        return ds_fail_usage(err,
                             "dissimilarity matrices take only --pool mean, which averages a stack of them");

    ds_store *store = ds_call_store(call, import.array.dry_run ? DS_READ : DS_WRITE, err);
    return store && ds_import_neural(store, &import, call->progress, err);
}

const ds_command ds_command_import_neural = {
    .operands = "FILE",
    .least = 1,
    .most = 1,
    .details =
        "The file has a row for each image and a column for each site, in any form that `import features` "
        "reads. Named rows may cover only some of the images. Sites with NaN are dropped.\n\n"
        "Single trials are named in the file or by --trials, or lie along an axis that --axes calls "
        "repeats. Repeats are averaged, and give each site's "
        "reliability. If the table gives images by number, --rows is the list that they count. "
        "Each subject's region becomes a recording, NAME.SUBJECT.REGION, for `analyze encoding` and `analyze "
        "rsa`.\n\n"
        "  dimscope import neural responses.npy --transpose --rows rows.txt --name v4\n"
        "  dimscope import neural spikes.mat:rates --trials trials.csv --sites sites.csv\n"
        "  dimscope import neural eeg.npy --axes images,repeats,sites,mean\n"
        "  dimscope import neural it.npy --rdm",
    .options =
        (const ds_option[]){
            DS_OPTIONS_ARRAY,
            {"trials", "TABLE", "each row's image and, if known, its run", 0},
            {"sites", "SITES",
             "the columns A:B (from 0, without B), or a table of each one's subject and region", 0},
            {"columns", "ROLE=HEADING,...",
             "what those tables' columns are, such as subject=Subj; ROLE= for none", 0},
            {"base", "0|1", "the number from which those tables count images and sites", 0},
            {"reliability", "FILE", "a value for each site, or several to be averaged", 0},
            {"subject", "NAME", "whose the recording is, or which of a table's subjects to take", 0},
            {"region", "NAME", "likewise, the brain region", 0},
            {"rdm", NULL, "the file has dissimilarities, square or condensed; a stack is of subjects", 0},
            DS_OPTION_POOL,
            {0}},
    .run = run,
};
