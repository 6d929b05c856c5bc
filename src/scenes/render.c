/* Writes a plan's pictures, photograph by photograph, so that only one of those is in memory. */
#include "scenes/plan.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/order.h"
#include "base/text.h"

enum { BATCH = 64, FAINT_ALPHA = 8 };

typedef struct {
    ds_scene_plan plan;
    ds_picture *cutouts; /* without pixels if unused */
    ds_picture photograph;
    size_t batch_count, done;
    const ds_shot *batch[BATCH];
    ds_error *errors; /* for each thread; an empty message is none */
} studio;

static bool load_picture(const ds_stock *stock, size_t index, size_t enough, ds_arena *arena,
                         ds_picture *picture, ds_error *err)
{
    size_t size = 0;
    size_t file = ds_tree_find(stock->tree, stock->paths[index]);
    if (file == DS_NONE)
        return ds_fail(err, "%s/%s has gone", ds_tree_name(stock->tree), stock->paths[index]);
    const void *bytes = ds_tree_load(stock->tree, file, DS_PICTURE_FILE_LIMIT, arena, &size, err);
    if (!bytes)
        return false;
    if (ds_picture_decode(bytes, size, enough, arena, picture, err) &&
        (!picture->damaged || ds_fail(err, "it is cut off or corrupt; replace or remove it")))
        return true;
    return ds_fail_in(err, "%s/%s", ds_tree_name(stock->tree), stock->paths[index]);
}

static bool find_outline(const ds_picture *picture, ds_region *outline, ds_error *err)
{
    if (ds_picture_is_opaque(picture))
        return ds_fail(err, "nothing in it is transparent; a cut-out is a PNG with an alpha channel");
    size_t left = picture->width, top = picture->height, right = 0, bottom = 0;
    for (size_t y = 0; y < picture->height; y++)
        for (size_t x = 0; x < picture->width; x++)
            if (picture->pixels[y * picture->width + x].a > FAINT_ALPHA) {
                left = DS_MIN(left, x);
                top = DS_MIN(top, y);
                right = DS_MAX(right, x + 1);
                bottom = y + 1;
            }
    *outline = (ds_region){(double)left, (double)top, (double)(right - left), (double)(bottom - top)};
    return right || ds_fail(err, "all of it is transparent; replace or remove it");
}

/* Without its margins, so that every object comes out the same size. */
static bool load_cutout(studio *s, size_t index, ds_arena *scratch, ds_error *err)
{
    const ds_stock *stock = &s->plan.cutouts;
    ds_picture picture;
    ds_region outline;
    if (!load_picture(stock, index, 0, scratch, &picture, err))
        return false;
    if (!find_outline(&picture, &outline, err))
        return ds_fail_in(err, "%s/%s", ds_tree_name(stock->tree), stock->paths[index]);
    size_t width = (size_t)outline.width, height = (size_t)outline.height;
    size_t side = DS_MIN(DS_MAX(width, height), ds_scene_cutout_side(s->plan.request->side));
    return ds_picture_resample(&picture, outline, width, height, scratch, &picture, err) &&
           ds_picture_fit(&picture, side, side, &s->plan.arena, &s->cutouts[index], err);
}

static bool load_cutouts(studio *s, const ds_progress *progress, ds_error *err)
{
    bool ok = (s->cutouts = ds_new(&s->plan.arena, ds_picture, s->plan.cutouts.count, err)) != NULL;
    for (size_t i = 0; ok && i < s->plan.shot_count; i++) {
        size_t index = s->plan.shots[i].object->first + s->plan.shots[i].scene.view;
        ds_arena scratch = {0};
        ok = s->cutouts[index].pixels || (ds_progress_report(progress, 0, err, "reading cut-outs") &&
                                          load_cutout(s, index, &scratch, err));
        ds_arena_free(&scratch);
    }
    return ok;
}

static bool load_photograph(studio *s, size_t index, ds_arena *arena, ds_error *err)
{
    ds_picture *photograph = &s->photograph;
    size_t side = ds_scene_photograph_side(s->plan.request->side);
    if (!load_picture(&s->plan.photographs, index, side, arena, photograph, err))
        return false;
    ds_picture_flatten(photograph, DS_PICTURE_MATTE);
    size_t shorter = DS_MIN(photograph->width, photograph->height);
    return shorter <= side || ds_picture_fit(photograph, photograph->width * side / shorter,
                                             photograph->height * side / shorter, arena, photograph, err);
}

static bool locate(const ds_scene_plan *plan, const ds_shot *shot, char folder[PATH_MAX], char path[PATH_MAX],
                   ds_error *err)
{
    return ds_path_join(folder, plan->request->output, shot->folder, err) &&
           ds_path_join(path, folder, shot->filename, err);
}

