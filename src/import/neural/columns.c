#include "import/neural/columns.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"

static const struct {
    const char *word;     /* in --columns */
    const char *use;      /* in the report */
    const char *headings; /* best first */
    bool takes_suffix;    /* subject_id heads the subjects, but a site_id need not be a column's number */
} ROLES[DS_ROLE_COUNT] = {
    [DS_ROLE_IMAGE] = {"image", "the image",
                       "filename|image|image_name|image_file|stimulus|stimulus_name|stim|file|path|image_id|"
                       "stimulus_id",
                       false},
    [DS_ROLE_SUBJECT] = {"subject", "the subject", "subject|subj|sub|monkey|animal|participant", true},
    [DS_ROLE_SESSION] = {"session", "the session", "session|sess|ses|day", true},
    [DS_ROLE_RUN] = {"run", "the run", "run|block", true},
    [DS_ROLE_REPEAT] = {"repeat", "the repeat", "repeat|repetition|rep", true},
    [DS_ROLE_ROW] = {"row", "the array's row", "row", false},
    [DS_ROLE_REGION] = {"region", "the region", "region|area|roi|brain_area|brain_region", true},
    [DS_ROLE_SITE] = {"site", "the site", "column|site|channel", false},
    [DS_ROLE_RELIABILITY] = {"reliability", "the reliability", "reliability|reliab", false},
};

const char *ds_role_headings(ds_column_role role)
{
    return ROLES[role].headings;
}

bool ds_column_choices_parse(const char *text, ds_arena *arena, ds_column_choices *choices, ds_error *err)
{
    *choices = (ds_column_choices){0};
    if (!text)
        return true;

    char *rest = ds_copy_text(arena, text);
    while (rest) {
        char *heading = strsep(&rest, ",");
        const char *word = strsep(&heading, "=");

        size_t role = 0;
        while (role < DS_ROLE_COUNT && strcmp(ROLES[role].word, word) != 0)
            role++;
        if (role == DS_ROLE_COUNT || !heading)
            return ds_fail_usage(
                err,
                "--columns takes ROLE=HEADING, not '%s'; the roles are image, subject, session, "
                "run, repeat, row, region, site and reliability",
                word);
        choices->heading[role] = heading;
    }
    return true;
}

bool ds_column_choices_check(const ds_column_choices *choices, ds_error *err)
{
    for (size_t role = 0; role < DS_ROLE_COUNT; role++)
        if (choices->heading[role] && *choices->heading[role] && !choices->found[role])
            return ds_fail(err, "--columns %s=%s: no table that could give %s has that column",
                           ROLES[role].word, choices->heading[role], ROLES[role].use);
    return true;
}

static size_t find_chosen(const ds_sheet *sheet, const char *heading)
{
    for (size_t column = 0; column < sheet->column_count; column++)
        if (ds_same_word(sheet->header[column], heading))
            return column;

    uint64_t number = 0;
    if (ds_parse_count(heading, &number) && number >= 1 && number <= sheet->column_count)
        return number - 1;
    return DS_NONE;
}

static size_t find_usual(const ds_sheet *sheet, ds_column_role role, ds_arena *arena)
{
    static const char *const suffixes[] = {"id", "name", "number"};
    size_t found = ds_sheet_find(sheet, ROLES[role].headings);
    if (found != DS_NONE || !ROLES[role].takes_suffix)
        return found;

    for (size_t column = 0; column < sheet->column_count; column++) {
        const char *heading = sheet->header[column];
        for (size_t i = 0; i < DS_COUNT(suffixes); i++) {
            if (!ds_text_ends(heading, suffixes[i]))
                continue;
            const char *stem =
                ds_format(arena, "%.*s", (int)(strlen(heading) - strlen(suffixes[i])), heading);
            if (ds_sheet_match(stem, ROLES[role].headings) != DS_NONE)
                return column;
        }
    }
    return DS_NONE;
}

static bool is_chosen_for_any_role(const ds_column_choices *choices, const ds_sheet *sheet, size_t column)
{
    for (size_t role = 0; role < DS_ROLE_COUNT; role++)
        if (choices->heading[role] && *choices->heading[role] &&
            find_chosen(sheet, choices->heading[role]) == column)
            return true;
    return false;
}

static size_t find_role(const ds_sheet *sheet, ds_column_role role, ds_column_choices *choices,
                        ds_arena *arena)
{
    const char *heading = choices->heading[role];
    if (heading && !*heading)
        return DS_NONE;

    /* A heading that this table lacks may be meant for the other. */
    size_t column = heading ? find_chosen(sheet, heading) : DS_NONE;
    if (column != DS_NONE) {
        choices->found[role] = true;
        return column;
    }

    column = find_usual(sheet, role, arena);
    return is_chosen_for_any_role(choices, sheet, column) ? DS_NONE : column;
}

