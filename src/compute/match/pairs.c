/* The due pairs and nulls, with few embeddings in memory: hosts stay while guests pass by in groups. Each
 * group's results are committed, so an interrupted match resumes. */
#include "compute/match/plan.h"

typedef struct {
    size_t first, second; /* members */
} meeting;

typedef struct {
    ds_match_plan *plan;
    ds_match_workers *workers;
    size_t *member_in;     /* per slot */
    size_t *meetings_left; /* per member, with those that have not been hosts */
    size_t hosts;
    ds_match_task *tasks;
    meeting *meetings; /* per task */
    size_t task_count;
} schedule;

static uint8_t *due_between(const schedule *s, size_t a, size_t b)
{
    return &s->plan->due[a * s->plan->count + b];
}

/* Those with the most left to do, so that after one model's change it alone is the host. */
static void choose_hosts(schedule *s)
{
    size_t slots = s->workers->slot_count, count = s->plan->count;
    for (s->hosts = 0; s->hosts < slots - DS_MAX(slots / 4, 1); s->hosts++) {
        size_t host = 0;
        for (size_t i = 1; i < count; i++)
            host = s->meetings_left[i] > s->meetings_left[host] ? i : host;
        if (s->meetings_left[host] == 0)
            return;
        s->member_in[s->hosts] = host;
        s->meetings_left[host] = 0;
        for (size_t i = 0; i < count; i++)
            s->meetings_left[i] -= s->meetings_left[i] > 0 && *due_between(s, host, i);
    }
}

static bool meets_a_host(const schedule *s, size_t member)
{
    for (size_t slot = 0; slot < s->hosts; slot++) {
        if (*due_between(s, s->member_in[slot], member))
            return true;
    }
    return false;
}

/* Takes the due meetings of slots from..to-1 with the hosts, if they include a null or if they don't. */
static bool add_tasks(schedule *s, size_t from, size_t to, bool with_null, ds_arena *arena, ds_error *err)
{
    const ds_match_plan *plan = s->plan;
    for (size_t guest = from; guest < to; guest++) {
        for (size_t host = 0; host < DS_MIN(s->hosts, guest); host++) {
            bool host_first = s->member_in[host] < s->member_in[guest];
            size_t first_slot = host_first ? host : guest, second_slot = host_first ? guest : host;
            size_t first = s->member_in[first_slot], second = s->member_in[second_slot];
            unsigned due = *due_between(s, first, second);
            if (!due || ((due & DS_DUE_NULL) != 0) != with_null)
                continue;
            *due_between(s, first, second) = *due_between(s, second, first) = 0;
            uint64_t seed = ds_pair_seed(plan->request->recipe.seed, plan->members[first].model->name,
                                         plan->members[second].model->name);
            s->meetings[s->task_count] = (meeting){first, second};
            if (!ds_match_task_start(&s->tasks[s->task_count++], s->workers, first_slot, second_slot, due,
                                     seed, arena, err))
                return false;
        }
    }
    return true;
}

static bool put_results(const ds_match_plan *plan, const ds_match_task *task, meeting of, ds_error *err)
{
    ds_store *store = plan->study->store;
    ds_key key = ds_match_key(plan, of.first, of.second);
    ds_pair_record pair = {
        .key = key, .method = DS_MATCH_METHOD, .side = {task->matched[0], task->matched[1]}};
    pair.side[0].fit = plan->members[of.first].model->fit->w.hash;
    pair.side[1].fit = plan->members[of.second].model->fit->w.hash;
    ds_null_record null = {.key = key,
                           .inputs = ds_match_null_inputs(plan, of.first, of.second),
                           .width = {pair.side[0].width, pair.side[1].width},
                           .threshold = {task->threshold[0], task->threshold[1]}};
    /* A rename can turn a pair around. */
    ds_key turned = ds_match_key(plan, of.second, of.first);
    if ((task->due & DS_DUE_PAIR) && !(ds_record_put(store, &ds_pair_type, &pair, err) &&
                                       ds_record_delete(store, &ds_pair_type, turned, DS_KEY_PARTS, err) &&
                                       ds_record_delete(store, &ds_null_type, turned, DS_KEY_PARTS, err)))
        return false;
    return !(task->due & DS_DUE_NULL) || ds_record_put(store, &ds_null_type, &null, err);
}

static bool commit(ds_store *store, void *context, ds_error *err)
{
    (void)store;
    const schedule *s = context;
    bool ok = ds_match_check_members(s->plan, err);
    for (size_t i = 0; ok && i < s->task_count; i++)
        ok = put_results(s->plan, &s->tasks[i], s->meetings[i], err);
    return ok;
}

/* The long tasks go first, so that the threads end together. */
static bool meet(schedule *s, size_t from, size_t to, ds_error *err)
{
    for (size_t slot = from; slot < to; slot++) {
        if (!ds_match_workers_load(s->workers, slot, s->plan->members[s->member_in[slot]].model->fit, 0, err))
            return false;
    }
    ds_match_workers_scale(s->workers, from, to - from);
    ds_arena arena = {0};
    s->task_count = 0;
    bool ok = add_tasks(s, from, to, true, &arena, err) && add_tasks(s, from, to, false, &arena, err) &&
              ds_match_workers_run(s->workers, s->tasks, s->task_count, err) &&
              (s->task_count == 0 || ds_store_write(s->plan->study->store, commit, s, err));
    ds_arena_free(&arena);
    return ok;
}

static bool receive_guests(schedule *s, ds_error *err)
{
    size_t group_end = s->hosts + DS_MAX(s->workers->slot_count / 4, 1), filled = s->hosts;
    for (size_t member = 0; member < s->plan->count; member++) {
        if (meets_a_host(s, member))
            s->member_in[filled++] = member;
        if (filled == group_end || (filled > s->hosts && member + 1 == s->plan->count)) {
            if (!meet(s, s->hosts, filled, err))
                return false;
            filled = s->hosts;
        }
    }
    return true;
}

bool ds_match_pairs(ds_match_plan *plan, ds_match_workers *workers, ds_error *err)
{
    size_t slots = workers->slot_count;
    schedule s = {.plan = plan, .workers = workers};
    s.member_in = ds_new(&workers->arena, size_t, slots + plan->count, err);
    s.tasks = s.member_in ? ds_new(&workers->arena, ds_match_task, slots * slots / 2, err) : NULL;
    s.meetings = s.tasks ? ds_new(&workers->arena, meeting, slots * slots / 2, err) : NULL;
    if (!s.meetings)
        return false;
    s.meetings_left = s.member_in + slots;
    for (size_t i = 0; i < plan->count * plan->count; i++)
        s.meetings_left[i / plan->count] += plan->due[i] != 0;
    workers->activity = "match";
    for (choose_hosts(&s); s.hosts > 0; choose_hosts(&s)) {
        if (!meet(&s, 0, s.hosts, err) || !receive_guests(&s, err))
            return false;
    }
    return true;
}
