#include "import/triplets/layout.h"

#include <string.h>

#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"

#define SHOWN(n) "image" #n "|item" #n "|stimulus" #n "|stim" #n "|object" #n "|concept" #n

enum { ODD = DS_PART_ODD, CHOICE = DS_PART_CHOICE, PARTS = DS_TRIAL_PARTS };

bool ds_asked_columns_parse(const char *text, ds_arena *arena, ds_asked_columns *asked, ds_error *err)
{
    *asked = (ds_asked_columns){{NULL}};
    if (!text)
        return true;

    char *rest = ds_copy_text(arena, text);
    for (size_t i = 0; rest && i < PARTS; i++)
        asked->parts[i] = strsep(&rest, ",");
    if (rest || !asked->parts[ODD])
        return ds_fail_usage(err, "--columns takes A,B,ODD or A,B,C,CHOICE, not '%s'", text);
    return true;
}

static bool is_number(const char *cell)
{
    return ds_cell_number(cell, &(double){0});
}

static size_t filled_cells(const ds_row *row)
{
    size_t count = row->count;
    while (count && !*row->cells[count - 1])
        count--;
    return count;
}

static ds_sheet as_header(const ds_row *row, const char *file)
{
    return (ds_sheet){.name = file, .column_count = row->count, .header = (const char **)row->cells};
}

static size_t find_heading(const ds_row *row, const char *names)
{
    ds_sheet header = as_header(row, "");
    return ds_sheet_find(&header, names);
}

/* Takes the places unless a part that is wanted has none. */
static bool place(ds_trial_layout *layout, const char *const wanted[PARTS], const size_t places[PARTS],
                  size_t most_cells)
{
    for (size_t i = 0; i < PARTS; i++)
        if (wanted[i] && places[i] == DS_NONE)
            return false;

    layout->least_cells = 0;
    for (size_t i = 0; i < PARTS; i++) {
        layout->parts[i] = places[i];
        if (wanted[i])
            layout->least_cells = DS_MAX(layout->least_cells, places[i] + 1);
    }
    layout->most_cells = most_cells;
    layout->is_known = true;
    return true;
}

static bool place_by_number(ds_trial_layout *layout, const char *const numbers[PARTS])
{
    size_t places[PARTS];
    for (size_t i = 0; i < PARTS; i++) {
        uint64_t number = 0;
        bool is_place = numbers[i] && ds_parse_count(numbers[i], &number) && number > 0;
        places[i] = is_place ? number - 1 : DS_NONE;
    }
    return place(layout, numbers, places, SIZE_MAX);
}

static bool place_by_heading(ds_trial_layout *layout, const ds_row *row, const char *const headings[PARTS])
{
    size_t places[PARTS];
    for (size_t i = 0; i < PARTS; i++)
        places[i] = find_heading(row, headings[i]);

    layout->is_named = place(layout, headings, places, row->count);
    return layout->is_named;
}

ds_trial_layout ds_trial_layout_start(const ds_asked_columns *asked, const ds_concept_finder *finder,
                                      ds_arena *arena)
{
    ds_trial_layout layout = {.parts = {0, 1, 2, DS_NONE}, .least_cells = 3, .most_cells = 3};
    layout.asked = asked;
    layout.finder = finder;
    layout.arena = arena;

    layout.is_asked = asked->parts[0] != NULL;
    layout.is_known = !layout.is_asked || place_by_number(&layout, asked->parts);
    return layout;
}

/* Among further columns, only names that leave no doubt about the odd one are taken unasked. */
static bool take_known_headings(ds_trial_layout *layout, const ds_row *row)
{
    static const char *const as_shown[PARTS] = {SHOWN(1), SHOWN(2), SHOWN(3), "choice"};
    static const char *const sorted[PARTS] = {SHOWN(1), SHOWN(2), "odd|odd_one|odd_one_out"};

    bool shows_three = find_heading(row, SHOWN(3)) != DS_NONE;
    return place_by_heading(layout, row, shows_three ? as_shown : sorted);
}

static bool names_concepts(const ds_trial_layout *layout, const ds_row *row)
{
    size_t concepts = 0;
    for (size_t i = 0; i < row->count; i++) {
        size_t image = DS_NONE;
        ds_error ignored;
        if (!is_number(row->cells[i]))
            ds_concept_find(layout->finder, row->cells[i], &image, &ignored);
        if (image != DS_NONE || ds_name_is_picture(row->cells[i]))
            concepts++;
    }
    return concepts > 1;
}

/* Its place among three headings, or DS_NONE. */
static size_t find_odd_heading(const char *const *headings)
{
    for (size_t i = 3; i-- > 0;)
        if (ds_word_starts(headings[i], "odd") || ds_sheet_match(headings[i], "choice|chosen") != DS_NONE)
            return i;
    return DS_NONE;
}

static void place_three(ds_trial_layout *layout, size_t first, size_t odd)
{
    size_t pair = 0;
    for (size_t i = 0; i < 3; i++)
        layout->parts[i == odd ? ODD : pair++] = first + i;
    layout->least_cells = layout->most_cells = first + 3;
}

/* A title has words, and a damaged trial has more numbers than words. */
static bool take_plain_header(ds_trial_layout *layout, const ds_row *row)
{
    size_t cells = filled_cells(row), numbers = 0;
    for (size_t i = 0; i < cells; i++)
        if (is_number(row->cells[i]))
            numbers++;

    bool has_row_numbers = cells == 4 && !*row->cells[0]; /* as pandas and R write them */
    if (!has_row_numbers && (2 * numbers > cells || names_concepts(layout, row)))
        return false;

    size_t first = has_row_numbers ? 1 : 0;
    size_t odd = cells == first + 3 ? find_odd_heading(row->cells + first) : DS_NONE;
    if (odd != DS_NONE || has_row_numbers)
        place_three(layout, first, odd == DS_NONE ? ODD : odd);
    return true;
}

