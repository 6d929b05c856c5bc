#include <math.h>

#include "analysis/common/across.h"
#include "analysis/common/halves.h"
#include "base/hash.h"
#include "table/stats.h"

typedef enum { UNIVERSAL, MIDDLE, SPECIFIC } half;

size_t ds_half_width(const ds_model *model)
{
    return isnan(ds_current_universality(model)) ? 0 : model->fit->width / 2;
}

/* Of equal scores, the earlier dimension is the more universal. */
static half half_of(const ds_model *model, size_t k)
{
    size_t size = ds_half_width(model), width = model->fit->width, ahead = 0;
    if (!size)
        return MIDDLE;
    const double *u = model->scores->universality;
    for (size_t j = 0; j < width; j++)
        ahead += u[j] > u[k] || (u[j] == u[k] && j < k);
    return ahead < size ? UNIVERSAL : ahead < width - size ? MIDDLE : SPECIFIC;
}

uint64_t *ds_run_halves_inputs(ds_run *run, uint64_t inputs)
{
    uint64_t *hashes = ds_new(run->arena, uint64_t, run->model_count, run->err);
    for (size_t m = 0; hashes && m < run->model_count; m++) {
        hashes[m] = ds_hash_number(inputs, run->models[m]->fit->w.hash);
        for (size_t k = 0; k < run->models[m]->fit->width; k++)
            hashes[m] = ds_hash_number(hashes[m], half_of(run->models[m], k));
    }
    return hashes;
}

double *ds_load_halves(const ds_study *study, const ds_model *model, const uint32_t *rows, size_t count,
                       ds_arena *arena, ds_error *err)
{
    size_t width = model->fit->width, next[] = {0, ds_half_width(model), width - ds_half_width(model)};
    ds_arena scratch = {0};
    const float *w = ds_fit_read(study->store, model->fit, 0, &scratch, err);
    size_t *place = w ? ds_new(&scratch, size_t, width, err) : NULL;
    double *out = place ? ds_new(arena, double, (count * width), err) : NULL;
    for (size_t k = 0; out && k < width; k++)
        place[k] = next[half_of(model, k)]++;
    for (size_t i = 0; out && i < count; i++)
        for (size_t k = 0; k < width; k++)
            out[i * width + place[k]] = w[rows[i] * width + k];
    ds_arena_free(&scratch);
    return out;
}

bool ds_run_compare_halves(ds_run *run, const ds_table *table, const char *label)
{
    const double *universal = ds_run_numbers(run, table, "universal_half");
    const double *specific = ds_run_numbers(run, table, "specific_half");
    if (!universal || !specific || !(universal = ds_run_network_means(run, universal)) ||
        !(specific = ds_run_network_means(run, specific)))
        return false;
    ds_moments differences = {0};
    for (size_t n = 0; n < run->network_count; n++)
        ds_moments_add(&differences, universal[n] - specific[n]);
    if (!differences.count) {
        ds_run_note(
            run,
            "The halves need universality scores, which `dimscope compute` gives to two or more models.");
        return true;
    }
    ds_test test = ds_paired_test(differences);
    double high = ds_mean(universal, run->network_count), low = ds_mean(specific, run->network_count);
    const char *finding = isnan(test.p) ? ds_run_text(run, "n = %zu", differences.count)
                                        : ds_run_text(run, "paired t(%.0f) = %.2f, %s", test.df,
                                                      test.statistic, ds_shown_p(test.p).text);
    ds_run_note(run, "The universal half scores %s and the specific half %s (%s).", ds_shown(high).text,
                ds_shown(low).text, finding);
    ds_run_measure(run, "universal_half", high, "the mean over models");
    ds_run_measure(run, "specific_half", low, "the mean over models");
    ds_run_measure(run, "halves_t", test.statistic, "the paired t of universal minus specific");
    ds_run_measure(run, "halves_df", test.df, "its degrees of freedom");
    ds_run_measure(run, "halves_p", test.p, "its two-sided p");

    ds_table *halves = ds_run_table(
        run, "halves", "Each model's halves",
        DS_COLUMNS(DS_MODEL_COLUMN, DS_TEXT("half", "universal or specific"), DS_NUMBER("score", label)));
    for (size_t i = 0; halves && i < 2 * run->model_count; i++) {
        ds_table_add_row(halves);
        ds_table_put_text(halves, run->models[i / 2]->name);
        ds_table_put_text(halves, i % 2 ? "specific" : "universal");
        ds_table_put_number(halves, ds_get_number(table, i / 2, i % 2 ? "specific_half" : "universal_half"));
    }
    ds_run_chart(run, "halves", halves,
                 (ds_chart){.kind = DS_CHART_BOXES,
                            .title = "The universal and the specific half",
                            .note = finding,
                            .x = {"half", "Half of the dimensions"},
                            .y = {"score", label}});
    return halves != NULL;
}
