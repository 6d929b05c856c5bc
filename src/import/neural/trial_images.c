/* The image of each trial of a table. */
#include "base/text.h"
#include "import/lists.h"
#include "import/neural/neural.h"

static ds_names column_names(const ds_sheet *sheet, size_t column)
{
    return (ds_names){.items = sheet->typed[column], .count = sheet->row_count, .origin = sheet->name};
}

/* Leaves *images NULL unless the column's texts name more than half of the trials or of the images. */
static bool fit_column(ds_neural *neural, const ds_sheet *sheet, size_t column, size_t **images,
                       ds_error *err)
{
    *images = NULL;
    ds_names names = column_names(sheet, column);
    if (ds_array_list_of_names("", &names).kind == DS_LIST_OF_NUMBERS)
        return true;

    size_t covered = 0;
    size_t distinct = 0;
    if (!ds_names_coverage(neural->pairer.index, &names, &covered, err))
        return false;
    if (covered && !ds_count_distinct(&names, &distinct, err))
        return false;
    if (2 * covered <= DS_MIN(distinct, neural->pairer.images->count))
        return true;

    *images = ds_names_find(neural->pairer.index, &names, &neural->arena, err);
    return *images != NULL;
}

static bool disagree(const size_t *a, const size_t *b, size_t count)
{
    for (size_t row = 0; row < count; row++)
        if (a[row] != b[row] && a[row] != DS_NONE && b[row] != DS_NONE)
            return true;
    return false;
}

/* *found stays DS_NONE if no column fits. */
static bool find_by_content(ds_neural *neural, const ds_sheet *sheet, size_t *found, ds_error *err)
{
    const size_t *first = NULL;
    for (size_t column = 0; column < sheet->column_count; column++) {
        size_t *images = NULL;
        if (!fit_column(neural, sheet, column, &images, err))
            return false;

        if (images && !first) {
            first = images;
            *found = column;
        } else if (images && disagree(first, images, sheet->row_count)) {
            return ds_fail(err,
                           "%s names images under both '%s' and '%s'; choose one, as in --columns image=%s",
                           sheet->name, sheet->header[*found], sheet->header[column],
                           ds_column_word(sheet, *found, &neural->arena));
        }
    }
    return true;
}

/* A usual heading counts unless its column names no images and another does. */
static bool choose_column(ds_neural *neural, ds_role_table *table, ds_error *err)
{
    const ds_sheet *sheet = table->sheet;
    size_t headed = table->column[DS_ROLE_IMAGE];
    if (headed != DS_NONE) {
        size_t *images = NULL;
        if (neural->choices.heading[DS_ROLE_IMAGE] || neural->pairer.list.count)
            return true;
        if (!fit_column(neural, sheet, headed, &images, err))
            return false;
        if (images)
            return true;
    }

    size_t fitting = DS_NONE;
    if (!find_by_content(neural, sheet, &fitting, err))
        return false;
    if (fitting != DS_NONE)
        table->column[DS_ROLE_IMAGE] = fitting;
    if (table->column[DS_ROLE_IMAGE] != DS_NONE)
        return true;

    return ds_fail(
        err,
        "no column of %s names images such as %s; if one numbers them, give --columns image=HEADING and "
        "--rows LIST",
        sheet->name, neural->pairer.paths[0]);
}

/* Unless the user has said, the list's first or last entry settles it. */
static bool find_base(const ds_neural *neural, const ds_sheet *sheet, const size_t *numbers,
                      const ds_names *list, size_t *base, ds_error *err)
{
    size_t least = DS_NONE;
    size_t most = 0;
    for (size_t row = 0; row < sheet->row_count; row++) {
        if (numbers[row] == DS_NONE)
            continue;
        least = DS_MIN(least, numbers[row]);
        most = DS_MAX(most, numbers[row]);
    }

    bool is_given = neural->import->has_base;
    *base = is_given ? neural->import->base : least > 0;
    if (least < *base || most >= list->count + *base)
        return ds_fail(err,
                       "the image numbers of %s go from %zu to %zu, but %s has %zu names, counted from %zu",
                       sheet->name, least, most, list->origin, list->count, *base);
    if (!is_given && *base == 1 && most < list->count)
        return ds_fail(
            err,
            "the image numbers of %s reach %zu, which counts the %zu names of %s clearly neither from 0 "
            "nor from 1; say which with --base",
            sheet->name, most, list->count, list->origin);
    return true;
}

