/* What a model's other seeds say of the kept one: which dimensions recur, and how far the scores move. */
#include "base/hash.h"
#include "base/small.h"
#include "compute/match/workers.h"
#include "table/stats.h"

enum { MOST_SEEDS = DS_NULL_SOURCES + 1 };

typedef struct {
    ds_arena arena;
    const ds_matched_model *member;
    ds_match_workers *workers;
    ds_scores_record *scores;
    size_t seeds;
    size_t *column_in[MOST_SEEDS]; /* per seed, its partner of each column of the kept one */
    ds_tally *tallies[MOST_SEEDS]; /* per seed, in the order of the kept one's columns */
} seed_study;

static uint64_t inputs_of(const ds_match_plan *plan, const ds_matched_model *member)
{
    uint64_t hash = ds_hash_text(member->ceiling_inputs, member->model->name);

    for (const ds_peer *source = member->sources; source < member->sources + member->source_count; source++) {
        const ds_model *model = plan->members[source->model].model;

        hash = ds_hash_text(hash, model->name);
        hash = ds_hash_number(hash, model->fit->w.hash);
        hash = ds_hash_bytes(hash, &source->weight, sizeof source->weight);
    }
    return hash;
}

static bool align_seeds(seed_study *s, ds_error *err)
{
    ds_match_task tasks[MOST_SEEDS];
    size_t others = s->seeds - 1;

    for (size_t i = 0; i < others; i++)
        tasks[i] = ds_match_task_of(s->workers, 0, i + 1, DS_DUE_PAIR, 0);
    if (!ds_match_workers_run(s->workers, tasks, others, err))
        return false;

    for (size_t k = 0; k < s->scores->width; k++) {
        size_t recurring = 0;

        s->column_in[0][k] = k;
        for (size_t i = 0; i < others; i++) {
            const ds_match_task *task = &tasks[i];
            size_t partner = (size_t)task->matched[0].partner[k];
            double r2 = ds_centred_r2(&task->sides[0]->span, k, &task->sides[1]->span, partner,
                                      task->matched[0].cos2[k]);

            s->column_in[i + 1][k] = partner;
            recurring += r2 >= DS_HELD_FROM;
        }
        s->scores->recurrence[k] = (double)recurring / (double)others;
    }
    return true;
}

/* Each column is held to the threshold of the kept one that it stands for. */
static void tally_seed(seed_study *s, size_t seed, const ds_pair_side *matched)
{
    size_t width = s->scores->width;
    int32_t *partner = ds_few(&s->arena, int32_t, width);
    double *cos2 = ds_few(&s->arena, double, width);

    for (size_t k = 0; k < width; k++) {
        partner[k] = matched->partner[s->column_in[seed][k]];
        cos2[k] = matched->cos2[s->column_in[seed][k]];
    }

    ds_peer_match match = {.partner = partner, .cos2 = cos2};
    ds_tally_network(s->tallies[seed], s->scores->threshold, width, &match, 1, DS_CAST);
}

static bool meet_source(seed_study *s, const ds_peer *source, ds_error *err)
{
    const ds_fit_record *fit = s->workers->plan->members[source->model].model->fit;
    size_t slot = s->seeds;
    if (!ds_match_workers_load(s->workers, slot, fit, 0, err))
        return false;
    ds_match_workers_prepare(s->workers, slot, 1, DS_DUE_PAIR);

    ds_match_task tasks[MOST_SEEDS];
    for (size_t seed = 0; seed < s->seeds; seed++)
        tasks[seed] = ds_match_task_of(s->workers, seed, slot, DS_DUE_PAIR, 0);
    if (!ds_match_workers_run(s->workers, tasks, s->seeds, err))
        return false;

    for (size_t seed = 0; seed < s->seeds; seed++)
        tally_seed(s, seed, &tasks[seed].matched[0]);
    return true;
}

static void take_variances(const seed_study *s)
{
    for (size_t k = 0; k <= s->scores->width; k++) {
        double means[MOST_SEEDS];
        for (size_t seed = 0; seed < s->seeds; seed++)
            means[seed] = ds_exact_mean(s->tallies[seed][k].adjusted);

        double deviation = ds_deviation(means, s->seeds);
        s->scores->seed_variance[k] = deviation * deviation;
    }
}

static bool study_seeds(seed_study *s, ds_error *err)
{
    const ds_matched_model *member = s->member;

    for (size_t seed = 0; seed < s->seeds; seed++) {
        s->column_in[seed] = ds_few(&s->arena, size_t, s->scores->width);
        s->tallies[seed] = ds_few(&s->arena, ds_tally, s->scores->width + 1);
    }

    s->workers->activity = ds_format(&s->workers->arena, "%s seeds", member->model->name);
    if (!ds_match_workers_load_seeds(s->workers, member, err))
        return false;
    if (!align_seeds(s, err))
        return false;

    for (size_t i = 0; i < DS_MIN(member->source_count, (size_t)DS_SEED_PEERS); i++) {
        if (!meet_source(s, &member->sources[i], err))
            return false;
    }

    take_variances(s);
    return true;
}

bool ds_match_seeds(const ds_matched_model *member, ds_match_workers *workers, ds_scores_record *scores,
                    ds_error *err)
{
    const ds_scores_record *before = member->model->scores;
    seed_study s = {
        .member = member,
        .workers = workers,
        .scores = scores,
        .seeds = ds_model_matched_seeds(member->model),
    };
    if (s.seeds == 1)
        return true;

    scores->seed_inputs = inputs_of(workers->plan, member);
    if (before && !member->again && before->seed_inputs == scores->seed_inputs) {
        scores->recurrence = before->recurrence;
        scores->seed_variance = before->seed_variance;
        return true;
    }

    bool ok = study_seeds(&s, err);
    ds_arena_free(&s.arena);
    return ok;
}
