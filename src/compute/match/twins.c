/* Copies of one model, which share a vote. Each is judged against those that were imported before it, so a
 * new model leaves the groups that there are as they were. */
#include "base/small.h"
#include "compute/match/workers.h"
#include "format/dtype.h"
#include "method/likeness.h"

enum { COLUMNS_AT_ONCE = 8192 };

static bool measure_distances(ds_store *store, const ds_features_record *features, size_t rows,
                              double *squared, ds_arena *scratch, ds_error *err)
{
    size_t size = ds_dtype_size(features->dtype);
    size_t most = DS_MIN(features->columns, (size_t)COLUMNS_AT_ONCE);
    void *bytes = ds_arena_alloc(scratch, most, size, err);
    double *values = ds_new(scratch, double, (rows * most), err);
    if (!bytes || !values)
        return false;

    for (size_t first = 0; first < features->columns; first += most) {
        size_t columns = DS_MIN(most, features->columns - first);

        for (size_t i = 0; i < rows; i++) {
            size_t row = i * features->rows / rows;
            size_t offset = (row * features->columns + first) * size;
            if (!ds_blob_read(store, &features->values, offset, columns * size, bytes, err))
                return false;
            ds_dtype_to_double(features->dtype, bytes, columns, values + i * columns);
        }

        ds_add_squared_distances(values, rows, columns, squared);
    }
    return true;
}

static bool find_distances(ds_match_plan *plan, ds_matched_model *member, ds_error *err)
{
    const ds_model *model = member->model;

    if (member->is_settled) {
        member->vote.distance_count = model->scores->vote.distance_count;
        member->vote.distances = model->scores->vote.distances;
        return true;
    }
    if (!model->features || !ds_dtype_valid(model->features->dtype))
        return true;

    ds_arena scratch = {0};
    double squared[DS_LIKENESS_PAIRS] = {0};
    size_t rows = DS_MIN(model->features->rows, (size_t)DS_LIKENESS_ROWS);
    bool ok = measure_distances(plan->study.store, model->features, rows, squared, &scratch, err);
    ds_arena_free(&scratch);

    /* Damaged features must not stand in the way of the match: the embedding then speaks for them. */
    if (!ok)
        return err->kind == DS_DAMAGED;

    member->vote.distance_count = rows * (rows - 1) / 2;
    member->vote.distances = ds_few(&plan->arena, float, member->vote.distance_count);
    ds_relative_distances(squared, member->vote.distance_count, member->vote.distances);
    return true;
}

static uint64_t id_of(const ds_matched_model *member)
{
    return member->model->record->id;
}

static bool lists(const ds_vote_record *vote, const ds_matched_model *older)
{
    for (size_t i = 0; i < vote->like_count; i++) {
        if (vote->likes[i] == id_of(older))
            return true;
    }
    return false;
}

/* Features decide where both have them: the fits of two copies of noise need not be alike at all. */
static bool compare(ds_match_plan *plan, const ds_matched_model *younger, const ds_matched_model *older,
                    bool *alike, ds_error *err)
{
    if (younger->is_settled && older->is_settled && !plan->checks_all) {
        *alike = lists(&younger->model->scores->vote, older);
        return true;
    }

    size_t pairs = younger->vote.distance_count;
    if (pairs && pairs == older->vote.distance_count) {
        *alike = ds_distances_are_alike(younger->vote.distances, older->vote.distances, pairs);
        return true;
    }

    ds_arena arena = {0};
    ds_pair_record *pair = NULL;
    size_t a = (size_t)(younger - plan->members), b = (size_t)(older - plan->members);
    bool ok = ds_match_find_pair(plan, a, b, &arena, &pair, err);
    if (ok && !pair)
        ok = ds_match_fail_for_gap(plan, err);

    *alike = pair && pair->likeness >= DS_TWINS_FROM;
    ds_arena_free(&arena);
    return ok;
}

static bool find_likes(ds_match_plan *plan, ds_matched_model *const *by_age, size_t age, ds_error *err)
{
    ds_vote_record *vote = &by_age[age]->vote;

    for (size_t older = 0; older < age; older++) {
        bool alike = false;
        if (!compare(plan, by_age[age], by_age[older], &alike, err))
            return false;

        if (alike)
            ds_append(&plan->arena, vote->likes, vote->like_count, id_of(by_age[older]));
    }
    return true;
}

static bool are_alike(const ds_matched_model *a, const ds_matched_model *b)
{
    return lists(&a->vote, b) || lists(&b->vote, a);
}

static bool has_named_network(const ds_matched_model *member)
{
    return ds_model_metadata(member->model->record, "network") != NULL;
}

/* Twins do not chain: a model joins a group only if it is like every model in it. */
static bool fits_group(const ds_matched_model *member, const ds_matched_model *original,
                       ds_matched_model *const *candidates, size_t count)
{
    if (original->vote.twin_of || !are_alike(member, original))
        return false;

    for (size_t i = 0; i < count; i++) {
        if (candidates[i]->vote.twin_of == id_of(original) && !are_alike(member, candidates[i]))
            return false;
    }
    return true;
}

/* A model whose network the user has named stays in it, and goes before the others as an original. */
static void find_original(ds_matched_model *const *candidates, size_t count, size_t age)
{
    ds_matched_model *member = candidates[age];
    if (has_named_network(member))
        return;

    for (size_t i = 0; i < count && !member->vote.twin_of; i++) {
        if (has_named_network(candidates[i]) && fits_group(member, candidates[i], candidates, count))
            member->vote.twin_of = id_of(candidates[i]);
    }

    for (size_t i = 0; i < age && !member->vote.twin_of; i++) {
        if (fits_group(member, candidates[i], candidates, count))
            member->vote.twin_of = id_of(candidates[i]);
    }
}

static void form_groups(ds_match_plan *plan, ds_matched_model *const *by_age)
{
    bool *is_liked = ds_few(&plan->arena, bool, plan->count);
    for (size_t age = 0; age < plan->count; age++) {
        const ds_vote_record *vote = &by_age[age]->vote;

        for (size_t older = 0; vote->like_count && older < age; older++)
            is_liked[older] |= lists(vote, by_age[older]);
    }

    ds_matched_model **candidates = ds_few(&plan->arena, ds_matched_model *, plan->count);
    size_t count = 0;
    for (size_t age = 0; age < plan->count; age++) {
        if (is_liked[age] || by_age[age]->vote.like_count)
            candidates[count++] = by_age[age];
    }

    for (size_t age = 0; age < count; age++)
        find_original(candidates, count, age);
}

bool ds_match_find_twins(ds_match_plan *plan, ds_matched_model *const *by_age, ds_error *err)
{
    size_t first_unsettled = plan->checks_all ? 0 : plan->count;

    for (size_t age = 0; age < plan->count; age++) {
        if (!find_distances(plan, by_age[age], err))
            return false;
        if (!by_age[age]->is_settled)
            first_unsettled = DS_MIN(first_unsettled, age);
    }

    for (size_t age = 0; age < plan->count; age++) {
        bool is_known_unique = age < first_unsettled && by_age[age]->model->scores->vote.like_count == 0;
        if (!is_known_unique && !find_likes(plan, by_age, age, err))
            return false;
    }

    form_groups(plan, by_age);
    return true;
}
