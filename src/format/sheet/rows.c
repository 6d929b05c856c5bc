/* Delimited text, row by row. libcsv splits the fields; it is fed line by line, so that lines can be counted.
 */
#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "format/sheet/private.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { CHUNK = 256 << 10, SAMPLE_ROWS = 50 };

struct ds_rows {
    ds_source *source;
    struct csv_parser parser;
    char separator;
    bool sheet;

    char *chunk; /* followed by a zero byte */
    size_t at, size;
    uint64_t offset; /* of the next chunk */
    size_t line;     /* the one being read */

    ds_buffer text;  /* the row's cells, each ended by a zero byte */
    ds_buffer cells; /* pointers to them */
    size_t count, row_bytes;
    bool row_ended;
};

static void on_cell(void *bytes, size_t size, void *context)
{
    ds_rows *rows = context;
    if (!bytes && rows->separator == ' ')
        return;
    ds_buffer_add(&rows->text, bytes ? bytes : "", size + 1);
    rows->count++;
}

static void on_row_end(int character, void *context)
{
    (void)character;
    ((ds_rows *)context)->row_ended = true;
}

enum { LENIENT = CSV_APPEND_NULL | CSV_EMPTY_IS_NULL | CSV_REPALL_NL };

static void start(ds_rows *rows, char separator)
{
    rows->separator = separator;
    csv_init(&rows->parser, LENIENT);
    csv_set_delim(&rows->parser, (unsigned char)separator);
    csv_set_blk_size(&rows->parser, CHUNK);
}

static void stop(ds_rows *rows)
{
    csv_free(&rows->parser);
    ds_buffer_free(&rows->text);
    ds_buffer_free(&rows->cells);
}

/* Afterwards at least two bytes are unread, unless the file ends. A reader without a source has one chunk. */
static bool refill(ds_rows *rows, ds_error *err)
{
    size_t kept = rows->size - rows->at;
    if (kept > 1 || !rows->source)
        return true;
    size_t size = DS_MIN(ds_source_size(rows->source) - rows->offset, CHUNK - kept);
    rows->chunk[0] = rows->chunk[rows->at];
    if (size && !ds_source_read(rows->source, rows->offset, rows->chunk + kept, size, err))
        return false;
    rows->offset += size;
    rows->at = 0;
    rows->size = kept + size;
    rows->chunk[rows->size] = '\0';
    return true;
}

static bool feed(ds_rows *rows, const char *bytes, size_t size, ds_error *err)
{
    if (csv_parse(&rows->parser, bytes, size, on_cell, on_row_end, rows) != size)
        return ds_fail(err,
                       csv_error(&rows->parser) == CSV_EPARSE ? "a quote is not closed" : "out of memory");
    if (rows->count > DS_ROW_CELL_LIMIT)
        return ds_fail(err, "more than the limit of %s cells in a row",
                       ds_count_text(DS_ROW_CELL_LIMIT).text);
    return true;
}

/* Reads a line and its end (LF, CRLF or CR), and unless it is skipped, parses it. */
static bool read_line(ds_rows *rows, bool skip, ds_error *err)
{
    for (size_t length = 1; length;) {
        char *text = rows->chunk + rows->at;
        length = strcspn(text, rows->separator == ' ' ? "\r\n\t" : "\r\n");
        bool tab = text[length] == '\t';
        rows->at += length + tab;
        rows->row_bytes += length + 1;
        if (rows->row_bytes > DS_LINE_LIMIT)
            return ds_fail(err, "the row is longer than the limit of %s", ds_size_text(DS_LINE_LIMIT).text);
        if ((!skip && !(feed(rows, text, length, err) && feed(rows, " ", tab, err))) || !refill(rows, err))
            return false;
        length += tab;
    }
    const char *end = rows->chunk + rows->at;
    if (!*end && rows->at < rows->size)
        return ds_fail(err, "a zero byte, which text does not have; the file may be damaged");
    rows->at += !*end ? 0 : ds_text_starts(end, "\r\n") ? 2 : 1;
    rows->line++;
    return (skip || feed(rows, "\n", 1, err)) && refill(rows, err);
}

static bool at_comment(const ds_rows *rows)
{
    const char *text = rows->chunk + rows->at;
    return *text == '#' && (rows->sheet ? strchr(" #\r\n", text[1]) != NULL : !ds_error_cell_length(text));
}

/* Parses the lines of one row, which may be empty. */
static bool read_row(ds_rows *rows, ds_error *err)
{
    ds_buffer_clear(&rows->text);
    rows->count = rows->row_bytes = 0;
    rows->row_ended = at_comment(rows);
    /* An inch mark may stand in a bare cell, but quotes that span lines must be right, or they swallow rows.
     */
    csv_set_opts(&rows->parser, LENIENT);
    if (!read_line(rows, rows->row_ended, err))
        return false;
    csv_set_opts(&rows->parser, LENIENT | CSV_STRICT);
    while (!rows->row_ended) {
        if (rows->at == rows->size)
            return ds_fail(err, "a quote is not closed");
        if (!read_line(rows, false, err))
            return false;
    }
    return ds_buffer_check(&rows->text, err);
}

