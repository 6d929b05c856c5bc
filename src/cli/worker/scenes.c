#include "scenes/scenes.h"

#include <string.h>

#include "base/small.h"
#include "cli/call.h"

enum { VARIANTS_OF_AN_OBJECT = 12, LEAST_SIDE = 16, MOST_SIDE = 2048, BEST_QUALITY = 100 };

static bool choose_parameter(const char *name, ds_scenes_request *request, ds_error *err)
{
    for (size_t i = 0; i < DS_SCENE_PARAMETERS; i++) {
        if (strcmp(name, ds_scene_parameter_names[i]) == 0) {
            request->vary[i] = true;
            return true;
        }
    }
    return ds_fail_usage(err, "--vary takes `all`, or some of background,pose,viewpoint,lighting; not \"%s\"",
                         name);
}

static bool read_parameters(ds_call *call, ds_scenes_request *request, ds_error *err)
{
    const char *given = ds_call_text(call, "vary");
    if (!given)
        return true;
    memset(request->vary, 0, sizeof request->vary);

    if (strcmp(given, "all") == 0) {
        if (ds_call_has(call, "scenes"))
            return ds_fail_usage(err,
                                 "--vary all has no base scenes; --variants says how many of each object");
        request->vary_all = true;
        request->variants = VARIANTS_OF_AN_OBJECT;
        return true;
    }

    char *list = ds_copy_text(&call->arena, given);
    while (list)
        if (!choose_parameter(strsep(&list, ","), request, err))
            return false;
    return true;
}

static bool read_numbers(ds_call *call, ds_scenes_request *request, ds_error *err)
{
    if (!ds_call_count(call, "scenes", 1, DS_SCENE_PICTURE_LIMIT, &request->bases, err))
        return false;
    if (!ds_call_count(call, "variants", 1, DS_SCENE_PICTURE_LIMIT, &request->variants, err))
        return false;
    if (!ds_call_count(call, "size", LEAST_SIDE, MOST_SIDE, &request->side, err))
        return false;

    size_t quality = (size_t)request->quality;
    if (!ds_call_count(call, "quality", 1, BEST_QUALITY, &quality, err))
        return false;
    request->quality = ds_call_has(call, "png") ? 0 : (int)quality;

    size_t seed = request->seed;
    if (!ds_call_count(call, "seed", 0, SIZE_MAX, &seed, err))
        return false;
    request->seed = seed;
    return true;
}

static bool run(ds_call *call, ds_error *err)
{
    ds_scenes_request request = ds_scenes_defaults();
    request.objects = ds_call_text(call, "objects");
    request.backgrounds = ds_call_text(call, "backgrounds");
    request.output = ds_call_text(call, "output");
    request.views = ds_call_has(call, "views");
    if (!request.objects || !request.backgrounds || !request.output || !*request.output)
        return ds_fail_usage(err, "scenes needs --objects DIR, --backgrounds DIR and -o DIR");

    if (!read_parameters(call, &request, err))
        return false;
    if (!read_numbers(call, &request, err))
        return false;

    ds_pool *pool = ds_call_pool(call, err);
    if (!pool)
        return false;
    return ds_scenes_render(&request, pool, call->progress, err);
}

const ds_command ds_command_scenes = {
    .operands = "--objects DIR --backgrounds DIR -o DIR",
    .details =
        "Puts cut-outs on photographs to make base scenes, then variants of each that change one "
        "parameter: background, pose, viewpoint or lighting. scenes.csv lists the variants.\n\n"
        "With --vary all, every parameter changes at once, and each object gets a category folder. "
        "`import images DIR/images.csv` makes a study of them.\n\n"
        "A flat cut-out can only turn in the plane of the picture. For turns in depth, give real views "
        "with --views.",
    .options =
        (const ds_option[]){
            {"objects", "DIR", "PNG cut-outs with alpha; subfolders are groups of objects", 0},
            {"backgrounds", "DIR", "photographs", 0},
            {"output", "DIR", "a new or empty folder", 'o'},
            {"vary", "LIST", "some of background,pose,viewpoint,lighting (default: each), or all", 0},
            {"views", NULL, "each folder of cut-outs holds the views of one object", 0},
            {"scenes", "N", "base scenes (default: 100)", 0},
            {"variants", "N", "for each base scene and parameter (default: 10), or each object (12)", 0},
            {"size", "PIXELS", "the side of the pictures (default: 256)", 0},
            {"quality", "Q", "JPEG quality, 1 to 100 (default: 95)", 0},
            {"png", NULL, "write PNG, not JPEG", 0},
            {"seed", "S", "the same seed gives the same pictures (default: 0)", 0},
            DS_OPTION_THREADS,
            {0},
        },
    .run = run,
};