/* Replaces each trial's number by that entry of the list. */
static bool look_up_numbers(ds_neural *neural, const ds_role_table *table, const ds_names *list,
                            ds_names *names, ds_error *err)
{
    const ds_sheet *sheet = table->sheet;
    size_t *numbers = ds_new(&neural->arena, size_t, names->count, err);
    const char **items = ds_new(&neural->arena, const char *, names->count, err);
    if (!numbers || !items)
        return false;
    for (size_t row = 0; row < names->count; row++)
        if (!ds_sheet_count(sheet, row, table->column[DS_ROLE_IMAGE], &numbers[row], err))
            return ds_fail(err, "%s; trials that name their images need no --rows", err->message);

    size_t base = 0;
    if (!find_base(neural, sheet, numbers, list, &base, err))
        return false;
    for (size_t row = 0; row < names->count; row++)
        items[row] = numbers[row] == DS_NONE ? "" : list->items[numbers[row] - base];
    names->items = items;

    ds_note(neural->progress, "%s: its image numbers count the names of %s from %zu", sheet->name,
            list->origin, base);
    return true;
}

/* Leaves the names as the store would know them. */
static bool resolve(ds_neural *neural, const ds_role_table *table, ds_names *names, ds_error *err)
{
    const ds_pairer *pairer = &neural->pairer;
    if (pairer->list.count)
        return look_up_numbers(neural, table, &pairer->list, names, err);

    size_t covered = 0;
    if (!ds_names_coverage(pairer->index, names, &covered, err))
        return false;
    if (covered && pairer->order != DS_ORDER_STORE)
        return true;

    bool are_numbers = ds_array_list_of_names("", names).kind == DS_LIST_OF_NUMBERS;
    if (!are_numbers)
        return ds_list_resolve_concepts(pairer->images, names, neural->progress, &neural->arena, err);
    if (!neural->import->has_base && pairer->order != DS_ORDER_STORE)
        return true;

    ds_names stored = {.items = pairer->paths, .count = pairer->images->count, .origin = "the store"};
    return look_up_numbers(neural, table, &stored, names, err);
}

/* If the array names the image of each row too, the two must agree. */
static bool check_own_names(const ds_neural *neural, const ds_sheet *sheet, const size_t *images,
                            ds_error *err)
{
    const ds_array *array = neural->array;
    if (neural->pairer.order != DS_ORDER_UNSAID || array->rows != sheet->row_count)
        return true;

    for (size_t i = 0; i < array->row_lists.count; i++) {
        const ds_array_list *own = &array->row_lists.items[i];
        for (size_t row = 0; !own->owner && row < own->names.count; row++) {
            const char *name = own->names.items[row];
            double number = 0;
            size_t image = DS_NONE;
            if (ds_parse_number(name, &number) || !ds_name_find(neural->pairer.index, name, &image, err))
                continue;
            if (image != DS_NONE && images[row] != DS_NONE && image != images[row])
                return ds_fail(err, "row %zu of %s is named '%s', but is of %s in %s; put both in one order",
                               row, array->name, name, neural->pairer.paths[images[row]], sheet->name);
        }
    }
    return true;
}

size_t *ds_neural_find_images(ds_neural *neural, ds_role_table *table, ds_error *err)
{
    if (!choose_column(neural, table, err))
        return NULL;

    ds_names names = column_names(table->sheet, table->column[DS_ROLE_IMAGE]);
    if (!resolve(neural, table, &names, err))
        return NULL;

    size_t *images = ds_names_find(neural->pairer.index, &names, &neural->arena, err);
    if (!images || !check_own_names(neural, table->sheet, images, err))
        return NULL;
    return images;
}
