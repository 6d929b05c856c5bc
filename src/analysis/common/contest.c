#include "analysis/common/contest.h"

#include <math.h>

#include "table/stats.h"

bool ds_contest_enter(ds_contest *contest, ds_dataset dataset)
{
    ds_run *run = contest->run;
    bool has_score = false;
    for (size_t m = 0; m < run->model_count; m++) {
        if (ds_model_is_made_from(run->models[m], dataset.origin))
            dataset.scores[m] = NULL;
        else if (!isnan(dataset.scores[m][0]))
            has_score = true;
    }

    if (has_score)
        ds_append(run->arena, contest->datasets, contest->count, dataset);
    return has_score;
}

ds_contest ds_contest_on(const ds_contest *contest, size_t dataset)
{
    ds_contest narrow = *contest;
    narrow.datasets += dataset;
    narrow.count = 1;
    return narrow;
}

bool ds_contest_has(const ds_contest *contest, size_t m)
{
    for (size_t d = 0; d < contest->count; d++)
        if (!contest->datasets[d].scores[m])
            return false;
    return true;
}

static const double *score_in(const ds_dataset *dataset, size_t m, ds_dim_set set)
{
    return dataset->scores[m] + set * ds_score_length(&dataset->sampling);
}

double ds_contest_value(const ds_contest *contest, size_t m, ds_dim_set set)
{
    if (!ds_contest_has(contest, m))
        return NAN;

    double sum = 0;
    for (size_t d = 0; d < contest->count; d++)
        sum += score_in(&contest->datasets[d], m, set)[0];
    return sum / (double)contest->count;
}

static bool is_first_of_layout(const ds_contest *contest, size_t d)
{
    for (size_t earlier = 0; earlier < d; earlier++)
        if (contest->datasets[earlier].layout == contest->datasets[d].layout)
            return false;
    return true;
}

/* What the datasets that are laid out like `first` add to the mean. Bootstraps are all laid out alike. */
static double *sum_alike(const ds_contest *contest, size_t first, const ds_summand *terms, size_t count,
                         ds_arena *arena)
{
    const ds_dataset *like = &contest->datasets[first];
    double *sum = ds_few(arena, double, ds_score_length(&like->sampling));

    for (const ds_dataset *dataset = like; dataset < contest->datasets + contest->count; dataset++) {
        if (dataset->layout != like->layout && !like->sampling.is_bootstrap)
            continue;
        for (const ds_summand *term = terms; term < terms + count; term++)
            ds_score_add(&like->sampling, sum, term->weight / (double)contest->count,
                         score_in(dataset, term->model, term->set));
    }
    return sum;
}

/* Datasets of other layouts may still share some images. Adding their errors allows for any such overlap. */
ds_claim ds_contest_claim(const ds_contest *contest, const ds_summand *terms, size_t count)
{
    ds_claim claim = {.df = INFINITY};
    double error = 0;
    for (size_t d = 0; d < contest->count; d++) {
        if (!is_first_of_layout(contest, d))
            continue;

        ds_arena arena = {0};
        const ds_sampling *sampling = &contest->datasets[d].sampling;
        const double *sum = sum_alike(contest, d, terms, count, &arena);
        claim.value += sum[0];
        error += sqrt(ds_score_variance(sampling, sum));
        claim.df = fmin(claim.df, sampling->df);
        ds_arena_free(&arena);
    }

    claim.variance = error * error;
    return claim;
}

ds_claim ds_contest_bounded(const ds_contest *contest, ds_claim claim)
{
    claim.chance = contest->chance;
    claim.least = contest->least;
    claim.most = contest->most;
    return claim;
}

ds_finding ds_judged_finding(ds_claim claim)
{
    ds_verdict verdict = ds_judge_claim(claim);
    return (ds_finding){.value = claim.value,
                        .low = verdict.low,
                        .high = verdict.high,
                        .p = verdict.p,
                        .chance = claim.chance};
}

