/* A table of sites: which column of the array each is, and whose. */
#include <math.h>

#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"
#include "import/neural/neural.h"

typedef struct {
    ds_neural *neural;
    ds_neural_sites *sites;
    ds_role_table *table;
    size_t *site_of_row;
    bool *seen;  /* per site */
    size_t mask; /* DS_NONE, or the column of 0 and 1 that --region names */
} site_table;

static bool find_sites_by_name(site_table *work, ds_error *err)
{
    const ds_array *array = work->neural->array;
    const ds_sheet *sheet = work->table->sheet;
    for (size_t row = 0; row < sheet->row_count; row++) {
        const char *name = ds_role_cell(work->table, row, DS_ROLE_SITE);

        /* Subjects may use the same names, which then pair up in order. */
        size_t site = 0;
        while (site < work->sites->count &&
               (work->seen[site] || !ds_same_word(array->column_names->items[site], name)))
            site++;
        if (site == work->sites->count) {
            ds_error_set(err, DS_FAILURE,
                         "%s has no column left for the site '%s'; number the sites under `column`",
                         array->name, name);
            return ds_sheet_fail_in(sheet, row, err);
        }

        work->seen[site] = true;
        work->site_of_row[row] = site;
    }
    return true;
}

/* Unless the user has said, only numbers that reach the count of the sites are counted from 1. */
static size_t first_number(const site_table *work)
{
    const ds_neural *neural = work->neural;
    const ds_sheet *sheet = work->table->sheet;
    if (neural->import->has_base)
        return neural->import->base;

    size_t least = DS_NONE;
    size_t most = 0;
    for (size_t row = 0; row < sheet->row_count; row++) {
        least = DS_MIN(least, work->site_of_row[row]);
        most = DS_MAX(most, work->site_of_row[row]);
    }
    if (least == 0)
        return 0;

    size_t base = most == work->sites->count;
    ds_note(neural->progress,
            "%s: its sites, %zu to %zu, are taken for columns counted from %zu (see --base)", sheet->name,
            least, most, base);
    return base;
}

static bool find_sites_by_number(site_table *work, ds_error *err)
{
    const ds_sheet *sheet = work->table->sheet;
    for (size_t row = 0; row < sheet->row_count; row++) {
        if (!ds_sheet_count(sheet, row, work->table->column[DS_ROLE_SITE], &work->site_of_row[row], err))
            return false;
        if (work->site_of_row[row] == DS_NONE)
            return ds_fail(err, "%s, line %zu: the site has no number", sheet->name, sheet->lines[row]);
    }

    size_t base = first_number(work);
    for (size_t row = 0; row < sheet->row_count; row++) {
        size_t number = work->site_of_row[row];
        size_t site = number - base;
        if (number < base || site >= work->sites->count)
            return ds_fail(err, "%s, line %zu: site %zu is not among the %zu columns of %s, counted from %zu",
                           sheet->name, sheet->lines[row], number, work->sites->count,
                           work->neural->array->name, base);
        if (work->seen[site])
            return ds_fail(
                err,
                "%s, line %zu: site %zu is there twice; if the table lists the columns in order, give "
                "--columns site=",
                sheet->name, sheet->lines[row], number);

        work->seen[site] = true;
        work->site_of_row[row] = site;
    }
    return true;
}

static bool check_unsorted(const site_table *work, ds_error *err)
{
    const ds_sheet *sheet = work->table->sheet;
    ds_arena *arena = &work->neural->arena;
    if (work->table->is_in_file || work->neural->choices.heading[DS_ROLE_SITE])
        return true;

    for (size_t column = 0; column < sheet->column_count; column++) {
        bool reorders = false;
        if (!ds_role_table_uses(work->table, column) &&
            !ds_column_reorders(sheet, column, arena, &reorders, err))
            return false;
        if (reorders)
            return ds_fail(
                err,
                "%s numbers its sites under '%s' in another order than it lists them; if those are the "
                "array's columns, give --columns site=%s, and if the array is in the table's order, "
                "--columns site=",
                sheet->name, sheet->header[column], ds_column_word(sheet, column, arena));
    }
    return true;
}

