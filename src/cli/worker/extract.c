#include "extract/extract.h"

#include "base/small.h"
#include "cli/arrays.h"
#include "cli/worker/submit.h"

static void read_layers(ds_call *call, ds_extract_request *request)
{
    const char **layers = NULL;
    for (size_t i = 0; ds_call_nth(call, "layer", i); i++)
        ds_append(&call->arena, layers, request->layer_count, ds_call_nth(call, "layer", i));
    if (!request->layer_count)
        ds_append(&call->arena, layers, request->layer_count, DS_DEFAULT_LAYER);

    request->layers = layers;
}

/* Of `--weights *.pt`, the option gets the first file, and the others arrive as operands. */
static void read_networks_and_weights(ds_call *call, ds_extract_request *request)
{
    const char **networks = NULL, **weights = NULL;
    for (size_t i = 0; ds_call_nth(call, "weights", i); i++)
        ds_append(&call->arena, weights, request->weight_count, ds_call_nth(call, "weights", i));

    for (size_t i = 0; i < call->operand_count; i++) {
        const char *word = call->operands[i];
        if (request->weight_count && ds_names_checkpoint(word))
            ds_append(&call->arena, weights, request->weight_count, word);
        else
            ds_append(&call->arena, networks, request->network_count, word);
    }

    request->networks = networks;
    request->weights = weights;
}

/* Without a network, each model is continued by the options that made it. */
static bool check_options_without_network(const ds_call *call, ds_error *err)
{
    static const char *const of_a_model[] = {"layer", "name",      "pool",   "size",    "text",
                                             "half",  "untrained", "output", "replace", "outside"};
    for (size_t i = 0; i < DS_COUNT(of_a_model); i++)
        if (ds_call_has(call, of_a_model[i]))
            return ds_fail_usage(err, "--%s needs a NETWORK", of_a_model[i]);
    return true;
}

static bool read_request(ds_call *call, ds_extract_request *request, ds_error *err)
{
    *request = (ds_extract_request){
        .name = ds_call_text(call, "name"),
        .pooling = ds_call_text(call, "pool"),
        .untrained = ds_call_has(call, "untrained"),
        .half = ds_call_has(call, "half"),
        .text = ds_call_text(call, "text"),
        .images = ds_call_text(call, "images"),
        .root = ds_call_text(call, "root"),
        .output = ds_call_text(call, "output"),
        .replace = ds_call_has(call, "replace"),
        .outside = ds_call_has(call, "outside"),
        .cells = ds_call_has(call, "cells"),
        .program = ds_extract_program(&call->arena),
        .device = ds_call_text(call, "device"),
        .batch = DS_DEFAULT_BATCH,
    };
    read_networks_and_weights(call, request);
    read_layers(call, request);

    if (!call->operand_count && !check_options_without_network(call, err))
        return false;
    if (ds_call_has(call, "seed") && !request->untrained)
        return ds_fail_usage(err, "--seed is for --untrained");
    if (ds_call_has(call, "list-layers") && request->network_count != 1)
        return ds_fail_usage(err, "--list-layers is for one network");

    if (!ds_call_count(call, "size", 1, DS_LARGEST_SIZE, &request->size, err))
        return false;
    if (!ds_call_count(call, "seed", 0, UINT32_MAX, &request->seed, err))
        return false;
    if (!ds_call_count(call, "batch", 1, DS_LARGEST_BATCH, &request->batch, err))
        return false;
    return ds_extract_check_usage(request, err);
}

static bool read_job(ds_call *call, ds_job_request *job, ds_error *err)
{
    *job = ds_job_request_new(ds_extract_kind.form, &call->arena);
    return read_request(call, job->body, err);
}

static bool run(ds_call *call, ds_error *err)
{
    ds_job_request job;
    if (!ds_call_read_job(call, &job, err))
        return false;

    const ds_extract_request *request = job.body;
    if (ds_call_has(call, "list-layers"))
        return ds_call_print(call, ds_extract_layers(request, &call->arena, call->progress, err), err);

    /* Jobs are kept in a store; work that only writes files needs none. */
    ds_job_mode mode = ds_call_job_mode(call);
    bool writes_store = !request->output || mode == DS_RUN_DETACHED;
    bool needs_store = writes_store || !request->images;
    if (needs_store && !ds_call_store(call, writes_store ? DS_WRITE : DS_READ, err))
        return false;

    return ds_call_submit(call, &job, mode, NULL, err);
}

const ds_command ds_command_extract = {
    .operands = "[NETWORK...]",
    .most = DS_NONE,
    .details =
        "Runs each network on the store's original pictures, and imports its features. A network is a model "
        "of timm or transformers, by hub name or folder, or `pixels`. A text model reads a label of the "
        "pictures, or the texts of `dimscope import items`. All but `pixels` need Python: "
        "`./bootstrap extract` makes the environment, or DIMSCOPE_PYTHON names your own.\n\n"
        "A model is named after the last part of the network's name, plus .CHECKPOINT, .LAYER or .untrained. "
        "Models that have been extracted already are skipped, so the same command resumes. After `import "
        "images --append` only the new pictures are run, and with no NETWORK that is done for every "
        "model.\n\n"
        "  dimscope extract timm/resnet18.a1_in1k facebook/dinov2-small pixels\n"
        "  dimscope extract timm/resnet18.a1_in1k --layer layer2 --layer layer3\n"
        "  dimscope extract resnet18 --weights run/epoch*.pt --name mine\n"
        "  dimscope extract sentence-transformers/all-MiniLM-L6-v2 --text category\n"
        "  dimscope extract facebook/dinov2-small --images scenes -o features",
    .options =
        (const ds_option[]){
            {"layer", "LAYER", "take this layer, not the penultimate; repeat it for a model of each", 0},
            {"list-layers", NULL, "print the network's layers, and extract nothing", 0},
            DS_OPTION_POOL,
            {"weights", "FILE", "use these checkpoints, as steps of one network; FILE:KEY picks a part", 0},
            {"text", "COLUMN", "run a text model on this label of the pictures, such as category", 0},
            {"untrained", NULL, "use random weights", 0},
            {"seed", "S", "of the random weights (default: 0)", 0},
            {"size", "PIXELS", "squash pictures to this side, in place of the network's resize and crop", 0},
            {"cells", NULL, "also keep what heat maps need, in a second pass", 0},
            {"name", "NAME", "call the network this", 0},
            {"replace", NULL, "extract again, and replace what has that name", 0},
            DS_OPTION_OUTSIDE,
            {"root", "DIR", "where the store's pictures have moved to", 0},
            {"images", "DIR", "use the pictures in this folder or zip, not the store's; needs -o", 0},
            {"output", "DIR", "write files for `import` into this folder, not into the store", 'o'},
            {"device", "DEVICE", "cpu, cuda or cuda:1 (default: a GPU if torch has one)", 0},
            {"half", NULL, "compute in bfloat16: faster on recent processors, and less exact", 0},
            {"batch", "N", "items at a time (default: 16)", 0},
            DS_OPTION_THREADS,
            DS_OPTION_BACKGROUND,
            DS_OPTION_FORMAT,
            {0},
        },
    .run = run,
    .read_job = read_job,
};
