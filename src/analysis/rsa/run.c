/* Representational similarity: how alike a model and a recording find each pair of images. */
#include <math.h>

#include "analysis/common/standings.h"
#include "analysis/rsa/geometry.h"

typedef struct {
    const ds_geometry *geometry;
    ds_interval ceiling;
} entry;

typedef struct {
    ds_contest contest;
    entry *entries; /* one for each of its datasets */
    size_t unscored_count;
    const char **unscored;
} survey;

static bool enter_recording(survey *s, ds_geometry *all, size_t count, size_t index)
{
    ds_run *run = s->contest.run;
    ds_geometry *geometry = &all[index];
    entry *next = &s->entries[s->contest.count];
    ds_progress part = ds_progress_part(run->resources.progress, (double)index / (double)count,
                                        (double)(index + 1) / (double)count);

    ds_dataset dataset;
    if (geometry->ranks && !ds_geometry_score(geometry, &part, &dataset))
        return false;
    if (!geometry->ranks || !ds_contest_enter(&s->contest, dataset)) {
        ds_append(run->arena, s->unscored, s->unscored_count, geometry->recording->name);
        return true;
    }

    next->geometry = geometry;
    return ds_geometry_ceiling(geometry, all, count, &next->ceiling);
}

static void add_scores(ds_table *table, const ds_contest *alone, const entry *e)
{
    for (size_t m = 0; m < alone->run->model_count; m++) {
        if (!ds_contest_has(alone, m))
            continue;

        ds_finding rho = ds_contest_score(alone, m, 1);
        ds_table_add_row(table);
        ds_table_put_text(table, alone->run->models[m]->name);
        ds_table_put_text(table, alone->datasets->name);
        DS_PUT_NUMBERS(table, rho.value, e->ceiling.low, e->ceiling.high, (double)e->geometry->rsa.images);
        ds_table_put_text(table, e->geometry->correlates ? "correlation" : "dot");
        DS_PUT_NUMBERS(table, rho.low, rho.high);
    }
}

/* `suffix` follows the names of the two findings. */
static const char *word_ceiling(ds_run *run, ds_interval ceiling, const char *suffix)
{
    const char *low = ds_run_measure(run, ds_run_text(run, "ceiling_low%s", suffix), ceiling.low,
                                     "a subject's rho with the mean of the others");
    const char *high = ds_run_measure(run, ds_run_text(run, "ceiling_high%s", suffix), ceiling.high,
                                      "the same with the mean of all");
    return ds_run_text(run, "%s to %s", low, high);
}

static const char *describe(ds_run *run, const entry *e)
{
    const ds_geometry *g = e->geometry;
    const char *name = g->recording->name;
    const char *images =
        ds_run_count(run, ds_run_text(run, "images.%s", name), g->rsa.images, "that are compared");
    if (g->rsa.images < g->recording->rows)
        images = ds_run_text(
            run, "%s of its %s", images,
            ds_run_count(run, ds_run_text(run, "all_images.%s", name), g->recording->rows, "that it has"));

    const char *ceiling = "";
    if (!isnan(e->ceiling.low))
        ceiling = ds_run_text(run, "; its noise ceiling is %s",
                              word_ceiling(run, e->ceiling, ds_run_text(run, ".%s", name)));
    return ds_run_text(run, "%s is compared on %s images%s%s.", name, images,
                       g->across_runs ? ", in pairs from different runs" : "", ceiling);
}

/* NaN unless every recording has one. */
static ds_interval mean_ceiling(const survey *s)
{
    ds_interval mean = {0};
    for (size_t d = 0; d < s->contest.count; d++) {
        mean.low += s->entries[d].ceiling.low / (double)s->contest.count;
        mean.high += s->entries[d].ceiling.high / (double)s->contest.count;
    }
    return mean;
}

