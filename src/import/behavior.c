#include "import/behavior.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/order.h"
#include "base/text.h"
#include "base/unicode.h"
#include "format/sheet.h"
#include "import/arrays/inputs.h"
#include "import/images/import.h"
#include "store/behavior.h"
#include "study/originals.h"

#define IMAGE_COLUMN DS_IMAGES_KEY "|path"
#define CHOICE_COLUMN "choice|chosen|chosen_object|response|object_response"
#define DISTRACTOR_COLUMN "distractor|distracter|dist_obj"

enum { METHOD = 1 };

typedef struct {
    const char *name;
    size_t category;
} named_object;

typedef struct {
    const ds_behavior_import *request;
    ds_arena arena;
    const ds_sheet *sheet;
    const ds_labelling *categories;
    named_object *objects; /* the categories, sorted in any letter case */
    size_t image_column, choice_column, distractor_column;
    const size_t *image_of_row;
    ds_choice *trials;
    size_t count, correct;

    ds_behavior_record record;
    ds_behavior_record *old;
} importer;

static int compare_objects(const void *left, const void *right)
{
    const named_object *a = left, *b = right;
    int order = ds_compare_words(a->name, b->name);
    return order ? order : DS_COMPARE(a->category, b->category);
}

static bool sort_objects(importer *im, ds_error *err)
{
    size_t count = im->categories->class_count;
    im->objects = ds_new(&im->arena, named_object, count, err);
    if (!im->objects)
        return false;

    for (size_t i = 0; i < count; i++)
        im->objects[i] = (named_object){im->categories->classes[i], i};
    qsort(im->objects, count, sizeof *im->objects, compare_objects);
    return true;
}

/* The category of exactly that name, else the first that differs in letter case, else DS_NONE. */
static size_t find_object(const importer *im, const char *name)
{
    size_t count = im->categories->class_count;
    size_t first = 0;
    for (size_t end = count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (ds_compare_words(im->objects[middle].name, name) < 0)
            first = middle + 1;
        else
            end = middle;
    }

    size_t found = DS_NONE;
    for (size_t i = first; i < count && ds_same_word(im->objects[i].name, name); i++) {
        if (strcmp(im->objects[i].name, name) == 0)
            return im->objects[i].category;
        found = DS_MIN(found, im->objects[i].category);
    }
    return found;
}

static bool require_object(const importer *im, const char *name, uint32_t *object, ds_error *err)
{
    size_t found = find_object(im, name);
    if (found == DS_NONE)
        return ds_fail(err, "'%.80s' is not one of the store's categories, such as %s", name,
                       im->categories->classes[0]);

    *object = (uint32_t)found;
    return true;
}

/* Under any heading: its cells are objects, never the one shown, and every wrong choice is of that one. */
static bool holds_distractors(const importer *im, size_t column)
{
    size_t count = 0;
    for (size_t row = 0; row < im->sheet->row_count; row++) {
        const char *cell = ds_sheet_typed(im->sheet, row, column);
        const char *choice = ds_sheet_typed(im->sheet, row, im->choice_column);
        size_t image = im->image_of_row[row];
        if (ds_cell_is_missing(cell) || ds_cell_is_missing(choice) || image == DS_NONE)
            continue;

        size_t shown = (size_t)im->categories->of_row[image];
        size_t object = find_object(im, cell), chosen = find_object(im, choice);
        if (object == DS_NONE || object == shown || (chosen != shown && chosen != object))
            return false;
        /* A column that only repeats the wrong choices says nothing of what was on offer. */
        if (chosen == shown)
            count++;
    }
    return count > 0;
}

static size_t find_distractors(const importer *im)
{
    size_t headed = ds_sheet_find(im->sheet, DISTRACTOR_COLUMN);
    if (headed != DS_NONE)
        return headed;

    for (size_t column = 0; column < im->sheet->column_count; column++)
        if (column != im->choice_column && column != im->image_column && holds_distractors(im, column))
            return column;
    return DS_NONE;
}

static bool read_trial(importer *im, size_t row, ds_error *err)
{
    const char *name = ds_sheet_typed(im->sheet, row, im->image_column);
    const char *choice = ds_sheet_typed(im->sheet, row, im->choice_column);
    const char *distractor = ds_sheet_typed(im->sheet, row, im->distractor_column);
    if (ds_cell_is_missing(choice))
        return true;

    size_t image = im->image_of_row[row];
    if (image == DS_NONE)
        return ds_fail(err, "'%.200s' is not an image of the store; see `dimscope list images`", name);
    if (im->categories->of_row[image] == DS_UNLABELLED)
        return ds_fail(err, "%.200s has no category to say what it shows; see `dimscope import images TABLE`",
                       name);

    ds_choice trial = {.image = (uint32_t)image, .distractor = DS_NO_DISTRACTOR};
    if (!require_object(im, choice, &trial.choice, err))
        return false;
    if (!ds_cell_is_missing(distractor) && !require_object(im, distractor, &trial.distractor, err))
        return false;

    uint32_t shown = (uint32_t)im->categories->of_row[image];
    if (trial.distractor == shown)
        return ds_fail(err, "the distractor %s is what %.200s shows", distractor, name);
    if (trial.distractor != DS_NO_DISTRACTOR && trial.choice != shown && trial.choice != trial.distractor)
        return ds_fail(err, "the choice %s is neither what %.200s shows (%s) nor the distractor %s", choice,
                       name, im->categories->classes[shown], distractor);

    if (trial.choice == shown)
        im->correct++;
    im->trials[im->count++] = trial;
    return true;
}

