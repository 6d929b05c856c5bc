/* Which properties of a representation go with its fit to brain and behaviour: gathers both from the analyses
 * that measure them. */
#include "analysis/common/across.h"
#include "analysis/common/groupings.h"
#include "analysis/predictivity/survey.h"
#include "method/combined.h"
#include "store/behavior.h"
#include "store/recording.h"

typedef enum { FACTORIZATION, DECODING, ENCODING, RSA, BEHAVIOR, SOURCE_COUNT } source;

static const struct {
    const ds_analysis *analysis;
    ds_setting settings[4];
} SOURCES[SOURCE_COUNT] = {
    [FACTORIZATION] = {&ds_analysis_factorization, {{"variance", NULL}, {"shuffles", NULL}, {"by", NULL}}},
    [DECODING] = {&ds_analysis_decoding, {{"by", NULL}}},
    [ENCODING] = {&ds_analysis_encoding, {{"from", "features"}}},
    [RSA] = {&ds_analysis_rsa},
    [BEHAVIOR] = {&ds_analysis_behavior},
};

static const ds_table *first_table(ds_run *run, source of)
{
    ds_progress part =
        ds_progress_part(run->resources.progress, (double)of / SOURCE_COUNT, (double)(of + 1) / SOURCE_COUNT);
    ds_result result;
    if (!ds_run_other(run, SOURCES[of].analysis, SOURCES[of].settings, &part, &result))
        return NULL;
    return result.tables->table;
}

static bool gather_metrics(ds_survey *s)
{
    ds_run *run = s->run;
    const ds_table *metrics = first_table(run, FACTORIZATION);
    if (!metrics)
        return false;

    size_t count = 0;
    const char **parameters = ds_run_distinct(run, metrics, "parameter", &count);
    for (size_t p = 0; p < count; p++) {
        for (size_t i = 0; i < DS_SHOWN_METRICS; i++) {
            const char *name = ds_metric_columns[i].name;
            const double *values = ds_run_per_model(run, metrics, name, "parameter", parameters[p]);
            ds_append(run->arena, s->metrics, s->metric_count,
                      (ds_surveyed_metric){parameters[p], name, values});
        }
    }

    const ds_table *decoding = first_table(run, DECODING);
    if (!decoding)
        return false;
    bool has_category =
        ds_table_find_row(decoding, ds_table_find(decoding, "parameter"), "category") != DS_NONE;
    s->accuracy = ds_run_per_model(run, decoding, "accuracy", has_category ? "parameter" : NULL, "category");
    ds_append(run->arena, s->metrics, s->metric_count,
              (ds_surveyed_metric){"object", "accuracy", s->accuracy});
    return true;
}

static bool add_each_recording(const ds_survey *s, source of, const char *column)
{
    ds_run *run = s->run;
    const ds_table *table = first_table(run, of);
    if (!table)
        return false;

    size_t count = 0;
    const char **names = ds_run_distinct(run, table, "recording", &count);
    for (size_t i = 0; i < count; i++) {
        const double *score = ds_run_per_model(run, table, column, "recording", names[i]);
        const double *low = ds_run_per_model(run, table, "low", "recording", names[i]);
        if (!ds_survey_score(s, ds_run_text(run, "%s.%s", SOURCES[of].analysis->name, names[i]), score, low))
            return false;
    }
    return true;
}

static bool add_recordings(const ds_survey *s)
{
    ds_run *run = s->run;
    ds_recording_record *recordings;
    size_t count = 0;
    if (!ds_recordings_list(run->study->store, DS_MAIN_SET, run->arena, &recordings, &count, run->err))
        return false;

    bool has_sites = false;
    bool has_matrix = false;
    for (size_t i = 0; i < count; i++) {
        if (recordings[i].rdm)
            has_matrix = true;
        else if (ds_recording_is_reliable(&recordings[i]))
            has_sites = true;
        else
            ds_run_note(run, "%s is left out: it has no reliable site.", recordings[i].name);
    }

    if (has_sites && !add_each_recording(s, ENCODING, "score"))
        return false;
    if (has_sites || has_matrix)
        return add_each_recording(s, RSA, "rho");
    return true;
}

static bool add_signature(const ds_survey *s, const ds_table *table, const char *name)
{
    const double *score = ds_run_per_model(s->run, table, name, NULL, NULL);
    const double *low = ds_run_per_model(s->run, table, ds_run_text(s->run, "%s_low", name), NULL, NULL);
    return ds_survey_score(s, name, score, low);
}

static bool add_behavior(const ds_survey *s)
{
    ds_run *run = s->run;
    ds_behavior_record *behavior;
    if (!ds_record_get(run->study->store, &ds_behavior_type, DS_KEY(0), run->arena, &behavior, run->err))
        return false;
    if (!behavior)
        return true;

    const ds_table *table = first_table(run, BEHAVIOR);
    if (!table || !add_signature(s, table, "i1"))
        return false;
    return add_signature(s, table, "i2");
}

bool ds_analyze_predictivity(ds_run *run)
{
    ds_survey s;
    if (!ds_survey_start(run, &s) || !gather_metrics(&s))
        return false;
    if (!add_recordings(&s) || !add_behavior(&s))
        return false;
    if (!s.relations->row_count)
        return ds_fail(run->err,
                       "analyze predictivity needs three or more networks that vote, and have both a "
                       "metric and a score");

    if (run->network_count < DS_COMBINED_LEAST_NETWORKS)
        ds_run_withhold(run, "The combined regression",
                        ds_run_text(run, "%d networks", DS_COMBINED_LEAST_NETWORKS));
    if (run->as_published)
        ds_run_note(run, "The intervals are not corrected for the number of metrics.");
    ds_run_note_untested(run);
    return true;
}
