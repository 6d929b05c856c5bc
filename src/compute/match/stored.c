/* The pairs and nulls that the store has. */
#include "compute/match/plan.h"

#include "base/hash.h"

ds_key ds_match_key(const ds_match_plan *plan, size_t first, size_t second)
{
    return DS_KEY(plan->members[first].model->record->id, plan->members[second].model->record->id,
                  plan->study.rank);
}

uint64_t ds_match_recipe_hash(const ds_match_plan *plan)
{
    const ds_match_recipe *recipe = &plan->request->recipe;
    uint64_t hash = ds_hash_number(0, DS_MATCH_METHOD);

    hash = ds_hash_text(hash, recipe->null);
    hash = ds_hash_number(hash, recipe->permutations);
    hash = ds_hash_number(hash, recipe->seed);

    /* The first release's shuffles still hold, but its moments had no spikes. */
    if (plan->null.moments)
        hash = ds_hash_text(hash, "spikes");
    return hash;
}

uint64_t ds_match_null_inputs(const ds_match_plan *plan, size_t first, size_t second)
{
    const ds_model *sides[] = {plan->members[first].model, plan->members[second].model};
    uint64_t hash = ds_match_recipe_hash(plan);

    for (size_t side = 0; side < 2; side++) {
        hash = ds_hash_text(hash, sides[side]->name);
        hash = ds_hash_number(hash, sides[side]->fit->w.hash);
    }

    /* Nor had it a threshold for a column that chance leaves without a partner. */
    if (sides[0]->fit->width != sides[1]->fit->width)
        hash = ds_hash_text(hash, "unequal widths");
    return hash;
}

static bool is_current(const ds_pair_side *side, const ds_matched_model *member)
{
    const ds_fit_record *fit = member->model->fit;
    return side->fit == fit->w.hash && side->width == fit->width && side->held.presence;
}

bool ds_match_find_pair(const ds_match_plan *plan, size_t a, size_t b, ds_arena *arena, ds_pair_record **pair,
                        ds_error *err)
{
    size_t first = DS_MIN(a, b), second = DS_MAX(a, b);
    ds_pair_record *stored = NULL;

    *pair = NULL;
    if (!ds_record_get(plan->study.store, &ds_pair_type, ds_match_key(plan, first, second), arena, &stored,
                       err))
        return false;
    if (!stored || stored->method != DS_MATCH_METHOD)
        return true;

    if (is_current(&stored->side[0], &plan->members[first]) &&
        is_current(&stored->side[1], &plan->members[second]))
        *pair = stored;
    return true;
}

bool ds_match_find_null(const ds_match_plan *plan, size_t a, size_t b, ds_arena *arena, ds_null_record **null,
                        ds_error *err)
{
    size_t first = DS_MIN(a, b), second = DS_MAX(a, b);

    if (!ds_record_get(plan->study.store, &ds_null_type, ds_match_key(plan, first, second), arena, null, err))
        return false;

    if (*null && (*null)->inputs != ds_match_null_inputs(plan, first, second))
        *null = NULL;
    return true;
}

bool ds_match_fail_for_gap(ds_match_plan *plan, ds_error *err)
{
    plan->found_gap = true;
    return ds_fail(err, "the models changed during the match; run `dimscope compute` again");
}

bool ds_match_check_member(const ds_match_plan *plan, const ds_matched_model *member, ds_error *err)
{
    const ds_model *model = member->model;
    ds_arena arena = {0};
    ds_fit_record *now = NULL;

    bool ok = ds_record_get(plan->study.store, &ds_fit_type, model->fit->key, &arena, &now, err);
    if (ok && !now)
        ok = ds_fail(err, "%s was removed during the match; run `dimscope compute` again", model->name);
    else if (ok && now->w.hash != model->fit->w.hash)
        ok = ds_fail(err, "%s was refitted during the match; run `dimscope compute` again", model->name);

    ds_arena_free(&arena);
    return ok;
}

bool ds_match_check_members(const ds_match_plan *plan, ds_error *err)
{
    for (size_t i = 0; i < plan->count; i++) {
        if (!ds_match_check_member(plan, &plan->members[i], err))
            return false;
    }
    return true;
}