static bool next_row(ds_rows *rows, ds_row *row, ds_error *err)
{
    for (bool filled = false; !filled;) {
        *row = (ds_row){.line = rows->line + 1};
        if (rows->at == rows->size)
            return true;
        if (!read_row(rows, err))
            return false;
        ds_buffer_clear(&rows->cells);
        char *text = rows->text.data;
        for (size_t i = 0; i < rows->count; i++) {
            char *next = text + strlen(text) + 1;
            const char *cell = ds_cell_trim(text);
            ds_buffer_add(&rows->cells, &cell, sizeof cell);
            filled = filled || *cell;
            text = next;
        }
    }
    row->cells = (const char *const *)(void *)rows->cells.data;
    row->count = rows->count;
    return ds_buffer_check(&rows->cells, err);
}

bool ds_rows_next(ds_rows *rows, ds_row *row, ds_error *err)
{
    return next_row(rows, row, err) ||
           ds_fail_in(err, "%s, line %zu", ds_source_name(rows->source), row->line);
}

/* What a separator makes of the first rows. */
typedef struct {
    size_t rows;
    size_t split;   /* rows with several cells */
    size_t alike;   /* the most of those that have equally many */
    size_t numeric; /* rows with several numbers */
} sample;

static sample try_separator(const ds_rows *rows, char separator)
{
    ds_rows trial = {.chunk = rows->chunk, .at = rows->at, .size = rows->size, .sheet = rows->sheet};
    start(&trial, separator);
    sample found = {0};
    size_t counts[SAMPLE_ROWS];
    ds_error ignored;
    for (ds_row row; found.rows < SAMPLE_ROWS && next_row(&trial, &row, &ignored) && row.count;) {
        size_t alike = 0, numbers = 0;
        counts[found.rows++] = row.count;
        for (size_t i = 0; row.count > 1 && i < found.rows; i++)
            alike += counts[i] == row.count;
        for (size_t i = 0; i < row.count && numbers < 2; i++)
            numbers += ds_cell_number(row.cells[i], &(double){0});
        found.split += row.count > 1;
        found.alike = DS_MAX(found.alike, alike);
        found.numeric += numbers > 1;
    }
    stop(&trial);
    return found;
}

/* The one that splits the most rows, and most evenly. Commas come last, as they also occur in numbers. */
static char find_separator(const ds_rows *rows)
{
    char separator = ',';
    sample best = {0};
    for (const char *candidate = "\t;|,"; *candidate; candidate++) {
        sample found = try_separator(rows, *candidate);
        if (found.split + found.alike > best.split + best.alike) {
            best = found;
            separator = *candidate;
        }
    }
    if (2 * best.split > best.rows)
        return separator;
    /* A single column of names with blanks in them is neither so even nor so numeric. */
    sample blanks = try_separator(rows, ' ');
    return blanks.split && (blanks.alike == blanks.rows || 2 * blanks.numeric >= blanks.rows) ? ' '
                                                                                              : separator;
}

static bool read_head(ds_rows *rows, ds_error *err)
{
    ds_file_type type = ds_source_type(rows->source);
    if (type != DS_FILE_TEXT)
        return ds_fail(err, "%s is %s, not a table in UTF-8 text%s", ds_source_name(rows->source),
                       ds_file_type_name(type), ds_file_type_advice(type));
    if (!refill(rows, err))
        return false;
    if (ds_text_starts(rows->chunk, BYTE_ORDER_MARK))
        rows->at = strlen(BYTE_ORDER_MARK);
    /* Excel takes a first line such as "sep=;" for the separator. */
    const char *text = rows->chunk + rows->at;
    bool declared = ds_text_starts(text, "sep=") && strcspn(text, "\r\n") == 5;
    start(rows, declared ? text[4] : find_separator(rows));
    return !declared || read_line(rows, true, err);
}

static ds_rows *open_rows(ds_source *source, bool sheet, ds_error *err)
{
    ds_rows *rows = calloc(1, sizeof *rows + CHUNK + 1);
    if (!rows) {
        ds_error_set(err, DS_FAILURE, "out of memory");
        return NULL;
    }
    *rows = (ds_rows){.source = source, .sheet = sheet, .chunk = (char *)(rows + 1)};
    if (read_head(rows, err))
        return rows;
    ds_rows_close(rows);
    return NULL;
}

ds_rows *ds_rows_open(ds_source *source, ds_error *err)
{
    return open_rows(source, false, err);
}

ds_rows *ds_rows_open_sheet(ds_source *source, ds_error *err)
{
    return open_rows(source, true, err);
}

void ds_rows_close(ds_rows *rows)
{
    if (rows)
        stop(rows);
    free(rows);
}

double ds_rows_fraction(const ds_rows *rows)
{
    return (double)(rows->offset - (rows->size - rows->at)) / (double)ds_source_size(rows->source);
}

char ds_rows_separator(const ds_rows *rows)
{
    return rows->separator;
}

bool ds_rows_hold_json(const ds_rows *rows)
{
    const char *first = rows->chunk + rows->at + strspn(rows->chunk + rows->at, " \t\r\n");
    if (*first != '[' && *first != '{')
        return false;
    return strchr("{}[]\"", first[1 + strspn(first + 1, " \t\r\n")]);
}
