#include "scenes/plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/order.h"
#include "base/text.h"
#include "study/originals.h"

static bool open_stock(const char *path, ds_arena *arena, ds_stock *stock, const ds_progress *progress,
                       ds_error *err)
{
    ds_picture_files files;
    if (!ds_picture_files_list(path, arena, &files, err))
        return false;

    if (files.other_count)
        ds_note(progress, "%s: left out %s other file%s, such as %s", path,
                ds_count_text(files.other_count).text, ds_plural(files.other_count), files.other);

    *stock = (ds_stock){ds_tree_open(path, err), files.paths.count, files.paths.items};
    return stock->tree != NULL;
}

/* An object is GROUP/NAME.png or, with views, GROUP/NAME/VIEW.png. */
static bool name_object(ds_scene_plan *plan, size_t cutout, ds_scene_object *object, ds_error *err)
{
    bool has_views = plan->request->views;
    char *path = ds_arena_text(&plan->arena, plan->cutouts.paths[cutout], err);
    if (!path)
        return false;
    if (has_views && !ds_text_cut(path, "/"))
        return ds_fail(err, "%s/%s: with --views, each object's cut-outs go in a folder of their own",
                       plan->request->objects, path);

    const char *group = path;
    char *name = ds_text_cut(path, "/");
    if (!name) {
        name = path;
        group = "";
    }
    if (!has_views)
        ds_text_cut(name, ".");

    *object = (ds_scene_object){.name = name, .group = group, .first = cutout, .view_count = 1};
    return true;
}

static int by_name(const void *first, const void *second)
{
    const ds_scene_object *a = first;
    const ds_scene_object *b = second;
    int order = strcmp(a->name, b->name);
    return order ? order : DS_COMPARE(a->first, b->first);
}

/* Whether a cut-out is a further view of the last object so far. */
static bool continues_last(const ds_scene_plan *plan, const ds_scene_object *object)
{
    if (!plan->request->views || plan->object_count == 0)
        return false;

    const ds_scene_object *last = &plan->objects[plan->object_count - 1];
    return strcmp(object->name, last->name) == 0 && strcmp(object->group, last->group) == 0;
}

static bool require_distinct_names(const ds_scene_plan *plan, ds_error *err)
{
    const char *hint = plan->request->views ? "" : ", or give --views if each folder shows one object";

    for (size_t i = 1; i < plan->object_count; i++) {
        const ds_scene_object *a = &plan->objects[i - 1];
        const ds_scene_object *b = &plan->objects[i];
        if (strcmp(a->name, b->name) == 0)
            return ds_fail(err, "%s: %s and %s are both the object \"%s\"; rename one%s",
                           plan->request->objects, plan->cutouts.paths[a->first],
                           plan->cutouts.paths[b->first], b->name, hint);
    }
    return true;
}

static bool find_objects(ds_scene_plan *plan, ds_error *err)
{
    plan->objects = ds_new(&plan->arena, ds_scene_object, plan->cutouts.count, err);
    if (!plan->objects)
        return false;

    for (size_t i = 0; i < plan->cutouts.count; i++) {
        ds_scene_object object;
        if (!name_object(plan, i, &object, err))
            return false;

        if (continues_last(plan, &object))
            plan->objects[plan->object_count - 1].view_count++;
        else
            plan->objects[plan->object_count++] = object;
    }

    qsort(plan->objects, plan->object_count, sizeof *plan->objects, by_name);
    return require_distinct_names(plan, err);
}

/* Deals 0..count-1 in random order, so that none comes twice before all have come once. */
typedef struct {
    uint32_t *cards;
    size_t count, dealt;
} deck;

static void gather(deck *pile)
{
    for (size_t i = 0; i < pile->count; i++)
        pile->cards[i] = (uint32_t)i;
    pile->dealt = 0;
}

static bool new_deck(deck *pile, size_t count, ds_arena *arena, ds_error *err)
{
    *pile = (deck){ds_new(arena, uint32_t, count, err), count, 0};
    if (!pile->cards)
        return false;

    gather(pile);
    return true;
}

static size_t deal(deck *pile, ds_random *random)
{
    size_t next = pile->dealt % pile->count;
    size_t chosen = next + ds_random_below(random, (uint32_t)(pile->count - next));

    uint32_t card = pile->cards[chosen];
    pile->cards[chosen] = pile->cards[next];
    pile->cards[next] = card;
    pile->dealt++;
    return card;
}

/* Enough digits that names sort by number. */
static int digits_for(size_t count)
{
    return DS_MAX(snprintf(NULL, 0, "%zu", count - 1), 2);
}

static const char *extension(const ds_scene_plan *plan)
{
    return plan->request->quality ? "jpg" : "png";
}

static bool add_variant(ds_scene_plan *plan, ds_shot shot, const char *stem, size_t variant, ds_error *err)
{
    shot.filename = ds_arena_format(&plan->arena, err, "%s_%0*zu.%s", stem,
                                    digits_for(plan->request->variants), variant, extension(plan));
    plan->shots[plan->shot_count++] = shot;
    return shot.filename != NULL;
}

/* Each object has a stream of its own, so adding an object changes no other's scenes. */
static bool plan_all_at_once(ds_scene_plan *plan, ds_error *err)
{
    deck photographs;
    if (!new_deck(&photographs, plan->photographs.count, &plan->arena, err))
        return false;

    for (size_t i = 0; i < plan->object_count; i++) {
        const ds_scene_object *object = &plan->objects[i];
        ds_random random = ds_random_start(plan->request->seed, ds_hash_text(0, object->name));
        gather(&photographs);

        for (size_t variant = 0; variant < plan->request->variants; variant++) {
            ds_shot shot = {
                .folder = object->name, .parameter = "all", .group = object->name, .object = object};
            shot.scene = ds_scene_base(deal(&photographs, &random), object->view_count, &random);
            ds_scene_vary(&shot.scene, DS_SCENE_VIEWPOINT, object->view_count, &random);
            ds_scene_vary(&shot.scene, DS_SCENE_LIGHTING, object->view_count, &random);
            ds_scene_aim(&shot.scene, &random);

            if (!add_variant(plan, shot, object->name, variant, err))
                return false;
        }
    }
    return true;
}

