/* Linear decoding of the group, before and after its factorization is taken away. */
#include <math.h>

#include "analysis/common/groupings.h"
#include "base/random.h"
#include "method/decoding.h"
#include "method/separation.h"
#include "table/stats.h"

/* In the order of the table's columns. */
enum {
    ACCURACY,
    LESIONED_ACCURACY,
    FACTORIZATION,
    LESIONED_FACTORIZATION,
    INVARIANCE,
    LESIONED_INVARIANCE,
    SHUFFLED,
    CHANCE,
    SEPARATION,
    P,
    STATE,
    VALUES,
};

/* The responses, both halves' contrasts and means, one half's again on the other's axes, and a sample of it.
 */
enum { COPIES = 4 };

/* Decoding must be above chance at this level for a change in it to mean anything. */
static const double DECODABLE = 0.01;

static const char *const WOULD_TAKE[] = {
    [DS_LESION_TOO_FEW_ROWS] = "about four pictures in each group",
    [DS_LESION_NO_AXES] = "variation within groups that has leading axes to turn the means onto",
    [DS_LESION_NO_SIGNAL] = "groups that can clearly be decoded",
};

static bool decode_turned(const ds_responses *responses, double *accuracy, ds_error *err)
{
    ds_arena arena = {0};
    ds_responses turned;
    ds_decoded decoded = {NAN, NAN};
    bool ok = ds_lesion(responses, &turned, &arena, err);
    if (ok)
        ok = ds_decode(&turned, &decoded, err);
    ds_arena_free(&arena);

    *accuracy = decoded.accuracy;
    return ok;
}

static bool decode_weakened(const ds_responses *responses, double factor, double *accuracy, ds_error *err)
{
    ds_arena arena = {0};
    ds_responses weakened;
    ds_decoded decoded = {NAN, NAN};
    bool ok = ds_weaken_groups(responses, factor, &weakened, &arena, err);
    if (ok)
        ok = ds_decode(&weakened, &decoded, err);
    ds_arena_free(&arena);

    *accuracy = decoded.accuracy;
    return ok;
}

static bool describe_turn(const ds_responses *responses, double share, double *values, ds_error *err)
{
    double before[DS_METRIC_COUNT];
    if (!ds_factorization(responses, share, before, err))
        return false;

    ds_arena arena = {0};
    ds_responses turned;
    double after[DS_METRIC_COUNT];
    bool ok = ds_lesion(responses, &turned, &arena, err);
    if (ok)
        ok = ds_factorization(&turned, share, after, err);
    ds_arena_free(&arena);
    if (!ok)
        return false;

    values[FACTORIZATION] = before[DS_FACTORIZATION];
    values[INVARIANCE] = before[DS_INVARIANCE];
    values[LESIONED_FACTORIZATION] = after[DS_FACTORIZATION];
    values[LESIONED_INVARIANCE] = after[DS_INVARIANCE];
    return true;
}

/* Decodes the real rows, with their groups as much closer as the turn would bring them. */
static bool estimate_lesion(const ds_responses *responses, const ds_responses *shuffled, double *values,
                            ds_error *err)
{
    ds_separation separation = {DS_LESION_NO_SIGNAL, NAN, NAN};
    bool is_decodable =
        ds_decoded_p((ds_decoded){values[ACCURACY], values[CHANCE]}, responses->rows) < DECODABLE;
    if (is_decodable && !ds_lesion_separation(responses, &separation, err))
        return false;

    values[STATE] = separation.state;
    values[SEPARATION] = separation.left;
    values[P] = separation.p;
    if (separation.state != DS_LESION_MEASURED)
        return true;

    /* Weakening costs a row of each group, so the change is taken from the same rows at full strength. */
    double full;
    double weak;
    if (!decode_weakened(responses, 1, &full, err) ||
        !decode_weakened(responses, separation.left, &weak, err))
        return false;
    values[LESIONED_ACCURACY] = fmin(fmax(values[ACCURACY] + weak - full, 0), 1);
    return decode_weakened(shuffled, separation.left, &values[SHUFFLED], err);
}

