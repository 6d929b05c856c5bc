/* The rows of a recording: one for each image, or single trials that a table describes. */
#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "base/text.h"
#include "import/neural/neural.h"

#define IMAGE_COLUMN                                                                                         \
    "filename|image|image_name|image_file|stimulus|stimulus_name|stim|file|path|image_id|stimulus_id"

enum { RUN_LIMIT = 10000 };

/* Run numbers often start again in each session, so a run is known by both. */
typedef struct {
    size_t session, run; /* columns; either may be DS_NONE */
    size_t first_rows[RUN_LIMIT];
} run_list;

static bool same_cell(const ds_sheet *sheet, size_t column, size_t row, size_t other)
{
    return !strcasecmp(ds_sheet_text(sheet, row, column), ds_sheet_text(sheet, other, column));
}

static bool find_run(ds_neural *neural, const ds_sheet *sheet, run_list *runs, ds_neural_trial *trial,
                     ds_error *err)
{
    size_t column = runs->run == DS_NONE ? runs->session : runs->run;
    if (column == DS_NONE)
        return true;
    if (!*ds_sheet_text(sheet, trial->row, column))
        return ds_fail(err, "the trial has no %s", sheet->header[column]);
    for (size_t run = neural->run_count; run--;) {
        trial->run = (uint32_t)run;
        if (same_cell(sheet, runs->run, trial->row, runs->first_rows[run]) &&
            same_cell(sheet, runs->session, trial->row, runs->first_rows[run]))
            return true;
    }
    if (neural->run_count == RUN_LIMIT)
        return ds_fail(err, "past the limit of %s runs", ds_count_text(RUN_LIMIT).text);
    trial->run = (uint32_t)neural->run_count;
    runs->first_rows[neural->run_count++] = trial->row;
    return true;
}

/* Takes the image from other subjects' trials: to average over subjects unasked would be a silent misread. */
static bool choose_subject(const ds_neural *neural, const ds_sheet *sheet, size_t *images, ds_error *err)
{
    size_t column = ds_sheet_find(sheet, DS_SUBJECT_COLUMN), kept = 0;
    if (column == DS_NONE)
        return true;
    const char *chosen = neural->import->subject, *first = ds_sheet_typed(sheet, 0, column);
    for (size_t row = 0; row < sheet->row_count; row++) {
        const char *subject = ds_sheet_typed(sheet, row, column);
        if (!strcasecmp(subject, chosen ? chosen : first))
            kept++;
        else if (chosen)
            images[row] = DS_NONE;
        else
            return ds_fail(err, "%s has trials of both '%s' and '%s'; import each in turn, with --subject",
                           sheet->name, first, subject);
    }
    return kept || ds_fail(err, "%s has no trial of the subject '%s'; its first is of '%s'", sheet->name,
                           chosen, first);
}

static int compare_trials(const void *left, const void *right)
{
    const ds_neural_trial *a = left, *b = right;
    return a->image != b->image ? DS_COMPARE(a->image, b->image) : DS_COMPARE(a->row, b->row);
}

static bool list_trials(ds_neural *neural, const ds_sheet *sheet, const size_t *images, ds_error *err)
{
    run_list *runs = ds_new(&neural->arena, run_list, 1, err);
    if (!runs || !(neural->trials = ds_new(&neural->arena, ds_neural_trial, sheet->row_count, err)))
        return false;
    runs->session = ds_sheet_find(sheet, "session|day");
    runs->run = ds_sheet_find(sheet, "run|block");
    for (size_t row = 0; row < sheet->row_count; row++) {
        if (images[row] == DS_NONE)
            continue;
        ds_neural_trial *trial = &neural->trials[neural->trial_count++];
        *trial = (ds_neural_trial){.image = images[row], .row = row};
        if (!find_run(neural, sheet, runs, trial, err))
            return ds_sheet_fail_in(sheet, row, err);
    }
    qsort(neural->trials, neural->trial_count, sizeof *neural->trials, compare_trials);
    return true;
}

/* Replaces each trial's number by that entry of the user's list. Its first or last entry settles the base. */
static bool look_up_numbers(ds_neural *neural, const ds_sheet *sheet, size_t column, ds_names *names,
                            ds_error *err)
{
    const ds_names *list = &neural->pairer.list;
    size_t *numbers = ds_new(&neural->arena, size_t, names->count, err), least = DS_NONE, most = 0;
    const char **items = ds_new(&neural->arena, const char *, names->count, err);
    if (!numbers || !items)
        return false;
    for (size_t row = 0; row < names->count; row++) {
        if (!ds_sheet_count(sheet, row, column, &numbers[row], err))
            return ds_fail(err, "%s; trials that name their images need no --rows", err->message);
        least = DS_MIN(least, numbers[row]);
        most = numbers[row] == DS_NONE ? most : DS_MAX(most, numbers[row]);
    }
    size_t base = least > 0;
    if (most >= list->count + base || (base && most < list->count))
        return ds_fail(
            err,
            "the image numbers of %s reach %zu, which counts the %zu names of %s clearly neither from 0 "
            "nor from 1; give the images' names in the table",
            sheet->name, most, list->count, list->origin);
    for (size_t row = 0; row < names->count; row++)
        items[row] = numbers[row] == DS_NONE ? "" : list->items[numbers[row] - base];
    names->items = items;
    ds_note(neural->progress, "%s: its image numbers count the names of %s from %zu", sheet->name,
            list->origin, base);
    return true;
}

