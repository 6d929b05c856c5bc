/* A matrix as text, parsed once into a temporary file of doubles. Columns at either side may hold names. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "format/array/container.h"
#include "format/sheet.h"

enum { HEADING_LIMIT = 50, SIDE_LIMIT = 16, LEAST_INDEXED_ROWS = 5, LEAST_TELLING_ROWS = 10 };

/* Which columns at one side of a row are not features. */
typedef struct {
    size_t before, after;
} sides;

typedef struct {
    size_t column;
    bool declared; /* by the header, so that its names may be numbers */
    const char **items;
    size_t numbers,
        in_order[2]; /* how many of them are numbers, and are their row counted from 0 or from 1 */
} name_column;

typedef struct {
    ds_container *container;
    ds_rows *reader;
    ds_source *values;
    const char **header;
    size_t header_width;      /* 0 without a header */
    bool skip_index;          /* the first column of numbers is known to count the rows */
    size_t width, first_line; /* of the first row of numbers */
    sides text;
    name_column names[3 * SIDE_LIMIT + 1];
    size_t rows, columns;
    double *row;
    size_t counting[2]; /* in how many rows the first value is the row counted from 0, or from 1 */
    char decimal_mark;  /* 0 until one is met */
    bool mark_is_sure;  /* some number could not have it as a separator of thousands */
} text_matrix;

static bool is_number(const char *cell)
{
    double value = 0;
    return ds_cell_number(cell, &value);
}

static bool is_text(const char *cell)
{
    return !is_number(cell) && !ds_cell_is_missing(cell);
}

static bool heads_classes(const char *cell)
{
    return ds_sheet_match(cell, "label|target|class|class_id|category|category_id") != DS_NONE;
}

static bool heads_names(const char *cell)
{
    /* The first spelling is the empty one. */
    return ds_text_starts(cell, "Unnamed: ") || heads_classes(cell) ||
           ds_sheet_match(
               cell,
               "|index|row|id|image|image_id|name|file|filename|path|filepath|stimulus|trial|run|session") !=
               DS_NONE;
}

static sides measure_sides(const ds_row *row, size_t width, bool (*belongs)(const char *))
{
    sides found = {0, 0};
    while (found.before < DS_MIN(width, SIDE_LIMIT) && belongs(row->cells[found.before]))
        found.before++;
    while (found.after < DS_MIN(width - found.before, SIDE_LIMIT) &&
           belongs(row->cells[width - 1 - found.after]))
        found.after++;
    return found;
}

/* Without the empty cells that a separator at the end of each line makes. */
static size_t used_width(const ds_row *row, size_t least)
{
    size_t width = row->count;
    while (width > least && !*row->cells[width - 1])
        width--;
    return width;
}

/* pandas heads its columns 0, 1, 2 and so on, or with other whole numbers after an empty cell. */
static bool is_numbered_header(const ds_row *row, size_t width)
{
    sides text = measure_sides(row, width, is_text);
    bool indexed = !*row->cells[0];
    uint64_t first = 0, number = 0;
    size_t start = indexed ? measure_sides(row, width, heads_names).before : text.before,
           end = width - text.after;
    for (size_t i = start; i < end; i++) {
        if (!ds_parse_count(row->cells[i], &number))
            return false;
        first = i == start ? number : first;
        if (!indexed && (first > 1 || number != first + i - start))
            return false;
    }
    return indexed || end - start >= 2;
}

static bool is_heading(const text_matrix *matrix, const ds_row *row)
{
    size_t width = used_width(row, 1), numbers = 0, texts = 0;
    for (size_t i = 0; i < width; i++) {
        numbers += is_number(row->cells[i]);
        texts += is_text(row->cells[i]);
    }
    bool under_header = matrix->header_width > 1 && matrix->header_width + 1 >= width;
    return (texts && !numbers) || (!under_header && (numbers < texts || is_numbered_header(row, width)));
}

static bool keep_header(text_matrix *matrix, const ds_row *row, ds_error *err)
{
    ds_arena *arena = &matrix->container->arena;
    matrix->header_width = used_width(row, 1);
    matrix->header = ds_new(arena, const char *, matrix->header_width, err);
    for (size_t i = 0; matrix->header && i < matrix->header_width; i++)
        if (!(matrix->header[i] = ds_arena_text(arena, row->cells[i], err)))
            return false;
    return matrix->header;
}

/* Leaves *row at the first row of numbers. */
static bool skip_headings(text_matrix *matrix, ds_row *row, ds_error *err)
{
    for (size_t count = 0; count <= HEADING_LIMIT; count++) {
        if (!ds_rows_next(matrix->reader, row, err))
            return false;
        if (!row->count)
            break;
        if (!is_heading(matrix, row))
            return true;
        if (!keep_header(matrix, row, err))
            return false;
    }
    return ds_fail(err, "%s is text, but no matrix: it does not start with rows of numbers",
                   matrix->container->name);
}

