/* Selections and sorting. Expressions are in where.c. */
#include "table/query.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "base/small.h"
#include "base/sort.h"
#include "base/unicode.h"
#include "table/column_list.h"

bool ds_select_all(ds_selection *selection, const ds_table *table, ds_arena *arena, ds_error *err)
{
    *selection = (ds_selection){.rows = ds_new(arena, size_t, table->row_count, err)};
    if (!selection->rows)
        return false;

    ds_select_reset(selection, table);
    return true;
}

void ds_select_reset(ds_selection *selection, const ds_table *table)
{
    selection->count = table->row_count;
    for (size_t row = 0; row < table->row_count; row++)
        selection->rows[row] = row;
}

static bool is_digit(char c)
{
    return isdigit((unsigned char)c);
}

/* Compares two runs of digits by value, and steps over them if they are equal. */
static int compare_digits(const char **a, const char **b)
{
    while (**a == '0')
        ++*a;
    while (**b == '0')
        ++*b;

    int order = 0;
    for (; is_digit(**a) && is_digit(**b); ++*a, ++*b)
        if (!order)
            order = **a - **b;

    /* The longer run is the larger number. */
    if (is_digit(**a))
        return 1;
    if (is_digit(**b))
        return -1;
    return order;
}

static int compare_with_numbers(const char *a, const char *b)
{
    int order = 0;
    while (!order && (*a || *b)) {
        if (is_digit(*a) && is_digit(*b)) {
            order = compare_digits(&a, &b);
            continue;
        }
        if (*a != *b)
            order = tolower((unsigned char)*a) - tolower((unsigned char)*b);
        a++;
        b++;
    }
    return order;
}

int ds_compare_naturally(const char *a, const char *b)
{
    if (a == b)
        return 0;
    if (ds_is_ascii(a) && ds_is_ascii(b))
        return compare_with_numbers(a, b);

    ds_arena scratch = {0};
    int order = compare_with_numbers(ds_fold(&scratch, a), ds_fold(&scratch, b));
    ds_arena_free(&scratch);
    return order;
}

typedef struct {
    const ds_cell *cells;
    bool descending;
} text_order;

/* An item's key is its place so far. */
static int compare_texts(const void *left, const void *right, void *context)
{
    const text_order *by = context;
    const ds_keyed *a = left, *b = right;
    const char *a_text = by->cells[a->index].text, *b_text = by->cells[b->index].text;

    int order = !*a_text - !*b_text;
    if (!order)
        order = by->descending ? ds_compare_naturally(b_text, a_text) : ds_compare_naturally(a_text, b_text);
    return order ? order : DS_COMPARE(a->key, b->key);
}

/* The items' indices are rows. */
static bool sort_by_column(ds_keyed *items, size_t count, const ds_table *table, ds_sort_key key,
                           ds_error *err)
{
    if (key.column >= table->column_count)
        return true;

    const ds_cell *cells = table->cells[key.column];
    if (table->columns[key.column].type == DS_COLUMN_TEXT) {
        for (size_t i = 0; i < count; i++)
            items[i].key = i;
        qsort_r(items, count, sizeof *items, compare_texts, &(text_order){cells, key.descending});
        return true;
    }

    for (size_t i = 0; i < count; i++) {
        double number = cells[items[i].index].number;
        items[i].key = ds_number_key(key.descending ? -number : number);
    }
    return ds_sort_keyed(items, count, err);
}

bool ds_select_sort_by(ds_selection *selection, const ds_table *table, const ds_sort_key *keys, size_t count,
                       ds_error *err)
{
    ds_arena scratch = {0};
    ds_keyed *items = ds_new(&scratch, ds_keyed, selection->count, err);
    if (!items)
        return false;
    for (size_t i = 0; i < selection->count; i++)
        items[i].index = selection->rows[i];

    /* Each sort is stable, so the key that comes last in time counts most. */
    bool ok = true;
    for (size_t i = count; ok && i-- > 0;)
        ok = sort_by_column(items, selection->count, table, keys[i], err);
    for (size_t i = 0; ok && i < selection->count; i++)
        selection->rows[i] = items[i].index;

    ds_arena_free(&scratch);
    return ok;
}

static bool parse_key(const ds_table *table, const char *text, ds_sort_key *key, ds_error *err)
{
    key->descending = *text == '-';
    if (*text == '-' || *text == '+')
        text++;
    return ds_table_require(table, text, &key->column, err);
}

bool ds_select_sort(ds_selection *selection, const ds_table *table, const char *keys, ds_error *err)
{
    ds_arena scratch = {0};
    size_t count = 0;
    const char **names = ds_split_column_list(keys, &count, &scratch);
    ds_sort_key *parsed = ds_few(&scratch, ds_sort_key, count);

    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = parse_key(table, names[i], &parsed[i], err);
    if (ok && count)
        ok = ds_select_sort_by(selection, table, parsed, count, err);

    ds_arena_free(&scratch);
    return ok;
}

bool ds_select(ds_selection *selection, const ds_table *table, const char *where, const char *sort,
               ds_arena *arena, ds_error *err)
{
    if (!ds_select_all(selection, table, arena, err))
        return false;
    if (!ds_select_where(selection, table, where, err))
        return false;
    return ds_select_sort(selection, table, sort, err);
}

const char **ds_split_column_list(const char *list, size_t *count, ds_arena *arena)
{
    const char **names = NULL;
    *count = 0;

    char *rest = ds_copy_text(arena, list ? list : "");
    while (rest) {
        const char *name = ds_cell_trim(strsep(&rest, ","));
        if (*name)
            ds_append(arena, names, *count, name);
    }
    return names;
}
