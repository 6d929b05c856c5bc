/* The rows that a user has chosen in a pane, and the same choice as a filter for a command line. */
#include <string.h>

#include "tui/pane/pane.h"

bool ui_pane_chosen(const ui_pane *pane, ds_selection *rows, ds_arena *arena, ds_error *err)
{
    const ui_content *content = &pane->content;
    if (content->plot)
        return ds_select(rows, content->table, pane->place.filter, NULL, arena, err);
    *rows = content->rows;
    if (ui_keys_count(&pane->marks))
        return ui_pane_marked(pane, rows, arena, err);
    return (rows->rows = ds_arena_copy(arena, rows->rows, rows->count * sizeof *rows->rows, err));
}

bool ui_pane_marked(const ui_pane *pane, ds_selection *rows, ds_arena *arena, ds_error *err)
{
    const ui_content *content = &pane->content;
    *rows = (ds_selection){0};
    if (!content->table || !ui_keys_count(&pane->marks))
        return true;
    ds_selection all;
    if (!ds_select(&all, content->table, NULL, *pane->place.sort ? pane->place.sort : content->sort, arena,
                   err))
        return false;
    rows->rows = all.rows;
    for (size_t i = 0; i < all.count; i++)
        if (ui_keys_have(&pane->marks, content->keys[all.rows[i]]))
            rows->rows[rows->count++] = all.rows[i];
    return rows->count || ds_fail(err, "the marked rows have gone; :unmark clears their marks");
}

/* Such as: model = "a" and dim in (1, 4) or model = "b" and dim in (2). Either column may be DS_NONE.
 * The fit is named too where the table has it, since a refit gives the numbers to other dimensions. */
static void spell(ds_buffer *out, const ds_table *table, ds_selection rows, size_t model, size_t number)
{
    const char *previous = NULL;
    size_t fit = ds_table_find(table, "fit");
    for (size_t i = 0; i < rows.count; i++) {
        const char *name = ds_table_text(table, rows.rows[i], model);
        bool starts = !previous || strcmp(previous, name) != 0;
        if (starts && previous)
            ds_buffer_text(out, number == DS_NONE ? " or " : ") or ");
        if (starts && model != DS_NONE)
            ds_buffer_format(out, "model = \"%s\"%s", name, number == DS_NONE ? "" : " and ");
        if (starts && fit != DS_NONE && number != DS_NONE)
            ds_buffer_format(out, "fit = \"%s\" and ", ds_table_text(table, rows.rows[i], fit));
        if (number != DS_NONE)
            ds_buffer_format(out, "%s%s%.0f", starts ? table->columns[number].name : "",
                             starts ? " in (" : ",", ds_table_number(table, rows.rows[i], number));
        previous = name;
    }
    ds_buffer_text(out, number == DS_NONE ? "" : ")");
}

bool ui_pane_spell_choice(const ui_pane *pane, ds_selection rows, ds_buffer *filter, ds_arena *arena)
{
    enum { LONGEST_WORD = 100000 }; /* the kernel allows 128 KiB */
    static const char *const numbers[] = {"dim", "row", "concept"};
    const ui_content *content = &pane->content;
    if (!content->whole && !ui_keys_count(&pane->marks)) {
        ds_buffer_text(filter, pane->place.filter);
        return !filter->failed;
    }
    size_t model = ds_table_find(content->table, "model"), number = DS_NONE;
    for (size_t i = 0; i < DS_COUNT(numbers) && number == DS_NONE; i++)
        number = ds_table_find(content->table, numbers[i]);
    ds_error unspellable;
    if (model != DS_NONE &&
        !ds_select_sort_by(&rows, content->table, &(ds_sort_key){model, false}, 1, &unspellable))
        return false;
    spell(filter, content->table, rows, model, number);
    ds_selection found;
    return filter->size && filter->size < LONGEST_WORD && !filter->failed &&
           ds_select(&found, content->whole ? content->whole : content->table, filter->data, NULL, arena,
                     &unspellable) &&
           found.count == rows.count;
}
