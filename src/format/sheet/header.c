/* Which row is the header, and which column each of its cells stands over. */
#include <string.h>

#include "base/small.h"
#include "base/text.h"
#include "format/names.h"
#include "format/sheet/private.h"

enum { HEADER_WITHIN = 30 };

/* What a header of one cell less than the rows has left out. */
typedef enum { LACKS_NOTHING, LACKS_FIRST, LACKS_LAST } header_gap;

static const char *cell(const ds_grid *grid, size_t row, size_t column)
{
    return ds_table_text(grid->cells, row, column);
}

/* The commonest extent among the first rows, and of several the last to occur. */
static size_t typical_extent(const ds_grid *grid, size_t count)
{
    size_t typical = 0, most = 0;
    for (size_t row = 0; row < count; row++) {
        size_t alike = 0;
        for (size_t other = 0; other <= row; other++)
            if (grid->shapes[other].extent == grid->shapes[row].extent)
                alike++;

        if (alike >= most) {
            most = alike;
            typical = grid->shapes[row].extent;
        }
    }
    return typical;
}

/* The place of the row's first cell that is one of the names, or DS_NONE. */
static size_t find_name(const ds_grid *grid, size_t row, const char *names)
{
    for (size_t column = 0; column < grid->shapes[row].extent; column++)
        if (ds_sheet_match(cell(grid, row, column), names) != DS_NONE)
            return column;
    return DS_NONE;
}

static size_t find_widest_named_row(const ds_grid *grid, size_t count, const char *names)
{
    /* In a table of several columns, a single cell is a title. */
    size_t widest = typical_extent(grid, count) > 1 ? 1 : 0;
    size_t found = DS_NONE;
    for (size_t row = 0; row < count; row++) {
        if (grid->shapes[row].extent > widest && find_name(grid, row, names) != DS_NONE) {
            found = row;
            widest = grid->shapes[row].extent;
        }
    }
    return found;
}

/* Among commas, one cell too many is a fault, such as a decimal comma. */
static bool is_one_short(const ds_grid *grid, size_t header)
{
    size_t count = grid->shapes[header].count;
    if (grid->separator != ' ' && grid->separator != '\t')
        return false;
    for (size_t row = header + 1; row < grid->cells->row_count; row++)
        if (grid->shapes[row].count != count + 1)
            return false;
    return header + 1 < grid->cells->row_count && count < grid->cells->column_count;
}

/* Titles are narrow, so the header is the first row that is as wide as most; or, if that one is data, a
 * shorter row of words just above it. */
static size_t find_first_wide_row(const ds_grid *grid, size_t count)
{
    size_t typical = typical_extent(grid, count);
    for (size_t row = 0; row < count; row++) {
        size_t extent = grid->shapes[row].extent;
        if (extent < 2)
            continue;
        if (extent >= typical)
            return row;

        bool is_above_data = row + 1 < count && grid->shapes[row + 1].extent >= typical &&
                             !ds_grid_row_stands_out(grid, row + 1);
        if (is_above_data && extent + 1 == typical && is_one_short(grid, row))
            return row;
        if (is_above_data && ds_grid_row_stands_out(grid, row))
            return row;
    }
    return 0;
}

static bool first_column_counts_rows(const ds_grid *grid, size_t first)
{
    uint64_t number = 0, previous = 0;
    for (size_t row = first; row < grid->cells->row_count; row++) {
        if (!ds_parse_count(cell(grid, row, 0), &number) || number == previous)
            return false;
        previous = number;
    }
    return true;
}

static bool first_column_repeats(const ds_grid *grid, size_t first)
{
    for (size_t row = first + 1; row < grid->cells->row_count; row++)
        if (strcmp(cell(grid, row, 0), cell(grid, row - 1, 0)) == 0)
            return true;
    return false;
}

/* R's write.table gives the header no cell above the row names; other programs none above a last column. The
 * reading wins that puts a wanted heading above names. If nothing tells, the rows count as too long. */
static header_gap find_gap(const ds_grid *grid, size_t header, const char *names)
{
    if (!is_one_short(grid, header))
        return LACKS_NOTHING;
    header_gap at_end = grid->separator == '\t' ? LACKS_LAST : LACKS_NOTHING;
    size_t first = header + 1;
    if (first_column_repeats(grid, first))
        return at_end;

    size_t named = find_name(grid, header, names);
    ds_content below = ds_grid_content(grid, first, named);
    ds_content beside = named == DS_NONE ? below : ds_grid_content(grid, first, named + 1);
    if (below == DS_HOLDS_PICTURES && beside != DS_HOLDS_PICTURES)
        return at_end;
    if (first_column_counts_rows(grid, first) || beside > below)
        return LACKS_FIRST;
    if (below > beside || ds_grid_content(grid, first, 0) == DS_HOLDS_NUMBERS)
        return at_end;

    bool repeats_row_names =
        named == DS_NONE || strcmp(cell(grid, first, 0), cell(grid, first, named + 1)) == 0;
    return repeats_row_names ? LACKS_FIRST : LACKS_NOTHING;
}

static bool comment_has_name(const ds_grid *grid, const char *names)
{
    for (size_t i = 0; i < grid->comment.count; i++)
        if (ds_sheet_match(grid->comment.cells[i], names) != DS_NONE)
            return true;
    return false;
}

/* NumPy's savetxt writes the header as a comment. It is one if the first row is plainly data. */
static bool comment_is_header(const ds_grid *grid, const char *names)
{
    if (!grid->comment.count || ds_grid_row_stands_out(grid, 0))
        return false;
    if (comment_has_name(grid, names))
        return true;

    for (size_t column = 0; column < grid->shapes[0].extent; column++)
        if (ds_cell_number(cell(grid, 0, column), &(double){0}) || ds_name_is_picture(cell(grid, 0, column)))
            return true;
    return false;
}

static ds_header header_from_comment(const ds_grid *grid, ds_arena *arena)
{
    ds_header header = {.width = grid->comment.count, .row = DS_NONE, .line = grid->comment.line};
    header.cells = ds_few(arena, const char *, grid->cells->column_count);
    for (size_t column = 0; column < grid->cells->column_count; column++)
        header.cells[column] = column < grid->comment.count ? grid->comment.cells[column] : "";
    return header;
}

static ds_header header_from_row(const ds_grid *grid, size_t row, const char *names, ds_arena *arena)
{
    header_gap gap = find_gap(grid, row, names);
    size_t shift = gap == LACKS_FIRST ? 1 : 0;
    ds_header header = {.row = row, .line = grid->shapes[row].line, .first_below = row + 1};
    header.width = grid->shapes[row].count + (gap == LACKS_NOTHING ? 0 : 1);

    header.cells = ds_few(arena, const char *, grid->cells->column_count);
    for (size_t column = 0; column < grid->cells->column_count; column++)
        header.cells[column] = column < shift ? "" : cell(grid, row, column - shift);
    return header;
}

ds_header ds_grid_find_header(const ds_grid *grid, const char *names, ds_arena *arena)
{
    bool is_json = !grid->separator;
    if (is_json)
        return header_from_row(grid, 0, names, arena);

    size_t count = DS_MIN(grid->cells->row_count, HEADER_WITHIN);
    size_t row = find_widest_named_row(grid, count, names);
    if (row == DS_NONE && comment_is_header(grid, names))
        return header_from_comment(grid, arena);
    if (row == DS_NONE)
        row = find_first_wide_row(grid, count);
    return header_from_row(grid, row, names, arena);
}
