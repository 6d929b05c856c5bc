/* Who votes. Rows without names may be in the wrong order, and such a model lowers every other's score. It is
 * doubted if it is at chance with the categories, and with a panel of models that agree among themselves. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "base/small.h"
#include "compute/match/workers.h"

enum { PANEL_SIZE = 12 };
/* In standard errors above chance: from the first a model is not at chance, and from the second two agree. */
static const double BEYOND_CHANCE = 4, AGREEING = 6;
static const double LEAST_AGREEING_PRESENCE = 0.1;
/* Columns are not independent: about this many count as one. */
static const double COLUMNS_FOR_ONE = 4;

typedef struct {
    const ds_matched_model *members[PANEL_SIZE];
    size_t count;
} panel;

/* The mean, over a model's columns, of an R² less what chance gives. */
typedef struct {
    double sum;
    size_t columns;
} excess;

static void add_excess(excess *total, double value)
{
    if (isnan(value))
        return;

    total->sum += value;
    total->columns++;
}

/* By chance, an R² on that many predictors is Beta(predictors/2, (rows - 1 - predictors)/2). */
static double in_standard_errors(excess total, size_t predictors, size_t rows)
{
    if (total.columns == 0 || predictors + 1 >= rows)
        return 0;

    double chance = (double)predictors / (double)(rows - 1);
    double variance = 2 * chance * (1 - chance) / (double)(rows + 1);
    double independent = fmax((double)total.columns / COLUMNS_FOR_ONE, 1);

    return total.sum / (double)total.columns / sqrt(variance / independent);
}

static bool follows_categories(const ds_matched_model *member, const ds_labelling *categories,
                               size_t labelled)
{
    const ds_fit_record *fit = member->model->fit;
    if (categories->class_count < 2 || labelled < 2)
        return false;

    size_t predictors = categories->class_count - 1;
    double chance = (double)predictors / (double)(labelled - 1);
    excess total = {0};
    for (size_t k = 0; k < fit->width; k++)
        add_excess(&total, fit->dims[k].eta2 - chance);

    return in_standard_errors(total, predictors, labelled) > BEYOND_CHANCE;
}

typedef struct {
    double presence, standard_errors;
} agreement;

/* Of the columns of `member` in `other`. */
static bool measure_agreement(ds_match_plan *plan, const ds_matched_model *member,
                              const ds_matched_model *other, agreement *found, ds_error *err)
{
    ds_arena arena = {0};
    ds_pair_record *pair = NULL;
    size_t a = (size_t)(member - plan->members), b = (size_t)(other - plan->members);

    bool ok = ds_match_find_pair(plan, a, b, &arena, &pair, err);
    if (ok && !pair)
        ok = ds_match_fail_for_gap(plan, err);

    excess total = {0};
    for (size_t k = 0; pair && k < member->model->fit->width; k++)
        add_excess(&total, pair->side[a > b].held.presence[k]);
    ds_arena_free(&arena);

    /* Presence is the excess over chance as a share of what chance leaves. */
    size_t predictors = other->model->fit->width;
    found->presence = total.sum / (double)DS_MAX(total.columns, 1);
    total.sum *= 1 - (double)predictors / (double)(plan->rows - 1);
    found->standard_errors = in_standard_errors(total, predictors, plan->rows);
    return ok;
}

static bool are_siblings(const ds_matched_model *a, const ds_matched_model *b)
{
    return strcmp(a->model->network, b->model->network) == 0;
}

static bool has_seat(const panel *seated, const ds_matched_model *member)
{
    for (size_t i = 0; i < seated->count; i++) {
        if (are_siblings(seated->members[i], member))
            return true;
    }
    return false;
}

static bool agrees_with_any(ds_match_plan *plan, const ds_matched_model *member, const panel *seated,
                            bool *agrees, ds_error *err)
{
    *agrees = false;

    for (size_t i = 0; i < seated->count && !*agrees; i++) {
        agreement found;
        if (seated->members[i] == member)
            continue;
        if (!measure_agreement(plan, member, seated->members[i], &found, err))
            return false;

        *agrees = found.standard_errors > AGREEING && found.presence >= LEAST_AGREEING_PRESENCE;
    }
    return true;
}

/* Of the oldest models of the reference set, one from each network, those that agree with another. Any whose
 * `is_barred` is set are passed over. */
