/* A table that was sorted in a spreadsheet may still have its first order in a column of numbers. */
#include "base/text.h"
#include "format/sheet/private.h"

/* For each position, its row; NULL in *order unless the column numbers all rows, and not as they stand. */
static bool find_order(const ds_sheet *sheet, size_t column, size_t **order, ds_arena *arena, ds_error *err)
{
    size_t count = sheet->row_count, *at = ds_new(arena, size_t, count + 1, err);
    *order = NULL;
    for (size_t row = 0; at && row < count; row++) {
        uint64_t position = 0;
        if (!ds_parse_count(ds_sheet_text(sheet, row, column), &position) || position > count || at[position])
            return true;
        at[position] = row + 1;
    }
    if (!at || (at[0] && at[count]))
        return at != NULL;
    at += !at[0];
    for (size_t position = 0; position < count; position++)
        if (--at[position] != position)
            *order = at;
    return true;
}

static const char **reordered(const char **cells, const size_t *order, size_t count, ds_arena *arena,
                              ds_error *err)
{
    const char **copy = ds_new(arena, const char *, count, err);
    for (size_t i = 0; copy && i < count; i++)
        copy[i] = cells[order[i]];
    return copy;
}

const ds_sheet *ds_sheet_in_order(const ds_sheet *sheet, const char *names, const ds_progress *progress,
                                  ds_arena *arena, ds_error *err)
{
    size_t column = sheet ? ds_sheet_find(sheet, names) : DS_NONE, *order = NULL;
    if (column != DS_NONE && !find_order(sheet, column, &order, arena, err))
        return NULL;
    if (!order)
        return sheet;
    size_t count = sheet->row_count;
    ds_sheet *sorted = ds_arena_copy(arena, sheet, sizeof *sheet, err);
    if (!sorted || !(sorted->cells = ds_new(arena, const char **, sheet->column_count, err)) ||
        !(sorted->typed = ds_new(arena, const char **, sheet->column_count, err)) ||
        !(sorted->lines = ds_new(arena, size_t, count, err)))
        return NULL;
    for (size_t row = 0; row < count; row++)
        sorted->lines[row] = sheet->lines[order[row]];
    for (size_t c = 0; c < sheet->column_count; c++)
        if (!(sorted->cells[c] = reordered(sheet->cells[c], order, count, arena, err)) ||
            !(sorted->typed[c] = reordered(sheet->typed[c], order, count, arena, err)))
            return NULL;
    ds_note(progress, "%s is read in the order of its column '%s'", sheet->name, sheet->header[column]);
    return sorted;
}
