/* The rows of a recording: one for each image, or single trials that a table or the file itself describes. */
#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"
#include "import/neural/neural.h"

enum { RUN_LIMIT = 10000 };

static const ds_column_role TRIAL_ROLES[] = {DS_ROLE_IMAGE,  DS_ROLE_SUBJECT, DS_ROLE_SESSION, DS_ROLE_RUN,
                                             DS_ROLE_REPEAT, DS_ROLE_ROW,     DS_ROLE_COUNT};

typedef struct {
    ds_neural *neural;
    ds_role_table table;
    size_t *images;     /* per row of the table; DS_NONE for a trial that is left out */
    bool skips_blanks;  /* the array has no rows for the events without an image */
    size_t *run_starts; /* the first row of each run */
} trial_table;

/* Run numbers often start again in each session, so a run is known by both. */
static bool are_in_one_run(const ds_role_table *table, size_t row, size_t other)
{
    static const ds_column_role roles[] = {DS_ROLE_RUN, DS_ROLE_SESSION};
    for (size_t i = 0; i < DS_COUNT(roles); i++) {
        size_t column = table->column[roles[i]];
        if (!ds_same_tag(ds_sheet_text(table->sheet, row, column),
                         ds_sheet_text(table->sheet, other, column)))
            return false;
    }
    return true;
}

static bool find_run(trial_table *trials, size_t row, uint32_t *run, ds_error *err)
{
    const ds_role_table *table = &trials->table;
    size_t column = table->column[DS_ROLE_RUN];
    if (column == DS_NONE)
        column = table->column[DS_ROLE_SESSION];
    if (column == DS_NONE)
        return true;
    if (!*ds_sheet_text(table->sheet, row, column))
        return ds_fail(err, "the trial has no %s", table->sheet->header[column]);

    size_t *count = &trials->neural->run_count;
    for (size_t known = *count; known--;) {
        if (are_in_one_run(table, row, trials->run_starts[known])) {
            *run = (uint32_t)known;
            return true;
        }
    }
    if (*count == RUN_LIMIT)
        return ds_fail(err, "past the limit of %s runs", ds_count_text(RUN_LIMIT).text);

    *run = (uint32_t)*count;
    trials->run_starts[*run] = row;
    (*count)++;
    return true;
}

/* Takes the image from other subjects' trials: to average over subjects unasked would be a silent misread. */
static bool choose_subject(trial_table *trials, ds_error *err)
{
    const ds_role_table *table = &trials->table;
    const char *chosen = trials->neural->import->subject;
    const char *first = ds_role_cell(table, 0, DS_ROLE_SUBJECT);
    size_t kept = 0;
    for (size_t row = 0; row < table->sheet->row_count; row++) {
        const char *subject = ds_role_cell(table, row, DS_ROLE_SUBJECT);
        if (ds_same_tag(subject, chosen ? chosen : first))
            kept++;
        else if (chosen)
            trials->images[row] = DS_NONE;
        else
            return ds_fail(err, "%s has trials of both '%s' and '%s'; import each in turn, with --subject",
                           table->sheet->name, first, subject);
    }

    if (!kept)
        return ds_fail(err, "%s has no trial of the subject '%s'; its first is of '%s'", table->sheet->name,
                       chosen, first);
    return true;
}

/* Whether each group was shown most of the images, as each subject is. */
static bool each_sees_most(const trial_table *trials, const ds_row_groups *groups, ds_arena *scratch,
                           bool *sees, ds_error *err)
{
    size_t image_count = trials->neural->pairer.images->count;
    bool *seen = ds_new(scratch, bool, (groups->count + 1) * image_count, err);
    if (!seen)
        return false;

    /* The group after the last is all trials. */
    size_t shown[DS_GROUP_LIMIT + 1] = {0};
    for (size_t row = 0; row < trials->table.sheet->row_count; row++) {
        size_t image = trials->images[row];
        size_t members[] = {groups->of_row[row], groups->count};
        for (size_t i = 0; image != DS_NONE && i < DS_COUNT(members); i++) {
            shown[members[i]] += !seen[members[i] * image_count + image];
            seen[members[i] * image_count + image] = true;
        }
    }

    /* A response may well have two equally frequent values, each with most of the images, but not with all.
     */
    size_t all = shown[groups->count];
    *sees = true;
    for (size_t group = 0; group < groups->count; group++)
        *sees &= groups->are_blocks ? 2 * shown[group] > all : shown[group] == all;
    return true;
}