static bool seat_panel(ds_match_plan *plan, ds_matched_model *const *by_age, const bool *is_barred,
                       panel *agreeing, ds_error *err)
{
    panel seated = {0};
    for (size_t age = 0; age < plan->count && seated.count < PANEL_SIZE; age++) {
        const ds_matched_model *member = by_age[age];
        if (!is_barred[age] && !member->model->record->outside && !has_seat(&seated, member))
            seated.members[seated.count++] = member;
    }

    agreeing->count = 0;
    for (size_t i = 0; i < seated.count; i++) {
        bool agrees = false;
        if (!agrees_with_any(plan, seated.members[i], &seated, &agrees, err))
            return false;

        if (agrees)
            agreeing->members[agreeing->count++] = seated.members[i];
    }
    return true;
}

static bool judge(ds_match_plan *plan, ds_matched_model *suspect, const panel *judges, ds_error *err)
{
    for (size_t i = 0; i < judges->count; i++) {
        agreement found;
        if (are_siblings(suspect, judges->members[i]))
            return true;
        if (!measure_agreement(plan, suspect, judges->members[i], &found, err))
            return false;

        if (found.standard_errors > BEYOND_CHANCE)
            return true;
    }

    suspect->vote.doubted = true;
    return true;
}

static bool *find_suspects(ds_match_plan *plan, ds_matched_model *const *by_age)
{
    const ds_labelling *categories = &plan->study.images->categories;
    size_t labelled = 0;
    for (size_t row = 0; categories->class_count && row < plan->rows; row++)
        labelled += categories->of_row[row] >= 0;

    bool *is_suspect = ds_few(&plan->arena, bool, plan->count);
    for (size_t age = 0; age < plan->count; age++) {
        if (ds_model_is_on_trust(by_age[age]->model))
            is_suspect[age] = !follows_categories(by_age[age], categories, labelled);
    }
    return is_suspect;
}

static bool find_doubts(ds_match_plan *plan, ds_matched_model *const *by_age, ds_error *err)
{
    const bool *is_suspect = find_suspects(plan, by_age);

    /* Files in one wrong order agree with each other, so suspects sit on the panel only if it needs them. */
    panel judges;
    if (!seat_panel(plan, by_age, is_suspect, &judges, err))
        return false;
    if (judges.count < 2 && !seat_panel(plan, by_age, ds_few(&plan->arena, bool, plan->count), &judges, err))
        return false;
    if (judges.count < 2)
        return true;

    for (size_t age = 0; age < plan->count; age++) {
        if (is_suspect[age] && !judge(plan, by_age[age], &judges, err))
            return false;
    }
    return true;
}

static int by_id(const void *left, const void *right)
{
    const ds_matched_model *a = *(ds_matched_model *const *)left, *b = *(ds_matched_model *const *)right;
    return DS_COMPARE(a->model->record->id, b->model->record->id);
}

static uint64_t hash_of_votes(const ds_match_plan *plan)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < plan->count; i++)
        sum += plan->members[i].model->identity + ds_model_ballot(plan->members[i].model);
    return sum;
}

bool ds_match_decide_votes(ds_match_plan *plan, ds_error *err)
{
    uint64_t assumed = hash_of_votes(plan);

    ds_matched_model **by_age = ds_few(&plan->arena, ds_matched_model *, plan->count);
    for (size_t i = 0; i < plan->count; i++) {
        by_age[i] = &plan->members[i];
        by_age[i]->model->vote = &by_age[i]->vote;
    }
    qsort((void *)by_age, plan->count, sizeof *by_age, by_id);

    if (!ds_match_find_twins(plan, by_age, err))
        return false;
    ds_study_apply_votes(&plan->study);

    if (!find_doubts(plan, by_age, err))
        return false;
    ds_study_apply_votes(&plan->study);

    if (hash_of_votes(plan) == assumed)
        return true;
    return ds_match_plan_revise(plan, err);
}

void ds_match_report_votes(const ds_match_plan *plan, const ds_progress *progress)
{
    static const ds_vote_record no_vote;

    for (size_t i = 0; i < plan->count; i++) {
        const ds_model *model = plan->members[i].model;
        const ds_vote_record *before = model->last_scores ? &model->last_scores->vote : &no_vote;

        if (model->twin_of && before->twin_of != model->vote->twin_of)
            ds_note(progress,
                    "%s is a twin of %s: they share one vote, and do not count for each other; to part them, "
                    "give "
                    "each its own value in the metadata column `network`",
                    model->name, model->twin_of->name);

        if (model->doubted && !before->doubted)
            ds_warn(progress,
                    "%s counts in no other model's score: " DS_DOUBT_REASON
                    "; import it again with --rows or, "
                    "if its order is right, run `dimscope reference add %s`",
                    model->name, model->name);
    }
}
