/* One scene. Lengths are shares of the stage: the square that the camera sees before it crops. */
#ifndef DIMSCOPE_SCENES_SCENE_H
#define DIMSCOPE_SCENES_SCENE_H

#include "base/random.h"
#include "format/picture.h"
#include "scenes/scenes.h"

/* A square part of something. Its position runs from 0 to 1 over the room that is left. */
typedef struct {
    double side, across, down;
} ds_crop;

typedef struct {
    size_t background, view; /* which photograph, and which of the object's cut-outs */
    ds_crop backdrop;        /* the stage, in the photograph; a side of 1 is the shorter one */
    double degrees;          /* anticlockwise */
    double shift_x, shift_y; /* of the way from the centre to the right and top edges */
    double scale;
    ds_crop camera;
    double brightness, contrast, saturation, hue;
} ds_scene;

/* With the whole stage in view and the light unchanged. */
ds_scene ds_scene_base(size_t background, size_t view_count, ds_random *random);
/* Draws one parameter afresh. For the background that is the part of the photograph: the caller picks which.
 */
void ds_scene_vary(ds_scene *scene, ds_scene_parameter parameter, size_t view_count, ds_random *random);
/* Moves the camera to a random place from which the object's centre is well inside the picture. */
void ds_scene_aim(ds_scene *scene, ds_random *random);

/* For pictures of `side` pixels: the most that a photograph's shorter side, and a cut-out's longer, can use.
 */
size_t ds_scene_photograph_side(size_t side);
size_t ds_scene_cutout_side(size_t side);

bool ds_scene_draw(const ds_scene *scene, const ds_picture *photograph, const ds_picture *cutout, size_t side,
                   ds_arena *arena, ds_picture *picture, ds_error *err);

#endif
