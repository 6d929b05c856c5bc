/* Linear decoding of the group, alone and around the lesion. */
#include <math.h>

#include "analysis/common/groupings.h"
#include "base/random.h"
#include "method/decoding.h"

static bool decode(const ds_run *run, const ds_responses *responses, double *values, ds_arena *arena,
                   ds_error *err)
{
    (void)run, (void)arena;
    return ds_decode(responses, values, err);
}

bool ds_analyze_decoding(ds_run *run)
{
    ds_table *table = ds_run_table(
        run, "scores", "Linear decoding of the group",
        DS_COLUMNS(DS_MODEL_COLUMN, DS_PARAMETER_COLUMN, DS_NUMBER("accuracy", "on held-out pictures"),
                   DS_NUMBER("chance", "1 over the number of groups"), DS_MEASURED_COLUMNS));
    size_t count = 0;
    const ds_measured *all = table ? ds_run_measure_groups(run, &(ds_measure){"", 1, decode}, &count) : NULL;
    if (!all)
        return false;
    const ds_measured *best = all;
    for (const ds_measured *at = all; at < all + count; at++) {
        ds_start_measured(table, at);
        DS_PUT_NUMBERS(table, *at->values, 1 / (double)at->groups);
        ds_end_measured(table, at);
        best = *at->values > *best->values ? at : best;
    }
    ds_run_note(run, "The highest accuracy is %s, of %s for %s; chance is %s.", ds_shown(*best->values).text,
                best->name, best->parameter, ds_shown(1 / (double)best->groups).text);
    ds_run_chart(run, "accuracy", table,
                 (ds_chart){.kind = DS_CHART_BARS,
                            .title = "Linear decoding of the group",
                            .x = {"model", "Model"},
                            .y = {"accuracy", "Accuracy"},
                            .color = "parameter"});
    return true;
}

/* Each of the first three is followed by its value after the lesion. */
enum { ACCURACY = 0, FACTORIZATION = 2, INVARIANCE = 4, SHUFFLED = 6, LESION_VALUES };

/* The means include the held-out rows, so turning them can lower decoding where there is nothing to decode.
 */
static bool decode_shuffled_lesion(const ds_responses *responses, double *accuracy, ds_error *err)
{
    ds_arena arena = {0};
    ds_random random = ds_random_start(0, 0);
    ds_responses shuffled = *responses, lesioned;
    uint32_t *labels = ds_arena_copy(&arena, responses->group_of, responses->rows * sizeof *labels, err);
    if (labels)
        ds_random_shuffle(&random, labels, responses->rows);
    shuffled.group_of = labels;
    bool ok = labels && ds_lesion(&shuffled, &lesioned, &arena, err) && ds_decode(&lesioned, accuracy, err);
    ds_arena_free(&arena);
    return ok;
}

/* By more than two standard errors of guessing. */
static bool is_below_chance(const ds_measured *measured)
{
    double chance = 1 / (double)measured->groups;
    return measured->values[SHUFFLED] < chance - 2 * sqrt(chance * (1 - chance) / (double)measured->rows);
}

static bool lesion(const ds_run *run, const ds_responses *responses, double *values, ds_arena *arena,
                   ds_error *err)
{
    ds_responses both[2] = {*responses};
    if (!decode_shuffled_lesion(responses, &values[SHUFFLED], err) ||
        !ds_lesion(responses, &both[1], arena, err))
        return false;
    for (size_t after = 0; after < DS_COUNT(both); after++) {
        double metrics[DS_METRIC_COUNT];
        if (!ds_decode(&both[after], &values[ACCURACY + after], err) ||
            !ds_factorization(&both[after], ds_request_number(run->request, "variance"), metrics, err))
            return false;
        values[FACTORIZATION + after] = metrics[DS_FACTORIZATION];
        values[INVARIANCE + after] = metrics[DS_INVARIANCE];
    }
    return true;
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
            DS_NUMBER("chance", "1 over the number of groups"), DS_MEASURED_COLUMNS));
    ds_measure measure = {ds_run_text(run, " (variance %g)", ds_request_number(run->request, "variance")),
                          LESION_VALUES, lesion};
    size_t count = 0, lower = 0, higher = 0, biased = 0;
    const ds_measured *all = table ? ds_run_measure_groups(run, &measure, &count) : NULL;
    if (!all)
        return false;
    ds_moments before = {0}, after = {0};
    for (const ds_measured *at = all; at < all + count; at++) {
        ds_start_measured(table, at);
        ds_put_numbers(table, at->values, LESION_VALUES);
        ds_table_put_number(table, 1 / (double)at->groups);
        biased += is_below_chance(at);
        ds_end_measured(table, at);
        ds_moments_add(&before, at->values[ACCURACY]);
        ds_moments_add(&after, at->values[ACCURACY + 1]);
        lower += at->values[ACCURACY + 1] < at->values[ACCURACY];
        higher += at->values[ACCURACY + 1] > at->values[ACCURACY];
    }
    ds_run_note(
        run,
        "The lesion lowers decoding in %zu of %zu rows and raises it in %zu; the mean goes from %s to %s.",
        lower, count, higher, ds_shown(before.mean).text, ds_shown(after.mean).text);
    if (biased)
        ds_run_note(
            run,
            "In %zu of them it also takes shuffled labels below chance, so some or all of the drop comes "
            "from having few pictures in a group for so many units, and not from factorization.",
            biased);
    ds_run_chart(run, "accuracy", table,
                 (ds_chart){.kind = DS_CHART_SCATTER,
                            .title = "Decoding before and after the lesion",
                            .x = {"accuracy", "Accuracy before"},
                            .y = {"lesioned_accuracy", "Accuracy after"},
                            .color = "parameter",
                            .diagonal = true});
    return true;
}