static bool lesion(const ds_run *run, const ds_responses *responses, double *values, ds_arena *arena,
                   ds_error *err)
{
    for (size_t i = 0; i < VALUES; i++)
        values[i] = NAN;
    if (!describe_turn(responses, ds_request_number(run->request, "variance"), values, err))
        return false;

    ds_decoded intact;
    if (!ds_decode(responses, &intact, err))
        return false;
    values[ACCURACY] = intact.accuracy;
    values[CHANCE] = intact.chance;

    ds_responses shuffled;
    ds_random random = ds_random_start(0, 0);
    if (!ds_responses_shuffle(responses, &random, &shuffled, arena, err))
        return false;
    if (!run->as_published)
        return estimate_lesion(responses, &shuffled, values, err);

    values[CHANCE] = 1 / (double)responses->groups;
    values[STATE] = DS_LESION_MEASURED;
    if (!decode_turned(responses, &values[LESIONED_ACCURACY], err))
        return false;
    return decode_turned(&shuffled, &values[SHUFFLED], err);
}

/* Returns how many rows have both accuracies. */
static size_t report_means(ds_run *run, const ds_measured *all, size_t count)
{
    ds_moments before = {0};
    ds_moments after = {0};
    ds_moments chance = {0};
    for (const ds_measured *at = all; at < all + count; at++) {
        if (at->values[STATE] != DS_LESION_MEASURED)
            continue;
        ds_moments_add(&before, at->values[ACCURACY]);
        ds_moments_add(&after, at->values[LESIONED_ACCURACY]);
        ds_moments_add(&chance, at->values[CHANCE]);
    }
    if (!before.count)
        return 0;

    ds_finding lesioned = ds_finding_of("lesioned_accuracy", after.mean, "the same after the lesion");
    lesioned.chance = chance.mean;
    const char *from = ds_run_measure(run, "accuracy", before.mean, "the mean of the rows that have both");
    const char *to = ds_run_finding(run, lesioned);
    const char *rows = ds_run_count(run, "rows", before.count, "that have both accuracies");
    ds_run_note(run, "Mean accuracy is %s before the lesion and %s after it, over %s %s.", from, to, rows,
                before.count == 1 ? "row" : "rows");
    return before.count;
}

/* With Holm's correction for the number of rows. */
static void report_tests(ds_run *run, const ds_measured *all, size_t count)
{
    double *p = ds_few(run->arena, double, count);
    for (size_t i = 0; i < count; i++)
        p[i] = all[i].values[P];
    size_t tested = ds_sort_numbers(p, count);
    if (!tested) {
        ds_run_withhold(run, "A test of that", "four groups, and decoding that rests on no single one");
        return;
    }

    size_t lowered = 0;
    while (lowered < tested && p[lowered] * (double)(tested - lowered) < DS_ALPHA)
        lowered++;

    ds_finding finding = ds_finding_of("lowered", (double)lowered, "the rows whose separation clearly falls");
    finding.style = DS_AS_COUNT;
    finding.p = fmin(p[0] * (double)tested, 1);
    const char *clear = ds_run_finding(run, finding);
    const char *of = ds_run_count(run, "tested", tested, "the rows that have a p");
    ds_run_note(run, "It clearly brings the groups closer in %s of the %s tested.", clear, of);
}

static void report_withheld(ds_run *run, const ds_measured *all, size_t count, ds_lesion_state state)
{
    const ds_measured *first = NULL;
    size_t rows = 0;
    for (const ds_measured *at = all; at < all + count; at++) {
        if (at->values[STATE] != state)
            continue;
        if (!first)
            first = at;
        rows++;
    }
    if (!first)
        return;

    const char *others = rows > 1 ? ds_run_text(run, " and %zu more", rows - 1) : "";
    ds_run_withhold(
        run, ds_run_text(run, "The lesioned accuracy of %s (%s)%s", first->name, first->parameter, others),
        WOULD_TAKE[state]);
}

/* By more than two standard errors of guessing. */
static bool is_below_chance(const ds_measured *measured)
{
    double chance = measured->values[CHANCE];
    return measured->values[SHUFFLED] < chance - 2 * sqrt(chance * (1 - chance) / (double)measured->rows);
}

