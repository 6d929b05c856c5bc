/* Linear decoding of the group. */
#include <math.h>
#include <string.h>

#include "analysis/common/groupings.h"
#include "method/decoding.h"

enum { ACCURACY, CHANCE, VALUES };

static bool decode(const ds_run *run, const ds_responses *responses, double *values, ds_arena *arena,
                   ds_error *err)
{
    (void)arena;
    ds_decoded decoded;
    if (!ds_decode(responses, &decoded, err))
        return false;

    values[ACCURACY] = decoded.accuracy;
    values[CHANCE] = run->as_published ? 1 / (double)responses->groups : decoded.chance;
    return true;
}

static ds_finding judge(const ds_run *run, const ds_measured *measured, size_t chosen_from)
{
    ds_decoded decoded = {measured->values[ACCURACY], measured->values[CHANCE]};
    ds_finding finding = ds_finding_of(NULL, decoded.accuracy, "the highest accuracy for this parameter");
    finding.chance = decoded.chance;
    if (run->as_published)
        return finding;

    ds_interval interval = ds_decoded_interval(decoded, measured->rows, chosen_from);
    finding.low = interval.low;
    finding.high = interval.high;
    finding.p = fmin(ds_decoded_p(decoded, measured->rows) * (double)chosen_from, 1);
    return finding;
}

static void report_best(ds_run *run, const ds_measured *all, size_t count, const char *parameter)
{
    const ds_measured *best = NULL;
    size_t candidates = 0;
    for (const ds_measured *at = all; at < all + count; at++) {
        if (strcmp(at->parameter, parameter) != 0)
            continue;
        candidates++;
        if (!best || at->values[ACCURACY] > best->values[ACCURACY])
            best = at;
    }
    if (!best)
        return;

    ds_finding finding = judge(run, best, candidates);
    finding.measure = ds_run_text(run, "accuracy_%s", parameter);
    const char *verdict = finding.p >= DS_ALPHA ? "nothing is clearly above chance: " : "";
    ds_run_note(run, "For %s, %sthe highest accuracy is %s, of %s.", parameter, verdict,
                ds_run_finding(run, finding), best->name);
}

bool ds_analyze_decoding(ds_run *run)
{
    ds_table *table = ds_run_table(
        run, "scores", "Linear decoding of the group",
        DS_COLUMNS(DS_MODEL_COLUMN, DS_PARAMETER_COLUMN, DS_NUMBER("accuracy", "on held-out pictures"),
                   DS_CHANCE_COLUMN, DS_MEASURED_COLUMNS,
                   DS_NUMBER("low", "the lower end of the accuracy's 95% interval"),
                   DS_NUMBER("high", "its upper end"), DS_SMALL_NUMBER("p", "one-sided, against chance")));
    if (!table)
        return false;

    size_t count = 0;
    ds_measure measure = {"", VALUES, decode, .most_groups = DS_MOST_DECODED_GROUPS};
    const ds_measured *all = ds_run_measure_groups(run, &measure, &count);
    if (!all)
        return false;

    for (const ds_measured *at = all; at < all + count; at++) {
        ds_finding alone = judge(run, at, 1);
        ds_start_measured(table, at);
        DS_PUT_NUMBERS(table, alone.value, alone.chance);
        ds_end_measured(table, at);
        DS_PUT_NUMBERS(table, alone.low, alone.high, alone.p);
    }
    if (!ds_table_check(table, run->err))
        return false;

    size_t parameter_count = 0;
    const char **parameters = ds_run_distinct(run, table, "parameter", &parameter_count);
    for (size_t p = 0; p < parameter_count; p++)
        report_best(run, all, count, parameters[p]);

    ds_run_chart(run, "accuracy", table,
                 (ds_chart){.kind = DS_CHART_BARS,
                            .title = "Linear decoding of the group",
                            .x = {"model", "Model"},
                            .y = {"accuracy", "Accuracy"},
                            .color = "parameter",
                            .low = "low",
                            .high = "high"});
    ds_run_show_chances(run, "accuracy", table);
    return true;
}
