#include "format/row_list.h"

#include <string.h>
#include <unistd.h>

#include "base/small.h"
#include "base/text.h"
#include "format/array.h"
#include "format/sheet/private.h"

#define FILE_COLUMN "filename|filenames|file|image|image_name|stimulus|unique_id|concept"
#define PATH_COLUMN "path|filepath|image_path"
#define NAME_COLUMN FILE_COLUMN "|" PATH_COLUMN
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { LIST_LIMIT = 1 << 30, HEADER_WITHIN = 10 };

typedef struct {
    ds_row_list *list;
    const char *origin;
    ds_arena *arena;
} reader;

static void add_reading(reader *r, const char *const *items, size_t count, size_t column, bool may_be_headed)
{
    ds_list_reading reading = {{items, count, r->origin}, column, may_be_headed};
    ds_append(r->arena, r->list->readings, r->list->count, reading);
}

static void prefer_last_reading(ds_row_list *list)
{
    ds_list_reading last = list->readings[list->count - 1];
    memmove(list->readings + 1, list->readings, (list->count - 1) * sizeof last);
    list->readings[0] = last;
}

/* R, and Windows' "Copy as path", put quotes around each name. */
static char *bare_name(char *line)
{
    line = ds_cell_trim(line);
    size_t length = strlen(line);
    if (length <= 2 || line[0] != '"' || line[length - 1] != '"')
        return line;

    line[length - 1] = '\0';
    return line + 1;
}

static bool split_lines(reader *r, char *text, ds_error *err)
{
    const char **items = NULL;
    size_t count = 0;
    while (text) {
        char *line = strsep(&text, "\r\n");
        if (ds_text_starts(line + strspn(line, " \t"), "# "))
            continue;
        const char *name = bare_name(line);
        if (!*name)
            continue;

        if (strlen(name) > DS_NAME_LIMIT)
            return ds_fail(err, "%s: name %zu is past the limit of %d bytes; a list has one name a line",
                           r->origin, count + 1, DS_NAME_LIMIT);
        if (count == DS_NAME_COUNT_LIMIT)
            return ds_fail(err, "%s is past the limit of %s names", r->origin,
                           ds_count_text(DS_NAME_COUNT_LIMIT).text);
        items = ds_arena_grow(r->arena, items, count, sizeof *items, err);
        if (!items)
            return false;
        items[count++] = name;
    }
    if (!count)
        return ds_fail(err, "%s lists no names", r->origin);

    /* pandas heads a series with 0, and R a vector with x. */
    bool is_headed = count > 1 && ds_sheet_match(items[0], "0|x") != DS_NONE && ds_name_is_picture(items[1]);
    size_t first = is_headed ? 1 : 0;
    add_reading(r, items + first, count - first, DS_NONE, false);
    return true;
}