static void chart_scores(const survey *s, const ds_table *scores, const ds_table *models)
{
    const ds_contest *contest = &s->contest;
    ds_run *run = contest->run;
    ds_chart chart = {.kind = DS_CHART_BARS,
                      .title = "Representational similarity, with 95% intervals",
                      .x = {"model", "Model"},
                      .y = {"rho", "Spearman's ρ"},
                      .color = "recording",
                      .low = "low",
                      .high = "high"};
    ds_run_chart(run, "scores", scores, chart);
    ds_run_level(run, "scores", "chance", contest->chance, 0);
    if (contest->count == 1 || ds_contest_best(contest) == DS_NONE)
        return;

    chart.title = "The mean over recordings, with 95% intervals";
    chart.color = NULL;
    ds_run_chart(run, "models", models, chart);

    ds_interval ceiling = mean_ceiling(s);
    if (isnan(ceiling.low))
        ds_run_level(run, "models", "chance", contest->chance, 0);
    else
        ds_run_level(run, "models", "noise ceiling", (ceiling.low + ceiling.high) / 2,
                     (ceiling.high - ceiling.low) / 2);
}

static bool report_findings(const survey *s, const ds_table *models)
{
    const ds_contest *contest = &s->contest;
    ds_run *run = contest->run;
    ds_contest_report_best(contest);
    if (!isnan(mean_ceiling(s).low))
        ds_run_note(run, "The mean noise ceiling is %s.", word_ceiling(run, mean_ceiling(s), ""));
    if (!ds_contest_relate(contest, models, "rho"))
        return false;

    for (size_t d = 0; d < contest->count; d++)
        ds_contest_report_dataset(contest, d, describe(run, &s->entries[d]));
    for (size_t i = 0; i < s->unscored_count; i++)
        ds_run_note(
            run,
            "%s is left out: it has too few images or reliable sites, or no model can be compared with it.",
            s->unscored[i]);
    return true;
}

static bool report(const survey *s)
{
    const ds_contest *contest = &s->contest;
    ds_run *run = contest->run;
    ds_table *scores = ds_run_table(
        run, "scores", "Representational similarity to each recording",
        DS_COLUMNS(DS_MODEL_COLUMN, DS_RECORDING_COLUMN,
                   DS_NUMBER("rho", "Spearman's correlation over pairs of images"),
                   DS_NUMBER("ceiling_low", "the recording's rho with the other subjects' mean"),
                   DS_NUMBER("ceiling_high", "the same with all subjects' mean"),
                   DS_INTEGER("images", "how many were used"), DS_TEXT("similarity", "dot or correlation"),
                   DS_NUMBER("low", "the lower end of rho's 95% interval"),
                   DS_NUMBER("high", "its upper end")));
    ds_table *models = ds_run_models_table(run, "models", "Means over recordings",
                                           DS_COLUMNS(DS_NUMBER("rho", "the mean over recordings")));
    if (!scores || !models)
        return false;

    for (size_t d = 0; d < contest->count; d++) {
        ds_contest alone = ds_contest_on(contest, d);
        add_scores(scores, &alone, &s->entries[d]);
    }
    ds_contest_fill(contest, models, "rho", "low", "high");

    chart_scores(s, scores, models);
    if (!report_findings(s, models))
        return false;
    return ds_contest_report_differences(contest);
}

bool ds_analyze_rsa(ds_run *run)
{
    if (!ds_run_check_against(run))
        return false;

    size_t count;
    ds_geometry *all = ds_run_geometries(run, &count);
    if (!all)
        return false;

    survey s = {.contest = {.run = run,
                            .label = "RSA (ρ)",
                            .symbol = "ρ",
                            .verb = "resembles",
                            .sampled = "images",
                            .enough = "six images in each recording",
                            .least = -1,
                            .most = 1},
                .entries = ds_few(run->arena, entry, count)};
    for (size_t i = 0; i < count; i++)
        if (!enter_recording(&s, all, count, i))
            return false;

    if (!s.contest.count)
        return ds_fail(run->err,
                       "analyze rsa needs a recording of %d or more images with a reliable site, and a "
                       "model other than that recording",
                       DS_RSA_LEAST_IMAGES);
    return report(&s);
}
