/* The first pass over a matrix as text: its header, and what each column holds. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "format/array/text.h"

enum {
    HEADING_LIMIT = 50,
    TELLING_TEXTS = 32, /* so many, with no number among them, settle what a column is */
};

#define VECTOR_PUNCTUATION " \t\r\n,[]{}"

typedef struct {
    ds_text_table *table;
    ds_rows *reader;
    ds_row row;
    bool squares;
    bool numbers_can_head; /* false once such a row has turned out to hold values */
    const char **header;
    size_t header_width; /* 0 without a header */
    size_t header_cells; /* with the empty ones at its end */
    size_t room;         /* in the table's columns */
} survey;

static bool is_number(const char *cell)
{
    double value = 0;
    return ds_cell_number(cell, &value);
}

static bool is_whole(const char *cell)
{
    uint64_t value = 0;
    return ds_parse_count(cell, &value);
}

static bool is_text(const char *cell)
{
    return !is_number(cell) && !ds_cell_is_missing(cell);
}

size_t ds_text_used_width(const ds_row *row, size_t least)
{
    size_t width = row->count;
    while (width > least && !*row->cells[width - 1])
        width--;
    return width;
}

size_t ds_text_parse_vector(const char *cell, double *values, size_t room)
{
    size_t length = strlen(cell);
    if (length < 2 || !strchr("[{", cell[0]) || !strchr("]}", cell[length - 1]))
        return 0;

    size_t count = 0;
    for (cell += strspn(cell, VECTOR_PUNCTUATION); *cell; cell += strspn(cell, VECTOR_PUNCTUATION)) {
        char *end = NULL;
        double value = strtod(cell, &end);
        if (end == cell || !strchr(VECTOR_PUNCTUATION, *end))
            return 0;
        if (count < room)
            values[count] = value;
        count++;
        cell = end;
    }
    return count;
}

/* pandas heads its columns 0, 1, 2 and so on, or with other whole numbers after an empty cell. */
static bool is_numbered_header(const ds_row *row, size_t width)
{
    bool has_index = !*row->cells[0];
    size_t start = 0;
    while (start < width && (is_text(row->cells[start]) || (has_index && !*row->cells[start])))
        start++;
    size_t end = width;
    while (end > start && is_text(row->cells[end - 1]))
        end--;

    uint64_t first = 0;
    for (size_t i = start; i < end; i++) {
        uint64_t number = 0;
        if (!ds_parse_count(row->cells[i], &number))
            return false;
        if (i == start)
            first = number;
        if (!has_index && (first > 1 || number != first + i - start))
            return false;
    }
    return has_index || end - start >= 2;
}

static bool is_heading(const survey *pass)
{
    const ds_row *row = &pass->row;
    size_t width = ds_text_used_width(row, 1);
    size_t numbers = 0;
    size_t texts = 0;
    for (size_t i = 0; i < width; i++) {
        if (ds_text_parse_vector(row->cells[i], NULL, 0))
            return false;
        numbers += is_number(row->cells[i]);
        texts += is_text(row->cells[i]);
    }

    bool is_under_header = pass->header_width > 1 && pass->header_width + 1 >= width;
    /* A triangle's first row may have nothing but its name and labels. */
    if (pass->squares && is_under_header && 2 * texts < pass->header_width)
        return false;
    if (texts && !numbers)
        return true;
    if (is_under_header)
        return false;
    return numbers < texts || (pass->numbers_can_head && is_numbered_header(row, width));
}

static bool keep_header(survey *pass, const ds_row *row, ds_error *err)
{
    ds_arena *arena = &pass->table->container->arena;
    pass->header_width = ds_text_used_width(row, 1);
    pass->header_cells = row->count;
    pass->header = ds_new(arena, const char *, row->count, err);
    if (!pass->header)
        return false;

    for (size_t i = 0; i < row->count; i++) {
        pass->header[i] = ds_arena_text(arena, row->cells[i], err);
        if (!pass->header[i])
            return false;
    }
    return true;
}

/* Leaves pass->row at the first row of values. */
static bool skip_headings(survey *pass, ds_error *err)
{
    ds_text_table *table = pass->table;
    for (; table->heading_rows <= HEADING_LIMIT; table->heading_rows++) {
        if (!ds_rows_next(pass->reader, &pass->row, err))
            return false;
        if (!pass->row.count)
            break;

        /* numpy.savetxt writes its header as a comment. */
        const ds_row *comment = table->heading_rows ? NULL : ds_rows_comment(pass->reader);
        if (comment && !keep_header(pass, comment, err))
            return false;

        if (!is_heading(pass))
            return true;
        if (!keep_header(pass, &pass->row, err))
            return false;
    }
    return ds_fail(err, "%s is text, but no matrix: it does not start with rows of numbers",
                   table->container->name);
}

/* R's write.table has no heading for its row names. */
static bool lacks_first_heading(const survey *pass)
{
    if (pass->header_width < 2)
        return false;
    if (pass->squares && *pass->header[0] && is_text(pass->row.cells[0]))
        return !strcmp(pass->header[0], pass->row.cells[0]) || pass->header_width + 1 == pass->table->width;
    return pass->header_width + 1 == pass->table->width;
}

