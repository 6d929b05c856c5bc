/* How well each model predicts each neural recording. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "analysis/common/across.h"
#include "analysis/common/binning.h"
#include "analysis/common/halves.h"
#include "base/hash.h"
#include "math/components.h"
#include "method/encoding.h"
#include "store/recording.h"
#include "table/stats.h"

enum { PARTS = 3, COMPONENTS = 300, RESAMPLES = DS_ENCODING_RESAMPLES };
static const char *const PART_COLUMNS[PARTS] = {"score", "universal_half", "specific_half"};

#define PART_COLUMN_LIST                                                                                     \
    DS_NUMBER("score", "Pearson's r on held-out images"),                                                    \
        DS_NUMBER("universal_half", "from the more universal half of the dimensions"),                       \
        DS_NUMBER("specific_half", "from the less universal half")
#define RECORDING_COLUMN DS_TEXT("recording", "a subject's region")
#define CEILING_COLUMN DS_NUMBER("ceiling", "the square root of the reliability")

/* A model's numbers are its resampled scores, and then each part's score at each kept site. */
typedef struct {
    const ds_run *run;
    const ds_recording_record *recording;
    size_t *kept; /* the sites that are scored */
    ds_encoding encoding;
    double **values;
} session;

typedef struct {
    ds_table *scores, *models, *differences, *sites;
    size_t against;
    ds_moments (*means)[PARTS]; /* per model, over recordings */
} tables;

static bool is_from_features(const ds_run *run)
{
    return strcmp(ds_request_text(run->request, "from"), "features") == 0;
}

/* A model that `compute --recording` made would predict its recording for no good reason. */
static bool is_own_recording(const session *s, size_t m)
{
    const char *own = s->run->models[m]->recording;
    return own && strcmp(own, s->recording->name) == 0;
}

static const double *site_scores(const session *s, size_t m, size_t part)
{
    return s->values[m] + RESAMPLES + part * s->encoding.sites;
}

static double mean_score(const session *s, size_t m, size_t part)
{
    return ds_mean(site_scores(s, m, part), s->encoding.sites);
}

static double site_ceiling(const session *s, size_t i)
{
    double reliability = s->recording->reliability[s->kept[i]];
    return reliability < 0 ? 0 : sqrt(reliability);
}

static void *load_dims(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const session *s = context;
    return ds_load_halves(s->run->study, s->run->models[m], s->recording->images, s->recording->rows, arena,
                          err);
}

static bool score_dims(void *context, size_t m, void *loaded, double *values, ds_pool *pool, ds_arena *arena,
                       ds_error *err)
{
    (void)arena;
    const session *s = context;
    size_t width = s->run->models[m]->fit->width, half = ds_half_width(s->run->models[m]),
           sites = s->encoding.sites;
    const double *x = loaded;
    double *whole = values + RESAMPLES, *halves = whole + sites;
    for (size_t i = 0; i < 2 * sites; i++)
        halves[i] = NAN;
    return ds_encoding_score(&s->encoding, x, width, width, whole, values, pool, err) &&
           (!half || (ds_encoding_score(&s->encoding, x, width, half, halves, NULL, pool, err) &&
                      ds_encoding_score(&s->encoding, x + width - half, width, half, halves + sites, NULL,
                                        pool, err)));
}

static size_t count_components(const session *s, size_t m)
{
    return DS_MIN((size_t)COMPONENTS, DS_MIN(s->recording->rows, s->run->models[m]->features->columns));
}

static void *load_features(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const session *s = context;
    return ds_load_feature_rows(s->run->study->store, s->run->models[m]->features, s->recording->images,
                                s->recording->rows, arena, err);
}

static bool score_features(void *context, size_t m, void *loaded, double *values, ds_pool *pool,
                           ds_arena *arena, ds_error *err)
{
    const session *s = context;
    size_t rows = s->recording->rows, count = count_components(s, m), sites = s->encoding.sites;
    double *x = ds_new(arena, double, (rows * count), err), *whole = values + RESAMPLES;
    for (size_t i = sites; i < PARTS * sites; i++)
        whole[i] = NAN;
    return x &&
           ds_principal_components(loaded, rows, s->run->models[m]->features->columns, count,
                                   DS_EXACT_COMPONENTS, x, err) &&
           ds_encoding_score(&s->encoding, x, count, count, whole, values, pool, err);
}

