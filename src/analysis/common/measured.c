/* One measure, taken of every model and recording on every grouping. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/common/groupings.h"
#include "base/hash.h"
#include "base/order.h"
#include "store/recording.h"

typedef struct {
    ds_run *run;
    const ds_measure *measure;
    const ds_grouping *grouping;
    ds_run narrow;
    ds_measured *measured;
    size_t count;
} walk;

static bool is_measurable(const ds_grouping *g)
{
    return g->groups > 1 && g->groups < g->count;
}

static bool has_features(const ds_model *model)
{
    return model->features != NULL;
}

static const ds_features_record *features_of(const walk *w, size_t m)
{
    return w->grouping->of_scenes ? w->narrow.models[m]->scene_features : w->narrow.models[m]->features;
}

static double bytes_for(const walk *w, size_t rows, size_t units)
{
    double copy = (double)rows * (double)DS_MIN(rows, units) * sizeof(double);
    return ds_responses_bytes(rows, units) + (double)w->measure->copies * copy;
}

static void *load(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const walk *w = context;
    return ds_load_feature_rows(w->run->study->store, features_of(w, m), w->grouping->rows,
                                w->grouping->count, arena, err);
}

static bool apply(const walk *w, const ds_grouping *g, double *x, size_t units, double *values,
                  ds_arena *arena, ds_error *err)
{
    ds_responses responses;
    if (!ds_responses_make(&responses, x, g->count, units, g->group_of, g->groups, arena, err))
        return false;
    return w->measure->compute(w->run, &responses, values, arena, err);
}

static bool compute(void *context, size_t m, void *loaded, double *values, ds_pool *pool, ds_arena *arena,
                    ds_error *err)
{
    (void)pool;
    const walk *w = context;
    return apply(w, w->grouping, loaded, features_of(w, m)->columns, values, arena, err);
}

static void keep(walk *w, const char *name, const ds_model *model, const ds_grouping *g, const double *values)
{
    ds_append(w->run->arena, w->measured, w->count,
              (ds_measured){name, g->name, model, g->of_scenes, g->count, g->groups, values});
}

static bool measure_models(walk *w, const ds_progress *progress)
{
    ds_run *run = w->run;
    const ds_grouping *g = w->grouping;
    w->narrow = ds_run_narrowed(run, g->of_scenes ? ds_model_has_scenes : has_features);

    uint64_t *inputs = ds_few(run->arena, uint64_t, run->model_count);
    ds_model_numbers work = {.subject = ds_run_text(run, "%s%s", g->name, w->measure->variant),
                             .inputs = inputs,
                             .count = w->measure->count,
                             .context = w,
                             .load = load,
                             .compute = compute};
    uint64_t hash = ds_hash_bytes(0, g->rows, g->count * sizeof *g->rows);
    hash = ds_hash_bytes(hash, g->group_of, g->count * sizeof *g->group_of);
    for (size_t m = 0; m < w->narrow.model_count; m++) {
        inputs[m] = ds_hash_features(hash, features_of(w, m));
        work.bytes = fmax(work.bytes, bytes_for(w, g->count, features_of(w, m)->columns));
    }

    double **values = ds_run_each_model(&w->narrow, &work, progress);
    if (!values)
        return false;
    for (size_t m = 0; m < w->narrow.model_count; m++)
        keep(w, w->narrow.models[m]->name, w->narrow.models[m], g, values[m]);
    return true;
}

/* Keeps in x the recording's rows that are in a group, and labels their images. */
static void keep_grouped_rows(const ds_grouping *g, const ds_recording_record *recording, size_t sites,
                              double *x, int32_t *labels)
{
    size_t i = 0;
    size_t kept = 0;
    for (size_t row = 0; row < recording->rows; row++) {
        while (i < g->count && g->rows[i] < recording->images[row])
            i++;
        if (i == g->count || g->rows[i] != recording->images[row])
            continue;

        labels[recording->images[row]] = (int32_t)g->group_of[i];
        memmove(x + kept * sites, x + row * sites, sites * sizeof *x);
        kept++;
    }
}

