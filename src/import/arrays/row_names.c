/* The rule for the names of rows. Every list that has an entry for each row and fits the images names them,
 * wherever it is, and all such lists must agree. Whole numbers count only where no texts do. Rows are paired
 * by position only if nothing could name them. --order sets all that the file says aside. */
#include <stdlib.h>
#include <string.h>

#include "base/unicode.h"
#include "import/arrays/pairing.h"
#include "import/lists.h"

#define SAY_WHICH                                                                                            \
    "say which image each row is with --rows LIST, or give --order store if the rows are in the order of "   \
    "`dimscope list images`"

typedef enum {
    NAMES_NOTHING, /* labels, which repeat */
    COUNTS_ROWS,
    MIGHT_NAME, /* its entries differ, or cannot be read, but fit no images */
    FITS_AS_NUMBERS,
    FITS_AS_TEXTS,
} verdict;

typedef struct {
    const ds_array_list *list;
    ds_names names; /* with concepts resolved */
    verdict verdict;
    size_t covered; /* images */
} judged_list;

typedef struct {
    const ds_pairer *pairer;
    const ds_array *array;
    ds_arena *arena;
    judged_list *lists;
    size_t count;
} naming;

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool ds_count_distinct(const ds_names *names, size_t *count, ds_error *err)
{
    ds_arena scratch = {0};
    const char **sorted = ds_new(&scratch, const char *, names->count, err);
    if (!sorted)
        return false;

    for (size_t i = 0; i < names->count; i++)
        sorted[i] = names->items[i];
    qsort(sorted, names->count, sizeof *sorted, compare_texts);

    *count = 0;
    for (size_t i = 0; i < names->count; i++)
        *count += i == 0 || strcmp(sorted[i - 1], sorted[i]) != 0;
    ds_arena_free(&scratch);
    return true;
}

/* It fits if it names more than half of the images that it could. */
static bool is_fit(const ds_pairer *pairer, size_t covered, size_t entries)
{
    return 2 * covered > DS_MIN(entries, pairer->images->count);
}

bool ds_best_spelling(const ds_pairer *pairer, const ds_array_lists *lists, const ds_names **best,
                      ds_error *err)
{
    *best = NULL;
    size_t most = 0;
    for (size_t i = 0; i < lists->count; i++) {
        const ds_names *names = &lists->items[i].names;
        size_t covered = 0;
        if (!ds_names_coverage(pairer->index, names, &covered, err))
            return false;

        if (covered > most && is_fit(pairer, covered, names->count)) {
            *best = names;
            most = covered;
        }
    }
    return true;
}

static bool judge_list(const naming *rows, judged_list *judged, ds_error *err)
{
    const ds_pairer *pairer = rows->pairer;
    const ds_array_list *list = judged->list;
    judged->names = list->names;
    judged->verdict = MIGHT_NAME;
    if (list->kind == DS_LIST_UNREADABLE)
        return true;

    size_t distinct = 0;
    if (!ds_count_distinct(&list->names, &distinct, err))
        return false;
    if (!ds_names_coverage(pairer->index, &list->names, &judged->covered, err))
        return false;

    bool are_numbers = list->kind == DS_LIST_OF_NUMBERS;
    bool all_differ = distinct == list->names.count;
    if (!are_numbers && all_differ && !judged->covered) {
        if (!ds_list_resolve_concepts(pairer->images, &judged->names, NULL, rows->arena, err))
            return false;
        if (!ds_names_coverage(pairer->index, &judged->names, &judged->covered, err))
            return false;
    }

    /* Only recordings have several rows for an image. */
    size_t entries = pairer->partial ? distinct : list->names.count;
    bool repeats_numbers = are_numbers && !all_differ;
    if (ds_array_list_counts(list))
        judged->verdict = COUNTS_ROWS;
    else if (!repeats_numbers && is_fit(pairer, judged->covered, entries))
        judged->verdict = are_numbers ? FITS_AS_NUMBERS : FITS_AS_TEXTS;
    else if (repeats_numbers || 2 * distinct <= list->names.count)
        judged->verdict = NAMES_NOTHING;

    /* Images may be called V1, V2 and so on. */
    if (judged->verdict == COUNTS_ROWS && !are_numbers && is_fit(pairer, judged->covered, entries))
        judged->verdict = FITS_AS_TEXTS;
    return true;
}

