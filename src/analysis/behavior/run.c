/* Whether a model finds the same images hard as the subjects do. */
#include "store/behavior.h"

#include <math.h>
#include <string.h>

#include "analysis/common/across.h"
#include "analysis/common/groupings.h"
#include "base/hash.h"
#include "method/signature.h"
#include "table/stats.h"

/* A model's numbers. Its I1 for each tested image comes last. */
enum { I1_SCORE, I2_SCORE, ACCURACY, I1_VALUES };

typedef struct {
    const ds_run *run;
    const ds_behavior_record *record;
    ds_choice *trials;
    ds_task_images task;
    uint32_t *rows;             /* of each of the task's images */
    size_t *position;           /* of each image of the store among those */
    size_t *object_of_category; /* DS_NONE for one that no trial has */
    size_t *category_of_name;   /* of each of the record's objects */
    double *i1, *i2;            /* the subjects' */
} experiment;

static bool find_categories(experiment *s, ds_error *err)
{
    const ds_labelling *categories = &s->run->study->images->categories;
    for (size_t name = 0; name < s->record->object_count; name++) {
        size_t *category = &s->category_of_name[name];
        while (*category < categories->class_count &&
               strcmp(categories->classes[*category], s->record->objects[name]) != 0)
            ++*category;
    }
    for (const ds_choice *trial = s->trials; trial < s->trials + s->record->count; trial++) {
        size_t offered[] = {
            (size_t)categories->of_row[trial->image], s->category_of_name[trial->choice],
            s->category_of_name[trial->distractor == DS_NO_DISTRACTOR ? trial->choice : trial->distractor]};
        for (size_t i = 0; i < DS_COUNT(offered); i++) {
            if (offered[i] >= categories->class_count)
                return ds_fail(err, "the categories have changed since %s was imported; import it again",
                               s->record->source);
            s->object_of_category[offered[i]] = 1;
        }
        s->position[trial->image] = 1;
    }
    for (size_t c = 0; c < categories->class_count; c++)
        s->object_of_category[c] = s->object_of_category[c] ? s->task.objects++ : DS_NONE;
    return s->task.objects > 1 || ds_fail(err, "analyze behavior needs trials with two or more objects");
}

/* The images with trials, and then the other images of their objects. */
static bool choose_images(experiment *s, ds_arena *arena, ds_error *err)
{
    const ds_images_record *images = s->run->study->images;
    uint32_t *object_of = ds_new(arena, uint32_t, images->count, err);
    size_t *counts = ds_new(arena, size_t, 2 * s->task.objects, err), *untested = counts + s->task.objects;
    if (!object_of || !counts)
        return false;
    for (int tested = 1; tested >= 0; tested--) {
        s->task.tested = s->task.images;
        for (size_t row = 0; row < images->count; row++) {
            int32_t category = images->categories.of_row[row];
            size_t object = category == DS_UNLABELLED ? DS_NONE : s->object_of_category[category];
            if (object == DS_NONE || s->position[row] != (size_t)tested)
                continue;
            (tested ? counts : untested)[object]++;
            object_of[s->task.images] = (uint32_t)object;
            s->rows[s->task.images++] = (uint32_t)row;
        }
    }
    for (size_t i = 0; i < s->task.images; i++) {
        size_t object = object_of[i];
        s->position[s->rows[i]] = i;
        s->task.cross_validated |= untested[object] < 2;
        if (counts[object] + untested[object] < 2)
            return ds_fail(err, "analyze behavior needs two or more images of each object, and %s has one",
                           ds_labelling_class(&images->categories, s->rows[i]));
    }
    s->task.object_of = object_of;
    return true;
}

static bool score_subjects(experiment *s, ds_arena *arena, ds_error *err)
{
    size_t objects = s->task.objects, size = s->task.tested * objects;
    double *right = ds_new(arena, double, size, err), *wrong = s->i2 = ds_new(arena, double, size, err);
    if (!right || !wrong || !(s->i1 = ds_new(arena, double, s->task.tested, err)))
        return false;
    for (const ds_choice *trial = s->trials; trial < s->trials + s->record->count; trial++) {
        size_t image = s->position[trial->image], own = s->task.object_of[image];
        size_t choice = s->object_of_category[s->category_of_name[trial->choice]];
        size_t rival = trial->distractor == DS_NO_DISTRACTOR
                           ? own
                           : s->object_of_category[s->category_of_name[trial->distractor]];
        /* A right choice among all objects counts against each, and is kept in the image's own column. */
        if (choice == own)
            right[image * objects + rival]++;
        else
            wrong[image * objects + choice]++;
    }
    for (size_t i = 0; i < size; i++) {
        size_t own = i - i % objects + s->task.object_of[i / objects];
        wrong[i] = i == own ? NAN : wrong[i] / (wrong[i] + right[i] + right[own]);
    }
    return ds_signatures(&s->task, s->i2, s->i1, err);
}

static bool prepare(ds_run *run, experiment *s)
{
    const ds_images_record *images = run->study->images;
    ds_arena *arena = run->arena;
    ds_error *err = run->err;
    if (!ds_record_get(run->study->store, &ds_behavior_type, DS_KEY(0), arena, &s->record, err))
        return false;
    return (s->record || ds_fail(err, "the trials have been removed")) &&
           (s->trials = ds_new(arena, ds_choice, s->record->count, err)) &&
           (s->rows = ds_new(arena, uint32_t, images->count, err)) &&
           (s->position = ds_new(arena, size_t, images->count, err)) &&
           (s->object_of_category = ds_new(arena, size_t, images->categories.class_count, err)) &&
           (s->category_of_name = ds_new(arena, size_t, s->record->object_count, err)) &&
           ds_blob_read(run->study->store, &s->record->trials, 0, s->record->count * sizeof *s->trials,
                        s->trials, err) &&
           find_categories(s, err) && choose_images(s, arena, err) && score_subjects(s, arena, err);
}

