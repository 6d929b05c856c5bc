/* The paper's paired t test takes the models as independent. But they share dimensions and one set of
 * responses, so what favours the universal half by luck does so in all of them. Here the images are resampled
 * for all models at once, and whatever the networks differ by beyond that is added. */
#include "analysis/common/halves.h"

#include <math.h>

#include "analysis/common/across.h"
#include "analysis/common/dim_sets.h"

/* With fewer, a claim is of those networks alone. */
enum { LEAST_NETWORKS = 3 };

/* A weight for each set of dimensions. */
typedef double contrast[DS_DIM_SETS];

static const contrast BY_UNIVERSALITY = {[DS_UNIVERSAL_HALF] = 1, [DS_SPECIFIC_HALF] = -1};
static const contrast BY_VARIANCE = {[DS_VARIED_HALF] = 1, [DS_FLAT_HALF] = -1};
static const contrast BEYOND_VARIANCE = {
    [DS_UNIVERSAL_HALF] = 1, [DS_SPECIFIC_HALF] = -1, [DS_VARIED_HALF] = -1, [DS_FLAT_HALF] = 1};

static const ds_column HALF_COLUMNS[DS_DIM_SETS] = {
    [DS_UNIVERSAL_HALF] = DS_HALF_COLUMNS,
    DS_NUMBER("high_variance_half", "from the half whose loadings vary more"),
    DS_NUMBER("low_variance_half", "from the half whose loadings vary less"),
};

typedef struct {
    const ds_contest *contest;
    bool *takes_part;  /* per model */
    size_t *members;   /* per network, its models that take part */
    size_t networks;   /* that have any */
    ds_summand *terms; /* scratch */
} panel;

static panel gather(const ds_contest *contest)
{
    ds_run *run = contest->run;
    panel p = {.contest = contest};
    p.takes_part = ds_few(run->arena, bool, run->model_count);
    p.members = ds_few(run->arena, size_t, run->network_count);
    p.terms = ds_few(run->arena, ds_summand, DS_DIM_SETS * run->model_count);

    for (size_t m = 0; m < run->model_count; m++) {
        p.takes_part[m] = ds_run_is_tested(run, m) && !isnan(ds_contest_value(contest, m, DS_UNIVERSAL_HALF));
        p.members[run->network_of[m]] += p.takes_part[m];
    }
    for (size_t n = 0; n < run->network_count; n++)
        p.networks += p.members[n] > 0;
    return p;
}

/* Of one network or, for DS_NONE, of the mean over all. Its variance is that over images. */
static ds_claim claim_of(const panel *p, const contrast weights, size_t network)
{
    const ds_run *run = p->contest->run;
    size_t networks = network == DS_NONE ? p->networks : 1;
    size_t count = 0;

    for (size_t m = 0; m < run->model_count; m++) {
        size_t n = run->network_of[m];
        if (!p->takes_part[m] || (network != DS_NONE && n != network))
            continue;
        for (ds_dim_set set = 0; set < DS_DIM_SETS; set++)
            if (weights[set] != 0)
                p->terms[count++] = (ds_summand){m, set, weights[set] / (double)(p->members[n] * networks)};
    }
    return ds_contest_claim(p->contest, p->terms, count);
}

/* The networks' values, and the sum of their variances over images. */
static ds_moments survey_networks(const panel *p, const contrast weights, double *variances)
{
    ds_moments values = {0};
    *variances = 0;
    for (size_t n = 0; n < p->contest->run->network_count; n++) {
        if (!p->members[n])
            continue;
        ds_claim own = claim_of(p, weights, n);
        ds_moments_add(&values, own.value);
        *variances += own.variance;
    }
    return values;
}

