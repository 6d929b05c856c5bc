#include "analysis/behavior/subjects.h"

#include <math.h>
#include <string.h>

enum { LEAST_IMAGES = 2 /* of an object, to train a classifier on */ };

typedef struct {
    ds_subjects *subjects;
    const ds_labelling *categories;
    size_t image_count; /* of the store */
    ds_arena *kept, *scratch;
    ds_error *err;

    ds_choice *trials;
    bool *has_trials;           /* per image of the store */
    size_t *position;           /* of each of those among the task's images */
    size_t *category_of_name;   /* of each of the record's objects; past the last if there is none */
    size_t *object_of_category; /* DS_NONE for one that no trial has */
} reading;

static bool read_trials(reading *r, ds_store *store)
{
    const ds_behavior_record *record = r->subjects->record;
    r->trials = ds_new(r->scratch, ds_choice, record->count, r->err);
    r->has_trials = ds_new(r->scratch, bool, r->image_count, r->err);
    r->position = ds_new(r->scratch, size_t, r->image_count, r->err);
    r->category_of_name = ds_new(r->scratch, size_t, record->object_count, r->err);
    r->object_of_category = ds_new(r->scratch, size_t, r->categories->class_count, r->err);
    if (!r->trials || !r->has_trials || !r->position || !r->category_of_name || !r->object_of_category)
        return false;

    return ds_blob_read(store, &record->trials, 0, record->count * sizeof *r->trials, r->trials, r->err);
}

static size_t find_category(const ds_labelling *categories, const char *name)
{
    size_t c = 0;
    while (c < categories->class_count && strcmp(categories->classes[c], name) != 0)
        c++;
    return c;
}

/* The objects are the categories that some trial shows or offers. */
static bool find_objects(reading *r)
{
    const ds_behavior_record *record = r->subjects->record;
    size_t categories = r->categories->class_count;
    bool *is_offered = ds_new(r->scratch, bool, categories, r->err);
    if (!is_offered)
        return false;
    for (size_t name = 0; name < record->object_count; name++)
        r->category_of_name[name] = find_category(r->categories, record->objects[name]);

    for (const ds_choice *trial = r->trials; trial < r->trials + record->count; trial++) {
        uint32_t rival = trial->distractor == DS_NO_DISTRACTOR ? trial->choice : trial->distractor;
        size_t offered[] = {(size_t)r->categories->of_row[trial->image], r->category_of_name[trial->choice],
                            r->category_of_name[rival]};
        for (size_t i = 0; i < DS_COUNT(offered); i++) {
            if (offered[i] >= categories)
                return ds_fail(r->err, "the categories have changed since %s was imported; import it again",
                               record->source);
            is_offered[offered[i]] = true;
        }
        r->has_trials[trial->image] = true;
    }

    ds_task_images *task = &r->subjects->task;
    for (size_t c = 0; c < categories; c++)
        r->object_of_category[c] = is_offered[c] ? task->objects++ : DS_NONE;
    if (task->objects < 2)
        return ds_fail(r->err, "analyze behavior needs trials with two or more objects");
    return true;
}

/* Those of the objects' images that have trials, or those that have none. `counts` is per object. */
static void take_images(reading *r, bool with_trials, uint32_t *object_of, size_t *counts)
{
    ds_task_images *task = &r->subjects->task;
    for (size_t row = 0; row < r->image_count; row++) {
        int32_t category = r->categories->of_row[row];
        size_t object = category == DS_UNLABELLED ? DS_NONE : r->object_of_category[category];
        if (object == DS_NONE || r->has_trials[row] != with_trials)
            continue;

        counts[object]++;
        r->position[row] = task->images;
        object_of[task->images] = (uint32_t)object;
        r->subjects->rows[task->images] = (uint32_t)row;
        task->images++;
    }
}

static bool choose_images(reading *r)
{
    ds_task_images *task = &r->subjects->task;
    r->subjects->rows = ds_new(r->kept, uint32_t, r->image_count, r->err);
    uint32_t *object_of = ds_new(r->kept, uint32_t, r->image_count, r->err);
    size_t *tested = ds_new(r->scratch, size_t, task->objects, r->err);
    size_t *untested = ds_new(r->scratch, size_t, task->objects, r->err);
    if (!r->subjects->rows || !object_of || !tested || !untested)
        return false;

    take_images(r, true, object_of, tested);
    task->tested = task->images;
    take_images(r, false, object_of, untested);
    task->object_of = object_of;

    for (size_t i = 0; i < task->images; i++) {
        size_t object = object_of[i];
        if (tested[object] + untested[object] < LEAST_IMAGES)
            return ds_fail(r->err, "analyze behavior needs two or more images of each object, and %s has one",
                           ds_labelling_class(r->categories, r->subjects->rows[i]));
        if (untested[object] < LEAST_IMAGES)
            task->cross_validated = true;
    }
    return true;
}

static size_t object_named(const reading *r, uint32_t name)
{
    return r->object_of_category[r->category_of_name[name]];
}

/* A right choice among all objects counts against each, and is kept in the column of the image's own. */
static void count_choices(const reading *r, double *right, double *wrong)
{
    const ds_task_images *task = &r->subjects->task;
    for (const ds_choice *trial = r->trials; trial < r->trials + r->subjects->record->count; trial++) {
        size_t image = r->position[trial->image];
        size_t own = task->object_of[image];
        size_t choice = object_named(r, trial->choice);
        size_t rival = trial->distractor == DS_NO_DISTRACTOR ? own : object_named(r, trial->distractor);

        if (choice == own)
            right[image * task->objects + rival]++;
        else
            wrong[image * task->objects + choice]++;
    }
}

static bool find_errors(reading *r)
{
    const ds_task_images *task = &r->subjects->task;
    size_t objects = task->objects;
    double *right = ds_new(r->scratch, double, (task->tested * objects), r->err);
    double *errors = ds_new(r->kept, double, (task->tested * objects), r->err);
    if (!right || !errors)
        return false;

    count_choices(r, right, errors);
    for (size_t i = 0; i < task->tested; i++) {
        size_t own = i * objects + task->object_of[i];
        for (size_t at = i * objects; at < (i + 1) * objects; at++)
            errors[at] /= errors[at] + right[at] + right[own];
        errors[own] = NAN;
    }

    r->subjects->errors = errors;
    return true;
}

static bool read_task(reading *r, ds_store *store)
{
    if (!read_trials(r, store) || !find_objects(r))
        return false;
    if (!choose_images(r))
        return false;
    return find_errors(r);
}

bool ds_run_subjects(ds_run *run, ds_subjects *subjects)
{
    *subjects = (ds_subjects){0};
    if (!ds_record_get(run->study->store, &ds_behavior_type, DS_KEY(0), run->arena, &subjects->record,
                       run->err))
        return false;
    if (!subjects->record)
        return ds_fail(run->err, "the trials have been removed");

    ds_arena scratch = {0};
    reading r = {.subjects = subjects,
                 .categories = &run->study->images->categories,
                 .image_count = run->study->images->count,
                 .kept = run->arena,
                 .scratch = &scratch,
                 .err = run->err};
    bool ok = read_task(&r, run->study->store);
    ds_arena_free(&scratch);
    return ok;
}
