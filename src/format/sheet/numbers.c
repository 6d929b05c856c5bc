/* Numbers as spreadsheets spell them: 1234.5, 1234,5, 1,234.5, 1.234,5 and 1 234,5. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/small.h"
#include "base/text.h"
#include "format/sheet/private.h"

#define DIGITS "0123456789"
#define MINUS_SIGN "\xE2\x88\x92"

enum { LONGEST = 80, GROUP = 3 /* digits */ };
/* Sets of decimal marks. */
enum { POINT = 1, COMMA = 2, EITHER = POINT | COMMA };

size_t ds_error_cell_length(const char *text)
{
    if (*text != '#')
        return 0;

    size_t length = 1 + strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    if (length > 3 && (text[length] == '!' || text[length] == '?'))
        return length + 1;

    bool is_german = length == strlen("#NV") && ds_text_starts(text, "#NV");
    return is_german || ds_text_starts(text, "#N/A") ? length : 0;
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
    if (ds_cell_is_missing(cell) && strcasecmp(cell, "none") != 0)
        return "";
    return cell;
}

static char character_of(unsigned mark)
{
    return mark == COMMA ? ',' : '.';
}

static unsigned other_mark(unsigned mark)
{
    return mark == COMMA ? POINT : COMMA;
}

static bool is_all_digits(const char *cell)
{
    return !cell[strspn(cell, DIGITS)];
}

static size_t group_mark_length(const char *text, unsigned decimal)
{
    static const char *const marks[] = {" ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x99"};
    for (size_t i = 0; i < DS_COUNT(marks); i++)
        if (ds_text_starts(text, marks[i]))
            return strlen(marks[i]);
    return *text == character_of(other_mark(decimal)) ? 1 : 0;
}

/* Copies the digits before the decimals, and returns what follows them; NULL if they are grouped wrongly. */
static const char *copy_whole_part(const char *text, unsigned decimal, char *out)
{
    size_t digits = strspn(text, DIGITS);
    bool may_group = digits >= 1 && digits <= GROUP && *text != '0';
    out = mempcpy(out, text, digits);
    text += digits;

    while (may_group && group_mark_length(text, decimal)) {
        text += group_mark_length(text, decimal);
        if (strspn(text, DIGITS) != GROUP || text[GROUP] == 'e' || text[GROUP] == 'E')
            return NULL;
        out = mempcpy(out, text, GROUP);
        text += GROUP;
    }
    *out = '\0';
    return text;
}

/* Whether the cell is a finite number with this decimal mark. `out` gets it with a point and no grouping. */
static bool respell(const char *cell, unsigned decimal, char out[LONGEST], double *value)
{
    if (strlen(cell) >= LONGEST)
        return false;

    char *digits = out;
    if (*cell == '-' || ds_text_starts(cell, MINUS_SIGN)) {
        *digits++ = '-';
        cell += *cell == '-' ? 1 : strlen(MINUS_SIGN);
    }
    const char *rest = copy_whole_part(cell, decimal, digits);
    if (!rest || strchr(rest, character_of(other_mark(decimal))))
        return false;

    memcpy(digits + strlen(digits), rest, strlen(rest) + 1);
    char *comma = strchr(digits, ',');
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
    return respell(cell, likely, respelled, value) || respell(cell, other_mark(likely), respelled, value);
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
    return character_of(usual_mark(ds_rows_separator(rows)));
}

typedef struct {
    unsigned marks;  /* under which all its cells are numbers; 0 for a column of text */
    size_t doubtful; /* a row whose value depends on the mark, or DS_NONE */
} reading;

static reading read_column(const ds_sheet *sheet, size_t column)
{
    reading found = {EITHER, DS_NONE};
    bool is_empty = true;
    for (size_t row = 0; found.marks && row < sheet->row_count; row++) {
        const char *cell = sheet->typed[column][row];
        if (*cell && is_all_digits(cell)) {
            is_empty = false;
            continue;
        }
        if (ds_cell_is_missing(cell))
            continue;
        is_empty = false;

        char text[LONGEST];
        double with_point = 0, with_comma = 0;
        if (!respell(cell, POINT, text, &with_point))
            found.marks &= COMMA;
        if (!respell(cell, COMMA, text, &with_comma))
            found.marks &= POINT;
        if (with_point != with_comma && found.doubtful == DS_NONE)
            found.doubtful = row;
    }
    return is_empty ? (reading){0, DS_NONE} : found;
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
    if (strchr(cell, character_of(found->marks)))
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
        if (is_all_digits(typed[row]))
            continue;
        if (!ds_cell_is_missing(typed[row]))
            respell(typed[row], decimal, text, &(double){0});
        if (!strcmp(text, typed[row]))
            continue;

        if (sheet->cells[column] == typed)
            sheet->cells[column] = ds_arena_copy(arena, typed, sheet->row_count * sizeof *typed, err);
        if (!sheet->cells[column])
            return false;
        sheet->cells[column][row] = ds_arena_text(arena, text, err);
        if (!sheet->cells[column][row])
            return false;
    }
    return true;
}

bool ds_sheet_respell(ds_sheet *sheet, const char *names, char separator, ds_arena *arena, ds_error *err)
{
    reading *found = ds_few(arena, reading, sheet->column_count);
    unsigned in_file = 0;
    for (size_t column = 0; column < sheet->column_count; column++) {
        found[column] = read_column(sheet, column);
        if (found[column].marks != EITHER)
            in_file |= found[column].marks;
    }

    for (size_t column = 0; column < sheet->column_count; column++) {
        if (!settle(sheet, column, &found[column], names, in_file, separator, err))
            return false;
        if (found[column].marks && !respell_column(sheet, column, found[column].marks, arena, err))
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
