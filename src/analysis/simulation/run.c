/* What factorization does for learning from few examples. */
#include "analysis/common/groupings.h"
#include "method/simulation.h"

enum { ALIGNMENTS = 6, SIZES = 7, CELLS = ALIGNMENTS * SIZES };
_Static_assert(1 << (SIZES - 1) == DS_MOST_EXAMPLES, "the sizes double up to the most");

typedef struct {
    const ds_run *run;
    ds_moments accuracy[CELLS];
} grid;

static ds_simulation simulation_of(const ds_run *run, size_t cell)
{
    size_t step = cell / SIZES;
    return (ds_simulation){(double)step / (ALIGNMENTS - 1), ds_request_number(run->request, "noise"),
                           (size_t)1 << cell % SIZES};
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
    grid g = {.run = run};
    if (!table || !ds_simulation_prepare(run->err) ||
        !ds_run_tasks(run, CELLS, simulate, &g, run->resources.progress, "simulating"))
        return false;
    for (size_t cell = 0; cell < CELLS; cell++) {
        ds_simulation simulation = simulation_of(run, cell);
        double metrics[DS_METRIC_COUNT], mean = g.accuracy[cell].mean,
                                         margin = ds_moments_margin(g.accuracy[cell]);
        if (!ds_simulation_metrics(simulation.alignment, metrics, run->err))
            return false;
        ds_table_add_row(table);
        DS_PUT_NUMBERS(table, simulation.alignment, (double)simulation.examples, metrics[DS_FACTORIZATION],
                       metrics[DS_INVARIANCE], mean, mean - margin, mean + margin);
        ds_table_put_text(table, ds_run_text(run, "K = %zu", simulation.examples));
    }
    ds_run_note(run, "With %d examples of each class, accuracy goes from %s to %s as the axes come together.",
                DS_MOST_EXAMPLES, ds_shown(g.accuracy[SIZES - 1].mean).text,
                ds_shown(g.accuracy[CELLS - 1].mean).text);
    ds_run_chart(run, "accuracy", table,
                 (ds_chart){.kind = DS_CHART_LINES,
                            .title = "Decoding from K examples of each class",
                            .x = {"factorization", "Factorization"},
                            .y = {"accuracy", "Accuracy"},
                            .color = "series",
                            .low = "low",
                            .high = "high"});
    return true;
}