typedef struct {
    const ds_names *names;
    const size_t *images; /* per row; NULL if some name is ambiguous */
    size_t found;
} reading;

static reading read_with(const naming *rows, const ds_names *names)
{
    ds_error ignored;
    reading result = {.names = names,
                      .images = ds_names_find(rows->pairer->index, names, rows->arena, &ignored)};
    for (size_t row = 0; result.images && row < names->count; row++)
        result.found += result.images[row] != DS_NONE;
    return result;
}

static bool check_agreement(const naming *rows, const reading *a, const reading *b, ds_error *err)
{
    if (!a->images || !b->images)
        return true;

    for (size_t row = 0; row < rows->array->rows; row++) {
        if (a->images[row] == b->images[row] || a->images[row] == DS_NONE || b->images[row] == DS_NONE)
            continue;
        return ds_fail(err,
                       "two lists disagree about row %zu of %s: it is '%s' in %s, but '%s' in %s; give the "
                       "right one with --rows LIST --order list (LIST may be FILE:NAME)",
                       row, rows->array->name, a->names->items[row], a->names->origin, b->names->items[row],
                       b->names->origin);
    }
    return true;
}

/* Of the lists with that verdict and `given`, which may be NULL, the one that names most rows. */
static bool choose_agreeing(const naming *rows, verdict wanted, const ds_names *given, const ds_names **names,
                            ds_error *err)
{
    reading best = {0};
    for (const judged_list *judged = rows->lists; judged < rows->lists + rows->count; judged++) {
        if (judged->verdict != wanted || judged->list->owner)
            continue;
        /* A list of another length is meant for the other arrays of the import. */
        if (!best.names && given && given->count == rows->array->rows)
            best = read_with(rows, given);

        reading own = read_with(rows, &judged->names);
        if (!check_agreement(rows, &best, &own, err))
            return false;
        if (!best.names || own.found > best.found)
            best = own;
    }

    *names = best.names;
    return true;
}

/* A column 0, 1, 2 is a position to pandas, but may be a name where the pictures are 0.png, 1.png, 10.png. */
static bool check_counter(const naming *rows, const judged_list *counter, ds_error *err)
{
    const ds_pairer *pairer = rows->pairer;
    if (counter->covered < pairer->images->count)
        return true;

    for (size_t row = 0; row < counter->names.count; row++) {
        const char *number = counter->names.items[row];
        size_t image = DS_NONE;
        if (ds_name_find(pairer->index, number, &image, err) && image != row && image != DS_NONE)
            return ds_fail(
                err, "%s numbers its rows, and '%s' could mean that position or the image %s; " SAY_WHICH,
                rows->array->name, number, pairer->paths[image]);
    }
    return true;
}

static bool is_category(const ds_labelling *categories, const char *label)
{
    for (size_t i = 0; i < categories->class_count; i++)
        if (ds_same_word(categories->classes[i], label))
            return true;
    return false;
}

/* Labels name no image, but if they are the store's categories they show whether the order is the store's. */
static bool check_labels(const naming *rows, const judged_list *labels, ds_error *err)
{
    const ds_images_record *images = rows->pairer->images;
    if (labels->list->kind != DS_LIST_OF_TEXTS || labels->names.count != images->count)
        return true;

    for (size_t row = 0; row < images->count; row++) {
        const char *label = labels->names.items[row];
        const char *category = ds_labelling_class(&images->categories, row);
        if (!category || ds_same_word(label, category))
            continue;
        if (!is_category(&images->categories, label))
            return true;
        return ds_fail(err, "%s has '%s' for row %zu, where the store has %s; " SAY_WHICH,
                       labels->names.origin, label, row, rows->pairer->paths[row]);
    }
    return true;
}

