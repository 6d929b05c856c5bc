#include "table/write.h"

#include <csv.h>
#include <jansson.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <wchar.h>

#include "base/small.h"
#include "base/text.h"
#include "table/column_list.h"

enum { KEPT_DIGITS = 9 };
/* As a row: the names of the columns. */
#define HEADER DS_NONE

typedef struct {
    FILE *out;
    const ds_table *table;
    ds_selection rows;
    ds_column_choice columns;
    ds_buffer text;
    bool terminal;
} writer;

bool ds_table_format_parse(const char *name, ds_table_format *format, ds_error *err)
{
    static const char *const names[] = {"table", "csv", "json"};
    for (size_t i = 0; i < DS_COUNT(names); i++) {
        if (!name || !strcasecmp(name, names[i])) {
            *format = (ds_table_format)i;
            return true;
        }
    }
    return ds_fail_usage(err, "no format '%s'; use table, csv or json", name);
}

bool ds_choose_columns(ds_column_choice *choice, const ds_table *table, const char *names, ds_arena *arena,
                       ds_error *err)
{
    size_t named = 0;
    const char **list = ds_split_column_list(names, &named, arena);
    size_t count = named ? named : table->column_count;

    size_t *columns = ds_few(arena, size_t, count);
    for (size_t i = 0; i < count; i++) {
        columns[i] = i;
        if (named && !ds_table_require(table, list[i], &columns[i], err))
            return false;
    }

    *choice = (ds_column_choice){columns, count};
    return true;
}

static const char *printable(writer *w, const char *text)
{
    ds_buffer_clear(&w->text);
    ds_text_printable(&w->text, text);
    return ds_buffer_string(&w->text);
}

/* Leaves the cell in w->text, and returns its width on a terminal. */
static size_t show(writer *w, size_t row, size_t column)
{
    ds_buffer_clear(&w->text);
    if (row == HEADER)
        ds_text_printable(&w->text, w->table->columns[column].name);
    else
        ds_table_show(&w->text, w->table, row, column);
    if (row != HEADER && w->text.size == 0)
        ds_buffer_text(&w->text, "-");

    size_t width = 0;
    for (const char *text = ds_buffer_string(&w->text); *text;) {
        int cells = wcwidth((wchar_t)ds_text_next(&text));
        width += cells < 0 ? 1 : (size_t)cells;
    }
    return width;
}

size_t ds_column_width(const ds_table *table, const ds_selection *rows, size_t column)
{
    writer w = {.table = table};
    size_t widest = show(&w, HEADER, column);
    for (size_t i = 0; i < rows->count; i++) {
        size_t width = show(&w, rows->rows[i], column);
        widest = DS_MAX(widest, width);
    }

    ds_buffer_free(&w.text);
    return widest;
}

static void write_aligned_row(writer *w, size_t row, const size_t *widths)
{
    size_t blanks = 0; /* written only before a further cell, so that no line ends in them */
    for (size_t i = 0; i < w->columns.count; i++) {
        size_t column = w->columns.columns[i];
        size_t padding = widths[i] - show(w, row, column);
        size_t before = w->table->columns[column].type == DS_COLUMN_TEXT ? 0 : padding;

        fprintf(w->out, "%*s%s", (int)(blanks + before), "", ds_buffer_string(&w->text));
        blanks = padding - before + DS_COLUMN_GAP;
    }
    fputc('\n', w->out);
}

static void write_aligned(writer *w, ds_arena *arena)
{
    size_t *widths = ds_few(arena, size_t, w->columns.count);
    for (size_t i = 0; i < w->columns.count; i++)
        widths[i] = ds_column_width(w->table, &w->rows, w->columns.columns[i]);

    write_aligned_row(w, HEADER, widths);
    for (size_t r = 0; r < w->rows.count; r++)
        write_aligned_row(w, w->rows.rows[r], widths);
}

/* Text that only looks guarded is guarded too, so that ds_csv_unguard gives back any text. */
static bool needs_guard(const char *text)
{
    double number = 0;
    text += strspn(text, "' ");
    return *text && strchr("=+-@\t\r", *text) && !ds_parse_number(text, &number);
}

const char *ds_csv_unguard(const char *cell)
{
    if (*cell == '\'' && needs_guard(cell + 1))
        return cell + 1;
    return cell;
}

