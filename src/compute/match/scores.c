/* Scores are summed from the stored pairs and nulls alone, exactly. That is why an update has the same bits
 * as a match from scratch. */
#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

#include "base/small.h"
#include "compute/match/workers.h"
#include "math/blas.h"

enum { FEWEST_FOR_INTERVAL = 3 };

/* A dimension that only a few networks have, or lack, often shows no scatter at all in a small sample. So
 * each end of its interval reckons with this much of an unseen network, whose score is 0 or 1. */
static const double UNSEEN_NETWORK = 0.5;

typedef struct {
    ds_match_plan *plan;
    ds_match_workers *workers;
    ds_scores_record *records; /* per member */
    size_t member;             /* the one being summed */
    double *student;           /* the 97.5th percentile of t by degrees of freedom, or 0 until it is needed */
} scoring;

static bool add_source(const scoring *s, const ds_peer *source, ds_error *err)
{
    ds_scores_record *scores = &s->records[s->member];
    ds_arena arena = {0};
    ds_null_record *null = NULL;

    bool ok = ds_match_find_null(s->plan, s->member, source->model, &arena, &null, err);
    if (null)
        ds_add_source(scores->threshold, source, null->threshold[s->member > source->model], scores->width);
    else if (ok)
        ok = ds_match_fail_for_gap(s->plan, err);

    ds_arena_free(&arena);
    return ok;
}

static bool read_match(const scoring *s, const ds_matched_model *peer, ds_arena *arena, ds_peer_match *match,
                       ds_error *err)
{
    size_t other = (size_t)(peer - s->plan->members);
    ds_pair_record *pair = NULL;

    if (!ds_match_find_pair(s->plan, s->member, other, arena, &pair, err))
        return false;
    if (!pair)
        return ds_match_fail_for_gap(s->plan, err);

    const ds_pair_side *side = &pair->side[s->member > other];
    *match = (ds_peer_match){side->partner, side->cos2, side->held.presence};
    return true;
}

/* The vote that is withdrawn is the one that the network gave before its newcomers. */
static bool tally_network(const scoring *s, size_t index, ds_ballot ballot, ds_error *err)
{
    if (index == s->plan->members[s->member].network)
        return true;

    const ds_matched_network *network = &s->plan->networks[index];
    ds_arena arena = {0};
    ds_peer_match *matches = ds_few(&arena, ds_peer_match, network->count);
    size_t count = 0;
    bool ok = true;

    for (size_t i = 0; ok && i < network->count; i++) {
        const ds_matched_model *peer = network->members[i];
        if (peer->model->votes && (ballot == DS_CAST || !peer->is_newcomer))
            ok = read_match(s, peer, &arena, &matches[count++], err);
    }

    ds_scores_record *scores = &s->records[s->member];
    if (ok)
        ds_tally_network(scores->sums.tallies, scores->threshold, scores->width, matches, count, ballot);

    ds_arena_free(&arena);
    return ok;
}

static bool sum_anew(ds_store *store, void *context, ds_error *err)
{
    (void)store;
    const scoring *s = context;
    const ds_matched_model *member = &s->plan->members[s->member];
    ds_scores_record *scores = &s->records[s->member];

    memset(scores->sums.tallies, 0, (scores->width + 1) * sizeof(ds_tally));
    if (member->source_count > 0)
        memset(scores->threshold, 0, scores->width * sizeof(double));

    for (size_t i = 0; i < member->source_count; i++) {
        if (!add_source(s, &member->sources[i], err))
            return false;
    }

    for (size_t network = 0; network < s->plan->network_count; network++) {
        if (!tally_network(s, network, DS_CAST, err))
            return false;
    }
    return true;
}

static bool add_newcomers(ds_store *store, void *context, ds_error *err)
{
    (void)store;
    const scoring *s = context;
    const ds_scores_record *before = s->plan->members[s->member].model->scores;

    memcpy(s->records[s->member].sums.tallies, before->sums.tallies, (before->width + 1) * sizeof(ds_tally));

    for (size_t i = 0; i < s->plan->growing_count; i++) {
        if (!tally_network(s, s->plan->growing[i], DS_WITHDRAW, err))
            return false;
        if (!tally_network(s, s->plan->growing[i], DS_CAST, err))
            return false;
    }
    return true;
}

static double squared_student(const scoring *s, size_t freedom)
{
    if (s->student[freedom] == 0)
        s->student[freedom] = gsl_cdf_tdist_Pinv(0.975, (double)freedom);
    return s->student[freedom] * s->student[freedom];
}

/* Student's margins for the sample of networks and for the one seed that was kept, added in squares. */
static void set_interval(const scoring *s, size_t at, double value, double unseen)
{
    ds_scores_record *scores = &s->records[s->member];
    const ds_tally *tally = &scores->sums.tallies[at];
    size_t networks = (size_t)tally->adjusted.count;
    if (networks < FEWEST_FOR_INTERVAL)
        return;

    double of_seeds = 0;
    size_t seeds = ds_model_matched_seeds(s->plan->members[s->member].model);
    if (!isnan(scores->seed_variance[at]))
        of_seeds = squared_student(s, seeds - 1) * scores->seed_variance[at];

    double per_scatter = squared_student(s, networks - 1) / (double)(networks * (networks - 1));
    double below = ds_tally_scatter(tally) + unseen * value * value;
    double above = ds_tally_scatter(tally) + unseen * (1 - value) * (1 - value);

    scores->low[at] = fmax(value - sqrt(per_scatter * below + of_seeds), 0);
    scores->high[at] = fmin(value + sqrt(per_scatter * above + of_seeds), 1);
}

