#include "analysis/common/standings.h"

#include <math.h>

#include "analysis/common/across.h"
#include "table/stats.h"

static size_t count_scored(const ds_contest *contest)
{
    size_t count = 0;
    for (size_t m = 0; m < contest->run->model_count; m++)
        count += !isnan(ds_contest_value(contest, m, DS_ALL_DIMS));
    return count;
}

static size_t find_best_but(const ds_contest *contest, size_t excepted)
{
    size_t best = DS_NONE;
    double highest = -INFINITY;
    for (size_t m = 0; m < contest->run->model_count; m++) {
        double value = ds_contest_value(contest, m, DS_ALL_DIMS);
        if (m != excepted && value > highest) {
            best = m;
            highest = value;
        }
    }
    return best;
}

size_t ds_contest_best(const ds_contest *contest)
{
    return find_best_but(contest, DS_NONE);
}

static bool is_clearly_above_chance(ds_finding finding)
{
    bool fails_test = finding.p >= DS_ALPHA;
    return finding.low > finding.chance && !fails_test;
}

static const char *word_best(const ds_contest *contest, size_t best, const char *measure, const char *data)
{
    ds_run *run = contest->run;
    const char *name = run->models[best]->name;
    size_t rivals = count_scored(contest);
    ds_finding finding = ds_contest_score(contest, best, rivals);
    const char *stated =
        ds_contest_state(contest, measure, ds_run_text(run, "the highest score, of %s", name), finding);
    const char *score = ds_run_text(run, "%s = %s", contest->symbol, stated);

    if (isnan(finding.low))
        return ds_run_text(run, "%s has the highest score on %s: %s.", name, data, score);
    if (!is_clearly_above_chance(finding))
        return ds_run_text(run, "No model clearly %s %s: the highest score, of %s, is %s.", contest->verb,
                           data, name, score);
    return ds_run_text(run, "%s %s %s%s: %s.", name, contest->verb, data, rivals > 1 ? " best" : "", score);
}

static void report_lead(const ds_contest *contest, size_t best)
{
    ds_run *run = contest->run;
    size_t next = find_best_but(contest, best);
    if (next == DS_NONE)
        return;

    ds_finding lead = ds_contest_difference(contest, best, next, count_scored(contest) - 1);
    if (isnan(lead.low)) {
        ds_run_withhold(run, "A test of the differences between models", contest->enough);
        return;
    }

    const char *name = run->models[next]->name;
    const char *stated =
        ds_contest_state(contest, "lead", ds_run_text(run, "that score minus the next, of %s", name), lead);
    if (is_clearly_above_chance(lead))
        ds_run_note(run, "%s is ahead of the next, %s, by %s.", run->models[best]->name, name, stated);
    else
        ds_run_note(run, "%s is not clearly ahead of the next, %s: the difference is %s.",
                    run->models[best]->name, name, stated);
}

void ds_contest_report_best(const ds_contest *contest)
{
    size_t best = ds_contest_best(contest);
    if (best == DS_NONE)
        return;

    const char *data = contest->count > 1 ? "the recordings" : contest->datasets[0].name;
    ds_run_note(contest->run, "%s", word_best(contest, best, "best", data));
    report_lead(contest, best);
}

void ds_contest_report_dataset(const ds_contest *contest, size_t dataset, const char *about)
{
    ds_run *run = contest->run;
    ds_contest alone = ds_contest_on(contest, dataset);
    const char *name = alone.datasets->name;

    if (contest->count > 1)
        ds_run_note(run, "%s %s", about,
                    word_best(&alone, ds_contest_best(&alone), ds_run_text(run, "best.%s", name), "it"));
    else
        ds_run_note(run, "%s", about);

    for (size_t m = 0; m < run->model_count; m++)
        if (!ds_contest_has(&alone, m))
            ds_run_note(run, "The model %s is not tested on %s, which it was made of.", run->models[m]->name,
                        name);
}

static void need_column(ds_table *table, const ds_column *column)
{
    if (ds_table_find(table, column->name) == DS_NONE)
        ds_table_add_column(table, column);
}

void ds_contest_fill(const ds_contest *contest, ds_table *models, const char *column, const char *low,
                     const char *high)
{
    const char *help = ds_run_text(contest->run, "the lower end of the 95%% interval of %s", column);
    need_column(models, &(ds_column)DS_NUMBER(low, help));
    need_column(models, &(ds_column)DS_NUMBER(high, "its upper end"));

    for (size_t m = 0; m < contest->run->model_count; m++) {
        ds_finding score = ds_contest_score(contest, m, 1);
        ds_set_number(models, m, column, score.value);
        ds_set_number(models, m, low, score.low);
        ds_set_number(models, m, high, score.high);
    }
}

void ds_contest_chart(const ds_contest *contest, const char *name, const ds_table *models, const char *column,
                      const char *low, const char *high)
{
    ds_run *run = contest->run;
    ds_run_chart(
        run, name, models,
        (ds_chart){.kind = DS_CHART_BARS,
                   .title = ds_run_text(run, "%s of each model, with 95%% intervals", contest->label),
                   .x = {"model", "Model"},
                   .y = {column, contest->label},
                   .low = low,
                   .high = high});
    ds_run_level(run, name, "chance", contest->chance, 0);
}

