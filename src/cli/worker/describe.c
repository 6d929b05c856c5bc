#include "extract/describe.h"

#include "base/small.h"
#include "cli/worker/submit.h"

static bool check_from(const ds_call *call, ds_error *err)
{
    static const char *const of_a_run[] = {"words", "images", "root", "output", "device", "half", "batch"};
    if (call->operand_count)
        return ds_fail_usage(err, "--from runs no network, and its folder says which one was run");

    for (size_t i = 0; i < DS_COUNT(of_a_run); i++)
        if (ds_call_has(call, of_a_run[i]))
            return ds_fail_usage(err, "--from runs no network, so it does not go with --%s", of_a_run[i]);
    return true;
}

static bool read_job(ds_call *call, ds_job_request *job, ds_error *err)
{
    *job = ds_job_request_new(ds_describe_kind.form, &call->arena);
    ds_words_request *request = job->body;
    request->network = call->operand_count ? call->operands[0] : NULL;
    request->from = ds_call_text(call, "from");
    request->run = (ds_extract_request){
        .images = ds_call_text(call, "images"),
        .root = ds_call_text(call, "root"),
        .output = ds_call_text(call, "output"),
        .replace = ds_call_has(call, "replace"),
        .device = ds_call_text(call, "device"),
        .half = ds_call_has(call, "half"),
        .batch = DS_DEFAULT_BATCH,
    };

    const char **given = NULL;
    for (size_t i = 0; ds_call_nth(call, "words", i); i++)
        ds_append(&call->arena, given, request->given_count, ds_call_nth(call, "words", i));
    request->given = given;

    if (request->from && !check_from(call, err))
        return false;
    if (!ds_call_count(call, "batch", 1, DS_LARGEST_BATCH, &request->run.batch, err))
        return false;
    return ds_extract_check_usage(&request->run, err);
}

static bool run(ds_call *call, ds_error *err)
{
    ds_job_request job;
    if (!ds_call_read_job(call, &job, err))
        return false;

    const ds_words_request *request = job.body;
    ds_job_mode mode = ds_call_job_mode(call);
    bool writes_store = !request->run.output || mode == DS_RUN_DETACHED;
    bool needs_store = writes_store || !request->run.images;
    if (needs_store && !ds_call_store(call, writes_store ? DS_WRITE : DS_READ, err))
        return false;

    return ds_call_submit(call, &job, mode, NULL, err);
}

const ds_command ds_command_describe = {
    .operands = "[NETWORK]",
    .most = 1,
    .details =
        "Runs an image-text model once, over the store's pictures (without them, its category names) and a "
        "bundled vocabulary. From then on, every fit is named and searched by these words, without Python. "
        "NETWORK is a model of transformers, by hub name or folder. The default is the one that described "
        "the store, and at first " DS_DEFAULT_DESCRIBER ". What is there already is kept, so adding words "
        "is quick.\n\n"
        "  dimscope describe --background\n"
        "  dimscope describe --words 'gabor patch,plaid'\n"
        "  dimscope describe --images photos -o described\n"
        "  dimscope describe --from described",
    .options =
        (const ds_option[]){
            {"words", "WORDS", "add these, with commas between them, or those in this file", 0},
            {"replace", NULL, "start afresh, without the words that were added", 0},
            {"root", "DIR", "where the store's pictures have moved to", 0},
            {"images", "DIR", "use the pictures in this folder or zip, not the store's; needs -o", 0},
            {"output", "DIR", "write files for --from into this folder, not into the store", 'o'},
            {"from", "DIR", "take the features in this folder, and run nothing", 0},
            {"device", "DEVICE", "cpu, cuda or cuda:1 (default: a GPU if torch has one)", 0},
            {"half", NULL, "compute in bfloat16: faster on recent processors, and less exact", 0},
            {"batch", "N", "items at a time (default: 16)", 0},
            DS_OPTION_THREADS,
            DS_OPTION_BACKGROUND,
            {0},
        },
    .run = run,
    .read_job = read_job,
};