static bool measure_recording(walk *w, const ds_recording_record *recording, ds_arena *scratch)
{
    ds_run *run = w->run;
    if (!ds_run_check_memory(run, bytes_for(w, recording->rows, recording->site_count),
                             "import fewer --sites"))
        return false;

    size_t images = run->study->images->count;
    size_t sites = 0;
    int32_t *labels = ds_new(scratch, int32_t, images, run->err);
    double *values = ds_new(run->arena, double, w->measure->count, run->err);
    double *x = ds_recording_load_reliable(run->study->store, recording, &sites, scratch, run->err);
    if (!labels || !values || !x)
        return false;

    for (size_t image = 0; image < images; image++)
        labels[image] = DS_UNLABELLED;
    keep_grouped_rows(w->grouping, recording, sites, x, labels);
    ds_grouping covered = *w->grouping;
    if (!ds_run_gather_groups(run, labels, images, &covered))
        return false;
    if (!sites || !is_measurable(&covered)) {
        ds_run_note(run, "%s has too few %s for %s.", recording->name, sites ? "images" : "reliable sites",
                    covered.name);
        return true;
    }

    keep(w, recording->name, NULL, &covered, values);
    return apply(w, &covered, x, sites, values, scratch, run->err);
}

static bool measure_recordings(walk *w, const ds_progress *progress)
{
    ds_run *run = w->run;
    ds_recording_record *recordings;
    size_t count = 0;
    if (!ds_recordings_list(run->study->store, DS_MAIN_SET, run->arena, &recordings, &count, run->err))
        return false;

    for (size_t i = 0; i < count; i++) {
        /* One that `compute --recording` has made a model is measured as that. */
        if (recordings[i].rdm || ds_study_find_of_recording(run->study, recordings[i].name))
            continue;
        if (!ds_progress_report(progress, 1, run->err, "%s", recordings[i].name))
            return false;

        ds_arena scratch = {0};
        bool ok = measure_recording(w, &recordings[i], &scratch);
        ds_arena_free(&scratch);
        if (!ok)
            return false;
    }
    return true;
}

static bool measure_grouping(walk *w, const ds_progress *progress)
{
    if (!is_measurable(w->grouping)) {
        ds_run_note(w->run, "%s is left out: it needs two or more groups, and several pictures of one.",
                    w->grouping->name);
        return true;
    }

    if (!measure_models(w, progress))
        return false;
    return w->grouping->of_scenes || measure_recordings(w, progress);
}

static int by_network_and_depth(const void *left, const void *right)
{
    const ds_measured *a = left;
    const ds_measured *b = right;
    if (!a->model != !b->model)
        return a->model ? -1 : 1;

    int order = a->model ? strcmp(a->model->network, b->model->network) : 0;
    if (!order) /* A model without a depth comes first. */
        order =
            DS_COMPARE(fmax(ds_model_depth(a->model), -HUGE_VAL), fmax(ds_model_depth(b->model), -HUGE_VAL));
    if (!order)
        order = strcmp(a->name, b->name);
    if (!order)
        order = b->of_scenes - a->of_scenes;
    if (!order)
        order = strcmp(a->parameter, b->parameter);
    return order;
}

ds_measured *ds_run_measure_groups(ds_run *run, const ds_measure *measure, size_t *count)
{
    size_t all = 0;
    ds_grouping *groupings = ds_run_all_groupings(run, &all);
    if (!groupings)
        return NULL;

    walk w = {.run = run, .measure = measure};
    for (size_t i = 0; i < all; i++) {
        ds_progress part =
            ds_progress_part(run->resources.progress, (double)i / (double)all, (double)(i + 1) / (double)all);
        if (measure->most_groups && !ds_run_sample_groups(run, measure->most_groups, &groupings[i]))
            return NULL;

        w.grouping = &groupings[i];
        if (!measure_grouping(&w, &part))
            return NULL;
    }

    if (!w.count) {
        ds_error_set(run->err, DS_FAILURE,
                     "analyze %s needs features or a recording for two or more groups, and several pictures "
                     "of one; check --where, --by and --frames",
                     run->request->analysis->name);
        return NULL;
    }
    qsort(w.measured, w.count, sizeof *w.measured, by_network_and_depth);
    *count = w.count;
    return w.measured;
}

void ds_start_measured(ds_table *table, const ds_measured *measured)
{
    ds_table_add_row(table);
    ds_table_put_text(table, measured->name);
    ds_table_put_text(table, measured->parameter);
}

void ds_end_measured(ds_table *table, const ds_measured *measured)
{
    DS_PUT_NUMBERS(table, (double)measured->rows, (double)measured->groups);
    ds_table_put_text(table, measured->model ? "model" : "recording");
    ds_table_put_text(table, measured->model ? measured->model->network : measured->name);
    ds_table_put_number(table, ds_model_depth(measured->model));
}

void ds_run_show_chances(ds_run *run, const char *chart, const ds_table *table)
{
    double least = NAN;
    double most = NAN;
    for (size_t row = 0; row < table->row_count; row++) {
        least = fmin(least, ds_get_number(table, row, "chance"));
        most = fmax(most, ds_get_number(table, row, "chance"));
    }

    if (!isnan(least))
        ds_run_level(run, chart, "chance", (least + most) / 2, (most - least) / 2);
}
