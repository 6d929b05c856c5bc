#include "study/upkeep.h"

#include "base/text.h"
#include "store/images.h"
#include "store/label.h"
#include "store/model.h"
#include "store/recording.h"

typedef struct {
    const char *name, *new_name;
    ds_arena arena;
} renaming;

typedef struct {
    const char *const *names;
    size_t count;
    size_t labels, agreed_labels;
    ds_arena arena;
} removal;

bool ds_upkeep_check_name(const char *name, ds_error *err)
{
    if (ds_text_is_name(name) && *name != '-')
        return true;
    return ds_fail_usage(err, "'%s' cannot name a model: use letters, digits and . _ + -, and no - in front",
                         name);
}

static bool rename_model(ds_store *store, void *context, ds_error *err)
{
    renaming *work = context;
    ds_model_record *model = ds_model_require(store, work->name, &work->arena, err);
    if (!model)
        return false;

    ds_model_record *namesake = NULL;
    if (!ds_model_find(store, work->new_name, &work->arena, &namesake, err))
        return false;
    if (namesake)
        return ds_fail(err, "there is a model %s already", work->new_name);

    model->name = work->new_name;
    return ds_record_put(store, &ds_model_type, model, err);
}

bool ds_upkeep_rename_model(ds_store *store, const char *name, const char *new_name, ds_error *err)
{
    if (!ds_upkeep_check_name(new_name, err))
        return false;

    renaming work = {.name = name, .new_name = new_name};
    bool ok = ds_store_write(store, rename_model, &work, err);
    ds_arena_free(&work.arena);
    return ok;
}

static bool count_labels(ds_store *store, void *context, ds_error *err)
{
    removal *work = context;
    work->labels = 0;

    for (size_t i = 0; i < work->count; i++) {
        const ds_model_record *model = ds_model_require(store, work->names[i], &work->arena, err);
        if (!model)
            return false;

        ds_label_record *labels = NULL;
        size_t count = 0;
        if (!ds_record_list(store, &ds_label_type, DS_KEY(model->id), 1, &work->arena, &labels, &count, err))
            return false;
        work->labels += count;
    }
    return true;
}

bool ds_upkeep_count_labels(ds_store *store, const char *const *names, size_t count, size_t *labels,
                            ds_error *err)
{
    removal work = {.names = names, .count = count};
    bool ok = ds_store_read(store, count_labels, &work, err);
    *labels = work.labels;
    ds_arena_free(&work.arena);
    return ok;
}

static bool remove_models(ds_store *store, void *context, ds_error *err)
{
    removal *work = context;
    if (!count_labels(store, work, err))
        return false;
    if (work->labels > work->agreed_labels)
        return ds_fail(err, "labels were added meanwhile; nothing was removed");

    for (size_t i = 0; i < work->count; i++) {
        ds_model_record *model = NULL;
        if (!ds_model_find(store, work->names[i], &work->arena, &model, err))
            return false;

        /* One that is named twice is gone by now. */
        if (model && !ds_record_delete_model(store, model->id, err))
            return false;
    }
    return true;
}

bool ds_upkeep_remove_models(ds_store *store, const char *const *names, size_t count, size_t agreed_labels,
                             ds_error *err)
{
    removal work = {.names = names, .count = count, .agreed_labels = agreed_labels};
    bool ok = ds_store_write(store, remove_models, &work, err);
    ds_arena_free(&work.arena);
    return ok;
}

static bool remove_recordings(ds_store *store, void *context, ds_error *err)
{
    removal *work = context;
    for (size_t i = 0; i < work->count; i++) {
        const ds_recording_record *recording =
            ds_recording_require(store, DS_MAIN_SET, work->names[i], &work->arena, err);
        if (!recording)
            return false;
        if (!ds_record_delete(store, &ds_recording_type, recording->key, DS_KEY_PARTS, err))
            return false;
    }
    return true;
}

bool ds_upkeep_remove_recordings(ds_store *store, const char *const *names, size_t count, ds_error *err)
{
    removal work = {.names = names, .count = count};
    bool ok = ds_store_write(store, remove_recordings, &work, err);
    ds_arena_free(&work.arena);
    return ok;
}
