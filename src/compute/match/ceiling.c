/* The stability ceiling: the universality that a model's own seeds give each other. */
#include "base/hash.h"
#include "compute/match/plan.h"

/* Tasks are in the order (0,1), (0,2), (1,2), (0,3)... */
static const ds_match_task *task_of(const ds_match_task *tasks, size_t seed, size_t other)
{
    size_t low = DS_MIN(seed, other), high = DS_MAX(seed, other);
    return &tasks[high * (high - 1) / 2 + low];
}

static double score_among_seeds(const ds_match_task *tasks, size_t seeds, size_t seed, size_t column)
{
    double threshold = 0, score = 0;
    for (size_t other = 0; other < seeds; other++) {
        if (other != seed)
            threshold += task_of(tasks, seed, other)->threshold[seed > other][column] / (double)(seeds - 1);
    }
    for (size_t other = 0; other < seeds; other++) {
        if (other != seed)
            score +=
                ds_adjusted_score(task_of(tasks, seed, other)->matched[seed > other].cos2[column], threshold);
    }
    return score / (double)(seeds - 1);
}

/* Each other seed speaks for a column of the kept one through the column that is matched to it. */
static void average(const ds_match_task *tasks, size_t seeds, size_t width, double *ceiling)
{
    for (size_t k = 0; k < width; k++) {
        double sum = score_among_seeds(tasks, seeds, 0, k);
        for (size_t seed = 1; seed < seeds; seed++)
            sum +=
                score_among_seeds(tasks, seeds, seed, (size_t)task_of(tasks, 0, seed)->matched[0].partner[k]);
        ceiling[k] = sum / (double)seeds;
    }
}

static bool match_seeds(const ds_matched_model *member, ds_match_workers *workers, ds_arena *arena,
                        ds_error *err)
{
    ds_match_task *tasks = ds_new(arena, ds_match_task, member->seeds * (member->seeds - 1) / 2, err);
    if (!tasks)
        return false;
    size_t count = 0;
    for (size_t seed = 0; seed < member->seeds; seed++) {
        if (!ds_match_workers_load(workers, seed, member->model->fit, seed, err))
            return false;
        for (size_t other = 0; other < seed; other++, count++) {
            if (!ds_match_task_start(&tasks[count], workers, other, seed, DS_DUE_PAIR | DS_DUE_NULL,
                                     ds_hash_number(workers->plan->request->recipe.seed, count), arena, err))
                return false;
        }
    }
    ds_match_workers_scale(workers, 0, member->seeds);
    workers->activity = ds_arena_format(&workers->arena, err, "%s ceiling", member->model->name);
    if (!workers->activity || !ds_match_workers_run(workers, tasks, count, err))
        return false;
    average(tasks, member->seeds, member->model->fit->width, member->ceiling);
    return true;
}

bool ds_match_ceiling(ds_match_plan *plan, ds_matched_model *member, ds_match_workers *workers, ds_error *err)
{
    ds_arena arena = {0};
    member->ceiling = ds_new(&plan->arena, double, member->model->fit->width, err);
    bool ok = member->ceiling && match_seeds(member, workers, &arena, err);
    ds_arena_free(&arena);
    return ok;
}
