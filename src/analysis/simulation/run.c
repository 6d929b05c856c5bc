/* What factorization does for learning from few examples. */
#include "analysis/common/groupings.h"
#include "method/simulation.h"

enum { ALIGNMENTS = 6, SIZES = 7, CELLS = ALIGNMENTS * SIZES };
_Static_assert(1 << (SIZES - 1) == DS_MOST_EXAMPLES, "the sizes double up to the most");

static const double CHANCE = 0.5;

typedef struct {
    const ds_run *run;
    ds_moments accuracy[CELLS];
} grid;

static ds_simulation simulation_of(const ds_run *run, size_t cell)
{
    size_t step = cell / SIZES;
    return (ds_simulation){.alignment = (double)step / (ALIGNMENTS - 1),
                           .noise = ds_request_number(run->request, "noise"),
                           .examples = (size_t)1 << cell % SIZES};
}

static bool simulate(void *context, size_t cell, ds_arena *arena, ds_error *err)
{
    (void)arena, (void)err;
    grid *g = context;
    ds_simulation simulation = simulation_of(g->run, cell);

    /* Every alignment gets the same draws, which sharpens their differences. */
    ds_random random = ds_random_start(ds_run_seed(g->run), cell % SIZES);
    for (size_t left = (size_t)ds_request_number(g->run->request, "draws"); left; left--)
        ds_moments_add(&g->accuracy[cell], ds_simulation_accuracy(&simulation, &random));
    return true;
}

static ds_finding accuracy_of(const char *measure, ds_moments draws, const char *meaning)
{
    ds_finding finding = ds_finding_of(measure, draws.mean, meaning);
    finding.low = draws.mean - ds_moments_margin(draws);
    finding.high = draws.mean + ds_moments_margin(draws);
    finding.chance = CHANCE;
    return finding;
}

static bool add_row(ds_run *run, ds_table *table, size_t cell, ds_moments draws)
{
    ds_simulation simulation = simulation_of(run, cell);
    double metrics[DS_METRIC_COUNT];
    if (!ds_simulation_metrics(simulation.alignment, metrics, run->err))
        return false;

    ds_finding accuracy = accuracy_of(NULL, draws, NULL);
    ds_table_add_row(table);
    DS_PUT_NUMBERS(table, simulation.alignment, (double)simulation.examples, metrics[DS_FACTORIZATION],
                   metrics[DS_INVARIANCE], accuracy.value, accuracy.low, accuracy.high);
    ds_table_put_text(table, ds_run_text(run, "K = %zu", simulation.examples));
    return true;
}

static void report(ds_run *run, const ds_table *table, const grid *g)
{
    const char *apart = ds_run_finding(
        run, accuracy_of("orthogonal", g->accuracy[SIZES - 1], "accuracy with the axes apart"));
    const char *together =
        ds_run_finding(run, accuracy_of("aligned", g->accuracy[CELLS - 1], "accuracy on one axis"));
    const char *examples = ds_run_count(run, "examples", DS_MOST_EXAMPLES, "of each class, in those");
    ds_run_note(run, "With %s examples of each class, accuracy is %s on orthogonal axes, and %s on one axis.",
                examples, apart, together);

    ds_run_chart(run, "accuracy", table,
                 (ds_chart){.kind = DS_CHART_LINES,
                            .title = "Decoding from K examples of each class",
                            .x = {"factorization", "Factorization"},
                            .y = {"accuracy", "Accuracy"},
                            .color = "series",
                            .low = "low",
                            .high = "high"});
    ds_run_level(run, "accuracy", "chance", CHANCE, 0);
}

bool ds_analyze_simulation(ds_run *run)
{
    ds_table *table = ds_run_table(
        run, "scores", "Decoding of two targets whose axes overlap",
        DS_COLUMNS(DS_NUMBER("alignment", "the cosine between the targets' axes"),
                   DS_INTEGER("examples", "positive ones to train on, and as many negative"),
                   ds_metric_columns[DS_FACTORIZATION], ds_metric_columns[DS_INVARIANCE],
                   DS_NUMBER("accuracy", "on new examples"),
                   DS_NUMBER("low", "the lower end of its 95% interval"), DS_NUMBER("high", "its upper end"),
                   DS_TEXT("series", "the examples, as a chart's legend has them")));
    if (!table || !ds_simulation_prepare(run->err))
        return false;

    grid g = {.run = run};
    if (!ds_run_tasks(run, CELLS, simulate, &g, run->resources.progress, "simulating"))
        return false;
    for (size_t cell = 0; cell < CELLS; cell++)
        if (!add_row(run, table, cell, g.accuracy[cell]))
            return false;

    report(run, table, &g);
    return true;
}