/* The networks' scores, weighted by the centred ranks of their U: a trend that the images either bear out or
 * not. */
static bool find_trend(const ds_contest *contest, const double *universality, const double *scores,
                       ds_claim *trend)
{
    ds_run *run = contest->run;
    double *paired = ds_few(run->arena, double, run->model_count);
    size_t *members = ds_few(run->arena, size_t, run->network_count);
    for (size_t m = 0; m < run->model_count; m++) {
        paired[m] = ds_run_is_tested(run, m) && !isnan(scores[m]) ? universality[m] : NAN;
        members[run->network_of[m]] += !isnan(paired[m]);
    }

    double *ranks = ds_run_network_means(run, paired);
    if (!ds_ranks(ranks, run->network_count, ranks, run->err))
        return false;
    double middle = ds_mean(ranks, run->network_count);

    ds_summand *terms = ds_few(run->arena, ds_summand, run->model_count);
    size_t count = 0;
    for (size_t m = 0; m < run->model_count; m++) {
        size_t n = run->network_of[m];
        if (!isnan(paired[m]))
            terms[count++] = (ds_summand){m, DS_ALL_DIMS, (ranks[n] - middle) / (double)members[n]};
    }

    *trend = ds_contest_claim(contest, terms, count);
    return true;
}

bool ds_contest_relate(const ds_contest *contest, const ds_table *models, const char *column)
{
    ds_run *run = contest->run;
    const double *universality = ds_run_numbers(run, models, "universality");
    const double *scores = ds_run_numbers(run, models, column);
    if (!universality || !scores)
        return false;
    if (!ds_pearson(universality, scores, run->model_count).count)
        return true;
    if (!ds_contest_is_blind(contest, ds_run_text(run, "%s against universality", contest->label)))
        return true;

    ds_relation relation;
    if (!ds_run_relate_models(run, universality, scores, &relation))
        return false;

    if (!run->as_published) {
        ds_claim trend;
        if (!find_trend(contest, universality, scores, &trend))
            return false;

        double p = ds_judge_claim(trend).p;
        bool is_borne_out = !isnan(p) && trend.value * relation.spearman > 0;
        ds_relation_require(&relation, is_borne_out ? p : 1);
    }
    return ds_run_report_relation(run, models, column, contest->label, &relation);
}

static size_t find_against(const ds_run *run)
{
    const char *name = ds_request_text(run->request, "against");
    return name ? ds_run_find_model(run, name) : DS_NONE;
}

bool ds_run_check_against(const ds_run *run)
{
    const char *name = ds_request_text(run->request, "against");
    if (name && find_against(run) == DS_NONE)
        return ds_fail(run->err, "--against: '%s' is not among the models of this analysis", name);
    return true;
}

/* The best of many is ahead by luck too, so a difference from it allows for that choice. */
static void add_differences(const ds_contest *alone, size_t against, ds_table *table)
{
    const ds_run *run = alone->run;
    size_t chosen_from = 1;
    if (against == DS_NONE || !ds_contest_has(alone, against)) {
        against = ds_contest_best(alone);
        chosen_from = count_scored(alone) - 1;
    }

    for (size_t m = 0; m < run->model_count; m++) {
        if (m == against || !ds_contest_has(alone, m))
            continue;

        ds_finding difference = ds_contest_difference(alone, m, against, chosen_from);
        ds_table_add_row(table);
        ds_table_put_text(table, run->models[m]->name);
        ds_table_put_text(table, alone->datasets->name);
        ds_table_put_text(table, run->models[against]->name);
        DS_PUT_NUMBERS(table, difference.value, difference.low, difference.high, difference.p);
    }
}

bool ds_contest_report_differences(const ds_contest *contest)
{
    ds_run *run = contest->run;
    ds_table *table = ds_run_table(
        run, "differences", "Differences between models",
        DS_COLUMNS(DS_MODEL_COLUMN, DS_RECORDING_COLUMN, DS_TEXT("other_model", "the best, or --against"),
                   DS_NUMBER("difference", "the model's score minus the other's"),
                   DS_NUMBER("low", "the lower end of its 95% interval"), DS_NUMBER("high", "its upper end"),
                   DS_SMALL_NUMBER("p", "its two-sided p")));
    if (!table)
        return false;

    size_t against = find_against(run);
    for (size_t d = 0; d < contest->count; d++) {
        ds_contest alone = ds_contest_on(contest, d);
        add_differences(&alone, against, table);
    }
    if (!table->row_count)
        return true;

    const char *other = against == DS_NONE ? "the best" : run->models[against]->name;
    ds_run_chart(
        run, "differences", table,
        (ds_chart){.kind = DS_CHART_BARS,
                   .title = "Differences between models, with 95% intervals",
                   .x = {"model", "Model"},
                   .y = {"difference", ds_run_text(run, "Difference in %s from %s", contest->symbol, other)},
                   .color = "recording",
                   .low = "low",
                   .high = "high"});
    return true;
}