/* Other locales split at semicolons and tabs, and a row must not pass for a comment or an empty one. */
static bool needs_quotes(const char *text, bool is_whole_row)
{
    if (!*text)
        return is_whole_row;
    return strpbrk(text, ",;\"\t\r\n") || *text == '#' || *text == ' ' || ds_text_ends(text, " ");
}

static void write_csv_text(writer *w, const char *text)
{
    ds_buffer_clear(&w->text);
    if (needs_guard(text))
        ds_buffer_text(&w->text, "'");
    if (w->terminal)
        ds_text_printable(&w->text, text);
    else
        ds_buffer_text(&w->text, text);

    const char *cell = ds_buffer_string(&w->text);
    if (needs_quotes(cell, w->columns.count == 1))
        csv_fwrite(w->out, cell, strlen(cell));
    else
        fputs(cell, w->out);
}

/* Whole numbers keep all their digits. */
static bool is_whole(double number)
{
    return number == floor(number) && fabs(number) < 0x1p53;
}

static void write_csv_row(writer *w, size_t row)
{
    for (size_t i = 0; i < w->columns.count; i++) {
        size_t column = w->columns.columns[i];
        double number = ds_table_number(w->table, row, column);
        if (i)
            fputc(',', w->out);

        if (row == HEADER)
            write_csv_text(w, w->table->columns[column].name);
        else if (isnan(number))
            write_csv_text(w, ds_table_text(w->table, row, column));
        else if (is_whole(number))
            fprintf(w->out, "%lld", (long long)number);
        else
            fprintf(w->out, "%.*g", KEPT_DIGITS, number);
    }
    fputc('\n', w->out);
}

static json_t *json_cell(writer *w, size_t row, size_t column)
{
    double number = ds_table_number(w->table, row, column);
    const char *text = ds_table_text(w->table, row, column);
    if (!isnan(number))
        return is_whole(number) ? json_integer((json_int_t)number) : json_real(number);
    if (!*text)
        return json_null();

    /* A file's name need not be UTF-8, which JSON must be. */
    json_t *string = json_string(text);
    return string ? string : json_string(printable(w, text));
}

static bool write_json_row(writer *w, size_t row)
{
    json_t *object = json_object();
    int failed = 0;
    for (size_t i = 0; !failed && i < w->columns.count; i++) {
        size_t column = w->columns.columns[i];
        failed = json_object_set_new(object, w->table->columns[column].name, json_cell(w, row, column));
    }

    if (!failed)
        failed = json_dumpf(object, w->out, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(KEPT_DIGITS));
    json_decref(object);
    return !failed;
}

static bool write_json(writer *w, ds_error *err)
{
    fputc('[', w->out);
    for (size_t r = 0; r < w->rows.count; r++) {
        fputs(r ? ",\n" : "\n", w->out);
        if (!write_json_row(w, w->rows.rows[r]))
            return ds_fail_errno(err, "cannot write JSON");
    }
    fputs(w->rows.count ? "\n]\n" : "]\n", w->out);
    return true;
}

static void write_csv(writer *w)
{
    write_csv_row(w, HEADER);
    for (size_t r = 0; r < w->rows.count; r++)
        write_csv_row(w, w->rows.rows[r]);
}

static bool write_as(writer *w, ds_table_format format, ds_arena *arena, ds_error *err)
{
    if (format == DS_TABLE_ALIGNED)
        write_aligned(w, arena);
    else if (format == DS_TABLE_CSV)
        write_csv(w);
    else if (!write_json(w, err))
        return false;

    if (fflush(w->out) || ferror(w->out))
        return ds_fail_errno(err, "cannot write the table");
    return ds_buffer_check(&w->text, err);
}

bool ds_table_write(FILE *out, const ds_table *table, const ds_selection *rows,
                    const ds_column_choice *columns, ds_table_format format, ds_error *err)
{
    ds_arena scratch = {0};
    writer w = {.out = out, .table = table, .terminal = isatty(fileno(out))};
    bool ok = true;

    if (columns)
        w.columns = *columns;
    else
        ok = ds_choose_columns(&w.columns, table, NULL, &scratch, err);
    if (rows)
        w.rows = *rows;
    else if (ok)
        ok = ds_select_all(&w.rows, table, &scratch, err);

    if (ok)
        ok = write_as(&w, format, &scratch, err);
    ds_buffer_free(&w.text);
    ds_arena_free(&scratch);
    return ok;
}
