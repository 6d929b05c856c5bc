/* A whole table: reads every row into a grid of text, finds the header, and checks the rows against it. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "format/sheet/private.h"
#include "table/write.h"

enum { HEADER_WITHIN = 30 };

typedef struct {
    size_t line;
    uint32_t count;  /* cells */
    uint32_t extent; /* cells up to the last that is not empty */
} row_shape;

typedef struct {
    ds_table *cells;
    row_shape *shapes;
    char separator; /* 0 for JSON */
    size_t header;  /* its row */
    size_t shift;   /* 1 if the header lacks a cell above R's row names */
} grid;

static bool is_ignored(char c)
{
    return c && strchr(" _-.\n", c);
}

size_t ds_sheet_match(const char *cell, const char *names)
{
    for (size_t index = 0; names; index++) {
        const char *a = cell, *b = names;
        for (;; a++, b++) {
            while (is_ignored(*a))
                a++;
            while (is_ignored(*b))
                b++;
            if (!*a || *b == '|' || tolower((unsigned char)*a) != tolower((unsigned char)*b))
                break;
        }
        if (!*a && (!*b || *b == '|'))
            return index;
        names = strchr(b, '|');
        names = names ? names + 1 : NULL;
    }
    return DS_NONE;
}

bool ds_sheet_make_room(ds_table *cells, size_t rows, size_t count, ds_error *err)
{
    if (count > DS_SHEET_COLUMN_LIMIT)
        return ds_fail(err, "more than the limit of %s columns", ds_count_text(DS_SHEET_COLUMN_LIMIT).text);
    if (DS_MAX(rows, cells->row_count) * DS_MAX(count, cells->column_count) > DS_SHEET_CELL_LIMIT)
        return ds_fail(err, "more than the limit of %s cells", ds_count_text(DS_SHEET_CELL_LIMIT).text);
    while (cells->column_count < count && !cells->failed)
        ds_table_add_column(cells, &(ds_column){.type = DS_COLUMN_TEXT});
    while (cells->row_count < rows && !cells->failed)
        ds_table_add_row(cells);
    return ds_table_check(cells, err);
}

static bool add_row(grid *g, const ds_row *row, ds_arena *arena, ds_error *err)
{
    size_t index = g->cells->row_count, extent = row->count;
    while (!*row->cells[extent - 1])
        extent--;
    g->shapes = ds_arena_grow(arena, g->shapes, index, sizeof *g->shapes, err);
    if (!g->shapes || !ds_sheet_make_room(g->cells, index + 1, extent, err))
        return false;
    g->shapes[index] = (row_shape){row->line, (uint32_t)row->count, (uint32_t)extent};
    for (size_t i = 0; i < extent; i++) {
        if (!ds_text_is_utf8(row->cells[i]))
            return ds_fail(err, "'%.100s' is not UTF-8; save the table as \"CSV UTF-8\"", row->cells[i]);
        ds_table_put_text(g->cells, ds_csv_unguard(row->cells[i]));
    }
    return ds_table_check(g->cells, err);
}

static bool read_text(grid *g, ds_rows *rows, const char *name, ds_arena *arena, ds_error *err)
{
    g->separator = ds_rows_separator(rows);
    for (ds_row row; ds_rows_next(rows, &row, err);) {
        if (!row.count)
            return true;
        if (!add_row(g, &row, arena, err))
            return ds_fail_in(err, "%s, line %zu", name, row.line);
    }
    return false;
}

static bool read_json(grid *g, ds_source *source, const char *names, ds_arena *arena, ds_error *err)
{
    if (!ds_sheet_parse_json(source, names, g->cells, err) || !ds_table_check(g->cells, err))
        return false;
    g->shapes = ds_new(arena, row_shape, g->cells->row_count, err);
    uint32_t width = (uint32_t)g->cells->column_count;
    for (size_t row = 0; g->shapes && row < g->cells->row_count; row++)
        g->shapes[row] = (row_shape){0, width, width};
    return g->shapes;
}

