/* How often a model's cosines pick the odd one out that people picked. */
#include <math.h>

#include "analysis/common/across.h"
#include "analysis/common/halves.h"
#include "math/lanes.h"
#include "store/triplets.h"

enum { LANES = 4, PARTS = 3 /* all dimensions, the universal half, the specific half */ };

typedef struct {
    const ds_run *run;
    const ds_triplets_record *record;
    const ds_triplet *trials;
} experiment;

/* `stride` is a multiple of LANES. Equal rows give equal sums, so a tie stays a tie. */
DS_VECTORISED static size_t count_right_trials(const ds_triplet *trials, size_t count, const double *unit,
                                               size_t stride)
{
    size_t right = 0;
    for (size_t t = 0; t < count; t++) {
        const double *a = unit + trials[t].concept[0] * stride, *b = unit + trials[t].concept[1] * stride;
        const double *odd = unit + trials[t].concept[2] * stride;
        double pair[LANES] = {0}, first[LANES] = {0}, second[LANES] = {0};
        for (size_t k = 0; k < stride; k += LANES)
            for (size_t l = 0; l < LANES; l++) {
                pair[l] += a[k + l] * b[k + l];
                first[l] += a[k + l] * odd[k + l];
                second[l] += b[k + l] * odd[k + l];
            }
        double kept = (pair[0] + pair[2]) + (pair[1] + pair[3]);
        right += (kept > (first[0] + first[2]) + (first[1] + first[3])) &
                 (kept > (second[0] + second[2]) + (second[1] + second[3]));
    }
    return right;
}

static void *load(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const experiment *e = context;
    return ds_load_halves(e->run->study, e->run->models[m], e->record->rows, e->record->concept_count, arena,
                          err);
}

static bool count_right(void *context, size_t m, void *loaded, double *right, ds_pool *pool, ds_arena *arena,
                        ds_error *err)
{
    (void)pool;
    const experiment *e = context;
    size_t width = e->run->models[m]->fit->width, half = ds_half_width(e->run->models[m]);
    const size_t firsts[PARTS] = {0, 0, width - half}, sizes[PARTS] = {width, half, half};
    for (size_t part = 0; part < PARTS; part++) {
        size_t size = sizes[part], stride = (size + LANES - 1) / LANES * LANES;
        double *unit = ds_new(arena, double, (e->record->concept_count * stride), err);
        if (!unit)
            return false;
        for (size_t c = 0; c < e->record->concept_count; c++) {
            const double *row = (const double *)loaded + c * width + firsts[part];
            double squares = 0;
            for (size_t k = 0; k < size; k++)
                squares += row[k] * row[k];
            for (size_t k = 0; squares > 0 && k < size; k++)
                unit[c * stride + k] = row[k] / sqrt(squares);
        }
        right[part] = size ? (double)count_right_trials(e->trials, e->record->count, unit, stride) : NAN;
    }
    return true;
}

static double **count_all(ds_run *run, const ds_triplets_record *record, ds_arena *scratch)
{
    ds_triplet *trials = ds_new(scratch, ds_triplet, record->count, run->err);
    const uint64_t *inputs = ds_run_halves_inputs(run, record->made.inputs);
    if (!trials || !inputs ||
        !ds_triplets_read(run->study->store, record, 0, record->count, trials, run->err))
        return NULL;
    double bytes = (double)(3 * record->concept_count * run->widest * sizeof(double));
    ds_model_numbers work = {"triplets", inputs,     PARTS, bytes, &(experiment){run, record, trials},
                             load,       count_right};
    return ds_run_each_model(run, &work, run->resources.progress);
}

bool ds_analyze_triplets(ds_run *run)
{
    ds_table *models = ds_run_models_table(
        run, "models", "Odd-one-out accuracy",
        DS_COLUMNS(DS_NUMBER("accuracy", "the share of trials predicted; chance is a third"),
                   DS_NUMBER("universal_half", "from the more universal half of the dimensions"),
                   DS_NUMBER("specific_half", "from the less universal half"),
                   DS_NUMBER("low", "the lower end of Wilson's 95% interval of the accuracy"),
                   DS_NUMBER("high", "its upper end")));
    ds_triplets_record *record;
    if (!models ||
        !ds_record_get(run->study->store, &ds_triplets_type, DS_KEY(0), run->arena, &record, run->err))
        return false;
    if (!record)
        return ds_fail(run->err, "the trials have just been removed");
    ds_arena scratch = {0};
    double **right = count_all(run, record, &scratch), trials = (double)record->count;
    ds_arena_free(&scratch);
    if (!right)
        return false;
    size_t best = 0;
    for (size_t m = 0; m < run->model_count; m++) {
        ds_interval interval = ds_wilson_interval((size_t)right[m][0], record->count);
        ds_set_number(models, m, "accuracy", right[m][0] / trials);
        ds_set_number(models, m, "universal_half", right[m][1] / trials);
        ds_set_number(models, m, "specific_half", right[m][2] / trials);
        ds_set_number(models, m, "low", interval.low);
        ds_set_number(models, m, "high", interval.high);
        best = right[m][0] > right[best][0] ? m : best;
    }
    ds_run_note(run, "%s predicts the most of %s trials, %.1f%%; chance is 33.3%%.", run->models[best]->name,
                ds_count_text(record->count).text, 100 * right[best][0] / trials);
    if (!ds_run_against_universality(run, models, "accuracy", "Triplet accuracy") ||
        !ds_run_compare_halves(run, models, "Triplet accuracy"))
        return false;
    ds_run_chart(run, "models", models,
                 (ds_chart){.kind = DS_CHART_BARS,
                            .title = "Odd-one-out accuracy, with 95% intervals",
                            .x = {"model", "Model"},
                            .y = {"accuracy", "Triplet accuracy"},
                            .low = "low",
                            .high = "high"});
    const char *charts[] = {"accuracy", "halves", "models"};
    for (size_t i = 0; i < DS_COUNT(charts); i++)
        ds_run_level(run, charts[i], "chance", 1.0 / 3, 0);
    return true;
}
