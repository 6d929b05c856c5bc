#include "analysis/common/groupings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/hash.h"
#include "base/order.h"
#include "store/recording.h"
#include "table/query.h"

typedef struct {
    int32_t label;
    uint32_t row;
    const char *name;
} frame;

static int by_label_and_name(const void *left, const void *right)
{
    const frame *a = left, *b = right;
    if (a->label != b->label)
        return a->label < b->label ? -1 : 1;
    int order = ds_compare_naturally(a->name, b->name);
    return order ? order : DS_COMPARE(a->row, b->row);
}

/* Relabels each group as runs of --frames pictures, --step apart, and leaves the rest unlabelled. */
static bool cut_runs(ds_run *run, const ds_images_record *images, int32_t *labels)
{
    size_t length = (size_t)ds_request_number(run->request, "frames"), count = 0;
    size_t step = (size_t)ds_request_number(run->request, "step");
    frame *frames = ds_new(run->arena, frame, images->count, run->err);
    if (!frames)
        return false;
    for (size_t row = 0; row < images->count; row++) {
        if (labels[row] != DS_UNLABELLED)
            frames[count++] = (frame){labels[row], (uint32_t)row, images->filenames[row]};
        labels[row] = DS_UNLABELLED;
    }
    qsort(frames, count, sizeof *frames, by_label_and_name);
    int32_t runs = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && frames[end].label == frames[first].label)
            end++;
        for (size_t at = first; at + (length - 1) * step < end; at += length * step, runs++)
            for (size_t k = 0; k < length; k++)
                labels[frames[at + k * step].row] = runs;
    }
    return true;
}

/* From a label for each row of a set, each below the number of rows. */
static bool gather(ds_run *run, const int32_t *labels, size_t count, ds_grouping *g)
{
    uint32_t *numbers = ds_new(run->arena, uint32_t, count, run->err); /* from 1 */
    g->count = g->groups = 0;
    if (!numbers || !(g->rows = ds_new(run->arena, uint32_t, count, run->err)) ||
        !(g->group_of = ds_new(run->arena, uint32_t, count, run->err)))
        return false;
    for (size_t row = 0; row < count; row++) {
        if (labels[row] == DS_UNLABELLED)
            continue;
        if (!numbers[labels[row]])
            numbers[labels[row]] = (uint32_t)++g->groups;
        g->rows[g->count] = (uint32_t)row;
        g->group_of[g->count++] = numbers[labels[row]] - 1;
    }
    return true;
}

static bool is_measurable(const ds_grouping *g)
{
    return g->groups > 1 && g->groups < g->count;
}

static bool make_grouping(ds_run *run, const ds_images_record *images, int32_t *labels, ds_grouping *g)
{
    return (!ds_request_text(run->request, "frames") || cut_runs(run, images, labels)) &&
           gather(run, labels, images->count, g);
}

ds_grouping *ds_run_scene_groupings(ds_run *run, size_t *count)
{
    const ds_study *study = run->study;
    ds_images_record *scenes = NULL;
    if (study->scene_set && !ds_record_get(study->store, &ds_images_type, DS_KEY(study->scene_set),
                                           run->arena, &scenes, run->err))
        return NULL;
    *count = scenes ? scenes->labellings[DS_SCENE_PARAMETER].class_count : 0;
    ds_grouping *groupings = ds_new(run->arena, ds_grouping, *count, run->err);
    int32_t *labels = groupings ? ds_new(run->arena, int32_t, scenes ? scenes->count : 0, run->err) : NULL;
    for (size_t p = 0; labels && p < *count; p++) {
        const ds_labelling *parameters = &scenes->labellings[DS_SCENE_PARAMETER];
        for (size_t row = 0; row < scenes->count; row++)
            labels[row] = (size_t)parameters->of_row[row] == p
                              ? scenes->labellings[DS_SCENE_GROUP].of_row[row]
                              : DS_UNLABELLED;
        groupings[p] = (ds_grouping){.name = parameters->classes[p], .of_scenes = true};
        if (!make_grouping(run, scenes, labels, &groupings[p]))
            return NULL;
    }
    return labels ? groupings : NULL;
}

