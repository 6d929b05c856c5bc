/* Representational similarity: how alike a model and a recording find each pair of images. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "analysis/common/across.h"
#include "analysis/common/groupings.h"
#include "base/hash.h"
#include "math/blas.h"
#include "store/recording.h"
#include "table/stats.h"

enum { LEAST_IMAGES = 3 };

typedef struct {
    const ds_run *run;
    const ds_recording_record *recording;
    bool correlates; /* 1 − Pearson's r, not dot products */
    size_t count, pairs;
    uint32_t *images;
    double *ranks; /* of the recording's pairs; NULL if it has no reliable site */
} comparison;

static void standardise(double *row, size_t columns)
{
    ds_moments moments = ds_moments_of(row, columns);
    for (size_t k = 0; k < columns; k++)
        row[k] = (row[k] - moments.mean) / sqrt(moments.squares);
}

/* Dissimilarities are negated similarities here: only their ranks matter. */
static double *pair_values(const comparison *c, double *x, size_t columns, ds_arena *arena, ds_error *err)
{
    double *square = ds_new(arena, double, (c->count * c->count), err), *next = square;
    if (!square)
        return NULL;
    for (size_t i = 0; c->correlates && i < c->count; i++)
        standardise(x + i * columns, columns);
    ds_dgemm(DS_A_BT, c->count, c->count, columns, -1, x, columns, x, columns, 0, square, c->count);
    for (size_t i = 1; i < c->count; i++, next += i - 1)
        memmove(next, square + i * c->count, i * sizeof *next);
    return square;
}

static double *read_matrix(const comparison *c, const uint32_t *rows, ds_arena *arena, ds_error *err)
{
    size_t size = c->recording->rows * sizeof(double), next = 0;
    double *values = ds_new(arena, double, c->pairs, err), *row = ds_arena_alloc(arena, size, 1, err);
    for (size_t i = 1; values && row && i < c->count; i++) {
        if (!ds_blob_read(c->run->study->store, &c->recording->values, rows[i] * size, size, row, err))
            return NULL;
        for (size_t j = 0; j < i; j++)
            values[next++] = row[rows[j]];
    }
    return row ? values : NULL;
}

static bool rank_recording(ds_run *run, comparison *c, ds_arena *scratch)
{
    const ds_recording_record *recording = c->recording;
    uint32_t *rows = ds_new(scratch, uint32_t, c->count, run->err);
    if (!rows || !(c->images = ds_new(run->arena, uint32_t, c->count, run->err)))
        return false;
    ds_draw_rows(rows, c->count, recording->rows, ds_run_seed(run));
    for (size_t i = 0; i < c->count; i++)
        c->images[i] = recording->images[rows[i]];
    size_t sites = 0;
    double *values =
        recording->rdm ? read_matrix(c, rows, scratch, run->err)
                       : ds_recording_load_reliable(run->study->store, recording, &sites, scratch, run->err);
    if (values && !recording->rdm) {
        if (!sites)
            return true;
        for (size_t i = 0; i < c->count; i++)
            memmove(values + i * sites, values + rows[i] * sites, sites * sizeof *values);
        values = pair_values(c, values, sites, scratch, run->err);
    }
    return values && (c->ranks = ds_new(run->arena, double, c->pairs, run->err)) &&
           ds_ranks(values, c->pairs, c->ranks, run->err);
}

static void *load(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const comparison *c = context;
    return ds_load_feature_rows(c->run->study->store, c->run->models[m]->features, c->images, c->count, arena,
                                err);
}

static bool correlate(const comparison *c, double *values, double *rho, ds_error *err)
{
    /* A constant row has no correlations, and the recording's ranks then need to be taken again. */
    ds_correlation result;
    if (!ds_ranks(values, c->pairs, values, err))
        return false;
    result = ds_pearson(values, c->ranks, c->pairs);
    bool ok = result.count == c->pairs || ds_spearman(values, c->ranks, c->pairs, &result, err);
    *rho = result.r;
    return ok;
}

static bool compute(void *context, size_t m, void *loaded, double *rho, ds_pool *pool, ds_arena *arena,
                    ds_error *err)
{
    (void)pool;
    const comparison *c = context;
    double *values = pair_values(c, loaded, c->run->models[m]->features->columns, arena, err);
    return values && correlate(c, values, rho, err);
}

static bool are_fellows(const comparison *a, const comparison *b)
{
    return b->ranks && *a->recording->subject && *b->recording->subject &&
           strcmp(a->recording->subject, b->recording->subject) != 0 &&
           !strcasecmp(a->recording->region, b->recording->region) && a->correlates == b->correlates &&
           a->count == b->count && !memcmp(a->images, b->images, a->count * sizeof *a->images);
}

/* Against the mean ranks of the other subjects, and then of all (Nili et al. 2014). */
static bool find_ceiling(const comparison *c, const comparison *all, size_t count, double ends[2],
                         ds_error *err)
{
    ds_arena arena = {0};
    double *others = ds_new(&arena, double, 2 * c->pairs, err);
    size_t fellows = 0;
    for (const comparison *other = all; others && other < all + count; other++) {
        if (!are_fellows(c, other))
            continue;
        fellows++;
        for (size_t i = 0; i < c->pairs; i++)
            others[c->pairs + i] = (others[i] += other->ranks[i]) + c->ranks[i];
    }
    ends[0] = ends[1] = NAN;
    bool ok =
        others &&
        (!fellows || (correlate(c, others, &ends[0], err) && correlate(c, others + c->pairs, &ends[1], err)));
    ds_arena_free(&arena);
    return ok;
}

