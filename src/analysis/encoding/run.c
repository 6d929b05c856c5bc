/* How well each model predicts each neural recording. */
#include <math.h>
#include <strings.h>

#include "analysis/common/halves.h"
#include "analysis/common/standings.h"
#include "analysis/encoding/session.h"

#define SCORE_COLUMNS DS_NUMBER("score", "Pearson's r on held-out images"), DS_HALF_COLUMNS
#define CEILING_COLUMN DS_NUMBER("ceiling", "the square root of the reliability")

typedef struct {
    ds_contest contest;
    ds_session *sessions; /* one for each of its datasets */
    size_t unreliable_count;
    const char **unreliable; /* the recordings that have no site to score */
} survey;

static const ds_recording_record *recording_of(const ds_session *session)
{
    return session->dataset.origin.recording;
}

static double site_ceiling(const ds_session *session, size_t i)
{
    double reliability = recording_of(session)->reliability[session->sites[i]];
    return reliability < 0 ? 0 : sqrt(reliability);
}

static double mean_ceiling(const ds_session *session)
{
    ds_moments ceiling = {0};
    for (size_t i = 0; i < session->site_count; i++)
        ds_moments_add(&ceiling, site_ceiling(session, i));
    return ds_moments_mean(ceiling);
}

static void start_row(ds_table *table, const ds_contest *alone, size_t m)
{
    ds_table_add_row(table);
    ds_table_put_text(table, alone->run->models[m]->name);
    ds_table_put_text(table, alone->datasets->name);
}

static void add_score(ds_table *table, const ds_contest *alone, const ds_session *session, size_t m)
{
    start_row(table, alone, m);
    for (ds_dim_set set = DS_ALL_DIMS; set <= DS_SPECIFIC_HALF; set++)
        ds_table_put_number(table, ds_contest_value(alone, m, set));

    ds_finding score = ds_contest_score(alone, m, 1);
    DS_PUT_NUMBERS(table, mean_ceiling(session), score.low, score.high, (double)session->site_count);
    ds_table_put_text(table, recording_of(session)->subject);
    ds_table_put_text(table, recording_of(session)->region);
}

static void add_sites(ds_table *table, const ds_contest *alone, const ds_session *session, size_t m)
{
    for (size_t i = 0; i < session->site_count; i++) {
        start_row(table, alone, m);
        ds_table_put_number(table, recording_of(session)->sites[session->sites[i]]);
        for (size_t set = 0; set < DS_SITE_SETS; set++)
            ds_table_put_number(table, session->site_scores[m][set * session->site_count + i]);
        ds_table_put_number(table, site_ceiling(session, i));
    }
}

static void fill_rows(const survey *s, ds_table *scores, ds_table *sites)
{
    for (size_t d = 0; d < s->contest.count; d++) {
        ds_contest alone = ds_contest_on(&s->contest, d);
        for (size_t m = 0; m < alone.run->model_count; m++) {
            if (!ds_contest_has(&alone, m))
                continue;
            add_score(scores, &alone, &s->sessions[d], m);
            add_sites(sites, &alone, &s->sessions[d], m);
        }
    }
}

static const char *count_in(ds_run *run, const ds_session *session, const char *measure, size_t count,
                            const char *meaning)
{
    return ds_run_count(run, ds_run_text(run, "%s.%s", measure, session->dataset.name), count, meaning);
}

static const char *describe(ds_run *run, const ds_session *session)
{
    static const char *const FOLDINGS[] = {
        [DS_FOLDS_OF_IMAGES] = "images",
        [DS_FOLDS_OF_RUNS] = "whole runs",
        [DS_FOLDS_LEVELLED] = "images (one run has most of them, so each run's mean was taken out)",
        [DS_FOLDS_LEAKY] = "images, which cut across its runs, so that drift can raise the scores",
    };
    const ds_recording_record *recording = recording_of(session);
    const char *kept = count_in(run, session, "sites", session->site_count, "that are scored");
    const char *all = count_in(run, session, "all_sites", recording->site_count, "that were imported");
    const char *images = count_in(run, session, "images", recording->rows, "that it has responses to");
    const char *folds = count_in(run, session, "folds", session->fold_count, "that are held out in turn");

    const char *ceiling = "";
    if (!isnan(mean_ceiling(session)))
        ceiling = ds_run_text(run, "; its noise ceiling is %s",
                              ds_run_measure(run, ds_run_text(run, "ceiling.%s", recording->name),
                                             mean_ceiling(session), "the mean over its sites"));
    return ds_run_text(run, "%s is scored on %s of %s sites and %s images, in %s folds of %s%s.",
                       recording->name, kept, all, images, folds, FOLDINGS[session->folding], ceiling);
}

