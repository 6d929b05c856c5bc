/* A table's rows in another order, or only some of them. */
#include <math.h>
#include <string.h>

#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"
#include "format/sheet/private.h"
#include "table/query.h"

static const char **pick(const char **cells, const size_t *rows, size_t count, ds_arena *arena, ds_error *err)
{
    const char **picked = ds_new(arena, const char *, count, err);
    for (size_t i = 0; picked && i < count; i++)
        picked[i] = cells[rows[i]];
    return picked;
}

const ds_sheet *ds_sheet_of_rows(const ds_sheet *sheet, const size_t *rows, size_t count, ds_arena *arena,
                                 ds_error *err)
{
    ds_sheet *copy = ds_one(arena, ds_sheet);
    *copy = *sheet;
    copy->row_count = count;
    copy->cells = ds_few(arena, const char **, sheet->column_count);
    copy->typed = ds_few(arena, const char **, sheet->column_count);

    copy->lines = ds_new(arena, size_t, count, err);
    if (!copy->lines)
        return NULL;
    for (size_t i = 0; i < count; i++)
        copy->lines[i] = sheet->lines[rows[i]];

    for (size_t column = 0; column < sheet->column_count; column++) {
        copy->cells[column] = pick(sheet->cells[column], rows, count, arena, err);
        copy->typed[column] = pick(sheet->typed[column], rows, count, arena, err);
        if (!copy->cells[column] || !copy->typed[column])
            return NULL;
    }
    return copy;
}

/* The row at each position, within `slots`; NULL unless the column numbers all rows from 0 or 1. */
static const size_t *find_order(const ds_sheet *sheet, size_t column, size_t *slots)
{
    size_t count = sheet->row_count;
    for (size_t position = 0; position <= count; position++)
        slots[position] = DS_NONE;

    for (size_t row = 0; row < count; row++) {
        uint64_t position = 0;
        if (!ds_parse_count(ds_sheet_text(sheet, row, column), &position))
            return NULL;
        if (position > count || slots[position] != DS_NONE)
            return NULL;
        slots[position] = row;
    }

    if (slots[count] == DS_NONE)
        return slots;
    return slots[0] == DS_NONE ? slots + 1 : NULL;
}

static bool is_as_it_stands(const size_t *order, size_t count)
{
    for (size_t position = 0; position < count; position++)
        if (order[position] != position)
            return false;
    return true;
}

const ds_sheet *ds_sheet_in_order(const ds_sheet *sheet, const char *names, const ds_progress *progress,
                                  ds_arena *arena, ds_error *err)
{
    size_t column = sheet ? ds_sheet_find(sheet, names) : DS_NONE;
    if (column == DS_NONE)
        return sheet;

    size_t *slots = ds_new(arena, size_t, sheet->row_count + 1, err);
    if (!slots)
        return NULL;
    const size_t *order = find_order(sheet, column, slots);
    if (!order || is_as_it_stands(order, sheet->row_count))
        return sheet;

    ds_note(progress, "%s is read in the order of its column '%s'", sheet->name, sheet->header[column]);
    return ds_sheet_of_rows(sheet, order, sheet->row_count, arena, err);
}

static bool holds_numbers(const ds_sheet *sheet, size_t column)
{
    for (size_t row = 0; row < sheet->row_count; row++) {
        const char *cell = sheet->cells[column][row];
        if (*cell && !ds_parse_number(cell, &(double){0}))
            return false;
    }
    return true;
}

static ds_table *as_table(const ds_sheet *sheet, ds_arena *arena, ds_error *err)
{
    ds_column *columns = ds_few(arena, ds_column, sheet->column_count);
    for (size_t column = 0; column < sheet->column_count; column++) {
        columns[column].name = sheet->header[column];
        columns[column].type = holds_numbers(sheet, column) ? DS_COLUMN_NUMBER : DS_COLUMN_TEXT;
    }
    ds_table *table = ds_table_new(arena, columns, sheet->column_count, err);
    if (!table)
        return NULL;

    for (size_t row = 0; row < sheet->row_count; row++) {
        ds_table_add_row(table);
        for (size_t column = 0; column < sheet->column_count; column++) {
            const char *cell = sheet->cells[column][row];
            double number = NAN;
            if (columns[column].type == DS_COLUMN_TEXT)
                ds_table_set_text(table, row, column, ds_cell_as_group(cell));
            else if (ds_parse_number(cell, &number))
                ds_table_set_number(table, row, column, number);
        }
    }
    return ds_table_check(table, err) ? table : NULL;
}

static const ds_sheet *keep_matching(const ds_sheet *sheet, const char *expression, ds_arena *scratch,
                                     ds_arena *arena, ds_error *err)
{
    const ds_table *table = as_table(sheet, scratch, err);
    ds_selection chosen;
    if (!table || !ds_select(&chosen, table, expression, NULL, scratch, err))
        return NULL;

    if (!chosen.count) {
        ds_error_set(err, DS_FAILURE, "%s has no row where %s", sheet->name, expression);
        return NULL;
    }
    return ds_sheet_of_rows(sheet, chosen.rows, chosen.count, arena, err);
}

const ds_sheet *ds_sheet_where(const ds_sheet *sheet, const char *expression, ds_arena *arena, ds_error *err)
{
    if (!expression)
        return sheet;

    ds_arena scratch = {0};
    const ds_sheet *chosen = keep_matching(sheet, expression, &scratch, arena, err);
    ds_arena_free(&scratch);
    return chosen;
}

static void add_expression_word(ds_buffer *out, const char *text)
{
    if (ds_text_is_name(text)) {
        ds_buffer_text(out, text);
        return;
    }

    ds_buffer_text(out, "\"");
    for (; *text; text++)
        ds_buffer_add(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    ds_buffer_text(out, "\"");
}

static size_t count_rows_like(const ds_sheet *sheet, size_t column, size_t like)
{
    size_t count = 0;
    for (size_t row = 0; row < sheet->row_count; row++)
        if (ds_same_word(sheet->cells[column][row], sheet->cells[column][like]))
            count++;
    return count;
}

const char *ds_sheet_test_between(const ds_sheet *sheet, size_t kept, size_t dropped, ds_arena *arena)
{
    size_t best = DS_NONE, most = 1;
    for (size_t column = 0; column < sheet->column_count; column++) {
        const char *value = sheet->cells[column][kept];
        if (!*sheet->header[column] || ds_cell_is_missing(value))
            continue;
        if (ds_same_word(value, sheet->cells[column][dropped]))
            continue;

        size_t count = count_rows_like(sheet, column, kept);
        if (count > most) {
            most = count;
            best = column;
        }
    }
    if (best == DS_NONE)
        return NULL;

    ds_buffer test = {0}, word = {0};
    add_expression_word(&test, sheet->header[best]);
    ds_buffer_text(&test, " = ");
    add_expression_word(&test, sheet->cells[best][kept]);
    ds_text_shell_word(&word, ds_buffer_string(&test));

    const char *copy = ds_copy_text(arena, ds_buffer_string(&word));
    ds_buffer_free(&test);
    ds_buffer_free(&word);
    return copy;
}