static bool is_bootstrapped(const ds_contest *contest)
{
    return contest->datasets[0].sampling.is_bootstrap;
}

static ds_finding bootstrapped_finding(const ds_contest *contest, const ds_summand *terms, size_t count)
{
    ds_arena arena = {0};
    double *sum = sum_alike(contest, 0, terms, count, &arena);
    size_t resamples = ds_sort_numbers(sum + 1, contest->datasets[0].sampling.units);

    ds_finding finding = ds_finding_of(NULL, sum[0], NULL);
    finding.low = ds_quantile(sum + 1, resamples, DS_ALPHA / 2);
    finding.high = ds_quantile(sum + 1, resamples, 1 - DS_ALPHA / 2);
    finding.chance = 0;
    ds_arena_free(&arena);
    return finding;
}

/* A jackknife sees no variance in trials that are all right. As published, Wilson's interval is the only one.
 */
static void allow_for_trials(const ds_contest *contest, ds_finding *share)
{
    size_t trials = contest->datasets[0].trials;
    ds_interval wilson = ds_wilson_interval((size_t)round(share->value * (double)trials), trials);
    if (contest->run->as_published)
        share->low = share->high = share->p = NAN;

    share->low = fmin(share->low, wilson.low);
    share->high = fmax(share->high, wilson.high);
}

ds_finding ds_contest_score(const ds_contest *contest, size_t m, size_t chosen_from)
{
    if (!ds_contest_has(contest, m))
        return ds_finding_of(NULL, NAN, NULL);

    ds_summand term = {m, DS_ALL_DIMS, 1};
    if (is_bootstrapped(contest))
        return bootstrapped_finding(contest, &term, 1);

    ds_claim claim = ds_contest_bounded(contest, ds_contest_claim(contest, &term, 1));
    claim.chosen_from = contest->run->as_published ? 1 : chosen_from;
    ds_finding finding = ds_judged_finding(claim);
    if (contest->datasets[0].trials)
        allow_for_trials(contest, &finding);
    return finding;
}

ds_finding ds_contest_difference(const ds_contest *contest, size_t m, size_t other, size_t chosen_from)
{
    ds_summand terms[] = {{m, DS_ALL_DIMS, 1}, {other, DS_ALL_DIMS, -1}};
    if (is_bootstrapped(contest))
        return bootstrapped_finding(contest, terms, DS_COUNT(terms));

    ds_claim claim = ds_contest_claim(contest, terms, DS_COUNT(terms));
    claim.chosen_from = contest->run->as_published ? 1 : chosen_from;
    return ds_judged_finding(claim);
}

const char *ds_contest_state(const ds_contest *contest, const char *measure, const char *meaning,
                             ds_finding finding)
{
    finding.measure =
        contest->prefix ? ds_run_text(contest->run, "%s_%s", contest->prefix, measure) : measure;
    finding.meaning = meaning;
    return ds_run_finding(contest->run, finding);
}

static bool is_made_from_any(const ds_contest *contest, const ds_model *model)
{
    for (size_t d = 0; d < contest->count; d++)
        if (ds_model_is_made_from(model, contest->datasets[d].origin))
            return true;
    return false;
}

/* Whatever resembles such a model counts as universal, and would then be found to resemble its data. */
bool ds_contest_is_blind(const ds_contest *contest, const char *what)
{
    ds_run *run = contest->run;
    if (run->as_published)
        return true;

    for (size_t m = 0; m < run->study->model_count; m++) {
        const ds_model *model = &run->study->models[m];
        if (!model->votes || !model->fit || !is_made_from_any(contest, model))
            continue;

        ds_run_withhold(run, what,
                        ds_run_text(run,
                                    "a reference set without %s, which was made from the data: `dimscope "
                                    "reference remove %s`, then `dimscope compute`",
                                    model->name, model->name));
        return false;
    }
    return true;
}