static void shoot(void *context, size_t index, size_t thread)
{
    const studio *s = context;
    const ds_scenes_request *request = s->plan.request;
    const ds_shot *shot = s->batch[index];
    ds_arena arena = {0};
    ds_buffer file = {0};
    ds_picture picture;
    ds_error err;
    char folder[PATH_MAX], path[PATH_MAX];
    bool ok = ds_scene_draw(&shot->scene, &s->photograph, &s->cutouts[shot->object->first + shot->scene.view],
                            request->side, &arena, &picture, &err) &&
              (request->quality ? ds_picture_encode_jpeg(&picture, request->quality, &file, &err)
                                : ds_picture_encode_png(&picture, NULL, 0, &file, &err)) &&
              locate(&s->plan, shot, folder, path, &err) && ds_make_directories(folder, &err) &&
              ds_file_write(path, file.data, file.size, &err);
    if (!ok)
        s->errors[thread] = err;
    ds_buffer_free(&file);
    ds_arena_free(&arena);
}

static bool shoot_batch(studio *s, ds_pool *pool, const ds_progress *progress, ds_error *err)
{
    ds_pool_run(pool, s->batch_count, shoot, s);
    for (size_t thread = 0; thread < ds_pool_threads(pool); thread++)
        if (*s->errors[thread].message) {
            *err = s->errors[thread];
            return false;
        }
    s->done += s->batch_count;
    s->batch_count = 0;
    return ds_progress_report(progress, (double)s->done / (double)s->plan.shot_count, err,
                              "rendering scenes");
}

static int by_photograph(const void *a, const void *b)
{
    size_t first = (*(const ds_shot *const *)a)->scene.background;
    size_t second = (*(const ds_shot *const *)b)->scene.background;
    return DS_COMPARE(first, second);
}

static bool shoot_all(studio *s, ds_pool *pool, const ds_progress *progress, ds_error *err)
{
    size_t count = s->plan.shot_count;
    const ds_shot **order = ds_new(&s->plan.arena, const ds_shot *, count, err);
    if (!order || !(s->errors = ds_new(&s->plan.arena, ds_error, ds_pool_threads(pool), err)))
        return false;
    for (size_t i = 0; i < count; i++)
        order[i] = &s->plan.shots[i];
    qsort(order, count, sizeof *order, by_photograph);
    bool ok = true;
    for (size_t next = 0; ok && next < count;) {
        size_t photograph = order[next]->scene.background;
        ds_arena arena = {0};
        ok = load_photograph(s, photograph, &arena, err);
        while (ok && next < count && order[next]->scene.background == photograph) {
            s->batch[s->batch_count++] = order[next++];
            ok = s->batch_count < BATCH || shoot_batch(s, pool, progress, err);
        }
        ok = ok && shoot_batch(s, pool, progress, err);
        ds_arena_free(&arena);
    }
    return ok;
}

/* Pictures left by another run would pass for part of this one. */
static bool require_empty(const char *path, ds_error *err)
{
    DIR *folder = opendir(path);
    if (!folder)
        return true;
    const struct dirent *entry = readdir(folder);
    while (entry && entry->d_name[0] == '.')
        entry = readdir(folder);
    bool empty = !entry;
    closedir(folder);
    return empty || ds_fail(err, "%s is not empty; remove it, or name a new folder", path);
}

static void remove_output(const ds_scene_plan *plan, bool existed)
{
    char folder[PATH_MAX], path[PATH_MAX];
    ds_error ignored;
    for (size_t i = 0; i < plan->shot_count; i++)
        if (locate(plan, &plan->shots[i], folder, path, &ignored)) {
            unlink(path);
            rmdir(folder);
        }
    for (size_t i = 0; i < DS_COUNT(ds_scene_table_names); i++)
        if (ds_path_join(path, plan->request->output, ds_scene_table_names[i], &ignored))
            unlink(path);
    if (!existed)
        rmdir(plan->request->output);
}

ds_scenes_request ds_scenes_defaults(void)
{
    ds_scenes_request request = {.bases = 100, .variants = 10, .side = 256, .quality = 95};
    for (size_t i = 0; i < DS_SCENE_PARAMETERS; i++)
        request.vary[i] = true;
    return request;
}

bool ds_scenes_render(const ds_scenes_request *request, ds_pool *pool, const ds_progress *progress,
                      ds_error *err)
{
    studio s = {.plan.request = request};
    bool existed = ds_is_directory(request->output);
    bool ok = require_empty(request->output, err) && ds_scene_plan_make(&s.plan, progress, err) &&
              load_cutouts(&s, progress, err) && ds_make_directories(request->output, err);
    if (ok && !(ok = shoot_all(&s, pool, progress, err) && ds_scene_tables_write(&s.plan, err)))
        remove_output(&s.plan, existed);
    if (ok)
        ds_note(progress, "rendered %s pictures into %s (objects: %s, backgrounds: %s)",
                ds_count_text(s.plan.shot_count).text, request->output,
                ds_count_text(s.plan.object_count).text, ds_count_text(s.plan.photographs.count).text);
    ds_scene_plan_free(&s.plan);
    return ok;
}
