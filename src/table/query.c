/* Selections, searching and sorting. Expressions are in where.c. */
#include "table/query.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "base/small.h"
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

static bool row_has_word(const ds_table *table, size_t row, const char *word)
{
    for (size_t column = 0; column < table->column_count; column++) {
        const char *text = ds_table_text(table, row, column);
        if (*text && ds_word_contains(text, word))
            return true;
    }
    return false;
}

bool ds_row_contains(const ds_table *table, size_t row, const char *words)
{
    if (!words || !*words)
        return true;

    ds_arena scratch = {0};
    char *rest = ds_copy_text(&scratch, words);
    bool has_all = true;
    while (rest && has_all) {
        const char *word = strsep(&rest, " ");
        has_all = !*word || row_has_word(table, row, word);
    }

    ds_arena_free(&scratch);
    return has_all;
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
    const ds_table *table;
    const ds_sort_key *keys;
    size_t count;
} ordering;

typedef struct {
    size_t row, position;
} entry;

static int compare_by(const ds_table *table, ds_sort_key key, size_t row_a, size_t row_b)
{
    if (key.column >= table->column_count)
        return 0;

    ds_cell a = table->cells[key.column][row_a];
    ds_cell b = table->cells[key.column][row_b];
    bool is_text = table->columns[key.column].type == DS_COLUMN_TEXT;
    bool a_missing = is_text ? !*a.text : isnan(a.number);
    bool b_missing = is_text ? !*b.text : isnan(b.number);
    if (a_missing || b_missing)
        return a_missing - b_missing;

    int order = is_text ? ds_compare_naturally(a.text, b.text) : DS_COMPARE(a.number, b.number);
    return key.descending ? -order : order;
}

static int compare_entries(const void *left, const void *right, void *context)
{
    const ordering *by = context;
    const entry *a = left, *b = right;
    for (size_t i = 0; i < by->count; i++) {
        int order = compare_by(by->table, by->keys[i], a->row, b->row);
        if (order)
            return order;
    }
    return DS_COMPARE(a->position, b->position);
}

bool ds_select_sort_by(ds_selection *selection, const ds_table *table, const ds_sort_key *keys, size_t count,
                       ds_error *err)
{
    ds_arena scratch = {0};
    entry *entries = ds_new(&scratch, entry, selection->count, err);
    if (!entries)
        return false;

    for (size_t i = 0; i < selection->count; i++)
        entries[i] = (entry){selection->rows[i], i};
    qsort_r(entries, selection->count, sizeof *entries, compare_entries, &(ordering){table, keys, count});
    for (size_t i = 0; i < selection->count; i++)
        selection->rows[i] = entries[i].row;

    ds_arena_free(&scratch);
    return true;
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