static bool take_sites_in_order(site_table *work, ds_error *err)
{
    const ds_sheet *sheet = work->table->sheet;
    if (sheet->row_count != work->sites->count)
        return ds_fail(
            err,
            "%s lists %zu sites, but %s has %zu columns; list them all in order, or number them from 0 "
            "under `column`",
            sheet->name, sheet->row_count, work->neural->array->name, work->sites->count);

    for (size_t row = 0; row < sheet->row_count; row++)
        work->site_of_row[row] = row;
    return check_unsorted(work, err);
}

static bool find_sites(site_table *work, ds_error *err)
{
    const ds_array *array = work->neural->array;
    const ds_sheet *sheet = work->table->sheet;
    size_t column = work->table->column[DS_ROLE_SITE];
    if (column == DS_NONE)
        return take_sites_in_order(work, err);

    double number = 0;
    if (ds_parse_number(ds_sheet_text(sheet, 0, column), &number))
        return find_sites_by_number(work, err);
    if (array->column_names && array->column_names->count == work->sites->count)
        return find_sites_by_name(work, err);

    ds_note(work->neural->progress, "%s names its sites, but %s does not, so they are taken in order",
            sheet->name, array->name);
    return take_sites_in_order(work, err);
}

typedef enum { NO_FLAG, FLAG_OFF, FLAG_ON } flag;

static flag flag_in(const ds_sheet *sheet, size_t row, size_t column)
{
    const char *cell = ds_sheet_text(sheet, row, column);
    double number = NAN;
    if (!ds_parse_number(cell, &number))
        number = NAN;

    if (number == 1 || ds_same_word(cell, "true"))
        return FLAG_ON;
    return number == 0 || !*cell || ds_same_word(cell, "false") ? FLAG_OFF : NO_FLAG;
}

/* How many sites it marks; 0 unless it has nothing but 0 and 1. */
static size_t count_marked(const ds_sheet *sheet, size_t column)
{
    size_t marked = 0;
    for (size_t row = 0; row < sheet->row_count; row++) {
        flag own = flag_in(sheet, row, column);
        if (own == NO_FLAG)
            return 0;
        marked += own == FLAG_ON;
    }
    return marked;
}

static size_t find_mask(const site_table *work)
{
    const ds_sheet *sheet = work->table->sheet;
    const char *region = work->neural->import->region;
    if (!region || work->table->column[DS_ROLE_REGION] != DS_NONE)
        return DS_NONE;

    for (size_t column = 0; column < sheet->column_count; column++)
        if (ds_same_word(sheet->header[column], region) && count_marked(sheet, column))
            return column;
    return DS_NONE;
}

/* The row's subject or region; NULL if the user has asked for another. */
static const char *group_of(const ds_role_table *table, size_t row, ds_column_role role, const char *asked)
{
    if (table->column[role] == DS_NONE)
        return asked ? asked : "";

    const char *own = ds_role_cell(table, row, role);
    return !asked || ds_same_tag(own, asked) ? own : NULL;
}

static bool assign_row(site_table *work, size_t row, ds_error *err)
{
    const ds_role_table *table = work->table;
    size_t site = work->site_of_row[row];
    double reliability = work->sites->reliability[site];
    if (reliability > DS_MOST_RELIABLE)
        return ds_fail(err, "the reliability %g is above 1; give fractions, not percentages", reliability);

    const char *subject = group_of(table, row, DS_ROLE_SUBJECT, work->neural->import->subject);
    const char *region = group_of(table, row, DS_ROLE_REGION, work->neural->import->region);
    bool is_masked = work->mask != DS_NONE && flag_in(table->sheet, row, work->mask) != FLAG_ON;
    if (!subject || !region || is_masked)
        return true;
    return ds_neural_assign_site(work->neural, work->sites, site, subject, region, err);
}