/* If the array names the image of each row too, the two must agree. */
static bool check_own_names(ds_neural *neural, const ds_sheet *sheet, const size_t *images, ds_error *err)
{
    const ds_array *array = neural->array;
    for (const ds_row_names *own = array->row_names; own && own < array->row_names + array->row_names_count;
         own++) {
        for (size_t row = 0, image = 0; own->names.count == array->rows && row < array->rows; row++) {
            const char *name = own->names.items[row];
            if (!ds_parse_number(name, &(double){0}) &&
                ds_name_find(neural->pairer.index, name, &image, err) && image != DS_NONE &&
                images[row] != DS_NONE && image != images[row])
                return ds_fail(err, "row %zu of %s is named '%s', but is of %s in %s; put both in one order",
                               row, array->name, name, neural->pairer.paths[images[row]], sheet->name);
        }
    }
    return true;
}

static bool pair_trials(ds_neural *neural, const ds_sheet *sheet, ds_error *err)
{
    size_t column = 0, strays = 0, stray = 0;
    if (!ds_sheet_require(sheet, IMAGE_COLUMN, &column, err) ||
        !ds_require_rows(neural->array, sheet->row_count, sheet->name, "trials",
                         "; the table needs one for each row", err))
        return false;
    ds_names names = {sheet->typed[column], sheet->row_count, sheet->name};
    if (neural->pairer.list.count && !look_up_numbers(neural, sheet, column, &names, err))
        return false;
    size_t *images = ds_names_find(neural->pairer.index, &names, &neural->arena, err);
    if (!images || !check_own_names(neural, sheet, images, err))
        return false;
    for (size_t row = 0; row < names.count; row++)
        if (images[row] == DS_NONE && !strays++)
            stray = row;
    if (!choose_subject(neural, sheet, images, err) || !list_trials(neural, sheet, images, err))
        return false;
    if (!neural->trial_count)
        return ds_fail(err,
                       "no trial in %s names an image: it has '%s' where the store has names such as %s; "
                       "numbers need --rows LIST",
                       sheet->name, names.items[stray], neural->pairer.paths[0]);
    if (strays)
        ds_warn(neural->progress,
                "%s: %s of its %s trials name no image of the store ('%s' on line %zu, for one), and are "
                "left out",
                sheet->name, ds_count_text(strays).text, ds_count_text(names.count).text, names.items[stray],
                sheet->lines[stray]);
    neural->how = ds_arena_format(&neural->arena, err, "%s trials joined by name through %s",
                                  ds_count_text(neural->trial_count).text, sheet->name);
    return neural->how;
}

bool ds_neural_pair(ds_neural *neural, const ds_array *array, ds_error *err)
{
    ds_pairing pairing;
    size_t images = neural->pairer.images->count;
    if (!ds_pair_rows(&neural->pairer, array, neural->beside.count ? &neural->beside : NULL, &neural->arena,
                      &pairing, err))
        return !neural->import->rdm && array->rows > images && array->columns != images &&
               ds_fail(err, "%s; if the rows are single trials, give --trials TABLE", err->message);
    if (!(neural->trials = ds_new(&neural->arena, ds_neural_trial, pairing.paired, err)))
        return false;
    for (size_t image = 0; image < images; image++)
        if (pairing.row_of_image[image] != DS_NONE)
            neural->trials[neural->trial_count++] =
                (ds_neural_trial){.image = image, .row = pairing.row_of_image[image]};
    neural->how = pairing.how;
    return true;
}

size_t ds_neural_expected_rows(const ds_neural *neural)
{
    size_t listed = DS_MAX(neural->pairer.list.count, neural->beside.count);
    return listed ? listed : neural->pairer.images->count;
}

bool ds_neural_open(ds_neural *neural, ds_error *err)
{
    const ds_neural_import *import = neural->import;
    const ds_sheet *sheet = NULL;
    if (import->trials &&
        !(sheet = ds_sheet_in_order(ds_sheet_read(import->trials, IMAGE_COLUMN, &neural->arena, err), "row",
                                    neural->progress, &neural->arena, err)))
        return false;
    ds_array_options options = {.rows = sheet ? sheet->row_count : ds_neural_expected_rows(neural),
                                .pooling = import->array.pooling,
                                .transpose = import->array.transpose};
    neural->array = ds_array_open(import->array.paths[0], &options, err);
    return neural->array &&
           (sheet ? pair_trials(neural, sheet, err) : ds_neural_pair(neural, neural->array, err));
}
