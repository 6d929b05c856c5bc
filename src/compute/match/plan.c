#include "compute/match/plan.h"

#include <string.h>

#include "base/hash.h"
#include "dimscope/method/fit_options.h"

static uint64_t hash_recipe(const ds_match_recipe *recipe)
{
    uint64_t hash = ds_hash_text(ds_hash_number(0, DS_MATCH_METHOD), recipe->null);
    return ds_hash_number(ds_hash_number(hash, recipe->permutations), recipe->seed);
}

ds_key ds_match_key(const ds_match_plan *plan, size_t first, size_t second)
{
    return DS_KEY(plan->members[first].model->record->id, plan->members[second].model->record->id,
                  plan->study->rank);
}

uint64_t ds_match_null_inputs(const ds_match_plan *plan, size_t first, size_t second)
{
    uint64_t hash = hash_recipe(&plan->request->recipe);
    const ds_model *sides[] = {plan->members[first].model, plan->members[second].model};
    for (size_t side = 0; side < 2; side++)
        hash = ds_hash_number(ds_hash_text(hash, sides[side]->name), sides[side]->fit->w.hash);
    return hash;
}

size_t ds_match_peers(const ds_match_plan *plan, size_t member)
{
    const ds_model *model = plan->members[member].model;
    size_t count = 0;
    for (size_t i = 0; i < plan->count; i++) {
        const ds_matched_model *other = &plan->members[i];
        if (ds_model_is_peer(model, other->model))
            plan->peers[count++] =
                (ds_peer){.model = i,
                          .network = other->network,
                          .lot = ds_pair_seed(plan->request->recipe.seed, model->name, other->model->name)};
    }
    ds_weigh_peers(plan->peers, count);
    return count;
}

bool ds_match_check_members(const ds_match_plan *plan, ds_error *err)
{
    ds_arena arena = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < plan->count; i++) {
        const ds_model *model = plan->members[i].model;
        ds_model_record *now = NULL;
        ok = ds_record_get(plan->study->store, &ds_model_type, model->record->key, &arena, &now, err);
        if (ok && !now)
            ok = ds_fail(err, "%s was removed during the match; run `dimscope compute` again", model->name);
    }
    ds_arena_free(&arena);
    return ok;
}

static void plan_ceiling(ds_match_plan *plan, ds_matched_model *member)
{
    const ds_fit_record *fit = member->model->fit;
    const ds_scores_record *scores = member->model->scores;
    member->seeds = 1 + DS_MIN(fit->other_seed_count, (size_t)DS_NULL_SOURCES);
    member->ceiling_inputs = ds_hash_number(ds_hash_number(hash_recipe(&plan->request->recipe), fit->w.hash),
                                            fit->other_seeds.hash);
    /* The hash covers the recipe, so this also finds scores that were made with another. */
    bool holds = scores && !member->again && scores->ceiling_inputs == member->ceiling_inputs;
    member->scores_due = !holds || member->model->scores_stale;
    member->ceiling = holds ? scores->ceiling : NULL;
    member->ceiling_due = !holds && member->seeds > 1;
    if (member->ceiling_due) {
        plan->seed_pairs_due += member->seeds * (member->seeds - 1) / 2;
        plan->most_seeds = DS_MAX(plan->most_seeds, member->seeds);
    }
}

/* The model as it will be once it is fitted. */
static const ds_model *as_if_fitted(ds_match_plan *plan, const ds_model *model, ds_error *err)
{
    ds_fit_record *fit = ds_new(&plan->arena, ds_fit_record, 1, err);
    ds_model *copy = fit ? ds_arena_copy(&plan->arena, model, sizeof *model, err) : NULL;
    if (copy) {
        *fit = (ds_fit_record){.width = plan->study->rank, .other_seed_count = ds_fit_defaults().seeds - 1};
        copy->fit = fit;
    }
    return copy;
}

