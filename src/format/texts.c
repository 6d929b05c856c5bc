#include "format/texts.h"

#include <string.h>

#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"
#include "format/sheet/lines.h"
#include "format/sheet/private.h"

/* Best first: beside `sentence`, a column `item` tends to number the rows. */
#define HEADINGS                                                                                             \
    "text|texts|sentence|sentences|phrase|word|words|noun|item|items|stimulus|concept|name|filename"

enum { LONGEST_HEADER = 4096 };

typedef struct {
    ds_source *source;
    const char *name;
    const char *heading;
    ds_arena *arena;
    ds_texts *texts;

    const char **listed;
    size_t *lines;
    size_t count;
} reader;

bool ds_is_heading_of_texts(const char *text)
{
    return ds_sheet_match(text, HEADINGS) != DS_NONE;
}

static bool fail_as_empty(const reader *r, ds_error *err)
{
    return ds_fail(err, "%s lists no items", r->name);
}

static bool add_line(reader *r, const ds_lines *lines, ds_error *err)
{
    char *line = ds_arena_text(r->arena, ds_buffer_string(&lines->line), err);
    if (!line)
        return false;
    if (!ds_text_is_utf8(line))
        return ds_fail(err, "'%.100s' is not UTF-8; save the list in that encoding", line);

    const char *text = ds_cell_trim(line);
    if (!*text)
        return true;

    r->listed = ds_arena_grow(r->arena, r->listed, r->count, sizeof *r->listed, err);
    r->lines = ds_arena_grow(r->arena, r->lines, r->count, sizeof *r->lines, err);
    if (!r->listed || !r->lines)
        return false;

    r->listed[r->count] = ds_compose(r->arena, text);
    r->lines[r->count] = lines->number;
    r->count++;
    return true;
}

static bool read_lines(reader *r, ds_error *err)
{
    if (ds_source_size(r->source) > DS_SHEET_BYTE_LIMIT)
        return ds_fail(err, "%s is larger than the limit of %s", r->name,
                       ds_size_text(DS_SHEET_BYTE_LIMIT).text);

    ds_lines lines;
    bool ok = ds_lines_start(&lines, r->source, r->arena, err);
    while (ok && ds_lines_are_left(&lines)) {
        ok = ds_lines_next(&lines, err);
        if (ok)
            ok = add_line(r, &lines, err);
        if (!ok)
            ds_error_locate(err, "%s, line %zu", r->name, lines.number);
    }

    ds_lines_stop(&lines);
    return ok;
}

static bool finish_list(reader *r, ds_error *err)
{
    if (!r->count)
        return fail_as_empty(r, err);

    ds_sheet *sheet = ds_one(r->arena, ds_sheet);
    *sheet = (ds_sheet){.name = r->name, .column_count = 1, .row_count = r->count, .lines = r->lines};
    sheet->header = ds_few(r->arena, const char *, 1);
    sheet->header[0] = "item";
    sheet->cells = ds_few(r->arena, const char **, 1);
    sheet->cells[0] = r->listed;
    sheet->typed = sheet->cells;

    *r->texts = (ds_texts){.sheet = sheet, .is_list = true};
    return true;
}

static bool read_json_list(reader *r, const ds_grid *grid, ds_error *err)
{
    r->count = grid->cells->row_count;
    r->listed = ds_new(r->arena, const char *, r->count, err);
    r->lines = ds_new(r->arena, size_t, r->count, err);
    if (!r->listed || !r->lines)
        return false;

    for (size_t row = 0; row < r->count; row++)
        r->listed[row] = ds_table_text(grid->cells, row, 0);
    return finish_list(r, err);
}

/* An item may be the word "word", and the rows above it must not pass for titles. */
static bool check_header_is_on_top(const reader *r, const ds_grid *grid, ds_error *err)
{
    ds_header header = ds_grid_find_header(grid, HEADINGS, r->arena);
    if (header.row == 0 || header.row == DS_NONE)
        return true;
    if (grid->shapes[header.row - 1].extent < grid->shapes[header.row].extent)
        return true;

    return ds_fail(err,
                   "%s: line %zu could be the header or an item; name the items' column with --column, or "
                   "save a list without a header as .txt",
                   r->name, header.line);
}

static bool read_table(reader *r, ds_error *err)
{
    const char *headings = r->heading ? r->heading : HEADINGS;
    ds_grid grid;
    if (!ds_grid_load_texts(r->source, headings, r->arena, &grid, err))
        return false;
    if (grid.is_bare_json && grid.cells->column_count == 1)
        return read_json_list(r, &grid, err);
    if (!r->heading && !check_header_is_on_top(r, &grid, err))
        return false;

    const ds_sheet *sheet = ds_grid_to_sheet(&grid, headings, r->arena, err);
    if (!sheet)
        return false;
    *r->texts = (ds_texts){.sheet = sheet, .column = ds_sheet_find(sheet, headings)};

    if (r->heading && !ds_sheet_require(sheet, headings, &r->texts->column, err))
        return false;
    if (r->texts->column == DS_NONE)
        return ds_fail(err,
                       "%s has no column headed item, word, sentence or text; name the items' column with "
                       "--column, or save a list without a header as .txt",
                       r->name);
    if (!sheet->row_count)
        return fail_as_empty(r, err);
    return true;
}

static bool is_named_as_table(const char *name)
{
    static const char *const endings[] = {".csv", ".tsv", ".json", ".jsonl", ".ndjson"};
    for (size_t i = 0; i < DS_COUNT(endings); i++)
        if (ds_text_ends(name, endings[i]))
            return true;
    return false;
}

/* As "category,word". A sentence has a blank after its commas. */
static bool is_header_of_columns(const char *line, ds_arena *arena)
{
    static const char separators[] = ",;\t";
    if (strlen(line) > LONGEST_HEADER || !strpbrk(line, separators))
        return false;

    bool has_heading = false;
    for (char *rest = ds_copy_text(arena, line); rest;) {
        char *cell = strsep(&rest, separators);
        if (*cell == ' ')
            return false;

        cell += strspn(cell, "\"");
        cell[strcspn(cell, "\"")] = '\0';
        has_heading |= ds_is_heading_of_texts(cell);
    }
    return has_heading;
}

static bool read_source(reader *r, ds_error *err)
{
    ds_file_type type = ds_source_type(r->source);
    if (type == DS_FILE_EMPTY)
        return fail_as_empty(r, err);
    if (r->heading || type != DS_FILE_TEXT || is_named_as_table(r->name))
        return read_table(r, err);

    if (!read_lines(r, err))
        return false;
    if (r->count && is_header_of_columns(r->listed[0], r->arena))
        return read_table(r, err);
    return finish_list(r, err);
}

bool ds_texts_read(const char *path, const char *heading, ds_arena *arena, ds_texts *texts, ds_error *err)
{
    ds_source *source = ds_source_open(path, err);
    if (!source)
        return false;

    reader r = {.source = source, .heading = heading, .arena = arena, .texts = texts};
    r.name = ds_copy_text(arena, ds_source_name(source));
    bool ok = read_source(&r, err);

    ds_source_close(source);
    return ok;
}
