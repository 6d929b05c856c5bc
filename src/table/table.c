#include "table/table.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"

enum { FIRST_ROWS = 16, TEXT_BLOCK = 4096 };

const char ds_unclear[] = "";

static void *allocate(ds_table *table, size_t count, size_t size)
{
    ds_error ignored;
    void *memory = table->failed ? NULL : ds_arena_alloc(table->arena, count, size, &ignored);
    table->failed = !memory;
    return memory;
}

static const char *keep_text(ds_table *table, const char *text)
{
    if (!text || !*text)
        return "";

    size_t size = strlen(text) + 1;
    if (size > table->spare_size) {
        char *block = allocate(table, DS_MAX(size, TEXT_BLOCK), 1);
        if (!block)
            return "";
        table->spare_text = block;
        table->spare_size = DS_MAX(size, TEXT_BLOCK);
    }

    char *copy = memcpy(table->spare_text, text, size);
    table->spare_text += size;
    table->spare_size -= size;
    return copy;
}

static ds_cell missing_cell(ds_column_type type)
{
    return type == DS_COLUMN_TEXT ? (ds_cell){.text = ""} : (ds_cell){.number = NAN};
}

ds_table *ds_table_new(ds_arena *arena, const ds_column *columns, size_t count, ds_error *err)
{
    ds_table *table = ds_one(arena, ds_table);
    table->arena = arena;
    for (size_t i = 0; i < count; i++)
        ds_table_add_column(table, &columns[i]);
    return ds_table_check(table, err) ? table : NULL;
}

bool ds_table_check(const ds_table *table, ds_error *err)
{
    if (table->failed)
        return ds_fail(err, "out of memory for a table of %zu rows", table->row_count);
    return true;
}

size_t ds_table_add_column(ds_table *table, const ds_column *column)
{
    ds_cell *cells = allocate(table, table->row_capacity, sizeof *cells);
    if (!cells)
        return DS_NONE;
    for (size_t row = 0; row < table->row_count; row++)
        cells[row] = missing_cell(column->type);

    ds_column copy = *column;
    copy.name = keep_text(table, column->name);
    copy.help = keep_text(table, column->help);

    size_t index = table->column_count;
    table->cells = ds_small_grow(table->arena, table->cells, index, sizeof *table->cells);
    table->cells[index] = cells;
    ds_append(table->arena, table->columns, table->column_count, copy);
    return index;
}

void ds_table_reserve(ds_table *table, size_t rows)
{
    if (rows <= table->row_capacity)
        return;

    for (size_t column = 0; column < table->column_count; column++) {
        ds_cell *larger = allocate(table, rows, sizeof *larger);
        if (!larger)
            return;
        table->cells[column] = memcpy(larger, table->cells[column], table->row_count * sizeof *larger);
    }
    table->row_capacity = rows;
}

size_t ds_table_add_rows(ds_table *table, size_t count)
{
    size_t first = table->row_count, end = first + count;
    if (end > table->row_capacity)
        ds_table_reserve(table, DS_MAX(end, DS_MAX(2 * table->row_capacity, FIRST_ROWS)));
    if (table->failed)
        return DS_NONE;

    for (size_t column = 0; column < table->column_count; column++) {
        ds_cell missing = missing_cell(table->columns[column].type);
        ds_cell *cells = table->cells[column];
        for (size_t row = first; row < end; row++)
            cells[row] = missing;
    }

    table->row_count = end;
    table->next_column = 0;
    return first;
}

size_t ds_table_add_row(ds_table *table)
{
    return ds_table_add_rows(table, 1);
}

void ds_table_put_number(ds_table *table, double number)
{
    ds_table_set_number(table, table->row_count - 1, table->next_column++, number);
}

void ds_table_put_text(ds_table *table, const char *text)
{
    ds_table_set_text(table, table->row_count - 1, table->next_column++, text);
}

static bool has_cell(const ds_table *table, size_t row, size_t column, bool text)
{
    return row < table->row_count && column < table->column_count &&
           (table->columns[column].type == DS_COLUMN_TEXT) == text;
}

void ds_table_set_number(ds_table *table, size_t row, size_t column, double number)
{
    if (!table->failed && has_cell(table, row, column, false))
        table->cells[column][row].number = isfinite(number) ? number : NAN;
}

