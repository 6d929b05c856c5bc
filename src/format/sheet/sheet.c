/* A whole table: the rows below a grid's header, checked against it. */
#include <stdlib.h>
#include <string.h>

#include "base/small.h"
#include "base/unicode.h"
#include "format/sheet/private.h"

typedef struct {
    const ds_grid *grid;
    ds_header header;
    ds_sheet *sheet;
    size_t *rows; /* of the grid, for each of the sheet's */
    ds_arena *arena;
} builder;

static bool repeats_header(const builder *b, size_t row)
{
    const ds_grid *grid = b->grid;
    size_t header = b->header.row;
    if (header == DS_NONE || grid->shapes[row].extent != grid->shapes[header].extent)
        return false;

    for (size_t column = 0; column < grid->shapes[row].extent; column++)
        if (strcmp(ds_table_text(grid->cells, row, column), ds_table_text(grid->cells, header, column)) != 0)
            return false;
    return true;
}

/* A comment, the end of a Markdown block, or the header again where files were joined end to end. */
static bool is_noise(const builder *b, size_t row)
{
    bool is_json = !b->grid->separator;
    if (is_json || (b->grid->holds_texts && b->header.width == 1))
        return false;

    const char *first = ds_table_text(b->grid->cells, row, 0);
    bool stands_alone = b->grid->shapes[row].count == 1 && b->header.width > 1;
    if (stands_alone && (*first == '#' || strcmp(first, "```") == 0))
        return true;
    return repeats_header(b, row);
}

static bool take_rows(builder *b, ds_error *err)
{
    ds_sheet *sheet = b->sheet;
    size_t count = b->grid->cells->row_count;
    b->rows = ds_new(b->arena, size_t, count, err);
    sheet->lines = ds_new(b->arena, size_t, count, err);
    if (!b->rows || !sheet->lines)
        return false;

    for (size_t row = b->header.first_below; row < count; row++) {
        if (is_noise(b, row))
            continue;
        b->rows[sheet->row_count] = row;
        sheet->lines[sheet->row_count] = b->grid->shapes[row].line;
        sheet->row_count++;
    }
    return true;
}

/* A row with more cells than the header has been split in the wrong place, unless all rows just end in a
 * separator. */
static bool check_widths(const builder *b, ds_error *err)
{
    const ds_grid *grid = b->grid;
    size_t width = b->header.width, narrowest = DS_NONE;
    for (size_t i = 0; i < b->sheet->row_count; i++)
        narrowest = DS_MIN(narrowest, grid->shapes[b->rows[i]].count);

    for (size_t i = 0; i < b->sheet->row_count; i++) {
        ds_row_shape shape = grid->shapes[b->rows[i]];
        if (shape.extent <= width && shape.count <= DS_MAX(width, narrowest))
            continue;
        return ds_fail(err,
                       "%s, line %zu: %u cells, but the header on line %zu has %zu; %sput quotes around a "
                       "cell that holds '%c'",
                       grid->name, shape.line, shape.count, b->header.line, width,
                       narrowest > width ? "give each column a heading, or " : "", grid->separator);
    }
    return true;
}

/* Leaves it out if it has neither a heading nor a cell. */
static bool take_column(builder *b, size_t column, ds_error *err)
{
    ds_sheet *sheet = b->sheet;
    const char **cells = ds_new(b->arena, const char *, sheet->row_count, err);
    if (!cells)
        return false;

    bool is_used = *b->header.cells[column];
    for (size_t i = 0; i < sheet->row_count; i++) {
        cells[i] = ds_table_text(b->grid->cells, b->rows[i], column);
        is_used = is_used || *cells[i];
    }
    if (!is_used)
        return true;

    sheet->header[sheet->column_count] = b->header.cells[column];
    sheet->cells[sheet->column_count] = cells;
    sheet->typed[sheet->column_count] = cells;
    sheet->column_count++;
    return true;
}

static bool take_columns(builder *b, ds_error *err)
{
    size_t width = b->grid->cells->column_count;
    b->sheet->header = ds_few(b->arena, const char *, width);
    b->sheet->cells = ds_few(b->arena, const char **, width);
    b->sheet->typed = ds_few(b->arena, const char **, width);

    for (size_t column = 0; column < width; column++)
        if (!take_column(b, column, err))
            return false;
    return true;
}

static int compare_headings(const void *a, const void *b)
{
    return ds_compare_words(*(const char *const *)a, *(const char *const *)b);
}

static bool check_header(const ds_sheet *sheet, ds_arena *arena, ds_error *err)
{
    const char **sorted = ds_few(arena, const char *, sheet->column_count);
    memcpy(sorted, sheet->header, sheet->column_count * sizeof *sorted);
    qsort(sorted, sheet->column_count, sizeof *sorted, compare_headings);

    for (size_t i = 1; i < sheet->column_count; i++)
        if (*sorted[i] && ds_same_word(sorted[i - 1], sorted[i]))
            return ds_fail(err, "%s has two columns named '%.100s'; rename one", sheet->name, sorted[i]);
    return true;
}

ds_sheet *ds_grid_to_sheet(const ds_grid *grid, const char *names, ds_arena *arena, ds_error *err)
{
    if (grid->is_bare_json) {
        ds_error_set(err, DS_FAILURE, "%s: row 1 is not an object; a table in JSON is a list of objects",
                     grid->name);
        return NULL;
    }

    builder b = {.grid = grid, .sheet = ds_one(arena, ds_sheet), .arena = arena};
    b.sheet->name = grid->name;
    b.header = ds_grid_find_header(grid, names, arena);
    if (!take_rows(&b, err) || !check_widths(&b, err))
        return NULL;
    if (!take_columns(&b, err) || !check_header(b.sheet, arena, err))
        return NULL;

    if (!ds_sheet_respell(b.sheet, names, grid->separator, arena, err))
        return NULL;
    return b.sheet;
}

ds_sheet *ds_sheet_load(ds_source *source, const char *names, ds_arena *arena, ds_error *err)
{
    ds_grid grid;
    if (!ds_grid_load(source, names, arena, &grid, err))
        return NULL;
    return ds_grid_to_sheet(&grid, names, arena, err);
}

ds_sheet *ds_sheet_read(const char *path, const char *names, ds_arena *arena, ds_error *err)
{
    ds_source *source = ds_source_open(path, err);
    if (!source)
        return NULL;

    ds_sheet *sheet = ds_sheet_load(source, names, arena, err);
    ds_source_close(source);
    return sheet;
}

const char *ds_sheet_text(const ds_sheet *sheet, size_t row, size_t column)
{
    return column == DS_NONE ? "" : sheet->cells[column][row];
}

const char *ds_sheet_typed(const ds_sheet *sheet, size_t row, size_t column)
{
    return column == DS_NONE ? "" : sheet->typed[column][row];
}

bool ds_sheet_fail_in(const ds_sheet *sheet, size_t row, ds_error *err)
{
    if (sheet->lines[row])
        return ds_fail_in(err, "%s, line %zu", sheet->name, sheet->lines[row]);
    return ds_fail_in(err, "%s, row %zu", sheet->name, row + 1);
}
