/* Runs matches and nulls on the pool. Only the calling thread touches the store. */
#include "compute/match/workers.h"

#include <math.h>
#include <string.h>

#include "base/small.h"

/* With this many embeddings in memory, reading them again and again costs little beside their products. */
enum { ENOUGH_SLOTS = 64 };
static const uint64_t PROGRAM_BYTES = 32 << 20, ENOUGH_SLOT_BYTES = 512 << 20;

typedef struct ds_match_thread {
    ds_match_workers *workers;
    ds_matcher matcher;
    ds_null *null;
    ds_presence_meter *meter;
    uint16_t *pieces; /* room for any number */
    ds_arena results; /* of its tasks in the last run */
} thread_space;

size_t ds_match_slots(const ds_match_plan *plan, size_t threads, uint64_t *bytes)
{
    size_t widest = plan->widest;
    uint64_t slot = DS_MAX((uint64_t)plan->rows * widest * sizeof(float) + ds_span_bytes(widest), 1);
    uint64_t thread = ds_matcher_bytes(widest) + ds_presence_meter_bytes(widest) +
                      ds_null_bytes(plan->null, plan->rows, widest);
    uint64_t fixed = PROGRAM_BYTES + threads * thread;

    uint64_t room = 0;
    if (plan->request->memory > fixed)
        room = DS_MIN(plan->request->memory - fixed, ENOUGH_SLOT_BYTES);

    /* At the least, a model's seeds meet one other model. */
    size_t useful = DS_MIN(plan->count, (size_t)ENOUGH_SLOTS);
    size_t needed = DS_MAX(plan->most_seeds, 1) + 1;
    size_t slots = DS_MAX(DS_MIN(room / slot, useful), needed);

    *bytes = fixed + slots * slot;
    return slots;
}

static bool go_on(void *context)
{
    const thread_space *own = context;
    ds_match_workers *workers = own->workers;

    if (own == workers->threads && !workers->stopped) {
        double pairs = (double)workers->pairs_done * workers->pair_cost;
        double nulls = (double)workers->nulls_done * workers->null_cost;
        double fraction = fmin((pairs + nulls) / workers->whole_cost, 1);

        workers->stopped =
            !ds_progress_report(workers->progress, fraction, &workers->stop, "%s", workers->activity);
    }
    return !workers->stopped;
}

static bool start_thread(thread_space *own, ds_match_workers *workers, ds_error *err)
{
    const ds_match_plan *plan = workers->plan;
    ds_arena *arena = &workers->arena;

    own->workers = workers;
    if (!ds_matcher_start(&own->matcher, plan->widest, arena, err))
        return false;

    own->null = ds_null_new(plan->null, plan->rows, plan->widest, go_on, own, arena, err);
    own->meter = ds_presence_meter_new(plan->widest, arena, err);
    own->pieces = ds_new(arena, uint16_t, (plan->widest * plan->widest), err);
    return own->null && own->meter && own->pieces;
}

bool ds_match_workers_start(ds_match_workers *workers, const ds_match_plan *plan, ds_pool *pool,
                            const ds_progress *progress, ds_error *err)
{
    size_t threads = ds_pool_threads(pool);
    uint64_t bytes = 0;

    *workers = (ds_match_workers){
        .plan = plan,
        .pool = pool,
        .slot_count = ds_match_slots(plan, threads, &bytes),
        .progress = progress,
        .pair_cost = ds_pair_seconds(plan->rows, plan->widest, 1),
        .null_cost = ds_null_seconds(plan->null, plan->rows, plan->widest, 1),
    };
    workers->whole_cost = (double)(plan->pairs_due + plan->seed_pairs_due) * workers->pair_cost +
                          (double)(plan->nulls_due + plan->seed_nulls_due) * workers->null_cost;
    workers->slots = ds_few(&workers->arena, ds_match_slot, workers->slot_count);
    workers->threads = ds_few(&workers->arena, thread_space, threads);

    for (size_t i = 0; i < threads; i++) {
        if (!start_thread(&workers->threads[i], workers, err))
            return false;
    }
    return true;
}

static void forget_results(ds_match_workers *workers)
{
    for (size_t i = 0; i < ds_pool_threads(workers->pool); i++)
        ds_arena_free(&workers->threads[i].results);
}

void ds_match_workers_free(ds_match_workers *workers)
{
    forget_results(workers);
    ds_arena_free(&workers->arena);
}

bool ds_match_workers_load(ds_match_workers *workers, size_t slot, const ds_fit_record *fit, size_t seed,
                           ds_error *err)
{
    const ds_match_plan *plan = workers->plan;
    ds_match_slot *room = &workers->slots[slot];

    if (!room->values) {
        room->values = ds_new(&workers->arena, float, (plan->rows * plan->widest), err);
        if (!room->values || !ds_span_start(&room->span, plan->widest, &workers->arena, err))
            return false;
    }

    room->columns = (ds_unit_columns){.rows = plan->rows, .width = fit->width};
    return ds_fit_read_into(plan->study.store, fit, seed, room->values, err);
}

