#include "scenes/scenes.h"

#include <string.h>

#include "cli/call.h"

static bool read_parameters(ds_call *call, ds_scenes_request *request, ds_error *err)
{
    const char *given = ds_call_text(call, "vary");
    request->vary_all = given && !strcmp(given, "all");
    if (request->vary_all)
        return !ds_call_has(call, "scenes") ||
               ds_fail_usage(err, "--vary all has no base scenes; --variants says how many of each object");
    char *list = ds_arena_text(&call->arena, given ? given : "background,pose,viewpoint,lighting", err);
    if (!list)
        return false;
    for (const char *name; (name = strsep(&list, ","));) {
        size_t i = 0;
        while (i < DS_SCENE_PARAMETERS && strcmp(name, ds_scene_parameter_names[i]) != 0)
            i++;
        if (i == DS_SCENE_PARAMETERS)
            return ds_fail_usage(
                err, "--vary takes `all`, or some of background,pose,viewpoint,lighting; not \"%s\"", name);
        request->vary[i] = true;
    }
    return true;
}

static bool run(ds_call *call, ds_error *err)
{
    ds_scenes_request request = {.objects = ds_call_text(call, "objects"),
                                 .backgrounds = ds_call_text(call, "backgrounds"),
                                 .output = ds_call_text(call, "output"),
                                 .views = ds_call_has(call, "views"),
                                 .bases = 100,
                                 .side = 256};
    if (!request.objects || !request.backgrounds || !request.output || !*request.output)
        return ds_fail_usage(err, "scenes needs --objects DIR, --backgrounds DIR and -o DIR");
    if (!read_parameters(call, &request, err))
        return false;
    request.variants = request.vary_all ? 12 : 10;
    size_t quality = 95, seed = 0;
    if (!ds_call_count(call, "scenes", 1, DS_SCENE_PICTURE_LIMIT, &request.bases, err) ||
        !ds_call_count(call, "variants", 1, DS_SCENE_PICTURE_LIMIT, &request.variants, err) ||
        !ds_call_count(call, "size", 16, 2048, &request.side, err) ||
        !ds_call_count(call, "quality", 1, 100, &quality, err) ||
        !ds_call_count(call, "seed", 0, SIZE_MAX, &seed, err))
        return false;
    request.quality = ds_call_has(call, "png") ? 0 : (int)quality;
    request.seed = seed;
    ds_pool *pool = ds_call_pool(call, err);
    return pool && ds_scenes_render(&request, pool, call->progress, err);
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
