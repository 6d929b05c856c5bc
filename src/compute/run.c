/* Carrying out a plan: each model in turn, then the match. */
#include "compute/private.h"

#include "compute/embedding.h"

bool ds_compute_match(ds_store *store, size_t rank, const ds_compute_plan *plan, ds_pool *pool,
                      const ds_progress *progress, ds_error *err)
{
    ds_progress start = ds_progress_part(progress, 0, 0);
    ds_study *study = ds_embeddings_redescribe(store, &start, err) ? ds_study_load(store, rank, err) : NULL;
    if (!study)
        return false;
    ds_match_request request = {plan->recipe, ds_plan_again_flags(plan, study, &study->arena, err),
                                plan->memory};
    double split = plan->measure_seconds > 0 ? 1 - plan->measure_seconds / plan->match_seconds : 1;
    ds_progress matching = ds_progress_part(progress, 0, split),
                measuring = ds_progress_part(progress, split, 1);
    bool ok = request.again && ds_match_run(study, &request, pool, &matching, err) &&
              ds_imported_measure(study, plan->memory, pool, &measuring, err);
    ds_study_free(study);
    return ok;
}

static double share(const ds_compute_plan *plan, double seconds)
{
    return plan->seconds > 0 ? DS_MIN(seconds / plan->seconds, 1) : 0;
}

bool ds_compute_run(const ds_study *study, const ds_compute_plan *plan, ds_pool *pool,
                    const ds_progress *progress, ds_error *err)
{
    double done = 0;
    size_t failures = 0;
    ds_error last = {0};
    for (const ds_model_work *work = plan->work; work < plan->work + plan->count; work++) {
        ds_progress part = ds_progress_part(progress, share(plan, done), share(plan, done + work->seconds));
        part.subject = work->model->name;
        done += work->seconds;
        bool unfit = false;
        if (ds_model_work_run(study, work, pool, &part, &unfit, err))
            continue;
        if (err->kind != DS_CANCELLED)
            ds_error_locate(err, "%s", work->model->name);
        if (!unfit)
            return false;
        if (failures++)
            ds_warn(progress, "%s", last.message);
        last = *err;
    }
    ds_progress rest = ds_progress_part(progress, share(plan, done), 1);
    if (plan->match && !ds_compute_match(study->store, study->rank, plan, pool, &rest, err))
        return false;
    if (failures)
        *err = last;
    return !failures;
}