static bool has_number_in_a_part(const ds_trial_layout *layout, const ds_row *row)
{
    for (size_t i = 0; i < PARTS; i++)
        if (layout->parts[i] < row->count && is_number(row->cells[layout->parts[i]]))
            return true;
    return false;
}

static bool is_above_trials(ds_trial_layout *layout, const ds_row *row)
{
    if (layout->is_named)
        return false;
    if (!layout->is_asked)
        return take_known_headings(layout, row) || take_plain_header(layout, row);
    if (layout->is_known)
        return !has_number_in_a_part(layout, row) && !names_concepts(layout, row);

    place_by_heading(layout, row, layout->asked->parts);
    return true;
}

static void keep_header(ds_trial_layout *layout, const ds_row *row)
{
    const char **cells = ds_few(layout->arena, const char *, row->count);
    for (size_t i = 0; i < row->count; i++)
        cells[i] = ds_copy_text(layout->arena, row->cells[i]);
    layout->header = (ds_row){cells, row->count, row->line};
}

bool ds_trial_layout_take(ds_trial_layout *layout, const ds_row *row)
{
    if (!is_above_trials(layout, row))
        return false;

    keep_header(layout, row);
    return true;
}

/* As "a" and "b", "img1" and "img2", or "left" and "right". */
static bool head_a_pair(const char *a, const char *b)
{
    size_t length = strlen(a);
    if (length && length == strlen(b) && strncmp(a, b, length - 1) == 0)
        return true;
    return ds_same_word(a, "left") && ds_same_word(b, "right");
}

bool ds_trial_layout_take_comment(ds_trial_layout *layout, const ds_row *comment, ds_error *err)
{
    if (layout->is_asked && layout->is_known)
        return true;
    bool is_header = layout->is_asked ? place_by_heading(layout, comment, layout->asked->parts)
                                      : take_known_headings(layout, comment);
    if (is_header)
        keep_header(layout, comment);

    size_t odd = comment->count == 3 ? find_odd_heading(comment->cells) : DS_NONE;
    if (is_header || layout->is_asked || odd == DS_NONE || odd == ODD)
        return true;

    /* "# odd a b" is a header, and "# odd one last" is not. */
    place_three(layout, 0, odd);
    keep_header(layout, comment);
    if (head_a_pair(comment->cells[layout->parts[0]], comment->cells[layout->parts[1]]))
        return true;
    return ds_fail(
        err,
        "the comment '%s %s %s' may be a header; if it is, add --columns %zu,%zu,%zu, and if the odd "
        "one is last, --columns 1,2,3",
        comment->cells[0], comment->cells[1], comment->cells[2], layout->parts[0] + 1, layout->parts[1] + 1,
        odd + 1);
}

bool ds_trial_layout_repeats_header(const ds_trial_layout *layout, const ds_row *row)
{
    if (row->count != layout->header.count)
        return false;

    for (size_t i = 0; i < row->count; i++)
        if (strcmp(row->cells[i], layout->header.cells[i]) != 0)
            return false;
    return true;
}

static bool check_width(const ds_trial_layout *layout, const ds_row *row, ds_error *err)
{
    size_t cells = filled_cells(row);
    if (cells >= layout->least_cells && cells <= layout->most_cells)
        return true;

    const char *cause =
        "a trial is three indices or names; say which with --columns A,B,ODD, by name or number";
    if (layout->is_named || layout->is_asked)
        cause = "the header or --columns has another number";
    else if (cells < layout->least_cells)
        cause = "a trial is three indices or names, the odd one last";
    return ds_fail(err, "%zu cell%s, but %s", cells, ds_plural(cells), cause);
}

/* A choice is a place from 1 to 3, or the name of one of the three. Gives it from 0, or DS_NONE. */
static size_t find_chosen(const char *choice, const char *const shown[3])
{
    double number = 0;
    if (ds_cell_number(choice, &number))
        return number == 1 || number == 2 || number == 3 ? (size_t)number - 1 : DS_NONE;

    for (size_t i = 0; i < 3; i++)
        if (ds_same_word(choice, shown[i]))
            return i;
    return DS_NONE;
}

bool ds_trial_layout_cells(const ds_trial_layout *layout, const ds_row *row, const char *cells[3],
                           ds_error *err)
{
    if (!check_width(layout, row, err))
        return false;
    for (size_t i = 0; i < 3; i++)
        cells[i] = row->cells[layout->parts[i]];
    if (layout->parts[CHOICE] == DS_NONE)
        return true;

    const char *choice = row->cells[layout->parts[CHOICE]];
    size_t chosen = find_chosen(choice, cells);
    if (chosen == DS_NONE)
        return ds_fail(err, "the choice '%.40s' is not 1, 2 or 3, the place of the odd one among the three",
                       choice);

    const char *odd = cells[chosen];
    cells[chosen] = cells[ODD];
    cells[ODD] = odd;
    return true;
}

void ds_trial_layout_report(const ds_trial_layout *layout, const char *file, const ds_progress *progress)
{
    if (layout->header.count < layout->least_cells)
        return;

    bool has_choice = layout->parts[CHOICE] != DS_NONE;
    const char *first_two = has_choice ? "one of the three" : "one of the pair";
    ds_column_use uses[] = {{layout->parts[0], first_two},
                            {layout->parts[1], first_two},
                            {layout->parts[ODD], has_choice ? first_two : "the odd one"},
                            {layout->parts[CHOICE], "the odd one"}};
    ds_sheet header = as_header(&layout->header, file);
    ds_sheet_report(&header, uses, DS_COUNT(uses), progress);
}
