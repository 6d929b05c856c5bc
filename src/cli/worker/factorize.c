#include "jobs/factorize.h"

#include "base/small.h"
#include "cli/arrays.h"
#include "cli/worker/analyze.h"
#include "cli/worker/submit.h"
#include "jobs/kinds/analysis.h"

enum { LARGEST_SIZE = 2048, LARGEST_BATCH = 4096 };

static bool read_extraction(ds_call *call, ds_extract_request *extract, ds_error *err)
{
    const char **layers = NULL;
    size_t layer_count = 0;
    while (ds_call_nth(call, "layer", layer_count))
        ds_append(&call->arena, layers, layer_count, ds_call_nth(call, "layer", layer_count));

    *extract = (ds_extract_request){
        .network_count = call->operand_count,
        .networks = call->operands,
        .layer_count = layer_count,
        .layers = layers,
        .name = ds_call_text(call, "name"),
        .pooling = ds_call_text(call, "pool"),
        .half = ds_call_has(call, "half"),
        .output = ds_call_text(call, "output"),
        .replace = ds_call_has(call, "replace"),
        .program = ds_format(&call->arena, "%s/extract", ds_part_path(DS_DATA_DIRECTORY)),
        .device = ds_call_text(call, "device"),
        .batch = DS_DEFAULT_BATCH,
    };
    if (extract->name && extract->network_count > 1)
        return ds_fail_usage(err, "--name is for one network");

    if (!ds_call_count(call, "size", 1, LARGEST_SIZE, &extract->size, err))
        return false;
    return ds_call_count(call, "batch", 1, LARGEST_BATCH, &extract->batch, err);
}

static bool read_request(ds_call *call, ds_factorize_request *request, ds_error *err)
{
    *request = (ds_factorize_request){
        .folder = "scenes",
        .objects = ds_call_text(call, "objects"),
        .backgrounds = ds_call_text(call, "backgrounds"),
        .twins = ds_call_has(call, "twins"),
    };
    if (ds_call_has(call, "scenes"))
        request->folder = ds_call_text(call, "scenes");
    if (!*request->folder)
        return ds_fail_usage(err, "--scenes needs a folder's name");

    return read_extraction(call, &request->extract, err);
}

static bool read_analysis(ds_call *call, ds_job_request *job, ds_error *err)
{
    *job = ds_analysis_job_new(&(ds_request){.analysis = &ds_analysis_factorization}, false, &call->arena);
    ds_job_request_show(job, "analyze", &call->arena);
    ds_job_request_show(job, ds_analysis_factorization.name, &call->arena);

    return ds_call_read_allowance(call, job, err);
}

static bool run(ds_call *call, ds_error *err)
{
    ds_factorize_request request;
    ds_job_request analysis;
    if (!read_request(call, &request, err))
        return false;
    if (!read_analysis(call, &analysis, err))
        return false;

    if (!ds_call_pool(call, err))
        return false;
    if (!ds_factorize_prepare(&request, call->pool, call->progress, err))
        return false;

    /* The analysis starts threads of its own. */
    ds_pool_free(call->pool);
    call->pool = NULL;

    if (!ds_call_store(call, DS_CREATE, err))
        return false;
    if (!ds_factorize_import(call->store, &request, call->progress, err))
        return false;
    return ds_call_present_analysis(call, &analysis, err);
}

const ds_command ds_command_factorize = {
    .operands = "NETWORK...",
    .least = 1,
    .most = DS_NONE,
    .details =
        "Runs `scenes` unless the folder has them already, then `extract` for each network, `import scenes` "
        "and `analyze factorization`. Each step skips what is done, so the same command resumes.\n\n"
        "Without --layer it takes four evenly spaced blocks of each network, and its default output.\n\n"
        "  dimscope factorize timm/resnet18.a1_in1k --twins --objects cutouts --backgrounds photos",
    .options =
        (const ds_option[]){
            {"scenes", "DIR", "the folder that has, or is to have, scenes.csv (default: scenes)", 0},
            {"objects", "DIR", "PNG cut-outs with alpha, to render the scenes from", 0},
            {"backgrounds", "DIR", "photographs, likewise", 0},
            {"output", "DIR", "where to keep the features (default: `features` in the scenes' folder)", 'o'},
            {"twins", NULL, "also run each network with random weights", 0},
            {"layer", "LAYER", "take this layer; repeat it for several", 0},
            DS_OPTION_POOL,
            {"size", "PIXELS", "as for extract", 0},
            {"name", "NAME", "as for extract", 0},
            {"device", "DEVICE", "as for extract", 0},
            {"half", NULL, "as for extract", 0},
            {"batch", "N", "as for extract", 0},
            {"replace", NULL, "extract again, and replace any other scenes in the store", 0},
            DS_OPTION_THREADS,
            DS_OPTION_MEMORY,
            DS_OPTION_FORMAT,
            {0},
        },
    .run = run,
};
