/* Scores are summed from the stored pairs and nulls alone, in an order that the names fix. That is why an
 * update has the same bits as a match from scratch. */
#include <math.h>

#include "compute/match/plan.h"
#include "math/blas.h"
#include "store/published.h"
#include "table/stats.h"

typedef struct {
    ds_match_plan *plan;
    ds_scores_record *records; /* per member */
    size_t member;             /* the one being summed */
} scoring;

/* `record` is as for ds_record_get. */
static bool get_between(const ds_match_plan *plan, const ds_record_type *type, size_t a, size_t b,
                        ds_arena *arena, void *record, ds_error *err)
{
    return ds_record_get(plan->study->store, type, ds_match_key(plan, DS_MIN(a, b), DS_MAX(a, b)), arena,
                         record, err);
}

static bool changed_meanwhile(const ds_match_plan *plan, ds_error *err)
{
    return ds_match_check_members(plan, err) &&
           ds_fail(err, "the models changed during the match; run `dimscope compute` again");
}

static bool add_source(const scoring *s, const ds_peer *peer, ds_arena *arena, ds_error *err)
{
    ds_scores_record *scores = &s->records[s->member];
    size_t side = s->member > peer->model;
    ds_null_record *null = NULL;
    if (!get_between(s->plan, &ds_null_type, s->member, peer->model, arena, &null, err))
        return false;
    if (!null || null->width[side] != scores->width)
        return changed_meanwhile(s->plan, err);
    for (size_t k = 0; k < scores->width; k++)
        scores->threshold[k] += peer->source_weight * null->threshold[side][k];
    return true;
}

static bool add_peer(const scoring *s, const ds_peer *peer, ds_arena *arena, ds_error *err)
{
    ds_scores_record *scores = &s->records[s->member];
    size_t side = s->member > peer->model;
    ds_pair_record *pair = NULL;
    if (!get_between(s->plan, &ds_pair_type, s->member, peer->model, arena, &pair, err))
        return false;
    if (!pair || pair->side[side].width != scores->width)
        return changed_meanwhile(s->plan, err);
    for (size_t k = 0; k < scores->width; k++) {
        double cos2 = pair->side[side].cos2[k];
        scores->raw_universality[k] += peer->weight * cos2;
        scores->universality[k] += peer->weight * ds_adjusted_score(cos2, scores->threshold[k]);
    }
    return true;
}

static bool sum_over_peers(ds_store *store, void *context, ds_error *err)
{
    (void)store;
    const scoring *s = context;
    ds_scores_record *scores = &s->records[s->member];
    size_t count = ds_match_peers(s->plan, s->member);
    for (size_t k = 0; k < scores->width; k++)
        scores->universality[k] = scores->raw_universality[k] = scores->threshold[k] = count ? 0 : NAN;
    const ds_peer *peers = s->plan->peers;
    ds_arena arena = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count && peers[i].source_weight > 0; i++)
        ok = add_source(s, &peers[i], &arena, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = add_peer(s, &peers[i], &arena, err);
    ds_arena_free(&arena);
    return ok;
}

static bool score_member(scoring *s, ds_error *err)
{
    ds_match_plan *plan = s->plan;
    const ds_matched_model *member = &plan->members[s->member];
    const ds_fit_record *fit = member->model->fit;
    double *values = ds_new(&plan->arena, double, 4 * fit->width, err);
    if (!values)
        return false;
    for (size_t k = 0; k < fit->width; k++)
        values[k] = member->ceiling ? member->ceiling[k] : NAN;
    s->records[s->member] = (ds_scores_record){
        .key = fit->key,
        .made = ds_provenance_now(ds_study_match_inputs(plan->study, member->model), DS_MATCH_METHOD,
                                  ds_blas_core()),
        .recipe = plan->request->recipe,
        .fit = fit->w.hash,
        .width = fit->width,
        .ceiling_inputs = member->ceiling_inputs,
        .ceiling = values,
        .universality = values + fit->width,
        .raw_universality = values + 2 * fit->width,
        .threshold = values + 3 * fit->width,
    };
    return ds_store_read(plan->study->store, sum_over_peers, s, err);
}

static bool put_scores(ds_store *store, void *context, ds_error *err)
{
    const scoring *s = context;
    bool ok = ds_match_check_members(s->plan, err);
    for (size_t i = 0; ok && i < s->plan->count; i++)
        ok = !s->plan->members[i].scores_due || ds_record_put(store, &ds_scores_type, &s->records[i], err);
    return ok;
}

/* Over the models whose scores have just changed, and whose embedding is still the published one. */
static bool compare_with_published(const scoring *s, const ds_progress *progress, ds_error *err)
{
    ds_match_plan *plan = s->plan;
    size_t room = plan->count * plan->widest, count = 0;
    double *ours = ds_new(&plan->arena, double, 2 * room, err), sum = 0, largest = 0;
    if (!ours)
        return false;
    double *theirs = ours + room;
    for (const ds_scores_record *scores = s->records; scores < s->records + plan->count; scores++) {
        ds_published_record *published = NULL;
        if (scores->width && !ds_record_get(plan->study->store, &ds_published_type, scores->key, &plan->arena,
                                            &published, err))
            return false;
        if (!published || published->fit != scores->fit || published->width != scores->width)
            continue;
        for (size_t k = 0; k < scores->width; k++) {
            double gap = fabs(scores->universality[k] - published->universality[k]);
            if (isnan(gap))
                continue;
            ours[count] = scores->universality[k];
            theirs[count++] = published->universality[k];
            sum += gap;
            largest = fmax(largest, gap);
        }
    }
    if (count > 0)
        ds_note(
            progress,
            "published universality of %s dimensions: mean absolute difference %.4f, largest %.4f, r = %.4f",
            ds_count_text(count).text, sum / (double)count, largest, ds_pearson(ours, theirs, count).r);
    return true;
}

bool ds_match_score(ds_match_plan *plan, const ds_progress *progress, ds_error *err)
{
    scoring s = {.plan = plan, .records = ds_new(&plan->arena, ds_scores_record, plan->count, err)};
    if (!s.records)
        return false;
    size_t due = 0;
    for (s.member = 0; s.member < plan->count; s.member++) {
        due += plan->members[s.member].scores_due;
        if (plan->members[s.member].scores_due && !score_member(&s, err))
            return false;
    }
    return due == 0 || (ds_store_write(plan->study->store, put_scores, &s, err) &&
                        compare_with_published(&s, progress, err));
}
