/* The rows that a user has chosen in a pane, and the same choice as a filter for a command line. */
#include <string.h>

#include "pane.h"

bool ui_pane_chosen(const ui_pane *pane, ds_selection *rows, ds_arena *arena, ds_error *err)
{
    const ui_content *content = &pane->content;
    if (content->plot)
        return ds_select(rows, content->table, pane->place.filter, NULL, arena, err);
    *rows = (ds_selection){ds_new(arena, size_t, content->rows.count, err), 0};
    for (size_t i = 0; rows->rows && i < content->rows.count; i++)
        if (!ui_keys_count(&pane->marks) || ui_keys_have(&pane->marks, content->keys[content->rows.rows[i]]))
            rows->rows[rows->count++] = content->rows.rows[i];
    return rows->rows;
}

/* Such as: model = "a" and dim in (1, 4) or model = "b" and dim in (2). Either column may be DS_NONE. */
static void spell(ds_buffer *out, const ds_table *table, ds_selection rows, size_t model, size_t number)
{
    const char *previous = NULL;
    for (size_t i = 0; i < rows.count; i++) {
        const char *name = ds_table_text(table, rows.rows[i], model);
        bool starts = !previous || strcmp(previous, name) != 0;
        if (starts && previous)
            ds_buffer_text(out, number == DS_NONE ? " or " : ") or ");
        if (starts && model != DS_NONE)
            ds_buffer_format(out, "model = \"%s\"%s", name, number == DS_NONE ? "" : " and ");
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
