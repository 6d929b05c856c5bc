#include "format/sheet/delimited.h"

#include <string.h>

#include "base/text.h"
#include "format/sheet/private.h"

enum {
    LENIENT = CSV_APPEND_NULL | CSV_EMPTY_IS_NULL | CSV_REPALL_NL,
    STRICT = LENIENT | CSV_STRICT,
    NO_QUOTE = '\0',
};

/* So many separators within quotes, each where a row would have one, are no accident. */
enum { SWALLOWED_SEPARATORS = 4 };

static void on_cell(void *bytes, size_t size, void *context)
{
    ds_delimited *reader = context;
    if (!bytes && reader->separator == ' ')
        return;

    ds_buffer_add(&reader->text, bytes ? bytes : "", size + 1);
    reader->count++;
}

static void on_row_end(int character, void *context)
{
    (void)character;
    ((ds_delimited *)context)->row_ended = true;
}

void ds_delimited_start(ds_delimited *reader, ds_lines lines, char separator, bool hash_needs_blank)
{
    *reader = (ds_delimited){.lines = lines, .separator = separator, .hash_needs_blank = hash_needs_blank};
    csv_init(&reader->parser, LENIENT);
    csv_set_delim(&reader->parser, (unsigned char)separator);
    csv_set_blk_size(&reader->parser, DS_LINES_CHUNK);
}

void ds_delimited_stop(ds_delimited *reader)
{
    csv_free(&reader->parser);
    ds_lines_stop(&reader->lines);
    ds_buffer_free(&reader->comment);
    ds_buffer_free(&reader->text);
    ds_buffer_free(&reader->cells);
}

static void start_row(ds_delimited *reader, int options, unsigned char quote)
{
    csv_fini(&reader->parser, NULL, NULL, NULL);
    csv_set_opts(&reader->parser, (unsigned char)options);
    csv_set_quote(&reader->parser, quote);

    ds_buffer_clear(&reader->text);
    reader->count = 0;
    reader->row_ended = false;
}

static bool feed(ds_delimited *reader, const char *bytes, size_t size, ds_error *err)
{
    if (csv_parse(&reader->parser, bytes, size, on_cell, on_row_end, reader) == size)
        return true;
    if (csv_error(&reader->parser) == CSV_EPARSE)
        return ds_fail(err, "a quote is not closed");
    return ds_fail(err, "out of memory");
}

/* Piece by piece, so that a row past the limit is refused before it is all in memory. */
static bool parse_line(ds_delimited *reader, ds_error *err)
{
    ds_buffer *line = &reader->lines.line;
    for (size_t at = 0; reader->separator == ' ' && at < line->size; at++)
        if (line->data[at] == '\t')
            line->data[at] = ' ';

    for (size_t at = 0; at < line->size && reader->count <= DS_ROW_CELL_LIMIT; at += DS_LINES_CHUNK)
        if (!feed(reader, line->data + at, DS_MIN(line->size - at, DS_LINES_CHUNK), err))
            return false;
    if (reader->count > DS_ROW_CELL_LIMIT)
        return ds_fail(err, "more than the limit of %s cells in a row",
                       ds_count_text(DS_ROW_CELL_LIMIT).text);
    return feed(reader, "\n", 1, err);
}

/* Whether the line has the cells of a whole row, if quotes count for nothing. */
static bool is_as_wide_as_a_row(const ds_delimited *reader, const char *line)
{
    size_t cells = 1;
    for (; *line; line++)
        if (*line == reader->separator)
            cells++;
    return cells == reader->previous_count;
}

/* Much tab-separated text has no quoting, so there a quote is a mere character unless it is used properly. */
static bool parse_among_tabs(ds_delimited *reader, ds_error *err)
{
    const char *line = ds_buffer_string(&reader->lines.line);
    start_row(reader, STRICT, CSV_QUOTE);
    bool is_quoting = parse_line(reader, err);

    if (is_quoting && !reader->row_ended && is_as_wide_as_a_row(reader, line)) {
        const char *next = ds_lines_peek(&reader->lines, err);
        if (!next)
            return false;
        is_quoting = ds_lines_are_left(&reader->lines) && !is_as_wide_as_a_row(reader, next);
    }
    if (is_quoting)
        return true;

    bool is_escaped_as_by_r = strstr(line, "\\\"") != NULL;
    start_row(reader, LENIENT, is_escaped_as_by_r ? CSV_QUOTE : NO_QUOTE);
    return parse_line(reader, err);
}