static bool add_recording(ds_run *run, comparison *c, const double ceiling[2], ds_table *table,
                          const ds_progress *progress)
{
    const char *name = c->recording->name;
    uint64_t *inputs = ds_new(run->arena, uint64_t, run->model_count, run->err);
    uint64_t hash =
        ds_hash_bytes(c->recording->made.inputs + c->correlates, c->images, c->count * sizeof *c->images);
    ds_model_numbers work = {name, inputs, 1, .context = c, .load = load, .compute = compute};
    for (size_t m = 0; inputs && m < run->model_count; m++) {
        const ds_features_record *features = run->models[m]->features;
        inputs[m] = ds_hash_features(hash, features);
        work.bytes =
            fmax(work.bytes, (double)(c->count * (features->columns + 4 * c->count) * sizeof(double)));
    }
    double **rho = inputs ? ds_run_each_model(run, &work, progress) : NULL;
    const ds_model *own = ds_study_find_of_recording(run->study, name);
    size_t best = DS_NONE;
    for (size_t m = 0; rho && m < run->model_count; m++) {
        if (run->models[m] == own)
            continue;
        ds_table_add_row(table);
        ds_table_put_text(table, run->models[m]->name);
        ds_table_put_text(table, name);
        DS_PUT_NUMBERS(table, *rho[m], ceiling[0], ceiling[1], (double)c->count);
        ds_table_put_text(table, c->correlates ? "correlation" : "dot");
        best = !isnan(*rho[m]) && (best == DS_NONE || *rho[m] > *rho[best]) ? m : best;
    }
    if (best != DS_NONE)
        ds_run_note(run, "%s (%s of its %s images) is most like %s, ρ = %s%s.", name,
                    ds_count_text(c->count).text, ds_count_text(c->recording->rows).text,
                    run->models[best]->name, ds_shown(*rho[best]).text,
                    isnan(ceiling[0]) ? ""
                                      : ds_run_text(run, "; the noise ceiling is %s to %s",
                                                    ds_shown(ceiling[0]).text, ds_shown(ceiling[1]).text));
    return rho != NULL;
}

static comparison *prepare(ds_run *run, size_t *count)
{
    ds_recording_record *recordings;
    if (!ds_recordings_list(run->study->store, DS_MAIN_SET, run->arena, &recordings, count, run->err))
        return NULL;
    comparison *all = ds_new(run->arena, comparison, *count, run->err);
    bool correlates = !strcmp(ds_request_text(run->request, "similarity"), "correlation");
    double kept = 0;
    for (size_t i = 0; all && i < *count; i++) {
        const ds_recording_record *recording = &recordings[i];
        size_t n = DS_MIN(recording->rows, (size_t)ds_request_number(run->request, "images"));
        all[i] = (comparison){run, recording, correlates || recording->rdm, n, n * (n - 1) / 2, NULL, NULL};
        kept += (double)(all[i].pairs * sizeof(double));
        double bytes =
            kept + (double)((4 * n * n + recording->rows * recording->site_count) * sizeof(double));
        ds_arena scratch = {0};
        bool ok = n < LEAST_IMAGES ||
                  (ds_run_check_memory(run, bytes, "lower --images") &&
                   ds_progress_report(run->resources.progress, 0, run->err, "%s", recording->name) &&
                   rank_recording(run, &all[i], &scratch));
        ds_arena_free(&scratch);
        if (!ok)
            return NULL;
    }
    return all;
}

bool ds_analyze_rsa(ds_run *run)
{
    ds_table *table = ds_run_table(
        run, "scores", "Representational similarity to each recording",
        DS_COLUMNS(DS_MODEL_COLUMN, DS_TEXT("recording", "a subject's region"),
                   DS_NUMBER("rho", "Spearman's correlation over pairs of images"),
                   DS_NUMBER("ceiling_low", "the recording's rho with the other subjects' mean"),
                   DS_NUMBER("ceiling_high", "the same with all subjects' mean"),
                   DS_INTEGER("images", "how many were used"), DS_TEXT("similarity", "dot or correlation")));
    ds_table *models = ds_run_models_table(run, "models", "Means over recordings",
                                           DS_COLUMNS(DS_NUMBER("rho", "the mean over recordings")));
    size_t count = 0;
    comparison *all = table && models ? prepare(run, &count) : NULL;
    if (!all)
        return false;
    for (size_t i = 0; i < count; i++) {
        ds_progress part = ds_progress_part(run->resources.progress, (double)i / (double)count,
                                            (double)(i + 1) / (double)count);
        double ceiling[2];
        if (!all[i].ranks)
            ds_run_note(run, "%s is left out: it has too few images or reliable sites.",
                        all[i].recording->name);
        else if (!find_ceiling(&all[i], all, count, ceiling, run->err) ||
                 !add_recording(run, &all[i], ceiling, table, &part))
            return false;
    }
    if (!table->row_count)
        return ds_fail(run->err,
                       "analyze rsa needs a recording of %d or more images with a reliable site, and a "
                       "model other than that recording",
                       LEAST_IMAGES);
    const double *means = ds_run_per_model(run, table, "rho", NULL, NULL);
    /* A model that was made of a recording is not tested on that, so its mean would compare with no other. */
    for (size_t m = 0; means && m < run->model_count; m++)
        ds_set_number(models, m, "rho", run->models[m]->recording ? NAN : means[m]);
    ds_run_chart(run, "scores", table,
                 (ds_chart){.kind = DS_CHART_BARS,
                            .title = "Representational similarity",
                            .x = {"model", "Model"},
                            .y = {"rho", "Spearman's ρ"},
                            .color = "recording"});
    return means && ds_run_against_universality(run, models, "rho", "RSA (ρ)");
}
