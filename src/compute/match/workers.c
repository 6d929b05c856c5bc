/* Runs matches and nulls on the pool. Only the calling thread touches the store. */
#include <string.h>

#include "compute/match/plan.h"

/* With this many embeddings in memory, reading them again and again costs little beside their products. */
enum { ENOUGH_SLOTS = 64 };
static const uint64_t program_bytes = 32 << 20, enough_slot_bytes = 512 << 20;

struct ds_match_hand {
    ds_match_workers *workers;
    ds_matcher matcher;
    ds_null *null;
};

size_t ds_match_slots(const ds_match_plan *plan, size_t threads, uint64_t *bytes)
{
    uint64_t slot = DS_MAX((uint64_t)plan->rows * plan->widest * sizeof(float), 1);
    uint64_t rest = program_bytes + threads * (ds_matcher_bytes(plan->widest) +
                                               ds_null_bytes(plan->null, plan->rows, plan->widest));
    uint64_t room = plan->request->memory > rest ? plan->request->memory - rest : 0;
    size_t slots = DS_MIN(DS_MIN(room, enough_slot_bytes) / slot, DS_MIN(plan->count, (size_t)ENOUGH_SLOTS));
    slots = DS_MAX(slots, DS_MAX(plan->most_seeds, 2));
    *bytes = rest + slots * slot;
    return slots;
}

static bool go_on(void *context)
{
    struct ds_match_hand *hand = context;
    ds_match_workers *workers = hand->workers;
    if (hand == workers->hands && !workers->stopped) {
        double done = (double)workers->pairs_done * workers->pair_cost +
                      (double)workers->nulls_done * workers->null_cost;
        workers->stopped = !ds_progress_report(workers->progress, done / workers->whole_cost, &workers->stop,
                                               "%s", workers->activity);
    }
    return !workers->stopped;
}

bool ds_match_workers_start(ds_match_workers *workers, const ds_match_plan *plan, ds_pool *pool,
                            const ds_progress *progress, ds_error *err)
{
    size_t threads = ds_pool_threads(pool);
    uint64_t bytes = 0;
    *workers = (ds_match_workers){.plan = plan,
                                  .pool = pool,
                                  .slot_count = ds_match_slots(plan, threads, &bytes),
                                  .progress = progress,
                                  .pair_cost = ds_pair_seconds(plan->rows, plan->widest, 1),
                                  .null_cost = ds_null_seconds(plan->null, plan->rows, plan->widest, 1)};
    workers->whole_cost = (double)(plan->pairs_due + plan->seed_pairs_due) * workers->pair_cost +
                          (double)(plan->nulls_due + plan->seed_pairs_due) * workers->null_cost;
    ds_arena *arena = &workers->arena;
    workers->hands = ds_new(arena, struct ds_match_hand, threads, err);
    workers->slots = workers->hands ? ds_new(arena, float *, workers->slot_count, err) : NULL;
    workers->held = workers->slots ? ds_new(arena, ds_unit_columns, workers->slot_count, err) : NULL;
    if (!workers->held)
        return false;
    for (struct ds_match_hand *hand = workers->hands; hand < workers->hands + threads; hand++) {
        hand->workers = workers;
        hand->null = ds_null_new(plan->null, plan->rows, plan->widest, go_on, hand, arena, err);
        if (!hand->null || !ds_matcher_start(&hand->matcher, plan->widest, arena, err))
            return false;
    }
    return true;
}

bool ds_match_workers_load(ds_match_workers *workers, size_t slot, const ds_fit_record *fit, size_t seed,
                           ds_error *err)
{
    const ds_match_plan *plan = workers->plan;
    if (!workers->slots[slot])
        workers->slots[slot] = ds_new(&workers->arena, float, plan->rows * plan->widest, err);
    size_t size = plan->rows * fit->width * sizeof(float);
    workers->held[slot] = (ds_unit_columns){.width = fit->width};
    return workers->slots[slot] &&
           ds_blob_read(plan->study->store, seed ? &fit->other_seeds : &fit->w, seed ? (seed - 1) * size : 0,
                        size, workers->slots[slot], err);
}

typedef struct {
    ds_match_workers *workers;
    size_t first_slot;
} scaling;

static void scale_slot(void *context, size_t index, size_t thread)
{
    (void)thread;
    const scaling *work = context;
    ds_match_workers *workers = work->workers;
    size_t slot = work->first_slot + index;
    workers->held[slot] =
        ds_make_unit_columns(workers->slots[slot], workers->plan->rows, workers->held[slot].width);
}

void ds_match_workers_scale(ds_match_workers *workers, size_t first_slot, size_t count)
{
    ds_pool_run(workers->pool, count, scale_slot, &(scaling){workers, first_slot});
}

bool ds_match_task_start(ds_match_task *task, const ds_match_workers *workers, size_t first_slot,
                         size_t second_slot, unsigned due, uint64_t seed, ds_arena *arena, ds_error *err)
{
    *task = (ds_match_task){.sides = {&workers->held[first_slot], &workers->held[second_slot]}, due, seed};
    for (size_t side = 0; side < 2; side++) {
        size_t width = task->sides[side]->width;
        double *values = ds_new(arena, double, 2 * width, err);
        int32_t *partner = values ? ds_new(arena, int32_t, width, err) : NULL;
        if (!partner)
            return false;
        task->matched[side] = (ds_pair_side){.width = width, .partner = partner, .cos2 = values};
        task->threshold[side] = values + width;
    }
    return true;
}

static void run_task(void *context, size_t index, size_t thread)
{
    ds_match_workers *workers = context;
    struct ds_match_hand *hand = &workers->hands[thread];
    ds_match_task *task = &workers->tasks[index];
    if (!go_on(hand))
        return;
    if (task->due & DS_DUE_PAIR) {
        ds_matcher_compare(&hand->matcher, task->sides[0], task->sides[1], NULL);
        ds_matcher_assign(&hand->matcher, false);
        for (size_t side = 0; side < 2; side++) {
            ds_pair_side *out = &task->matched[side];
            memcpy(out->partner, hand->matcher.partner[side], out->width * sizeof *out->partner);
            memcpy(out->cos2, hand->matcher.cos2[side], out->width * sizeof *out->cos2);
        }
        workers->pairs_done++;
    }
    if (task->due & DS_DUE_NULL) {
        ds_null_thresholds(hand->null, &hand->matcher, task->sides[0], task->sides[1], task->seed,
                           task->threshold);
        workers->nulls_done++;
    }
}

bool ds_match_workers_run(ds_match_workers *workers, ds_match_task *tasks, size_t count, ds_error *err)
{
    workers->tasks = tasks;
    ds_pool_run(workers->pool, count, run_task, workers);
    if (workers->stopped)
        *err = workers->stop;
    return !workers->stopped;
}