static bool check_names_nothing(const naming *rows, const judged_list *judged, ds_error *err)
{
    const ds_array_list *list = judged->list;
    bool fits = judged->verdict == FITS_AS_TEXTS || judged->verdict == FITS_AS_NUMBERS;
    if (list->owner && fits)
        return ds_fail(
            err,
            "%s names images, but seems to belong to '%s'; if it names the rows of %s too, give it "
            "with --rows, or else " SAY_WHICH,
            list->names.origin, list->owner, rows->array->name);
    if (list->owner)
        return true;

    if (judged->verdict == COUNTS_ROWS)
        return check_counter(rows, judged, err);
    if (judged->verdict == NAMES_NOTHING)
        return check_labels(rows, judged, err);

    if (list->kind == DS_LIST_UNREADABLE)
        return ds_fail(
            err, "%s may name the rows, but cannot be read: it is pickled, or of a special type; " SAY_WHICH,
            list->names.origin);

    const char *fitting = judged->covered ? "few" : "none";
    return ds_fail(
        err,
        "%s may name the rows, but %s of its entries ('%.100s', for one) fit images such as %s; " SAY_WHICH,
        list->names.origin, fitting, list->names.items[0], rows->pairer->paths[0]);
}

/* Parts are in no order of their own, so no other list can be for them if their names fit. */
static bool name_by_parts(const ds_pairer *pairer, const ds_array *array, const ds_names *given,
                          const ds_names **names, ds_error *err)
{
    if (!ds_best_spelling(pairer, &array->row_lists, names, err))
        return false;

    bool are_numbers = *names && ds_array_list_of_names("", *names).kind == DS_LIST_OF_NUMBERS;
    bool may_be_positions = are_numbers && pairer->list.count == array->rows;
    if (!*names || may_be_positions)
        *names = given;
    if (*names)
        return true;

    return ds_fail(err,
                   "the rows of %s have names such as '%s', which do not fit images such as %s; " SAY_WHICH,
                   array->name, array->row_lists.items[0].names.items[0], pairer->paths[0]);
}

static bool name_by_lists(naming *rows, const ds_names *given, const ds_names **names, ds_error *err)
{
    for (size_t i = 0; i < rows->count; i++) {
        rows->lists[i].list = &rows->array->row_lists.items[i];
        if (!judge_list(rows, &rows->lists[i], err))
            return false;
    }

    if (!choose_agreeing(rows, FITS_AS_TEXTS, given, names, err))
        return false;
    if (!*names)
        *names = given;
    if (!*names && !choose_agreeing(rows, FITS_AS_NUMBERS, NULL, names, err))
        return false;

    for (size_t i = 0; !*names && i < rows->count; i++)
        if (!check_names_nothing(rows, &rows->lists[i], err))
            return false;
    return true;
}

bool ds_find_row_names(const ds_pairer *pairer, const ds_array *array, const ds_names *beside,
                       ds_arena *arena, const ds_names **names, ds_error *err)
{
    *names = pairer->order == DS_ORDER_LIST ? &pairer->list : NULL;
    if (pairer->in_order || pairer->order != DS_ORDER_UNSAID)
        return true;

    const ds_names *given = NULL;
    if (pairer->list.count)
        given = &pairer->list;
    else if (beside->count)
        given = beside;

    const ds_array_lists *lists = &array->row_lists;
    if (lists->count && lists->items[0].kind == DS_LIST_OF_PARTS)
        return name_by_parts(pairer, array, given, names, err);

    naming rows = {.pairer = pairer, .array = array, .arena = arena, .count = lists->count};
    rows.lists = ds_new(arena, judged_list, lists->count, err);
    return rows.lists && name_by_lists(&rows, given, names, err);
}
