/* The second pass over a matrix as text: the values go to a temporary file, and the other columns to lists.
 */
#include "format/array/text.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "base/text.h"

enum {
    LIST_LIMIT = 64,
    /* A file that fails after so many good rows, and is that wide or is cut short, was meant as a matrix. */
    LEAST_TELLING_ROWS = 10,
    LEAST_TELLING_COLUMNS = 17,
};

typedef struct {
    size_t column;
    const char **items;
} left_column;

typedef struct {
    ds_text_table *table;
    ds_container *container;
    ds_rows *reader;
    ds_row row;

    size_t rows, columns;
    double *values; /* of one row */
    ds_source *parsed;
    left_column left[LIST_LIMIT];
    size_t left_count;

    char decimal_mark; /* 0 until one is met */
    bool mark_is_sure; /* some number could not have it as a separator of thousands */
} text_matrix;

static bool plan_rows(text_matrix *matrix, ds_error *err)
{
    const ds_text_table *table = matrix->table;
    for (size_t i = 0; i < table->width; i++) {
        const ds_text_column *column = &table->columns[i];
        bool could_name = ds_text_column_is_text(column) || !column->has_fractions;
        if (column->holds_values)
            matrix->columns += DS_MAX(column->vector_length, 1);
        else if (could_name && !column->vector_length && matrix->left_count < LIST_LIMIT)
            matrix->left[matrix->left_count++].column = i;
    }

    matrix->values = ds_new(&matrix->container->arena, double, matrix->columns, err);
    if (!matrix->values)
        return false;
    matrix->parsed = ds_source_temporary(matrix->container->name, err);
    return matrix->parsed != NULL;
}

/* The rows of a triangle may end early. */
static const char *cell_at(const ds_row *row, size_t column)
{
    return column < row->count ? row->cells[column] : "";
}

static bool check_marks(text_matrix *matrix, const char *cell, ds_error *err)
{
    const char *mark = NULL;
    for (const char *at = strpbrk(cell, ".,"); at; at = strpbrk(at + 1, ".,"))
        mark = at;
    if (!mark)
        return true;

    if (strchr(cell, *mark) != mark)
        return ds_fail(err, "'%.60s' has thousands separators; save it without them", cell);
    if (!matrix->decimal_mark)
        matrix->decimal_mark = *mark;
    if (*mark != matrix->decimal_mark)
        return ds_fail(err,
                       "'%.60s' has '%c' where earlier numbers have '%c'; save it with one decimal mark, and "
                       "without thousands separators",
                       cell, *mark, matrix->decimal_mark);

    if (!matrix->mark_is_sure)
        matrix->mark_is_sure = !ds_cell_is_doubtful(cell);
    return true;
}

static bool parse_cell(text_matrix *matrix, size_t column, double *values, ds_error *err)
{
    const char *cell = cell_at(&matrix->row, column);
    size_t length = matrix->table->columns[column].vector_length;
    if (length) {
        if (ds_text_parse_vector(cell, values, length) != length)
            return ds_fail(err, "'%.40s' is not a vector of %zu numbers, as the first is", cell, length);
        return true;
    }

    if (ds_cell_number(cell, values))
        return check_marks(matrix, cell, err);
    *values = NAN;
    if (!ds_cell_is_missing(cell))
        return ds_fail(err, "'%.60s' is not a number", cell);
    return true;
}

static bool check_width(const text_matrix *matrix, ds_error *err)
{
    const ds_text_table *table = matrix->table;
    size_t width = ds_text_used_width(&matrix->row, table->width);
    bool may_be_short = matrix->container->options->purpose == DS_FOR_SQUARES;
    if (width == table->width || (may_be_short && width < table->width))
        return true;

    return ds_fail(err, "%s, line %zu: it has %zu cells, but line %zu has %zu%s", matrix->container->name,
                   matrix->row.line, width, table->first_line, table->width,
                   width < table->width ? "; is the file cut off?" : "");
}

static bool keep_left_cells(text_matrix *matrix, ds_error *err)
{
    ds_arena *arena = &matrix->container->arena;
    for (left_column *left = matrix->left; left < matrix->left + matrix->left_count; left++) {
        left->items = ds_arena_grow(arena, left->items, matrix->rows, sizeof *left->items, err);
        if (!left->items)
            return false;

        char *cell = ds_arena_text(arena, cell_at(&matrix->row, left->column), err);
        if (!cell)
            return false;
        left->items[matrix->rows] = cell;

        /* numpy.savetxt writes the id 500 as 5.000e+02. */
        double number = 0;
        bool is_respelled = !matrix->table->columns[left->column].texts && strpbrk(cell, ".,");
        if (is_respelled && ds_cell_number(cell, &number))
            left->items[matrix->rows] = ds_arena_format(arena, err, "%.0f", number);
        if (!left->items[matrix->rows])
            return false;
    }
    return true;
}