static bool enlist(ds_match_plan *plan, bool unfitted, ds_error *err)
{
    for (size_t i = 0; i < plan->study->model_count; i++) {
        const ds_model *model = &plan->study->models[i];
        bool again = plan->request->again && plan->request->again[i];
        if (!model->fit && !(again && unfitted))
            continue;
        ds_matched_model *member = &plan->members[plan->count++];
        *member =
            (ds_matched_model){.model = model->fit ? model : as_if_fitted(plan, model, err), .again = again};
        if (!member->model)
            return false;
        const char *network = ds_model_network(model->record);
        while (strcmp(ds_model_network(plan->members[member->network].model->record), network) != 0)
            member->network++;
        plan->widest = DS_MAX(plan->widest, member->model->fit->width);
        plan_ceiling(plan, member);
    }
    return true;
}

/* Which of `wanted` the store does not have for these fits. */
static bool find_missing(const ds_match_plan *plan, size_t first, size_t second, unsigned wanted,
                         unsigned *missing, ds_error *err)
{
    const ds_matched_model *a = &plan->members[first], *b = &plan->members[second];
    *missing = wanted;
    if (a->again || b->again)
        return true;
    ds_arena arena = {0};
    ds_store *store = plan->study->store;
    ds_key key = ds_match_key(plan, first, second);
    ds_pair_record *pair = NULL;
    ds_null_record *null = NULL;
    bool ok = ds_record_get(store, &ds_pair_type, key, &arena, &pair, err) &&
              (!(wanted & DS_DUE_NULL) || ds_record_get(store, &ds_null_type, key, &arena, &null, err));
    if (ok && pair && pair->method == DS_MATCH_METHOD && pair->side[0].fit == a->model->fit->w.hash &&
        pair->side[1].fit == b->model->fit->w.hash)
        *missing &= ~(unsigned)DS_DUE_PAIR;
    if (ok && null && null->inputs == ds_match_null_inputs(plan, first, second))
        *missing &= ~(unsigned)DS_DUE_NULL;
    ds_arena_free(&arena);
    return ok;
}

/* Every pair is matched, peers or not, so that layers and outside models can be compared too. */
static bool find_due(ds_store *store, void *context, ds_error *err)
{
    (void)store;
    ds_match_plan *plan = context;
    size_t count = plan->count;
    memset(plan->due, 0, count * count);
    for (size_t i = 0; i < count; i++) {
        size_t peers = ds_match_peers(plan, i);
        for (const ds_peer *peer = plan->peers; peer < plan->peers + peers && peer->source_weight > 0; peer++)
            plan->due[DS_MIN(i, peer->model) * count + DS_MAX(i, peer->model)] = DS_DUE_NULL;
    }
    plan->pairs_due = plan->nulls_due = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; j < count; j++) {
            unsigned due = 0;
            if (!find_missing(plan, i, j, plan->due[i * count + j] | DS_DUE_PAIR, &due, err))
                return false;
            plan->due[i * count + j] = plan->due[j * count + i] = (uint8_t)due;
            plan->pairs_due += (due & DS_DUE_PAIR) != 0;
            plan->nulls_due += (due & DS_DUE_NULL) != 0;
            plan->members[i].scores_due |=
                due && ds_model_is_peer(plan->members[i].model, plan->members[j].model);
            plan->members[j].scores_due |=
                due && ds_model_is_peer(plan->members[j].model, plan->members[i].model);
        }
    }
    return true;
}

bool ds_match_plan_make(ds_match_plan *plan, const ds_study *study, const ds_match_request *request,
                        bool unfitted, ds_error *err)
{
    *plan = (ds_match_plan){
        .study = study,
        .request = request,
        .null = {strcmp(request->recipe.null, "moments") == 0, request->recipe.permutations},
        .rows = study->images->count,
    };
    size_t most = study->model_count;
    plan->members = ds_new(&plan->arena, ds_matched_model, most, err);
    plan->peers = plan->members ? ds_new(&plan->arena, ds_peer, most, err) : NULL;
    plan->due = plan->peers ? ds_arena_alloc(&plan->arena, most, most, err) : NULL;
    return plan->due && enlist(plan, unfitted, err) && ds_store_read(study->store, find_due, plan, err);
}
