/* Numbers as spreadsheets spell them: 1234.5, 1234,5, 1,234.5, 1.234,5 and 1 234,5. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "format/sheet/private.h"

#define DIGITS "0123456789"
#define MINUS_SIGN "\xE2\x88\x92"

enum { LONGEST = 80 };
/* Sets of decimal marks. */
enum { POINT = 1, COMMA = 2, EITHER = POINT | COMMA };

size_t ds_error_cell_length(const char *text)
{
    if (*text != '#')
        return 0;
    size_t length = 1 + strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    if (length > 3 && (text[length] == '!' || text[length] == '?'))
        return length + 1;
    return ds_text_starts(text, "#N/A") || (length == 3 && ds_text_starts(text, "#NV")) ? length : 0;
}

bool ds_cell_is_missing(const char *cell)
{
    static const char *const words[] = {"", "NA", "N/A", "<NA>", "NaN", "null", "None", "-", "–"};
    for (size_t i = 0; i < DS_COUNT(words); i++)
        if (!strcasecmp(cell, words[i]))
            return true;
    return !cell[ds_error_cell_length(cell)];
}

const char *ds_cell_as_group(const char *cell)
{
    return ds_cell_is_missing(cell) && strcasecmp(cell, "none") != 0 ? "" : cell;
}

static size_t group_mark_length(const char *text, unsigned decimal)
{
    static const char *const marks[] = {" ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x99"};
    for (size_t i = 0; i < DS_COUNT(marks); i++)
        if (ds_text_starts(text, marks[i]))
            return strlen(marks[i]);
    return *text == (decimal == POINT ? ',' : '.');
}

/* Whether the cell is a finite number with this decimal mark. `out` gets it with a point and no grouping. */
static bool respell(const char *cell, unsigned decimal, char out[LONGEST], double *value)
{
    if (strlen(cell) >= LONGEST)
        return false;
    char *end = out;
    size_t minus = ds_text_starts(cell, MINUS_SIGN) ? strlen(MINUS_SIGN) : *cell == '-';
    if (minus)
        *end++ = '-';
    cell += minus;
    size_t digits = strspn(cell, DIGITS), mark = 0;
    bool may_group = digits >= 1 && digits <= 3 && *cell != '0';
    end = mempcpy(end, cell, digits);
    cell += digits;
    for (; may_group && (mark = group_mark_length(cell, decimal)); cell += mark + 3) {
        if (strspn(cell + mark, DIGITS) != 3 || cell[mark + 3] == 'e' || cell[mark + 3] == 'E')
            return false;
        end = mempcpy(end, cell + mark, 3);
    }
    if (strchr(cell, decimal == POINT ? ',' : '.'))
        return false;
    memcpy(end, cell, strlen(cell) + 1);
    char *comma = strchr(end, ',');
    if (comma)
        *comma = '.';
    return ds_parse_number(out, value);
}

bool ds_cell_number(const char *cell, double *value)
{
    char *end = NULL, respelled[LONGEST];
    *value = strtod(cell, &end);
    if (end != cell && !*end)
        return !strpbrk(cell, "xX");
    unsigned likely = strchr(cell, ',') ? COMMA : POINT;
    return respell(cell, likely, respelled, value) || respell(cell, EITHER - likely, respelled, value);
}

bool ds_cell_is_doubtful(const char *cell)
{
    char text[LONGEST];
    double with_point = 0, with_comma = 0;
    return respell(cell, POINT, text, &with_point) && respell(cell, COMMA, text, &with_comma) &&
           with_point != with_comma;
}

static unsigned usual_mark(char separator)
{
    return separator == ';' ? COMMA : POINT;
}

char ds_rows_usual_mark(const ds_rows *rows)
{
    return usual_mark(ds_rows_separator(rows)) == COMMA ? ',' : '.';
}

typedef struct {
    unsigned marks;  /* under which all its cells are numbers; 0 for a column of text */
    size_t doubtful; /* a row whose value depends on the mark, or DS_NONE */
} reading;

static reading read_column(const ds_sheet *sheet, size_t column)
{
    reading found = {EITHER, DS_NONE};
    bool any = false;
    for (size_t row = 0; found.marks && row < sheet->row_count; row++) {
        const char *cell = sheet->typed[column][row];
        bool plain = *cell && !cell[strspn(cell, DIGITS)];
        if (!plain && ds_cell_is_missing(cell))
            continue;
        any = true;
        if (plain)
            continue;
        char text[LONGEST];
        double with_point = 0, with_comma = 0;
        found.marks &= (respell(cell, POINT, text, &with_point) ? POINT : 0) |
                       (respell(cell, COMMA, text, &with_comma) ? COMMA : 0);
        if (with_point != with_comma && found.doubtful == DS_NONE)
            found.doubtful = row;
    }
    return any ? found : (reading){0, DS_NONE};
}

