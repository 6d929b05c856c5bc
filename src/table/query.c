/* Selections, searching and sorting. Expressions are in where.c. */
#include "table/query.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "table/column_list.h"

#include "base/order.h"

bool ds_select_all(ds_selection *selection, const ds_table *table, ds_arena *arena, ds_error *err)
{
    *selection = (ds_selection){ds_new(arena, size_t, table->row_count, err), 0};
    if (selection->rows)
        ds_select_reset(selection, table);
    return selection->rows;
}

void ds_select_reset(ds_selection *selection, const ds_table *table)
{
    selection->count = table->row_count;
    for (size_t row = 0; row < table->row_count; row++)
        selection->rows[row] = row;
}

static bool row_has_word(const ds_table *table, size_t row, const char *word, size_t length)
{
    int first = tolower((unsigned char)*word);
    for (size_t column = 0; column < table->column_count; column++)
        for (const char *text = ds_table_text(table, row, column); *text; text++)
            if (tolower((unsigned char)*text) == first && !strncasecmp(text, word, length))
                return true;
    return false;
}

bool ds_row_contains(const ds_table *table, size_t row, const char *words)
{
    while (words && *(words += strspn(words, " "))) {
        size_t length = strcspn(words, " ");
        if (!row_has_word(table, row, words, length))
            return false;
        words += length;
    }
    return true;
}

/* Compares two runs of digits by value, and steps over them if they are equal. */
static int compare_digits(const char **a, const char **b)
{
    while (**a == '0')
        ++*a;
    while (**b == '0')
        ++*b;
    int order = 0;
    for (; isdigit((unsigned char)**a) && isdigit((unsigned char)**b); ++*a, ++*b)
        if (!order)
            order = **a - **b;
    return isdigit((unsigned char)**a) ? 1 : isdigit((unsigned char)**b) ? -1 : order;
}

int ds_compare_naturally(const char *a, const char *b)
{
    int order = 0;
    while (!order && a != b && (*a || *b)) {
        if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
            order = compare_digits(&a, &b);
        } else {
            order = *a == *b ? 0 : tolower((unsigned char)*a) - tolower((unsigned char)*b);
            a++;
            b++;
        }
    }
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
    ds_cell a = table->cells[key.column][row_a], b = table->cells[key.column][row_b];
    bool text = table->columns[key.column].type == DS_COLUMN_TEXT;
    bool a_missing = text ? !*a.text : isnan(a.number), b_missing = text ? !*b.text : isnan(b.number);
    if (a_missing || b_missing)
        return a_missing - b_missing;
    int order = text ? ds_compare_naturally(a.text, b.text) : DS_COMPARE(a.number, b.number);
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

bool ds_select_sort(ds_selection *selection, const ds_table *table, const char *keys, ds_error *err)
{
    ds_arena scratch = {0};
    size_t count = 0;
    const char **names = ds_split_column_list(keys, &count, &scratch, err);
    ds_sort_key *parsed = names ? ds_new(&scratch, ds_sort_key, count, err) : NULL;
    bool ok = parsed;
    for (size_t i = 0; ok && i < count; i++) {
        parsed[i].descending = *names[i] == '-';
        ok = ds_table_require(table, names[i] + (*names[i] == '-' || *names[i] == '+'), &parsed[i].column,
                              err);
    }
    ok = ok && (!count || ds_select_sort_by(selection, table, parsed, count, err));
    ds_arena_free(&scratch);
    return ok;
}

bool ds_select(ds_selection *selection, const ds_table *table, const char *where, const char *sort,
               ds_arena *arena, ds_error *err)
{
    return ds_select_all(selection, table, arena, err) && ds_select_where(selection, table, where, err) &&
           ds_select_sort(selection, table, sort, err);
}

const char **ds_split_column_list(const char *list, size_t *count, ds_arena *arena, ds_error *err)
{
    *count = 0;
    char *rest = ds_arena_text(arena, list ? list : "", err);
    const char **names = rest ? ds_new(arena, const char *, strlen(rest), err) : NULL;
    while (names && rest) {
        const char *name = ds_cell_trim(strsep(&rest, ","));
        if (*name)
            names[(*count)++] = name;
    }
    return names;
}
