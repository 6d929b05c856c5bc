/* Writes a plan's pictures, photograph by photograph, so that only one of those is in memory. */
#include "scenes/plan.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/order.h"
#include "base/small.h"
#include "base/text.h"

enum { BATCH = 64, FAINT_ALPHA = 8 };

typedef struct {
    ds_scene_plan plan;
    ds_picture *cutouts; /* without pixels if unused */
    ds_picture photograph;
    const ds_shot **batch;
    size_t done;
    ds_error *errors; /* for each thread; an empty message is none */
} studio;

static bool fail_in_picture(const ds_stock *stock, size_t index, ds_error *err)
{
    return ds_fail_in(err, "%s/%s", ds_tree_name(stock->tree), stock->paths[index]);
}

static bool load_picture(const ds_stock *stock, size_t index, size_t enough, ds_arena *arena,
                         ds_picture *picture, ds_error *err)
{
    size_t file = ds_tree_find(stock->tree, stock->paths[index]);
    if (file == DS_NONE)
        return ds_fail(err, "%s/%s has gone", ds_tree_name(stock->tree), stock->paths[index]);

    size_t size = 0;
    const void *bytes = ds_tree_load(stock->tree, file, DS_PICTURE_FILE_LIMIT, arena, &size, err);
    if (!bytes)
        return false;

    if (!ds_picture_decode(bytes, size, enough, arena, picture, err))
        return fail_in_picture(stock, index, err);
    if (picture->damaged) {
        ds_error_set(err, DS_FAILURE, "it is cut off or corrupt; replace or remove it");
        return fail_in_picture(stock, index, err);
    }
    return true;
}

static bool find_outline(const ds_picture *picture, ds_region *outline, ds_error *err)
{
    if (ds_picture_is_opaque(picture))
        return ds_fail(err, "nothing in it is transparent; a cut-out is a PNG with an alpha channel");

    size_t left = picture->width, top = picture->height, right = 0, bottom = 0;
    for (size_t y = 0; y < picture->height; y++) {
        for (size_t x = 0; x < picture->width; x++) {
            if (picture->pixels[y * picture->width + x].a <= FAINT_ALPHA)
                continue;

            left = DS_MIN(left, x);
            top = DS_MIN(top, y);
            right = DS_MAX(right, x + 1);
            bottom = y + 1;
        }
    }
    if (right == 0)
        return ds_fail(err, "all of it is transparent; replace or remove it");

    *outline = (ds_region){(double)left, (double)top, (double)(right - left), (double)(bottom - top)};
    return true;
}

/* Without its margins, so that every object comes out the same size. */
static bool load_cutout(studio *s, size_t index, ds_arena *scratch, ds_error *err)
{
    ds_picture picture;
    if (!load_picture(&s->plan.cutouts, index, 0, scratch, &picture, err))
        return false;

    ds_region outline;
    if (!find_outline(&picture, &outline, err))
        return fail_in_picture(&s->plan.cutouts, index, err);

    size_t width = (size_t)outline.width;
    size_t height = (size_t)outline.height;
    if (!ds_picture_resample(&picture, outline, width, height, scratch, &picture, err))
        return false;

    size_t side = DS_MIN(DS_MAX(width, height), ds_scene_cutout_side(s->plan.request->side));
    return ds_picture_fit(&picture, side, side, &s->plan.arena, &s->cutouts[index], err);
}

static size_t cutout_of(const ds_shot *shot)
{
    return shot->object->first + shot->scene.view;
}

static bool load_cutouts(studio *s, const ds_progress *progress, ds_error *err)
{
    s->cutouts = ds_new(&s->plan.arena, ds_picture, s->plan.cutouts.count, err);
    if (!s->cutouts)
        return false;

    for (size_t i = 0; i < s->plan.shot_count; i++) {
        size_t index = cutout_of(&s->plan.shots[i]);
        if (s->cutouts[index].pixels)
            continue;
        if (!ds_progress_report(progress, 0, err, "reading cut-outs"))
            return false;

        ds_arena scratch = {0};
        bool loaded = load_cutout(s, index, &scratch, err);
        ds_arena_free(&scratch);
        if (!loaded)
            return false;
    }
    return true;
}

static bool load_photograph(studio *s, size_t index, ds_arena *arena, ds_error *err)
{
    ds_picture *photograph = &s->photograph;
    size_t side = ds_scene_photograph_side(s->plan.request->side);
    if (!load_picture(&s->plan.photographs, index, side, arena, photograph, err))
        return false;
    ds_picture_flatten(photograph, DS_PICTURE_MATTE);

    size_t shorter = DS_MIN(photograph->width, photograph->height);
    if (shorter <= side)
        return true;

    size_t width = photograph->width * side / shorter;
    size_t height = photograph->height * side / shorter;
    return ds_picture_fit(photograph, width, height, arena, photograph, err);
}

static bool locate(const ds_scene_plan *plan, const ds_shot *shot, char folder[PATH_MAX], char path[PATH_MAX],
                   ds_error *err)
{
    if (!ds_path_join(folder, plan->request->output, shot->folder, err))
        return false;
    return ds_path_join(path, folder, shot->filename, err);
}