static ds_claim claim_across(const panel *p, const contrast weights)
{
    ds_claim claim = claim_of(p, weights, DS_NONE);
    double networks = (double)p->networks;
    double variances;
    ds_moments values = survey_networks(p, weights, &variances);

    if (p->contest->run->as_published) {
        claim.df = networks - 1;
        claim.variance = values.squares / (networks * claim.df);
        return claim;
    }
    if (p->networks < LEAST_NETWORKS || claim.df == 0)
        return claim;

    /* Noise in the images spreads the networks too, and is counted already. */
    double squares_by_noise = fmax(0, variances - networks * claim.variance);
    double of_networks = (values.squares - squares_by_noise) / (networks * (networks - 1));
    if (of_networks <= 0)
        return claim;

    /* Satterthwaite's degrees of freedom. */
    double total = claim.variance + of_networks;
    claim.df = pow(total, 2) / (pow(claim.variance, 2) / claim.df + pow(of_networks, 2) / (networks - 1));
    claim.variance = total;
    return claim;
}

/* Its interval is in the table of findings only. */
static ds_short_text state_half(const panel *p, ds_dim_set set)
{
    contrast weights = {0};
    weights[set] = 1;
    ds_finding finding = ds_judged_finding(ds_contest_bounded(p->contest, claim_across(p, weights)));
    ds_contest_state(p->contest, HALF_COLUMNS[set].name, "the mean over networks", finding);
    return ds_shown(finding.value);
}

static const char *word_verdict(ds_finding difference, const char *more, const char *less,
                                const char *unclear)
{
    if (!(difference.p < DS_ALPHA))
        return unclear;
    return difference.value > 0 ? more : less;
}

static const char *word_scope(const panel *p)
{
    ds_run *run = p->contest->run;
    if (run->as_published)
        return ds_run_text(run, "a paired t test over %s", ds_run_unit(run));
    if (p->networks < LEAST_NETWORKS)
        return ds_run_text(run, "over %s, for these models alone", p->contest->sampled);
    return ds_run_text(run, "over %s and %s", ds_run_unit(run), p->contest->sampled);
}

static ds_finding report_halves(const panel *p)
{
    ds_run *run = p->contest->run;
    ds_claim claim = claim_across(p, BY_UNIVERSALITY);
    ds_finding halves = ds_judged_finding(claim);

    const char *difference =
        ds_contest_state(p->contest, "halves", "the universal half minus the specific half", halves);
    ds_short_text universal = state_half(p, DS_UNIVERSAL_HALF);
    ds_short_text specific = state_half(p, DS_SPECIFIC_HALF);
    if (isnan(halves.p)) {
        ds_run_note(run, "The universal half scores %s and the specific half %s.", universal.text,
                    specific.text);
        ds_run_withhold(run, "A test of the halves", run->as_published ? "two networks" : p->contest->enough);
    } else {
        ds_run_note(
            run, "The universal half %s the specific half, %s against %s: the difference is %s, %s.",
            word_verdict(halves, "scores more than", "scores less than", "does not clearly differ from"),
            universal.text, specific.text, difference, word_scope(p));
    }

    ds_run_measure(run, "halves_t", isnan(halves.p) ? NAN : claim.value / sqrt(claim.variance),
                   "the t of `halves`");
    ds_run_measure(run, "halves_df", claim.df, "its degrees of freedom");
    ds_run_measure(run, "halves_p", halves.p, "its two-sided p");
    return halves;
}

static void add_cut(ds_table *cuts, const char *name, ds_finding difference)
{
    ds_table_add_row(cuts);
    ds_table_put_text(cuts, name);
    DS_PUT_NUMBERS(cuts, difference.value, difference.low, difference.high, difference.p);
}