static bool find_columns(importer *im, const ds_images_record *images, ds_error *err)
{
    const ds_sheet *sheet = im->sheet;
    if (!ds_sheet_require_pictures(sheet, IMAGE_COLUMN, &im->image_column, err))
        return false;
    if (!ds_sheet_require(sheet, CHOICE_COLUMN, &im->choice_column, err))
        return false;

    const ds_name_index *index = ds_images_index(images, &im->arena, err);
    if (!index)
        return false;
    ds_names names = {sheet->typed[im->image_column], sheet->row_count, sheet->name};
    im->image_of_row = ds_names_find(index, &names, &im->arena, err);
    if (!im->image_of_row || !sort_objects(im, err))
        return false;

    im->distractor_column = find_distractors(im);
    return true;
}

static bool read_trials(importer *im, ds_error *err)
{
    im->trials = ds_new(&im->arena, ds_choice, im->sheet->row_count, err);
    if (!im->trials)
        return false;

    for (size_t row = 0; row < im->sheet->row_count; row++)
        if (!read_trial(im, row, err))
            return ds_sheet_fail_in(im->sheet, row, err);
    if (!im->count)
        return ds_fail(err, "%s has no trial with a choice", im->sheet->name);
    return true;
}

static bool publish(ds_store *store, void *context, ds_error *err)
{
    importer *im = context;
    if (!ds_record_get(store, &ds_behavior_type, DS_KEY(0), &im->arena, &im->old, err))
        return false;

    if (im->old && im->old->made.inputs != im->record.made.inputs && !im->request->replace)
        return ds_fail(
            err,
            "the store has %s other trial%s, from %s; --replace drops them, and to keep both, join "
            "the tables first",
            ds_count_text(im->old->count).text, ds_plural(im->old->count), im->old->source);
    return ds_record_put(store, &ds_behavior_type, &im->record, err);
}

static bool keep(importer *im, ds_store *store, ds_error *err)
{
    ds_behavior_record *record = &im->record;
    record->object_count = im->categories->class_count;
    record->objects = im->categories->classes;
    record->count = im->count;
    record->source = ds_input_source(im->request->path, NULL, &im->arena, err);
    if (!record->source)
        return false;
    if (!ds_blob_write(store, im->trials, im->count * sizeof *im->trials, &record->trials, err))
        return false;

    uint64_t hash = record->trials.hash;
    for (size_t i = 0; i < record->object_count; i++)
        hash = ds_hash_text(hash, record->objects[i]);
    record->made = ds_provenance_now(hash, METHOD, "");
    return ds_store_write(store, publish, im, err);
}

static void report(const importer *im, const ds_progress *progress)
{
    ds_column_use uses[] = {{im->image_column, "the image"},
                            {im->choice_column, "the choice"},
                            {im->distractor_column, "the distractor"}};
    ds_sheet_report(im->sheet, uses, DS_COUNT(uses), progress);
    ds_note(progress, "%s: %s trial%s, %.0f%% correct", im->sheet->name, ds_count_text(im->count).text,
            ds_plural(im->count), 100 * (double)im->correct / (double)im->count);

    if (im->count < im->sheet->row_count)
        ds_note(progress, "left out %s without a choice",
                ds_count_text(im->sheet->row_count - im->count).text);
    if (im->old && im->request->dry_run)
        ds_note(progress, "the store has %s trials from %s, and takes others only with --replace",
                ds_count_text(im->old->count).text, im->old->source);
    else if (im->old && im->old->made.inputs != im->record.made.inputs)
        ds_note(progress, "these replace the %s trials of %s", ds_count_text(im->old->count).text,
                im->old->source);
}

static bool run(importer *im, ds_store *store, const ds_images_record *images, ds_error *err)
{
    im->sheet = ds_sheet_read(im->request->path, CHOICE_COLUMN, &im->arena, err);
    if (im->sheet)
        im->sheet = ds_sheet_where(im->sheet, im->request->where, &im->arena, err);
    if (!im->sheet)
        return false;

    if (!find_columns(im, images, err) || !read_trials(im, err))
        return false;
    if (im->request->dry_run)
        return ds_record_get(store, &ds_behavior_type, DS_KEY(0), &im->arena, &im->old, err);
    return keep(im, store, err);
}

bool ds_import_behavior(ds_store *store, const ds_images_record *images, const ds_behavior_import *import,
                        const ds_progress *progress, ds_error *err)
{
    if (images->categories.class_count < 2)
        return ds_fail(err, "the images need two or more categories, which say what object each shows; see "
                            "`dimscope import images TABLE`");

    importer im = {.request = import, .categories = &images->categories};
    bool ok = run(&im, store, images, err);
    if (ok)
        report(&im, progress);
    ds_arena_free(&im.arena);
    return ok;
}
