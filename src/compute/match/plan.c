/* Who takes part in a match, and which of their pairs and nulls are due. */
#include "compute/match/plan.h"

#include <string.h>

#include "base/hash.h"
#include "base/small.h"
#include "compute/match/workers.h"
#include "dimscope/method/fit_options.h"

uint8_t *ds_match_due(const ds_match_plan *plan, size_t a, size_t b)
{
    size_t low = DS_MIN(a, b), high = DS_MAX(a, b);
    return &plan->due[high * (high - 1) / 2 + low];
}

static void plan_ceiling(ds_match_plan *plan, ds_matched_model *member)
{
    const ds_fit_record *fit = member->model->fit;
    const ds_scores_record *scores = member->model->scores;
    size_t seeds = ds_model_matched_seeds(member->model);

    member->ceiling_inputs = ds_hash_number(ds_match_recipe_hash(plan), fit->w.hash);
    member->ceiling_inputs = ds_hash_number(member->ceiling_inputs, fit->other_seeds.hash);
    plan->most_seeds = DS_MAX(plan->most_seeds, seeds);

    if (scores && !member->again && scores->ceiling_inputs == member->ceiling_inputs) {
        member->ceiling = scores->ceiling;
    } else if (seeds > 1) {
        member->ceiling_due = true;
        plan->seed_pairs_due += seeds * (seeds - 1) / 2;
        plan->seed_nulls_due += seeds * (seeds - 1) / 2;
    }

    if (seeds > 1 && !member->is_settled)
        plan->seed_pairs_due += seeds * (1 + DS_MIN(plan->study.model_count - 1, (size_t)DS_SEED_PEERS));
}

static uint64_t basis_of(const ds_match_plan *plan, const ds_model *model)
{
    uint64_t hash = ds_hash_text(ds_match_recipe_hash(plan), model->name);

    hash = ds_hash_number(hash, model->fit->w.hash);
    hash = ds_hash_number(hash, model->fit->other_seeds.hash);
    if (model->features)
        hash = ds_hash_features(hash, model->features);

    /* New categories can raise or lift a doubt about its rows. */
    if (ds_model_is_on_trust(model))
        hash = ds_hash_number(hash, model->fit->category_hash);
    return hash;
}

static void enlist(ds_match_plan *plan, ds_model *model, bool again)
{
    ds_matched_model *member = &plan->members[plan->count++];
    const ds_scores_record *scores = model->scores;

    *member = (ds_matched_model){.model = model, .again = again, .basis = basis_of(plan, model)};
    member->is_settled = !again && scores && scores->has_intervals && scores->sums.basis == member->basis;

    plan->widest = DS_MAX(plan->widest, model->fit->width);
    plan_ceiling(plan, member);
}

static const ds_fit_record *expected_fit(ds_match_plan *plan)
{
    ds_fit_record *fit = ds_one(&plan->arena, ds_fit_record);

    fit->width = plan->study.rank;
    fit->other_seed_count = ds_fit_defaults().seeds - 1;
    return fit;
}

static void enlist_all(ds_match_plan *plan, const ds_study *study, bool with_unfitted)
{
    plan->study = *study;
    plan->study.arena = (ds_arena){0};
    plan->study.models = ds_few(&plan->arena, ds_model, study->model_count);
    plan->members = ds_few(&plan->arena, ds_matched_model, study->model_count);

    for (size_t i = 0; i < study->model_count; i++) {
        ds_model *model = &plan->study.models[i];
        bool again = plan->request->again && plan->request->again[i];

        *model = study->models[i];
        if (!model->fit && again && with_unfitted)
            model->fit = expected_fit(plan);
        if (model->fit)
            enlist(plan, model, again);
    }

    ds_study_apply_votes(&plan->study);
}

static void mark_due(ds_match_plan *plan, size_t a, size_t b, unsigned work)
{
    uint8_t *due = ds_match_due(plan, a, b);

    if (!*due) {
        plan->meetings_left[a]++;
        plan->meetings_left[b]++;
    }
    *due |= (uint8_t)work;
}

