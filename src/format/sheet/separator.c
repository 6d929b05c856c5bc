/* Which character separates the cells, judged by the first rows. */
#include "format/sheet/delimited.h"

enum { SAMPLE_ROWS = 50 };

/* What a separator makes of them. */
typedef struct {
    size_t rows;
    size_t split;   /* rows with several cells */
    size_t alike;   /* the most of those that have equally many */
    size_t numeric; /* rows with several numbers */
    size_t counts[SAMPLE_ROWS];
} sample;

static bool has_several_numbers(const ds_row *row)
{
    size_t numbers = 0;
    for (size_t i = 0; i < row->count && numbers < 2; i++)
        if (ds_cell_number(row->cells[i], &(double){0}))
            numbers++;
    return numbers == 2;
}

static void add_row(sample *found, const ds_row *row)
{
    found->counts[found->rows++] = row->count;
    if (row->count == 1)
        return;

    size_t alike = 0;
    for (size_t i = 0; i < found->rows; i++)
        if (found->counts[i] == row->count)
            alike++;

    found->split++;
    found->alike = DS_MAX(found->alike, alike);
    if (has_several_numbers(row))
        found->numeric++;
}

static sample try_separator(const ds_lines *lines, char separator, bool hash_needs_blank)
{
    ds_delimited trial;
    ds_delimited_start(&trial, ds_lines_sample(lines), separator, hash_needs_blank);

    sample found = {0};
    ds_error ignored;
    ds_row row;
    while (found.rows < SAMPLE_ROWS && ds_delimited_next(&trial, &row, &ignored) && row.count)
        add_row(&found, &row);

    ds_delimited_stop(&trial);
    return found;
}

char ds_find_separator(const ds_lines *lines, bool hash_needs_blank)
{
    char separator = ',';
    sample best = {0};

    /* Commas come last, as they also occur in numbers. */
    for (const char *candidate = "\t;|,"; *candidate; candidate++) {
        sample found = try_separator(lines, *candidate, hash_needs_blank);
        if (found.split + found.alike > best.split + best.alike) {
            best = found;
            separator = *candidate;
        }
    }
    if (2 * best.split > best.rows)
        return separator;

    /* A single column of names with blanks in them is neither so even nor so numeric. */
    sample blanks = try_separator(lines, ' ', hash_needs_blank);
    bool is_even = blanks.alike == blanks.rows;
    bool is_numeric = 2 * blanks.numeric >= blanks.rows;
    if (blanks.split && (is_even || is_numeric))
        return ' ';
    return separator;
}
