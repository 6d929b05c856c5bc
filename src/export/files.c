#include "export/files.h"

#include <string.h>

#include "base/file.h"
#include "format/sheet.h"

static const char FIT_COLUMN[] = "export_fit", COMMAND_COLUMN[] = "export_command";

ds_table *ds_table_part(const ds_table *table, const ds_selection *rows, const ds_column_choice *columns,
                        ds_arena *arena, ds_error *err)
{
    size_t width = columns ? columns->count : table->column_count;
    ds_table *part = ds_table_new(arena, NULL, 0, err);
    if (!part)
        return NULL;
    for (size_t j = 0; j < width; j++)
        ds_table_add_column(part, &table->columns[columns ? columns->columns[j] : j]);
    for (size_t i = 0; i < (rows ? rows->count : table->row_count); i++) {
        size_t row = ds_table_add_row(part);
        for (size_t j = 0; j < width; j++)
            ds_table_copy_cell(part, row, j, table, rows ? rows->rows[i] : i,
                               columns ? columns->columns[j] : j);
    }
    return ds_table_check(part, err) ? part : NULL;
}

ds_table *ds_table_query(const ds_table *table, const char *where, const char *sort, const char *columns,
                         ds_arena *arena, ds_error *err)
{
    ds_selection rows;
    ds_column_choice chosen;
    if (!ds_select(&rows, table, where, sort, arena, err) ||
        !ds_choose_columns(&chosen, table, columns, arena, err))
        return NULL;
    return ds_table_part(table, &rows, &chosen, arena, err);
}

static bool write_csv(const char *path, const ds_table *table, const ds_picture_note *notes, ds_arena *arena,
                      ds_error *err)
{
    ds_table *stamped = ds_table_part(table, NULL, NULL, arena, err);
    if (!stamped)
        return false;
    size_t fit = ds_table_add_column(stamped, &(ds_column){.name = FIT_COLUMN, .type = DS_COLUMN_TEXT});
    size_t command =
        ds_table_add_column(stamped, &(ds_column){.name = COMMAND_COLUMN, .type = DS_COLUMN_TEXT});
    if (stamped->row_count) {
        ds_table_set_text(stamped, 0, fit, notes[DS_NOTE_FIT].text);
        ds_table_set_text(stamped, 0, command, notes[DS_NOTE_COMMAND].text);
    }
    ds_output output;
    return ds_table_check(stamped, err) && ds_output_open(&output, path, err) &&
           ds_output_close(&output, ds_table_write(output.stream, stamped, NULL, NULL, DS_TABLE_CSV, err),
                           err);
}

bool ds_csv_write(const char *path, const ds_table *table, const ds_stamp *stamp, ds_error *err)
{
    ds_arena arena = {0};
    ds_picture_note notes[DS_STAMP_NOTES];
    bool ok = ds_stamp_notes(stamp, path, notes, &arena, err) && write_csv(path, table, notes, &arena, err);
    ds_arena_free(&arena);
    return ok;
}

static void add_sheet_column(ds_table *table, const ds_sheet *sheet, size_t from)
{
    bool numbers = true;
    double value = 0;
    for (size_t row = 0; numbers && row < sheet->row_count; row++)
        numbers = !*sheet->cells[from][row] || ds_parse_number(sheet->cells[from][row], &value);
    size_t column =
        ds_table_add_column(table, &(ds_column){.name = sheet->header[from],
                                                .type = numbers ? DS_COLUMN_NUMBER : DS_COLUMN_TEXT});
    for (size_t row = 0; row < sheet->row_count; row++) {
        if (!numbers)
            ds_table_set_text(table, row, column, ds_csv_unguard(sheet->typed[from][row]));
        else if (ds_parse_number(sheet->cells[from][row], &value))
            ds_table_set_number(table, row, column, value);
    }
}

ds_table *ds_csv_read(const char *path, ds_stamp *stamp, ds_arena *arena, ds_error *err)
{
    const ds_sheet *sheet = ds_sheet_read(path, NULL, arena, err);
    ds_table *table = sheet ? ds_table_new(arena, NULL, 0, err) : NULL;
    if (!table)
        return NULL;
    size_t fit = ds_sheet_find(sheet, FIT_COLUMN), command = ds_sheet_find(sheet, COMMAND_COLUMN);
    for (size_t row = 0; row < sheet->row_count; row++) {
        ds_table_add_row(table);
        if (*ds_sheet_typed(sheet, row, fit))
            ds_buffer_format(&stamp->fits, " %s", ds_sheet_typed(sheet, row, fit));
    }
    for (size_t column = 0; column < sheet->column_count; column++) {
        if (column != fit && column != command)
            add_sheet_column(table, sheet, column);
    }
    return ds_table_check(table, err) ? table : NULL;
}

/* Plain "a.csv" could well be the user's own data. */
bool ds_points_path(char out[PATH_MAX], const char *path, ds_error *err)
{
    int stem = (int)(strlen(path) - strlen(".svg"));
    return snprintf(out, PATH_MAX, "%.*s.points.csv", stem, path) < PATH_MAX ||
           ds_fail(err, "%.100s...: the path is too long", path);
}

bool ds_plot_write(const char *path, const ds_plot *plot, ds_figure_format format, ds_font *font,
                   const ds_stamp *stamp, ds_error *err)
{
    ds_arena arena = {0};
    ds_buffer file = {0};
    ds_picture_note notes[DS_STAMP_NOTES];
    char points_path[PATH_MAX];
    if (ds_text_ends(path, ".svg"))
        format.dpi = 0;
    const ds_table *points = ds_plot_points(plot, &arena, err);
    bool ok =
        points && ds_points_path(points_path, path, err) && ds_stamp_notes(stamp, path, notes, &arena, err) &&
        ds_figure_draw(plot, format, font, notes, DS_STAMP_NOTES, &file, err) &&
        ds_file_write(path, file.data, file.size, err) && write_csv(points_path, points, notes, &arena, err);
    ds_buffer_free(&file);
    ds_arena_free(&arena);
    return ok;
}
