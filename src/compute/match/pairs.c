/* The due pairs and nulls, with few embeddings in memory: hosts stay while guests pass by in groups. Each
 * group's results are committed, so an interrupted match resumes. */
#include "base/small.h"
#include "compute/match/workers.h"

/* Two members, or their slots, in the order of a pair. */
typedef struct {
    size_t first, second;
} meeting;

typedef struct {
    ds_match_plan *plan;
    ds_match_workers *workers;
    size_t *member_in;    /* per slot */
    size_t hosts, filled; /* slots: the guests follow the hosts */
    ds_match_task *tasks;
    meeting *meetings; /* per task */
    size_t task_count;
} schedule;

static unsigned due_between(const schedule *s, size_t a, size_t b)
{
    return a == b ? 0 : *ds_match_due(s->plan, a, b);
}

static size_t most_guests(const schedule *s)
{
    return DS_MAX(s->workers->slot_count / 4, 1);
}

static size_t busiest_member(const ds_match_plan *plan)
{
    size_t busiest = 0;
    for (size_t i = 1; i < plan->count; i++) {
        if (plan->meetings_left[i] > plan->meetings_left[busiest])
            busiest = i;
    }
    return busiest;
}

/* Those with the most left to do, so that after one model's change it alone is the host. */
static void choose_hosts(schedule *s)
{
    size_t *left = s->plan->meetings_left;

    s->hosts = 0;
    while (s->hosts < s->workers->slot_count - most_guests(s)) {
        size_t host = busiest_member(s->plan);
        if (left[host] == 0)
            return;

        s->member_in[s->hosts++] = host;
        left[host] = 0;
        for (size_t i = 0; i < s->plan->count; i++) {
            if (left[i] > 0 && due_between(s, host, i))
                left[i]--;
        }
    }
}

static bool meets_a_host(const schedule *s, size_t member)
{
    for (size_t slot = 0; slot < s->hosts; slot++) {
        if (due_between(s, s->member_in[slot], member))
            return true;
    }
    return false;
}

static void add_task(schedule *s, size_t host, size_t guest)
{
    const ds_match_plan *plan = s->plan;
    meeting slots = {host, guest};
    if (s->member_in[guest] < s->member_in[host])
        slots = (meeting){guest, host};

    meeting members = {s->member_in[slots.first], s->member_in[slots.second]};
    uint8_t *due = ds_match_due(plan, members.first, members.second);
    uint64_t seed = ds_pair_seed(plan->request->recipe.seed, plan->members[members.first].model->name,
                                 plan->members[members.second].model->name);

    s->meetings[s->task_count] = members;
    s->tasks[s->task_count] = ds_match_task_of(s->workers, slots.first, slots.second, *due, seed);
    s->task_count++;
    *due = 0;
}

/* Takes the meetings of the hosts with the slots from `from` on, in which any of `work` is due. */
static void add_tasks(schedule *s, size_t from, unsigned work)
{
    for (size_t guest = from; guest < s->filled; guest++) {
        for (size_t host = 0; host < DS_MIN(s->hosts, guest); host++) {
            if (due_between(s, s->member_in[host], s->member_in[guest]) & work)
                add_task(s, host, guest);
        }
    }
}

static bool put_pair(const ds_match_plan *plan, const ds_match_task *task, meeting of, ds_error *err)
{
    ds_store *store = plan->study.store;
    ds_pair_record pair = {
        .key = ds_match_key(plan, of.first, of.second),
        .method = DS_MATCH_METHOD,
        .side = {task->matched[0], task->matched[1]},
        .likeness = task->likeness,
    };
    pair.side[0].fit = plan->members[of.first].model->fit->w.hash;
    pair.side[1].fit = plan->members[of.second].model->fit->w.hash;
    if (!ds_record_put(store, &ds_pair_type, &pair, err))
        return false;

    /* A rename can turn a pair around. */
    ds_key turned = ds_match_key(plan, of.second, of.first);
    if (!ds_record_delete(store, &ds_pair_type, turned, DS_KEY_PARTS, err))
        return false;
    return ds_record_delete(store, &ds_null_type, turned, DS_KEY_PARTS, err);
}

static bool put_null(const ds_match_plan *plan, const ds_match_task *task, meeting of, ds_error *err)
{
    ds_null_record null = {
        .key = ds_match_key(plan, of.first, of.second),
        .inputs = ds_match_null_inputs(plan, of.first, of.second),
        .width = {task->sides[0]->columns.width, task->sides[1]->columns.width},
        .threshold = {task->threshold[0], task->threshold[1]},
    };
    return ds_record_put(plan->study.store, &ds_null_type, &null, err);
}

static bool commit(ds_store *store, void *context, ds_error *err)
{
    (void)store;
    const schedule *s = context;

    for (size_t slot = 0; slot < s->filled; slot++) {
        if (!ds_match_check_member(s->plan, &s->plan->members[s->member_in[slot]], err))
            return false;
    }

    for (size_t i = 0; i < s->task_count; i++) {
        const ds_match_task *task = &s->tasks[i];

        if ((task->due & DS_DUE_PAIR) && !put_pair(s->plan, task, s->meetings[i], err))
            return false;
        if ((task->due & DS_DUE_NULL) && !put_null(s->plan, task, s->meetings[i], err))
            return false;
    }
    return true;
}

/* Loads the slots from `from` on, and does all that they have due with the hosts. */
static bool meet(schedule *s, size_t from, ds_error *err)
{
    for (size_t slot = from; slot < s->filled; slot++) {
        const ds_fit_record *fit = s->plan->members[s->member_in[slot]].model->fit;
        if (!ds_match_workers_load(s->workers, slot, fit, 0, err))
            return false;
    }
    ds_match_workers_prepare(s->workers, from, s->filled - from, DS_DUE_PRESENCE);

    /* The long tasks go first, so that the threads end together. */
    s->task_count = 0;
    add_tasks(s, from, DS_DUE_NULL);
    add_tasks(s, from, DS_DUE_PAIR);
    if (s->task_count == 0)
        return true;

    if (!ds_match_workers_run(s->workers, s->tasks, s->task_count, err))
        return false;
    return ds_store_write(s->plan->study.store, commit, s, err);
}

static bool receive_guests(schedule *s, ds_error *err)
{
    for (size_t member = 0; member < s->plan->count;) {
        s->filled = s->hosts;
        for (; member < s->plan->count && s->filled < s->hosts + most_guests(s); member++) {
            if (meets_a_host(s, member))
                s->member_in[s->filled++] = member;
        }

        if (!meet(s, s->hosts, err))
            return false;
    }
    return true;
}

bool ds_match_pairs(ds_match_plan *plan, ds_match_workers *workers, ds_error *err)
{
    if (plan->pairs_due + plan->nulls_due == 0)
        return true;

    size_t slots = workers->slot_count;
    schedule s = {
        .plan = plan,
        .workers = workers,
        .member_in = ds_few(&workers->arena, size_t, slots),
        .tasks = ds_few(&workers->arena, ds_match_task, (slots * slots / 2)),
        .meetings = ds_few(&workers->arena, meeting, (slots * slots / 2)),
    };
    workers->activity = "match";

    for (choose_hosts(&s); s.hosts > 0; choose_hosts(&s)) {
        s.filled = s.hosts;
        if (!meet(&s, 0, err) || !receive_guests(&s, err))
            return false;
    }

    plan->pairs_due = 0;
    plan->nulls_due = 0;
    return true;
}