static bool check_left_column(const trial_table *trials, size_t column, ds_arena *scratch, ds_error *err)
{
    const ds_sheet *sheet = trials->table.sheet;
    ds_row_groups groups;
    if (!ds_group_rows(sheet, column, scratch, &groups, err))
        return false;
    if (groups.count < 2 || !(groups.are_blocks || groups.are_equal))
        return true;

    bool could_be_subjects = false;
    if (!each_sees_most(trials, &groups, scratch, &could_be_subjects, err))
        return false;
    if (!could_be_subjects)
        return true;

    const char *word = ds_column_word(sheet, column, scratch);
    return ds_fail(
        err,
        "%s: the column '%s' divides the trials into %zu sets of the same images, which would be "
        "averaged; if they are subjects, give --columns subject=%s, and if they are repeats, --columns "
        "repeat=%s",
        sheet->name, sheet->header[column], groups.count, word, word);
}

static bool check_subjects(trial_table *trials, ds_error *err)
{
    const ds_role_table *table = &trials->table;
    if (table->column[DS_ROLE_SUBJECT] != DS_NONE)
        return choose_subject(trials, err);
    if (trials->neural->choices.heading[DS_ROLE_SUBJECT])
        return true;

    for (size_t column = 0; column < table->sheet->column_count; column++) {
        if (ds_role_table_uses(table, column))
            continue;

        ds_arena scratch = {0};
        bool ok = check_left_column(trials, column, &scratch, err);
        ds_arena_free(&scratch);
        if (!ok)
            return false;
    }
    return true;
}

static int compare_trials(const void *left, const void *right)
{
    const ds_neural_trial *a = left;
    const ds_neural_trial *b = right;
    if (a->image != b->image)
        return DS_COMPARE(a->image, b->image);
    return DS_COMPARE(a->row, b->row);
}

static bool is_skipped(const trial_table *trials, size_t row)
{
    return trials->skips_blanks && ds_cell_is_missing(ds_role_cell(&trials->table, row, DS_ROLE_IMAGE));
}

static bool list_trials(trial_table *trials, ds_error *err)
{
    ds_neural *neural = trials->neural;
    const ds_sheet *sheet = trials->table.sheet;
    trials->run_starts = ds_new(&neural->arena, size_t, RUN_LIMIT, err);
    neural->trials = ds_new(&neural->arena, ds_neural_trial, sheet->row_count, err);
    if (!trials->run_starts || !neural->trials)
        return false;

    size_t array_row = 0;
    for (size_t row = 0; row < sheet->row_count; row++) {
        if (is_skipped(trials, row))
            continue;
        ds_neural_trial trial = {.image = trials->images[row], .row = array_row++};
        if (trial.image == DS_NONE)
            continue;

        if (!find_run(trials, row, &trial.run, err))
            return ds_sheet_fail_in(sheet, row, err);
        neural->trials[neural->trial_count++] = trial;
    }

    qsort(neural->trials, neural->trial_count, sizeof *neural->trials, compare_trials);
    return true;
}