typedef struct {
    ds_match_workers *workers;
    size_t first_slot;
    unsigned due;
} preparation;

static void prepare_slot(void *context, size_t index, size_t thread)
{
    const preparation *work = context;
    ds_match_slot *slot = &work->workers->slots[work->first_slot + index];

    slot->columns = ds_make_unit_columns(slot->values, slot->columns.rows, slot->columns.width);
    ds_span_centre(&slot->span, &slot->columns);
    if (work->due & DS_DUE_PRESENCE)
        ds_span_factor(&slot->span, &slot->columns, &work->workers->threads[thread].matcher);
}

void ds_match_workers_prepare(ds_match_workers *workers, size_t first_slot, size_t count, unsigned due)
{
    ds_pool_run(workers->pool, count, prepare_slot, &(preparation){workers, first_slot, due});
}

bool ds_match_workers_load_seeds(ds_match_workers *workers, const ds_matched_model *member, ds_error *err)
{
    size_t seeds = ds_model_matched_seeds(member->model);

    for (size_t seed = 0; seed < seeds; seed++) {
        if (!ds_match_workers_load(workers, seed, member->model->fit, seed, err))
            return false;
    }

    ds_match_workers_prepare(workers, 0, seeds, DS_DUE_PAIR);
    return true;
}

ds_match_task ds_match_task_of(const ds_match_workers *workers, size_t first_slot, size_t second_slot,
                               unsigned due, uint64_t seed)
{
    return (ds_match_task){
        .sides = {&workers->slots[first_slot], &workers->slots[second_slot]},
        .due = due,
        .seed = seed,
    };
}

static void match_columns(thread_space *own, ds_match_task *task)
{
    ds_matcher_compare(&own->matcher, &task->sides[0]->columns, &task->sides[1]->columns, NULL);
    ds_matcher_assign(&own->matcher, false);

    for (size_t side = 0; side < 2; side++) {
        ds_pair_side *matched = &task->matched[side];

        matched->width = task->sides[side]->columns.width;
        matched->partner = ds_few(&own->results, int32_t, matched->width);
        matched->cos2 = ds_few(&own->results, double, matched->width);
        ds_matcher_copy_side(&own->matcher, side, matched->partner, matched->cos2);
    }
}

/* Over the columns that vary, of which those without a partner have 0. */
static double mean_partner_r2(const ds_pair_side *matched, const ds_span *own, const ds_span *other)
{
    double sum = 0;
    size_t varying = 0;

    for (size_t k = 0; k < matched->width; k++) {
        if (own->inverse_spread[k] == 0)
            continue;

        varying++;
        if (matched->partner[k] >= 0)
            sum += ds_centred_r2(own, k, other, (size_t)matched->partner[k], matched->cos2[k]);
    }

    return varying ? sum / (double)varying : 0;
}

static void measure_presence(thread_space *own, ds_match_task *task)
{
    const ds_span *spans[] = {&task->sides[0]->span, &task->sides[1]->span};

    for (size_t side = 0; side < 2; side++) {
        size_t width = task->matched[side].width;
        ds_holdings *held = &task->matched[side].held;

        held->presence = ds_few(&own->results, float, width);
        held->relation = ds_few(&own->results, uint8_t, width);
        held->piece_count = ds_few(&own->results, uint16_t, width);
        held->pieces = own->pieces;
        ds_measure_presence(own->meter, &own->matcher, spans, side, held);

        held->pieces = ds_few(&own->results, uint16_t, held->piece_total);
        memcpy(held->pieces, own->pieces, held->piece_total * sizeof *held->pieces);
    }

    task->likeness = fmin(mean_partner_r2(&task->matched[0], spans[0], spans[1]),
                          mean_partner_r2(&task->matched[1], spans[1], spans[0]));
}

static void draw_null(thread_space *own, ds_match_task *task)
{
    for (size_t side = 0; side < 2; side++)
        task->threshold[side] = ds_few(&own->results, double, task->sides[side]->columns.width);

    ds_null_thresholds(own->null, &own->matcher, &task->sides[0]->columns, &task->sides[1]->columns,
                       task->seed, task->threshold);
}

static void run_task(void *context, size_t index, size_t thread)
{
    ds_match_workers *workers = context;
    thread_space *own = &workers->threads[thread];
    ds_match_task *task = &workers->tasks[index];

    if (!go_on(own))
        return;

    if (task->due & DS_DUE_PAIR) {
        match_columns(own, task);
        workers->pairs_done++;
    }
    if (task->due & DS_DUE_PRESENCE)
        measure_presence(own, task);
    if (task->due & DS_DUE_NULL) {
        draw_null(own, task);
        workers->nulls_done++;
    }
}

bool ds_match_workers_run(ds_match_workers *workers, ds_match_task *tasks, size_t count, ds_error *err)
{
    forget_results(workers);
    workers->tasks = tasks;
    ds_pool_run(workers->pool, count, run_task, workers);

    if (workers->stopped)
        *err = workers->stop;
    return !workers->stopped;
}