static bool report_findings(const survey *s, ds_table *models)
{
    const ds_contest *contest = &s->contest;
    ds_run *run = contest->run;
    ds_contest_report_best(contest);
    if (!ds_contest_relate(contest, models, "score"))
        return false;
    if (!ds_encodes_features(run) && !ds_contest_compare_halves(contest, models))
        return false;

    for (size_t d = 0; d < contest->count; d++)
        ds_contest_report_dataset(contest, d, describe(run, &s->sessions[d]));
    for (size_t i = 0; i < s->unreliable_count; i++)
        ds_run_note(
            run, "%s was left out: none of its sites varies and has a reliability above `--reliability %s`.",
            s->unreliable[i], ds_request_text(run->request, "reliability"));
    return true;
}

static bool report(const survey *s)
{
    const ds_contest *contest = &s->contest;
    ds_run *run = contest->run;
    ds_table *scores = ds_run_table(
        run, "scores", "Encoding of each recording",
        DS_COLUMNS(DS_MODEL_COLUMN, DS_RECORDING_COLUMN, SCORE_COLUMNS, CEILING_COLUMN,
                   DS_NUMBER("low", "the lower end of the score's 95% interval"),
                   DS_NUMBER("high", "its upper end"), DS_INTEGER("sites", "how many are averaged"),
                   DS_TEXT("subject", "who was recorded"), DS_TEXT("region", "where")));
    ds_table *models = ds_run_models_table(run, "models", "Means over recordings", DS_COLUMNS(SCORE_COLUMNS));
    ds_table *sites = ds_run_table(run, "sites", "Each site",
                                   DS_COLUMNS(DS_MODEL_COLUMN, DS_RECORDING_COLUMN,
                                              DS_INTEGER("site", "its column in the file, from 0"),
                                              SCORE_COLUMNS, CEILING_COLUMN));
    if (!scores || !models || !sites)
        return false;

    fill_rows(s, scores, sites);
    ds_contest_fill(contest, models, "score", "low", "high");
    if (!report_findings(s, models))
        return false;

    ds_run_chart(run, "recordings", scores,
                 (ds_chart){.kind = DS_CHART_BARS,
                            .title = "Encoding, with 95% intervals",
                            .x = {"model", "Model"},
                            .y = {"score", contest->label},
                            .color = "recording",
                            .low = "low",
                            .high = "high"});
    ds_run_level(run, "recordings", "chance", contest->chance, 0);
    if (contest->count > 1 && ds_contest_best(contest) != DS_NONE)
        ds_contest_chart(contest, "models", models, "score", "low", "high");
    return ds_contest_report_differences(contest);
}

static bool is_named(const ds_recording_record *recording, const char *name)
{
    const char *names[] = {recording->name, recording->family, recording->subject, recording->region};
    for (size_t i = 0; i < DS_COUNT(names); i++)
        if (strcasecmp(names[i], name) == 0)
            return true;
    return false;
}

static bool choose_recordings(ds_run *run, ds_recording_record **chosen, size_t *count)
{
    const char *name = ds_request_text(run->request, "recording");
    ds_recording_record *recordings;
    size_t all;
    if (!ds_recordings_list(run->study->store, DS_MAIN_SET, run->arena, &recordings, &all, run->err))
        return false;

    *chosen = recordings;
    *count = 0;
    for (size_t i = 0; i < all; i++)
        if (!recordings[i].rdm && (!name || is_named(&recordings[i], name)))
            recordings[(*count)++] = recordings[i];
    if (*count)
        return true;

    if (name && !ds_recording_require(run->study->store, DS_MAIN_SET, name, run->arena, run->err))
        return false;
    return ds_fail(run->err, "analyze encoding needs the responses of sites, not a dissimilarity matrix; see "
                             "`dimscope import neural FILE`");
}

static bool score_recordings(survey *s)
{
    ds_run *run = s->contest.run;
    size_t count;
    ds_recording_record *recordings;
    if (!choose_recordings(run, &recordings, &count))
        return false;

    s->sessions = ds_few(run->arena, ds_session, count);
    for (size_t i = 0; i < count; i++) {
        ds_progress part = ds_progress_part(run->resources.progress, (double)i / (double)count,
                                            (double)(i + 1) / (double)count);
        ds_session *session = &s->sessions[s->contest.count];
        if (!ds_score_session(run, &recordings[i], &part, session))
            return false;

        if (session->site_count)
            ds_contest_enter(&s->contest, session->dataset);
        else
            ds_append(run->arena, s->unreliable, s->unreliable_count, recordings[i].name);
    }
    return true;
}

bool ds_analyze_encoding(ds_run *run)
{
    survey s = {.contest = {.run = run,
                            .label = "Encoding (r)",
                            .symbol = "r",
                            .verb = "predicts",
                            .sampled = "images",
                            .enough = "more images in each fold",
                            .least = -1,
                            .most = 1}};
    if (!ds_run_check_against(run) || !score_recordings(&s))
        return false;

    if (!s.contest.count)
        return ds_fail(run->err,
                       "analyze encoding needs a model other than the recording itself, and a site that "
                       "varies and has a reliability above %s; see --reliability",
                       ds_request_text(run->request, "reliability"));
    return report(&s);
}
