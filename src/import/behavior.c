#include "import/behavior.h"

#include <string.h>
#include <strings.h>

#include "base/hash.h"
#include "base/text.h"
#include "format/sheet.h"
#include "import/arrays/inputs.h"
#include "import/images/import.h"
#include "store/behavior.h"

#define IMAGE_COLUMN DS_IMAGES_KEY "|path"
#define CHOICE_COLUMN "choice|chosen|chosen_object|response|object_response"

typedef struct {
    const ds_sheet *sheet;
    const ds_labelling *categories;
    size_t image_column, choice_column, distractor_column;
    const size_t *image_of_row;
    ds_choice *trials;
    size_t count, correct;
} reading;

/* The category of exactly that name, else one that differs in letter case. */
static bool find_object(const reading *r, const char *name, uint32_t *object, ds_error *err)
{
    const ds_labelling *categories = r->categories;
    for (int exact = 1; exact >= 0; exact--)
        for (*object = 0; *object < categories->class_count; ++*object)
            if (!(exact ? strcmp : strcasecmp)(categories->classes[*object], name))
                return true;
    return ds_fail(err, "'%.80s' is not one of the store's categories, such as %s", name,
                   categories->classes[0]);
}

static bool read_trial(reading *r, size_t row, ds_error *err)
{
    const char *name = ds_sheet_typed(r->sheet, row, r->image_column),
               *choice = ds_sheet_typed(r->sheet, row, r->choice_column),
               *distractor = ds_sheet_typed(r->sheet, row, r->distractor_column);
    if (ds_cell_is_missing(choice))
        return true;
    size_t image = r->image_of_row[row];
    if (image == DS_NONE)
        return ds_fail(err, "'%.200s' is not an image of the store; see `dimscope list images`", name);
    if (r->categories->of_row[image] == DS_UNLABELLED)
        return ds_fail(err, "%.200s has no category to say what it shows; see `dimscope import images TABLE`",
                       name);
    uint32_t shown = (uint32_t)r->categories->of_row[image];
    ds_choice trial = {(uint32_t)image, 0, DS_NO_DISTRACTOR};
    if (!find_object(r, choice, &trial.choice, err) ||
        (!ds_cell_is_missing(distractor) && !find_object(r, distractor, &trial.distractor, err)))
        return false;
    if (trial.distractor == shown)
        return ds_fail(err, "the distractor %s is what %.200s shows", distractor, name);
    if (trial.distractor != DS_NO_DISTRACTOR && trial.choice != shown && trial.choice != trial.distractor)
        return ds_fail(err, "the choice %s is neither what %.200s shows (%s) nor the distractor %s", choice,
                       name, r->categories->classes[shown], distractor);
    r->correct += trial.choice == shown;
    r->trials[r->count++] = trial;
    return true;
}

static bool read_trials(reading *r, const ds_pairer *pairer, ds_arena *arena, ds_error *err)
{
    const ds_sheet *sheet = r->sheet;
    if (!ds_sheet_require(sheet, IMAGE_COLUMN, &r->image_column, err) ||
        !ds_sheet_require(sheet, CHOICE_COLUMN, &r->choice_column, err))
        return false;
    r->distractor_column = ds_sheet_find(sheet, "distractor|distracter|dist_obj");
    ds_names names = {sheet->typed[r->image_column], sheet->row_count, sheet->name};
    if (!(r->image_of_row = ds_names_find(pairer->index, &names, arena, err)) ||
        !(r->trials = ds_new(arena, ds_choice, sheet->row_count, err)))
        return false;
    for (size_t row = 0; row < sheet->row_count; row++)
        if (!read_trial(r, row, err))
            return ds_sheet_fail_in(sheet, row, err);
    return r->count || ds_fail(err, "%s has no trial with a choice", sheet->name);
}

static bool keep(ds_store *store, const reading *r, const char *source, ds_error *err)
{
    ds_behavior_record record = {.source = source,
                                 .object_count = r->categories->class_count,
                                 .objects = r->categories->classes,
                                 .count = r->count};
    if (!source || !ds_blob_write(store, r->trials, r->count * sizeof *r->trials, &record.trials, err))
        return false;
    uint64_t hash = record.trials.hash;
    for (size_t i = 0; i < record.object_count; i++)
        hash = ds_hash_text(hash, record.objects[i]);
    record.made = ds_provenance_now(hash, 1, "");
    return ds_record_put(store, &ds_behavior_type, &record, err);
}

bool ds_import_behavior(ds_store *store, const ds_images_record *images, const char *path, bool dry_run,
                        const ds_progress *progress, ds_error *err)
{
    if (images->categories.class_count < 2)
        return ds_fail(err, "the images need two or more categories, which say what object each shows; see "
                            "`dimscope import images TABLE`");
    ds_arena arena = {0};
    ds_pairer pairer;
    reading r = {.sheet = ds_sheet_read(path, CHOICE_COLUMN, &arena, err), .categories = &images->categories};
    bool ok = r.sheet && ds_pairer_start(store, images, NULL, &arena, progress, &pairer, err) &&
              read_trials(&r, &pairer, &arena, err) &&
              (dry_run || keep(store, &r, ds_input_source(path, NULL, &arena, err), err));
    if (ok)
        ds_note(progress, "%s: %s trial%s, %.0f%% correct", r.sheet->name, ds_count_text(r.count).text,
                ds_plural(r.count), 100 * (double)r.correct / (double)r.count);
    if (ok && r.count < r.sheet->row_count)
        ds_note(progress, "left out %s without a choice", ds_count_text(r.sheet->row_count - r.count).text);
    ds_arena_free(&arena);
    return ok;
}
