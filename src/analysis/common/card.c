#include "analysis/common/card.h"

#include <math.h>
#include <string.h>

#include "analysis/common/across.h"
#include "table/stats.h"

/* A model that gives less of another's variance is not near it, even if all the rest give less still. */
static const double LEAST_LIKENESS = 0.05;

bool ds_card_start(ds_run *run, ds_card *card)
{
    *card = (ds_card){0};
    if (!ds_run_concepts(run, run->resources.progress, &card->concepts))
        return false;

    card->is_peer = ds_few(run->arena, bool, run->model_count);
    card->shares = ds_few(run->arena, double, card->concepts.count);
    card->states = ds_few(run->arena, ds_concept_state, card->concepts.count);
    card->highest = ds_few(run->arena, double, run->widest);
    card->holder = ds_few(run->arena, size_t, run->widest);
    card->ownership = ds_few(run->arena, ds_ownership, run->widest);
    card->likeness = ds_few(run->arena, double, run->model_count);
    return true;
}

static ds_concept_state state_of(const ds_card *card, size_t concept, double least_share)
{
    double share = card->shares[concept];
    if (share == 0 || share < least_share || ds_dim_is_fleeting(card->concepts.representatives[concept]))
        return DS_NOT_UNIVERSAL;

    double presence = ds_concept_presence(&card->concepts, concept, card->m);
    if (ds_is_held(presence))
        return DS_CONCEPT_HELD;
    return ds_is_clearly_absent(presence) ? DS_CONCEPT_LACKED : DS_CONCEPT_BORDERLINE;
}

static void judge_concepts(const ds_run *run, ds_card *card)
{
    double least_share = ds_request_number(run->request, "share");
    memset(card->state_counts, 0, sizeof card->state_counts);

    for (size_t c = 0; c < card->concepts.count; c++) {
        card->shares[c] = ds_concept_share(run, &card->concepts, c, card->is_peer);
        card->states[c] = state_of(card, c, least_share);
        card->state_counts[card->states[c]]++;
    }
}

static void take_peer(ds_card *card, size_t peer, const double *presence, size_t width)
{
    for (size_t k = 0; k < width; k++) {
        if (isnan(presence[k]) || presence[k] > card->highest[k]) {
            card->highest[k] = presence[k];
            card->holder[k] = peer;
        }
    }
}

static bool read_presence(ds_run *run, ds_card *card)
{
    const ds_model *model = run->models[card->m];
    size_t width = model->fit->width;
    double *presence = ds_few(run->arena, double, width);
    for (size_t k = 0; k < width; k++)
        card->highest[k] = -INFINITY;

    for (size_t other = 0; other < run->model_count; other++) {
        if (!ds_read_presence(run->study, model, run->models[other], presence, run->err))
            return false;

        card->likeness[other] = ds_mean(presence, width);
        if (card->is_peer[other])
            take_peer(card, other, presence, width);
    }
    return true;
}

static void judge_dims(const ds_run *run, ds_card *card)
{
    const ds_model *model = run->models[card->m];
    memset(card->ownership_counts, 0, sizeof card->ownership_counts);

    for (size_t k = 0; k < model->fit->width; k++) {
        card->ownership[k] = ds_ownership_of((ds_address){model, k}, card->highest[k]);
        card->ownership_counts[card->ownership[k]]++;
    }
}

static size_t find_nearest(const ds_run *run, const ds_card *card)
{
    size_t nearest = DS_NONE;
    double best = LEAST_LIKENESS;

    for (size_t other = 0; other < run->model_count; other++) {
        if (card->is_peer[other] && card->likeness[other] > best) {
            nearest = other;
            best = card->likeness[other];
        }
    }
    return nearest;
}

bool ds_card_fill(ds_run *run, ds_card *card, size_t m)
{
    card->m = m;
    for (size_t other = 0; other < run->model_count; other++)
        card->is_peer[other] = ds_run_is_peer(run, m, other);
    if (!ds_count_networks(run, card->is_peer, NULL))
        return ds_fail(run->err, "%s needs a model of another network in the reference set to be set against",
                       run->models[m]->name);

    if (!read_presence(run, card))
        return false;

    judge_concepts(run, card);
    judge_dims(run, card);
    card->nearest = find_nearest(run, card);
    return true;
}

bool ds_card_is_judged(const ds_run *run, const ds_card *card)
{
    return card->ownership_counts[DS_UNJUDGED] < run->models[card->m]->fit->width;
}

double ds_card_standing(ds_run *run, const ds_card *card, ds_model_measure *measure, ds_sorted *peers)
{
    double *values = ds_few(run->arena, double, run->model_count);
    for (size_t other = 0; other < run->model_count; other++)
        values[other] = card->is_peer[other] ? measure(run->models[other]) : NAN;

    peers->values = ds_run_network_means(run, values);
    peers->count = ds_sort_numbers(peers->values, run->network_count);

    double own = measure(run->models[card->m]);
    if (isnan(own) || !peers->count)
        return NAN;

    double below = 0;
    for (size_t i = 0; i < peers->count; i++)
        below += (peers->values[i] < own) + 0.5 * (peers->values[i] == own);
    return below / (double)peers->count;
}

double ds_mean_eta2(const ds_model *model)
{
    if (model->description_stale)
        return NAN;

    ds_moments eta2 = {0};
    for (size_t k = 0; k < model->fit->width; k++)
        ds_moments_add(&eta2, model->fit->dims[k].eta2);
    return ds_moments_mean(eta2);
}

const char *ds_run_universality(ds_run *run, const char *measure, const ds_model *model)
{
    ds_estimate u = ds_universality_of((ds_address){model, DS_NONE});
    ds_finding finding = ds_finding_of(measure, u.value, ds_run_text(run, "U of %s", model->name));

    finding.low = u.low;
    finding.high = u.high;
    return ds_run_finding(run, finding);
}
