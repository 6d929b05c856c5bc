/* The stability ceiling: the universality that a model's own seeds give each other. */
#include "base/hash.h"
#include "base/small.h"
#include "compute/match/workers.h"

/* Tasks are in the order (0,1), (0,2), (1,2), (0,3)... */
static const ds_match_task *task_of(const ds_match_task *tasks, size_t seed, size_t other)
{
    size_t low = DS_MIN(seed, other), high = DS_MAX(seed, other);
    return &tasks[high * (high - 1) / 2 + low];
}

static double score_among_seeds(const ds_match_task *tasks, size_t seeds, size_t seed, size_t column)
{
    double others = (double)(seeds - 1);

    double threshold = 0;
    for (size_t other = 0; other < seeds; other++) {
        size_t side = seed > other;
        if (other != seed)
            threshold += task_of(tasks, seed, other)->threshold[side][column] / others;
    }

    double score = 0;
    for (size_t other = 0; other < seeds; other++) {
        size_t side = seed > other;
        if (other != seed)
            score += ds_adjusted_score(task_of(tasks, seed, other)->matched[side].cos2[column], threshold);
    }
    return score / others;
}

/* Each other seed speaks for a column of the kept one through the column that is matched to it. */
static double ceiling_of(const ds_match_task *tasks, size_t seeds, size_t column)
{
    double sum = score_among_seeds(tasks, seeds, 0, column);

    for (size_t seed = 1; seed < seeds; seed++) {
        size_t partner = (size_t)task_of(tasks, 0, seed)->matched[0].partner[column];
        sum += score_among_seeds(tasks, seeds, seed, partner);
    }
    return sum / (double)seeds;
}

bool ds_match_ceiling(ds_match_plan *plan, ds_matched_model *member, ds_match_workers *workers, ds_error *err)
{
    size_t seeds = ds_model_matched_seeds(member->model);
    size_t width = member->model->fit->width;
    if (!ds_match_workers_load_seeds(workers, member, err))
        return false;

    ds_match_task tasks[DS_NULL_SOURCES * (DS_NULL_SOURCES + 1) / 2];
    size_t count = 0;
    for (size_t seed = 1; seed < seeds; seed++) {
        for (size_t other = 0; other < seed; other++) {
            uint64_t shuffles = ds_hash_number(plan->request->recipe.seed, count);
            tasks[count++] = ds_match_task_of(workers, other, seed, DS_DUE_PAIR | DS_DUE_NULL, shuffles);
        }
    }

    workers->activity = ds_format(&workers->arena, "%s ceiling", member->model->name);
    if (!ds_match_workers_run(workers, tasks, count, err))
        return false;

    member->ceiling = ds_few(&plan->arena, double, width);
    for (size_t k = 0; k < width; k++)
        member->ceiling[k] = ceiling_of(tasks, seeds, k);
    return true;
}
