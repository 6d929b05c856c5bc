#include "study/reference.h"

#include "base/small.h"

typedef struct {
    ds_arena arena;
    const ds_study *study;
    const ds_reference_move *move;
    bool *is_named; /* per model of the study */
} moving;

static bool put_model(moving *work, const ds_model *model, ds_error *err)
{
    ds_store *store = work->study->store;
    ds_model_record *record = NULL;

    if (!ds_record_get(store, &ds_model_type, model->record->key, &work->arena, &record, err))
        return false;
    if (!record)
        return ds_fail(err, "%s was removed meanwhile", model->name);

    bool outside = work->move->outside;
    if (record->outside == outside && record->vouched == !outside)
        return true;

    record->outside = outside;
    record->vouched = !outside;
    return ds_record_put(store, &ds_model_type, record, err);
}

static bool put_models(ds_store *store, void *context, ds_error *err)
{
    (void)store;
    moving *work = context;

    for (size_t i = 0; i < work->study->model_count; i++) {
        if (work->is_named[i] && !put_model(work, &work->study->models[i], err))
            return false;
    }
    return true;
}

static bool find_named(moving *work, ds_error *err)
{
    work->is_named = ds_few(&work->arena, bool, work->study->model_count);

    for (size_t i = 0; i < work->move->name_count; i++) {
        const ds_model *model = ds_study_model(work->study, work->move->names[i], err);
        if (!model)
            return false;

        work->is_named[model - work->study->models] = true;
    }
    return true;
}

bool ds_reference_change(const ds_study *study, ds_reference_move *move, ds_error *err)
{
    moving work = {.study = study, .move = move};
    bool ok = find_named(&work, err);
    if (ok)
        ok = ds_store_write(study->store, put_models, &work, err);

    move->moved = 0;
    move->voting = 0;
    for (size_t i = 0; i < study->model_count; i++) {
        bool voted = study->models[i].votes;
        bool votes = work.is_named[i] ? !move->outside : voted;

        move->moved += votes != voted;
        move->voting += votes;
    }

    ds_arena_free(&work.arena);
    return ok;
}
