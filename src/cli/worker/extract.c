#include "extract/extract.h"

#include "cli/arrays.h"

static bool read_layers(ds_call *call, ds_extract_request *request, ds_error *err)
{
    const char **layers = ds_new(&call->arena, const char *, call->given_count + 1, err);
    if (!layers)
        return false;
    while ((layers[request->layer_count] = ds_call_nth(call, "layer", request->layer_count)))
        request->layer_count++;
    if (!request->layer_count)
        layers[request->layer_count++] = DS_DEFAULT_LAYER;
    request->layers = layers;
    return true;
}

static bool read_request(ds_call *call, ds_extract_request *request, ds_error *err)
{
    *request = (ds_extract_request){
        .network_count = call->operand_count,
        .networks = call->operands,
        .name = ds_call_text(call, "name"),
        .pooling = ds_call_text(call, "pool"),
        .untrained = ds_call_has(call, "untrained"),
        .half = ds_call_has(call, "half"),
        .images = ds_call_text(call, "images"),
        .root = ds_call_text(call, "root"),
        .output = ds_call_text(call, "output"),
        .replace = ds_call_has(call, "replace"),
        .outside = ds_call_has(call, "outside"),
        .program = ds_arena_format(&call->arena, err, "%s/extract", ds_part_path(DS_DATA_DIRECTORY)),
        .device = ds_call_text(call, "device"),
        .batch = 16,
    };
    if (request->images && !request->output)
        return ds_fail_usage(err, "--images needs -o DIR, the folder for the features");
    if (request->output && !*request->output)
        return ds_fail_usage(err, "-o needs a folder's name");
    if (request->output && request->outside)
        return ds_fail_usage(err, "--outside is for a store; give it to `import features`");
    if (request->images && request->root)
        return ds_fail_usage(err, "--root is for the store's pictures, and does not go with --images");
    if (ds_call_has(call, "seed") && !request->untrained)
        return ds_fail_usage(err, "--seed is for --untrained");
    if (call->operand_count > 1 && (request->name || ds_call_has(call, "list-layers")))
        return ds_fail_usage(err, "%s is for one network", request->name ? "--name" : "--list-layers");
    return request->program && read_layers(call, request, err) &&
           ds_call_count(call, "size", 1, 2048, &request->size, err) &&
           ds_call_count(call, "seed", 0, UINT32_MAX, &request->seed, err) &&
           ds_call_count(call, "batch", 1, 4096, &request->batch, err);
}

static bool run(ds_call *call, ds_error *err)
{
    ds_extract_request request;
    if (!read_request(call, &request, err))
        return false;
    if (ds_call_has(call, "list-layers"))
        return ds_call_print(call, ds_extract_layers(&request, &call->arena, call->progress, err), err);
    /* Jobs are kept in a store; work that only writes files needs neither. */
    bool job = !request.output || call->job || ds_call_has(call, "background"), here = true;
    ds_pool *pool = ds_call_pool(call, err);
    if (!pool || ((job || !request.images) && !ds_call_store(call, job ? DS_WRITE : DS_READ, err)))
        return false;
    if (job && (!ds_extract_check(call->store, &request, err) ||
                !ds_call_become_job(call, &(ds_job_plan){0}, &here, err)))
        return false;
    return !here || ds_extract(call->store, &request, pool, call->progress, err);
}

const ds_command ds_command_extract = {
    .operands = "NETWORK...",
    .least = 1,
    .most = DS_NONE,
    .details =
        "Runs each network on the store's original pictures, and imports its features. A network is an image "
        "model of timm or transformers, by hub name or folder, or `pixels`. All but `pixels` need Python: "
        "`./bootstrap extract` makes the environment, or DIMSCOPE_PYTHON names your own.\n\n"
        "A model is named after the last part of the network's name, plus .LAYER or .untrained. Models that "
        "have been extracted already are skipped, so the same command resumes.\n\n"
        "  dimscope extract timm/resnet18.a1_in1k facebook/dinov2-small pixels\n"
        "  dimscope extract timm/resnet18.a1_in1k --layer layer2 --layer layer3\n"
        "  dimscope extract facebook/dinov2-small --images scenes -o features",
    .options =
        (const ds_option[]){
            {"layer", "LAYER", "take this layer, not the penultimate; repeat it for a model of each", 0},
            {"list-layers", NULL, "print the network's layers, and extract nothing", 0},
            DS_OPTION_POOL,
            {"untrained", NULL, "use random weights", 0},
            {"seed", "S", "of the random weights (default: 0)", 0},
            {"size", "PIXELS", "squash pictures to this side, in place of the network's resize and crop", 0},
            {"name", "NAME", "call the network this", 0},
            {"replace", NULL, "extract again, and replace what has that name", 0},
            DS_OPTION_OUTSIDE,
            {"root", "DIR", "where the store's pictures have moved to", 0},
            {"images", "DIR", "use the pictures in this folder or zip, not the store's; needs -o", 0},
            {"output", "DIR", "write files for `import` into this folder, not into the store", 'o'},
            {"device", "DEVICE", "cpu, cuda or cuda:1 (default: a GPU if torch has one)", 0},
            {"half", NULL, "compute in bfloat16: faster on recent processors, and less exact", 0},
            {"batch", "N", "pictures at a time (default: 16)", 0},
            DS_OPTION_THREADS,
            DS_OPTION_BACKGROUND,
            DS_OPTION_FORMAT,
            {0},
        },
    .run = run,
};