static void read_off_tallies(const scoring *s)
{
    ds_scores_record *scores = &s->records[s->member];

    for (size_t k = 0; k < scores->width; k++) {
        scores->universality[k] = ds_exact_mean(scores->sums.tallies[k].adjusted);
        scores->raw_universality[k] = ds_exact_mean(scores->sums.tallies[k].raw);
        set_interval(s, k, scores->universality[k], UNSEEN_NETWORK);
    }

    /* For the model, the unseen network differs in one dimension. */
    double width = (double)scores->width;
    set_interval(s, scores->width, ds_scores_mean(scores), UNSEEN_NETWORK / (width * width));
}

static double *unknown_numbers(ds_arena *arena, size_t count)
{
    double *numbers = ds_few(arena, double, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = NAN;
    return numbers;
}

/* Unless ten networks give one source each, any new peer may become one. */
static uint64_t last_lot_of(const ds_matched_model *member)
{
    const ds_peer *last = &member->sources[DS_NULL_SOURCES - 1];

    if (member->source_count < DS_NULL_SOURCES || last->turn > 0)
        return UINT64_MAX;
    return last->lot;
}

static ds_scores_record blank_scores(ds_match_plan *plan, const ds_matched_model *member)
{
    const ds_model *model = member->model;
    size_t width = model->fit->width;
    ds_arena *arena = &plan->arena;

    return (ds_scores_record){
        .key = model->fit->key,
        .made = ds_provenance_now(ds_study_match_inputs(model), DS_MATCH_METHOD, ds_blas_core()),
        .recipe = plan->request->recipe,
        .fit = model->fit->w.hash,
        .width = width,
        .universality = unknown_numbers(arena, width),
        .raw_universality = unknown_numbers(arena, width),
        .threshold = unknown_numbers(arena, width),
        .ceiling_inputs = member->ceiling_inputs,
        .ceiling = member->ceiling ? member->ceiling : unknown_numbers(arena, width),
        .has_intervals = true,
        .low = unknown_numbers(arena, width + 1),
        .high = unknown_numbers(arena, width + 1),
        .seed_variance = unknown_numbers(arena, width + 1),
        .recurrence = unknown_numbers(arena, width),
        .vote = member->vote,
        .sums = {.basis = member->basis,
                 .identity = ds_model_ballot(model),
                 .peers = model->peers,
                 .last_lot = last_lot_of(member),
                 .tallies = ds_few(arena, ds_tally, width + 1)},
    };
}

/* All that depends on the sources alone. */
static void carry_over(ds_scores_record *scores, const ds_scores_record *before)
{
    scores->threshold = before->threshold;
    scores->seed_variance = before->seed_variance;
    scores->recurrence = before->recurrence;
    scores->seed_inputs = before->seed_inputs;
    scores->sums.last_lot = before->sums.last_lot;
}

static bool score_member(scoring *s, ds_error *err)
{
    const ds_matched_model *member = &s->plan->members[s->member];
    ds_scores_record *scores = &s->records[s->member];
    ds_store *store = s->plan->study.store;

    *scores = blank_scores(s->plan, member);
    if (member->summing == DS_SUMS_ANEW) {
        if (!ds_store_read(store, sum_anew, s, err) || !ds_match_seeds(member, s->workers, scores, err))
            return false;
    } else {
        carry_over(scores, member->model->scores);
        if (!ds_store_read(store, add_newcomers, s, err))
            return false;
    }

    read_off_tallies(s);
    return true;
}

static bool is_same_vote(const ds_vote_record *a, const ds_vote_record *b)
{
    if (a->twin_of != b->twin_of || a->doubted != b->doubted || a->like_count != b->like_count)
        return false;
    return a->like_count == 0 || memcmp(a->likes, b->likes, a->like_count * sizeof *a->likes) == 0;
}

static bool is_due(const ds_matched_model *member)
{
    return member->summing != DS_SUMS_HOLD || !is_same_vote(&member->vote, &member->model->scores->vote);
}

static bool put_scores(ds_store *store, void *context, ds_error *err)
{
    const scoring *s = context;
    if (!ds_match_check_members(s->plan, err))
        return false;

    for (size_t i = 0; i < s->plan->count; i++) {
        if (s->records[i].width && !ds_record_put(store, &ds_scores_type, &s->records[i], err))
            return false;
    }
    return true;
}

bool ds_match_score(ds_match_plan *plan, ds_match_workers *workers, ds_error *err)
{
    scoring s = {
        .plan = plan,
        .workers = workers,
        .records = ds_few(&plan->arena, ds_scores_record, plan->count),
        .student = ds_few(&plan->arena, double, plan->count + plan->most_seeds),
    };

    size_t scored = 0;
    for (s.member = 0; s.member < plan->count; s.member++) {
        if (!is_due(&plan->members[s.member]))
            continue;
        if (!score_member(&s, err))
            return false;
        scored++;
    }
    if (scored == 0)
        return true;

    if (!ds_store_write(plan->study.store, put_scores, &s, err))
        return false;

    ds_match_report_votes(plan, workers->progress);
    return ds_match_compare_with_published(plan, s.records, workers->progress, err);
}
