/* Rows from every form of table: delimited text, JSON, and what Python turns into CSV. */
#include <string.h>

#include "base/small.h"
#include "base/text.h"
#include "format/array/convert.h"
#include "format/sheet/delimited.h"
#include "format/sheet/private.h"

struct ds_rows {
    ds_arena arena;
    ds_source *source;
    ds_source *converted; /* NULL, or `source` */
    size_t rows_read;
    ds_row comment;

    ds_delimited text;

    ds_table *json; /* NULL for text */
    bool is_bare_json;
    size_t next_in_json;
    const char **json_row;
};

bool ds_file_is_table(ds_file_type type)
{
    return type == DS_FILE_TEXT || type == DS_FILE_SPREADSHEET || type == DS_FILE_PARQUET;
}

static bool start_json(ds_rows *rows, const char *names, ds_error *err)
{
    rows->json = ds_table_new(&rows->arena, NULL, 0, err);
    if (!rows->json || !ds_json_to_cells(rows->source, names, rows->json, &rows->is_bare_json, err))
        return false;

    rows->json_row = ds_few(&rows->arena, const char *, rows->json->column_count);
    return ds_table_check(rows->json, err);
}

static bool start_text(ds_rows *rows, ds_lines lines, bool hash_needs_blank, ds_error *err)
{
    /* Excel takes a first line such as "sep=;" for the separator. */
    const char *text = lines.chunk + lines.at;
    size_t key = strlen("sep=");
    if (ds_text_starts(text, "sep=") && strcspn(text, "\r\n") == key + 1) {
        ds_delimited_start(&rows->text, lines, text[key], hash_needs_blank);
        return ds_lines_next(&rows->text.lines, err);
    }

    char separator = rows->converted ? ',' : ds_find_separator(&lines, hash_needs_blank);
    ds_delimited_start(&rows->text, lines, separator, hash_needs_blank);
    return true;
}

static bool start(ds_rows *rows, const char *names, bool hash_needs_blank, ds_error *err)
{
    ds_file_type type = ds_source_type(rows->source);
    if (!ds_file_is_table(type))
        return ds_fail(err, "%s is %s, not a table in UTF-8 text%s", ds_source_name(rows->source),
                       ds_file_type_name(type), ds_file_type_advice(type));
    if (type != DS_FILE_TEXT) {
        rows->converted = ds_convert_to_table(rows->source, err);
        if (!rows->converted)
            return false;
        rows->source = rows->converted;
    }

    ds_lines lines;
    if (!ds_lines_start(&lines, rows->source, &rows->arena, err))
        return false;
    if (!rows->converted && ds_text_is_json(lines.chunk + lines.at))
        return start_json(rows, names, err);
    return start_text(rows, lines, hash_needs_blank, err);
}

static ds_rows *open_rows(ds_source *source, const char *names, bool hash_needs_blank, ds_error *err)
{
    ds_arena arena = {0};
    ds_rows *rows = ds_one(&arena, ds_rows);
    rows->arena = arena;
    rows->source = source;

    if (start(rows, names, hash_needs_blank, err))
        return rows;
    ds_rows_close(rows);
    return NULL;
}

ds_rows *ds_rows_open(ds_source *source, ds_error *err)
{
    return open_rows(source, NULL, false, err);
}

ds_rows *ds_rows_open_sheet(ds_source *source, const char *names, ds_error *err)
{
    return open_rows(source, names, true, err);
}

void ds_rows_end_comments_at_first(ds_rows *rows)
{
    rows->text.comments_end = true;
}

void ds_rows_close(ds_rows *rows)
{
    if (!rows)
        return;

    if (rows->text.separator)
        ds_delimited_stop(&rows->text);
    ds_source_close(rows->converted);
    ds_arena arena = rows->arena;
    ds_arena_free(&arena);
}

static void next_json_row(ds_rows *rows, ds_row *row)
{
    const ds_table *json = rows->json;
    *row = (ds_row){.cells = rows->json_row};

    while (!row->count && rows->next_in_json < json->row_count) {
        for (size_t column = 0; column < json->column_count; column++) {
            rows->json_row[column] = ds_table_text(json, rows->next_in_json, column);
            if (*rows->json_row[column])
                row->count = json->column_count;
        }
        row->line = ++rows->next_in_json;
    }
}

/* Gives the comment as a row if, split so, it has `count` cells. */
static void split_comment(ds_rows *rows, char separator, size_t count)
{
    ds_buffer *comment = &rows->text.comment;
    ds_delimited reader;
    ds_delimited_start(&reader, (ds_lines){.chunk = comment->data, .size = comment->size}, separator, true);

    ds_row row;
    ds_error ignored;
    if (ds_delimited_next(&reader, &row, &ignored) && row.count == count) {
        const char **cells = ds_few(&rows->arena, const char *, count);
        for (size_t i = 0; i < count; i++)
            cells[i] = ds_copy_text(&rows->arena, row.cells[i]);
        rows->comment = (ds_row){.cells = cells, .count = count};
    }
    ds_delimited_stop(&reader);
}

/* NumPy writes the header as its user gave it, whatever separates the numbers. */
static void find_commented_header(ds_rows *rows, const ds_row *first)
{
    if (!rows->text.comment.size || rows->text.comment.failed)
        return;

    const char separators[] = {rows->text.separator, ',', ' '};
    for (size_t i = 0; i < DS_COUNT(separators) && !rows->comment.count; i++)
        split_comment(rows, separators[i], first->count);
    rows->comment.line = first->line - 1;
}

bool ds_rows_next(ds_rows *rows, ds_row *row, ds_error *err)
{
    if (rows->json) {
        next_json_row(rows, row);
        return true;
    }
    if (!ds_delimited_next(&rows->text, row, err))
        return ds_fail_in(err, "%s, line %zu", ds_source_name(rows->source), row->line);

    if (row->count && !rows->rows_read)
        find_commented_header(rows, row);
    rows->rows_read++;
    return true;
}

const ds_row *ds_rows_comment(const ds_rows *rows)
{
    /* Octave writes "# columns: 2". */
    const ds_row *comment = &rows->comment;
    if (!comment->count || ds_text_ends(comment->cells[0], ":"))
        return NULL;
    return comment;
}

double ds_rows_fraction(const ds_rows *rows)
{
    if (rows->json)
        return (double)rows->next_in_json / (double)DS_MAX(rows->json->row_count, 1);
    return ds_lines_fraction(&rows->text.lines);
}

char ds_rows_separator(const ds_rows *rows)
{
    return rows->text.separator;
}

bool ds_rows_are_bare_json(const ds_rows *rows)
{
    return rows->is_bare_json;
}