static ds_model_numbers plan_from_dims(ds_run *run, session *s, uint64_t common)
{
    return (ds_model_numbers){
        .subject = s->recording->name,
        .inputs = ds_run_halves_inputs(run, common),
        .bytes = ds_encoding_bytes(&s->encoding, run->widest) +
                 (double)(s->recording->rows * run->widest * sizeof(double)),
        .load = load_dims,
        .compute = score_dims,
    };
}

static ds_model_numbers plan_from_features(ds_run *run, session *s, uint64_t common)
{
    uint64_t *inputs = ds_new(run->arena, uint64_t, run->model_count, run->err);
    double bytes = 0;
    for (size_t m = 0; inputs && m < run->model_count; m++) {
        const ds_features_record *features = run->models[m]->features;
        size_t rows = s->recording->rows, count = count_components(s, m);
        inputs[m] = ds_hash_features(common, features);
        bytes = fmax(bytes, (double)(rows * (features->columns + count) * sizeof(double)) +
                                fmax(ds_components_bytes(rows, features->columns, count),
                                     ds_encoding_bytes(&s->encoding, count)));
    }
    return (ds_model_numbers){
        .subject = ds_run_text(run, "%s from features", s->recording->name),
        .inputs = inputs,
        .bytes = bytes,
        .load = load_features,
        .compute = score_features,
    };
}

/* Drops, in place, the sites that are unreliable or constant, and returns how many are left. */
static size_t keep_sites(session *s, double *responses, double least)
{
    size_t all = s->recording->site_count, rows = s->recording->rows, count = 0;
    for (size_t site = 0; site < all; site++) {
        size_t row = 1;
        while (row < rows && responses[row * all + site] == responses[site])
            row++;
        if (row < rows && !(s->recording->reliability[site] <= least))
            s->kept[count++] = site;
    }
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < count; i++)
            responses[row * count + i] = responses[row * all + s->kept[i]];
    return count;
}

/* Leaves s->values NULL if no site is kept. */
static bool score_recording(ds_run *run, session *s, const ds_progress *progress, ds_arena *scratch)
{
    const ds_recording_record *recording = s->recording;
    bool by_run = strcmp(ds_request_text(run->request, "folds"), "runs") == 0;
    if (by_run && !recording->run_count)
        return ds_fail(
            run->err,
            "--folds runs needs the run of each trial; see `dimscope import neural --trials TABLE`");
    if (!ds_run_check_memory(run, (double)recording->values.size, "import fewer --sites"))
        return false;
    double *responses = ds_recording_load(run->study->store, recording, scratch, run->err);
    if (!responses || !(s->kept = ds_new(scratch, size_t, recording->site_count, run->err)))
        return false;
    size_t sites = keep_sites(s, responses, ds_request_number(run->request, "reliability"));
    if (!sites)
        return true;
    uint64_t common = ds_hash_number(ds_hash_number(recording->made.inputs, ds_run_seed(run)), by_run);
    common = ds_hash_bytes(common, s->kept, sites * sizeof *s->kept);
    if (!ds_encoding_start(&s->encoding, recording->rows, sites, responses, by_run ? recording->runs : NULL,
                           recording->run_count, ds_run_seed(run), scratch, run->err))
        return false;
    ds_model_numbers work = (is_from_features(run) ? plan_from_features : plan_from_dims)(run, s, common);
    work.count = RESAMPLES + PARTS * sites;
    work.context = s;
    return work.inputs && (s->values = ds_run_each_model(run, &work, progress)) != NULL;
}

/* Of model m's score, less that of `other` unless that is DS_NONE. */
static ds_interval resampled_interval(const session *s, size_t m, size_t other)
{
    double values[RESAMPLES];
    for (size_t r = 0; r < RESAMPLES; r++)
        values[r] = s->values[m][r] - (other == DS_NONE ? 0 : s->values[other][r]);
    ds_sorted sorted = {values, ds_sort_numbers(values, RESAMPLES)};
    return (ds_interval){ds_sorted_at(sorted, 0.025), ds_sorted_at(sorted, 0.975)};
}