/* `names` are for the messages. */
static bool report_strays(const trial_table *trials, const char *const *names, ds_error *err)
{
    const ds_neural *neural = trials->neural;
    const ds_sheet *sheet = trials->table.sheet;
    size_t strays = 0;
    size_t first = DS_NONE;
    for (size_t row = 0; row < sheet->row_count; row++) {
        if (trials->images[row] != DS_NONE || is_skipped(trials, row))
            continue;
        first = DS_MIN(first, row);
        strays++;
    }
    if (!strays)
        return true;

    if (strays == neural->array->rows)
        return ds_fail(
            err,
            "no trial in %s names an image: it has '%s' where the store has names such as %s; numbers "
            "need --rows LIST, or --base if they count the store's images",
            sheet->name, names[first], neural->pairer.paths[0]);
    ds_warn(neural->progress,
            "%s: %s of its %s trials name no image of the store ('%s', for one), and are left out",
            sheet->name, ds_count_text(strays).text, ds_count_text(neural->array->rows).text, names[first]);
    return true;
}

static bool take_trials(trial_table *trials, const char *const *names, const char *origin, ds_error *err)
{
    ds_neural *neural = trials->neural;
    ds_role_table_report(&trials->table, neural->progress);
    if (!report_strays(trials, names, err) || !check_subjects(trials, err) || !list_trials(trials, err))
        return false;
    if (!neural->trial_count)
        return ds_fail(err, "no trial of that subject in %s names an image of the store", origin);

    neural->how = ds_format(&neural->arena, "%s trials joined by name through %s",
                            ds_count_text(neural->trial_count).text, origin);
    return true;
}

/* pandas leaves its index unheaded, and that shows whether the table has been sorted since it was made. */
static bool check_unsorted(ds_neural *neural, const ds_role_table *table, ds_error *err)
{
    const ds_sheet *sheet = table->sheet;
    bool reorders = false;
    if (neural->choices.heading[DS_ROLE_ROW] || table->column[DS_ROLE_ROW] != DS_NONE || *sheet->header[0])
        return true;
    if (!ds_column_reorders(sheet, 0, &neural->arena, &reorders, err))
        return false;
    if (!reorders)
        return true;

    return ds_fail(
        err,
        "%s numbers its trials in another order than it lists them; if those are the array's rows, give "
        "--columns row=1, and if the array is in the table's order, --columns row=",
        sheet->name);
}

static bool read_table(ds_neural *neural, ds_role_table *table, ds_error *err)
{
    const ds_sheet *sheet =
        ds_sheet_read(neural->import->trials, ds_role_headings(DS_ROLE_IMAGE), &neural->arena, err);
    if (!sheet)
        return false;
    if (!sheet->row_count)
        return ds_fail(err, "%s lists no trials", sheet->name);

    *table = ds_role_table_of(sheet, TRIAL_ROLES, &neural->choices, &neural->arena);
    size_t rows = table->column[DS_ROLE_ROW];
    if (rows == DS_NONE)
        return check_unsorted(neural, table, err);

    /* The column may have no heading to be found by. */
    ds_sheet *headed = ds_one(&neural->arena, ds_sheet);
    *headed = *sheet;
    headed->header = ds_few(&neural->arena, const char *, sheet->column_count);
    for (size_t column = 0; column < sheet->column_count; column++)
        headed->header[column] = column == rows && !*sheet->header[column] ? "row" : sheet->header[column];

    table->sheet = ds_sheet_in_order(headed, headed->header[rows], neural->progress, &neural->arena, err);
    return table->sheet != NULL;
}

static bool open_array(ds_neural *neural, size_t expected_rows, ds_error *err)
{
    const ds_array_import *import = &neural->import->array;
    ds_array_options options = ds_import_array_options(import, expected_rows);
    options.purpose = DS_FOR_RESPONSES;
    ds_array *array = ds_array_open(import->paths[0], &options, err);
    if (!array)
        return false;

    neural->array = array;
    neural->file_title = ds_format(&neural->arena, "%s (%s)", array->name, array->description);
    if (array->column_use)
        ds_note(neural->progress, "%s: %s", array->name, array->column_use);
    return ds_check_not_symmetric(array, import, "sites", err);
}