static bool read_lines(reader *r, ds_source *source, ds_error *err)
{
    size_t size = 0;
    char *text = ds_source_load(source, LIST_LIMIT, r->arena, &size, err);
    if (!text)
        return false;
    if (strlen(text) < size)
        return ds_fail(err, "%s is not text: byte %zu is zero", r->origin, strlen(text));

    if (ds_text_starts(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    return split_lines(r, text, err);
}

/* The length of the picture's path, blanks and all, at the start of a line such as "cat/a b.jpg 281"; or 0.
 */
static size_t path_length(const char *line)
{
    char start[DS_NAME_LIMIT + 1];
    for (const char *blank = strchr(line, ' '); blank; blank = strchr(blank + 1, ' ')) {
        size_t length = (size_t)(blank - line);
        memcpy(start, line, length);
        start[length] = '\0';
        if (ds_name_is_picture(start))
            return length;
    }
    return 0;
}

static bool are_labelled_paths(const ds_names *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        if (!path_length(lines->items[i]))
            return false;
    return true;
}

static bool add_labelled_paths(reader *r, ds_names lines, ds_error *err)
{
    const char **paths = ds_new(r->arena, const char *, lines.count, err);
    const char **labels = ds_new(r->arena, const char *, lines.count, err);
    if (!paths || !labels)
        return false;

    for (size_t i = 0; i < lines.count; i++) {
        size_t length = path_length(lines.items[i]);
        paths[i] = ds_arena_copy(r->arena, lines.items[i], length, err);
        if (!paths[i])
            return false;
        labels[i] = lines.items[i] + length + strspn(lines.items[i] + length, " ");
    }

    add_reading(r, paths, lines.count, 0, false);
    prefer_last_reading(r->list);
    r->list->labels = labels;
    return true;
}

static const char **column_of(const reader *r, const ds_grid *grid, size_t column, ds_error *err)
{
    const char **cells = ds_new(r->arena, const char *, grid->cells->row_count, err);
    for (size_t row = 0; cells && row < grid->cells->row_count; row++)
        cells[row] = ds_table_text(grid->cells, row, column);
    return cells;
}

/* In "a,b.png" the comma may be part of the name, unless what comes before it counts the rows. */
static bool surely_has_columns(const ds_grid *grid, size_t pictures)
{
    if (grid->separator == ' ')
        return false;
    if (grid->separator == '\t' || pictures + 1 < grid->cells->column_count)
        return true;

    uint64_t first = 0, last = 0;
    size_t count = grid->cells->row_count;
    return ds_parse_count(ds_table_text(grid->cells, 0, 0), &first) &&
           ds_parse_count(ds_table_text(grid->cells, count - 1, 0), &last) && last - first + 1 == count;
}

static bool add_bare_columns(reader *r, const ds_grid *grid, ds_error *err)
{
    size_t width = grid->cells->column_count;
    bool has_pictures = false;
    for (size_t column = 0; column < width; column++) {
        const char **cells = column_of(r, grid, column, err);
        if (!cells)
            return false;

        ds_content content = ds_grid_content(grid, 0, column);
        bool may_be_headed = content == DS_HOLDS_TEXT && !grid->is_bare_json;
        add_reading(r, cells, grid->cells->row_count, column, may_be_headed);
        if (content != DS_HOLDS_PICTURES || has_pictures || !surely_has_columns(grid, column))
            continue;

        has_pictures = true;
        prefer_last_reading(r->list);
        if (column + 1 == width)
            continue;
        r->list->labels = column_of(r, grid, column + 1, err);
        if (!r->list->labels)
            return false;
    }
    return true;
}

/* A bare file name gets its category as a folder. */
static bool add_named_column(reader *r, const ds_sheet *sheet, size_t column, ds_error *err)
{
    size_t categories = ds_sheet_find(sheet, "category");
    const char **items = ds_new(r->arena, const char *, sheet->row_count, err);
    if (!items)
        return false;

    for (size_t row = 0; row < sheet->row_count; row++) {
        const char *category = ds_sheet_typed(sheet, row, categories);
        items[row] = ds_sheet_typed(sheet, row, column);
        if (*category && !strpbrk(items[row], "/\\"))
            items[row] = ds_arena_format(r->arena, err, "%s/%s", category, items[row]);
        if (!items[row])
            return false;
    }
    add_reading(r, items, sheet->row_count, column, false);
    return true;
}

static bool add_sheet(reader *r, const ds_grid *grid, ds_error *err)
{
    const ds_sheet *sheet = ds_grid_to_sheet(grid, NAME_COLUMN, r->arena, err);
    if (!sheet)
        return false;
    if (!sheet->row_count)
        return ds_fail(err, "%s lists no names", r->origin);
    r->list->sheet = sheet;

    bool has_categories = ds_sheet_find(sheet, "category") != DS_NONE;
    size_t named = ds_sheet_find_pictures(sheet, has_categories ? NAME_COLUMN : PATH_COLUMN "|" FILE_COLUMN);
    r->list->is_sure = named != DS_NONE;
    if (named != DS_NONE && !add_named_column(r, sheet, named, err))
        return false;

    /* From the right, since row numbers come first. */
    for (size_t column = sheet->column_count; column-- > 0;)
        if (column != named || has_categories)
            add_reading(r, sheet->typed[column], sheet->row_count, column, false);
    return true;
}

/* A heading counts on the first line, or among other cells. Blanks split nothing: names have them. */
static bool has_known_heading(const ds_row *row, size_t index, char separator)
{
    bool is_eligible = row->count == 1 ? index == 0 : separator != ' ';
    for (size_t cell = 0; is_eligible && cell < row->count; cell++)
        if (ds_sheet_match(row->cells[cell], NAME_COLUMN) != DS_NONE)
            return true;
    return false;
}

typedef struct {
    bool is_json, has_columns, is_headed;
} first_look;

static first_look look_at_start(ds_source *source, ds_error *err)
{
    ds_rows *rows = ds_rows_open_sheet(source, NAME_COLUMN, err);
    first_look look = {.is_json = !rows || !ds_rows_separator(rows)};
    if (look.is_json) {
        ds_rows_close(rows);
        return look;
    }

    ds_row row;
    for (size_t i = 0; i < HEADER_WITHIN && ds_rows_next(rows, &row, err) && row.count; i++) {
        if (has_known_heading(&row, i, ds_rows_separator(rows)))
            look.is_headed = true;
        look.has_columns = row.count > 1;
    }
    ds_rows_close(rows);
    return look;
}

static bool has_header(const ds_grid *grid, ds_arena *arena)
{
    bool is_json = !grid->separator;
    if (is_json)
        return !grid->is_bare_json;

    ds_header header = ds_grid_find_header(grid, NAME_COLUMN, arena);
    if (header.row == DS_NONE)
        return grid->separator != ' ';
    for (size_t column = 0; grid->separator != ' ' && column < grid->cells->column_count; column++)
        if (ds_sheet_match(header.cells[column], NAME_COLUMN) != DS_NONE)
            return true;
    return ds_grid_row_stands_out(grid, header.row);
}

static bool read_table(reader *r, ds_source *source, bool is_headed, ds_error *err)
{
    ds_grid grid;
    if (!ds_grid_load(source, NAME_COLUMN, r->arena, &grid, err))
        return false;

    if (is_headed || has_header(&grid, r->arena))
        return add_sheet(r, &grid, err);
    return add_bare_columns(r, &grid, err);
}

static bool read_text(reader *r, ds_source *source, ds_error *err)
{
    first_look look = look_at_start(source, err);
    if (look.is_json || look.is_headed)
        return read_table(r, source, look.is_headed, err);

    /* Lines that make no table are still a list. */
    ds_grid grid;
    bool is_table = look.has_columns && ds_grid_load(source, NAME_COLUMN, r->arena, &grid, err);
    if (is_table && has_header(&grid, r->arena))
        return add_sheet(r, &grid, err);

    if (!read_lines(r, source, err))
        return false;
    ds_names lines = r->list->readings[0].names;
    if (are_labelled_paths(&lines) && (!is_table || grid.separator == ' '))
        return add_labelled_paths(r, lines, err);
    return !is_table || add_bare_columns(r, &grid, err);
}

static bool read_array(reader *r, const char *path, ds_error *err)
{
    ds_names names;
    if (!ds_array_names_read(path, r->arena, &names, err))
        return false;

    add_reading(r, names.items, names.count, DS_NONE, false);
    return true;
}

bool ds_row_list_load(ds_source *source, ds_arena *arena, ds_row_list *list, ds_error *err)
{
    *list = (ds_row_list){0};
    reader r = {list, ds_copy_text(arena, ds_source_name(source)), arena};

    ds_file_type type = ds_source_type(source);
    if (type == DS_FILE_TEXT)
        return read_text(&r, source, err);
    if (ds_file_is_table(type))
        return read_table(&r, source, type == DS_FILE_PARQUET, err);

    bool is_array = type == DS_FILE_NPY || type == DS_FILE_ZIP || type == DS_FILE_HDF5 ||
                    type == DS_FILE_MATLAB5 || type == DS_FILE_MATLAB73;
    if (is_array && access(r.origin, R_OK) == 0)
        return read_array(&r, r.origin, err);
    return ds_fail(err, "%s is not a list with one name a line: it is %s%s", r.origin,
                   ds_file_type_name(type), ds_file_type_advice(type));
}

bool ds_row_list_read(const char *path, ds_arena *arena, ds_row_list *list, ds_error *err)
{
    if (ds_array_split(path, arena).variable) {
        *list = (ds_row_list){0};
        reader r = {list, ds_copy_text(arena, path), arena};
        return read_array(&r, path, err);
    }

    ds_source *source = ds_source_open(path, err);
    if (!source)
        return false;

    bool ok = ds_row_list_load(source, arena, list, err);
    ds_source_close(source);
    return ok;
}

static bool take_likeliest(const ds_row_list *list, ds_names *names, ds_error *err)
{
    if (list->count == 0)
        return ds_fail(err, "the list has no names");

    *names = list->readings[0].names;
    return true;
}

bool ds_names_load(ds_source *source, ds_arena *arena, ds_names *names, ds_error *err)
{
    ds_row_list list;
    if (!ds_row_list_load(source, arena, &list, err))
        return false;
    return take_likeliest(&list, names, err);
}

bool ds_names_read(const char *path, ds_arena *arena, ds_names *names, ds_error *err)
{
    ds_row_list list;
    if (!ds_row_list_read(path, arena, &list, err))
        return false;
    return take_likeliest(&list, names, err);
}