static void start_row(ds_table *table, const session *s, size_t m)
{
    ds_table_add_row(table);
    ds_table_put_text(table, s->run->models[m]->name);
    ds_table_put_text(table, s->recording->name);
}

static void add_model(const session *s, size_t m, double ceiling, size_t against, const tables *t)
{
    ds_interval interval = resampled_interval(s, m, DS_NONE);
    start_row(t->scores, s, m);
    for (size_t part = 0; part < PARTS; part++) {
        ds_table_put_number(t->scores, mean_score(s, m, part));
        ds_moments_add(&t->means[m][part], mean_score(s, m, part));
    }
    DS_PUT_NUMBERS(t->scores, ceiling, interval.low, interval.high, (double)s->encoding.sites);
    ds_table_put_text(t->scores, s->recording->subject);
    ds_table_put_text(t->scores, s->recording->region);

    for (size_t i = 0; i < s->encoding.sites; i++) {
        start_row(t->sites, s, m);
        DS_PUT_NUMBERS(t->sites, s->recording->sites[s->kept[i]], site_scores(s, m, 0)[i],
                       site_scores(s, m, 1)[i], site_scores(s, m, 2)[i], site_ceiling(s, i));
    }
    if (m == against)
        return;
    interval = resampled_interval(s, m, against);
    start_row(t->differences, s, m);
    ds_table_put_text(t->differences, s->run->models[against]->name);
    DS_PUT_NUMBERS(t->differences, mean_score(s, m, 0) - mean_score(s, against, 0), interval.low,
                   interval.high);
}

static void add_recording(ds_run *run, const session *s, const tables *t)
{
    const ds_recording_record *recording = s->recording;
    if (!s->values) {
        ds_run_note(run, "%s was left out: none of its sites varies and has a reliability above %s.",
                    recording->name, ds_request_text(run->request, "reliability"));
        return;
    }
    ds_moments ceiling = {0};
    for (size_t i = 0; i < s->encoding.sites; i++)
        ds_moments_add(&ceiling, site_ceiling(s, i));
    size_t best = DS_NONE;
    for (size_t m = 0; m < run->model_count; m++)
        if (!is_own_recording(s, m) && (best == DS_NONE || mean_score(s, m, 0) > mean_score(s, best, 0)))
            best = m;
    if (best == DS_NONE)
        return;
    size_t against = t->against == DS_NONE || is_own_recording(s, t->against) ? best : t->against;
    for (size_t m = 0; m < run->model_count; m++)
        if (!is_own_recording(s, m))
            add_model(s, m, ds_moments_mean(ceiling), against, t);
    ds_run_note(run, "%s (%zu of %zu sites, %s images, %zu folds of %s) is best predicted by %s, r = %s%s%s.",
                recording->name, s->encoding.sites, recording->site_count,
                ds_count_text(recording->rows).text, s->encoding.fold_count,
                ds_request_text(run->request, "folds"), run->models[best]->name,
                ds_shown(mean_score(s, best, 0)).text, ceiling.count ? "; the mean noise ceiling is " : "",
                ceiling.count ? ds_shown(ceiling.mean).text : "");
    for (size_t m = 0; m < run->model_count; m++)
        if (is_own_recording(s, m))
            ds_run_note(run, "The model %s is not tested on %s, which it was made of.", run->models[m]->name,
                        recording->name);
}

static bool start_tables(ds_run *run, tables *t)
{
    const char *against = ds_request_text(run->request, "against");
    t->against = against ? ds_run_find_model(run, against) : DS_NONE;
    if (against && t->against == DS_NONE)
        return ds_fail(run->err, "--against: '%s' is not among the models of this analysis", against);
    t->scores = ds_run_table(run, "scores", "Encoding of each recording",
                             DS_COLUMNS(DS_MODEL_COLUMN, RECORDING_COLUMN, PART_COLUMN_LIST, CEILING_COLUMN,
                                        DS_NUMBER("low", "the lower end of the score's 95% interval"),
                                        DS_NUMBER("high", "its upper end"),
                                        DS_INTEGER("sites", "how many are averaged"),
                                        DS_TEXT("subject", "who was recorded"), DS_TEXT("region", "where")));
    t->models = ds_run_models_table(run, "models", "Means over recordings", DS_COLUMNS(PART_COLUMN_LIST));
    t->differences = ds_run_table(run, "differences", "Differences between models",
                                  DS_COLUMNS(DS_MODEL_COLUMN, RECORDING_COLUMN,
                                             DS_TEXT("other_model", "the best, or --against"),
                                             DS_NUMBER("difference", "the model's score minus the other's"),
                                             DS_NUMBER("low", "the lower end of its 95% interval"),
                                             DS_NUMBER("high", "its upper end")));
    t->sites = ds_run_table(run, "sites", "Each site",
                            DS_COLUMNS(DS_MODEL_COLUMN, RECORDING_COLUMN,
                                       DS_INTEGER("site", "its column in the file, from 0"), PART_COLUMN_LIST,
                                       CEILING_COLUMN));
    t->means = ds_arena_alloc(run->arena, run->model_count, sizeof *t->means, run->err);
    return t->scores && t->models && t->differences && t->sites && t->means;
}