void ds_table_set_text(ds_table *table, size_t row, size_t column, const char *text)
{
    if (table->failed || !has_cell(table, row, column, true))
        return;

    ds_cell *cells = table->cells[column];
    if (text == ds_unclear) {
        cells[row].text = text;
        return;
    }

    /* A model's name and metadata repeat down all its dimensions: one copy serves them. */
    bool repeats = text && *text && row && !strcmp(cells[row - 1].text, text);
    cells[row].text = repeats ? cells[row - 1].text : keep_text(table, text);
}

void ds_table_copy_cell(ds_table *table, size_t row, size_t column, const ds_table *from, size_t from_row,
                        size_t from_column)
{
    ds_table_set_number(table, row, column, ds_table_number(from, from_row, from_column));
    ds_table_set_text(table, row, column, ds_table_text(from, from_row, from_column));
}

double ds_table_number(const ds_table *table, size_t row, size_t column)
{
    return has_cell(table, row, column, false) ? table->cells[column][row].number : NAN;
}

const char *ds_table_text(const ds_table *table, size_t row, size_t column)
{
    return has_cell(table, row, column, true) ? table->cells[column][row].text : "";
}

bool ds_table_is_missing(const ds_table *table, size_t row, size_t column)
{
    return isnan(ds_table_number(table, row, column)) && !*ds_table_text(table, row, column);
}

static void show_number(ds_buffer *out, const ds_column *column, double number)
{
    bool is_integer = column->type == DS_COLUMN_INTEGER;
    int decimals = is_integer ? 0 : column->digits;
    bool has_fixed_decimals = is_integer || decimals || fabs(number) >= 1000;
    if (!has_fixed_decimals || fabs(number) >= 1e15) {
        ds_buffer_format(out, "%.4g", number + 0.0); /* the sum turns -0 into 0 */
        return;
    }

    bool rounds_to_zero = fabs(number) * pow(10, decimals) < 0.5;
    ds_buffer_format(out, "%.*f", decimals, rounds_to_zero ? 0 : number);
}

void ds_table_show(ds_buffer *out, const ds_table *table, size_t row, size_t column)
{
    double number = ds_table_number(table, row, column);
    const char *text = ds_table_text(table, row, column);

    if (text == ds_unclear)
        ds_buffer_text(out, DS_UNCLEAR_WORD);
    else if (isnan(number))
        ds_text_printable(out, text);
    else
        show_number(out, &table->columns[column], number);
}

size_t ds_table_find(const ds_table *table, const char *name)
{
    for (size_t column = 0; column < table->column_count; column++) {
        if (!strcmp(table->columns[column].name, name))
            return column;
    }

    for (size_t column = 0; column < table->column_count; column++) {
        if (ds_same_word(table->columns[column].name, name))
            return column;
    }
    return DS_NONE;
}

/* Lists the columns that start with `prefix`, and returns how many there are. */
static size_t list_columns(ds_buffer *out, const ds_table *table, const char *prefix, size_t *last)
{
    size_t count = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        if (!ds_word_starts(table->columns[column].name, prefix))
            continue;
        ds_buffer_format(out, "%s%s", count ? ", " : "", table->columns[column].name);
        *last = column;
        count++;
    }
    return count;
}

bool ds_table_require(const ds_table *table, const char *name, size_t *column, ds_error *err)
{
    *column = ds_table_find(table, name);
    if (*column != DS_NONE)
        return true;

    ds_buffer list = {0};
    size_t last = DS_NONE;
    size_t count = *name ? list_columns(&list, table, name, &last) : 0;
    if (count == 1) {
        *column = last;
    } else if (count > 1) {
        ds_error_set(err, DS_USAGE, "'%s' could be any of the columns %s", name, ds_buffer_string(&list));
    } else {
        list_columns(&list, table, "", &last);
        ds_error_set(err, DS_USAGE, "no column '%.100s'; the columns are %s", name, ds_buffer_string(&list));
    }

    ds_buffer_free(&list);
    return count == 1;
}

size_t ds_table_find_row(const ds_table *table, size_t column, const char *text)
{
    for (size_t row = 0; has_cell(table, row, column, true); row++)
        if (ds_same_name(table->cells[column][row].text, text))
            return row;
    return DS_NONE;
}

static bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool is_no_break_space(const char *text)
{
    return text[0] == '\xC2' && text[1] == '\xA0';
}

char *ds_cell_trim(char *text)
{
    while (is_blank(*text) || is_no_break_space(text))
        text += is_blank(*text) ? 1 : 2;

    char *end = text + strlen(text);
    while (end > text && (is_blank(end[-1]) || (end > text + 1 && is_no_break_space(end - 2))))
        end -= is_blank(end[-1]) ? 1 : 2;
    *end = '\0';
    return text;
}