/* R's write.table has no heading for its row names. */
static bool lacks_first_heading(const text_matrix *matrix)
{
    return matrix->header_width > 1 && matrix->header_width + 1 == matrix->width;
}

/* Whether the header says that a column is no feature. */
static bool is_declared(const text_matrix *matrix, size_t column)
{
    if (!matrix->header)
        return false;
    if (matrix->header_width == matrix->width)
        return heads_names(matrix->header[column]);
    return lacks_first_heading(matrix) && (!column || heads_names(matrix->header[column - 1]));
}

static bool holds_names(const text_matrix *matrix, const ds_row *row, size_t column)
{
    return is_declared(matrix, column) || is_text(row->cells[column]);
}

static bool plan_columns(text_matrix *matrix, const ds_row *row, ds_error *err)
{
    size_t width = matrix->width = used_width(row, matrix->header_width);
    matrix->first_line = row->line;
    if (lacks_first_heading(matrix) && is_number(row->cells[0]) &&
        !ds_parse_count(row->cells[0], &(uint64_t){0}))
        return ds_fail(
            err,
            "%s, line %zu: the line above has one cell fewer, so it is a title, or '%.60s' is a row's "
            "name; remove the title, or the names",
            matrix->container->name, row->line, row->cells[0]);
    sides text = {0, 0};
    while (text.before < DS_MIN(width, SIDE_LIMIT) && holds_names(matrix, row, text.before))
        text.before++;
    while (text.after < DS_MIN(width - text.before, SIDE_LIMIT) &&
           holds_names(matrix, row, width - 1 - text.after))
        text.after++;
    text.before += matrix->skip_index;
    matrix->text = text;
    if (text.before + text.after >= width)
        return ds_fail(err, "%s has names, but no columns of numbers", matrix->container->name);
    matrix->columns = width - text.before - text.after;
    for (size_t i = 0; i < text.before; i++)
        matrix->names[i] =
            (name_column){.column = i, .declared = matrix->skip_index || is_declared(matrix, i)};
    for (size_t i = 0; i < text.after; i++)
        matrix->names[text.before + i] =
            (name_column){.column = width - 1 - i, .declared = is_declared(matrix, width - 1 - i)};
    matrix->row = ds_new(&matrix->container->arena, double, matrix->columns, err);
    return matrix->row;
}

static bool fail_cell(const text_matrix *matrix, size_t line, size_t column, const char *cell, ds_error *err)
{
    return ds_fail(err, "%s, line %zu, column %zu: '%.60s' is not a number", matrix->container->name, line,
                   column + 1, cell);
}

static bool add_name(text_matrix *matrix, name_column *names, const char *cell, ds_error *err)
{
    ds_arena *arena = &matrix->container->arena;
    uint64_t number = 0;
    names->numbers += is_number(cell);
    if (ds_parse_count(cell, &number) && number - matrix->rows <= 1)
        names->in_order[number - matrix->rows]++;
    names->items = ds_arena_grow(arena, names->items, matrix->rows, sizeof *names->items, err);
    return names->items && (names->items[matrix->rows] = ds_arena_text(arena, cell, err));
}

static bool read_value(text_matrix *matrix, const ds_row *row, size_t column, double *value, ds_error *err)
{
    const char *cell = row->cells[column];
    if (!ds_cell_number(cell, value)) {
        *value = NAN;
        return ds_cell_is_missing(cell) || fail_cell(matrix, row->line, column, cell, err);
    }
    const char *mark = NULL;
    for (const char *at = cell; (at = strpbrk(at, ".,")); at++)
        mark = at;
    if (mark && !matrix->decimal_mark)
        matrix->decimal_mark = *mark;
    if (mark && strchr(cell, *mark) != mark)
        return ds_fail(err,
                       "%s, line %zu, column %zu: '%.60s' has thousands separators; save it without them",
                       matrix->container->name, row->line, column + 1, cell);
    matrix->mark_is_sure = matrix->mark_is_sure || (mark && !ds_cell_is_doubtful(cell));
    return !mark || *mark == matrix->decimal_mark ||
           ds_fail(err,
                   "%s, line %zu, column %zu: '%.60s' has '%c' where earlier numbers have '%c'; save it with "
                   "one decimal mark, and without thousands separators",
                   matrix->container->name, row->line, column + 1, cell, *mark, matrix->decimal_mark);
}

