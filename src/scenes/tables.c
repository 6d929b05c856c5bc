#include "scenes/plan.h"

#include "base/file.h"
#include "table/write.h"

enum { VARIANTS, BASES, IMAGES };
const char *const ds_scene_table_names[] = {DS_SCENES_TABLE, "base.csv", "images.csv"};

// clang-format off
#define TEXT(title) {.name = (title), .type = DS_COLUMN_TEXT}
#define NUMBER(title) {.name = (title), .type = DS_COLUMN_NUMBER}
static const ds_column scene_columns[] = {
    TEXT("filename"), TEXT("parameter"), TEXT("group"), TEXT("path"), TEXT("object"), TEXT("cutout"),
    TEXT("background"), NUMBER("degrees"), NUMBER("shift_x"), NUMBER("shift_y"), NUMBER("scale"),
    NUMBER("crop_area"), NUMBER("crop_x"), NUMBER("crop_y"),
    NUMBER("brightness"), NUMBER("contrast"), NUMBER("saturation"), NUMBER("hue"),
};
static const ds_column image_columns[] = {
    TEXT("filename"), TEXT("category"), TEXT("path"), TEXT("background"), TEXT("group"),
};
// clang-format on

static void add_scene(ds_table *table, const ds_scene_plan *plan, const ds_shot *shot, const char *path)
{
    const ds_scene *s = &shot->scene;
    const char *texts[] = {shot->filename,
                           shot->parameter,
                           shot->group,
                           path,
                           shot->object->name,
                           plan->cutouts.paths[shot->object->first + s->view],
                           plan->photographs.paths[s->background]};
    double numbers[] = {s->degrees,
                        s->shift_x,
                        s->shift_y,
                        s->scale,
                        s->camera.side * s->camera.side,
                        s->camera.across,
                        s->camera.down,
                        s->brightness,
                        s->contrast,
                        s->saturation,
                        s->hue};
    for (size_t i = 0; i < DS_COUNT(texts); i++)
        ds_table_put_text(table, texts[i]);
    for (size_t i = 0; i < DS_COUNT(numbers); i++)
        ds_table_put_number(table, numbers[i]);
}

static void add_image(ds_table *table, const ds_scene_plan *plan, const ds_shot *shot, const char *path)
{
    const char *texts[] = {shot->filename, shot->object->name, path,
                           plan->photographs.paths[shot->scene.background], shot->object->group};
    for (size_t i = 0; i < table->column_count; i++)
        ds_table_put_text(table, texts[i]);
}

static bool has_groups(const ds_scene_plan *plan)
{
    for (size_t i = 0; i < plan->object_count; i++)
        if (*plan->objects[i].group)
            return true;
    return false;
}

static bool write_table(ds_scene_plan *plan, int which, size_t first, size_t end, ds_error *err)
{
    ds_table *table =
        which == IMAGES
            ? ds_table_new(&plan->arena, image_columns, DS_COUNT(image_columns) - !has_groups(plan), err)
            : ds_table_new(&plan->arena, scene_columns, DS_COUNT(scene_columns), err);
    if (!table)
        return false;
    char path[PATH_MAX];
    for (const ds_shot *shot = plan->shots + first; shot < plan->shots + end; shot++) {
        if (!ds_path_join(path, shot->folder, shot->filename, err))
            return false;
        ds_table_add_row(table);
        (which == IMAGES ? add_image : add_scene)(table, plan, shot, path);
    }
    ds_output output;
    return ds_table_check(table, err) &&
           ds_path_join(path, plan->request->output, ds_scene_table_names[which], err) &&
           ds_output_open(&output, path, err) &&
           ds_output_close(&output, ds_table_write(output.stream, table, NULL, NULL, DS_TABLE_CSV, err), err);
}

bool ds_scene_tables_write(ds_scene_plan *plan, ds_error *err)
{
    return (plan->request->vary_all ? write_table(plan, IMAGES, 0, plan->shot_count, err)
                                    : write_table(plan, BASES, 0, plan->base_count, err)) &&
           write_table(plan, VARIANTS, plan->base_count, plan->shot_count, err);
}