static void report_as_published(ds_run *run, const ds_measured *all, size_t count)
{
    size_t lower = 0;
    size_t higher = 0;
    size_t biased = 0;
    for (const ds_measured *at = all; at < all + count; at++) {
        lower += at->values[LESIONED_ACCURACY] < at->values[ACCURACY];
        higher += at->values[LESIONED_ACCURACY] > at->values[ACCURACY];
        biased += is_below_chance(at);
    }

    const char *lowered = ds_run_count(run, "lowered", lower, "the rows whose accuracy falls");
    const char *raised = ds_run_count(run, "raised", higher, "the rows whose accuracy rises");
    ds_run_note(run, "It lowers decoding in %s of them, and raises it in %s.", lowered, raised);
    if (biased)
        ds_run_note(run,
                    "In %s it also takes shuffled labels below chance, so some or all of the drop comes from "
                    "fitting the turn to the test pictures.",
                    ds_run_count(run, "biased", biased, "the rows whose shuffled control is below chance"));
}

static void chart(ds_run *run, const ds_table *table, bool has_lesioned)
{
    ds_chart both = {.kind = DS_CHART_SCATTER,
                     .title = "Decoding before and after the lesion",
                     .x = {"accuracy", "Accuracy before"},
                     .y = {"lesioned_accuracy", "Accuracy after"},
                     .color = "parameter",
                     .names = "model",
                     .diagonal = true};
    ds_chart intact = {.kind = DS_CHART_BARS,
                       .title = "Decoding before the lesion",
                       .note = "no row supports a lesioned accuracy",
                       .x = {"model", "Model"},
                       .y = {"accuracy", "Accuracy"},
                       .color = "parameter"};
    if (run->as_published)
        both.note = "the turn is fitted to the test pictures, and lowers decoding of noise too";

    ds_run_chart(run, "accuracy", table, has_lesioned ? both : intact);
    ds_run_show_chances(run, "accuracy", table);
}

bool ds_analyze_lesion(ds_run *run)
{
    ds_table *table = ds_run_table(
        run, "scores", "Before and after the lesion",
        DS_COLUMNS(
            DS_MODEL_COLUMN, DS_PARAMETER_COLUMN, DS_NUMBER("accuracy", "of linear decoding"),
            DS_NUMBER("lesioned_accuracy", "the same after the lesion"), ds_metric_columns[DS_FACTORIZATION],
            DS_NUMBER("lesioned_factorization", "the same after the lesion"),
            DS_NUMBER("invariance", "the share of these rows' variance that lies between groups"),
            DS_NUMBER("lesioned_invariance", "the same after the lesion"),
            DS_NUMBER("shuffled", "lesioned_accuracy with the labels permuted; it should be at chance"),
            DS_CHANCE_COLUMN, DS_MEASURED_COLUMNS,
            DS_NUMBER("separation", "the share of the groups' d′ that the lesion leaves"),
            DS_SMALL_NUMBER("p", "one-sided, against its leaving all")));
    if (!table)
        return false;

    const char *variant = ds_run_text(run, " (variance %g)", ds_request_number(run->request, "variance"));
    size_t count = 0;
    ds_measure measure = {variant, VALUES, lesion, COPIES, DS_MOST_DECODED_GROUPS};
    const ds_measured *all = ds_run_measure_groups(run, &measure, &count);
    if (!all)
        return false;

    for (const ds_measured *at = all; at < all + count; at++) {
        ds_start_measured(table, at);
        ds_put_numbers(table, at->values, CHANCE + 1);
        ds_end_measured(table, at);
        DS_PUT_NUMBERS(table, at->values[SEPARATION], at->values[P]);
    }
    if (!ds_table_check(table, run->err))
        return false;

    size_t measured = report_means(run, all, count);
    if (run->as_published)
        report_as_published(run, all, count);
    else if (measured)
        report_tests(run, all, count);
    else
        ds_run_count(run, "rows", 0, "that have both accuracies");
    for (ds_lesion_state state = DS_LESION_TOO_FEW_ROWS; state <= DS_LESION_NO_SIGNAL; state++)
        report_withheld(run, all, count, state);

    chart(run, table, measured > 0);
    return true;
}