static bool add_row(text_matrix *matrix, const ds_row *row, ds_error *err)
{
    const char *name = matrix->container->name;
    size_t width = used_width(row, matrix->width);
    if (width != matrix->width)
        return ds_fail(err, "%s, line %zu: it has %zu cells, but line %zu has %zu%s", name, row->line, width,
                       matrix->first_line, matrix->width,
                       width < matrix->width ? "; is the file cut off?" : "");
    if (matrix->rows == DS_ARRAY_ROW_LIMIT)
        return ds_fail(err, "%s is past the limit of %s rows", name, ds_count_text(DS_ARRAY_ROW_LIMIT).text);
    for (size_t i = 0; i < matrix->columns; i++)
        if (!read_value(matrix, row, matrix->text.before + i, &matrix->row[i], err))
            return false;
    for (size_t base = 0; base < DS_COUNT(matrix->counting); base++)
        matrix->counting[base] += matrix->row[0] == (double)(matrix->rows + base);
    for (size_t i = 0; i < matrix->text.before + matrix->text.after; i++)
        if (!add_name(matrix, &matrix->names[i], row->cells[matrix->names[i].column], err))
            return false;
    matrix->rows++;
    return ds_source_append(matrix->values, matrix->row, matrix->columns * sizeof *matrix->row, err);
}

/* They name the images if the matrix is transposed. */
static void name_columns(const text_matrix *matrix)
{
    /* The header may lack a cell above the row names. */
    size_t lacking = matrix->width - matrix->header_width;
    if (!matrix->header || lacking > DS_MIN(matrix->text.before, 1))
        return;
    const char **items = matrix->header + matrix->text.before - lacking;
    if (is_text(items[0]))
        matrix->container->column_names =
            (ds_row_names){{items, matrix->columns, matrix->container->name}, DS_NAMES_NEARBY};
}

static bool finish(text_matrix *matrix, ds_error *err)
{
    ds_container *container = matrix->container;
    container->names_count = matrix->text.before + matrix->text.after;
    if (!(container->names = ds_new(&container->arena, ds_row_names, container->names_count, err)))
        return false;
    for (size_t i = 0; i < container->names_count; i++) {
        const name_column *names = &matrix->names[i];
        if (!names->declared && 2 * names->numbers > matrix->rows)
            return fail_cell(matrix, matrix->first_line, names->column, names->items[0], err);
        bool index = DS_MAX(names->in_order[0], names->in_order[1]) == matrix->rows;
        bool of_classes =
            matrix->header && matrix->header_width == matrix->width && heads_classes(matrix->header[0]);
        ds_names_trust trust = names->column == (size_t)of_classes ? DS_NAMES_GIVEN : DS_NAMES_NEARBY;
        container->names[i] =
            (ds_row_names){{names->items, matrix->rows, container->name}, index ? DS_NAMES_INDEX : trust};
    }
    name_columns(matrix);
    ds_array_member *member = ds_container_add(container, "", err);
    if (member)
        member->layout = (ds_layout){.type = DS_FLOAT64, .axes = 2, .shape = {matrix->rows, matrix->columns}};
    return member;
}

static bool check_mark(const text_matrix *matrix, ds_error *err)
{
    char mark = matrix->decimal_mark;
    return !mark || matrix->mark_is_sure || mark == ds_rows_usual_mark(matrix->reader) ||
           ds_fail(
               err,
               "%s has numbers like 1%c234, which may have decimals or thousands; save it without thousands "
               "separators, and with another count of decimals than three",
               matrix->container->name, mark);
}

/* After a failure at that row: whether it is cut short, or too wide for a table about models. */
static bool is_broken_matrix(const text_matrix *matrix, const ds_row *row)
{
    return matrix->rows >= LEAST_TELLING_ROWS &&
           (matrix->columns > SIDE_LIMIT ||
            (row->count && row->count < matrix->width && (matrix->text.before || is_number(row->cells[0]))));
}

static bool parse(text_matrix *matrix, ds_error *err)
{
    ds_row row = {0};
    matrix->reader = ds_rows_open(matrix->container->source, err);
    bool ok = matrix->reader && skip_headings(matrix, &row, err) && plan_columns(matrix, &row, err) &&
              (matrix->values = ds_source_temporary(matrix->container->name, err));
    while (ok && row.count)
        if ((ok = add_row(matrix, &row, err)) && !(ok = ds_rows_next(matrix->reader, &row, err)))
            row.count = 0;
    ok = ok && check_mark(matrix, err);
    /* A folder's import passes over notes and tables, but must not pass over this. */
    if (!ok && is_broken_matrix(matrix, &row))
        err->kind = DS_DAMAGED;
    ds_rows_close(matrix->reader);
    return ok;
}

static bool list(ds_container *container, ds_error *err)
{
    text_matrix matrix = {.container = container};
    bool ok = parse(&matrix, err);
    /* An index that no heading gives away would outweigh the features in every distance. */
    if (ok && matrix.columns > 1 && matrix.rows >= LEAST_INDEXED_ROWS &&
        DS_MAX(matrix.counting[0], matrix.counting[1]) == matrix.rows) {
        ds_source_close(matrix.values);
        matrix = (text_matrix){.container = container, .skip_index = true};
        container->format = "text less a column of row numbers";
        ok = parse(&matrix, err);
    }
    ds_source_close(container->source);
    container->source = matrix.values;
    return ok && finish(&matrix, err);
}

const ds_reader ds_text_reader = {.list = list};
