#include "import/removal.h"

#include "base/small.h"
#include "base/text.h"
#include "store/behavior.h"
#include "store/images.h"
#include "store/model.h"
#include "store/triplets.h"

static bool list_features(ds_store *store, uint64_t scenes, ds_arena *arena, ds_key **keys, size_t *count,
                          ds_error *err)
{
    size_t all = 0;
    if (!ds_record_keys(store, &ds_features_type, arena, keys, &all, err))
        return false;

    *count = 0;
    for (size_t i = 0; i < all; i++) {
        ds_features_record features = {.key = (*keys)[i]};
        if (features.set == scenes)
            (*keys)[(*count)++] = features.key;
    }
    return true;
}

bool ds_scenes_count_models(ds_store *store, uint64_t scenes, size_t *count, ds_error *err)
{
    ds_arena arena = {0};
    ds_key *keys = NULL;
    bool ok = list_features(store, scenes, &arena, &keys, count, err);
    ds_arena_free(&arena);
    return ok;
}

static const char *fail_without(const ds_store *store, const char *what, ds_error *err)
{
    ds_error_set(err, DS_FAILURE, "%s has no %s", ds_store_path(store), what);
    return NULL;
}

static const char *describe_scenes(ds_store *store, ds_arena *arena, ds_error *err)
{
    uint64_t scenes = 0;
    if (!ds_scene_set(store, &scenes, err))
        return NULL;
    if (!scenes)
        return fail_without(store, "scenes", err);

    size_t models = 0;
    if (!ds_scenes_count_models(store, scenes, &models, err))
        return NULL;
    return ds_format(arena, "the scenes, with the features of %zu model%s", models, ds_plural(models));
}

static const char *describe_triplets(ds_store *store, ds_arena *arena, ds_error *err)
{
    ds_triplets_record *trials = NULL;
    if (!ds_record_get(store, &ds_triplets_type, DS_KEY(0), arena, &trials, err))
        return NULL;
    if (!trials)
        return fail_without(store, "odd-one-out trials", err);
    return ds_format(arena, "%s odd-one-out trial%s", ds_count_text(trials->count).text,
                     ds_plural(trials->count));
}

static const char *describe_behavior(ds_store *store, ds_arena *arena, ds_error *err)
{
    ds_behavior_record *trials = NULL;
    if (!ds_record_get(store, &ds_behavior_type, DS_KEY(0), arena, &trials, err))
        return NULL;
    if (!trials)
        return fail_without(store, "trials of object recognition", err);
    return ds_format(arena, "%s trial%s of object recognition", ds_count_text(trials->count).text,
                     ds_plural(trials->count));
}

const char *ds_imported_set_describe(ds_store *store, ds_imported_set set, ds_arena *arena, ds_error *err)
{
    if (set == DS_SCENES)
        return describe_scenes(store, arena, err);
    if (set == DS_TRIPLETS)
        return describe_triplets(store, arena, err);
    return describe_behavior(store, arena, err);
}

static bool remove_scenes(ds_store *store, void *arena, ds_error *err)
{
    uint64_t scenes = 0;
    if (!ds_scene_set(store, &scenes, err))
        return false;
    if (!scenes)
        return true;

    ds_key *keys = NULL;
    size_t count = 0;
    if (!list_features(store, scenes, arena, &keys, &count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!ds_record_delete(store, &ds_features_type, keys[i], DS_KEY_PARTS, err))
            return false;
    return ds_record_delete(store, &ds_images_type, DS_KEY(scenes), DS_KEY_PARTS, err);
}

bool ds_imported_set_remove(ds_store *store, ds_imported_set set, ds_error *err)
{
    if (set == DS_TRIPLETS)
        return ds_record_delete(store, &ds_triplets_type, DS_KEY(0), DS_KEY_PARTS, err);
    if (set == DS_BEHAVIOR)
        return ds_record_delete(store, &ds_behavior_type, DS_KEY(0), DS_KEY_PARTS, err);

    ds_arena arena = {0};
    bool ok = ds_store_write(store, remove_scenes, &arena, err);
    ds_arena_free(&arena);
    return ok;
}