static bool name_base(ds_scene_plan *plan, size_t base, ds_shot *shot, ds_error *err)
{
    shot->group = ds_arena_format(&plan->arena, err, "scene%0*zu", digits_for(plan->base_count), base);
    if (!shot->group)
        return false;

    shot->filename = ds_arena_format(&plan->arena, err, "%s.%s", shot->group, extension(plan));
    return shot->filename != NULL;
}

static bool plan_bases(ds_scene_plan *plan, ds_error *err)
{
    deck objects;
    deck photographs;
    if (!new_deck(&objects, plan->object_count, &plan->arena, err))
        return false;
    if (!new_deck(&photographs, plan->photographs.count, &plan->arena, err))
        return false;

    ds_random random = ds_random_start(plan->request->seed, 0);
    plan->base_count = plan->request->bases;

    for (size_t base = 0; base < plan->base_count; base++) {
        const ds_scene_object *object = &plan->objects[deal(&objects, &random)];
        size_t photograph = deal(&photographs, &random);

        ds_shot shot = {.folder = "base", .parameter = "base", .object = object};
        shot.scene = ds_scene_base(photograph, object->view_count, &random);
        if (!name_base(plan, base, &shot, err))
            return false;
        plan->shots[plan->shot_count++] = shot;
    }
    return true;
}

/* `others` has a card for each photograph but `own`. */
static size_t deal_another(deck *others, size_t own, ds_random *random)
{
    size_t card = deal(others, random);
    return card < own ? card : card + 1;
}

/* A stream for each base scene and parameter keeps the variants the same whatever else is asked for. */
static bool vary_base(ds_scene_plan *plan, size_t base, ds_scene_parameter parameter, deck *others,
                      ds_error *err)
{
    ds_random random = ds_random_start(plan->request->seed, 1 + base * DS_SCENE_PARAMETERS + parameter);
    gather(others);

    ds_shot shot = plan->shots[base];
    shot.parameter = ds_scene_parameter_names[parameter];
    shot.folder = shot.parameter;
    const char *stem = ds_arena_format(&plan->arena, err, "%s_%s", shot.group, shot.parameter);
    if (!stem)
        return false;

    for (size_t variant = 0; variant < plan->request->variants; variant++) {
        if (parameter == DS_SCENE_BACKGROUND)
            shot.scene.background = deal_another(others, plan->shots[base].scene.background, &random);
        ds_scene_vary(&shot.scene, parameter, shot.object->view_count, &random);

        if (!add_variant(plan, shot, stem, variant, err))
            return false;
    }
    return true;
}

static bool plan_variants(ds_scene_plan *plan, ds_scene_parameter parameter, ds_error *err)
{
    if (parameter == DS_SCENE_BACKGROUND && plan->photographs.count < 2)
        return ds_fail(err,
                       "%s: one photograph is too few to vary the background; add more, or give --vary "
                       "pose,viewpoint,lighting",
                       plan->request->backgrounds);

    deck others;
    if (!new_deck(&others, plan->photographs.count - 1, &plan->arena, err))
        return false;

    for (size_t base = 0; base < plan->base_count; base++)
        if (!vary_base(plan, base, parameter, &others, err))
            return false;
    return true;
}

static bool plan_one_at_a_time(ds_scene_plan *plan, ds_error *err)
{
    if (!plan_bases(plan, err))
        return false;

    for (ds_scene_parameter parameter = 0; parameter < DS_SCENE_PARAMETERS; parameter++)
        if (plan->request->vary[parameter] && !plan_variants(plan, parameter, err))
            return false;
    return true;
}

static size_t count_shots(const ds_scene_plan *plan)
{
    const ds_scenes_request *request = plan->request;
    if (request->vary_all)
        return plan->object_count * request->variants;

    size_t per_base = 1;
    for (size_t i = 0; i < DS_SCENE_PARAMETERS; i++)
        if (request->vary[i])
            per_base += request->variants;
    return request->bases * per_base;
}

bool ds_scene_plan_make(ds_scene_plan *plan, const ds_progress *progress, ds_error *err)
{
    const ds_scenes_request *request = plan->request;
    if (!open_stock(request->objects, &plan->arena, &plan->cutouts, progress, err))
        return false;
    if (!open_stock(request->backgrounds, &plan->arena, &plan->photographs, progress, err))
        return false;
    if (!find_objects(plan, err))
        return false;

    size_t count = count_shots(plan);
    if (count > DS_SCENE_PICTURE_LIMIT)
        return ds_fail_usage(err, "that makes %s pictures, and the limit is %s; ask for fewer",
                             ds_count_text(count).text, ds_count_text(DS_SCENE_PICTURE_LIMIT).text);
    plan->shots = ds_new(&plan->arena, ds_shot, count, err);
    if (!plan->shots)
        return false;

    if (request->vary_all)
        return plan_all_at_once(plan, err);
    return plan_one_at_a_time(plan, err);
}

void ds_scene_plan_free(ds_scene_plan *plan)
{
    ds_tree_close(plan->cutouts.tree);
    ds_tree_close(plan->photographs.tree);
    ds_arena_free(&plan->arena);
}