static bool encode_shot(const studio *s, const ds_shot *shot, ds_arena *arena, ds_buffer *file, ds_error *err)
{
    const ds_scenes_request *request = s->plan.request;
    const ds_picture *cutout = &s->cutouts[cutout_of(shot)];

    ds_picture picture;
    if (!ds_scene_draw(&shot->scene, &s->photograph, cutout, request->side, arena, &picture, err))
        return false;

    if (request->quality)
        return ds_picture_encode_jpeg(&picture, request->quality, file, err);
    return ds_picture_encode_png(&picture, NULL, 0, file, err);
}

static bool save_shot(const ds_scene_plan *plan, const ds_shot *shot, const ds_buffer *file, ds_error *err)
{
    char folder[PATH_MAX];
    char path[PATH_MAX];
    if (!locate(plan, shot, folder, path, err))
        return false;
    if (!ds_make_directories(folder, err))
        return false;
    return ds_file_write(path, file->data, file->size, err);
}

static void shoot(void *context, size_t index, size_t thread)
{
    const studio *s = context;
    const ds_shot *shot = s->batch[index];
    ds_arena arena = {0};
    ds_buffer file = {0};
    ds_error err;

    bool ok = encode_shot(s, shot, &arena, &file, &err);
    if (ok)
        ok = save_shot(&s->plan, shot, &file, &err);
    if (!ok)
        s->errors[thread] = err;

    ds_buffer_free(&file);
    ds_arena_free(&arena);
}

/* These shots share the photograph that is loaded. */
static bool shoot_in_batches(studio *s, const ds_shot **shots, size_t count, ds_pool *pool,
                             const ds_progress *progress, ds_error *err)
{
    for (size_t first = 0; first < count; first += BATCH) {
        size_t size = DS_MIN(count - first, (size_t)BATCH);
        s->batch = shots + first;
        ds_pool_run(pool, size, shoot, s);

        for (size_t thread = 0; thread < ds_pool_threads(pool); thread++) {
            if (*s->errors[thread].message) {
                *err = s->errors[thread];
                return false;
            }
        }

        s->done += size;
        if (!ds_progress_report(progress, (double)s->done / (double)s->plan.shot_count, err,
                                "rendering scenes"))
            return false;
    }
    return true;
}

static int by_photograph(const void *first, const void *second)
{
    const ds_shot *a = *(const ds_shot *const *)first;
    const ds_shot *b = *(const ds_shot *const *)second;
    return DS_COMPARE(a->scene.background, b->scene.background);
}

static bool shoot_all(studio *s, ds_pool *pool, const ds_progress *progress, ds_error *err)
{
    size_t count = s->plan.shot_count;
    s->errors = ds_few(&s->plan.arena, ds_error, ds_pool_threads(pool));
    const ds_shot **order = ds_new(&s->plan.arena, const ds_shot *, count, err);
    if (!order)
        return false;

    for (size_t i = 0; i < count; i++)
        order[i] = &s->plan.shots[i];
    qsort(order, count, sizeof *order, by_photograph);

    size_t first = 0;
    while (first < count) {
        size_t photograph = order[first]->scene.background;
        size_t end = first + 1;
        while (end < count && order[end]->scene.background == photograph)
            end++;

        ds_arena arena = {0};
        bool ok = load_photograph(s, photograph, &arena, err);
        if (ok)
            ok = shoot_in_batches(s, order + first, end - first, pool, progress, err);
        ds_arena_free(&arena);
        if (!ok)
            return false;

        first = end;
    }
    return true;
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

    if (!empty)
        return ds_fail(err, "%s is not empty; remove it, or name a new folder", path);
    return true;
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

static bool write_output(studio *s, ds_pool *pool, const ds_progress *progress, ds_error *err)
{
    const char *output = s->plan.request->output;
    bool existed = ds_is_directory(output);
    if (!ds_make_directories(output, err))
        return false;

    bool ok = shoot_all(s, pool, progress, err);
    if (ok)
        ok = ds_scene_tables_write(&s->plan, err);
    if (!ok)
        remove_output(&s->plan, existed);
    return ok;
}

static bool render(studio *s, ds_pool *pool, const ds_progress *progress, ds_error *err)
{
    ds_scene_plan *plan = &s->plan;
    if (!require_empty(plan->request->output, err))
        return false;
    if (!ds_scene_plan_make(plan, progress, err))
        return false;
    if (!load_cutouts(s, progress, err))
        return false;
    if (!write_output(s, pool, progress, err))
        return false;

    ds_note(progress, "rendered %s pictures into %s (objects: %s, backgrounds: %s)",
            ds_count_text(plan->shot_count).text, plan->request->output,
            ds_count_text(plan->object_count).text, ds_count_text(plan->photographs.count).text);
    return true;
}

bool ds_scenes_render(const ds_scenes_request *request, ds_pool *pool, const ds_progress *progress,
                      ds_error *err)
{
    studio s = {.plan.request = request};
    bool ok = render(&s, pool, progress, err);
    ds_scene_plan_free(&s.plan);
    return ok;
}
