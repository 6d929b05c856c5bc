/* Matching without the one-to-one rule. */
#include <math.h>
#include <string.h>

#include "analysis/common/survey.h"

/* The survey counts the source's dimensions by how often they are picked, up to this. */
enum { MOST_PICKS = DS_SURVEY_COUNTS - 1 };

static void pick_best(const ds_meeting *meeting, double *scores, ds_survey_counts *counts)
{
    size_t width = meeting->source_width;
    double *picks = meeting->room;
    memset(picks, 0, width * sizeof *picks);

    for (size_t k = 0; k < meeting->width; k++) {
        const double *cosines = meeting->cosines + k * width;
        size_t best = 0;
        for (size_t j = 1; j < width; j++)
            if (cosines[j] > cosines[best])
                best = j;

        scores[k] = fmin(cosines[best] * cosines[best], 1);
        picks[best] += cosines[best] > 0;
    }

    for (size_t j = 0; j < width; j++)
        counts->of[(size_t)fmin(picks[j], MOST_PICKS)]++;
}

static double share_picked(const ds_survey_counts *counts, size_t times)
{
    double all = 0;
    for (size_t i = 0; i <= MOST_PICKS; i++)
        all += counts->of[i];
    return all > 0 ? counts->of[times] / all : NAN;
}

static void note_never_picked(ds_run *run, const ds_survey *survey)
{
    ds_finding never = ds_finding_of("never_picked", share_picked(&survey->counts, 0),
                                     "the share of source dimensions that are no one's best match");
    never.chance = share_picked(&survey->chance_counts, 0);
    never.style = DS_AS_SHARE;

    if (isnan(never.value))
        ds_run_withhold(run, "The share of dimensions that are never picked", "two networks that vote");
    else
        ds_run_note(run, "Under greedy matching, %s of a source model's dimensions are never picked.",
                    ds_run_finding(run, never));
}

static bool tabulate_picks(ds_run *run, const ds_survey *survey)
{
    ds_table *picks = ds_run_table(run, "picks", "How often a source dimension is the best match",
                                   DS_COLUMNS(DS_TEXT("times", "within one pair of models"),
                                              DS_NUMBER("share", "of source dimensions"),
                                              DS_NUMBER("chance", "that share, with the images shuffled")));
    if (!picks)
        return false;

    for (size_t times = 0; times <= MOST_PICKS; times++) {
        ds_table_add_row(picks);
        ds_table_put_text(picks, ds_run_text(run, "%zu%s", times, times == MOST_PICKS ? "+" : ""));
        DS_PUT_NUMBERS(picks, share_picked(&survey->counts, times),
                       share_picked(&survey->chance_counts, times));
    }

    ds_run_chart(run, "picks", picks,
                 (ds_chart){.kind = DS_CHART_BARS,
                            .title = "Greedy matching",
                            .x = {"times", "Times picked as the best match"},
                            .y = {"share,chance", "Share of source dimensions"}});
    return true;
}

bool ds_analyze_greedy(ds_run *run)
{
    ds_survey survey = {.score = pick_best};
    ds_rival rival = {.column = DS_NUMBER("greedy", "the best cos2 in another model"),
                      .label = "The greedy score"};
    if (!ds_run_survey(run, &survey, &rival))
        return false;

    note_never_picked(run, &survey);
    if (!ds_run_report_rival(run, &rival))
        return false;
    return tabulate_picks(run, &survey);
}