/* The scenes' groupings, and then the main set's. */
static ds_grouping *all_groupings(ds_run *run, size_t *count)
{
    const ds_images_record *images = run->study->images;
    size_t columns = 0;
    const ds_grouping *of_scenes = ds_run_scene_groupings(run, count);
    const char **names = of_scenes ? ds_request_list(run->request, "by", &columns, run->arena) : NULL;
    ds_grouping *all = names ? ds_new(run->arena, ds_grouping, *count + columns, run->err) : NULL;
    if (all && *count)
        memcpy(all, of_scenes, *count * sizeof *all);
    for (size_t c = 0; all && c < columns; c++) {
        const ds_labelling *labelling = ds_images_labelling(images, names[c]);
        if (!labelling)
            continue;
        char *name = ds_arena_text(run->arena, labelling->name, run->err);
        int32_t *labels =
            ds_arena_copy(run->arena, labelling->of_row, images->count * sizeof *labels, run->err);
        if (!name || !labels || !make_grouping(run, images, labels, &all[*count]))
            return NULL;
        ds_text_to_name(name);
        all[*count].name = name;
        for (size_t other = 0; other < *count; other++)
            if (!strcasecmp(all[other].name, name))
                all[*count].name = ds_run_text(run, "%s_label", name);
        ++*count;
    }
    return all;
}

typedef struct {
    ds_run *run;
    const ds_measure *measure;
    const ds_grouping *grouping;
    ds_run narrow;
    ds_measured *measured;
    size_t count;
} walk;

static bool has_features(const ds_model *model)
{
    return model->features != NULL;
}

static const ds_features_record *features_of(const walk *w, size_t m)
{
    return w->grouping->of_scenes ? w->narrow.models[m]->scene_features : w->narrow.models[m]->features;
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
    return ds_responses_make(&responses, x, g->count, units, g->group_of, g->groups, arena, err) &&
           w->measure->compute(w->run, &responses, values, arena, err);
}

static bool compute(void *context, size_t m, void *loaded, double *values, ds_pool *pool, ds_arena *arena,
                    ds_error *err)
{
    (void)pool;
    const walk *w = context;
    return apply(w, w->grouping, loaded, features_of(w, m)->columns, values, arena, err);
}

static bool keep(walk *w, const char *name, const ds_model *model, const ds_grouping *g, const double *values)
{
    if (!(w->measured =
              ds_arena_grow(w->run->arena, w->measured, w->count, sizeof *w->measured, w->run->err)))
        return false;
    w->measured[w->count++] = (ds_measured){name, g->name, model, g->of_scenes, g->count, g->groups, values};
    return true;
}

static bool measure_models(walk *w, const ds_progress *progress)
{
    ds_run *run = w->run;
    const ds_grouping *g = w->grouping;
    uint64_t *inputs = ds_new(run->arena, uint64_t, run->model_count, run->err);
    if (!inputs || !ds_run_narrowed(run, g->of_scenes ? ds_model_has_scenes : has_features, &w->narrow))
        return false;
    ds_model_numbers work = {ds_run_text(run, "%s%s", g->name, w->measure->variant),
                             inputs,
                             w->measure->count,
                             .context = w,
                             .load = load,
                             .compute = compute};
    uint64_t hash = ds_hash_bytes(0, g->rows, g->count * sizeof *g->rows);
    hash = ds_hash_bytes(hash, g->group_of, g->count * sizeof *g->group_of);
    for (size_t m = 0; m < w->narrow.model_count; m++) {
        inputs[m] = ds_hash_features(hash, features_of(w, m));
        work.bytes = fmax(work.bytes, ds_responses_bytes(g->count, features_of(w, m)->columns));
    }
    double **values = ds_run_each_model(&w->narrow, &work, progress);
    for (size_t m = 0; values && m < w->narrow.model_count; m++)
        if (!keep(w, w->narrow.models[m]->name, w->narrow.models[m], g, values[m]))
            return false;
    return values != NULL;
}