static bool open_with_table(ds_neural *neural, ds_error *err)
{
    trial_table trials = {.neural = neural};
    if (!read_table(neural, &trials.table, err))
        return false;
    const ds_sheet *sheet = trials.table.sheet;
    if (!open_array(neural, sheet->row_count, err))
        return false;
    trials.images = ds_neural_find_images(neural, &trials.table, err);
    if (!trials.images)
        return false;

    /* BIDS events have rows for rests and button presses too. */
    const char *const *names = sheet->typed[trials.table.column[DS_ROLE_IMAGE]];
    size_t shown = 0;
    for (size_t row = 0; row < sheet->row_count; row++)
        shown += !ds_cell_is_missing(names[row]);
    trials.skips_blanks = shown == neural->array->rows;

    if (!trials.skips_blanks && !ds_require_rows(neural->array, sheet->row_count, sheet->name, "trials",
                                                 "; the table needs one for each row", err))
        return false;
    return take_trials(&trials, names, sheet->name, err);
}

static bool take_named_trials(ds_neural *neural, const ds_names *names, ds_error *err)
{
    const ds_array *array = neural->array;
    const ds_sheet *sheet =
        ds_sheet_of_lists(array->name, &array->row_lists, array->rows, &neural->arena, err);
    if (!sheet)
        return false;

    trial_table trials = {.neural = neural};
    trials.table = ds_role_table_of(sheet, TRIAL_ROLES, &neural->choices, &neural->arena);
    trials.table.column[DS_ROLE_ROW] = DS_NONE;
    trials.images = ds_names_find(neural->pairer.index, names, &neural->arena, err);
    return trials.images && take_trials(&trials, names->items, names->origin, err);
}

/* A name or two that stand twice in a list of all images are more likely a mistake. */
static bool names_trials(const ds_neural *neural, const ds_names *names, bool *are_trials, ds_error *err)
{
    size_t distinct = 0;
    *are_trials = false;
    if (!names || names->count != neural->array->rows)
        return true;
    if (!ds_count_distinct(names, &distinct, err))
        return false;

    bool exceeds_images = names->count > neural->pairer.images->count;
    *are_trials = 2 * distinct <= names->count || (distinct < names->count && exceeds_images);
    return true;
}

bool ds_neural_take_pairing(ds_neural *neural, const ds_pairing *pairing, ds_error *err)
{
    neural->trials = ds_new(&neural->arena, ds_neural_trial, pairing->paired, err);
    if (!neural->trials)
        return false;

    for (size_t image = 0; image < neural->pairer.images->count; image++)
        if (pairing->row_of_image[image] != DS_NONE)
            neural->trials[neural->trial_count++] =
                (ds_neural_trial){.image = image, .row = pairing->row_of_image[image]};
    neural->how = pairing->how;
    if (!pairing->assumed)
        return true;

    neural->order_check = ds_order_check_new(neural->pairer.images, &neural->arena, err);
    return neural->order_check != NULL;
}

static bool open_alone(ds_neural *neural, ds_error *err)
{
    if (!open_array(neural, ds_expected_rows(&neural->pairer, &neural->beside), err))
        return false;

    const ds_array *array = neural->array;
    const ds_names *names = NULL;
    bool are_trials = false;
    if (!ds_find_row_names(&neural->pairer, array, &neural->beside, &neural->arena, &names, err))
        return false;
    if (!names_trials(neural, names, &are_trials, err))
        return false;
    if (are_trials)
        return take_named_trials(neural, names, err);

    ds_pairing pairing;
    if (ds_pair_by(&neural->pairer, array, names, &neural->arena, &pairing, err))
        return ds_neural_take_pairing(neural, &pairing, err);

    size_t images = neural->pairer.images->count;
    if (DS_MAX(array->rows, array->columns) == images * (images - 1) / 2)
        return ds_fail(err, "%s; if it has a dissimilarity for each pair of images, give --rdm",
                       err->message);
    if (array->rows > images && array->columns != images)
        return ds_fail(err, "%s; if the rows are single trials, give --trials TABLE", err->message);
    return false;
}

bool ds_neural_open(ds_neural *neural, ds_error *err)
{
    return neural->import->trials ? open_with_table(neural, err) : open_alone(neural, err);
}
