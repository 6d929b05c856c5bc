/* How often a model's cosines pick the odd one out that people picked. */
#include <math.h>

#include "analysis/common/dim_sets.h"
#include "analysis/common/halves.h"
#include "analysis/common/standings.h"
#include "method/odd_one_out.h"
#include "store/triplets.h"

typedef struct {
    ds_run *run;
    const ds_triplets_record *record;
    ds_odd_one_out task;
} experiment;

static void *load(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const experiment *e = context;
    return ds_load_dim_sets(e->run->study, e->run->models[m], e->record->rows, e->record->concept_count,
                            arena, err);
}

static bool score_sets(void *context, size_t m, void *loaded, double *scores, ds_pool *pool, ds_arena *arena,
                       ds_error *err)
{
    (void)m, (void)pool, (void)arena;
    const experiment *e = context;
    for (ds_dim_set set = 0; set < ds_run_dim_set_count(e->run); set++) {
        size_t width;
        const double *x = ds_take_dim_set(loaded, set, &width);
        double *score = scores + set * ds_score_length(&e->task.sampling);

        if (!width)
            score[0] = NAN;
        else if (!ds_odd_one_out_score(&e->task, x, width, score, err))
            return false;
    }
    return true;
}

static bool read_trials(experiment *e, ds_arena *scratch)
{
    ds_run *run = e->run;
    size_t count = e->record->count;
    if (!ds_run_check_memory(run, (double)count * (sizeof(ds_triplet) + sizeof *e->task.cell_of),
                             "import fewer trials"))
        return false;

    ds_triplet *trials = ds_new(scratch, ds_triplet, count, run->err);
    if (!trials || !ds_triplets_read(run->study->store, e->record, 0, count, trials, run->err))
        return false;

    e->task = (ds_odd_one_out){.concepts = e->record->concept_count,
                               .count = count,
                               .trials = (const uint32_t *)trials,
                               .ties_are_wrong = run->as_published};
    return ds_odd_one_out_plan(&e->task, scratch, run->err);
}

static double **score_models(experiment *e, ds_arena *scratch)
{
    ds_run *run = e->run;
    if (!read_trials(e, scratch))
        return NULL;

    size_t concepts = e->record->concept_count;
    ds_model_numbers work = {
        .subject = "triplets",
        .inputs = ds_run_dim_set_inputs(run, e->record->made.inputs),
        .count = ds_run_dim_set_count(run) * ds_score_length(&e->task.sampling),
        .bytes = ds_dim_sets_bytes(run, concepts) + (double)(concepts * run->widest * sizeof(double)),
        .context = e,
        .load = load,
        .compute = score_sets,
    };
    return ds_run_each_model(run, &work, run->resources.progress);
}

static bool report(const experiment *e, const ds_contest *contest)
{
    ds_run *run = e->run;
    ds_table *models = ds_run_models_table(
        run, "models", "Odd-one-out accuracy",
        DS_COLUMNS(DS_NUMBER("accuracy", "the share of trials predicted; chance is a third"), DS_HALF_COLUMNS,
                   DS_NUMBER("low", "the lower end of the accuracy's 95% interval"),
                   DS_NUMBER("high", "its upper end")));
    if (!models)
        return false;

    ds_contest_fill(contest, models, "accuracy", "low", "high");
    ds_contest_report_best(contest);
    if (!ds_contest_relate(contest, models, "accuracy") || !ds_contest_compare_halves(contest, models))
        return false;

    const char *trials = ds_run_count(run, "trials", e->record->count, "odd-one-out choices");
    ds_contest_report_dataset(contest, 0, ds_run_text(run, "There are %s trials.", trials));

    ds_run_level(run, "accuracy", "chance", contest->chance, 0);
    ds_contest_chart(contest, "models", models, "accuracy", "low", "high");
    return true;
}

bool ds_analyze_triplets(ds_run *run)
{
    experiment e = {.run = run};
    if (!ds_record_get(run->study->store, &ds_triplets_type, DS_KEY(0), run->arena, &e.record, run->err))
        return false;
    if (!e.record)
        return ds_fail(run->err, "the trials have just been removed");

    ds_arena scratch = {0};
    double **scores = score_models(&e, &scratch);
    ds_arena_free(&scratch);
    if (!scores)
        return false;

    ds_contest contest = {.run = run,
                          .label = "Triplet accuracy",
                          .symbol = "accuracy",
                          .verb = "predicts",
                          .sampled = "trials",
                          .enough = "six concepts and some twenty different trials",
                          .chance = 1.0 / 3,
                          .most = 1};
    ds_dataset choices = {.name = "the choices",
                          .origin = {DS_FROM_TRIPLETS},
                          .sampling = e.task.sampling,
                          .trials = e.record->count,
                          .scores = scores};
    if (!ds_contest_enter(&contest, choices))
        return ds_fail(run->err, "analyze triplets needs a model that was not made from these trials");
    return report(&e, &contest);
}