/* The rows of a triangle differ in length. */
static bool widen(survey *pass, size_t width, ds_error *err)
{
    ds_text_table *table = pass->table;
    if (width > pass->room) {
        size_t room = DS_MAX(width, 2 * pass->room);
        ds_text_column *columns = ds_new(&table->container->arena, ds_text_column, room, err);
        if (!columns)
            return false;
        if (pass->room)
            memcpy(columns, table->columns, pass->room * sizeof *columns);
        table->columns = columns;
        pass->room = room;
    }

    table->width = DS_MAX(table->width, width);
    return true;
}

static bool start_columns(survey *pass, ds_error *err)
{
    ds_text_table *table = pass->table;
    const ds_row *row = &pass->row;
    table->first_line = row->line;
    table->width = ds_text_used_width(row, pass->header_width);

    bool ends_with_empty_heading =
        pass->header_width > 1 && pass->header_width + 1 == table->width && pass->header_cells == row->count;
    if (ends_with_empty_heading)
        pass->header_width++;

    size_t unheaded = lacks_first_heading(pass);
    if (unheaded && is_number(row->cells[0]) && !is_whole(row->cells[0]))
        return ds_fail(err,
                       "%s, line %zu: the line above has one cell fewer, so it is a title, or '%.60s' is a "
                       "row's name; remove the title, or the names",
                       table->container->name, row->line, row->cells[0]);

    size_t headed_width = pass->header_width + unheaded;
    bool is_triangle = pass->squares && pass->header_width > 1 && headed_width > table->width;
    if (!widen(pass, is_triangle ? headed_width : table->width, err))
        return false;

    for (size_t i = 0; pass->header && headed_width == table->width && i < table->width; i++)
        table->columns[i].heading = i < unheaded ? "" : pass->header[i - unheaded];
    for (size_t i = 0; i < DS_MIN(row->count, table->width); i++)
        table->columns[i].vector_length = ds_text_parse_vector(row->cells[i], NULL, 0);
    return true;
}

static bool is_settled(const ds_text_column *column)
{
    if (column->texts)
        return column->texts >= TELLING_TEXTS && !column->numbers;
    return column->has_fractions;
}

static void observe(ds_text_column *column, const char *cell, size_t row)
{
    double value = 0;
    if (!ds_cell_number(cell, &value)) {
        column->texts += !ds_cell_is_missing(cell);
        return;
    }
    if (!isfinite(value))
        return;

    if (!column->numbers)
        column->first_number = value;
    column->numbers++;
    column->varies |= value != column->first_number;
    column->has_fractions |= value != floor(value);
    for (size_t base = 0; base < DS_COUNT(column->counting); base++)
        column->counting[base] += value == (double)(row + base);
}

/* Returns whether any column may still turn out otherwise. */
static bool observe_row(ds_text_table *table, const ds_row *row)
{
    bool open = false;
    for (size_t i = 0; i < DS_MIN(row->count, table->width); i++) {
        if (is_settled(&table->columns[i]))
            continue;
        observe(&table->columns[i], row->cells[i], table->rows);
        open = true;
    }

    table->rows++;
    return open;
}

static bool observe_rows(survey *pass, ds_error *err)
{
    while (pass->row.count && pass->table->rows < DS_ARRAY_ROW_LIMIT) {
        if (pass->squares && !widen(pass, ds_text_used_width(&pass->row, 1), err))
            return false;
        bool open = observe_row(pass->table, &pass->row);
        if (!open && !pass->squares)
            break;

        /* The second pass meets the same fault, and reports it. */
        ds_error ignored;
        if (!ds_rows_next(pass->reader, &pass->row, &ignored))
            break;
    }
    return true;
}

static bool open_at_values(survey *pass, ds_error *err)
{
    ds_rows_close(pass->reader);
    pass->table->heading_rows = 0;
    pass->header = NULL;
    pass->header_width = 0;
    pass->header_cells = 0;

    pass->reader = ds_rows_open(pass->table->container->source, err);
    return pass->reader && skip_headings(pass, err);
}

/* ",1,2,3" heads a table whose rows have names, but starts a triangle if the next row is blank there too. */
static bool header_is_row_of_triangle(const survey *pass)
{
    if (!pass->squares || pass->header_width < 2)
        return false;
    return !*pass->header[0] && is_number(pass->header[1]) && !*pass->row.cells[0];
}

static bool run(survey *pass, ds_error *err)
{
    if (!open_at_values(pass, err))
        return false;
    if (header_is_row_of_triangle(pass)) {
        pass->numbers_can_head = false;
        if (!open_at_values(pass, err))
            return false;
    }
    return start_columns(pass, err) && observe_rows(pass, err);
}

bool ds_text_survey(ds_text_table *table, ds_error *err)
{
    survey pass = {.table = table,
                   .squares = table->container->options->purpose == DS_FOR_SQUARES,
                   .numbers_can_head = true};
    bool ok = run(&pass, err);
    ds_rows_close(pass.reader);
    return ok;
}
