#include "tui/pane/pane.h"

#include <stdarg.h>

#include "table/search.h"

void ui_pane_clear(ui_pane *pane)
{
    ds_arena_free(&pane->arena);
    pane->content = (ui_content){0};
    *pane->title = 0;
}

void ui_pane_title(ui_pane *pane, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(pane->title, sizeof pane->title, format, arguments);
    va_end(arguments);
}

bool ui_pane_show(ui_pane *pane, ui_content content, ds_error *err)
{
    if (!content.table && !content.text)
        return false;

    ui_pane_clear(pane);
    pane->content = content;
    ui_pane_title(pane, "%s", content.name ? content.name : "");
    if (ui_pane_arrange(pane, err))
        return true;

    /* What the user chose may name a column that has since gone. */
    pane->place = (ui_place){0};
    if (ui_pane_arrange(pane, err))
        return true;

    ui_pane_clear(pane);
    return false;
}

uint64_t ui_row_key(const ui_content *content, size_t row)
{
    return content->keyed_by_position ? row + 1 : content->keys[row];
}

bool ui_rows_of_keys(const ui_content *content, const ui_key_set *keys, ds_selection *rows, ds_arena *arena,
                     ds_error *err)
{
    size_t row_count = content->table->row_count;
    size_t most = DS_MIN(row_count, ui_keys_count(keys));
    *rows = (ds_selection){ds_new(arena, size_t, most, err), 0};
    if (!rows->rows)
        return false;

    if (content->keyed_by_position) {
        for (size_t i = 0; i < most; i++) {
            uint64_t key = ui_keys_at(keys, i);
            if (key > 0 && key <= row_count)
                rows->rows[rows->count++] = key - 1;
        }
        return true;
    }

    for (size_t row = 0; row < row_count && rows->count < most; row++) {
        if (ui_keys_have(keys, content->keys[row]))
            rows->rows[rows->count++] = row;
    }
    return true;
}

size_t ui_pane_count(const ui_pane *pane)
{
    return pane->content.plot ? pane->content.plot->mark_count : pane->content.rows.count;
}

static ds_selection rows_at(const ui_pane *pane, size_t cursor)
{
    const ui_content *content = &pane->content;
    if (cursor >= ui_pane_count(pane))
        return (ds_selection){0};
    if (content->plot)
        return content->plot->marks[cursor].rows;
    return (ds_selection){content->rows.rows + cursor, 1};
}

size_t ui_pane_row(const ui_pane *pane)
{
    ds_selection rows = rows_at(pane, pane->place.cursor);
    return rows.count ? rows.rows[0] : DS_NONE;
}

void ui_pane_move_to(ui_pane *pane, size_t cursor)
{
    pane->place.cursor = DS_MIN(cursor, DS_MAX(ui_pane_count(pane), 1) - 1);

    size_t row = ui_pane_row(pane);
    pane->place.placed = row != DS_NONE;
    if (pane->place.placed)
        pane->place.key = ui_row_key(&pane->content, row);
}

static bool holds_key(const ui_pane *pane, size_t cursor)
{
    ds_selection rows = rows_at(pane, cursor);
    for (size_t i = 0; i < rows.count; i++)
        if (ui_row_key(&pane->content, rows.rows[i]) == pane->place.key)
            return true;
    return false;
}

/* Where the cursor's row has got to. If it has gone, the cursor stays put. */
static size_t find_row_again(const ui_pane *pane)
{
    const ui_place *place = &pane->place;
    if (!place->placed || holds_key(pane, place->cursor))
        return place->cursor;

    for (size_t i = 0; i < ui_pane_count(pane); i++) {
        if (holds_key(pane, i))
            return i;
    }
    return place->cursor;
}

/* The row stays on the same line of the screen, too. */
static void find_cursor(ui_pane *pane)
{
    ui_place *place = &pane->place;
    size_t line = place->cursor - DS_MIN(place->top, place->cursor);
    ui_pane_move_to(pane, find_row_again(pane));
    place->top = place->cursor - DS_MIN(line, place->cursor);
}

static bool keep_keys(ui_content *content, ds_arena *arena, ds_error *err)
{
    if (content->keyed_by_position)
        return true;

    /* Keys that it has already may be in the old arena. */
    size_t key_bytes = content->table->row_count * sizeof *content->keys;
    if (content->keys)
        content->keys = ds_arena_copy(arena, content->keys, key_bytes, err);
    else
        content->keys = ui_row_keys(content->table, arena, err);
    return content->keys != NULL;
}

static bool arrange_in_new_arena(ui_pane *pane, ds_error *err)
{
    ui_content *content = &pane->content;
    pane->arena = (ds_arena){0};
    if (!keep_keys(content, &pane->arena, err))
        return false;

    if (content->type == &ui_chart_pane)
        return ui_chart_arrange(pane, err);
    return ui_list_arrange(pane, err);
}

bool ui_pane_arrange(ui_pane *pane, ds_error *err)
{
    if (!pane->content.table)
        return true;

    /* A failure leaves the pane as it was. */
    ui_content old_content = pane->content;
    ds_arena old_arena = pane->arena;
    if (!arrange_in_new_arena(pane, err)) {
        ds_arena_free(&pane->arena);
        pane->arena = old_arena;
        pane->content = old_content;
        return false;
    }

    ds_arena_free(&old_arena);
    find_cursor(pane);
    return true;
}

bool ui_pane_change(ui_pane *pane, const ui_place *before, ds_error *err)
{
    if (ui_pane_arrange(pane, err))
        return true;
    pane->place = *before;
    return false;
}

bool ui_pane_move(ui_pane *pane, ui_action action, size_t step)
{
    ui_place *place = &pane->place;
    size_t page = DS_MAX(pane->content.page, 1);

    switch (action) {
    case UI_UP:
        ui_pane_move_to(pane, place->cursor - (place->cursor >= step ? step : 0));
        return true;
    case UI_DOWN:
        ui_pane_move_to(pane, place->cursor + step);
        return true;
    case UI_PAGE_UP:
        place->top -= DS_MIN(page, place->top);
        ui_pane_move_to(pane, place->cursor - DS_MIN(page, place->cursor));
        return true;
    case UI_PAGE_DOWN:
        place->top += page;
        ui_pane_move_to(pane, place->cursor + page);
        return true;
    case UI_FIRST:
        ui_pane_move_to(pane, 0);
        return true;
    case UI_LAST:
        ui_pane_move_to(pane, DS_NONE);
        return true;
    default:
        return false;
    }
}

size_t ui_pane_search(ui_pane *pane, const char *words, size_t from, bool backwards)
{
    size_t count = ui_pane_count(pane);
    if (!count)
        return 0;

    ds_arena scratch = {0};
    ds_error no_memory; /* then nothing is found */
    const bool *has_words =
        ds_search_rows(ds_search_for(words, &scratch), pane->content.table, &scratch, &no_memory);

    size_t found = 0;
    for (size_t i = 0; has_words && i < count; i++) {
        size_t cursor = (from + (backwards ? count - i : i)) % count;
        ds_selection rows = rows_at(pane, cursor);
        if (rows.count != 1 || !has_words[rows.rows[0]])
            continue;

        if (!found)
            ui_pane_move_to(pane, cursor);
        found++;
    }

    ds_arena_free(&scratch);
    return found;
}
