/* The transaction that ends an import of ratings. */
#include "labels/private.h"

#include <string.h>

typedef struct {
    const ds_ratings *ratings;
    size_t overtaken; /* labels that were changed after the import began */
    ds_arena arena;
    ds_model_record *model; /* of the latest rating */
} publishing;

static bool publish_one(ds_store *store, publishing *work, const ds_rating *rating, ds_error *err)
{
    const char *name = rating->model;
    if (name && (!work->model || strcmp(work->model->name, name) != 0)) {
        if (!ds_model_find(store, name, &work->arena, &work->model, err))
            return false;
        if (!work->model)
            return ds_fail(err, "%s was removed or renamed meanwhile", name);
    }

    ds_label_record label = rating->record;
    label.model = name ? work->model->id : 0;

    bool is_as_seen = false;
    if (!ds_label_is_as_seen(store, label.key, rating->seen, &is_as_seen, err))
        return false;
    if (is_as_seen)
        return ds_record_put(store, &ds_label_type, &label, err);

    work->overtaken++;
    return true;
}

static bool publish_all(ds_store *store, void *context, ds_error *err)
{
    publishing *work = context;
    work->overtaken = 0;
    work->model = NULL;

    for (size_t i = 0; i < work->ratings->count; i++) {
        if (!publish_one(store, work, &work->ratings->items[i], err))
            return false;
    }
    return true;
}

bool ds_ratings_publish_counting(ds_store *store, const ds_ratings *ratings, size_t *overtaken, ds_error *err)
{
    publishing work = {.ratings = ratings};
    bool ok = ds_store_write(store, publish_all, &work, err);

    *overtaken = work.overtaken;
    ds_arena_free(&work.arena);
    return ok;
}

bool ds_ratings_publish(ds_store *store, const ds_ratings *ratings, ds_error *err)
{
    size_t overtaken = 0;
    return ds_ratings_publish_counting(store, ratings, &overtaken, err);
}
