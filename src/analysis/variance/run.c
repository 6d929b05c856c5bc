/* How much of the dimensions' variance the images' labels explain, by decile of universality. */
#include <math.h>

#include "analysis/common/kinship.h"
#include "analysis/common/labelling.h"

enum { DECILES = 10 };

/* The share of what chance leaves. */
static double above_chance(double share, double chance)
{
    return (share - chance) / (1 - chance);
}

static void fill_deciles(ds_run *run, ds_table *deciles, ds_table *dims, double chance)
{
    ds_sorted sorted = ds_run_sorted_pool(run, dims, "universality");
    const double *pooled_eta2 = ds_run_pooled(run, dims, "eta2");
    const double *pooled_u = ds_run_pooled(run, dims, "universality");

    ds_moments u[DECILES] = {{0}}, eta2[DECILES] = {{0}};
    for (size_t i = 0; sorted.count && i < run->dim_count; i++) {
        double value = ds_get_number(dims, i, "universality");
        if (isnan(value))
            continue;

        size_t bin = ds_sorted_bin(sorted, DECILES, value);
        ds_set_number(dims, i, "decile", (double)bin + 1);
        ds_moments_add(&u[bin], pooled_u[i]);
        ds_moments_add(&eta2[bin], pooled_eta2[i]);
    }

    for (size_t bin = 0; bin < DECILES; bin++) {
        if (!eta2[bin].count)
            continue;

        double between = eta2[bin].mean;
        ds_table_add_row(deciles);
        DS_PUT_NUMBERS(deciles, (double)bin + 1, (double)u[bin].count, u[bin].mean, between, 1 - between,
                       chance, above_chance(between, chance));
    }
}

/* `end` is "top" or "bottom". */
static void note_decile(ds_run *run, const ds_table *deciles, size_t row, const char *end,
                        const ds_image_label *label)
{
    ds_finding between =
        ds_finding_of(ds_run_text(run, "%s_between", end), ds_get_number(deciles, row, "between"),
                      ds_run_text(run, "the mean eta2 of the %s decile", end));
    between.chance = label->chance;
    between.style = DS_AS_SHARE;

    ds_finding above = between;
    above.measure = ds_run_text(run, "%s_above_chance", end);
    above.meaning = "the same, as a share of what chance leaves";
    above.value = above_chance(between.value, label->chance);
    above.chance = 0;

    const char *share = ds_run_finding(run, between);
    const char *beyond = ds_run_finding(run, above);
    ds_run_note(run,
                "In the %s decile of universality, %s of the variance %s %s, or %s of what chance leaves.",
                end, share, label->amounts ? "goes with" : "lies between values of", label->name, beyond);
}

bool ds_analyze_variance(ds_run *run)
{
    ds_table *deciles = ds_run_table(
        run, "deciles", "Loading variance by decile of universality",
        DS_COLUMNS(DS_INTEGER("decile", "1 is the least universal"), DS_INTEGER("dims", "how many are in it"),
                   DS_NUMBER("universality", "their mean"), DS_NUMBER("between", "their mean eta2"),
                   DS_NUMBER("within", "1 - between"), DS_NUMBER("chance", "between, for random labels"),
                   DS_NUMBER("above_chance", "(between - chance)/(1 - chance)")));
    ds_table *dims =
        ds_run_dims_table(run, "dims", "Every dimension",
                          DS_COLUMNS(DS_ETA2_COLUMN, DS_INTEGER("decile", "of universality, from 1")));
    if (!deciles || !dims)
        return false;

    ds_image_label label;
    if (!ds_run_image_label(run, &label) || !ds_run_explain_dims(run, &label, dims, run->resources.progress))
        return false;

    fill_deciles(run, deciles, dims, label.chance);
    if (!ds_table_check(deciles, run->err))
        return false;
    if (!deciles->row_count)
        return ds_fail(run->err, "analyze variance needs dimensions that vary, and have a universality");

    if (deciles->row_count > 1)
        note_decile(run, deciles, deciles->row_count - 1, "top", &label);
    note_decile(run, deciles, 0, "bottom", &label);
    ds_run_note_label(run, &label);
    ds_run_note_unpooled(run);

    const char *title = label.amounts ? "Variance that goes with" : "Variance between and within values of";
    ds_run_chart(run, "deciles", deciles,
                 (ds_chart){.kind = DS_CHART_BARS,
                            .title = ds_run_text(run, "%s %s", title, label.name),
                            .x = {"decile", "Decile of universality"},
                            .y = {"between,within", "Share of loading variance", 0, 1},
                            .stacked = true});
    ds_run_level(run, "deciles", ds_run_text(run, "chance, %s", ds_shown(label.chance).text), label.chance,
                 0);
    return true;
}