static bool finish_tables(ds_run *run, const tables *t)
{
    if (!t->scores->row_count)
        return ds_fail(run->err,
                       "analyze encoding needs a model other than the recording itself, and a site that "
                       "varies and has a reliability above %s; see --reliability",
                       ds_request_text(run->request, "reliability"));
    /* A mean over fewer recordings, as of a model that is one of them, compares with no other. */
    size_t recordings = 0;
    for (size_t m = 0; m < run->model_count; m++)
        recordings = DS_MAX(recordings, t->means[m][0].count);
    for (size_t m = 0; m < run->model_count; m++)
        for (size_t part = 0; t->means[m][0].count == recordings && part < PARTS; part++)
            ds_set_number(t->models, m, PART_COLUMNS[part], ds_moments_mean(t->means[m][part]));
    if (!ds_run_against_universality(run, t->models, "score", "Encoding (r)") ||
        (!is_from_features(run) && !ds_run_compare_halves(run, t->models, "Encoding (r)")))
        return false;
    ds_chart chart = {.kind = DS_CHART_BARS,
                      .title = "Encoding, with 95% intervals",
                      .x = {"model", "Model"},
                      .y = {"score", "Encoding (r)"},
                      .color = "recording",
                      .low = "low",
                      .high = "high"};
    ds_run_chart(run, "recordings", t->scores, chart);
    chart.title = "Differences between models, with 95% intervals";
    chart.y = (ds_chart_axis){
        .columns = "difference",
        .label = ds_run_text(run, "Difference in r from %s",
                             t->against == DS_NONE ? "the best" : run->models[t->against]->name)};
    if (t->differences->row_count)
        ds_run_chart(run, "differences", t->differences, chart);
    return true;
}

static bool is_wanted(const ds_recording_record *recording, const char *name)
{
    const char *names[] = {recording->name, recording->family, recording->subject, recording->region};
    bool named = !name;
    for (size_t i = 0; name && i < DS_COUNT(names); i++)
        named = named || strcasecmp(names[i], name) == 0;
    return named && !recording->rdm;
}

bool ds_analyze_encoding(ds_run *run)
{
    const char *name = ds_request_text(run->request, "recording");
    ds_recording_record *recordings;
    size_t all, count = 0;
    tables t;
    if (!ds_recordings_list(run->study->store, DS_MAIN_SET, run->arena, &recordings, &all, run->err) ||
        !start_tables(run, &t))
        return false;
    for (size_t i = 0; i < all; i++)
        if (is_wanted(&recordings[i], name))
            recordings[count++] = recordings[i];
    if (!count)
        return (!name || ds_recording_require(run->study->store, DS_MAIN_SET, name, run->arena, run->err)) &&
               ds_fail(run->err, "analyze encoding needs the responses of sites, not a dissimilarity matrix; "
                                 "see `dimscope import neural FILE`");
    for (size_t i = 0; i < count; i++) {
        ds_progress part = ds_progress_part(run->resources.progress, (double)i / (double)count,
                                            (double)(i + 1) / (double)count);
        ds_arena scratch = {0};
        session s = {.run = run, .recording = &recordings[i]};
        bool ok = score_recording(run, &s, &part, &scratch);
        if (ok)
            add_recording(run, &s, &t);
        ds_arena_free(&scratch);
        if (!ok)
            return ds_fail_in(run->err, "%s", recordings[i].name);
    }
    return finish_tables(run, &t);
}
