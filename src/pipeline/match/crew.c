/* Runs matches and nulls on the pool. Only the calling thread touches the store. */
#include <string.h>

#include "plan.h"

/* With this many embeddings in memory, reading them again and again costs little beside their products. */
enum { ENOUGH_SLOTS = 64 };
static const uint64_t program_bytes = 32 << 20, enough_slot_bytes = 512 << 20;

struct ds_match_hand {
    ds_match_crew *crew;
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
    ds_match_crew *crew = hand->crew;
    if (hand == crew->hands && !crew->stopped) {
        double done = (double)crew->pairs_done * crew->pair_cost + (double)crew->nulls_done * crew->null_cost;
        crew->stopped =
            !ds_progress_report(crew->progress, done / crew->whole_cost, &crew->stop, "%s", crew->activity);
    }
    return !crew->stopped;
}

bool ds_match_crew_start(ds_match_crew *crew, const ds_match_plan *plan, ds_pool *pool,
                         const ds_progress *progress, ds_error *err)
{
    size_t threads = ds_pool_threads(pool);
    uint64_t bytes = 0;
    *crew = (ds_match_crew){.plan = plan,
                            .pool = pool,
                            .slot_count = ds_match_slots(plan, threads, &bytes),
                            .progress = progress,
                            .pair_cost = ds_pair_seconds(plan->rows, plan->widest, 1),
                            .null_cost = ds_null_seconds(plan->null, plan->rows, plan->widest, 1)};
    crew->whole_cost = (double)(plan->pairs_due + plan->seed_pairs_due) * crew->pair_cost +
                       (double)(plan->nulls_due + plan->seed_pairs_due) * crew->null_cost;
    ds_arena *arena = &crew->arena;
    crew->hands = ds_new(arena, struct ds_match_hand, threads, err);
    crew->slots = crew->hands ? ds_new(arena, float *, crew->slot_count, err) : NULL;
    crew->held = crew->slots ? ds_new(arena, ds_unit_columns, crew->slot_count, err) : NULL;
    if (!crew->held)
        return false;
    for (struct ds_match_hand *hand = crew->hands; hand < crew->hands + threads; hand++) {
        hand->crew = crew;
        hand->null = ds_null_new(plan->null, plan->rows, plan->widest, go_on, hand, arena, err);
        if (!hand->null || !ds_matcher_start(&hand->matcher, plan->widest, arena, err))
            return false;
    }
    return true;
}

bool ds_match_crew_load(ds_match_crew *crew, size_t slot, const ds_fit_record *fit, size_t seed,
                        ds_error *err)
{
    const ds_match_plan *plan = crew->plan;
    if (!crew->slots[slot])
        crew->slots[slot] = ds_new(&crew->arena, float, plan->rows * plan->widest, err);
    size_t size = plan->rows * fit->width * sizeof(float);
    crew->held[slot] = (ds_unit_columns){.width = fit->width};
    return crew->slots[slot] && ds_blob_read(plan->study->store, seed ? &fit->other_seeds : &fit->w,
                                             seed ? (seed - 1) * size : 0, size, crew->slots[slot], err);
}

typedef struct {
    ds_match_crew *crew;
    size_t first_slot;
} scaling;

static void scale_slot(void *context, size_t index, size_t thread)
{
    (void)thread;
    const scaling *work = context;
    ds_match_crew *crew = work->crew;
    size_t slot = work->first_slot + index;
    crew->held[slot] = ds_make_unit_columns(crew->slots[slot], crew->plan->rows, crew->held[slot].width);
}

void ds_match_crew_scale(ds_match_crew *crew, size_t first_slot, size_t count)
{
    ds_pool_run(crew->pool, count, scale_slot, &(scaling){crew, first_slot});
}

bool ds_match_task_start(ds_match_task *task, const ds_match_crew *crew, size_t first_slot,
                         size_t second_slot, unsigned due, uint64_t seed, ds_arena *arena, ds_error *err)
{
    *task = (ds_match_task){.sides = {&crew->held[first_slot], &crew->held[second_slot]}, due, seed};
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
    ds_match_crew *crew = context;
    struct ds_match_hand *hand = &crew->hands[thread];
    ds_match_task *task = &crew->tasks[index];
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
        crew->pairs_done++;
    }
    if (task->due & DS_DUE_NULL) {
        ds_null_thresholds(hand->null, &hand->matcher, task->sides[0], task->sides[1], task->seed,
                           task->threshold);
        crew->nulls_done++;
    }
}

bool ds_match_crew_run(ds_match_crew *crew, ds_match_task *tasks, size_t count, ds_error *err)
{
    crew->tasks = tasks;
    ds_pool_run(crew->pool, count, run_task, crew);
    if (crew->stopped)
        *err = crew->stop;
    return !crew->stopped;
}