static bool measure_recording(walk *w, const ds_recording_record *recording, ds_arena *scratch)
{
    ds_run *run = w->run;
    size_t images = run->study->images->count, sites = 0;
    int32_t *labels = ds_new(scratch, int32_t, images, run->err);
    double *values = ds_new(run->arena, double, w->measure->count, run->err);
    if (!labels || !values ||
        !ds_run_check_memory(run, ds_responses_bytes(recording->rows, recording->site_count),
                             "import fewer --sites"))
        return false;
    double *x = ds_recording_load_reliable(run->study->store, recording, &sites, scratch, run->err);
    if (!x)
        return false;
    for (size_t image = 0; image < images; image++)
        labels[image] = DS_UNLABELLED;
    for (size_t row = 0, i = 0, kept = 0; row < recording->rows; row++) {
        while (i < w->grouping->count && w->grouping->rows[i] < recording->images[row])
            i++;
        if (i == w->grouping->count || w->grouping->rows[i] != recording->images[row])
            continue;
        labels[recording->images[row]] = (int32_t)w->grouping->group_of[i];
        memmove(x + kept++ * sites, x + row * sites, sites * sizeof *x);
    }
    ds_grouping covered = *w->grouping;
    if (!gather(run, labels, images, &covered))
        return false;
    if (!sites || !is_measurable(&covered)) {
        ds_run_note(run, "%s has too few %s for %s.", recording->name, sites ? "images" : "reliable sites",
                    covered.name);
        return true;
    }
    return apply(w, &covered, x, sites, values, scratch, run->err) &&
           keep(w, recording->name, NULL, &covered, values);
}

static bool measure_recordings(walk *w, const ds_progress *progress)
{
    ds_run *run = w->run;
    ds_recording_record *recordings;
    size_t count = 0;
    bool ok = ds_recordings_list(run->study->store, DS_MAIN_SET, run->arena, &recordings, &count, run->err);
    for (size_t i = 0; ok && i < count; i++) {
        ds_arena scratch = {0};
        /* One that `compute --recording` has made a model is measured as that. */
        ok = recordings[i].rdm || ds_study_find_of_recording(run->study, recordings[i].name) ||
             (ds_progress_report(progress, 1, run->err, "%s", recordings[i].name) &&
              measure_recording(w, &recordings[i], &scratch));
        ds_arena_free(&scratch);
    }
    return ok;
}

static int by_network_and_depth(const void *left, const void *right)
{
    const ds_measured *a = left, *b = right;
    if (!a->model != !b->model)
        return a->model ? -1 : 1;
    int order = a->model ? strcmp(a->model->network, b->model->network) : 0;
    double first = fmax(ds_model_depth(a->model), -HUGE_VAL),
           second = fmax(ds_model_depth(b->model), -HUGE_VAL);
    order = order ? order : DS_COMPARE(first, second);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : b->of_scenes - a->of_scenes;
    return order ? order : strcmp(a->parameter, b->parameter);
}

ds_measured *ds_run_measure_groups(ds_run *run, const ds_measure *measure, size_t *count)
{
    size_t all = 0;
    const ds_grouping *groupings = all_groupings(run, &all);
    walk w = {.run = run, .measure = measure};
    if (!groupings)
        return NULL;
    for (size_t i = 0; i < all; i++) {
        ds_progress part =
            ds_progress_part(run->resources.progress, (double)i / (double)all, (double)(i + 1) / (double)all);
        w.grouping = &groupings[i];
        if (!is_measurable(w.grouping))
            ds_run_note(run, "%s is left out: it needs two or more groups, and several pictures of one.",
                        w.grouping->name);
        else if (!measure_models(&w, &part) || (!w.grouping->of_scenes && !measure_recordings(&w, &part)))
            return NULL;
    }
    if (!(*count = w.count)) {
        ds_error_set(
            run->err, DS_FAILURE,
            "analyze %s needs features or a recording for two or more groups, and several pictures of "
            "one; check --where, --by and --frames",
            run->request->analysis->name);
        return NULL;
    }
    qsort(w.measured, w.count, sizeof *w.measured, by_network_and_depth);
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
