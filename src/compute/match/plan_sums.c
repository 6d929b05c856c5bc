/* Whose scores must be summed anew. A new model changes every score, but most need only its vote added: about
 * ten get it as a source of their null, and only those start again. So it costs in proportion to the models.
 */
#include "compute/match/plan.h"

#include "base/small.h"

static void sort_into_networks(ds_match_plan *plan)
{
    const ds_model *models = plan->study.models;
    const ds_model **sorted = ds_few(&plan->arena, const ds_model *, plan->count);
    ds_matched_model **of_model = ds_few(&plan->arena, ds_matched_model *, plan->study.model_count);
    ds_matched_model **members = ds_few(&plan->arena, ds_matched_model *, plan->count);

    for (size_t i = 0; i < plan->count; i++) {
        sorted[i] = plan->members[i].model;
        of_model[sorted[i] - models] = &plan->members[i];
    }
    ds_sort_by_network(sorted, plan->count);

    plan->networks = ds_few(&plan->arena, ds_matched_network, plan->count);
    plan->network_count = 0;
    for (size_t first = 0; first < plan->count;) {
        size_t size = ds_network_run(sorted + first, plan->count - first);

        for (size_t i = first; i < first + size; i++) {
            members[i] = of_model[sorted[i] - models];
            members[i]->network = plan->network_count;
        }
        plan->networks[plan->network_count++] =
            (ds_matched_network){.members = members + first, .count = size};
        first += size;
    }
}

static bool is_unchanged(const ds_matched_model *member)
{
    return member->is_settled && member->model->scores->sums.identity == ds_model_ballot(member->model);
}

static void find_newcomers(ds_match_plan *plan)
{
    plan->newcomers = ds_few(&plan->arena, size_t, plan->count);
    plan->growing = ds_few(&plan->arena, size_t, plan->count);
    plan->newcomer_count = 0;
    plan->growing_count = 0;

    for (size_t i = 0; i < plan->count; i++) {
        ds_matched_model *member = &plan->members[i];
        ds_matched_network *network = &plan->networks[member->network];

        member->is_newcomer = member->model->votes && !is_unchanged(member);
        if (!member->is_newcomer)
            continue;

        plan->newcomers[plan->newcomer_count++] = i;
        if (!network->has_newcomer)
            plan->growing[plan->growing_count++] = member->network;
        network->has_newcomer = true;
    }
}

static uint64_t lot_of(const ds_match_plan *plan, const ds_matched_model *a, const ds_matched_model *b)
{
    return ds_pair_seed(plan->request->recipe.seed, a->model->name, b->model->name);
}

static ds_summing summing_of(const ds_match_plan *plan, const ds_matched_model *member)
{
    if (!is_unchanged(member))
        return DS_SUMS_ANEW;

    const ds_scores_record *scores = member->model->scores;
    if (scores->sums.peers == member->model->peers &&
        scores->made.inputs != ds_study_match_inputs(member->model))
        return DS_SUMS_ANEW; /* it has no vote, and has moved to a network that has none either */

    ds_summing summing = DS_SUMS_HOLD;
    uint64_t peers = scores->sums.peers;
    for (size_t i = 0; i < plan->newcomer_count; i++) {
        const ds_matched_model *newcomer = &plan->members[plan->newcomers[i]];
        if (newcomer->network == member->network)
            continue;
        if (lot_of(plan, member, newcomer) <= scores->sums.last_lot)
            return DS_SUMS_ANEW;

        peers += newcomer->model->identity;
        summing = DS_SUMS_GROW;
    }

    /* Otherwise a peer has gone or changed, and with it the pair whose vote would have to be taken out. */
    return peers == member->model->peers ? summing : DS_SUMS_ANEW;
}

static void choose_sources(const ds_match_plan *plan, ds_matched_model *member, ds_peer *peers)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->count; i++) {
        const ds_matched_model *other = &plan->members[i];
        if (other->model->votes && other->network != member->network)
            peers[count++] =
                (ds_peer){.model = i, .network = other->network, .lot = lot_of(plan, member, other)};
    }

    member->source_count = ds_choose_sources(peers, count);
    for (size_t i = 0; i < member->source_count; i++)
        member->sources[i] = peers[i];
}

void ds_match_plan_sums(ds_match_plan *plan)
{
    ds_peer *peers = ds_few(&plan->arena, ds_peer, plan->count);

    sort_into_networks(plan);
    find_newcomers(plan);

    plan->scores_due = 0;
    for (ds_matched_model *member = plan->members; member < plan->members + plan->count; member++) {
        member->summing = summing_of(plan, member);
        plan->scores_due += member->summing != DS_SUMS_HOLD;

        member->source_count = 0;
        if (member->summing == DS_SUMS_ANEW || plan->checks_all)
            choose_sources(plan, member, peers);
    }
}