static bool is_forced(const ds_match_plan *plan, size_t a, size_t b)
{
    return plan->members[a].again || plan->members[b].again;
}

static bool plan_pair(ds_match_plan *plan, size_t a, size_t b, ds_error *err)
{
    ds_arena arena = {0};
    ds_pair_record *pair = NULL;

    bool ok = is_forced(plan, a, b) || ds_match_find_pair(plan, a, b, &arena, &pair, err);
    if (!pair) {
        mark_due(plan, a, b, DS_DUE_PAIR | DS_DUE_PRESENCE);
        plan->pairs_due++;
    }

    ds_arena_free(&arena);
    return ok;
}

/* Every pair is matched, peers or not, so that layers and outside models can be compared too. */
static bool plan_pairs(ds_match_plan *plan, ds_error *err)
{
    for (size_t a = 0; a < plan->count; a++) {
        if (plan->members[a].is_settled && !plan->checks_all)
            continue;

        for (size_t b = 0; b < plan->count; b++) {
            bool has_no_turn = plan->members[b].is_settled && !plan->checks_all;
            if ((b < a || has_no_turn) && !plan_pair(plan, a, b, err))
                return false;
        }
    }
    return true;
}

static bool plan_null(ds_match_plan *plan, size_t a, size_t b, ds_error *err)
{
    if (*ds_match_due(plan, a, b) & DS_DUE_NULL)
        return true;

    ds_arena arena = {0};
    ds_null_record *null = NULL;
    bool ok = is_forced(plan, a, b) || ds_match_find_null(plan, a, b, &arena, &null, err);
    if (!null) {
        mark_due(plan, a, b, DS_DUE_NULL);
        plan->nulls_due++;
    }

    ds_arena_free(&arena);
    return ok;
}

static bool plan_nulls(ds_match_plan *plan, ds_error *err)
{
    for (size_t i = 0; i < plan->count; i++) {
        const ds_matched_model *member = &plan->members[i];

        for (size_t source = 0; source < member->source_count; source++) {
            if (!plan_null(plan, i, member->sources[source].model, err))
                return false;
        }
    }
    return true;
}

static void clear_due(ds_match_plan *plan)
{
    if (plan->pairs_due + plan->nulls_due > 0)
        memset(plan->due, 0, plan->count * (plan->count - 1) / 2);

    memset(plan->meetings_left, 0, plan->count * sizeof *plan->meetings_left);
    plan->pairs_due = 0;
    plan->nulls_due = 0;
}

static bool find_all_due(ds_store *store, void *context, ds_error *err)
{
    (void)store;
    ds_match_plan *plan = context;

    clear_due(plan);
    if (!plan_pairs(plan, err))
        return false;
    return plan_nulls(plan, err);
}

static bool find_nulls_due(ds_store *store, void *context, ds_error *err)
{
    (void)store;
    ds_match_plan *plan = context;

    clear_due(plan);
    return plan_nulls(plan, err);
}

bool ds_match_plan_make(ds_match_plan *plan, const ds_study *study, const ds_match_request *request,
                        ds_match_plan_options options, ds_error *err)
{
    *plan = (ds_match_plan){
        .request = request,
        .null = {.moments = strcmp(request->recipe.null, "moments") == 0,
                 .draws = request->recipe.permutations},
        .rows = study->images->count,
        .checks_all = options.checks_all,
    };
    enlist_all(plan, study, options.with_unfitted);
    ds_match_plan_sums(plan);

    plan->meetings_left = ds_few(&plan->arena, size_t, plan->count);
    plan->due = ds_arena_alloc(&plan->arena, plan->count, plan->count / 2, err);
    if (!plan->due)
        return false;

    return ds_store_read(study->store, find_all_due, plan, err);
}

bool ds_match_plan_revise(ds_match_plan *plan, ds_error *err)
{
    /* What was forced has been done. */
    for (size_t i = 0; i < plan->count; i++)
        plan->members[i].again = false;

    ds_study_apply_votes(&plan->study);
    ds_match_plan_sums(plan);
    return ds_store_read(plan->study.store, find_nulls_due, plan, err);
}
