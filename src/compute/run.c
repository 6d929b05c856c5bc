/* Carrying out a plan: each model in turn, then the match. */
#include "compute/private.h"

#include "compute/embedding.h"
#include "meaning/naming.h"

bool ds_model_is_gone(ds_store *store, const ds_model *model)
{
    ds_arena arena = {0};
    ds_error ignored;
    ds_model_record *record = NULL;

    bool is_known = ds_record_get(store, &ds_model_type, model->record->key, &arena, &record, &ignored);
    bool is_gone = is_known && !record;

    ds_arena_free(&arena);
    return is_gone;
}

static bool has_lost_a_model(const ds_study *study)
{
    for (size_t i = 0; i < study->model_count; i++)
        if (ds_model_is_gone(study->store, &study->models[i]))
            return true;
    return false;
}

static bool match_study(ds_study *study, const ds_compute_plan *plan, ds_pool *pool,
                        const ds_progress *progress, ds_error *err)
{
    double split = 1;
    if (plan->measure_seconds > 0)
        split -= plan->measure_seconds / plan->match_seconds;
    ds_progress matching = ds_progress_part(progress, 0, split);
    ds_progress measuring = ds_progress_part(progress, split, 1);

    ds_match_request request = {
        .recipe = plan->recipe,
        .again = ds_plan_again_flags(plan, study, &study->arena),
        .memory = plan->memory,
    };
    if (!ds_match_run(study, &request, pool, &matching, err))
        return false;
    return ds_imported_measure(study, plan->memory, pool, &measuring, err);
}

static bool match_store(ds_store *store, size_t rank, const ds_compute_plan *plan, ds_pool *pool,
                        const ds_progress *progress, ds_error *err)
{
    ds_progress start = ds_progress_part(progress, 0, 0);
    if (!ds_embeddings_redescribe(store, &start, err))
        return false;

    /* A model that is removed meanwhile may fail its measurement, so the stage runs again without it. */
    for (;;) {
        ds_study *study = ds_study_load(store, rank, err);
        if (!study)
            return false;

        bool ok = match_study(study, plan, pool, progress, err);
        bool has_failed = !ok && err->kind != DS_CANCELLED;
        bool is_overtaken = has_failed && has_lost_a_model(study);

        ds_study_free(study);
        if (!is_overtaken)
            return ok;
    }
}

bool ds_compute_match(ds_store *store, size_t rank, const ds_compute_plan *plan, ds_pool *pool,
                      const ds_progress *progress, ds_error *err)
{
    double split = 1;
    if (plan->naming_seconds > 0)
        split = plan->match_seconds / (plan->match_seconds + plan->naming_seconds);
    ds_progress matching = ds_progress_part(progress, 0, split);
    ds_progress naming = ds_progress_part(progress, split, 1);

    if (!match_store(store, rank, plan, pool, &matching, err))
        return false;
    return ds_names_renew(store, plan->memory, pool, &naming, err);
}

typedef enum {
    MODEL_DONE,  /* or removed */
    MODEL_UNFIT, /* the fault lies with its features, and the others go on */
    RUN_FAILED,
} model_outcome;

static model_outcome run_model(const ds_study *study, const ds_model_work *work, ds_pool *pool,
                               const ds_progress *progress, ds_error *err)
{
    const ds_model *model = work->model;
    bool unfit = false;

    if (ds_model_work_run(study, work, pool, progress, &unfit, err))
        return MODEL_DONE;
    if (err->kind == DS_CANCELLED)
        return RUN_FAILED;

    if (ds_model_is_gone(study->store, model)) {
        ds_note(progress, "%s was removed, and is left out", model->name);
        return MODEL_DONE;
    }

    ds_error_locate(err, "%s", model->name);
    return unfit ? MODEL_UNFIT : RUN_FAILED;
}

static double share(const ds_compute_plan *plan, double seconds)
{
    if (plan->seconds <= 0)
        return 0;
    return DS_MIN(seconds / plan->seconds, 1);
}

bool ds_compute_run(const ds_study *study, const ds_compute_plan *plan, ds_pool *pool,
                    const ds_progress *progress, ds_error *err)
{
    double done = 0;
    bool any_unfit = false;
    ds_error last_unfit = {0};

    for (size_t i = 0; i < plan->count; i++) {
        const ds_model_work *work = &plan->work[i];
        ds_progress part = ds_progress_part(progress, share(plan, done), share(plan, done + work->seconds));
        part.subject = work->model->name;
        done += work->seconds;

        model_outcome outcome = run_model(study, work, pool, &part, err);
        if (outcome == RUN_FAILED)
            return false;
        if (outcome == MODEL_DONE)
            continue;

        /* The last one's reason ends the run; earlier ones are warnings. */
        if (any_unfit)
            ds_warn(progress, "%s", last_unfit.message);
        any_unfit = true;
        last_unfit = *err;
    }

    ds_progress rest = ds_progress_part(progress, share(plan, done), 1);
    if (plan->match && !ds_compute_match(study->store, study->rank, plan, pool, &rest, err))
        return false;

    if (any_unfit)
        *err = last_unfit;
    return !any_unfit;
}
