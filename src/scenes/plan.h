/* What a run of `scenes` is made from, and every picture that it will write. */
#ifndef DIMSCOPE_SCENES_PLAN_H
#define DIMSCOPE_SCENES_PLAN_H

#include "format/source.h"
#include "scenes/scene.h"

/* The pictures in a folder or zip. */
typedef struct {
    ds_tree *tree;
    size_t count;
    const char *const *paths;
} ds_stock;

typedef struct {
    const char *name, *group; /* the group is its folder, or "" */
    size_t first, view_count; /* among the cut-outs */
} ds_scene_object;

typedef struct {
    const char *folder, *filename;
    const char *parameter, *group;
    const ds_scene_object *object;
    ds_scene scene;
} ds_shot;

typedef struct {
    const ds_scenes_request *request;
    ds_arena arena;
    ds_stock cutouts, photographs;
    size_t object_count;
    ds_scene_object *objects;
    size_t shot_count, base_count; /* the base scenes come first */
    ds_shot *shots;
} ds_scene_plan;

/* Start with {.request}. Free it even if this fails. */
bool ds_scene_plan_make(ds_scene_plan *plan, const ds_progress *progress, ds_error *err);
void ds_scene_plan_free(ds_scene_plan *plan);

/* The names of the tables that ds_scene_tables_write may write. */
extern const char *const ds_scene_table_names[3];
bool ds_scene_tables_write(ds_scene_plan *plan, ds_error *err);

#endif