/* Quotes that span lines must be right, or they swallow rows. */
static bool parse_further_lines(ds_delimited *reader, ds_error *err)
{
    ds_lines *lines = &reader->lines;
    size_t bytes = lines->line.size, separators = 0;
    bool are_like_rows = is_as_wide_as_a_row(reader, ds_buffer_string(&lines->line));

    csv_set_opts(&reader->parser, STRICT);
    while (!reader->row_ended) {
        if (!ds_lines_are_left(lines))
            return ds_fail(err, "a quote is not closed");
        if (!ds_lines_next(lines, err))
            return false;

        bytes += lines->line.size + 1;
        if (bytes > DS_LINE_LIMIT)
            return ds_fail(err, "the row is longer than the limit of %s", ds_size_text(DS_LINE_LIMIT).text);
        if (is_as_wide_as_a_row(reader, ds_buffer_string(&lines->line)))
            separators += reader->previous_count - 1;
        else if (lines->line.size)
            are_like_rows = false;
        if (!parse_line(reader, err))
            return false;
    }

    if (are_like_rows && reader->separator != ' ' && separators >= SWALLOWED_SEPARATORS)
        return ds_fail(err,
                       "a quote opens here and closes on line %zu, around what look like rows; remove the "
                       "two, or save the table with tabs",
                       lines->number);
    return true;
}

static bool parse_row(ds_delimited *reader, ds_error *err)
{
    bool ok = false;
    if (reader->separator == '\t' && strchr(ds_buffer_string(&reader->lines.line), '"')) {
        ok = parse_among_tabs(reader, err);
    } else {
        /* An inch mark may stand in a bare cell. */
        start_row(reader, LENIENT, CSV_QUOTE);
        ok = parse_line(reader, err);
    }

    if (ok && !reader->row_ended)
        ok = parse_further_lines(reader, err);
    return ok && ds_buffer_check(&reader->text, err);
}

static bool is_comment(const ds_delimited *reader, const char *line)
{
    if (*line != '#' || (reader->comments_end && reader->previous_count))
        return false;
    if (reader->hash_needs_blank)
        return !line[1] || line[1] == ' ' || line[1] == '#';
    return !ds_error_cell_length(line);
}

/* Returns whether any cell has something in it. */
static bool list_cells(ds_delimited *reader)
{
    ds_buffer_clear(&reader->cells);
    bool filled = false;
    char *text = reader->text.data;
    for (size_t i = 0; i < reader->count; i++) {
        char *next = text + strlen(text) + 1;
        const char *cell = ds_cell_trim(text);
        ds_buffer_add(&reader->cells, &cell, sizeof cell);
        filled = filled || *cell;
        text = next;
    }
    return filled;
}

bool ds_delimited_next(ds_delimited *reader, ds_row *row, ds_error *err)
{
    ds_lines *lines = &reader->lines;
    for (;;) {
        *row = (ds_row){.line = lines->number + 1};
        if (!ds_lines_are_left(lines))
            return true;
        if (!ds_lines_next(lines, err))
            return false;

        const char *line = ds_buffer_string(&lines->line);
        if (!is_comment(reader, line)) {
            if (!parse_row(reader, err))
                return false;
            if (list_cells(reader))
                break;
        } else if (!reader->previous_count && line[strspn(line, "# ")]) {
            ds_buffer_clear(&reader->comment);
            ds_buffer_text(&reader->comment, line + strspn(line, "# "));
        }
    }

    reader->previous_count = reader->count;
    row->cells = (const char *const *)(void *)reader->cells.data;
    row->count = reader->count;
    return ds_buffer_check(&reader->cells, err);
}
