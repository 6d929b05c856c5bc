/* Scenes for factorization (Lindsey and Issa 2024): cut-outs on photographs, varied one parameter at a time.
 */
#ifndef DIMSCOPE_SCENES_SCENES_H
#define DIMSCOPE_SCENES_SCENES_H

#include <stdint.h>

#include "dimscope/base/pool.h"
#include "dimscope/base/progress.h"

typedef enum {
    DS_SCENE_BACKGROUND,
    DS_SCENE_POSE,
    DS_SCENE_VIEWPOINT,
    DS_SCENE_LIGHTING,
    DS_SCENE_PARAMETERS
} ds_scene_parameter;

extern const char *const ds_scene_parameter_names[DS_SCENE_PARAMETERS];

enum { DS_SCENE_PICTURE_LIMIT = 1000000 };

/* The table of variants, in the output folder. It starts with `filename, parameter, group`. */
#define DS_SCENES_TABLE "scenes.csv"

typedef struct {
    const char *objects, *backgrounds; /* folders or zips */
    const char *output;                /* a folder that is new or empty */
    bool views;                        /* each folder of cut-outs holds the views of one object */
    bool vary[DS_SCENE_PARAMETERS];    /* each by itself, from the base scenes */
    bool vary_all;                     /* instead, all at once, with a folder for each object */
    size_t bases, variants;            /* with vary_all, `variants` of every object */
    size_t side;                       /* pixels */
    int quality;                       /* of JPEG, or 0 for PNG */
    uint64_t seed;
} ds_scenes_request;

/* Each parameter is varied by itself. The folders are left to be named. */
ds_scenes_request ds_scenes_defaults(void);

/* A failure removes what was written. */
bool ds_scenes_render(const ds_scenes_request *request, ds_pool *pool, const ds_progress *progress,
                      ds_error *err);

#endif
