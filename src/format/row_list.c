#include "format/names.h"

#include <string.h>

#include "base/text.h"
#include "format/sheet/private.h"

#define FILE_COLUMN "filename|filenames|file|image|image_name|stimulus|concept"
#define PATH_COLUMN "path|filepath|image_path"

enum { LIST_LIMIT = 1 << 30, HEADER_WITHIN = 10 };

static bool split_lines(char *text, ds_arena *arena, ds_names *names, ds_error *err)
{
    const char **items = NULL;
    char *rest = NULL;
    for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        line += strspn(line, " \t");
        size_t length = strlen(line);
        while (length && strchr(" \t", line[length - 1]))
            length--;
        /* R, and Windows' "Copy as path", put quotes around each name. */
        bool quoted = length > 2 && line[0] == '"' && line[length - 1] == '"';
        line[length - quoted] = '\0';
        if (!length || ds_text_starts(line, "# "))
            continue;
        if (length > DS_NAME_LIMIT)
            return ds_fail(err, "%s: name %zu is past the limit of %d bytes; a list has one name a line",
                           names->origin, names->count + 1, DS_NAME_LIMIT);
        if (names->count == DS_NAME_COUNT_LIMIT)
            return ds_fail(err, "%s is past the limit of %s names", names->origin,
                           ds_count_text(DS_NAME_COUNT_LIMIT).text);
        if (!(items = ds_arena_grow(arena, items, names->count, sizeof *items, err)))
            return false;
        items[names->count++] = line + quoted;
    }
    names->items = items;
    return items || ds_fail(err, "%s lists no names", names->origin);
}

/* A heading counts on the first line, or among other cells. Blanks split nothing: names have them. */
static bool has_header(ds_source *source)
{
    ds_error ignored;
    ds_rows *rows = ds_rows_open_sheet(source, &ignored);
    bool found = false;
    ds_row row;
    for (size_t i = 0; rows && !found && i < HEADER_WITHIN && ds_rows_next(rows, &row, &ignored); i++) {
        bool eligible = row.count == 1 ? i == 0 : ds_rows_separator(rows) != ' ';
        for (size_t cell = 0; eligible && cell < row.count; cell++)
            found = found || ds_sheet_match(row.cells[cell], FILE_COLUMN "|" PATH_COLUMN) != DS_NONE;
    }
    ds_rows_close(rows);
    return found;
}

static bool load_table(ds_source *source, ds_arena *arena, ds_names *names, ds_error *err)
{
    const ds_sheet *sheet = ds_sheet_load(source, FILE_COLUMN "|" PATH_COLUMN, arena, err);
    if (!sheet || !(sheet->row_count || ds_fail(err, "%s lists no names", names->origin)))
        return false;
    size_t categories = ds_sheet_find(sheet, "category"), column = 0;
    const char *wanted = categories == DS_NONE ? PATH_COLUMN "|" FILE_COLUMN : FILE_COLUMN "|" PATH_COLUMN;
    const char **items = ds_new(arena, const char *, sheet->row_count, err);
    if (!items || !ds_sheet_require(sheet, wanted, &column, err))
        return false;
    for (size_t row = 0; row < sheet->row_count; row++) {
        const char *name = ds_sheet_typed(sheet, row, column);
        const char *category = ds_sheet_typed(sheet, row, categories);
        bool prefixed = *category && !strpbrk(name, "/\\");
        if (!(items[row] = prefixed ? ds_arena_format(arena, err, "%s/%s", category, name) : name))
            return false;
    }
    names->items = items;
    names->count = sheet->row_count;
    return true;
}

bool ds_names_load(ds_source *source, ds_arena *arena, ds_names *names, ds_error *err)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    *names = (ds_names){.origin = ds_arena_text(arena, ds_source_name(source), err)};
    if (!names->origin)
        return false;
    ds_file_type type = ds_source_type(source);
    if (type != DS_FILE_TEXT)
        return ds_fail(err, "%s is not a list with one name a line: it is %s%s", names->origin,
                       ds_file_type_name(type), ds_file_type_advice(type));
    if (has_header(source))
        return load_table(source, arena, names, err);
    size_t size = 0;
    char *text = ds_source_load(source, LIST_LIMIT, arena, &size, err);
    if (!text)
        return false;
    if (strlen(text) < size)
        return ds_fail(err, "%s is not text: byte %zu is zero", names->origin, strlen(text));
    return split_lines(text + (ds_text_starts(text, byte_order_mark) ? strlen(byte_order_mark) : 0), arena,
                       names, err);
}

bool ds_names_read(const char *path, ds_arena *arena, ds_names *names, ds_error *err)
{
    ds_source *source = ds_source_open(path, err);
    bool ok = source && ds_names_load(source, arena, names, err);
    ds_source_close(source);
    return ok;
}