ds_role_table ds_role_table_of(const ds_sheet *sheet, const ds_column_role *roles, ds_column_choices *choices,
                               ds_arena *arena)
{
    ds_role_table table = {.sheet = sheet};
    for (size_t role = 0; role < DS_ROLE_COUNT; role++)
        table.column[role] = DS_NONE;

    for (const ds_column_role *role = roles; *role != DS_ROLE_COUNT; role++)
        table.column[*role] = find_role(sheet, *role, choices, arena);
    return table;
}

const ds_sheet *ds_sheet_of_lists(const char *name, const ds_array_lists *lists, size_t length,
                                  ds_arena *arena, ds_error *err)
{
    ds_sheet *sheet = ds_one(arena, ds_sheet);
    *sheet = (ds_sheet){.name = name, .row_count = length};
    sheet->header = ds_new(arena, const char *, lists->count, err);
    sheet->cells = ds_new(arena, const char **, lists->count, err);
    sheet->lines = ds_new(arena, size_t, length, err);
    if (!sheet->header || !sheet->cells || !sheet->lines)
        return NULL;
    sheet->typed = sheet->cells;

    for (size_t i = 0; i < lists->count; i++) {
        const ds_array_list *list = &lists->items[i];
        if (list->names.count != length || list->owner)
            continue;
        sheet->header[sheet->column_count] = list->title;
        sheet->cells[sheet->column_count] = ds_compose_all(list->names.items, length, arena, err);
        if (!sheet->cells[sheet->column_count])
            return NULL;
        sheet->column_count++;
    }
    return sheet;
}

const char *ds_role_cell(const ds_role_table *table, size_t row, ds_column_role role)
{
    return ds_sheet_typed(table->sheet, row, table->column[role]);
}

bool ds_role_table_uses(const ds_role_table *table, size_t column)
{
    for (size_t role = 0; role < DS_ROLE_COUNT; role++)
        if (table->column[role] == column)
            return true;
    return false;
}

void ds_role_table_report(const ds_role_table *table, const ds_progress *progress)
{
    ds_column_use uses[DS_ROLE_COUNT];
    size_t count = 0;
    for (size_t role = 0; role < DS_ROLE_COUNT; role++)
        if (table->column[role] != DS_NONE)
            uses[count++] = (ds_column_use){table->column[role], ROLES[role].use};

    if (count)
        ds_sheet_report(table->sheet, uses, count, progress);
}

bool ds_group_rows(const ds_sheet *sheet, size_t column, ds_arena *arena, ds_row_groups *groups,
                   ds_error *err)
{
    *groups = (ds_row_groups){.of_row = ds_new(arena, uint8_t, sheet->row_count, err), .are_blocks = true};
    if (!groups->of_row)
        return false;

    const char *values[DS_GROUP_LIMIT];
    size_t sizes[DS_GROUP_LIMIT] = {0};
    size_t count = 0;
    for (size_t row = 0; row < sheet->row_count; row++) {
        const char *cell = ds_sheet_text(sheet, row, column);
        size_t group = 0;
        while (group < count && !ds_same_word(values[group], cell))
            group++;

        if (group == count) {
            double number = 0;
            bool is_number = ds_parse_number(cell, &number);
            if (count == DS_GROUP_LIMIT || (is_number && number != floor(number)))
                return true;
            groups->are_texts |= !is_number && !ds_cell_is_missing(cell);
            values[count++] = cell;
        }
        groups->are_blocks &= group == count - 1;
        groups->of_row[row] = (uint8_t)group;
        sizes[group]++;
    }

    groups->count = count;
    groups->are_equal = true;
    for (size_t group = 1; group < count; group++)
        groups->are_equal &= sizes[group] == sizes[0];
    return true;
}

bool ds_column_reorders(const ds_sheet *sheet, size_t column, ds_arena *arena, bool *reorders, ds_error *err)
{
    *reorders = false;
    size_t count = sheet->row_count;
    bool *seen = ds_new(arena, bool, count + 1, err);
    if (!seen)
        return false;

    bool rises = true;
    uint64_t previous = 0;
    for (size_t row = 0; row < count; row++) {
        uint64_t number = 0;
        if (!ds_parse_count(ds_sheet_text(sheet, row, column), &number) || number > count || seen[number])
            return true;
        seen[number] = true;
        rises &= number >= previous;
        previous = number;
    }

    *reorders = !rises && seen[0] != seen[count];
    return true;
}

const char *ds_column_word(const ds_sheet *sheet, size_t column, ds_arena *arena)
{
    const char *heading = sheet->header[column];
    if (*heading && ds_text_is_name(heading))
        return heading;
    return ds_format(arena, "%zu", column + 1);
}
