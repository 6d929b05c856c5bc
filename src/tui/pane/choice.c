/* The rows that a user has chosen in a pane, and the same choice as a filter for a command line. */
#include <string.h>

#include "tui/pane/pane.h"

bool ui_pane_chosen(const ui_pane *pane, ds_selection *rows, ds_arena *arena, ds_error *err)
{
    const ui_content *content = &pane->content;
    if (content->plot)
        return ds_select(rows, content->table, pane->place.filter, NULL, arena, err);
    if (ui_keys_count(&pane->marks))
        return ui_pane_marked(pane, rows, arena, err);

    /* A copy, which the caller may sort. */
    rows->count = content->rows.count;
    rows->rows = ds_arena_copy(arena, content->rows.rows, rows->count * sizeof *rows->rows, err);
    return rows->rows != NULL;
}

bool ui_pane_marked(const ui_pane *pane, ds_selection *rows, ds_arena *arena, ds_error *err)
{
    const ui_content *content = &pane->content;
    *rows = (ds_selection){0};
    if (!content->table || !ui_keys_count(&pane->marks))
        return true;

    ds_selection all;
    const char *sort = *pane->place.sort ? pane->place.sort : content->sort;
    if (!ds_select(&all, content->table, NULL, sort, arena, err))
        return false;

    rows->rows = all.rows;
    for (size_t i = 0; i < all.count; i++) {
        if (ui_keys_have(&pane->marks, ui_row_key(content, all.rows[i])))
            rows->rows[rows->count++] = all.rows[i];
    }
    if (!rows->count)
        return ds_fail(err, "the marked rows have gone; :unmark clears their marks");
    return true;
}

/* The column that tells the rows of one model apart, or DS_NONE. */
static size_t number_column(const ds_table *table)
{
    static const char *const names[] = {"dim", "row", "concept"};
    for (size_t i = 0; i < DS_COUNT(names); i++) {
        size_t column = ds_table_find(table, names[i]);
        if (column != DS_NONE)
            return column;
    }
    return DS_NONE;
}

/* Rows of one model, as: model = "a" and dim in (1,4). The table may lack either column. */
static void spell_model(ds_buffer *out, const ds_table *table, ds_selection rows, size_t model)
{
    size_t number = number_column(table);
    if (model != DS_NONE)
        ds_buffer_format(out, "model = \"%s\"", ds_table_text(table, rows.rows[0], model));
    if (number == DS_NONE)
        return;
    if (model != DS_NONE)
        ds_buffer_text(out, " and ");

    /* A refit gives the numbers to other dimensions. */
    size_t fit = ds_table_find(table, "fit");
    if (fit != DS_NONE)
        ds_buffer_format(out, "fit = \"%s\" and ", ds_table_text(table, rows.rows[0], fit));

    ds_buffer_format(out, "%s in (", table->columns[number].name);
    for (size_t i = 0; i < rows.count; i++)
        ds_buffer_format(out, "%s%.0f", i ? "," : "", ds_table_number(table, rows.rows[i], number));
    ds_buffer_text(out, ")");
}

/* The rows are in order of model. */
static void spell(ds_buffer *out, const ds_table *table, ds_selection rows, size_t model)
{
    size_t first = 0;
    while (first < rows.count) {
        const char *name = ds_table_text(table, rows.rows[first], model);
        size_t end = first + 1;
        while (end < rows.count && strcmp(ds_table_text(table, rows.rows[end], model), name) == 0)
            end++;

        if (first > 0)
            ds_buffer_text(out, " or ");
        spell_model(out, table, (ds_selection){rows.rows + first, end - first}, model);
        first = end;
    }
}

bool ui_pane_spell_choice(const ui_pane *pane, ds_selection rows, ds_buffer *filter, ds_arena *arena)
{
    enum { LONGEST_WORD = 100000 }; /* the kernel allows 128 KiB */
    const ui_content *content = &pane->content;
    if (!content->whole && !ui_keys_count(&pane->marks)) {
        ds_buffer_text(filter, pane->place.filter);
        return !filter->failed;
    }

    ds_error unspellable;
    ds_sort_key by_model = {.column = ds_table_find(content->table, "model")};
    if (by_model.column != DS_NONE && !ds_select_sort_by(&rows, content->table, &by_model, 1, &unspellable))
        return false;

    spell(filter, content->table, rows, by_model.column);
    if (!filter->size || filter->size >= LONGEST_WORD || filter->failed)
        return false;

    /* Other rows may share these names and numbers. */
    const ds_table *source = content->whole ? content->whole : content->table;
    ds_selection found;
    if (!ds_select(&found, source, filter->data, NULL, arena, &unspellable))
        return false;
    return found.count == rows.count;
}
