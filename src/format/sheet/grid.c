/* Every row of a file as text, and what its columns hold. */
#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"
#include "format/names.h"
#include "format/sheet/private.h"
#include "table/write.h"

enum { JUDGED_ROWS = 200 };

bool ds_sheet_make_room(ds_table *cells, size_t rows, size_t count, ds_error *err)
{
    if (count > DS_SHEET_COLUMN_LIMIT)
        return ds_fail(err, "more than the limit of %s columns", ds_count_text(DS_SHEET_COLUMN_LIMIT).text);
    if (DS_MAX(rows, cells->row_count) * DS_MAX(count, cells->column_count) > DS_SHEET_CELL_LIMIT)
        return ds_fail(err, "more than the limit of %s cells", ds_count_text(DS_SHEET_CELL_LIMIT).text);

    while (cells->column_count < count && !cells->failed)
        ds_table_add_column(cells, &(ds_column){.type = DS_COLUMN_TEXT});
    while (cells->row_count < rows && !cells->failed)
        ds_table_add_row(cells);
    return ds_table_check(cells, err);
}

static bool put_cell(ds_table *cells, const char *cell, ds_error *err)
{
    if (!ds_text_is_utf8(cell))
        return ds_fail(err, "'%.100s' is not UTF-8; save the table as \"CSV UTF-8\"", cell);

    ds_arena scratch = {0};
    ds_table_put_text(cells, ds_compose(&scratch, cell));
    ds_arena_free(&scratch);
    return true;
}

static bool add_row(ds_grid *grid, const ds_row *row, ds_arena *arena, ds_error *err)
{
    size_t index = grid->cells->row_count, extent = row->count;
    while (!*row->cells[extent - 1])
        extent--;

    grid->shapes = ds_arena_grow(arena, grid->shapes, index, sizeof *grid->shapes, err);
    if (!grid->shapes || !ds_sheet_make_room(grid->cells, index + 1, extent, err))
        return false;
    bool is_json = !grid->separator;
    grid->shapes[index] = (ds_row_shape){is_json ? 0 : row->line, (uint32_t)row->count, (uint32_t)extent};

    for (size_t i = 0; i < extent; i++)
        if (!put_cell(grid->cells, is_json ? row->cells[i] : ds_csv_unguard(row->cells[i]), err))
            return false;
    return ds_table_check(grid->cells, err);
}

static void keep_comment(ds_grid *grid, const ds_row *comment, ds_arena *arena)
{
    const char **cells = ds_few(arena, const char *, comment->count);
    for (size_t i = 0; i < comment->count; i++) {
        if (!ds_text_is_utf8(comment->cells[i]))
            return;
        cells[i] = ds_compose(arena, ds_copy_text(arena, comment->cells[i]));
    }
    grid->comment = (ds_row){cells, comment->count, comment->line};
}

static bool read_rows(ds_grid *grid, ds_rows *rows, ds_arena *arena, ds_error *err)
{
    grid->separator = ds_rows_separator(rows);
    grid->is_bare_json = ds_rows_are_bare_json(rows);
    for (;;) {
        ds_row row;
        if (!ds_rows_next(rows, &row, err))
            return false;
        if (!row.count)
            break;
        if (!add_row(grid, &row, arena, err))
            return ds_fail_in(err, "%s, line %zu", grid->name, row.line);
    }
    if (!grid->shapes)
        return ds_fail(err, "%s has no rows", grid->name);

    if (ds_rows_comment(rows))
        keep_comment(grid, ds_rows_comment(rows), arena);
    return true;
}

static bool load(ds_source *source, const char *names, ds_arena *arena, ds_grid *grid, ds_error *err)
{
    grid->name = ds_copy_text(arena, ds_source_name(source));
    if (ds_source_type(source) == DS_FILE_TEXT && ds_source_size(source) > DS_SHEET_BYTE_LIMIT)
        return ds_fail(err, "%s is larger than the limit of %s for a table", grid->name,
                       ds_size_text(DS_SHEET_BYTE_LIMIT).text);

    grid->cells = ds_table_new(arena, NULL, 0, err);
    if (!grid->cells)
        return false;
    ds_rows *rows = ds_rows_open_sheet(source, names, err);
    if (!rows)
        return false;
    if (grid->holds_texts)
        ds_rows_end_comments_at_first(rows);

    bool ok = read_rows(grid, rows, arena, err);
    ds_rows_close(rows);
    return ok;
}

bool ds_grid_load(ds_source *source, const char *names, ds_arena *arena, ds_grid *grid, ds_error *err)
{
    *grid = (ds_grid){0};
    return load(source, names, arena, grid, err);
}

bool ds_grid_load_texts(ds_source *source, const char *names, ds_arena *arena, ds_grid *grid, ds_error *err)
{
    *grid = (ds_grid){.holds_texts = true};
    return load(source, names, arena, grid, err);
}

static ds_content content_of(const char *cell)
{
    if (ds_cell_is_missing(cell))
        return DS_HOLDS_NOTHING;
    if (ds_cell_number(cell, &(double){0}))
        return DS_HOLDS_NUMBERS;
    return ds_name_is_picture(cell) ? DS_HOLDS_PICTURES : DS_HOLDS_TEXT;
}

ds_content ds_grid_content(const ds_grid *grid, size_t first, size_t column)
{
    size_t counts[DS_HOLDS_PICTURES + 1] = {0};
    size_t end = DS_MIN(first + JUDGED_ROWS, grid->cells->row_count);
    for (size_t row = first; row < end; row++)
        counts[content_of(ds_table_text(grid->cells, row, column))]++;

    size_t numbers = counts[DS_HOLDS_NUMBERS], texts = counts[DS_HOLDS_TEXT];
    if (counts[DS_HOLDS_PICTURES] > numbers + texts)
        return DS_HOLDS_PICTURES;
    if (texts || counts[DS_HOLDS_PICTURES])
        return DS_HOLDS_TEXT;
    return numbers ? DS_HOLDS_NUMBERS : DS_HOLDS_NOTHING;
}

bool ds_grid_row_stands_out(const ds_grid *grid, size_t row)
{
    bool stands_out = false;
    for (size_t column = 0; column < grid->cells->column_count; column++) {
        ds_content own = content_of(ds_table_text(grid->cells, row, column));
        ds_content below = ds_grid_content(grid, row + 1, column);
        if (own == DS_HOLDS_PICTURES)
            return false;

        /* pandas heads its row numbers with nothing, and a series with 0. */
        bool is_corner = column == 0 && own == DS_HOLDS_NOTHING;
        if (below == DS_HOLDS_PICTURES || (below == DS_HOLDS_NUMBERS && (own == DS_HOLDS_TEXT || is_corner)))
            stands_out = true;
    }
    return stands_out;
}