/* Universal dimensions tend to have the larger loadings, and those predict better for that reason alone. */
static bool report_control(const panel *p, ds_finding halves)
{
    ds_run *run = p->contest->run;
    ds_finding control = ds_judged_finding(claim_across(p, BY_VARIANCE));
    ds_finding beyond = ds_judged_finding(claim_across(p, BEYOND_VARIANCE));

    const char *difference = ds_contest_state(p->contest, "variance_halves",
                                              "the same for halves by the variance of loadings", control);
    ds_short_text varied = state_half(p, DS_VARIED_HALF);
    ds_short_text flat = state_half(p, DS_FLAT_HALF);
    const char *excess =
        ds_contest_state(p->contest, "halves_beyond_variance", "`halves` minus `variance_halves`", beyond);
    ds_run_note(run,
                "As a control, halves by the variance of loadings score %s and %s: the difference is %s. The "
                "difference by "
                "universality %s %s.",
                varied.text, flat.text, difference,
                word_verdict(beyond, "exceeds it, by", "falls short of it: the excess is",
                             "does not clearly differ from it: the excess is"),
                excess);

    ds_table *cuts =
        ds_run_table(run, "control", "Halves by universality, and by the variance of loadings",
                     DS_COLUMNS(DS_TEXT("halves_by", "what the dimensions are ordered by"),
                                DS_NUMBER("difference", "the upper half's score minus the lower's"),
                                DS_NUMBER("low", "the lower end of its 95% interval"),
                                DS_NUMBER("high", "its upper end"), DS_SMALL_NUMBER("p", "its two-sided p")));
    if (!cuts)
        return false;
    add_cut(cuts, "universality", halves);
    add_cut(cuts, "variance", control);

    ds_run_chart(run, "control", cuts,
                 (ds_chart){.kind = DS_CHART_BARS,
                            .title = "Upper half minus lower half, with 95% intervals",
                            .x = {"halves_by", "Dimensions in order of"},
                            .y = {"difference", ds_run_text(run, "Difference in %s", p->contest->symbol)},
                            .low = "low",
                            .high = "high"});
    ds_run_show_chance(run, "control", control);
    return true;
}

static bool chart_halves(const panel *p, ds_finding difference)
{
    const ds_contest *contest = p->contest;
    ds_run *run = contest->run;
    ds_table *table = ds_run_table(run, "halves", "Each model's halves",
                                   DS_COLUMNS(DS_MODEL_COLUMN, DS_TEXT("half", "universal or specific"),
                                              DS_NUMBER("score", contest->label),
                                              DS_INTEGER("tested", "1 if the model is in the test")));
    if (!table)
        return false;

    for (size_t m = 0; m < run->model_count; m++) {
        for (ds_dim_set set = DS_UNIVERSAL_HALF; set <= DS_SPECIFIC_HALF; set++) {
            ds_table_add_row(table);
            ds_table_put_text(table, run->models[m]->name);
            ds_table_put_text(table, set == DS_UNIVERSAL_HALF ? "universal" : "specific");
            DS_PUT_NUMBERS(table, ds_contest_value(contest, m, set), p->takes_part[m]);
        }
    }

    ds_chart chart = {.kind = DS_CHART_BOXES,
                      .title = "The universal and the specific half",
                      .where = "tested = 1",
                      .x = {"half", "Half of the dimensions"},
                      .y = {"score", contest->label}};
    if (!isnan(difference.p))
        chart.note = ds_run_text(run, "difference %.3f [%.3f, %.3f], %s", difference.value, difference.low,
                                 difference.high, ds_shown_p(difference.p).text);
    ds_run_chart(run, "halves", table, chart);
    ds_run_level(run, "halves", "chance", contest->chance, 0);
    return true;
}

static void fill_halves(const ds_contest *contest, ds_table *models)
{
    const ds_run *run = contest->run;
    for (ds_dim_set set = DS_UNIVERSAL_HALF; set < ds_run_dim_set_count(run); set++) {
        if (set >= DS_VARIED_HALF)
            ds_table_add_column(models, &HALF_COLUMNS[set]);
        for (size_t m = 0; m < run->model_count; m++)
            ds_set_number(models, m, HALF_COLUMNS[set].name, ds_contest_value(contest, m, set));
    }
}

bool ds_contest_compare_halves(const ds_contest *contest, ds_table *models)
{
    static const char WHAT[] = "The comparison of the universal and the specific half";
    ds_run *run = contest->run;
    fill_halves(contest, models);

    panel p = gather(contest);
    if (!p.networks) {
        ds_run_withhold(
            run, WHAT,
            "a model of the reference set with universality scores, which `dimscope compute` gives "
            "to two or more");
        return true;
    }
    if (!ds_contest_is_blind(contest, WHAT))
        return true;

    ds_finding halves = report_halves(&p);
    if (!chart_halves(&p, halves))
        return false;
    if (!run->as_published && !report_control(&p, halves))
        return false;

    ds_run_note_untested(run);
    return true;
}