/* 1.234 and 1,234 go by the file's other columns, or else by what is usual with its separator. A column that
 * is known to hold names may stay text. */
static bool settle(const ds_sheet *sheet, size_t column, reading *found, const char *names, unsigned in_file,
                   char separator, ds_error *err)
{
    /* Beside decimal points, "1,2" is a list. */
    if (found->marks == COMMA && in_file == EITHER && separator == ',')
        found->marks = 0;
    if (found->marks != EITHER)
        return true;
    found->marks = in_file == COMMA ? COMMA : POINT;
    if (found->doubtful == DS_NONE || in_file == POINT || in_file == COMMA)
        return true;
    const char *cell = sheet->typed[column][found->doubtful];
    found->marks = usual_mark(separator);
    if (strchr(cell, found->marks == COMMA ? ',' : '.'))
        return true;
    found->marks = 0;
    if (ds_sheet_match(sheet->header[column], names) != DS_NONE)
        return true;
    ds_error_set(err, DS_FAILURE,
                 "%s '%s' may have decimals or thousands; save the table without thousands separators, and "
                 "with another count of decimals than three",
                 sheet->header[column], cell);
    return ds_sheet_fail_in(sheet, found->doubtful, err);
}

static bool respell_column(ds_sheet *sheet, size_t column, unsigned decimal, ds_arena *arena, ds_error *err)
{
    const char **typed = sheet->typed[column];
    for (size_t row = 0; row < sheet->row_count; row++) {
        char text[LONGEST] = "";
        if (!typed[row][strspn(typed[row], DIGITS)])
            continue;
        if (!ds_cell_is_missing(typed[row]))
            respell(typed[row], decimal, text, &(double){0});
        if (!strcmp(text, typed[row]))
            continue;
        if (sheet->cells[column] == typed)
            sheet->cells[column] = ds_arena_copy(arena, typed, sheet->row_count * sizeof *typed, err);
        const char *copy = sheet->cells[column] ? ds_arena_text(arena, text, err) : NULL;
        if (!copy)
            return false;
        sheet->cells[column][row] = copy;
    }
    return true;
}

bool ds_sheet_respell(ds_sheet *sheet, const char *names, char separator, ds_arena *arena, ds_error *err)
{
    reading *found = ds_new(arena, reading, sheet->column_count, err);
    if (!found)
        return false;
    unsigned in_file = 0;
    for (size_t column = 0; column < sheet->column_count; column++) {
        found[column] = read_column(sheet, column);
        in_file |= found[column].marks == EITHER ? 0 : found[column].marks;
    }
    for (size_t column = 0; column < sheet->column_count; column++) {
        if (!settle(sheet, column, &found[column], names, in_file, separator, err) ||
            (found[column].marks && !respell_column(sheet, column, found[column].marks, arena, err)))
            return false;
    }
    return true;
}

bool ds_sheet_number(const ds_sheet *sheet, size_t row, size_t column, double *value, ds_error *err)
{
    const char *cell = ds_sheet_text(sheet, row, column);
    if (ds_parse_number(cell, value))
        return true;
    *value = NAN;
    if (ds_cell_is_missing(cell))
        return true;
    /* A column with one stray word was not respelled: blame the word, not a number with a comma. */
    for (size_t other = sheet->row_count; other-- > 0;) {
        cell = sheet->cells[column][other];
        if (!ds_cell_is_missing(cell) && !ds_cell_number(cell, &(double){0}))
            row = other;
    }
    ds_error_set(err, DS_FAILURE, "%s is '%.100s', which is not a number", sheet->header[column],
                 sheet->cells[column][row]);
    return ds_sheet_fail_in(sheet, row, err);
}

bool ds_sheet_count(const ds_sheet *sheet, size_t row, size_t column, size_t *value, ds_error *err)
{
    double number = 0;
    *value = DS_NONE;
    if (!ds_sheet_number(sheet, row, column, &number, err))
        return false;
    if (number >= 0 && number <= UINT32_MAX && number == floor(number))
        *value = (size_t)number;
    if (*value != DS_NONE || isnan(number))
        return true;
    ds_error_set(err, DS_FAILURE, "%s is '%s', which is not a whole number from 0 up", sheet->header[column],
                 sheet->typed[column][row]);
    return ds_sheet_fail_in(sheet, row, err);
}
