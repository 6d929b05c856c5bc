#include "scenes/plan.h"

#include "base/file.h"
#include "table/write.h"

typedef enum { VARIANTS, BASES, IMAGES } table_kind;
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

static ds_table *new_table(ds_scene_plan *plan, table_kind kind, ds_error *err)
{
    if (kind != IMAGES)
        return ds_table_new(&plan->arena, scene_columns, DS_COUNT(scene_columns), err);

    /* The last column is the group. */
    size_t count = DS_COUNT(image_columns);
    if (!has_groups(plan))
        count--;
    return ds_table_new(&plan->arena, image_columns, count, err);
}

static bool save(const ds_scene_plan *plan, table_kind kind, const ds_table *table, ds_error *err)
{
    char path[PATH_MAX];
    if (!ds_path_join(path, plan->request->output, ds_scene_table_names[kind], err))
        return false;

    ds_output output;
    if (!ds_output_open(&output, path, err))
        return false;

    bool written = ds_table_write(output.stream, table, NULL, NULL, DS_TABLE_CSV, err);
    return ds_output_close(&output, written, err);
}

static bool write_table(ds_scene_plan *plan, table_kind kind, size_t first, size_t end, ds_error *err)
{
    ds_table *table = new_table(plan, kind, err);
    if (!table)
        return false;

    for (size_t i = first; i < end; i++) {
        const ds_shot *shot = &plan->shots[i];
        char path[PATH_MAX];
        if (!ds_path_join(path, shot->folder, shot->filename, err))
            return false;

        ds_table_add_row(table);
        if (kind == IMAGES)
            add_image(table, plan, shot, path);
        else
            add_scene(table, plan, shot, path);
    }

    if (!ds_table_check(table, err))
        return false;
    return save(plan, kind, table, err);
}

bool ds_scene_tables_write(ds_scene_plan *plan, ds_error *err)
{
    if (!write_table(plan, VARIANTS, plan->base_count, plan->shot_count, err))
        return false;

    if (plan->request->vary_all)
        return write_table(plan, IMAGES, 0, plan->shot_count, err);
    return write_table(plan, BASES, 0, plan->base_count, err);
}