static bool add_row(text_matrix *matrix, ds_error *err)
{
    const ds_text_table *table = matrix->table;
    const char *name = matrix->container->name;
    if (!check_width(matrix, err))
        return false;
    if (matrix->rows == DS_ARRAY_ROW_LIMIT)
        return ds_fail(err, "%s is past the limit of %s rows", name, ds_count_text(DS_ARRAY_ROW_LIMIT).text);

    double *next = matrix->values;
    for (size_t i = 0; i < table->width; i++) {
        if (!table->columns[i].holds_values)
            continue;
        if (!parse_cell(matrix, i, next, err))
            return ds_fail_in(err, "%s, line %zu, column %zu", name, matrix->row.line, i + 1);
        next += DS_MAX(table->columns[i].vector_length, 1);
    }
    if (!keep_left_cells(matrix, err))
        return false;

    matrix->rows++;
    return ds_source_append(matrix->parsed, matrix->values, matrix->columns * sizeof *matrix->values, err);
}

static bool check_decimal_mark(const text_matrix *matrix, ds_error *err)
{
    char mark = matrix->decimal_mark;
    if (!mark || matrix->mark_is_sure || mark == ds_rows_usual_mark(matrix->reader))
        return true;

    return ds_fail(err,
                   "%s has numbers like 1%c234, which may have decimals or thousands; save it without "
                   "thousands separators, and with another count of decimals than three",
                   matrix->container->name, mark);
}

static bool add_rows(text_matrix *matrix, ds_error *err)
{
    for (size_t index = 0;; index++) {
        if (!ds_rows_next(matrix->reader, &matrix->row, err)) {
            matrix->row.count = 0;
            return false;
        }
        if (!matrix->row.count)
            return check_decimal_mark(matrix, err);
        if (index >= matrix->table->heading_rows && !add_row(matrix, err))
            return false;
    }
}

/* After a failure at the current row. */
static bool is_broken_matrix(const text_matrix *matrix)
{
    if (matrix->rows < LEAST_TELLING_ROWS)
        return false;
    if (matrix->columns >= LEAST_TELLING_COLUMNS)
        return true;

    const ds_row *row = &matrix->row;
    double number = 0;
    bool is_short = row->count && row->count < matrix->table->width;
    return is_short && (!matrix->table->columns[0].holds_values || ds_cell_number(row->cells[0], &number));
}

static bool parse(text_matrix *matrix, ds_error *err)
{
    matrix->reader = ds_rows_open(matrix->container->source, err);
    bool ok = matrix->reader && plan_rows(matrix, err) && add_rows(matrix, err);

    /* A folder's import passes over notes and tables, but must not pass over this. */
    if (!ok && is_broken_matrix(matrix))
        err->kind = DS_DAMAGED;
    ds_rows_close(matrix->reader);
    return ok;
}

static bool list_headings(const text_matrix *matrix, ds_names *headings, ds_error *err)
{
    const ds_text_table *table = matrix->table;
    const char **items = ds_new(&matrix->container->arena, const char *, table->width, err);
    if (!items)
        return false;

    size_t count = 0;
    for (size_t i = 0; i < table->width; i++)
        if (table->columns[i].holds_values && table->columns[i].heading)
            items[count++] = table->columns[i].heading;

    if (count == matrix->columns)
        *headings = (ds_names){.items = items, .count = count, .origin = matrix->container->name};
    return true;
}

static bool describe_margins(const text_matrix *matrix, ds_error *err)
{
    ds_container *container = matrix->container;
    ds_table_margins *margins = ds_one(&container->arena, ds_table_margins);
    container->margins = margins;
    margins->column_use = ds_text_column_use(matrix->table);

    for (const left_column *left = matrix->left; left < matrix->left + matrix->left_count; left++) {
        const char *title = ds_text_column_title(matrix->table, left->column);
        const char *heading = matrix->table->columns[left->column].heading;
        ds_names names = {.items = left->items, .count = matrix->rows};
        names.origin = ds_format(&container->arena, "%s of %s", title, container->name);

        ds_array_list list = ds_array_list_of_names(heading ? heading : "", &names);
        ds_append(&container->arena, margins->left.items, margins->left.count, list);
    }
    return list_headings(matrix, &margins->headings, err);
}

static bool list(ds_container *container, ds_error *err)
{
    ds_text_table table = {.container = container};
    if (!ds_text_survey(&table, err) || !ds_text_judge_columns(&table, err))
        return false;

    text_matrix matrix = {.table = &table, .container = container};
    bool parsed = parse(&matrix, err);
    ds_source_close(container->source);
    container->source = matrix.parsed;
    if (!parsed || !describe_margins(&matrix, err))
        return false;

    ds_array_member *member = ds_container_add(container, "", err);
    if (!member)
        return false;
    member->layout = (ds_layout){.type = DS_FLOAT64, .axes = 2, .shape = {matrix.rows, matrix.columns}};
    return true;
}

const ds_reader ds_text_reader = {.list = list};