static void *load(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const experiment *s = context;
    return ds_load_feature_rows(s->run->study->store, s->run->models[m]->features, s->rows, s->task.images,
                                arena, err);
}

static bool compute(void *context, size_t m, void *loaded, double *values, ds_pool *pool, ds_arena *arena,
                    ds_error *err)
{
    (void)pool;
    const experiment *s = context;
    size_t size = s->task.tested * s->task.objects;
    double *i2 = ds_new(arena, double, size, err), *i1 = values + I1_VALUES;
    if (!i2 ||
        !ds_classifier_errors(&s->task, loaded, s->run->models[m]->features->columns, i2, &values[ACCURACY],
                              err) ||
        !ds_signatures(&s->task, i2, i1, err))
        return ds_fail_in(err, "%s", s->run->models[m]->name);
    values[I1_SCORE] = ds_pearson(i1, s->i1, s->task.tested).r;
    values[I2_SCORE] = ds_pearson(i2, s->i2, size).r;
    return true;
}

static double **score_models(ds_run *run, experiment *s)
{
    uint64_t *inputs = ds_new(run->arena, uint64_t, run->model_count, run->err);
    uint64_t hash = ds_hash_bytes(s->record->made.inputs, s->rows, s->task.images * sizeof *s->rows);
    hash = ds_hash_bytes(hash, s->task.object_of, s->task.images * sizeof *s->task.object_of);
    ds_model_numbers work = {"behavior",   inputs,       I1_VALUES + s->task.tested,
                             .context = s, .load = load, .compute = compute};
    for (size_t m = 0; inputs && m < run->model_count; m++) {
        inputs[m] = ds_hash_features(hash, run->models[m]->features);
        work.bytes =
            fmax(work.bytes, 2 * ds_responses_bytes(s->task.images, run->models[m]->features->columns));
    }
    return inputs ? ds_run_each_model(run, &work, run->resources.progress) : NULL;
}

static void add_images(ds_table *table, const experiment *s, size_t m, const double *i1)
{
    const ds_images_record *images = s->run->study->images;
    for (size_t i = 0; i < s->task.tested; i++) {
        ds_table_add_row(table);
        ds_table_put_text(table, s->run->models[m]->name);
        ds_table_put_number(table, s->rows[i]);
        ds_table_put_text(table, images->filenames[s->rows[i]]);
        ds_table_put_text(table, ds_labelling_class(&images->categories, s->rows[i]));
        DS_PUT_NUMBERS(table, i1[i], s->i1[i]);
    }
}

static void describe(ds_run *run, const experiment *s, size_t best, const ds_table *scores,
                     const ds_table *images)
{
    const char *name = run->models[best]->name;
    ds_run_note(run, "%s is nearest to the subjects' I1, r = %s.", name,
                ds_shown(ds_get_number(scores, best, "i1")).text);
    ds_run_note(run, "There are %s trials of %s images and %zu objects. The classifier %s.",
                ds_count_text(s->record->count).text, ds_count_text(s->task.tested).text, s->task.objects,
                s->task.cross_validated
                    ? "is cross-validated: some object has fewer than two images without trials"
                    : ds_run_text(run, "is trained on the %s images without trials",
                                  ds_count_text(s->task.images - s->task.tested).text));
    ds_run_chart(run, "scores", scores,
                 (ds_chart){.kind = DS_CHART_BARS,
                            .title = "Agreement with the subjects",
                            .x = {"model", "Model"},
                            .y = {"i1,i2", "Pearson's r"}});
    ds_run_chart(run, "images", images,
                 (ds_chart){.kind = DS_CHART_SCATTER,
                            .title = "How well each image is recognised",
                            .where = ds_run_text(run, "model = '%s'", name),
                            .x = {"subjects_i1", "I1 of the subjects"},
                            .y = {"i1", ds_run_text(run, "I1 of %s", name)},
                            .trend = true});
}

bool ds_analyze_behavior(ds_run *run)
{
    experiment s = {.run = run};
    ds_table *scores =
        ds_run_models_table(run, "scores", "Agreement with the subjects",
                            DS_COLUMNS(DS_NUMBER("i1", "Pearson's r over images"),
                                       DS_NUMBER("i2", "the same over images and distractors"),
                                       DS_NUMBER("accuracy", "of the classifier, among all objects")));
    ds_table *images =
        ds_run_table(run, "images", "I1 of each image",
                     DS_COLUMNS(DS_MODEL_COLUMN, DS_INTEGER("row", "the image's row, from 0"),
                                DS_TEXT("filename", "the image"), DS_TEXT("category", "its object"),
                                DS_NUMBER("i1", "the model's d', averaged over distractors"),
                                DS_NUMBER("subjects_i1", "the subjects'")));
    double **values = scores && images && prepare(run, &s) ? score_models(run, &s) : NULL;
    if (!values)
        return false;
    size_t best = 0;
    for (size_t m = 0; m < run->model_count; m++) {
        for (size_t i = 0; i < I1_VALUES; i++)
            ds_table_set_number(scores, m, 1 + i, values[m][i]);
        add_images(images, &s, m, values[m] + I1_VALUES);
        best = values[m][I1_SCORE] > values[best][I1_SCORE] ? m : best;
    }
    describe(run, &s, best, scores, images);
    return ds_run_against_universality(run, scores, "i1", "I1 (r)") &&
           ds_run_against_universality(run, scores, "i2", "I2 (r)");
}
