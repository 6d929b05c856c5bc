/* Finding a table's columns, by heading or by content, and saying which were used. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/buffer.h"
#include "format/names.h"
#include "format/sheet.h"

enum { MOST_LISTED = 12 };

static const char *skip_ignored(const char *text)
{
    return text + strspn(text, " _-.\n");
}

/* The spelling ends at a '|'. */
static bool is_spelling(const char *cell, const char *spelling)
{
    for (;; cell++, spelling++) {
        cell = skip_ignored(cell);
        spelling = skip_ignored(spelling);
        if (!*spelling || *spelling == '|')
            return !*cell;
        if (tolower((unsigned char)*cell) != tolower((unsigned char)*spelling))
            return false;
    }
}

size_t ds_sheet_match(const char *cell, const char *names)
{
    /* A header may be commented out without a blank: "#model,top1". */
    if (*cell == '#')
        cell++;

    for (size_t index = 0; names; index++) {
        if (is_spelling(cell, names))
            return index;
        names = strchr(names, '|');
        if (names)
            names++;
    }
    return DS_NONE;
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

bool ds_sheet_holds_pictures(const ds_sheet *sheet, size_t column)
{
    size_t pictures = 0, others = 0;
    for (size_t row = 0; row < sheet->row_count; row++) {
        const char *cell = ds_sheet_typed(sheet, row, column);
        if (ds_name_is_picture(cell))
            pictures++;
        else if (!ds_cell_is_missing(cell))
            others++;
    }
    return pictures > others;
}

/* As a path does with its file's name. */
static bool ends_like(const ds_sheet *sheet, size_t longer, size_t shorter)
{
    for (size_t row = 0; row < sheet->row_count; row++) {
        const char *whole = sheet->typed[longer][row], *end = sheet->typed[shorter][row];
        if (strlen(whole) < strlen(end) || strcmp(whole + strlen(whole) - strlen(end), end) != 0)
            return false;
    }
    return true;
}

size_t ds_sheet_find_pictures(const ds_sheet *sheet, const char *names)
{
    size_t found = ds_sheet_find(sheet, names);
    if (found != DS_NONE)
        return found;

    for (size_t column = 0; column < sheet->column_count; column++) {
        /* A picture in the header means that there is no header. */
        if (ds_name_is_picture(sheet->header[column]))
            return DS_NONE;
        if (!ds_sheet_holds_pictures(sheet, column))
            continue;

        if (found == DS_NONE || ends_like(sheet, column, found))
            found = column;
        else if (!ends_like(sheet, found, column))
            return DS_NONE;
    }
    return found;
}

bool ds_sheet_require_pictures(const ds_sheet *sheet, const char *names, size_t *column, ds_error *err)
{
    *column = ds_sheet_find_pictures(sheet, names);
    if (*column != DS_NONE)
        return true;
    return ds_sheet_require(sheet, names, column, err);
}

static void name_column(ds_buffer *out, const ds_sheet *sheet, size_t column)
{
    if (*sheet->header[column])
        ds_buffer_format(out, "'%.60s'", sheet->header[column]);
    else
        ds_buffer_format(out, "column %zu", column + 1);
}

static bool is_used(size_t column, const ds_column_use *uses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (uses[i].column == column)
            return true;
    return false;
}

static void list_used(ds_buffer *out, const ds_sheet *sheet, const ds_column_use *uses, size_t count)
{
    size_t listed = 0;
    for (size_t i = 0; i < count; i++) {
        if (uses[i].column == DS_NONE)
            continue;
        if (listed < MOST_LISTED) {
            ds_buffer_text(out, listed ? ", " : "used ");
            name_column(out, sheet, uses[i].column);
            ds_buffer_format(out, " as %s", uses[i].purpose);
        }
        listed++;
    }
    if (listed > MOST_LISTED)
        ds_buffer_format(out, " and %zu more", listed - MOST_LISTED);
}

static void list_left(ds_buffer *out, const ds_sheet *sheet, const ds_column_use *uses, size_t count)
{
    size_t listed = 0;
    for (size_t column = 0; column < sheet->column_count; column++) {
        if (is_used(column, uses, count))
            continue;
        if (listed < MOST_LISTED) {
            const char *opening = out->size ? "; left " : "left ";
            ds_buffer_text(out, listed ? ", " : opening);
            name_column(out, sheet, column);
        }
        listed++;
    }
    if (listed > MOST_LISTED)
        ds_buffer_format(out, " and %zu more", listed - MOST_LISTED);
}

void ds_sheet_report(const ds_sheet *sheet, const ds_column_use *uses, size_t count,
                     const ds_progress *progress)
{
    ds_buffer line = {0};
    list_used(&line, sheet, uses, count);
    list_left(&line, sheet, uses, count);
    ds_note(progress, "%s: %s", sheet->name, ds_buffer_string(&line));
    ds_buffer_free(&line);
}

/* As "81.1%" or "86M". */
static bool has_unit(const char *cell)
{
    const char *unit = cell + strspn(cell, "0123456789., ");
    return unit > cell && *unit && strchr("%kKMBG", *unit) && !unit[1];
}

void ds_sheet_warn_of_stray_word(const ds_sheet *sheet, size_t column, const ds_progress *progress)
{
    size_t numbers = 0, words = 0, with_units = 0;
    size_t stray = DS_NONE;
    for (size_t row = 0; row < sheet->row_count; row++) {
        const char *cell = ds_sheet_text(sheet, row, column);
        double value = 0;
        if (ds_cell_is_missing(cell))
            continue;
        if (ds_cell_number(cell, &value) && isfinite(value)) {
            numbers++;
            continue;
        }

        if (has_unit(cell))
            with_units++;
        else
            words++;
        stray = DS_MIN(stray, row);
    }

    if (stray == DS_NONE || numbers + with_units <= words)
        return;

    ds_error said;
    ds_error_set(&said, DS_FAILURE, "the column '%.60s' is taken as text, since '%.60s' is not a number%s",
                 sheet->header[column], ds_sheet_text(sheet, stray, column),
                 with_units ? "; to plot or correlate it, write it without units" : "");
    ds_sheet_fail_in(sheet, stray, &said);
    ds_warn(progress, "%s", said.message);
}