static bool assign_rows(site_table *work, ds_error *err)
{
    const ds_role_table *table = work->table;
    const ds_sheet *sheet = table->sheet;
    for (size_t row = 0; row < sheet->row_count; row++) {
        double *reliability = &work->sites->reliability[work->site_of_row[row]];
        if (!ds_sheet_number(sheet, row, table->column[DS_ROLE_RELIABILITY], reliability, err))
            return false;
        if (!assign_row(work, row, err))
            return ds_sheet_fail_in(sheet, row, err);
    }

    if (!work->sites->chosen)
        return ds_fail(err, "%s has no site of that --subject and --region; its first is of '%s' and '%s'",
                       sheet->name, ds_role_cell(table, 0, DS_ROLE_SUBJECT),
                       ds_role_cell(table, 0, DS_ROLE_REGION));
    return true;
}

static bool splits_a_recording(const site_table *work, const ds_row_groups *groups, ds_arena *scratch)
{
    /* The group of each recording's first site, from 1. */
    size_t *first = ds_few(scratch, size_t, work->neural->count);
    for (size_t row = 0; row < work->table->sheet->row_count; row++) {
        size_t owner = work->sites->owner[work->site_of_row[row]];
        if (owner == DS_NONE)
            continue;
        if (first[owner] && first[owner] != groups->of_row[row] + 1U)
            return true;
        first[owner] = groups->of_row[row] + 1U;
    }
    return false;
}

static bool check_left_column(const site_table *work, size_t column, ds_arena *scratch, ds_error *err)
{
    const ds_sheet *sheet = work->table->sheet;
    bool lacks_region = work->table->column[DS_ROLE_REGION] == DS_NONE && work->mask == DS_NONE;
    bool lacks_subject = work->table->column[DS_ROLE_SUBJECT] == DS_NONE;
    ds_row_groups groups;
    if (!ds_group_rows(sheet, column, scratch, &groups, err))
        return false;
    if (groups.count < 2 || 2 * groups.count > sheet->row_count ||
        !splits_a_recording(work, &groups, scratch))
        return true;

    const char *heading = sheet->header[column];
    bool is_mask = count_marked(sheet, column) > 0;
    if (is_mask && lacks_region)
        return ds_fail(
            err,
            "%s marks sites with 0 and 1 under '%s'; if that is a region, import it with --region '%s', "
            "and to take all sites as one, give --columns region=",
            sheet->name, heading, heading);
    if (is_mask || !(groups.are_texts || groups.are_blocks) || !(lacks_region || lacks_subject))
        return true;

    const char *role = lacks_region ? "region" : "subject";
    return ds_fail(
        err,
        "%s: the column '%s' divides the sites into %zu groups, which would be one recording; if they "
        "are %ss, give --columns %s=%s, and to leave it, --columns %s=",
        sheet->name, heading, groups.count, role, role, ds_column_word(sheet, column, scratch), role);
}

static bool check_left_columns(const site_table *work, ds_error *err)
{
    const ds_column_choices *choices = &work->neural->choices;
    if (choices->heading[DS_ROLE_SUBJECT] || choices->heading[DS_ROLE_REGION])
        return true;

    for (size_t column = 0; column < work->table->sheet->column_count; column++) {
        if (ds_role_table_uses(work->table, column) || column == work->mask)
            continue;

        ds_arena scratch = {0};
        bool ok = check_left_column(work, column, &scratch, err);
        ds_arena_free(&scratch);
        if (!ok)
            return false;
    }
    return true;
}

bool ds_neural_assign_by_table(ds_neural *neural, ds_neural_sites *sites, ds_role_table *table, ds_error *err)
{
    site_table work = {.neural = neural, .sites = sites, .table = table};
    work.site_of_row = ds_new(&neural->arena, size_t, table->sheet->row_count, err);
    work.seen = ds_new(&neural->arena, bool, sites->count, err);
    if (!work.site_of_row || !work.seen)
        return false;

    work.mask = find_mask(&work);
    ds_role_table reported = *table;
    if (work.mask != DS_NONE)
        reported.column[DS_ROLE_REGION] = work.mask;
    ds_role_table_report(&reported, neural->progress);

    neural->reliability_given = table->column[DS_ROLE_RELIABILITY] != DS_NONE;
    return find_sites(&work, err) && assign_rows(&work, err) && check_left_columns(&work, err);
}