static bool read_grid(grid *g, ds_source *source, const char *names, ds_arena *arena, ds_error *err)
{
    const char *name = ds_source_name(source);
    if (ds_source_type(source) == DS_FILE_TEXT && ds_source_size(source) > DS_SHEET_BYTE_LIMIT)
        return ds_fail(err, "%s is larger than the limit of %s for a table", name,
                       ds_size_text(DS_SHEET_BYTE_LIMIT).text);
    g->cells = ds_table_new(arena, NULL, 0, err);
    ds_rows *rows = g->cells ? ds_rows_open_sheet(source, err) : NULL;
    bool ok = rows && (ds_rows_hold_json(rows) ? read_json(g, source, names, arena, err)
                                               : read_text(g, rows, name, arena, err));
    ds_rows_close(rows);
    return ok && ((g->shapes && g->cells->row_count) || ds_fail(err, "%s has no rows", name));
}

/* The commonest extent among the first rows, and of several the last to occur. */
static size_t typical_extent(const grid *g, size_t count)
{
    size_t typical = 0, most = 0;
    for (size_t row = 0; row < count; row++) {
        size_t alike = 0;
        for (size_t other = 0; other <= row; other++)
            alike += g->shapes[other].extent == g->shapes[row].extent;
        if (alike >= most) {
            most = alike;
            typical = g->shapes[row].extent;
        }
    }
    return typical;
}

static bool names_a_column(const grid *g, size_t row, const char *names)
{
    for (size_t column = 0; column < g->shapes[row].extent; column++)
        if (ds_sheet_match(ds_table_text(g->cells, row, column), names) != DS_NONE)
            return true;
    return false;
}

/* R's write.table gives the header no cell above the row names. Among commas, one cell too many is a fault.
 */
static bool lacks_corner(const grid *g, size_t header)
{
    bool lacks = (g->separator == ' ' || g->separator == '\t') && header + 1 < g->cells->row_count;
    for (size_t row = header + 1; lacks && row < g->cells->row_count; row++)
        lacks = g->shapes[row].count == g->shapes[header].count + 1;
    size_t last = g->shapes[header].count;
    return lacks && last < g->cells->column_count;
}

/* The widest row that has one of the names or else, as titles are narrow, the first that is as wide as most.
 */
static size_t find_header(const grid *g, const char *names)
{
    size_t count = DS_MIN(g->cells->row_count, HEADER_WITHIN), typical = typical_extent(g, count);
    size_t named = DS_NONE, widest = typical > 1;
    for (size_t row = 0; row < count; row++) {
        if (g->shapes[row].extent > widest && names_a_column(g, row, names)) {
            named = row;
            widest = g->shapes[row].extent;
        }
    }
    if (named != DS_NONE)
        return named;
    for (size_t row = 0; row < count; row++) {
        size_t extent = g->shapes[row].extent;
        if (extent > 1 && (extent >= typical || (extent + 1 == typical && lacks_corner(g, row))))
            return row;
    }
    return 0;
}

static const char *heading(const grid *g, size_t column)
{
    return column < g->shift ? "" : ds_table_text(g->cells, g->header, column - g->shift);
}

/* A comment, the end of a Markdown block, or the header again where files were joined end to end. */
static bool is_noise(const grid *g, size_t row)
{
    size_t width = g->shapes[g->header].extent;
    const char *first = ds_table_text(g->cells, row, 0);
    if (g->shapes[row].count == 1 && width > 1 && (*first == '#' || !strcmp(first, "```")))
        return true;
    bool repeats = g->shapes[row].extent == width;
    for (size_t column = 0; repeats && column < width; column++)
        repeats = !strcmp(ds_table_text(g->cells, row, column), ds_table_text(g->cells, g->header, column));
    return repeats;
}

/* A row with more cells than the header has been split in the wrong place, unless all rows just end in a
 * separator. */
static bool check_widths(const grid *g, const ds_sheet *sheet, const size_t *rows, ds_error *err)
{
    size_t width = g->shapes[g->header].count + g->shift, narrowest = DS_NONE;
    for (size_t i = 0; i < sheet->row_count; i++)
        narrowest = DS_MIN(narrowest, g->shapes[rows[i]].count);
    for (size_t i = 0; i < sheet->row_count; i++) {
        row_shape shape = g->shapes[rows[i]];
        if (shape.extent > width || shape.count > DS_MAX(width, narrowest))
            return ds_fail(err,
                           "%s, line %zu: %u cells, but the header on line %zu has %zu; put quotes around a "
                           "cell that holds '%c'",
                           sheet->name, shape.line, shape.count, g->shapes[g->header].line, width,
                           g->separator);
    }
    return true;
}

static int compare_headings(const void *a, const void *b)
{
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

static bool check_header(const ds_sheet *sheet, ds_arena *arena, ds_error *err)
{
    const char **sorted = ds_arena_copy(arena, sheet->header, sheet->column_count * sizeof *sorted, err);
    if (!sorted)
        return false;
    qsort(sorted, sheet->column_count, sizeof *sorted, compare_headings);
    for (size_t i = 1; i < sheet->column_count; i++)
        if (*sorted[i] && !compare_headings(&sorted[i - 1], &sorted[i]))
            return ds_fail(err, "%s has two columns named '%.100s'; rename one", sheet->name, sorted[i]);
    return true;
}

static bool take_columns(ds_sheet *sheet, const grid *g, const size_t *rows, ds_arena *arena, ds_error *err)
{
    size_t width = g->cells->column_count;
    sheet->header = ds_new(arena, const char *, width, err);
    sheet->cells = ds_new(arena, const char **, width, err);
    sheet->typed = ds_new(arena, const char **, width, err);
    if (!sheet->header || !sheet->cells || !sheet->typed)
        return false;
    for (size_t column = 0; column < width; column++) {
        const char **cells = ds_new(arena, const char *, sheet->row_count, err);
        if (!cells)
            return false;
        bool used = *heading(g, column);
        for (size_t i = 0; i < sheet->row_count; i++) {
            cells[i] = ds_table_text(g->cells, rows[i], column);
            used = used || *cells[i];
        }
        sheet->header[sheet->column_count] = heading(g, column);
        sheet->cells[sheet->column_count] = sheet->typed[sheet->column_count] = cells;
        sheet->column_count += used;
    }
    return true;
}

static bool take_rows(ds_sheet *sheet, const grid *g, ds_arena *arena, ds_error *err)
{
    size_t *rows = ds_new(arena, size_t, g->cells->row_count, err);
    sheet->lines = ds_new(arena, size_t, g->cells->row_count, err);
    if (!rows || !sheet->lines)
        return false;
    for (size_t row = g->header + 1; row < g->cells->row_count; row++) {
        rows[sheet->row_count] = row;
        sheet->lines[sheet->row_count] = g->shapes[row].line;
        sheet->row_count += !g->separator || !is_noise(g, row);
    }
    return check_widths(g, sheet, rows, err) && take_columns(sheet, g, rows, arena, err);
}

ds_sheet *ds_sheet_load(ds_source *source, const char *names, ds_arena *arena, ds_error *err)
{
    grid g = {0};
    ds_sheet *sheet = ds_new(arena, ds_sheet, 1, err);
    if (!sheet || !read_grid(&g, source, names, arena, err))
        return NULL;
    g.header = g.separator ? find_header(&g, names) : 0;
    g.shift = lacks_corner(&g, g.header);
    sheet->name = ds_arena_text(arena, ds_source_name(source), err);
    bool ok = sheet->name && take_rows(sheet, &g, arena, err) && check_header(sheet, arena, err) &&
              ds_sheet_respell(sheet, names, g.separator, arena, err);
    return ok ? sheet : NULL;
}

ds_sheet *ds_sheet_read(const char *path, const char *names, ds_arena *arena, ds_error *err)
{
    ds_source *source = ds_source_open(path, err);
    ds_sheet *sheet = source ? ds_sheet_load(source, names, arena, err) : NULL;
    ds_source_close(source);
    return sheet;
}

size_t ds_sheet_find(const ds_sheet *sheet, const char *names)
{
    size_t found = DS_NONE, best = DS_NONE;
    for (size_t column = 0; column < sheet->column_count; column++) {
        size_t spelling = ds_sheet_match(sheet->header[column], names);
        if (spelling < best) {
            best = spelling;
            found = column;
        }
    }
    return found;
}

bool ds_sheet_require(const ds_sheet *sheet, const char *names, size_t *column, ds_error *err)
{
    *column = ds_sheet_find(sheet, names);
    if (*column != DS_NONE)
        return true;
    ds_buffer header = {0};
    for (size_t i = 0; i < sheet->column_count; i++)
        ds_buffer_format(&header, "%s'%.60s'", i ? ", " : "", sheet->header[i]);
    ds_error_set(err, DS_FAILURE, "%s needs a column named '%.*s'; its header has %s", sheet->name,
                 (int)strcspn(names, "|"), names, ds_buffer_string(&header));
    ds_buffer_free(&header);
    return false;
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
    size_t line = sheet->lines[row];
    return ds_fail_in(err, "%s, %s %zu", sheet->name, line ? "line" : "row", line ? line : row + 1);
}
